//! Which image of an occupant a shape finds, in a world that wraps.

use glam::{DVec3, IVec3, Vec3};
use gridforge_core::Aabb;
use gridforge_core::internal::{AabbMath, IndexBox, Periods};

use crate::store::ROUNDING;

/// The most images of one occupant that a shape is asked about: those nearest to its origin.
const MAX_IMAGES: u64 = 1 << 13;
/// No image further away than so many periods is considered, so that their numbers stay small.
const MAX_PERIODS: f64 = 1e6;

/// An image that a shape holds.
pub(super) enum Image {
    /// The one that is the short way from the shape's origin.
    Nearest,
    /// Another, which is as far from the origin as the occupant is from this point.
    From(Vec3),
}

/// The nearest image of `position` to `origin` that `holds` agrees to, which it can only within `bounds`.
#[inline(never)]
pub(super) fn nearest_image(
    periods: &Periods,
    (origin, bounds): (Vec3, Aabb),
    position: Vec3,
    holds: &dyn Fn(Vec3) -> bool,
) -> Option<Image> {
    let wrapped = periods.wrapped(origin);
    let offset = periods.offset(origin, position);
    let short = periods.laps((offset - (position - wrapped)).as_dvec3());
    let nearest = position.as_dvec3() + periods.span(periods.laps_of(origin) + short);
    let is_held = |more: IVec3| {
        let image = (nearest + periods.span(more.as_dvec3())).as_vec3();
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
    let roomy = bounds.grown(periods.slack() + origin.abs() * ROUNDING);
    let all = IndexBox {
        min: in_periods(roomy.min.as_dvec3() - nearest).ceil().as_ivec3(),
        max: in_periods(roomy.max.as_dvec3() - nearest).floor().as_ivec3(),
    };
    // Mostly the bounds hold no other.
    let all = all.intersection(all).filter(|all| (all.min | all.max) != IVec3::ZERO)?;
    let distance =
        |more: IVec3| (offset.as_dvec3() + periods.span(more.as_dvec3())).length_squared();
    // It looks twice as far each time, until no image beyond can be nearer than the best.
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
        for more in
            range.into_iter().flat_map(IndexBox::points).filter(|&more| !seen.contains(more))
        {
            if best.is_none_or(|best| distance(more) < distance(best)) && is_held(more) {
                best = Some(more);
            }
        }
        if range == Some(all) || best.is_some_and(|best| distance(best) <= reach * reach) {
            break;
        }
        seen = window;
        reach *= 2.0;
    }
    best.map(|more| {
        Image::From((wrapped.as_dvec3() - periods.span(short + more.as_dvec3())).as_vec3())
    })
}
