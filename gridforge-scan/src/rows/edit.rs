//! Adding, moving and removing one occupant.
//!
//! An occupant joins the end of its bucket, and when it leaves, the last one there takes its place. A full
//! bucket takes the nearest hole in its row, and the lanes in between shift by one.
//!
//! Edits never resize a table, so over time the tables stop fitting the crowd. Sorting is therefore
//! amortised: a sort grants *credit*, and edits spend it, faster where they show a poor fit. The
//! next sort is due when the credit runs out or the number of occupants has changed a lot.

use std::ops::Range;

use glam::Vec3A;

use super::lanes::HOLE;
use super::sort::{Slack, bounds_of};
use super::{
    BucketId, Contents, Lane, MAX_BUCKET_LEN, MAX_DEPTH, PackedRows, ROOT, Slot, Table, TableId,
};
use crate::store::Entry;

/// A sort grants this much credit for each occupant. An arrival in a bucket costs 1.
pub(super) const CREDIT_PER_OCCUPANT: u32 = 4;
/// What an edit costs where it shows a bad fit, as in a long bucket that could not be split.
const POOR_FIT_COST: u32 = 16;
/// How many lanes to either side a full bucket searches for a hole.
const HOLE_REACH: u32 = 24;

impl PackedRows {
    pub(super) fn renew_credit(&mut self) {
        self.sorted_len = self.slots.len() as u32;
        self.credit = self.sorted_len.saturating_add(16).saturating_mul(CREDIT_PER_OCCUPANT);
    }

    /// Spends extra credit, so that the next sort comes sooner.
    #[inline]
    pub fn charge_for_poor_fit(&mut self) {
        self.spend(POOR_FIT_COST);
    }

    #[inline]
    fn spend(&mut self, credit: u32) {
        self.credit = self.credit.saturating_sub(credit);
    }

    /// The most occupants that there can be before a sort is due.
    #[inline]
    pub(super) fn max_len_before_sort(&self) -> usize {
        match self.sorted_len as usize {
            0 => 0,
            len => len + len / 2 + 8,
        }
    }

    /// Whether a sort is due, given that there are now `len` occupants.
    #[inline]
    pub fn needs_sort(&self, len: usize) -> bool {
        self.credit == 0 || len > self.max_len_before_sort() || len < self.sorted_len as usize / 4
    }

    /// Brings spilled buckets back into their rows, if there are many.
    #[inline]
    pub fn unspill_if_needed(&mut self, entries: &[Entry]) {
        if self.buckets.has_many_spills() {
            self.assign_lanes(entries, Slack::Loose);
        }
    }

    /// Adds the last of `entries`, which is at `position`.
    #[inline(never)]
    pub fn push(&mut self, entries: &[Entry], position: Vec3A) {
        let ordinal = self.slots.len();
        crate::store::push_to_list(&mut self.slots, Slot::default());
        let (table, bucket) = self.locate(position);
        self.lanes.prefetch_all(self.buckets.start(bucket + 1));
        self.enter(entries, ordinal, table, bucket);
    }

    /// Updates the index for an entry that moved to `position`. Returns whether that may have spent
    /// credit, which a move within one bucket of the root never does.
    #[inline]
    pub fn update_position(&mut self, entries: &[Entry], ordinal: usize, position: Vec3A) -> bool {
        let bucket = self.tables[ROOT as usize].bucket_at(position);
        if bucket == self.slots[ordinal].bucket {
            self.lanes.set_position(self.lane_of(ordinal), position.into());
            return false;
        }
        self.move_slow(entries, ordinal, position, bucket);
        true
    }

    /// Handles a move to another bucket, or within a bucket of a child table.
    #[inline(never)]
    fn move_slow(&mut self, entries: &[Entry], ordinal: usize, position: Vec3A, in_root: BucketId) {
        let (table, bucket) = self.locate_below(in_root, position);
        if bucket != self.slots[ordinal].bucket {
            self.remove(ordinal);
            return self.enter(entries, ordinal, table, bucket);
        }
        self.lanes.set_position(self.lane_of(ordinal), position.into());
        if self.buckets.len(bucket) > MAX_BUCKET_LEN {
            self.charge_for_poor_fit();
        }
    }

    #[inline]
    pub fn update_group_and_radius(&mut self, entries: &[Entry], ordinal: usize) {
        self.lanes.set_group_and_radius(self.lane_of(ordinal), &entries[ordinal]);
    }

    /// Takes an occupant out of its bucket. Its slot stays, to be overwritten or cut off.
    #[inline(always)]
    pub fn remove(&mut self, ordinal: usize) {
        let Slot { bucket, nth } = self.slots[ordinal];
        let Range { start, end } = self.buckets.lanes(bucket);
        let last = end - 1;
        self.slots[self.lanes.ordinal(last)].nth = nth;
        self.lanes.copy_one(last, start + nth);
        self.lanes.make_hole(last);
        self.buckets.lens[bucket as usize] -= 1;
        if last - start >= MAX_BUCKET_LEN {
            self.charge_for_poor_fit();
        }
    }

    /// Gives an occupant the ordinal of one that was removed.
    #[inline]
    pub fn renumber(&mut self, from: usize, to: usize) {
        let lane = self.lane_of(from);
        self.lanes.ordinals[lane as usize] = to as u32;
        self.slots[to] = self.slots[from];
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.slots.truncate(len);
    }

    #[inline(always)]
    fn enter(&mut self, entries: &[Entry], ordinal: usize, table: TableId, bucket: BucketId) {
        let lane = self.make_room(table, bucket);
        let nth = self.buckets.increment_len(bucket);
        self.slots[ordinal] = Slot { bucket, nth };
        self.lanes.write(lane, ordinal, &entries[ordinal]);
        self.spend(if nth < MAX_BUCKET_LEN { 1 } else { POOR_FIT_COST });
        if nth == MAX_BUCKET_LEN && self.tables[table as usize].depth < MAX_DEPTH {
            self.split(entries, table, bucket);
        }
    }

    /// Makes sure that a hole follows a bucket's occupants, and returns that lane.
    #[inline]
    fn make_room(&mut self, table: TableId, bucket: BucketId) -> Lane {
        let next = self.buckets.lanes(bucket).end;
        match self.buckets.contents(bucket) {
            Contents::Spilled { end, .. } if next < end => next,
            Contents::Spilled { .. } => self.spill(bucket),
            _ if next < self.buckets.start(bucket + 1) => next,
            _ => self.take_hole(table, bucket).unwrap_or_else(|| self.spill(bucket)),
        }
    }

    /// Brings a hole from nearby to the end of a full bucket. The lanes in between keep their order.
    #[inline(never)]
    fn take_hole(&mut self, table: TableId, bucket: BucketId) -> Option<Lane> {
        let all = self.tables[table as usize].buckets();
        let end = self.buckets.start(bucket + 1);
        let lowest = self.buckets.start(all.start).max(end.saturating_sub(HOLE_REACH));
        let highest = self.buckets.start(all.end).min(end + HOLE_REACH);
        let ordinals =
            |lanes: Range<Lane>| &self.lanes.ordinals[lanes.start as usize..lanes.end as usize];
        let (before, after) = self.buckets.starts.split_at_mut(bucket as usize + 1);

        if let Some(nth) = ordinals(end..highest).iter().position(|&ordinal| ordinal == HOLE) {
            let hole = end + nth as Lane;
            after.iter_mut().take_while(|start| **start <= hole).for_each(|start| *start += 1);
            self.lanes.copy(end..hole, end + 1);
            return Some(end);
        }
        let hole =
            lowest + ordinals(lowest..end).iter().rposition(|&ordinal| ordinal == HOLE)? as Lane;
        before.iter_mut().rev().take_while(|start| **start > hole).for_each(|start| *start -= 1);
        self.lanes.copy(hole + 1..end, hole);
        Some(end - 1)
    }

    /// Moves a bucket's occupants to the end of the arrays, with room to double, and returns the
    /// first hole after them.
    #[inline(never)]
    fn spill(&mut self, bucket: BucketId) -> Lane {
        let old = self.buckets.lanes(bucket);
        let len = old.len() as u32;
        let start = self.lanes.len();
        let end = start + 2 * len + 4;
        self.lanes.resize(end, 0);
        self.lanes.copy(old.clone(), start);
        old.for_each(|lane| self.lanes.make_hole(lane));
        self.buckets.spill(bucket, start..end);
        self.buckets.overflows += 1;
        start + len
    }

    /// Gives a long bucket a table of its own.
    #[cold]
    fn split(&mut self, entries: &[Entry], parent: TableId, bucket: BucketId) {
        let old = self.buckets.lanes(bucket);
        let count = old.len() as u32;
        let bounds =
            bounds_of(old.clone().map(|it| entries[self.lanes.ordinal(it)].wide_position()));
        let child = self.tables.len() as TableId;
        self.add_table(Table::fitted(bounds, count, bounds), Some((parent, bucket)));
        for ordinal in old.clone().map(|lane| self.lanes.ordinal(lane)) {
            let bucket = self.tables[child as usize].bucket_at(entries[ordinal].wide_position());
            self.slots[ordinal] = Slot { bucket, nth: self.buckets.increment_len(bucket) };
        }
        let end = self.lay_out(child, self.lanes.len(), Slack::Loose);
        self.lanes.resize(end, 0);
        for lane in old {
            let ordinal = self.lanes.ordinal(lane);
            self.lanes.write(self.lane_of(ordinal), ordinal, &entries[ordinal]);
            self.lanes.make_hole(lane);
        }
        self.spend(count);
    }
}
