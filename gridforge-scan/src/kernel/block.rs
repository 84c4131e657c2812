use glam::Vec3;

use super::prefetch;

/// How many occupants are tested at once.
pub(crate) const LANES: usize = 8;

/// Eight lanes in two cache lines: their positions axis by axis, and what leads to their occupants.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(128))]
pub(crate) struct Block {
    pub(super) axes: [[f32; LANES]; 3],
    pub owners: [u32; LANES],
}

impl Block {
    pub const EMPTY: Self = Self { axes: [[f32::NAN; LANES]; 3], owners: [0; LANES] };

    #[inline(always)]
    pub(super) fn axes(&self) -> [&[f32; LANES]; 3] {
        [&self.axes[0], &self.axes[1], &self.axes[2]]
    }

    #[inline]
    pub fn position(&self, at: usize) -> Vec3 {
        Vec3::new(self.axes[0][at], self.axes[1][at], self.axes[2][at])
    }

    #[inline]
    pub fn set_position(&mut self, at: usize, position: Vec3) {
        (self.axes[0][at], self.axes[1][at], self.axes[2][at]) = position.into();
    }

    #[cfg(feature = "rayon")]
    #[inline]
    pub fn lanes_with_a_position(&self) -> impl Iterator<Item = usize> + use<> {
        let bits =
            (0..LANES).fold(0, |bits, at| bits | u64::from(!self.axes[0][at].is_nan()) << at);
        super::SetBits(bits).map(|at| at as usize)
    }

    /// Starts loading the `nth` of `blocks`.
    #[inline(always)]
    pub fn prefetch(blocks: &[Self], nth: usize) {
        let block = blocks.as_ptr().wrapping_add(nth);
        prefetch(block);
        prefetch(block.wrapping_byte_add(64));
    }
}
