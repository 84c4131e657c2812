//! From a box in the world to the runs of lanes that can be in it.
//!
//! A walk goes along the root's rows under the box, and each is one run. A bucket whose occupants are
//! outside its row cuts the run in two: a spilled one is a run of its own, and a split one is walked in the
//! same way before the row goes on. A table has about as many buckets as occupants, so the work follows
//! what is there, however large the box.

use std::ops::Range;

use glam::Vec3A;
use gridforge_core::internal::{Rows, WideBox};

use super::{BucketId, Contents, Lane, PackedRows, ROOT, TableId};

#[derive(Clone, Debug)]
pub(crate) struct Walk<'w> {
    index: &'w PackedRows,
    area: WideBox,
    table: TableId,
    /// What is left of that table, and of the current row.
    rows: Rows,
    row: Range<BucketId>,
}

impl PackedRows {
    #[inline]
    pub fn walk(&self, area: WideBox) -> Walk<'_> {
        let rows = match self.tables.first() {
            Some(root) => root.rows_under(&area),
            None => Rows::default(),
        };
        Walk { index: self, area, table: ROOT, rows, row: 0..0 }
    }

    /// A shortcut for small boxes: if `area` is within one ordinary bucket of the root, returns
    /// that bucket's lanes.
    #[inline]
    pub fn only_run(&self, area: &WideBox) -> Option<Range<Lane>> {
        let root = self.tables.first()?;
        let bucket = root.bucket_at(area.min);
        let is_only =
            bucket == root.bucket_at(area.max) && self.buckets.contents(bucket) == Contents::InRow;
        is_only.then(|| self.buckets.start(bucket)..self.buckets.start(bucket + 1))
    }

    /// The ordinals of all in `area` and of some near it, in the order of hits.
    pub fn ordinals_near(&self, area: WideBox) -> impl Iterator<Item = usize> + use<'_> {
        let lanes = self.walk(area).flatten().filter(|&lane| !self.lanes.is_hole(lane));
        lanes.map(|lane| self.lanes.ordinal(lane))
    }

    /// All ordinals, in the order of hits.
    pub fn ordinals(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.ordinals_near(WideBox { min: Vec3A::NEG_INFINITY, max: Vec3A::INFINITY })
    }
}

impl Iterator for Walk<'_> {
    type Item = Range<Lane>;

    #[inline]
    fn next(&mut self) -> Option<Range<Lane>> {
        let PackedRows { tables, buckets, .. } = self.index;
        loop {
            if self.row.is_empty() {
                if let Some(row) = self.rows.next() {
                    self.row = row;
                } else {
                    let (parent, bucket) = tables.get(self.table as usize)?.parent?;
                    self.table = parent;
                    self.rows = tables[parent as usize].rows_under(&self.area);
                    self.row = self.rows.resume_after(bucket);
                    continue;
                }
            }
            let first = self.row.start;
            let run = buckets.take_run(&mut self.row);
            let split = run.is_empty().then(|| buckets.contents(first));
            let Some(Contents::Split(child)) = split else { return Some(run) };
            self.table = child;
            self.rows = tables[child as usize].rows_under(&self.area);
            self.row = 0..0;
        }
    }
}
