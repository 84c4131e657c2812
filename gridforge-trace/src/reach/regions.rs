//! Whether steps lead from one component to another, and what earlier answers have shown.
//!
//! A flood starts at each and heads for the other. They end when they meet, or when one has filled its
//! region, so the smaller region bounds the work. Where steps go both ways, floods that touch are merged,
//! and are kept until the terrain changes. Most questions then take two look-ups.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::pages::{Cell, Component, Edge, Pages, Way};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Connection {
    Found,
    /// The flood that went this way has filled its region.
    Missing(Way),
    /// Both floods ran into their limit.
    Unknown,
}

/// How much each of two floods may do.
#[derive(Clone, Copy, Debug)]
pub(super) struct FloodLimit {
    /// The sum of its components' weights.
    pub weight: u64,
    /// The memory of both floods' pages. It holds only where nothing is remembered, which would change it.
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
struct Flood {
    /// A flood that it has been merged into, or itself.
    parent: u32,
    /// Whether it has filled its region.
    is_whole: bool,
}

/// A flood that is under way.
#[derive(Clone, Debug, Default)]
struct Front {
    flood: u32,
    weight: u64,
    reached: Vec<Component>,
    /// The numbers in `reached` of those that it has yet to leave, each after its distance from the other end.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Regions {
    /// The last flood that reached each component.
    marks: HashMap<Component, u32>,
    floods: Vec<Flood>,
    /// Forward from the start, and backward from the goal.
    fronts: [Front; 2],
    edges: Vec<Edge>,
    first_steps: Vec<Edge>,
}

const WAYS: [Way; 2] = [Way::Forward, Way::Backward];

impl Regions {
    pub fn forget(&mut self) {
        // Clearing takes as long as the table is large.
        if self.marks.capacity() > 16 * self.marks.len() + (1 << 14) {
            self.marks = HashMap::new();
        }
        self.marks.clear();
        self.floods.clear();
    }

    /// The components that the last flood from the goal has reached.
    pub fn around_goal(&self) -> &[Component] {
        &self.fronts[1].reached
    }

    /// Whether steps lead to an open goal, whatever they cost.
    pub fn connection(
        &mut self,
        pages: &mut Pages,
        [from, to]: [Cell; 2],
        limit: FloodLimit,
    ) -> Connection {
        pages.begin_search();
        let goal = pages.component_of(to);
        if pages.is_open(from) {
            let start = pages.component_of(from);
            return self.flood(pages, [start, goal], limit);
        }
        pages.list_steps(from, Way::Forward, u32::MAX, &mut self.first_steps);
        let mut answer = Connection::Missing(Way::Forward);
        for nth in 0..self.first_steps.len() {
            let start = pages.component_of(self.first_steps[nth].to);
            answer = match (answer, self.flood(pages, [start, goal], limit)) {
                (_, Connection::Found) => return Connection::Found,
                (Connection::Unknown, _) => Connection::Unknown,
                (_, last) => last,
            };
        }
        if pages.has_lost_steps { Connection::Unknown } else { answer }
    }

    /// Whether a region is filled does not depend on what is remembered, since that takes the same work from
    /// anywhere in it. Only `Found` can come in place of `Unknown`.
    fn flood(&mut self, pages: &mut Pages, ends: [Component; 2], limit: FloodLimit) -> Connection {
        let is_one_way = pages.walker.ground.is_some();
        if is_one_way || self.floods.len() > 1 << 20 {
            self.forget();
        }
        self.fronts.iter_mut().for_each(|front| front.reached.clear());
        let known = ends.map(|end| self.marks.get(&end).copied().map(|flood| self.root(flood)));
        if ends[0] == ends[1] || known[0].is_some() && known[0] == known[1] {
            return Connection::Found;
        }
        let is_whole =
            |flood: &Option<u32>| flood.is_some_and(|it| self.floods[it as usize].is_whole);
        if let Some(side) = known.iter().position(is_whole) {
            return Connection::Missing(WAYS[side]);
        }
        for (side, end) in ends.into_iter().enumerate() {
            let front = &mut self.fronts[side];
            front.flood = self.floods.len() as u32;
            front.weight = 0;
            front.queue.clear();
            self.floods.push(Flood { parent: front.flood, is_whole: false });
            self.reach(pages, side, end, end);
        }
        while self.fronts.iter().any(|front| front.weight <= limit.weight) {
            for side in 0..2 {
                if pages.has_lost_steps {
                    return Connection::Unknown;
                }
                if self.fronts[side].weight <= limit.weight
                    && let Some(connection) = self.advance(pages, side, ends[1 - side])
                {
                    return connection;
                }
            }
            if is_one_way && pages.bytes > limit.bytes {
                break;
            }
        }
        Connection::Unknown
    }

    fn advance(&mut self, pages: &mut Pages, side: usize, target: Component) -> Option<Connection> {
        let front = &mut self.fronts[side];
        let Some(Reverse((_, number))) = front.queue.pop() else {
            let root = self.root(self.fronts[side].flood);
            self.floods[root as usize].is_whole = true;
            return Some(Connection::Missing(WAYS[side]));
        };
        let component = front.reached[number as usize];
        let mut edges = std::mem::take(&mut self.edges);
        pages.each_neighbor(component, WAYS[side], &mut edges, |pages, next| {
            self.reach(pages, side, next, target);
        });
        self.edges = edges;
        let roots = [0, 1].map(|side| self.root(self.fronts[side].flood));
        (roots[0] == roots[1]).then_some(Connection::Found)
    }

    #[inline]
    fn reach(&mut self, pages: &Pages, side: usize, component: Component, target: Component) {
        let flood = self.fronts[side].flood;
        match self.marks.insert(component, flood) {
            Some(earlier) if earlier == flood => return,
            Some(earlier) => {
                let earlier = self.root(earlier);
                self.floods[earlier as usize].parent = self.root(flood);
            }
            None => {}
        }
        let front = &mut self.fronts[side];
        let distance = pages.separation(component, target);
        front.queue.push(Reverse((distance.to_bits(), front.reached.len() as u32)));
        front.reached.push(component);
        front.weight += pages.weight_of(component);
    }

    #[inline]
    fn root(&mut self, mut flood: u32) -> u32 {
        loop {
            let parent = self.floods[flood as usize].parent;
            if parent == flood {
                return flood;
            }
            self.floods[flood as usize].parent = self.floods[parent as usize].parent;
            flood = parent;
        }
    }
}
