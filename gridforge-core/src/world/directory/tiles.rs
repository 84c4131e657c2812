//! A shortcut for the usual chunked world, where each grid has one bucket to itself.

use glam::IVec3;

use crate::GridId;
use crate::space::IndexBox;

/// The grids of a class in a plain array of buckets, which is small enough to stay in cache.
#[derive(Debug)]
pub(super) struct Tiles {
    span: IndexBox,
    /// How far apart in `grids` two buckets are along y, and along z.
    strides: [usize; 2],
    grids: Vec<Option<GridId>>,
}

impl Tiles {
    /// Empty tiles for `count` grids in `used`, with room to grow, unless that is mostly holes.
    pub fn around(used: IndexBox, count: usize) -> Option<Self> {
        let margin = (used.max - used.min + 3) / 4;
        let span = IndexBox { min: used.min - margin, max: used.max + margin };
        let [x, y, _] = (span.max - span.min + 1).to_array().map(|side| side as usize);
        (span.volume() <= 64 + 16 * count as u64).then(|| Self {
            span,
            strides: [x, x * y],
            grids: vec![None; span.volume() as usize],
        })
    }

    #[inline(always)]
    fn offset(&self, bucket: IVec3) -> usize {
        let [x, y, z] = (bucket - self.span.min).to_array().map(|v| v as u32 as usize);
        x + y * self.strides[0] + z * self.strides[1]
    }

    /// A bucket's grid, to change, if the array reaches it.
    pub fn slot(&mut self, bucket: IVec3) -> Option<&mut Option<GridId>> {
        let offset = self.span.contains(bucket).then(|| self.offset(bucket))?;
        Some(&mut self.grids[offset])
    }

    #[inline(always)]
    pub fn get(&self, bucket: IVec3) -> Option<GridId> {
        self.span.contains(bucket).then(|| self.grids[self.offset(bucket)])?
    }

    /// Calls `f` with the grids in `range`, along x, then y, then z.
    #[inline(always)]
    pub fn each_in<'w>(&'w self, range: IndexBox, mut f: impl FnMut(&'w GridId)) {
        let Some(range) = range.intersection(self.span) else { return };
        let (mut start, width) = (range.min, (range.max.x - range.min.x) as usize + 1);
        while start.z <= range.max.z {
            self.grids[self.offset(start)..][..width].iter().flatten().for_each(&mut f);
            start = if start.y < range.max.y {
                start + IVec3::Y
            } else {
                range.min.with_z(start.z + 1)
            };
        }
    }
}

crate::impl_reusing_clone!(Tiles { span, strides, grids });
