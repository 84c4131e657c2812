//! Works out neighbours and steps.
//!
//! On one lattice that is a matter of indices. The 27 steps, the one that stays put included, are
//! the bits of a word, counted along x, then y, then z. A set of neighbours is worked out with a few
//! operations on such words, and only [`strangers`](super::strangers) takes geometry.

use glam::IVec3;

use super::GridLookup;
use super::strangers::Strangers;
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
    let Some(center) = Center::new(world, voxel) else { return Steps(Around::empty(world, voxel)) };
    Steps(Around::new(center, center.steps(mask)))
}

/// The step that each bit stands for.
const STEPS: [IVec3; 32] = {
    let (mut steps, mut bit) = ([IVec3::ZERO; 32], 0);
    while bit < 27 {
        steps[bit as usize] = IVec3::new(bit % 3 - 1, bit / 3 % 3 - 1, bit / 9 - 1);
        bit += 1;
    }
    steps
};

const CENTER: u32 = 1 << 13;
/// For x, y and z: how many bits apart its steps are, and the steps that do not move along it.
const AXES: [(u32, u32); 3] = [(1, 0o222_222_222), (3, 0o070_070_070), (9, 0o000_777_000)];
/// For boxes and then hexes: the steps to all neighbours, and to those that share a face.
pub(super) const ALL: [u32; 2] = [0o777_757_777, 0o333_757_666];
pub(super) const FACES: [u32; 2] = [0o020_252_020, 0o030_252_060];

/// The steps that leave a grid, given a bit for each of -x, -y, -z, +x, +y and +z that is its edge.
const LEAVING: [u32; 64] = {
    let (mut table, mut at) = ([0; 64], 0);
    while at < 64 * 3 {
        let (edges, (stride, still)) = (at / 3, AXES[at % 3]);
        table[edges] |= (edges >> (at % 3) & 1) as u32 * (still >> stride);
        table[edges] |= (edges >> (at % 3 + 3) & 1) as u32 * (still << stride);
        at += 1;
    }
    table
};

/// The steps to leave out so that each neighbour comes once, where periods have so many voxels.
pub(super) fn repeated_steps(period: IVec3) -> u32 {
    let repeats = |(len, (stride, still)): (i32, (u32, u32))| match len {
        1 => still >> stride | still << stride,
        2 => still >> stride,
        _ => 0,
    };
    period.to_array().into_iter().zip(AXES).map(repeats).fold(0, |all, steps| all | steps)
}

/// The positions of the set bits of a word, lowest first.
#[inline]
fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(bit)
    })
}

/// A voxel that exists, and its steps by where they lead.
#[derive(Clone, Copy)]
struct Center<'w> {
    world: &'w GridWorld,
    grid: &'w Grid,
    index: IVec3,
    /// The steps that leave the grid, and those that cannot lead to a new voxel.
    leaving: u32,
    hopeless: u32,
}

impl<'w> Center<'w> {
    #[inline(always)]
    fn new(world: &'w GridWorld, voxel: WorldVoxelIndex) -> Option<Self> {
        let (grid, index) = (world.voxel(voxel)?.grid(), IVec3::from(voxel.index()));
        let at_max = (index + 1).cmpeq(grid.geometry().dimensions());
        let edges = index.cmpeq(IVec3::ZERO).bitmask() | at_max.bitmask() << 3;
        let leaving = |edges: u32| LEAVING[edges as usize % 64];
        Some(Self {
            world,
            grid,
            index,
            leaving: leaving(edges),
            hopeless: leaving(edges & !grid.seams.open_faces) | grid.seams.repeats,
        })
    }

    #[inline]
    fn is_hex(&self) -> bool {
        self.grid.geometry().is_hex()
    }

    /// The grid and index that a step leads to, should that voxel exist.
    #[inline(always)]
    fn after(&self, bit: u32) -> Option<(&'w Grid, IVec3)> {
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
        for bit in bits(steps) {
            let is_open = match self.after(bit) {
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
    fn existing(self, steps: [u32; 2], least: Contact, toward: Option<IVec3>) -> Found<'w> {
        let mut steps = steps[usize::from(self.is_hex())] & !self.hopeless;
        let doubtful = if self.grid.is_sparse() { steps } else { steps & self.leaving };
        if doubtful != 0 {
            steps &= !Self { ..self }.closed_among(doubtful, ObstacleMask::NONE);
        }
        (steps, self.strangers(least, toward, ObstacleMask::NONE))
    }

    /// The blocked voxels of one layer, if the row around this one can be read at once. The bits of
    /// steps that leave the grid mean nothing.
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
        let (planes, all) =
            (self.grid.planes(mask), ALL[usize::from(self.is_hex())] & !self.hopeless);
        let (mut open, mut doubtful) = (all, all);
        if !self.grid.is_sparse() && planes.has_row_around(self.index.x) {
            let mut blocked = self.blocked_in_layer(0, planes);
            if all & !self.leaving & !AXES[1].1 != 0 {
                blocked |= Self { ..self }.blocked_above_and_below(mask);
            }
            (open, doubtful) = (all & !(blocked & !self.leaving), all & self.leaving);
        }
        if doubtful != 0 {
            open &= !Self { ..self }.closed_among(doubtful, mask);
        }
        let steps = if open == all { all } else { without_cut_corners(open, self.is_hex()) };
        (steps, self.strangers(Contact::Face, None, mask))
    }

    #[inline(always)]
    fn strangers(
        self,
        least: Contact,
        toward: Option<IVec3>,
        mask: ObstacleMask,
    ) -> Option<Strangers<'w>> {
        if self.grid.seams.strangers == 0 || self.leaving == 0 {
            return None;
        }
        self.world.strangers(self.grid, IVec3 { ..self.index }, least, toward, mask)
    }
}

/// A step along several axes needs the steps that leave out one of them. For hexes, `q` and `r`
/// count as one.
#[inline]
fn without_cut_corners(open: u32, is_hex: bool) -> u32 {
    let spread = |steps: u32, (stride, _): (u32, u32)| steps | steps << stride | steps >> stride;
    let need = |open: u32, axis: (u32, u32)| open & spread(open & axis.1, axis);
    let ([x, y, z], open) = (AXES, open | CENTER);
    let open = need(open, y);
    !CENTER
        & if is_hex {
            open & spread(spread(open & x.1 & z.1, x), z)
        } else {
            need(need(open, x), z)
        }
}

/// The steps that lead to a voxel which is wanted, and any such voxels of other lattices.
type Found<'w> = (u32, Option<Strangers<'w>>);

pub(super) struct Around<'w> {
    world: &'w GridWorld,
    center: WorldVoxelIndex,
    leaving: u32,
    steps: u32,
    strangers: Option<Strangers<'w>>,
}

impl<'w> Around<'w> {
    #[inline(always)]
    fn empty(world: &'w GridWorld, center: WorldVoxelIndex) -> Self {
        Self { world, center, leaving: 0, steps: 0, strangers: None }
    }

    #[inline(always)]
    fn new(
        Center { world, grid, index, leaving, .. }: Center<'w>,
        (steps, strangers): Found<'w>,
    ) -> Self {
        Self { world, center: grid.handle(index), leaving, steps, strangers }
    }

    #[inline(always)]
    pub fn existing(
        world: &'w GridWorld,
        voxel: WorldVoxelIndex,
        steps: [u32; 2],
        least: Contact,
        toward: Option<IVec3>,
    ) -> Self {
        let Some(center) = Center::new(world, voxel) else { return Self::empty(world, voxel) };
        Self::new(center, center.existing(steps, least, toward))
    }
}

impl Iterator for Around<'_> {
    type Item = WorldVoxelIndex;

    #[inline(always)]
    fn next(&mut self) -> Option<WorldVoxelIndex> {
        let Some(bit) = bits(self.steps).next() else {
            let voxel = self.strangers.as_mut()?.next()?;
            return Some(WorldVoxelIndex::new(voxel.grid(), voxel.index()));
        };
        self.steps &= self.steps - 1;
        let (grid, index) =
            (self.center.grid(), IVec3::from(self.center.index()) + STEPS[bit as usize % 32]);
        if self.leaving >> bit & 1 == 0 {
            return Some(WorldVoxelIndex::new(grid, index.into()));
        }
        let (grid, index) =
            self.world.grid_beside(self.world.grid_in_slot(grid.slot as usize)?, index)?;
        Some(grid.handle(index))
    }
}

/// Searches visit steps with little work for each, so theirs is worth unrolling. That would keep a
/// large closure from being inlined, which is why neighbours go without.
struct Steps<'w>(Around<'w>);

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

        let Self(mut around) = self;
        if around.steps == ALL[0] & AXES[1].1 && around.steps & around.leaving == 0 {
            let (grid, index) = (around.center.grid(), IVec3::from(around.center.index()));
            for bit in RING {
                state = f(state, WorldVoxelIndex::new(grid, (index + STEPS[bit]).into()));
            }
            around.steps = 0;
        }
        for voxel in around {
            state = f(state, voxel);
        }
        state
    }
}
