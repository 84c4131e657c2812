//! Empty-space skipping: jumping over the part of a segment that has no voxels.
//!
//! [`skip`] searches ahead for the first grid, or part of a sparse grid, that the segment may touch. That
//! is an estimate in floats, which errs toward the shorter jump. The jump itself is exact, so the estimate
//! decides only how long a line takes, never which voxels it has.

use glam::{DVec3, DVec4, IVec3, IVec4, Vec3Swizzles};
use gridforge_core::internal::{
    GridIndexing, GridLookup, GridWrapping, IndexBox, Lattice, MapReader,
};

use super::hex::HexState;
use super::segment::{PLANE_ROUNDING, Parametric, clip_to_box};
use super::supercover::Supercover;
use crate::wrapping::MAX_PERIODS;

/// The shortest stretch of a sparse grid that is worth a search, in planes.
pub(super) const MIN_SKIP: i32 = 8;
/// A hexagon reaches 2/3 from its centre along either axial coordinate, where a box reaches 1/2.
const HEX_SPREAD: f64 = 0.17;
/// Rounding errors are figured for a coordinate at least this many voxels from the origin.
const MIN_MAGNITUDE: f64 = 1024.0;

/// The rest of a segment as `base + slope * time`, counted in planes and subject to rounding.
struct Remainder {
    /// The family that it crosses fastest. It comes to the next plane of that at time 1.
    family: usize,
    /// How many of those planes are left.
    planes: i32,
    base: DVec4,
    slope: DVec4,
}

/// Moves a supercover to shortly before its next voxel, and the reader to that voxel's grid. Returns
/// whether there can be one. A voxel may be `slack` places to the side, if the segment lies in a face.
pub(super) fn skip(cover: &mut Supercover, reader: &mut MapReader, slack: IVec3) -> bool {
    let world = reader.world();
    let last = reader.last().0;
    let Some(world_bounds) = world.bounding_box() else { return false };
    let endless = IVec3::from(last.geometry().period().axes()) << 28;
    let bounds = reader.lattice().places_near(&world_bounds).grown(endless + 1);
    let Some(ahead) = cover.places_ahead().grown(slack).intersection(bounds) else { return false };
    let Some(rest) = cover.remainder() else { return true };

    let wraps = world.periods().is_some();
    let magnitude = f64::from(ahead.min.abs().max(ahead.max.abs()).max_element());
    let error =
        (magnitude + MIN_MAGNITUDE) * PLANE_ROUNDING * if wraps { MAX_PERIODS } else { 1.0 };

    // The same line in places, where place `n` reaches from `n` to `n + 1`. Those that the segment touches
    // are within `margin` of it.
    let axial =
        if reader.lattice().hex().is_some() { DVec3::new(1.0, 0.0, 1.0) } else { DVec3::ZERO };
    let base = cover.in_places(rest.base) + axial * 0.5;
    let slope = cover.in_places(rest.slope);
    let margin = axial * HEX_SPREAD + error;
    let places_between = |times: [f64; 2]| {
        let [a, b] = times.map(|time| base + slope * time);
        IndexBox { min: floor(a.min(b) - margin), max: floor(a.max(b) + margin) }
    };
    let clip = |times: [f64; 2], range: IndexBox| {
        let corners = [range.min.as_dvec3() - margin, range.max.as_dvec3() + 1.0 + margin];
        clip_to_box(times, base, slope, corners)
    };
    let times = [-error, f64::from(rest.planes) + 1.0 + error];
    let Some([mut time, end]) = clip(times, ahead) else { return false };

    // It searches a stretch at a time. The stretches double until one has a voxel, and from then on halve,
    // unless the box of that voxel's grid already tells where it is.
    let mut stride = if last.is_sparse() {
        MIN_SKIP
    } else {
        last.geometry().dimensions().max_element().max(MIN_SKIP)
    };
    let mut is_growing = true;
    while stride >= MIN_SKIP {
        let stretch = [time, end.min(time + f64::from(stride))];
        let mut first = None;
        time = stretch[1];
        if let Some(range) = places_between(stretch).intersection(ahead) {
            reader.for_each_part(range, |grid, part| {
                if let Some([enter, _]) = clip([stretch[0], time], part) {
                    time = enter;
                    first = Some(grid);
                }
            });
        }
        if let Some(grid) = first {
            *reader = MapReader::new(world, grid);
            if !(grid.is_sparse() || wraps) {
                break;
            }
            is_growing = false;
        } else if time >= end {
            return false;
        }
        stride = if is_growing { stride * 2 } else { stride / 2 };
    }
    cover.jump(&rest, (time - error) as i32 - 1);
    true
}

/// Going ahead without yielding. It must not be in the middle of a tie.
impl Supercover<'_> {
    /// A range with all places from here to the end.
    fn places_ahead(&self) -> IndexBox {
        let range = IndexBox::around(self.place(), self.place_of(self.goal));
        range.grown(IVec3::new(1, 0, 1) * i32::from(self.hexes.is_some()))
    }

    /// How many more planes it is sure to cross before `point`, which is on its line.
    pub fn planes_before(&self, lattice: &Lattice, point: DVec3) -> i32 {
        let boxes = (point - lattice.planes(IVec3::ZERO).as_dvec3()) / lattice.size().as_dvec3();
        let at = lattice.hex().map_or(boxes.extend(0.0), |hexes| {
            let [a, b, c] = hexes.strips(point.xz());
            DVec4::new(a, boxes.y, b, c)
        });
        let planes = (self.planes_to(at) - (at.abs() + MIN_MAGNITUDE) * PLANE_ROUNDING).as_ivec4();
        planes.clamp(IVec4::ZERO, (self.goal - self.slabs()) * self.steps()).element_sum()
    }

    /// How many planes of each family a point is ahead of the last one that was crossed.
    #[inline]
    fn planes_to(&self, at: DVec4) -> DVec4 {
        let steps = self.steps();
        (at - (self.slabs() - steps.min(IVec4::ZERO)).as_dvec4()) * steps.as_dvec4()
    }

    /// A point and the heading of its line, counted in planes. The point is near the world however
    /// far away the ends are.
    #[inline]
    fn line(&self) -> [DVec4; 2] {
        if let Some(HexState { crossings, .. }) = &self.hexes {
            let spacing = crossings.spacing.as_dvec4();
            return [
                (crossings.from - crossings.origin.as_dvec4()) / spacing,
                crossings.heading() / spacing,
            ];
        }
        let line = Parametric::new(&self.segment);
        let size = self.size.as_dvec3();
        [(line.point(0.0) / size).extend(0.0), (line.slope / size).extend(0.0)]
    }

    /// The rest of its line, unless it is about to end.
    fn remainder(&self) -> Option<Remainder> {
        let [point, heading] = self.line();
        let family = heading.abs().max_position();
        let slab = self.slabs()[family];
        let step = heading[family].signum() as i32;
        let planes = ((self.goal[family] - slab) * step).min(self.dda.remaining);
        let slope = heading / heading[family].abs();
        let base = point + slope * (f64::from(slab - step.min(0)) - point[family]) * slope[family];
        (planes > 0 && slope.is_finite()).then_some(Remainder { family, planes, base, slope })
    }

    /// Turns a point or an offset from planes into places. A hex is centred on whole numbers.
    #[inline]
    fn in_places(&self, at: DVec4) -> DVec3 {
        self.hexes.as_ref().map_or(at.truncate(), |hexes| hexes.in_places(at))
    }

    /// Crosses up to `count` planes of the fastest family, but not its last, and goes on to just before
    /// its next.
    fn jump(&mut self, rest: &Remainder, count: i32) {
        let count = count.min(rest.planes - 1);
        if count <= 0 {
            return;
        }
        let family = rest.family;
        let slabs = self.slabs();
        let steps = self.steps();
        let crossings = self.crossings();
        let left = (self.goal - slabs) * steps;
        let guess = self.planes_to(rest.base + rest.slope * f64::from(count + 1)).as_ivec4();
        let plane = |family: usize, nth: i32| {
            (family, slabs[family] + steps[family] * nth + steps[family].max(0))
        };
        let mut counts = IVec4::splat(count);
        for other in (0..4).filter(|&other| other != family) {
            let is_earlier = |nth| crossings.order(plane(other, nth), plane(family, count)).is_lt();
            counts[other] = count_while(left[other], guess[other], is_earlier);
        }
        let slabs = slabs + steps * counts;
        self.dda.at = slabs.truncate();
        self.dda.remaining -= counts.element_sum();
        match &mut self.hexes {
            Some(hexes) => {
                hexes.fourth_slab = slabs.w;
                hexes.inside = hexes.place_of(slabs);
            }
            None => self.init_times(),
        }
    }
}

/// A galloping search: how many of the first `limit` numbers `holds` for, given that those come first.
/// The cost is the logarithm of how far off the guess is.
fn count_while(limit: i32, guess: i32, holds: impl Fn(i32) -> bool) -> i32 {
    let mut low = 0;
    let mut high = limit;
    let mut probe = guess;
    let mut stride = 1;
    while low < high {
        probe = probe.clamp(low, high - 1);
        let fits = holds(probe);
        if fits {
            low = probe + 1;
        } else {
            high = probe;
        }
        stride = stride.min((high - low + 1) / 2);
        probe += if fits { stride } else { -stride };
        stride *= 2;
    }
    low
}

/// `f64::floor` would be a library call on baseline x86-64.
#[inline]
fn floor(v: DVec3) -> IVec3 {
    let whole = v.as_ivec3();
    whole.saturating_sub(v.cmplt(whole.as_dvec3()).into())
}
