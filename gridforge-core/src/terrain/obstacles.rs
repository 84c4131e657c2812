//! The obstacles of one grid.
//!
//! `tiles` and `blocked` are parallel lists in no particular order, and `slots` finds a tile in
//! them. A tile is removed as soon as nothing in it is blocked. Every change goes through
//! [`Obstacles::apply`], which also updates the two hashes.

use std::sync::OnceLock;

use glam::IVec3;

use super::tile::{Entry, Tile};
use super::{Bits, Edit, ObstacleMask, ObstacleToken, TileBits, Tiling};
use crate::collections::{KeyTable, push_compact};
use crate::digest::Digest;

/// The voxels of one tile that hold a caller's token with one mask.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct ObstacleRecord {
    pub token: u64,
    pub mask: ObstacleMask,
    pub voxels: TileBits,
}

#[derive(Debug)]
#[repr(C)]
pub(crate) struct Obstacles {
    /// The bit plane of each of `tiles`. None of them is empty.
    pub(super) blocked: Vec<Bits>,
    /// From a tile's number to its index in `blocked` and `tiles`.
    pub(super) slots: KeyTable,
    pub tiling: Tiling,
    pub(super) tiles: Vec<Tile>,
    /// Each hash is computed on first use, and from then on updated by every change.
    checksum: OnceLock<u64>,
    digest: OnceLock<u64>,
}

crate::impl_reusing_clone!(Obstacles { blocked, slots, tiling, tiles, checksum, digest });

impl Obstacles {
    pub fn new(dimensions: IVec3) -> Self {
        let tiling = Tiling::new(dimensions);
        let mut slots = KeyTable::default();
        slots.reset(tiling.count());
        Self {
            blocked: Vec::new(),
            slots,
            tiling,
            tiles: Vec::new(),
            checksum: OnceLock::new(),
            digest: OnceLock::new(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty()
    }

    #[inline]
    fn slot(&self, tile: u64) -> Option<usize> {
        self.slots.get(tile).map(|slot| slot as usize)
    }

    /// The tokens on a voxel, in ascending order.
    pub fn tokens(&self, index: IVec3) -> impl Iterator<Item = ObstacleToken> + use<'_> {
        let (tile, bit) = self.tiling.split(index);
        let entries = self.slot(tile).map(|slot| self.tiles[slot].entries(&self.blocked[slot]));
        entries.into_iter().flatten().filter(move |it| it.bits.has(bit)).map(|it| it.token)
    }

    /// Leaves `token` on exactly the voxels of `tiles`, which are in ascending order.
    pub fn replace(&mut self, token: ObstacleToken, mask: ObstacleMask, tiles: &[TileBits]) {
        let is_left_out = |tile: &u64| tiles.binary_search_by_key(tile, |it| it.tile).is_err();
        let left_out: Vec<_> = self.tiles.iter().map(|it| it.number).filter(is_left_out).collect();
        let new_tiles = left_out.len() + tiles.len() - self.tiles.len();
        self.tiles.reserve_exact(new_tiles);
        self.blocked.reserve_exact(new_tiles);
        let emptied = left_out.into_iter().map(|tile| TileBits { tile, bits: Bits::NONE });
        for TileBits { tile, bits } in tiles.iter().copied().chain(emptied) {
            self.apply(tile, &Edit { token, mask, remove: Bits::ALL, add: bits });
        }
    }

    /// Returns the voxels that gained the token, lost it, or now hold it with another mask.
    pub fn apply(&mut self, tile: u64, edit: &Edit) -> Bits {
        let slot = match self.slot(tile) {
            Some(slot) => slot,
            None if edit.add.is_empty() => return Bits::NONE,
            None => self.add_tile(tile, edit),
        };
        let mut changed = Bits::NONE;
        let mut gained = edit.add;
        let mut sum = 0u64;
        let has_checksum = self.checksum.get().is_some();
        for held in self.tiles[slot].entries_of(&self.blocked[slot], edit.token) {
            let stays = if held.mask == edit.mask { held.bits & edit.add } else { Bits::NONE };
            let lost = held.bits & edit.remove & !stays;
            changed |= lost;
            gained = gained & !stays;
            if has_checksum {
                sum = sum.wrapping_sub(self.checksum_of(tile, Entry { bits: lost, ..held }));
            }
        }
        if has_checksum {
            let gain = Entry { token: edit.token, mask: edit.mask, bits: gained };
            sum = sum.wrapping_add(self.checksum_of(tile, gain));
            self.checksum.get_mut().into_iter().for_each(|all| *all = all.wrapping_add(sum));
        }

        let before = self.digest.get().map(|all| all.wrapping_sub(self.digest_of(slot)));
        self.tiles[slot].apply(&mut self.blocked[slot], edit);
        if let Some(others) = before {
            self.digest = others.wrapping_add(self.digest_of(slot)).into();
        }
        if self.blocked[slot].is_empty() {
            self.remove_tile(slot);
        }
        changed | gained
    }

    fn add_tile(&mut self, tile: u64, edit: &Edit) -> usize {
        self.slots.insert(tile, self.tiles.len() as u32);
        push_compact(&mut self.tiles, Tile::new(tile, edit), 0);
        push_compact(&mut self.blocked, Bits::NONE, 0);
        self.tiles.len() - 1
    }

    fn remove_tile(&mut self, slot: usize) {
        self.blocked.swap_remove(slot);
        self.slots.remove(self.tiles.swap_remove(slot).number);
        if let Some(moved) = self.tiles.get(slot) {
            self.slots.remove(moved.number);
            self.slots.insert(moved.number, slot as u32);
        }
        if self.tiles.capacity() > 4 * self.tiles.len() + 16 {
            self.tiles.shrink_to_fit();
            self.blocked.shrink_to_fit();
        }
    }

    /// The slots, in an order that does not depend on history.
    fn sorted_slots(&self) -> impl Iterator<Item = usize> + use<> {
        let mut slots: Vec<_> = (0..self.tiles.len()).collect();
        slots.sort_unstable_by_key(|&slot| self.tiles[slot].number);
        slots.into_iter()
    }

    pub fn blocked(&self) -> impl Iterator<Item = IVec3> {
        self.sorted_slots().flat_map(|slot| {
            self.tiling
                .indices(TileBits { tile: self.tiles[slot].number, bits: self.blocked[slot] })
        })
    }

    /// The obstacles that are not blockers', by tile, then token, then mask.
    pub fn records(&self) -> impl Iterator<Item = ObstacleRecord> {
        self.sorted_slots().flat_map(|slot| {
            let tile = self.tiles[slot].number;
            let record = move |Entry { token, mask, bits }| {
                Some(ObstacleRecord { token: token.get()?, mask, voxels: TileBits { tile, bits } })
            };
            self.tiles[slot].entries(&self.blocked[slot]).filter_map(record)
        })
    }

    /// Their part of the world's checksum, which leaves blockers to their owner.
    pub fn checksum(&self) -> u64 {
        *self.checksum.get_or_init(|| {
            let sums = self.tiles.iter().zip(&self.blocked).flat_map(|(tile, blocked)| {
                tile.entries(blocked).map(|entry| self.checksum_of(tile.number, entry))
            });
            sums.fold(0, u64::wrapping_add)
        })
    }

    fn checksum_of(&self, tile: u64, Entry { token, mask, bits }: Entry) -> u64 {
        let Some(token) = token.get() else { return 0 };
        let fact = |at| Digest::new(b"obst").integers(at).word(token).mask(mask);
        Digest::sum(self.tiling.indices(TileBits { tile, bits }).map(fact))
    }

    /// A hash of what each mask blocks, whoever put it there: the sum of the tiles' digests.
    pub fn digest(&self) -> u64 {
        let digests = (0..self.tiles.len()).map(|slot| self.digest_of(slot));
        *self.digest.get_or_init(|| digests.fold(0, u64::wrapping_add))
    }

    fn digest_of(&self, slot: usize) -> u64 {
        let tile = &self.tiles[slot];
        let start = Digest::new(b"tile").word(tile.number);
        let planes = tile.planes(&self.blocked[slot]).filter(|(_, bits)| !bits.is_empty());
        Digest::sum(
            planes.map(|(mask, bits)| bits.0.into_iter().fold(start.mask(mask), Digest::word)),
        )
    }
}
