//! Bricks: 4 x 4 x 4 lattice points in one `u64`.

use glam::IVec3;

use crate::space::IndexBox;

/// Some of the points of one brick. As an iterator it gives them up, x fastest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BrickMask {
    /// The brick's place, counted in bricks.
    pub(crate) brick: IVec3,
    pub(crate) bits: u64,
}

/// Packs a brick's place, which is below 2^19 on each axis, into 57 bits.
#[inline]
pub(crate) fn brick_key(brick: IVec3) -> u64 {
    (brick.z as u64) << 38 | (brick.y as u64) << 19 | brick.x as u64
}

/// The bit that stands for `point` in its brick.
#[inline]
pub(crate) fn brick_bit(point: IVec3) -> u64 {
    1 << ((point.x & 3) | (point.y & 3) << 2 | (point.z & 3) << 4)
}

impl BrickMask {
    /// The points of `brick` that lie in `range`.
    #[inline]
    pub fn of_range(brick: IVec3, range: IndexBox) -> Self {
        let low = (range.min - brick * 4).max(IVec3::ZERO);
        let high = (range.max - brick * 4).min(IVec3::splat(3));
        if low.cmpgt(high).any() {
            return Self { brick, bits: 0 };
        }
        // Bits `low * stride` up to `(high + 1) * stride`, repeated along the slower axes.
        let run = |low: i32, high: i32, stride: i32| {
            (u64::MAX >> (64 - (high - low + 1) * stride)) << (low * stride)
        };
        let bits = (run(low.x, high.x, 1) * 0x1111_1111_1111_1111)
            & (run(low.y, high.y, 4) * 0x0001_0001_0001_0001)
            & run(low.z, high.z, 16);
        Self { brick, bits }
    }
}

impl Iterator for BrickMask {
    type Item = IVec3;

    #[inline]
    fn next(&mut self) -> Option<IVec3> {
        let bit = std::num::NonZero::new(self.bits)?.trailing_zeros() as i32;
        self.bits &= self.bits - 1;
        Some(self.brick * 4 + IVec3::new(bit & 3, bit >> 2 & 3, bit >> 4))
    }
}
