//! Testing a shape against an occupant in a world that wraps.
//!
//! The occupant has an *image* in every period: its position, shifted by whole periods. A long
//! shape may contain a far image and miss the nearest. So the nearest is tried first, and then the
//! others within the shape's bounds, in windows that double in size.

use glam::{DVec3, IVec3, Vec3};
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, IndexBox, Periods};

use crate::tolerance::DISTANCE_ROUNDING;

/// The most images of one occupant that a shape is asked about: those nearest to its origin.
const MAX_IMAGES: u64 = 1 << 13;
/// No image further away than so many periods is considered, so that their numbers stay small.
const MAX_PERIODS: f64 = 1e6;

/// An image that a shape holds.
pub(super) enum Image {
    /// The one that is the short way from the shape's origin.
    Nearest,
    /// Another image. Its offset from the shape's origin equals the occupant's offset from this
    /// point.
    From(Vec3),
}

/// Of the images of `position` that `holds` accepts, the nearest to `origin`. `holds` must reject
/// everything outside `bounds`.
#[inline(never)]
pub(super) fn nearest_image(
    periods: &Periods,
    (origin, bounds): (Vec3, Aabb),
    position: Vec3,
    holds: &dyn Fn(Vec3) -> bool,
) -> Option<Image> {
    let wrapped = periods.wrapped(origin);
    let offset = periods.offset(origin, position);
    let short = periods.nearest_wraps((offset - (position - wrapped)).as_dvec3());
    let nearest = position.as_dvec3() + periods.span(periods.wrap_count_of(origin) + short);
    let is_held = |shift: IVec3| {
        let image = (nearest + periods.span(shift.as_dvec3())).as_vec3();
        bounds.contains(image) && holds(image)
    };
    if is_held(IVec3::ZERO) {
        return Some(Image::Nearest);
    }

    let sizes = periods.span(DVec3::ONE);
    let in_periods = |length: DVec3| {
        let count = DVec3::select(periods.axes(), length / sizes, DVec3::ZERO);
        count.max(DVec3::splat(-MAX_PERIODS)).min(DVec3::splat(MAX_PERIODS))
    };
    let padded = bounds.grown(periods.slack() + origin.abs() * DISTANCE_ROUNDING);
    let all = IndexBox {
        min: in_periods(padded.min.as_dvec3() - nearest).ceil().as_ivec3(),
        max: in_periods(padded.max.as_dvec3() - nearest).floor().as_ivec3(),
    };
    // Usually the bounds contain no other image. (A box intersected with itself is `None` if it is
    // empty.)
    let all = all.intersection(all).filter(|all| (all.min | all.max) != IVec3::ZERO)?;
    let distance =
        |shift: IVec3| (offset.as_dvec3() + periods.span(shift.as_dvec3())).length_squared();
    // Double the window until no image outside it can be nearer than the best so far.
    let mut reach = f64::from(periods.size().min_element());
    let mut seen = IndexBox::around(IVec3::ZERO, IVec3::ZERO);
    let mut best = None::<IVec3>;
    loop {
        let furthest = in_periods(reach + sizes / 2.0).as_ivec3();
        let window = IndexBox::around(-furthest, furthest);
        let range = all.intersection(window);
        if range.is_some_and(|range| range.volume() > MAX_IMAGES) {
            tracing::debug!("a shape is asked about {MAX_IMAGES} images of an occupant at most");
            break;
        }
        for shift in
            range.into_iter().flat_map(IndexBox::points).filter(|&shift| !seen.contains(shift))
        {
            if best.is_none_or(|best| distance(shift) < distance(best)) && is_held(shift) {
                best = Some(shift);
            }
        }
        if range == Some(all) || best.is_some_and(|best| distance(best) <= reach * reach) {
            break;
        }
        seen = window;
        reach *= 2.0;
    }
    best.map(|shift| {
        Image::From((wrapped.as_dvec3() - periods.span(short + shift.as_dvec3())).as_vec3())
    })
}
