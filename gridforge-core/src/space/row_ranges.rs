use std::ops::Range;

use glam::IVec3;

use super::IndexBox;

/// Iterates over a box within a flattened 3D array (x fastest, then y, then z), as one range of
/// offsets for each row along x. Rows advance along z first, so that a box of one layer is a single
/// loop.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// Where the next row begins, and how long each is.
    start: u32,
    width: u32,
    /// How many rows are left along z, how many there are, and how far apart.
    rows_left: u32,
    depth: u32,
    stride: u32,
    /// How many layers along y follow this one, and how far apart they are.
    layers_left: u32,
    layer_stride: u32,
}

impl Rows {
    /// The rows of `part`, in an array of `size` that begins at offset `first`.
    #[inline]
    pub fn new(first: u32, size: IVec3, part: IndexBox) -> Self {
        let size = size.as_uvec3();
        let min = part.min.as_uvec3();
        let extent = (part.max - part.min + 1).as_uvec3();
        Self {
            start: first + min.x + size.x * (min.y + size.y * min.z),
            width: extent.x,
            rows_left: extent.z,
            depth: extent.z,
            stride: size.x * size.y,
            layers_left: extent.y - 1,
            layer_stride: size.x,
        }
    }

    /// Skips to the row that has `offset`, and returns the rest of that row. Call it before `next`.
    pub fn resume_after(&mut self, offset: u32) -> Range<u32> {
        let skipped = offset - self.start;
        let rows = skipped / self.stride;
        let layers = skipped % self.stride / self.layer_stride;
        self.start += rows * self.stride + layers * self.layer_stride;
        self.rows_left = self.depth - rows;
        self.layers_left -= layers;
        offset + 1..self.next().expect("the offset is in the box").end
    }
}

impl Iterator for Rows {
    type Item = Range<u32>;

    #[inline]
    fn next(&mut self) -> Option<Range<u32>> {
        if self.rows_left == 0 {
            self.layers_left = self.layers_left.checked_sub(1)?;
            self.start = self.start - self.depth * self.stride + self.layer_stride;
            self.rows_left = self.depth;
        }
        let row = self.start..self.start + self.width;
        self.start += self.stride;
        self.rows_left -= 1;
        Some(row)
    }
}
