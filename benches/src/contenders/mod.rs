//! The work that crowds are measured on, and each index doing it as well as it can.

mod counting_sort;
mod flat;
mod kd_tree;
mod ours;
mod r_tree;

use gridforge::prelude::*;
use gridforge_benches::Scene;

pub use counting_sort::CountingSort;
pub use kd_tree::KdTree;
pub use ours::entrant as ours;

use crate::race::{Answer, Entrant};

/// A constant, so that the pass which picks them does not time a division for each occupant.
const FEW: usize = 100;

/// What changes in a tick.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    MoveAll,
    /// One in this many moves, a different share each tick.
    MoveSome(usize),
    /// The same for one in [`FEW`], where GridForge finds them in a pass over everyone.
    MoveFewInPass,
    /// One in this many is removed and added anew. The scans then only check the result.
    Replace(usize),
}

/// Who scans in a tick.
#[derive(Clone, Copy, PartialEq)]
pub enum Scans {
    /// One in this many, in the order of their ids.
    Each(usize),
    /// One in this many, for those in group 1.
    ForRareGroup(usize),
    /// Everyone, in whatever order is fastest.
    Batch,
    Pairs,
}

#[derive(Clone, Copy)]
pub struct Work {
    pub change: Change,
    pub scans: Scans,
    pub radius: f32,
}

impl Work {
    fn changed(&self, round: usize, count: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let stride = match self.change {
            Change::MoveAll => 1,
            Change::MoveFewInPass => FEW,
            Change::MoveSome(stride) | Change::Replace(stride) => stride,
        };
        (round % stride..count).step_by(stride)
    }

    fn scanners(&self, round: usize, count: usize) -> impl Iterator<Item = usize> + use<> {
        let stride = match self.scans {
            Scans::Each(stride) | Scans::ForRareGroup(stride) => stride,
            Scans::Batch | Scans::Pairs => 1,
        };
        (round % stride..count).step_by(stride)
    }

    /// What a tick's time is divided by: the scans, or the replacements.
    pub fn items(&self, count: usize) -> usize {
        match self.change {
            Change::Replace(stride) => count / stride,
            _ => self.scanners(0, count).count(),
        }
    }
}

/// A tick's new positions and the centres of its scans, which contenders are given for free.
pub struct Plan {
    old: Vec<Vec3>,
    pub new: Vec<Vec3>,
    /// In a batch, sorted by cell.
    pub centers: Vec<Vec3>,
}

impl Plan {
    pub fn new(scene: &Scene) -> Self {
        Self { old: scene.positions.clone(), new: scene.positions.clone(), centers: Vec::new() }
    }

    pub fn advance(&mut self, scene: &Scene, work: Work, round: usize) {
        for id in work.changed(round, self.new.len()) {
            let old = self.new[id];
            self.old[id] = old;
            self.new[id] = match work.change {
                // Somewhere else entirely.
                Change::Replace(_) => Vec3::new(old.z, old.y, old.x),
                _ => scene.bounds.closest_point(old + scene.velocities[id]),
            };
        }
        self.centers = work.scanners(round, self.new.len()).map(|id| self.new[id]).collect();
        if matches!(work.scans, Scans::Batch | Scans::Pairs) {
            let cell = |center: &Vec3| {
                [center.z, center.y, center.x].map(|v| (v / work.radius).floor() as i32)
            };
            self.centers.sort_by_cached_key(cell);
        }
    }
}

/// An index of points, by their place in a list.
pub trait Peer {
    /// Follows a change of the points in `changed` from `old` to `new`.
    fn update(
        &mut self,
        change: Change,
        changed: impl Iterator<Item = usize> + Clone,
        old: &[Vec3],
        new: &[Vec3],
    );
    fn scan(&self, center: Vec3, radius: f32, visit: impl FnMut(u64));
}

/// kiddo, rstar, flat_spatial with two cell sizes, and the counting-sort grid.
pub fn peers(scene: &Scene, work: Work) -> Vec<Entrant<'_>> {
    let points = &scene.positions;
    let mut entrants = if scene.is_flat() {
        vec![
            entrant(KdTree::<2>::new(points), scene, work),
            entrant(r_tree::RTree::<2>::new(points), scene, work),
        ]
    } else {
        vec![
            entrant(KdTree::<3>::new(points), scene, work),
            entrant(r_tree::RTree::<3>::new(points), scene, work),
        ]
    };
    entrants.extend(
        [1.0, 2.0].map(|radii| entrant(flat::Flat::new(scene, work.radius * radii), scene, work)),
    );
    entrants.push(entrant(CountingSort::new(scene, work.radius), scene, work));
    entrants
}

fn entrant<'a>(mut peer: impl Peer + 'a, scene: &'a Scene, work: Work) -> Entrant<'a> {
    let (mut plan, count) = (Plan::new(scene), scene.positions.len());
    let is_rare: Vec<_> = (0..count).map(|id| Scene::group(id) == 1).collect();
    Box::new(move |round, clock| {
        plan.advance(scene, work, round);
        clock.time(|| peer.update(work.change, work.changed(round, count), &plan.old, &plan.new));
        let scan = || scan_all(&peer, &plan.centers, work, &is_rare);
        if let Change::Replace(_) = work.change { scan() } else { clock.time(scan) }
    })
}

fn scan_all(peer: &impl Peer, centers: &[Vec3], work: Work, is_rare: &[bool]) -> Answer {
    let mut answer = Answer::default();
    for &center in centers {
        if let Scans::ForRareGroup(_) = work.scans {
            peer.scan(center, work.radius, |id| {
                if is_rare[id as usize] {
                    answer.add(id);
                }
            });
        } else {
            peer.scan(center, work.radius, |id| answer.add(id));
        }
    }
    answer
}

/// A position in the `K` dimensions that a scene uses.
#[inline]
fn coordinates<const K: usize>(point: Vec3) -> [f32; K] {
    std::array::from_fn(|axis| if K == 2 { point[axis * 2] } else { point[axis] })
}
