//! Giving registrations their lanes, moving them, and taking them away.

use glam::{IVec3, Vec3};
use gridforge_core::{Grid, WorldVoxelIndex};

use super::lanes::Record;
use super::resizing::LONGEST_BUCKET;
use super::{Blocks, BucketId, Entry, Label, Lane, Owner, Store, Tree, TreeId, group_bit};
use crate::GroupId;
use crate::kernel::{Field, prefetch};

impl Store {
    /// Adds the home of an occupant whose id is new, with the next ordinal. It has no lane yet.
    #[inline]
    pub fn add_home(&mut self, entry: Entry) -> Owner {
        self.group_sizes[usize::from(entry.group)] += 1;
        self.entries.push_home(entry)
    }

    /// Adds an extra registration for an occupant. It has no lane yet.
    pub fn add_extra(&mut self, ordinal: usize, entry: Entry, voxel: WorldVoxelIndex) -> Owner {
        self.entries.homes[ordinal].has_extras = true;
        self.entries.extras.insert(entry, voxel)
    }

    pub fn remove_extra(&mut self, ordinal: usize, extra: Owner) {
        self.unplace(extra);
        self.entries.homes[ordinal].has_extras = self.entries.extras.remove(extra);
    }

    /// Removes a home that has no extra registrations. That leaves a hole at its ordinal, for the
    /// caller to [fill](Self::renumber) or cut off.
    #[inline]
    pub fn remove_home(&mut self, ordinal: usize) {
        self.group_sizes[usize::from(self.entries.homes[ordinal].group)] -= 1;
        self.unplace(Owner::home(ordinal));
        self.entries.forget_home(ordinal);
    }

    /// Moves a home into a hole, and leaves one where it was.
    #[inline]
    pub fn renumber(&mut self, from: usize, hole: usize) {
        self.entries.renumber_home(from, hole);
        self.lanes.set_owner(self.entries.homes[hole].lane, Owner::home(hole));
    }

    /// Gives an entry that has no lane one in a voxel.
    pub fn place(&mut self, owner: Owner, grid: &Grid, voxel: IVec3, position: Vec3) {
        let tree = self.trees.open(grid);
        let radius =
            if owner.is_home() { self.entries.body(owner.ordinal()).radius() } else { 0.0 };
        let entry = &mut self.entries[owner];
        (entry.voxel, entry.tree) = (voxel, tree);
        let record =
            Record { position, owner, id: entry.id, label: Label::new(voxel, entry.group), radius };
        self.insert(tree, record);
        if self.trees[tree].len >= self.trees[tree].suited.end {
            self.rebuild(tree);
        }
    }

    /// Adds a lane to the bucket that holds its key. Its entry must have its voxel.
    #[inline]
    pub(super) fn insert(&mut self, tree_id: TreeId, record: Record) {
        let tree = &mut self.trees[tree_id];
        let (id, shift) = tree.leaf_at(self.entries[record.owner].voxel, record.position);
        tree.len += 1;
        let mut above = tree.node_of(id).parent;
        while let Some(id) = above {
            tree[id].len += 1;
            tree[id].groups |= group_bit(record.label.group());
            above = tree.node_of(id).parent;
        }
        let is_long = tree[id].len >= tree.split_length(shift);
        self.push(tree_id, id, shift, record);
        if is_long {
            self.split(tree_id, id);
        }
    }

    /// Adds a lane to the end of a bucket that is not split, and points its entry there.
    #[inline]
    pub(super) fn push(&mut self, tree: TreeId, id: BucketId, shift: u8, record: Record) {
        let bucket = &mut self.trees[tree][id];
        bucket.make_room(&mut self.lanes, &mut self.entries);
        let lane = bucket.lane(bucket.len);
        bucket.len += 1;
        bucket.groups |= group_bit(record.label.group());
        let entry = &mut self.entries[record.owner];
        (entry.bucket, entry.lane, entry.bucket_shift) = (id, lane, shift);
        let radius = self.note_size(&record);
        self.lanes.write(lane, Record { radius, ..record });
    }

    /// Empties a lane, and returns what it takes to [push](Self::push) it elsewhere.
    #[inline]
    pub(super) fn take(&mut self, lane: Lane) -> Record {
        let record = self.lanes.take(lane);
        self.forget_size(&record);
        Record { radius: record.radius.abs(), ..record }
    }

    /// Takes away an entry's lane. The last one of its bucket fills the gap.
    fn unplace(&mut self, owner: Owner) {
        let Entry { tree, bucket: mut id, lane, group, .. } = self.entries[owner];
        self.take(lane);
        let bucket = &mut self.trees[tree][id];
        bucket.len -= 1;
        let last = bucket.lane(bucket.len);
        if last != lane {
            self.entries[self.lanes.shift(last, lane)].lane = lane;
        }
        bucket.release_spare_room(&mut self.lanes);

        let mut has_lost_group = self.trees[tree].forget_group(self.lanes.blocks(), id, group);
        while let Some(parent) = self.trees[tree].node_of(id).parent {
            id = parent;
            let whole = &mut self.trees[tree];
            whole[id].len -= 1;
            if whole[id].len <= whole.split_length(whole.shift_of(id)) / 2 {
                self.merge(tree, id);
            }
            has_lost_group =
                has_lost_group && self.trees[tree].forget_group(self.lanes.blocks(), id, group);
        }
        self.trees[tree].len -= 1;
        match self.trees[tree].len {
            0 => self.trees.close(tree),
            len if len < self.trees[tree].suited.start => self.rebuild(tree),
            _ => {}
        }
        if self.lanes.is_mostly_free() {
            self.compact();
        }
    }

    /// Starts loading what it takes to remove an entry's lane.
    #[inline]
    pub fn prefetch_lane(&self, entry: &Entry) {
        prefetch(&self.trees[entry.tree][entry.bucket]);
        self.lanes.blocks().prefetch_position(entry.lane);
        self.lanes.blocks().prefetch(entry.lane, Field::Owner);
        if self.lanes.blocks().has_radii {
            self.lanes.blocks().prefetch(entry.lane, Field::Radius);
        }
    }

    /// Moves a home to a position in a voxel.
    #[inline]
    pub fn relocate(&mut self, ordinal: usize, grid: &Grid, voxel: IVec3, position: Vec3) {
        let entry = &mut self.entries.homes[ordinal];
        let (tree, shift) = (&self.trees[entry.tree], entry.bucket_shift);
        let stays = tree.grid == grid.id()
            && if shift >= tree.keys.voxel_shift {
                tree.keys.share_bucket(entry.voxel, voxel, shift)
            } else {
                let old = tree.keys.key(entry.voxel, self.lanes.blocks().position(entry.lane));
                old >> shift == tree.keys.key(voxel, position) >> shift
            };
        if stays {
            entry.voxel = voxel;
            self.lanes.set_position(entry.lane, position, Label::new(voxel, entry.group));
        } else {
            self.unplace(Owner::home(ordinal));
            self.place(Owner::home(ordinal), grid, voxel, position);
        }
    }

    #[inline]
    pub fn set_group(&mut self, ordinal: usize, group: GroupId) {
        if self.entries.homes[ordinal].group != group {
            self.change_group(ordinal, group);
        }
    }

    fn change_group(&mut self, ordinal: usize, group: GroupId) {
        let old = std::mem::replace(&mut self.entries.homes[ordinal].group, group);
        self.group_sizes[usize::from(old)] -= 1;
        self.group_sizes[usize::from(group)] += 1;
        let Entry { tree, bucket, lane, voxel, .. } = self.entries.homes[ordinal];
        self.lanes.set_position(lane, self.position_of(ordinal), Label::new(voxel, group));
        let (tree, mut next, mut has_lost_group) = (&mut self.trees[tree], Some(bucket), true);
        while let Some(id) = next {
            tree[id].groups |= group_bit(group);
            has_lost_group = has_lost_group && tree.forget_group(self.lanes.blocks(), id, old);
            next = tree.node_of(id).parent;
        }
    }
}

impl Tree {
    /// Clears a group from a bucket's summary if its last member has left, and returns whether so.
    #[inline]
    fn forget_group(&mut self, blocks: Blocks, id: BucketId, group: GroupId) -> bool {
        let (bucket, bit) = (self[id], group_bit(group));
        let stays = if bucket.len == 0 || bucket.groups == bit {
            bucket.len != 0
        } else if bucket.is_split {
            self.node_of(bucket.start).buckets().any(|part| self[part].groups & bit != 0)
        } else {
            // A pile on one spot is not worth the search.
            bucket.len > LONGEST_BUCKET
                || bucket.lanes().any(|lane| group_bit(blocks.group(lane)) == bit)
        };
        if !stays {
            self[id].groups = if bucket.len == 0 { 0 } else { bucket.groups & !bit };
        }
        !stays
    }
}
