//! The model's own rules of wrapping. With no axis that wraps they change nothing.

use gridforge::Wrap;
use gridforge::glam::{BVec3, DVec3, IVec3};
use gridforge::prelude::*;

use super::Harness;
use super::space::{Layout, all_indices};

/// The model's grids lie within it, but for the tallest.
pub const PERIOD: Aabb = Aabb { min: Vec3::new(-8.0, -1.0, -8.0), max: Vec3::new(8.0, 1.0, 8.0) };

impl Harness<'_> {
    pub(super) fn perhaps_wrap(&mut self) {
        let axes = self.dice.pick(&[0, 0, 0, 0, 0, 5, 1, 7]);
        self.wraps = BVec3::new(axes & 1 != 0, axes & 2 != 0, axes & 4 != 0);
        let axes =
            [Wrap::x, Wrap::y, Wrap::z].into_iter().enumerate().filter(|it| self.wraps.test(it.0));
        let wrap =
            axes.fold(Wrap::new(), |wrap, (axis, on)| on(wrap, PERIOD.min[axis], PERIOD.max[axis]));
        self.world.set_wrap(wrap).unwrap();
    }

    /// Whether the world must refuse a grid for not fitting the period.
    pub(super) fn is_misfit(&self, layout: Layout, dimensions: IVec3) -> bool {
        let Layout::Boxes { first, size } = layout else { return self.wraps.any() };
        let (count, [min, max]) =
            (PERIOD.size() / size, [first, first + dimensions].map(|it| it.as_vec3() * size));
        let is_broken = (count - count.round()).abs().cmpgt(Vec3::splat(0.01));
        (self.wraps & (is_broken | min.cmplt(PERIOD.min) | max.cmpgt(PERIOD.max))).any()
    }

    pub(super) fn wrapped(&self, position: Vec3) -> Vec3 {
        let (exact, size) = (position.as_dvec3(), PERIOD.size().as_dvec3());
        let folded = (exact - (exact / size + 0.5).floor() * size).as_vec3();
        let folded = Vec3::select(folded.cmpge(PERIOD.max), PERIOD.min, folded);
        let is_inside = position.cmpge(PERIOD.min) & position.cmplt(PERIOD.max);
        Vec3::select(self.wraps & position.is_finite_mask() & !is_inside, folded + 0.0, position)
    }

    pub(super) fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        let (plain, size) = (self.wrapped(to) - self.wrapped(from), PERIOD.size());
        let plain = Vec3::select(self.wraps & plain.cmpgt(size / 2.0), plain - size, plain);
        Vec3::select(self.wraps & plain.cmplt(size / -2.0), plain + size, plain)
    }

    /// The offsets to the period that holds `near`, and to those that touch it.
    pub(super) fn shifts(&self, near: Vec3) -> impl Iterator<Item = DVec3> + use<> {
        let (ones, base) =
            (IVec3::from(self.wraps), near.as_dvec3() - self.wrapped(near).as_dvec3());
        let base = DVec3::select(self.wraps, base, DVec3::ZERO);
        all_indices(ones * 2 + 1)
            .map(move |nth| base + ((IVec3::from(nth) - ones).as_vec3() * PERIOD.size()).as_dvec3())
    }
}
