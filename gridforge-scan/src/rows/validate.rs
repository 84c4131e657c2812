//! Everything that must stay true of the rows, as checks for tests to run after each call.

use super::{Contents, Lane, PackedRows, Slot};
use crate::store::Entry;

impl PackedRows {
    /// Panics at the first thing that is wrong.
    pub fn assert_well_formed(&self, entries: &[Entry]) {
        assert_eq!(self.slots.len(), entries.len());
        assert!(entries.is_empty() || !self.needs_sort(entries.len()), "a sort is overdue");
        for (ordinal, entry) in entries.iter().enumerate() {
            let Slot { bucket, nth } = self.slots[ordinal];
            assert_eq!(
                self.locate(entry.wide_position()).1,
                bucket,
                "an occupant is in the wrong bucket"
            );
            assert!(nth < self.buckets.len(bucket));
            let lanes = &self.lanes;
            let lane = self.lane_of(ordinal);
            assert_eq!((lanes.ordinal(lane), lanes.id(lane)), (ordinal, entry.id));
            assert_eq!(
                lanes.position(lane).to_array().map(f32::to_bits),
                entry.position.to_array().map(f32::to_bits)
            );
            assert_eq!(
                (lanes.group(lane), lanes.radius(lane), lanes.is_large(lane)),
                (entry.group, entry.radius(), entry.is_large())
            );
        }
        assert_eq!(self.buckets.lens.iter().sum::<u32>() as usize, entries.len());
        assert_eq!(
            self.ordinals().count(),
            entries.len(),
            "a walk of everything is not of everyone"
        );

        for (id, table) in (0..).zip(&self.tables) {
            if let Some((above, bucket)) = table.parent {
                assert!(above < id && self.tables[above as usize].buckets().contains(&bucket));
                assert_eq!(self.buckets.contents(bucket), Contents::Split(id));
            }
            for bucket in table.buckets() {
                let in_row = self.buckets.start(bucket)..self.buckets.start(bucket + 1);
                let own = match self.buckets.contents(bucket) {
                    Contents::Spilled { start, end } => start..end,
                    _ => in_row.clone(),
                };
                let used = self.buckets.lanes(bucket);
                assert!(in_row.start <= in_row.end && used.end <= own.end, "a bucket overflows");
                let is_hole =
                    |lane: Lane| self.lanes.is_hole(lane) && self.lanes.xs[lane as usize].is_nan();
                assert!(in_row.chain(own).all(|lane| is_hole(lane) != used.contains(&lane)));
            }
        }
    }
}
