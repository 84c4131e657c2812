//! Placing everyone anew, with a counting sort.
//!
//! A sort fits the root table to the crowd, counts the occupants of each bucket, and recursively
//! gives each overlong bucket a child table. That decides the order of hits.
//! [`assign_lanes`](PackedRows::assign_lanes) then lays out the arrays. It changes no order, so it
//! also runs on its own when too many buckets have spilled.

use glam::Vec3A;
use gridforge_core::internal::WideBox;

use super::lanes::HOLE;
use super::{
    BucketId, Contents, Lane, MAX_BUCKET_LEN, MAX_DEPTH, PackedRows, Slot, Table, TableId,
};
use crate::store::Entry;

/// How many holes the rows get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slack {
    /// For a crowd that is sorted every tick, where holes only make scans longer.
    Tight,
    /// For one that is edited an occupant at a time.
    Loose,
}

impl Slack {
    /// How many holes to leave among this many occupants and buckets. Empty buckets get some too.
    #[inline]
    fn holes(self, occupants: usize, buckets: usize) -> usize {
        match self {
            Self::Tight => (occupants + buckets) / 16,
            Self::Loose => occupants / 8 + buckets,
        }
    }
}

const EMPTY_BOX: WideBox = WideBox { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

#[inline]
pub(crate) fn bounds_of(points: impl Iterator<Item = Vec3A>) -> WideBox {
    points.fold(EMPTY_BOX, including)
}

#[inline]
fn including(bounds: WideBox, point: Vec3A) -> WideBox {
    WideBox { min: bounds.min.min(point), max: bounds.max.max(point) }
}

impl PackedRows {
    /// Sorts everyone into new tables. Within a bucket they are in the order of their ordinals.
    pub fn sort(&mut self, entries: &[Entry], slack: Slack) {
        let earlier = self.tables.first().map(|root| root.bounds);
        let bounds = self.choose_arrays(entries);
        self.tables.clear();
        self.buckets.clear();
        self.slots.resize(entries.len(), Slot::default());
        self.renew_credit();
        if entries.is_empty() {
            return;
        }
        let area = earlier
            .filter(|_| slack == Slack::Loose)
            .map_or(bounds, |it| with_growth_margin(it, bounds));
        self.buckets.reserve(entries.len() * 3 / 4, self.max_len_before_sort() * 3 / 4);
        self.add_table(Table::fitted(bounds, entries.len() as u32, area), None);
        let root = self.tables[0];
        for (slot, entry) in self.slots.iter_mut().zip(entries) {
            let bucket = root.bucket_at(entry.wide_position());
            *slot = Slot { bucket, nth: self.buckets.increment_len(bucket) };
        }
        let mut newest = 0;
        while newest < self.tables.len() {
            let parents = newest..self.tables.len();
            newest = parents.end;
            self.split_long_buckets(entries, parents);
        }
        self.assign_lanes(entries, slack);
    }

    /// Chooses which optional arrays the lanes need. The same pass finds the box around everyone,
    /// which it returns.
    pub(super) fn choose_arrays(&mut self, entries: &[Entry]) -> WideBox {
        let flat_y = entries.first().map_or(0.0, |entry| entry.position.y);
        let mut bounds = EMPTY_BOX;
        // Each stays 0 while everyone has the default value.
        let mut heights = 0;
        let mut groups = 0;
        let mut radii = 0;
        for entry in entries {
            bounds = including(bounds, entry.wide_position());
            heights |= entry.position.y.to_bits() ^ flat_y.to_bits();
            groups |= u32::from(entry.group);
            radii |= entry.signed_radius.to_bits();
        }
        self.lanes.keep_arrays((heights == 0).then_some(flat_y), groups != 0, radii != 0);
        bounds
    }

    /// Allocates a table's buckets, and links its parent bucket to it.
    pub(super) fn add_table(&mut self, mut table: Table, parent: Option<(TableId, BucketId)>) {
        table.first = self.buckets.add(table.buckets().len());
        if let Some((above, bucket)) = parent {
            table.parent = parent;
            table.depth = self.tables[above as usize].depth + 1;
            self.buckets.split(bucket, self.tables.len() as TableId);
            self.buckets.lens[bucket as usize] = 0;
        }
        self.tables.push(table);
    }

    /// Splits the long buckets of the newest tables, all in the same two passes over the occupants.
    fn split_long_buckets(&mut self, entries: &[Entry], parents: std::ops::Range<usize>) {
        let first_child = self.tables.len();
        for parent in parents {
            let table = self.tables[parent];
            let lens = &self.buckets.lens[table.first as usize..table.buckets().end as usize];
            let longest = lens.iter().copied().fold(0, u32::max);
            if longest <= MAX_BUCKET_LEN || table.is_one_spot() || table.depth == MAX_DEPTH {
                continue;
            }
            for bucket in table.buckets() {
                if self.buckets.len(bucket) > MAX_BUCKET_LEN {
                    // A placeholder, which collects the bounds that the real table is fitted to
                    // below.
                    self.buckets.split(bucket, self.tables.len() as TableId);
                    let parent = Some((parent as TableId, bucket));
                    self.tables.push(Table { parent, bounds: EMPTY_BOX, ..table });
                }
            }
        }
        if self.tables.len() == first_child {
            return;
        }
        for (slot, entry) in self.slots.iter().zip(entries) {
            if let Contents::Split(child) = self.buckets.contents(slot.bucket) {
                let bounds = &mut self.tables[child as usize].bounds;
                *bounds = including(*bounds, entry.wide_position());
            }
        }
        for child in first_child..self.tables.len() {
            let Table { parent, bounds, depth, .. } = self.tables[child];
            let (_, bucket) = parent.expect("it is not the root");
            let count = std::mem::take(&mut self.buckets.lens[bucket as usize]);
            let mut table = Table::fitted(bounds, count, bounds);
            table.first = self.buckets.add(table.buckets().len());
            self.tables[child] = Table { parent, depth: depth + 1, ..table };
        }
        for (slot, entry) in self.slots.iter_mut().zip(entries) {
            if let Contents::Split(child) = self.buckets.contents(slot.bucket) {
                let bucket = self.tables[child as usize].bucket_at(entry.wide_position());
                *slot = Slot { bucket, nth: self.buckets.increment_len(bucket) };
            }
        }
    }

    /// Gives everyone a new lane, with the holes spread evenly. Their slots stay.
    pub(super) fn assign_lanes(&mut self, entries: &[Entry], slack: Slack) {
        self.buckets.forget_spills();
        let tables = 0..self.tables.len() as TableId;
        let len = tables.fold(0, |start, table| self.lay_out(table, start, slack));
        let most = self.max_len_before_sort();
        self.lanes.resize(len, most + Slack::Tight.holes(most, most));
        self.lanes.ordinals.fill(HOLE);
        for (ordinal, &Slot { bucket, nth }) in (0..).zip(&self.slots) {
            self.lanes.ordinals[(self.buckets.first_lane(bucket) + nth) as usize] = ordinal;
        }
        self.lanes.fill(entries);
    }

    /// Sets the starts of a table whose lanes begin at `first`, and returns where they end.
    pub(super) fn lay_out(&mut self, table: TableId, first: Lane, slack: Slack) -> Lane {
        let buckets = self.tables[table as usize].buckets();
        let all = buckets.start as usize..buckets.end as usize + 1;
        let starts = &mut self.buckets.starts[all.clone()];
        let mut occupants = 0;
        let mut has_pile = false;
        for (nth, (start, &len)) in starts.iter_mut().zip(&self.buckets.lens[all]).enumerate() {
            *start = first + (occupants + slack.holes(occupants, nth)) as Lane;
            has_pile |= len > MAX_BUCKET_LEN;
            occupants += if len > MAX_BUCKET_LEN { 0 } else { len as usize };
        }
        // An overlong bucket that could not be split goes after the rows. Inside a row, it would
        // leave a long stretch of holes for scans to test once its occupants had gone.
        let mut end = self.buckets.start(buckets.end);
        for bucket in buckets.take_while(|_| has_pile) {
            let len = self.buckets.len(bucket);
            if len > MAX_BUCKET_LEN {
                let lanes = end..end + len + len / 8;
                end = lanes.end;
                self.buckets.spill(bucket, lanes);
            }
        }
        end
    }
}

/// A crowd's bounds, with room on the sides where they have grown since `earlier`. Occupants that are
/// registered in order of place would otherwise all land in the outermost buckets.
fn with_growth_margin(earlier: WideBox, bounds: WideBox) -> WideBox {
    let most = (bounds.max - bounds.min) * 0.6;
    let margin = |growth: Vec3A| (growth * 1.6).max(Vec3A::ZERO).min(most);
    WideBox {
        min: bounds.min - margin(earlier.min - bounds.min),
        max: bounds.max + margin(bounds.max - earlier.max),
    }
}
