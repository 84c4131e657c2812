//! How far a walk can jump without passing a voxel.
//!
//! This is an estimate in floats that errs toward the shorter jump. The jump itself is exact, so the
//! estimate decides only how long a line takes, never which voxels it has.

use glam::{DVec3, IVec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, IndexBox, MapReader};

use super::laps::MAX_LAPS;
use super::timeline::clip_linear;
use super::walk::{Heading, ROUNDING, Walk};

/// The shortest stretch of a sparse grid that is worth a search, in planes.
pub(super) const GAP: i32 = 8;
/// A hexagon reaches 2/3 from its centre along either axial coordinate, where a box reaches 1/2.
const HEX_SPREAD: f64 = 0.17;

/// A [`Heading`] in places, each of which reaches from its own number to the next.
struct Path {
    base: DVec3,
    slope: DVec3,
    /// How far from the path a place on the walk can be.
    margin: DVec3,
}

impl Path {
    fn new(walk: &Walk, heading: &Heading, is_hex: bool, error: f64) -> Self {
        let axial = if is_hex { DVec3::new(1.0, 0.0, 1.0) } else { DVec3::ZERO };
        Self {
            base: walk.in_places(heading.base) + axial * 0.5,
            slope: walk.in_places(heading.slope),
            margin: axial * HEX_SPREAD + error,
        }
    }

    /// A range with every place that it passes between two times.
    fn places(&self, times: [f64; 2]) -> IndexBox {
        let [a, b] = times.map(|time| self.base + self.slope * time);
        IndexBox { min: floor(a.min(b) - self.margin), max: floor(a.max(b) + self.margin) }
    }

    /// The part of `times` in which it may be in a range.
    #[inline]
    fn clip(&self, times: [f64; 2], range: IndexBox) -> Option<[f64; 2]> {
        let min = range.min.as_dvec3() - self.margin;
        let max = range.max.as_dvec3() + 1.0 + self.margin;
        (0..3).try_fold(times, |times, axis| {
            clip_linear(times, self.base[axis], self.slope[axis], [min[axis], max[axis]])
        })
    }
}

/// Moves a walk to shortly before its next voxel, and the reader to that voxel's grid. Returns
/// whether there can be one. A voxel may be `slack` places from the walk, as in a face.
pub(super) fn skip(walk: &mut Walk, reader: &mut MapReader, slack: IVec3) -> bool {
    let world = reader.world();
    let last = reader.last().0;
    let Some(hull) = world.hull() else { return false };
    let endless = IVec3::from(last.geometry().cycle().axes()) << 28;
    let bounds = reader.lattice().places_near(&hull).grown(endless + 1);
    let Some(ahead) = walk.places_ahead().grown(slack).intersection(bounds) else { return false };
    let Some(heading) = walk.heading() else { return true };

    let wraps = world.periods().is_some();
    let magnitude = f64::from(ahead.min.abs().max(ahead.max.abs()).max_element());
    let error = (magnitude + 1024.0) * if wraps { ROUNDING * MAX_LAPS } else { ROUNDING };
    let path = Path::new(walk, &heading, reader.lattice().hex().is_some(), error);
    let times = [-error, f64::from(heading.planes) + 1.0 + error];
    let Some([mut time, end]) = path.clip(times, ahead) else { return false };

    // It searches a stretch at a time. Those double until one has a voxel, and from then on halve,
    // unless the box of that voxel's grid already tells where it is.
    let mut stride =
        if last.is_sparse() { GAP } else { last.geometry().dimensions().max_element().max(GAP) };
    let mut is_growing = true;
    while stride >= GAP {
        let stretch = [time, end.min(time + f64::from(stride))];
        let mut first = None;
        time = stretch[1];
        if let Some(range) = path.places(stretch).intersection(ahead) {
            reader.for_each_part(range, |grid, part| {
                if let Some([enter, _]) = path.clip([stretch[0], time], part) {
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
    walk.jump(&heading, (time - error) as i32 - 1);
    true
}

/// `f64::floor` would be a library call on baseline x86-64.
#[inline]
fn floor(v: DVec3) -> IVec3 {
    let whole = v.as_ivec3();
    whole.saturating_sub(v.cmplt(whole.as_dvec3()).into())
}
