//! What a snapshot keeps of the index, so that a loaded world lists its hits in the same order, and sorts
//! again at the same edit.

use glam::{IVec3, UVec3, Vec3, Vec3A};
use gridforge_core::Aabb;

use super::edit::CREDIT_PER_OCCUPANT;
use super::sort::Slack;
use super::table::{MAX_SIZE, SIDES};
use super::{BucketId, Contents, MAX_DEPTH, PackedRows, Slot, Table, TableId};
use crate::store::Entry;

/// The tables, and when they will be replaced.
#[derive(Clone, Debug)]
pub struct RowsSnapshot {
    /// The root first, and each other after its parent.
    pub tables: Vec<TableSnapshot>,
    /// The box around the occupants at the last sort.
    pub sorted_bounds: Aabb,
    /// How many there were.
    pub sorted_len: u32,
    /// How much more editing there may be before the next.
    pub credit: u32,
}

/// One table of buckets.
#[derive(Clone, Copy, Debug)]
pub struct TableSnapshot {
    /// Its parent table, and the bucket of that table which it subdivides. Both are 0 for the root.
    pub parent: [u32; 2],
    /// Its lowest corner.
    pub origin: Vec3,
    /// Buckets per world unit.
    pub scale: Vec3,
    /// Buckets along each axis.
    pub size: UVec3,
}

impl PackedRows {
    /// `None` while there are no tables.
    pub fn shape(&self) -> Option<RowsSnapshot> {
        let describe = |table: &Table| TableSnapshot {
            parent: table.parent.map_or([0; 2], |(above, bucket)| {
                [above, bucket - self.tables[above as usize].first]
            }),
            origin: table.origin.into(),
            scale: table.scale.into(),
            size: table.size.as_uvec3(),
        };
        Some(RowsSnapshot {
            sorted_bounds: self.tables.first()?.bounds.into(),
            tables: self.tables.iter().map(describe).collect(),
            sorted_len: self.sorted_len,
            credit: self.credit,
        })
    }

    /// The index of `entries` with a saved shape, or `None` if no index of so many can have it. `order`
    /// has each ordinal once, and gives the order within each bucket.
    pub fn restored(entries: &[Entry], shape: &RowsSnapshot, order: &[u32]) -> Option<Self> {
        let &RowsSnapshot { sorted_bounds, sorted_len, credit, .. } = shape;
        let mut rows = Self { sorted_len, credit, ..Self::default() };
        let is_valid = !rows.needs_sort(entries.len())
            && credit / CREDIT_PER_OCCUPANT <= sorted_len.saturating_add(16)
            && sorted_bounds.min.is_finite()
            && sorted_bounds.max.is_finite();
        if !is_valid {
            return None;
        }
        // Bounds the memory that a corrupt snapshot can claim. A sort and the edits after it never
        // make this many buckets.
        let mut bucket_budget = 32 * u64::from(sorted_len) + 1024;
        for saved in &shape.tables {
            let sides = saved.scale.recip().to_array();
            let is_valid = saved.origin.is_finite()
                && sides.iter().all(|side| SIDES.contains(side))
                && saved.size.to_array().iter().all(|count| (1..=MAX_SIZE as u32).contains(count));
            let [x, y, z] = saved.size.to_array().map(u64::from);
            bucket_budget = bucket_budget
                .checked_sub(x.checked_mul(y)?.checked_mul(z)?)
                .filter(|_| is_valid)?;
            let parent = if rows.tables.is_empty() { None } else { Some(rows.parent_of(saved)?) };
            let size = IVec3::try_from(saved.size).ok()?;
            let table = Table::new(
                Vec3A::from(saved.origin),
                saved.scale.into(),
                size,
                sorted_bounds.into(),
            );
            rows.add_table(table, parent);
        }
        rows.tables.first()?;
        rows.choose_arrays(entries);
        let buckets = entries
            .iter()
            .map(|entry| Slot { bucket: rows.locate(entry.wide_position()).1, nth: 0 });
        rows.slots = buckets.collect();
        for &ordinal in order {
            let slot = &mut rows.slots[ordinal as usize];
            slot.nth = rows.buckets.increment_len(slot.bucket);
        }
        rows.assign_lanes(entries, Slack::Tight);
        Some(rows)
    }

    /// The bucket that a saved table stands for, if that can be split.
    fn parent_of(&self, saved: &TableSnapshot) -> Option<(TableId, BucketId)> {
        let [above, nth] = saved.parent;
        let table = self.tables.get(above as usize).filter(|table| table.depth < MAX_DEPTH)?;
        let bucket = table.buckets().nth(nth as usize)?;
        (self.buckets.contents(bucket) == Contents::InRow).then_some((above, bucket))
    }
}
