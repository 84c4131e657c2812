//! Finds the neighbours of a voxel, and those that a walker can step to, with bit masks.
//!
//! A *step* is an offset of -1, 0 or 1 on each axis. Each of the 27 has a bit in a `u32`, x
//! fastest, then y, then z, so an octal digit is a row along x. A query starts with the steps that
//! the voxel's shape has, and clears those that lead to a missing or blocked voxel. Only steps that
//! leave the grid, or are in a sparse one, always need a look-up each. Neighbours on other lattices
//! come last, from [`cross_lattice`](super::cross_lattice).
//!
//! Expressions like `Self { ..self }` copy a value just before a call that is not inlined, so that
//! the original can stay in registers on the fast path.

use glam::IVec3;

use super::GridLookup;
use super::cross_lattice::ForeignNeighbors;
use crate::grid::GridIndexing;
use crate::space::Contact;
use crate::terrain::Planes;
use crate::{Grid, GridWorld, ObstacleMask, WorldVoxelIndex};

/// The open neighbours that a walker who is stopped by `mask` can step to without cutting a corner.
#[inline(always)]
pub fn steps(
    world: &GridWorld,
    voxel: WorldVoxelIndex,
    mask: ObstacleMask,
) -> impl Iterator<Item = WorldVoxelIndex> {
    let Some(center) = Center::new(world, voxel) else {
        return Steps(Neighbors::empty(world, voxel));
    };
    Steps(Neighbors::new(center, center.steps(mask)))
}

/// The step that each bit stands for.
const STEPS: [IVec3; 32] = {
    let mut steps = [IVec3::ZERO; 32];
    let mut bit = 0;
    while bit < 27 {
        steps[bit as usize] = IVec3::new(bit % 3 - 1, bit / 3 % 3 - 1, bit / 9 - 1);
        bit += 1;
    }
    steps
};

/// The bit that stands for a step. The sides of a grid are numbered likewise.
#[inline]
pub(super) fn step_number(step: IVec3) -> usize {
    (step.x + 3 * step.y + 9 * step.z + 13) as usize
}

/// The step (0, 0, 0).
const CENTER: u32 = 1 << 13;
/// For x, y and z: how many bits apart its steps are, and the steps that do not move along it.
const AXES: [(u32, u32); 3] = [(1, 0o222_222_222), (3, 0o070_070_070), (9, 0o000_777_000)];
/// For boxes and then hexes: the steps to all neighbours, and to those that share a face.
pub(super) const ALL_STEPS: [u32; 2] = [0o777_757_777, 0o333_757_666];
pub(super) const FACE_STEPS: [u32; 2] = [0o020_252_020, 0o030_252_060];

/// The steps that leave a grid. The index has a bit for each of the grid's faces that the voxel is
/// on: -x, -y, -z, +x, +y and +z.
const LEAVING: [u32; 64] = {
    let mut table = [0; 64];
    let mut at = 0;
    while at < 64 * 3 {
        let edges = at / 3;
        let (stride, still) = AXES[at % 3];
        table[edges] |= (edges >> (at % 3) & 1) as u32 * (still >> stride);
        table[edges] |= (edges >> (at % 3 + 3) & 1) as u32 * (still << stride);
        at += 1;
    }
    table
};

/// The steps to skip so that no neighbour is listed twice. In a period of one voxel a step returns
/// to its start, and in a period of two, both directions reach the same voxel.
pub(super) fn duplicate_steps(period: IVec3) -> u32 {
    let repeats = |(len, (stride, still)): (i32, (u32, u32))| match len {
        1 => still >> stride | still << stride,
        2 => still >> stride,
        _ => 0,
    };
    period.to_array().into_iter().zip(AXES).map(repeats).fold(0, |all, steps| all | steps)
}

/// The positions of the set bits of a word, lowest first.
#[inline]
fn set_bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(bit)
    })
}

/// The voxel whose neighbours are wanted. It exists.
#[derive(Clone, Copy)]
struct Center<'w> {
    world: &'w GridWorld,
    grid: &'w Grid,
    index: IVec3,
    /// The steps that leave the grid.
    leaving: u32,
    /// The steps toward a side with no grid, and the [`duplicate_steps`].
    dead_ends: u32,
}

impl<'w> Center<'w> {
    #[inline(always)]
    fn new(world: &'w GridWorld, voxel: WorldVoxelIndex) -> Option<Self> {
        let grid = world.voxel(voxel)?.grid();
        let index = IVec3::from(voxel.index());
        let at_max = (index + 1).cmpeq(grid.geometry().dimensions());
        let edges = index.cmpeq(IVec3::ZERO).bitmask() | at_max.bitmask() << 3;
        let leaving = |edges: u32| LEAVING[edges as usize % 64];
        Some(Self {
            world,
            grid,
            index,
            leaving: leaving(edges),
            dead_ends: leaving(edges & !grid.seams.linked_faces) | grid.seams.duplicate_steps,
        })
    }

    #[inline]
    fn is_hex(&self) -> bool {
        self.grid.geometry().is_hex()
    }

    /// The grid and index that a step leads to, should that voxel exist.
    #[inline(always)]
    fn destination(&self, bit: u32) -> Option<(&'w Grid, IVec3)> {
        let index = self.index + STEPS[bit as usize % 32];
        if self.leaving >> bit & 1 == 0 {
            Some((self.grid, index))
        } else {
            self.world.grid_beside(self.grid, index)
        }
    }

    /// Those of `steps` that lead to no voxel, or to one that stops `mask`.
    #[inline(never)]
    fn closed_among(self, steps: u32, mask: ObstacleMask) -> u32 {
        let mut closed = 0;
        for bit in set_bits(steps) {
            let is_open = match self.destination(bit) {
                Some((grid, index)) => {
                    grid.has_voxel(index)
                        && (mask == ObstacleMask::NONE || !grid.blocks(index, mask))
                }
                None => false,
            };
            closed |= u32::from(!is_open) << bit;
        }
        closed
    }

    #[inline(always)]
    fn existing(self, steps: [u32; 2], min_contact: Contact, toward: Option<IVec3>) -> Found<'w> {
        let mut steps = steps[usize::from(self.is_hex())] & !self.dead_ends;
        let unchecked = if self.grid.is_sparse() { steps } else { steps & self.leaving };
        if unchecked != 0 {
            steps &= !Self { ..self }.closed_among(unchecked, ObstacleMask::NONE);
        }
        (steps, self.foreign_neighbors(min_contact, toward, ObstacleMask::NONE))
    }

    /// The steps to blocked voxels in the layer at offset `y`. [`Planes::has_row_around`] must be
    /// true. The bits of steps that leave the grid are meaningless.
    #[inline(always)]
    fn blocked_in_layer(&self, y: i32, planes: Planes) -> u32 {
        planes.layer_around(self.index + IVec3::Y * y) << (3 + 3 * y)
    }

    #[inline(never)]
    fn blocked_above_and_below(self, mask: ObstacleMask) -> u32 {
        self.blocked_in_layer(-1, self.grid.planes(mask))
            | self.blocked_in_layer(1, self.grid.planes(mask))
    }

    #[inline(always)]
    fn steps(self, mask: ObstacleMask) -> Found<'w> {
        let planes = self.grid.planes(mask);
        let all = ALL_STEPS[usize::from(self.is_hex())] & !self.dead_ends;
        let mut open = all;
        let mut unchecked = all;
        if !self.grid.is_sparse() && planes.has_row_around(self.index.x) {
            let mut blocked = self.blocked_in_layer(0, planes);
            if all & !self.leaving & !AXES[1].1 != 0 {
                blocked |= Self { ..self }.blocked_above_and_below(mask);
            }
            open = all & !(blocked & !self.leaving);
            unchecked = all & self.leaving;
        }
        if unchecked != 0 {
            open &= !Self { ..self }.closed_among(unchecked, mask);
        }
        let steps = if open == all { all } else { without_cut_corners(open, self.is_hex()) };
        (steps, self.foreign_neighbors(Contact::Face, None, mask))
    }

    #[inline(always)]
    fn foreign_neighbors(
        self,
        min_contact: Contact,
        toward: Option<IVec3>,
        mask: ObstacleMask,
    ) -> Option<ForeignNeighbors<'w>> {
        if self.grid.seams.foreign_grids == 0 || self.leaving == 0 {
            return None;
        }
        self.world.foreign_neighbors(self.grid, IVec3 { ..self.index }, min_contact, toward, mask)
    }
}

/// Drops the diagonal steps that cut a corner. A diagonal stays only if each step that omits one of
/// its axes stays too. For hexes, `q` and `r` count as one axis.
#[inline]
fn without_cut_corners(open: u32, is_hex: bool) -> u32 {
    let spread = |steps: u32, (stride, _): (u32, u32)| steps | steps << stride | steps >> stride;
    let need = |open: u32, axis: (u32, u32)| open & spread(open & axis.1, axis);
    let [x, y, z] = AXES;
    let open = open | CENTER;
    let open = need(open, y);
    !CENTER
        & if is_hex {
            open & spread(spread(open & x.1 & z.1, x), z)
        } else {
            need(need(open, x), z)
        }
}

/// The steps that lead to a voxel which is wanted, and any such voxels of other lattices.
type Found<'w> = (u32, Option<ForeignNeighbors<'w>>);

/// Yields the voxels that `steps` lead to, lowest bit first, and then those of other lattices.
pub(super) struct Neighbors<'w> {
    world: &'w GridWorld,
    center: WorldVoxelIndex,
    leaving: u32,
    steps: u32,
    foreign: Option<ForeignNeighbors<'w>>,
}

impl<'w> Neighbors<'w> {
    #[inline]
    fn empty(world: &'w GridWorld, center: WorldVoxelIndex) -> Self {
        Self { world, center, leaving: 0, steps: 0, foreign: None }
    }

    #[inline]
    fn new(
        Center { world, grid, index, leaving, .. }: Center<'w>,
        (steps, foreign): Found<'w>,
    ) -> Self {
        Self { world, center: grid.handle(index), leaving, steps, foreign }
    }

    #[inline(always)]
    pub fn existing(
        world: &'w GridWorld,
        voxel: WorldVoxelIndex,
        steps: [u32; 2],
        min_contact: Contact,
        toward: Option<IVec3>,
    ) -> Self {
        let Some(center) = Center::new(world, voxel) else { return Self::empty(world, voxel) };
        Self::new(center, center.existing(steps, min_contact, toward))
    }
}

impl Iterator for Neighbors<'_> {
    type Item = WorldVoxelIndex;

    #[inline(always)]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        let Some(bit) = set_bits(self.steps).next() else {
            let voxel = self.foreign.as_mut()?.next()?;
            return Some(WorldVoxelIndex::new(voxel.grid(), voxel.index()));
        };
        self.steps &= self.steps - 1;
        let grid = self.center.grid();
        let index = IVec3::from(self.center.index()) + STEPS[bit as usize % 32];
        if self.leaving >> bit & 1 == 0 {
            return Some(WorldVoxelIndex::new(grid, index.into()));
        }
        let (grid, index) =
            self.world.grid_beside(self.world.grid_in_slot(grid.slot as usize)?, index)?;
        Some(grid.handle(index))
    }
}

/// [`Neighbors`] with an unrolled `fold`. A path search does little for each step, so unrolling
/// pays. `Neighbors` itself goes without, because unrolling keeps a large closure from being
/// inlined.
struct Steps<'w>(Neighbors<'w>);

impl Iterator for Steps<'_> {
    type Item = WorldVoxelIndex;

    #[inline(always)]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        self.0.next()
    }

    /// Most voxels of a flat map have all eight, and then their steps are constants.
    #[inline(always)]
    fn fold<B, F: FnMut(B, WorldVoxelIndex) -> B>(self, mut state: B, mut f: F) -> B {
        const RING: [usize; 8] = [3, 4, 5, 12, 14, 21, 22, 23];

        let Self(mut neighbors) = self;
        if neighbors.steps == ALL_STEPS[0] & AXES[1].1 && neighbors.steps & neighbors.leaving == 0 {
            let grid = neighbors.center.grid();
            let index = IVec3::from(neighbors.center.index());
            for bit in RING {
                state = f(state, WorldVoxelIndex::new(grid, (index + STEPS[bit]).into()));
            }
            neighbors.steps = 0;
        }
        for voxel in neighbors {
            state = f(state, voxel);
        }
        state
    }
}
