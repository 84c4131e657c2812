//! Which tile, and which bit of it, stands for each voxel of a grid.
//!
//! A tile is as near to a cube as the grid allows: 8 x 8 x 8 in a deep one, and 32 x 1 x 16 in a flat
//! one. Tiles, and the bits of each, count along x, then y, then z. Snapshots store tiles, so this
//! is part of their format.

use std::collections::BTreeMap;

use glam::{IVec3, UVec3};

use super::Bits;
use crate::space::IndexBox;

/// Some voxels of one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileBits {
    /// The tile's number in its grid.
    pub tile: u64,
    /// The voxels.
    pub bits: Bits,
}

/// The division of a grid's voxels into tiles.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// An address is the sum over the axes of `index * strides + corner * tile_strides`, where
    /// `corner` is the index of the tile's first voxel.
    pub(super) strides: [u32; 3],
    tile_strides: [u64; 3],
    /// Rounds an index down to the first of its tile.
    corner_mask: IVec3,
    dimensions: IVec3,
}

impl Tiling {
    pub(crate) fn new(dimensions: IVec3) -> Self {
        let mut side = IVec3::ONE;
        // Double the sides in turn while the grid is longer. Any bits left over go to x.
        for axis in [0, 2, 1].into_iter().cycle().take(27) {
            let can_grow = side[axis] < dimensions[axis];
            side[axis] <<= i32::from(can_grow && side.element_product() < Bits::LEN as i32);
        }
        side.x = Bits::LEN as i32 / (side.y * side.z);
        let [width, height, _] = ((dimensions + side - 1) / side).to_array().map(|n| n as u64);
        let strides = [1, side.x, side.x * side.y].map(i32::cast_unsigned);
        let tile_strides = std::array::from_fn(|axis| {
            let per_voxel = u64::from(Bits::LEN) / side[axis] as u64;
            [1, width, width * height][axis] * per_voxel - u64::from(strides[axis])
        });
        Self { strides, tile_strides, corner_mask: -side, dimensions }
    }

    /// The size of a tile, in voxels.
    #[inline]
    pub fn side(&self) -> IVec3 {
        -self.corner_mask
    }

    /// `x | last_in_word()` is the last voxel along x whose bit is in the same word as that of `x`.
    #[inline]
    pub(super) fn last_in_word(&self) -> i32 {
        (self.side().x - 1) & 63
    }

    /// A voxel's tile times 512, plus its bit. An index outside the grid gives an arbitrary number.
    #[inline(always)]
    pub(crate) fn address(&self, index: IVec3) -> u64 {
        let part = |at: i32, mask: i32, stride: u32, tile_stride: u64| {
            let corner = u64::from((at & mask) as u32).wrapping_mul(tile_stride);
            corner.wrapping_add(u64::from(at as u32) * u64::from(stride))
        };
        let mask = self.corner_mask;
        let [_, y, z] = self.strides;
        let tiles = self.tile_strides;
        let level =
            part(index.x, mask.x, 1, tiles[0]).wrapping_add(part(index.z, mask.z, z, tiles[2]));
        if index.y == 0 { level } else { level.wrapping_add(part(index.y, mask.y, y, tiles[1])) }
    }

    /// A voxel's tile and bit.
    #[inline]
    pub(crate) fn split(&self, index: IVec3) -> (u64, u32) {
        let address = self.address(index);
        (address / u64::from(Bits::LEN), address as u32 % Bits::LEN)
    }

    /// How many tiles the grid has.
    pub fn count(&self) -> u64 {
        self.tiles_of(IndexBox::below(self.dimensions)).volume()
    }

    /// The tiles that hold a range of voxels, counted in tiles.
    pub fn tiles_of(&self, range: IndexBox) -> IndexBox {
        let shift = self.side().map(|side| side.ilog2() as i32);
        IndexBox { min: range.min >> shift, max: range.max >> shift }
    }

    /// The voxels of a tile that are in the grid.
    pub fn voxels_of(&self, tile: u64) -> IndexBox {
        let last = self.tiles_of(IndexBox::below(self.dimensions)).max;
        let [width, height, _] = (last + 1).to_array().map(|count| count as u64);
        let at = [tile % width, tile / width % height, tile / width / height].map(|v| v as i32);
        self.voxels_around(IVec3::from(at) * self.side())
    }

    /// The voxels of the tile that holds one of them.
    #[inline]
    pub(super) fn voxels_around(&self, index: IVec3) -> IndexBox {
        let min = index & self.corner_mask;
        IndexBox { min, max: (min + self.side()).min(self.dimensions) - 1 }
    }

    /// The indices of some voxels of a tile, in the order of their bits.
    pub fn indices(
        &self,
        TileBits { tile, bits }: TileBits,
    ) -> impl Iterator<Item = IVec3> + use<> {
        let corner = self.voxels_of(tile).min;
        let within = !self.corner_mask;
        let shifts = UVec3::from(self.strides.map(u32::ilog2));
        bits.ones().map(move |bit| corner + (IVec3::splat(bit as i32) >> shifts & within))
    }

    /// A range of the grid's voxels, tile by tile.
    pub fn range(self, range: IndexBox) -> impl Iterator<Item = TileBits> {
        self.tiles_of(range).points().map(move |at| {
            let corner = at * self.side();
            let min = (range.min - corner).max(IVec3::ZERO);
            let max = (range.max - corner).min(self.side() - 1);
            let mut bits = Bits::ALL;
            if max - min + 1 != self.side() {
                bits = Bits::NONE;
                for row in (IndexBox { min, max: max.with_x(min.x) }).points() {
                    let start = self.split(row).1;
                    bits.fill(start..start + (max.x - min.x) as u32 + 1);
                }
            }
            TileBits { tile: self.split(corner).0, bits }
        })
    }

    /// Groups voxels into tiles, in ascending order. A voxel paired with `false` lists its tile,
    /// but sets no bit.
    pub fn collect(&self, voxels: impl Iterator<Item = (IVec3, bool)>) -> Vec<TileBits> {
        let mut tiles = BTreeMap::<_, Bits>::new();
        for (index, is_set) in voxels {
            let (tile, bit) = self.split(index);
            tiles.entry(tile).or_default().0[bit as usize / 64] |= u64::from(is_set) << (bit % 64);
        }
        tiles.into_iter().map(|(tile, bits)| TileBits { tile, bits }).collect()
    }

    /// The voxels that `is_set` agrees to, without the tiles that have none. It asks about every
    /// index of the grid, along x, then y, then z.
    #[inline]
    pub(crate) fn sample(&self, mut is_set: impl FnMut(IVec3) -> bool) -> Vec<TileBits> {
        let IVec3 { x: width, y: height, z: depth } = self.dimensions;
        let side = self.side();
        // The tiles that one slice of the grid along z passes through.
        let slab = IndexBox::below(self.dimensions.with_z(1));
        let mut slab = vec![Bits::NONE; self.tiles_of(slab).volume() as usize];
        let mut tiles = Vec::new();
        let mut first = 0;
        let run = side.x.min(64);
        for z in 0..depth {
            for y in 0..height {
                let mut start = 0;
                while start < width {
                    let mut word = 0;
                    for x in 0..run.min(width - start) {
                        word |= u64::from(is_set(IVec3::new(start + x, y, z))) << x;
                    }
                    let (tile, bit) = self.split(IVec3::new(start, y, z));
                    slab[(tile - first) as usize].0[bit as usize / 64] |= word << (bit % 64);
                    start += run;
                }
            }
            if (z + 1) % side.z == 0 || z + 1 == depth {
                let done = (first..).zip(slab.iter_mut().map(std::mem::take));
                let done = done.map(|(tile, bits)| TileBits { tile, bits });
                tiles.extend(done.filter(|it| !it.bits.is_empty()));
                first += slab.len() as u64;
            }
        }
        tiles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_samples_and_lists_of_voxels_agree_in_grids_of_every_shape() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut sides = [1, 2, 3, 9, 33, 70, 600];
            rng.shuffle(&mut sides);
            let dimensions = IVec3::new(sides[0], sides[1], sides[2].min(9))
                .to_array()
                .map(|side| if rng.u8(..5) == 0 { 1 } else { side });
            let turn = rng.usize(..3);
            let dimensions = IVec3::from([0, 1, 2].map(|axis| dimensions[(axis + turn) % 3]));
            let [a, b] = [(); 2].map(|()| dimensions.to_array().map(|side| rng.i32(0..side)));
            let range =
                IndexBox { min: IVec3::from(a).min(b.into()), max: IVec3::from(a).max(b.into()) };

            let tiling = Tiling::new(dimensions);
            let tiles: Vec<_> = tiling.range(range).collect();
            assert_eq!(tiles, tiling.sample(|index| range.contains(index)));
            assert_eq!(tiles, tiling.collect(range.points().map(|index| (index, true))));
            let mut found: Vec<_> = tiles.iter().flat_map(|&it| tiling.indices(it)).collect();
            found.sort_by_key(|index| (index.z, index.y, index.x));
            assert!(range.points().eq(found), "{dimensions}");
        }
    }
}
