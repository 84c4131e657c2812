//! The steps from one cell.

use glam::{IVec3, Vec3};

use super::cache::{Cell, Pages, Side};
use super::directions::{Direction, flight_moves};
use super::ledges::Shaft;
use crate::metric::{offset, squared_distance};
use crate::reach::back_pointer::BackPointer;
use crate::shape::Sphere;

/// A coarse voxel can touch more fine ones than memory holds. A search gives up at this many steps from one.
const MAX_STEPS: usize = 1 << 22;

/// Which way a search follows the steps. Only on the ground do the two differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::reach) enum Way {
    Forward,
    Backward,
}

/// A step, in the direction of the search.
#[derive(Clone, Copy, Debug)]
pub(in crate::reach) struct Edge {
    pub to: Cell,
    pub via: BackPointer,
    /// In world units.
    pub length: f64,
}

/// The steps from an exit.
#[derive(Clone, Copy, Debug)]
pub(in crate::reach) struct Steps {
    /// Those to the 26 cells around.
    pub directions: u32,
    /// The pages that they lead to, unless they cross an edge of one: its own, and those above and below.
    pub layers: [u32; 3],
    shafts: [Shaft; 2],
    may_change_lattice: bool,
}

impl Steps {
    /// Whether there may be [others](Pages::list_far_steps).
    #[inline]
    pub fn has_far_steps(&self) -> bool {
        (self.shafts[0].sides | self.shafts[1].sides != 0) | self.may_change_lattice
    }
}

impl Pages<'_, '_> {
    /// The directions worth taking from a cell that is no exit.
    #[inline]
    pub fn level_moves(&self, Cell { page, x, z }: Cell, arrival: Direction) -> u32 {
        let page = self.page(page);
        page.moves.after(arrival, page.open[0].around(x, z))
    }

    /// The steps from any cell. Where all cost their length, an `arrival` other than none leaves out those
    /// that no shortest path needs.
    #[inline(always)]
    pub fn steps(&mut self, cell: Cell, arrival: Direction, way: Way) -> Steps {
        let is_open = self.is_open(cell);
        let is_irregular =
            self.page(cell.page).irregular.as_ref().is_some_and(|it| it.has(cell.x, cell.z));
        let arrival = if is_irregular { Direction::NONE } else { arrival };
        let may_change_lattice = (is_irregular || !is_open) && self.walker.changes_lattice();
        let mut steps = Steps {
            directions: 0,
            layers: [cell.page; 3],
            shafts: Default::default(),
            may_change_lattice,
        };
        let mut needs_sweep = is_irregular;
        if let Some(ground) = self.walker.ground {
            steps.directions = self.level_moves(cell, arrival);
            if is_open {
                let [above, below] =
                    [self.peek(cell.page, Side::Above), self.peek(cell.page, Side::Below)];
                let (ledges, shafts) = self.near_ledges(cell, [above, below], ground, way);
                steps = Steps {
                    directions: steps.directions | ledges,
                    layers: [cell.page, above, below],
                    shafts,
                    ..steps
                };
            }
        } else {
            let mut around = [self.page(cell.page).open[0].around(cell.x, cell.z), 0, 0];
            for (nth, side) in (1..).zip(Side::VERTICAL) {
                if self.page(cell.page).has_layer_on(side) {
                    steps.layers[nth] = self.peek(cell.page, side);
                    around[nth] = self.page(steps.layers[nth]).open[0].around(cell.x, cell.z);
                }
            }
            let page = self.page(cell.page);
            steps.directions = match self.walker.has_diagonals {
                true if !page.is_hex => flight_moves(arrival, around),
                has_diagonals => {
                    page.moves.after(arrival, around[0]) | page.moves.rising(around, has_diagonals)
                }
            };
            needs_sweep |= page.is_hex
                && around != [0x1ff; 3]
                && self.walker.is_wider_than_hex_edge(&self.layout(cell.page).lattice);
        }
        if needs_sweep && is_open && self.walker.radius() > 0.0 {
            steps.directions &= self.swept(cell);
        }
        steps
    }

    /// Where one of their directions leads.
    #[inline(always)]
    pub fn follow(&mut self, cell: Cell, steps: &Steps, direction: Direction) -> Cell {
        self.step(Cell { page: steps.layers[direction.layer()], ..cell }, direction)
    }

    /// Adds the steps that are not to one of the 26 cells around.
    #[inline(never)]
    pub fn list_far_steps(&mut self, cell: Cell, steps: Steps, way: Way, edges: &mut Vec<Edge>) {
        if steps.may_change_lattice {
            self.list_other_lattices(cell, edges);
        } else {
            self.list_far_ledges(cell, steps.shafts, way, edges);
        }
    }

    /// Lists the steps from a cell in the `wanted` directions. Far ones count as not level.
    pub fn list_steps(&mut self, cell: Cell, way: Way, wanted: u32, edges: &mut Vec<Edge>) {
        edges.clear();
        let steps = self.steps(cell, Direction::NONE, way);
        for direction in Direction::each(steps.directions & wanted) {
            let length = self.layout(cell.page).length(direction);
            edges.push(Edge {
                to: self.follow(cell, &steps, direction),
                via: BackPointer::step(direction),
                length,
            });
        }
        if steps.has_far_steps() && wanted & !Direction::LEVEL != 0 {
            self.list_far_steps(cell, steps, way, edges);
        }
    }

    /// The directions from a cell in which the ball meets nothing on the way. On the ground, a step that is not
    /// level does not go straight.
    #[inline(never)]
    fn swept(&mut self, cell: Cell) -> u32 {
        if let Some(&known) = self.cache.swept.get(&cell) {
            return known;
        }
        let layout = self.layout(cell.page);
        let center = |point: IVec3| layout.lattice.center(layout.swizzle(layout.wrapped(point)));
        let point = self.point_of(cell);
        let has_room =
            |it: &Direction| self.has_room_between([center(point), center(point + it.step())]);
        let is_flat = self.walker.ground.is_some() || self.page(cell.page).has_layer == [false; 2];
        let straight = if is_flat { Direction::LEVEL } else { Direction::AROUND };
        let clear =
            Direction::each(straight).filter(has_room).map(Direction::bit).sum::<u32>() | !straight;
        self.cache.swept.insert(cell, clear);
        clear
    }

    /// It always sweeps from the same end, so that rounding cannot make a step one-way.
    fn has_room_between(&self, [a, b]: [Vec3; 2]) -> bool {
        let [from, to] = if a.to_array() < b.to_array() { [a, b] } else { [b, a] };
        let ball = Sphere::new(from, self.walker.radius());
        self.tracer.sweep(ball, self.tracer.world.offset(from, to)).is_none()
    }

    fn list_other_lattices(&mut self, cell: Cell, edges: &mut Vec<Edge>) {
        let world = self.tracer.world;
        let handle = self.handle_of(cell);
        let Some(from) = world.voxel(handle) else { return };
        let needs_sweep = self.walker.radius() > 0.0 && self.is_open(cell);
        let steps = self.tracer.steps(handle).filter_map(|step| world.voxel(step));
        for (nth, voxel) in steps.filter(|to| offset(&from, to).is_none()).enumerate() {
            if nth == MAX_STEPS {
                return self.has_lost_steps = true;
            }
            let to = self.cell_of(&voxel);
            if self.is_open(to)
                && (!needs_sweep || self.has_room_between([from.center(), voxel.center()]))
            {
                let length = squared_distance(world, &from, &voxel).sqrt();
                edges.push(Edge { to, via: BackPointer::step(Direction::OTHER_LATTICE), length });
            }
        }
    }
}
