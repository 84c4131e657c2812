//! Giving registrations their lanes, moving them, and taking them away.

use glam::{IVec3, Vec3};
use gridforge_core::{Grid, WorldVoxelIndex};

use super::lanes::Record;
use super::node::{NODE_BUCKETS, Node, node_and_bit};
use super::resizing::LONGEST_BUCKET;
use super::{BucketId, Entry, Label, Owner, Store, group_bit};
use crate::GroupId;
use crate::kernel::{SetBits, prefetch};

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
        let entry = &mut self.entries[owner];
        (entry.voxel, entry.tree) = (voxel, tree);
        let record =
            Record { position, owner, id: entry.id, label: Label::new(voxel, entry.group) };

        let (key, mut node) =
            (self.trees.get(tree).keys.key(voxel, position), self.trees.get(tree).root);
        let bucket = loop {
            let child = self.trees.nodes[node as usize].child_at(key);
            let bucket = node * NODE_BUCKETS + child;
            if !self.trees.is_split(bucket) {
                break bucket;
            }
            let above = &mut self.trees[bucket];
            (above.len, node) = (above.len + 1, above.start);
            above.groups |= group_bit(entry.group);
        };
        self.push(bucket, record);
        self.split_if_long(tree, bucket);
    }

    /// Adds a lane to the end of a bucket that is not split, and points its entry there.
    #[inline]
    pub(super) fn push(&mut self, id: BucketId, record: Record) {
        self.make_room(id);
        let ((node, bit), bucket) = (node_and_bit(id), &mut self.trees.buckets[id as usize]);
        let (node, lane) = (&mut self.trees.nodes[node], bucket.lanes().end);
        node.occupied |= bit;
        bucket.len += 1;
        bucket.groups |= group_bit(record.label.group());
        self.lanes.write(lane, record);
        let entry = &mut self.entries[record.owner];
        (entry.bucket, entry.lane, entry.bucket_shift) = (id, lane, node.shift);
    }

    /// Takes away an entry's lane. The last one of its bucket fills the gap.
    fn unplace(&mut self, owner: Owner) {
        let Entry { tree, mut bucket, lane, group, .. } = self.entries[owner];
        self.prefetch_lane(&self.entries[owner]);
        self.trees[bucket].len -= 1;
        let last = self.trees[bucket].lanes().end;
        let moved = self.lanes.take(last);
        if last != lane {
            self.lanes.write(lane, moved);
            self.entries[moved.owner].lane = lane;
        }
        self.release_spare_room(bucket);

        let mut has_lost_group = self.forget_group(bucket, group);
        while let parent = self.trees.node_of(bucket).parent
            && parent != Node::ROOT
        {
            bucket = parent;
            self.trees[bucket].len -= 1;
            self.merge_if_short(tree, bucket);
            has_lost_group = has_lost_group && self.forget_group(bucket, group);
        }
        if self.trees.node_of(bucket).occupied == 0 {
            self.trees.fell(tree);
        }
        if self.lanes.is_mostly_free() {
            self.compact();
        }
    }

    /// Starts loading what it takes to remove an entry's lane.
    #[inline]
    pub fn prefetch_lane(&self, entry: &Entry) {
        prefetch(self.trees.buckets.as_ptr().wrapping_add(entry.bucket as usize));
        self.lanes.columns().prefetch_position(entry.lane);
        self.lanes.columns().prefetch_id(entry.lane);
    }

    /// Clears a group from a bucket's summary if its last member has left, and returns whether so.
    #[inline]
    fn forget_group(&mut self, id: BucketId, group: GroupId) -> bool {
        let (bucket, bit, columns) = (self.trees[id], group_bit(group), self.lanes.columns());
        let stays = if bucket.len == 0 || bucket.groups == bit {
            bucket.len != 0
        } else if self.trees.is_split(id) {
            let mut children = SetBits(self.trees.nodes[bucket.start as usize].occupied);
            children.any(|child| self.trees[bucket.start * NODE_BUCKETS + child].groups & bit != 0)
        } else {
            // A pile on one spot is not worth the search.
            bucket.len > LONGEST_BUCKET
                || bucket.lanes().any(|lane| group_bit(columns.group(lane)) == bit)
        };
        if !stays {
            self.trees[id].groups = if bucket.len == 0 { 0 } else { bucket.groups & !bit };
        }
        !stays
    }

    /// Moves a home to a position in a voxel.
    #[inline]
    pub fn relocate(&mut self, ordinal: usize, grid: &Grid, voxel: IVec3, position: Vec3) {
        let entry = &mut self.entries.homes[ordinal];
        let (tree, shift) = (self.trees.get(entry.tree), entry.bucket_shift);
        let stays = tree.grid == grid.id()
            && if shift >= tree.keys.voxel_shift {
                tree.keys.share_bucket(entry.voxel, voxel, shift)
            } else {
                let old = tree.keys.key(entry.voxel, self.lanes.columns().position(entry.lane));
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
        let Entry { mut bucket, lane, voxel, .. } = self.entries.homes[ordinal];
        self.lanes.set_position(lane, self.position_of(ordinal), Label::new(voxel, group));
        let mut has_lost_group = true;
        while bucket != Node::ROOT {
            self.trees[bucket].groups |= group_bit(group);
            has_lost_group = has_lost_group && self.forget_group(bucket, old);
            bucket = self.trees.node_of(bucket).parent;
        }
    }
}
