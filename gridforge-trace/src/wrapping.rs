//! The limit on how far a line, ray or motion goes in a world that wraps, where it could otherwise go
//! round for ever.

use glam::DVec3;
use gridforge_core::GridWorld;
use gridforge_core::internal::{GridLookup, GridWrapping, Periods};

/// How many times the world's width a segment may go along an axis that wraps.
pub(crate) const MAX_PERIODS: f64 = 64.0;
/// In a wide world it ends sooner, after this many of the finest voxels, but not before two widths.
const MAX_VOXELS: f64 = (1 << 20) as f64;

/// How far a segment may go along an axis that wraps. The width is that of the longest period, or of the
/// grids if that is more, so that a narrow period does not cut short a line along the world.
pub(crate) fn max_travel(world: &GridWorld, periods: &Periods) -> f64 {
    let grids = world.bounding_box().map_or(0.0, |bounds| bounds.size().max_element());
    let width = periods.span(DVec3::ONE).max_element().max(grids.into());
    (MAX_PERIODS * width).min((MAX_VOXELS * f64::from(world.finest_side())).max(2.0 * width))
}

/// How far `offset` goes along the axes that wrap.
pub(crate) fn travel(periods: &Periods, offset: DVec3) -> f64 {
    DVec3::select(periods.axes(), offset.abs(), DVec3::ZERO).max_element()
}

#[cold]
pub(crate) fn warn_of_cut(limit: f64) {
    tracing::warn!(
        limit,
        "a line, ray or motion in a world that wraps ends after {MAX_PERIODS} periods at most"
    );
}
