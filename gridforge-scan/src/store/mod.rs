//! The index: where every registration is, without the occupants themselves.
//!
//! Each registration is stored twice. Its [`Entry`] is in the registry, where calls by id find it.
//! Its *lane* is in a *bucket* of its grid's tree, where queries find it. Each points at the other.
//!
//! | Word | Means |
//! | --- | --- |
//! | ordinal | an occupant's place in `occupants()` |
//! | lane | a registration's place in a block |
//! | block | eight lanes, which the kernel tests at once |
//! | key | a position within a grid, in integers: see [`KeySpace`] |
//! | bucket | a cube of keys. It has a run of blocks, or is *split* and has a node |
//! | node | an array of buckets that fills a split one, or as the *root*, a grid: see [`Tree`] |
//!
//! A bucket is normally one scan cell. Where there are few occupants it is many, and where they pile
//! up it is part of one, so that no bucket is long and few are nearly empty. [`sizes`] has what it
//! takes to find a body that reaches out of its bucket.
//!
//! The order of a bucket's lanes, and the shape of the tree, decide the order of hits, so
//! snapshots keep them. The numbers of lanes, buckets and nodes must never show in a result.
//!
//! No user code runs in this module, so a panic cannot leave it half changed. [`validate`] lists
//! what must stay true.

mod density;
mod entries;
mod extras;
mod free_runs;
mod keys;
mod lanes;
mod node;
mod ordinals;
mod placement;
mod resizing;
mod runs;
mod sizes;
mod tree;
mod trees;
mod vacancy;
mod validate;
mod voxel;
mod walk;

use gridforge_core::WorldVoxelIndex;

pub(crate) use entries::{Entries, Entry, LONG_LIST, Owner};
pub(crate) use keys::KeySpace;
pub(crate) use lanes::{Label, Lanes};
pub(crate) use node::{Bucket, BucketId, group_bit};
pub(crate) use sizes::{LargeNear, Sizes, widened};
pub(crate) use tree::{Buckets, Tree};
pub(crate) use trees::{TreeId, Trees};
pub(crate) use voxel::LanesIn;
pub(crate) use walk::{LISTED, Walk};

pub(crate) use crate::kernel::{Blocks, Lane};

use crate::kernel::SimdLevel;
use crate::{GlobalId, GroupId};

#[derive(Debug)]
pub(crate) struct Store {
    pub entries: Entries,
    pub trees: Trees,
    pub lanes: Lanes,
    pub sizes: Sizes,
    /// How many occupants each group has.
    pub group_sizes: [u32; 256],
    /// The serial of the next ticket.
    pub tickets_issued: u32,
    pub simd: SimdLevel,
}

gridforge_core::impl_reusing_clone!(Store {
    entries,
    trees,
    lanes,
    sizes,
    group_sizes,
    tickets_issued,
    simd
});

impl Default for Store {
    fn default() -> Self {
        let (entries, trees, lanes, sizes, simd) = Default::default();
        Self { entries, trees, lanes, sizes, group_sizes: [0; 256], tickets_issued: 0, simd }
    }
}

impl Store {
    /// The entry for a new registration, with the next ticket. It has no lane yet.
    #[inline]
    pub fn new_entry(&mut self, id: GlobalId, group: GroupId) -> Entry {
        let serial = self.tickets_issued;
        self.tickets_issued = serial.wrapping_add(1);
        Entry { id, group, serial, ..Entry::default() }
    }

    #[inline]
    pub fn voxel_of(&self, entry: &Entry) -> WorldVoxelIndex {
        WorldVoxelIndex::new(self.trees[entry.tree].grid, entry.voxel.into())
    }

    /// The position that an occupant is indexed at.
    #[inline]
    pub fn position_of(&self, ordinal: usize) -> glam::Vec3 {
        self.lanes.blocks().position(self.entries.homes[ordinal].lane)
    }

    /// The entry of the registration in `lane`.
    #[inline]
    pub fn entry_in(&self, lane: Lane) -> &Entry {
        &self.entries[self.lanes.blocks().owner(lane)]
    }

    /// The home lane of whoever `lane` registers.
    #[inline]
    pub fn home_lane(&self, lane: Lane) -> Lane {
        let blocks = self.lanes.blocks();
        if self.entries.extras.is_empty() || blocks.owner(lane).is_home() {
            return lane;
        }
        let ordinal = self.entries.ordinal(blocks.id(lane));
        self.entries.homes[ordinal.expect("an extra registration has a home")].lane
    }

    /// An occupant's registration in a voxel, home or extra.
    #[inline]
    pub fn registration(&self, ordinal: usize, voxel: WorldVoxelIndex) -> Option<Owner> {
        let home = &self.entries.homes[ordinal];
        if self.voxel_of(home) == voxel {
            return Some(Owner::home(ordinal));
        }
        home.has_extras.then(|| self.entries.extras.find(home.id, voxel))?
    }
}
