//! The rules for a walker, written out with the tracer's steps and a binary heap.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use gridforge::Path;
use gridforge::shape::Sphere;

use super::*;

pub struct Rules<'b> {
    board: &'b Board,
    /// Its copy in which the voxels without room for the radius are blocked too.
    eroded: VoxelWorld,
    pub radius: f32,
    has_diagonals: bool,
    /// Between lattices, and in this oracle among hexes, a step is as long as rounded centres make it.
    pub tolerance: f64,
    /// Decides the costs, if there are any.
    pub costs: Option<u64>,
}

impl<'b> Rules<'b> {
    pub fn random(board: &'b Board, rng: &mut Rng) -> Self {
        let radius = rng.choice([0.0, 0.0, 0.0, 0.0, 0.3, 0.62, 0.93, 1.71, 4.13]).unwrap()
            * board.size.x.min(board.size.z);
        let mut eroded = board.world.clone();
        for &voxel in &board.voxels {
            let ball = Sphere::new(board.center(voxel), radius);
            if board.trace().covered_voxels(ball).any(|it| board.is_blocked(it)) {
                eroded.add_obstacle(voxel, ObstacleToken::new(3)).unwrap();
            }
        }
        let is_exact =
            |it: &WorldVoxelIndex| board.world.grid(it.grid()).unwrap().voxel_size() == board.size;
        let tolerance = if board.voxels.iter().all(is_exact) { 1e-6 } else { 2e-3 };
        Self {
            board,
            eroded,
            radius,
            tolerance,
            has_diagonals: rng.u8(..4) > 0,
            costs: (rng.u8(..3) == 0).then(|| rng.u64(..)),
        }
    }

    pub fn navigator(&self) -> Navigator {
        let navigator = Navigator::new().with_radius(self.radius);
        if self.has_diagonals { navigator } else { navigator.without_diagonals() }
    }

    /// What a user would answer.
    pub fn cost(&self, voxel: WorldVoxelIndex) -> f32 {
        let Some(seed) = self.costs else { return 1.0 };
        let mut rng = Rng::with_seed(
            seed ^ IVec3::from(voxel.index()).dot(IVec3::new(1 << 16, 1 << 8, 1)) as u64,
        );
        let usual = [0.5, 1.0, 1.0, 1.0, 3.7, 1000.0];
        if rng.u8(..12) > 0 {
            rng.choice(usual)
        } else {
            rng.choice([0.0, -1.0, f32::NAN, f32::INFINITY])
        }
        .unwrap()
    }

    fn passable_cost(&self, voxel: WorldVoxelIndex) -> Option<f64> {
        Some(f64::from(self.cost(voxel))).filter(|cost| *cost > 0.0 && cost.is_finite())
    }

    pub fn can_be_goal(&self, voxel: WorldVoxelIndex) -> bool {
        !self.eroded.voxel(voxel).unwrap().blocks(WALK) && self.passable_cost(voxel).is_some()
    }

    /// A start without room is left all the same.
    fn has_room_between(&self, from: WorldVoxelIndex, to: WorldVoxelIndex) -> bool {
        let [start, end] = [from, to].map(|it| self.board.center(it));
        let motion = self.board.world.offset(start, end);
        self.radius == 0.0
            || self.eroded.voxel(from).unwrap().blocks(WALK)
            || self.board.trace().sweep(Sphere::new(start, self.radius), motion).is_none()
    }

    pub fn steps(&self, from: WorldVoxelIndex) -> impl Iterator<Item = (WorldVoxelIndex, f64)> {
        let is_allowed = move |to: &_| {
            (self.has_diagonals || self.eroded.face_neighbors(from).any(|it| it == *to))
                && self.has_room_between(from, *to)
        };
        self.eroded.trace().stopped_by(WALK).steps(from).filter(is_allowed).filter_map(move |to| {
            let cost = self.passable_cost(to)?;
            Some((
                to,
                self.board.distance(from, to) * (self.passable_cost(from).unwrap_or(cost) + cost)
                    / 2.0,
            ))
        })
    }

    pub fn distances(&self, sources: &[WorldVoxelIndex]) -> HashMap<WorldVoxelIndex, f64> {
        let mut frontier: BinaryHeap<_> = sources.iter().map(|&it| Reverse((0, it))).collect();
        let mut distances = HashMap::new();
        while let Some(Reverse((bits, voxel))) = frontier.pop() {
            if let std::collections::hash_map::Entry::Vacant(entry) = distances.entry(voxel) {
                let own = *entry.insert(f64::from_bits(bits));
                frontier.extend(
                    self.steps(voxel).map(|(to, cost)| Reverse(((own + cost).to_bits(), to))),
                );
            }
        }
        distances
    }

    /// Checks that a path is made of steps, and is as long and as dear as it says.
    pub fn check(&self, path: &Path) {
        let (mut length, mut cost) = (0.0, 0.0);
        for pair in path.voxels().windows(2) {
            cost += self.steps(pair[0]).find(|step| step.0 == pair[1]).expect("it is a step").1;
            length += self.board.distance(pair[0], pair[1]);
        }
        assert!(
            self.agree(path.length(), length) && self.agree(path.cost(), cost),
            "{path:?}: {length}, {cost}"
        );
    }

    pub fn agree(&self, found: f32, expected: f64) -> bool {
        (f64::from(found) - expected).abs() <= expected * self.tolerance
    }
}
