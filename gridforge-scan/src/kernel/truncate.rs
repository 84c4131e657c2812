use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, i32x4};
use glam::{IVec3, Vec3A, Vec3Swizzles};

/// Rounds down, to a number from 0 to `last`, which must fit an `i32`. NaN gives 0. It is a few
/// instructions, where `as` would check each axis for overflow by itself.
#[inline(always)]
pub(crate) fn truncate(value: Vec3A, last: Vec3A) -> IVec3 {
    let value = Vec3A::select(value.cmpgt(Vec3A::ZERO), value, Vec3A::ZERO).min(last);
    let [x, y, z, _] = dispatch!(Level::baseline(), simd => {
        f32x4::load_array(simd, value.xyzz().to_array()).to_int::<i32x4<_>>().to_array()
    });
    IVec3::new(x, y, z)
}
