//! The exact walk through one grid.
//!
//! A grid is cut by *families* of parallel planes: x, y and z for boxes; for hexes, y and the three
//! families that cut the hexagons into triangles. The walk knows which slab of each family it is in
//! and which it ends in, and crosses the planes in between in order. That order is decided by an
//! exact predicate, so ties are real ties and the reverse walk meets the same ones.

use std::cmp::Ordering;

use glam::{BVec3, DVec3, IVec3, Vec3, Vec3Swizzles};
use gridforge_core::internal::{GridIndexing, IndexBox};
use gridforge_core::{Grid, WorldVoxelIndex};
use robust::{Coord, orient2d};

use super::segment::clip_linear;
use super::{Run, Segment};
use crate::faces::Faces;

/// A slab of each family: x, y, z and nothing, or for hexes strip, y, strip, strip.
type Slabs = [i32; 4];
const Y: usize = 1;

/// Among voxels entered at one time: the start, then those only touched, then the one gone into.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Start,
    Touched,
    Entered,
}

pub(super) struct Walk<'w> {
    grid: &'w Grid,
    /// Where the walk begins and ends, in each family's coordinate, and at what times.
    ends: [[f64; 4]; 2],
    span: [f64; 2],
    at: Slabs,
    goal: Slabs,
    /// The families whose planes are being crossed together, as bits; 0 between crossings.
    tie: u8,
    /// The part of `tie` that was looked at last. Each part leads to a voxel that meets there.
    part: u8,
    /// The axes on which the segment lies in a maximum face, where a grid beyond comes first.
    contested: BVec3,
    /// The voxel that the walk was last inside, which may not exist.
    inside: IVec3,
    /// Crossings before this time only catch up with a skip, and yield nothing.
    skipped_to: f64,
    /// The voxel to yield next.
    found: (f64, Rank, IVec3),
}

impl<'w> Walk<'w> {
    /// A walk that has found its first voxel, if there is one.
    pub fn new(segment: &Segment<'w>, grid: &'w Grid) -> Option<Self> {
        let geometry = grid.geometry();
        let mut contested =
            segment.ends[0].cmpeq(segment.ends[1]) & segment.ends[0].cmpge(geometry.sure_max());
        let mut slabs = [0, 1].map(|end| end_slabs(segment, grid, end).extend(0).to_array());
        let mut ends = segment.ends.map(|end| end.as_dvec3().extend(0.0).to_array());
        let mut span = segment.span;
        if let Some(hex) = geometry.hex() {
            // Strips run on far beyond the grid, so only the part near it is walked.
            span = clip_to_indices(segment, grid, geometry.indices(), 2.0)?;
            contested &= BVec3::new(false, true, false);
            for end in 0..2 {
                let mut point = segment.ends[end].as_dvec3();
                if span[end] != segment.span[end] {
                    point = segment.point(span[end]);
                    // Rounding must not carry it onto an end's height, which may be a plane's.
                    let [from, to] = segment.ends.map(|end| f64::from(end.y));
                    if from != to {
                        point.y = point.y.clamp(from.min(to).next_up(), from.max(to).next_down());
                    }
                    slabs[end][Y] = slabs_of(grid, round_down(point)).y;
                }
                let [a, b, c] = hex.strips(point.xz());
                ends[end] = [a, point.y, b, c];
                let [a, b, c] = [a, b, c].map(|strip| strip.floor() as i32);
                slabs[end] = [a, slabs[end][Y], b, c];
            }
        }
        let [at, goal] = slabs;
        let (inside, found) = (IVec3::MIN, (span[0], Rank::Start, IVec3::ZERO));
        let mut walk = Self {
            grid,
            ends,
            span,
            at,
            goal,
            tie: 0,
            part: 0,
            contested,
            inside,
            skipped_to: span[0],
            found,
        };
        walk.inside = walk.index_of(at);
        if walk.offer(segment, Rank::Start, walk.inside) {
            return Some(walk);
        }
        if geometry.hex().is_none() {
            walk.skip_to(segment, clip_to_indices(segment, grid, geometry.indices(), 2.0)?[0]);
        }
        walk.advance(segment).then_some(walk)
    }

    pub fn voxel(&self) -> WorldVoxelIndex {
        self.grid.handle(self.found.2)
    }

    pub fn time(&self) -> f64 {
        self.found.0
    }

    /// Which of two walks yields first.
    pub fn order(&self, other: &Self) -> Ordering {
        let key = |walk: &Self| (walk.found.0, walk.found.1, walk.grid.id());
        key(self).partial_cmp(&key(other)).unwrap_or(Ordering::Equal)
    }

    /// Hands over to a quick run, where every index is a voxel of the line.
    pub fn start_run(&self, segment: &Segment, horizon: f64) -> Option<Run> {
        let can_run =
            Run::suits(self.grid) && self.tie == 0 && !self.contested.any() && self.at != self.goal;
        can_run.then(|| {
            Run::between(segment, self.grid, self.inside, self.index_of(self.goal), horizon)
        })?
    }

    pub fn resume_from(&mut self, index: IVec3) {
        (self.at, self.inside) = (index.extend(0).to_array(), index);
    }

    /// Finds the next voxel, and returns whether there is one.
    pub fn advance(&mut self, segment: &Segment) -> bool {
        loop {
            if self.tie == 0 {
                if self.at == self.goal || self.has_left() {
                    return false;
                }
                self.skip_gap(segment);
                self.begin_crossing(segment);
            }
            // Counts through the subsets of `tie`, ending with the whole.
            self.part = (self.part | !self.tie).wrapping_add(1) & self.tie;
            let slabs = self.after(self.part);
            if self.part != self.tie {
                if self.is_new_side(slabs)
                    && self.offer(segment, Rank::Touched, self.index_of(slabs))
                {
                    return true;
                }
                continue;
            }
            (self.at, self.tie, self.part) = (slabs, 0, 0);
            let index = self.index_of(slabs);
            if (self.is_real(slabs) || slabs == self.goal)
                && std::mem::replace(&mut self.inside, index) != index
                && self.offer(segment, Rank::Entered, index)
            {
                return true;
            }
        }
    }

    fn offer(&mut self, segment: &Segment, rank: Rank, index: IVec3) -> bool {
        (self.found.1, self.found.2) = (rank, index);
        self.found.0 >= self.skipped_to
            && self.grid.has_voxel(index)
            && (!self.contested.any() || self.keeps(segment, index))
    }

    /// Whether some of the segment's stretch along this voxel's face is not another grid's.
    fn keeps(&self, segment: &Segment, index: IVec3) -> bool {
        let holds_end = |&(grid, at): &(&Grid, IVec3)| grid.id() == self.grid.id() && at == index;
        segment.owners.iter().flatten().any(holds_end)
            || segment.clip(&self.grid.geometry().voxel_bounds(index)).is_some_and(|[a, b]| {
                let faces = Faces { world: segment.world, grid: self.grid, axes: self.contested };
                faces.keep_some_of_segment(segment.point(a), segment.point(b))
            })
    }

    fn step(&self, family: usize) -> i32 {
        (self.goal[family] - self.at[family]).signum()
    }

    fn after(&self, families: u8) -> Slabs {
        std::array::from_fn(|f| self.at[f] + self.step(f) * i32::from(families >> f & 1))
    }

    fn index_of(&self, [x, y, z, w]: Slabs) -> IVec3 {
        let cell =
            self.grid.geometry().hex().map_or([x, z].into(), |hex| hex.cell_of_strips([x, z, w]));
        IVec3::new(cell.x, y, cell.y)
    }

    /// Three strips have a triangle in common only for these sums. Others occur at a corner.
    fn is_real(&self, [a, _, b, c]: Slabs) -> bool {
        self.grid.geometry().hex().is_none() || matches!(a + b + c, -2 | -1)
    }

    /// Whether `slabs` lead to a voxel that this crossing does not yield otherwise.
    fn is_new_side(&self, slabs: Slabs) -> bool {
        let index = self.index_of(slabs);
        let earlier =
            (1..self.part).filter(|part| part & !self.tie == 0).map(|part| self.after(part));
        self.is_real(slabs)
            && index != self.inside
            && index != self.index_of(self.after(self.tie))
            && earlier
                .filter(|&other| self.is_real(other))
                .all(|other| self.index_of(other) != index)
    }

    /// Whether the walk is outside the grid on an axis where it has no more steps to take.
    fn has_left(&self) -> bool {
        let (geometry, [x, y, z, _]) = (self.grid.geometry(), self.at);
        let is_out = |f: usize, slab: i32| {
            self.step(f) == 0 && !(0..geometry.dimensions()[f]).contains(&slab)
        };
        is_out(Y, y) || geometry.hex().is_none() && (is_out(0, x) || is_out(2, z))
    }

    /// Finds the families whose next plane comes first, and when.
    fn begin_crossing(&mut self, segment: &Segment) {
        let geometry = self.grid.geometry();
        let next: Slabs = std::array::from_fn(|f| self.at[f] + self.step(f).max(0));
        let mut planes = next.map(f64::from);
        if geometry.hex().is_none() {
            planes = geometry.planes(IVec3::from_slice(&next)).as_dvec3().extend(0.0).to_array();
        } else {
            planes[Y] = geometry.planes(IVec3::Y * next[Y]).y.into();
        }

        let [from, to] = self.ends;
        let mut first = 0;
        for family in (0..4).filter(|&family| self.at[family] != self.goal[family]) {
            // Seen along both families, the side of the segment that their planes meet on.
            let project = |v: [f64; 4]| Coord { x: v[first], y: v[family] };
            let lead = match self.tie {
                0 => -1.0,
                _ => {
                    orient2d(project(from), project(to), project(planes))
                        * f64::from(self.step(first) * self.step(family))
                }
            };
            if lead < 0.0 {
                (first, self.tie) = (family, 1 << family);
            } else if lead == 0.0 {
                self.tie |= 1 << family;
            }
        }
        let time = if geometry.hex().is_none() {
            segment.times(DVec3::from_slice(&planes))[first]
        } else {
            let share = (planes[first] - from[first]) / (to[first] - from[first]);
            self.span[0] + share * (self.span[1] - self.span[0])
        };
        self.found.0 = time.max(self.found.0).min(self.span[1]);
    }

    /// Jumps over most of the empty space that the walk is in, so that sparse grids stay quick.
    fn skip_gap(&mut self, segment: &Segment) {
        let geometry = self.grid.geometry();
        let Some(set) = self.grid.sparse_voxels() else { return };
        let Some(mut gap) =
            set.gap_around(self.inside.clamp(IVec3::ZERO, geometry.dimensions() - 1))
        else {
            return;
        };
        // Beyond the grid there is nothing either, and a slab that is never left sets no limit.
        let dimensions = geometry.dimensions();
        let is_box = geometry.hex().is_none();
        let settled = BVec3::from([0, Y, 2].map(|f| (is_box || f == Y) && self.step(f) == 0));
        gap.min = IVec3::select(settled | gap.min.cmple(IVec3::ZERO), IVec3::splat(-8), gap.min);
        gap.max = IVec3::select(settled | gap.max.cmpge(dimensions - 1), dimensions + 8, gap.max);
        // Within 1/3 of a whole index, a point has that index, in boxes and in hexagons.
        if gap.contains(self.inside)
            && let Some([enter, leave]) = clip_to_indices(segment, self.grid, gap, 0.25)
            && enter <= self.found.0
        {
            self.skip_to(segment, leave);
        }
    }

    /// Moves to just short of where the segment is at `time`. Falling short is harmless, since the
    /// planes that remain are then crossed in order; overshooting would not be.
    fn skip_to(&mut self, segment: &Segment, time: f64) {
        let point = segment.point(time);
        let mut target = slabs_of(self.grid, point.as_vec3()).extend(0).to_array();
        if let Some(hex) = self.grid.geometry().hex() {
            let [a, b, c] = hex.strips(point.xz()).map(|strip| strip.floor() as i32);
            target = [a, target[Y], b, c];
        }
        let mut slabs = self.at;
        for (f, slab) in slabs.iter_mut().enumerate() {
            let (low, high) = (self.at[f].min(self.goal[f]), self.at[f].max(self.goal[f]));
            *slab = target[f].saturating_sub(self.step(f)).clamp(low, high);
        }
        if slabs != self.at && slabs != self.goal {
            (self.at, self.inside) = (slabs, self.index_of(slabs));
            // Boxes that fall short are still in the gap, and their times can be too rough to go by.
            if self.grid.geometry().hex().is_some() {
                self.skipped_to = time;
            }
        }
    }
}

fn round_down(point: DVec3) -> Vec3 {
    let rounded = point.as_vec3();
    Vec3::select(rounded.as_dvec3().cmpgt(point), rounded.map(f32::next_down), rounded)
}

/// The slab of `point` on each axis: -1 below the grid, and one past the last from its far face up.
fn slabs_of(grid: &Grid, point: Vec3) -> IVec3 {
    let (geometry, bounds) = (grid.geometry(), grid.bounds());
    let slab = IVec3::select(point.cmplt(bounds.min), IVec3::NEG_ONE, geometry.slab(point));
    IVec3::select(point.cmpgt(bounds.max), geometry.dimensions(), slab)
}

/// The slabs of one end of the segment. An end on a maximum face is past it, unless it is this
/// grid's or the segment lies in that face.
fn end_slabs(segment: &Segment, grid: &Grid, end: usize) -> IVec3 {
    let (geometry, point) = (grid.geometry(), segment.ends[end]);
    let is_own = segment.owners[end].is_some_and(|(owner, _)| owner.id() == grid.id());
    let is_past = point.cmpge(geometry.sure_max()) & segment.ends[0].cmpne(segment.ends[1]);
    IVec3::select(is_past & BVec3::splat(!is_own), geometry.dimensions(), slabs_of(grid, point))
}

/// When the segment is within `margin` voxels of a range of indices, roughly.
fn clip_to_indices(
    segment: &Segment,
    grid: &Grid,
    range: IndexBox,
    margin: f64,
) -> Option<[f64; 2]> {
    let geometry = grid.geometry();
    let size = geometry.voxel_size().as_dvec3();
    // The segment in fractional indices, with voxel centres at whole numbers.
    let mut base = (segment.point(0.0) - grid.bounds().min.as_dvec3()) / size - 0.5;
    let mut slope = segment.slope / size;
    if let Some(hex) = geometry.hex() {
        let (at, pace) = (hex.axial(segment.point(0.0).xz()), hex.axial_step(segment.slope.xz()));
        (base.x, base.z, slope.x, slope.z) = (at.x, at.y, pace.x, pace.y);
    }
    let (min, max) = (range.min.as_dvec3() - margin, range.max.as_dvec3() + margin);
    (0..3).try_fold(segment.span, |span, axis| {
        clip_linear(span, base[axis], slope[axis], [min[axis], max[axis]])
    })
}
