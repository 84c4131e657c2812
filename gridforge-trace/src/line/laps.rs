//! Segments in a world that wraps. They keep their ends as given, and their places count on past the
//! edges, so all that is needed is to keep them short and near.

use glam::{DVec3, IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, GridLookup, GridWrapping, Periods};
use gridforge_core::{Grid, GridWorld};

use super::Segment;

/// How many times the world's width a segment may go along an axis that wraps.
pub(super) const MAX_LAPS: f64 = 64.0;
/// In a wide world it ends sooner, after so many of the finest voxels, but not before two laps.
const MAX_VOXELS: f64 = (1 << 20) as f64;

/// How far a segment may go along an axis that wraps. The width is that of the longest period, or of the
/// grids if that is more, so that a narrow period does not cut short a line along the world.
pub(crate) fn max_travel(world: &GridWorld, periods: &Periods) -> f64 {
    let grids = world.hull().map_or(0.0, |hull| hull.size().max_element());
    let width = periods.span(DVec3::ONE).max_element().max(grids.into());
    (MAX_LAPS * width).min((MAX_VOXELS * f64::from(world.finest_side())).max(2.0 * width))
}

/// How far `offset` goes along the axes that wrap.
pub(crate) fn travel(periods: &Periods, offset: DVec3) -> f64 {
    DVec3::select(periods.axes(), offset.abs(), DVec3::ZERO).max_element()
}

#[cold]
pub(crate) fn warn_of_cut(limit: f64) {
    tracing::warn!(
        limit,
        "a line, ray or motion in a world that wraps ends after {MAX_LAPS} periods at most"
    );
}

impl Segment {
    /// The same segment, cut to the longest there can be, and moved by whole periods if it starts far
    /// away. A ray is made that way.
    #[inline(never)]
    pub(super) fn near_the_period(self, world: &GridWorld, periods: &Periods) -> Self {
        if self.direction.is_some() {
            return self;
        }
        let (wrapped, [mut from, mut to]) = (periods.wrapped(self.from), [self.from, self.to]);
        let extent = to.as_dvec3() - from.as_dvec3();
        let (length, distance) =
            (travel(periods, extent), travel(periods, (from - wrapped).as_dvec3()));
        // The limit is never below two periods.
        let is_long = length.max(distance) > 2.0 * periods.span(DVec3::ONE).max_element();
        let limit = if is_long { max_travel(world, periods) } else { f64::INFINITY };
        if distance > limit {
            (from, to) = (
                wrapped,
                Vec3::select(periods.axes(), (wrapped.as_dvec3() + extent).as_vec3(), to),
            );
        }
        if length > limit {
            warn_of_cut(limit);
            to = (from.as_dvec3() + extent * (limit / length)).as_vec3();
        }
        // A coordinate that does not change is compared with grids' faces.
        let still = self.still_axes();
        Self::between(Vec3::select(still, wrapped, from), Vec3::select(still, wrapped, to))
    }
}

/// The slabs of a point on the lattice of `grid`, counted on past the edges. `owner` is where `locate`
/// puts it, if that is on this lattice.
#[inline]
pub(super) fn slabs_of(
    world: &GridWorld,
    grid: &Grid,
    point: Vec3,
    owner: Option<(&Grid, IVec3)>,
) -> IVec3 {
    let geometry = grid.geometry();
    let slabs = match owner {
        Some((grid, index)) => grid.geometry().first() + index,
        None => geometry.lattice().slabs(world.wrapped(point)),
    };
    world
        .periods()
        .map_or(slabs, |it| slabs + it.laps_of(point).as_ivec3() * geometry.cycle().period())
}
