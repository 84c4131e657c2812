//! What a snapshot keeps of the index, so that a loaded world lists its hits in the same order, and sorts
//! again at the same edit.

use glam::{IVec3, UVec3, Vec3, Vec3A};
use gridforge_core::Aabb;

use super::edit::CREDIT_EACH;
use super::sort::Slack;
use super::table::{MAX_SIZE, SIDES};
use super::{BucketId, Contents, MAX_DEPTH, PackedRows, Slot, Table, TableId};
use crate::store::Entry;

/// The tables, and when they will be replaced.
#[derive(Clone, Debug)]
pub struct RowsShape {
    /// The root first, and each other after its parent.
    pub tables: Vec<TableShape>,
    /// The box around the occupants at the last sort.
    pub sorted_bounds: Aabb,
    /// How many there were.
    pub sorted_len: u32,
    /// How much more editing there may be before the next.
    pub credit: u32,
}

/// One table of buckets.
#[derive(Clone, Copy, Debug)]
pub struct TableShape {
    /// The split bucket that it stands for, and that one's table. Both are 0 for the root.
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
    pub fn shape(&self) -> Option<RowsShape> {
        let describe = |table: &Table| TableShape {
            parent: table.parent.map_or([0; 2], |(above, bucket)| {
                [above, bucket - self.tables[above as usize].first]
            }),
            origin: table.origin.into(),
            scale: table.scale.into(),
            size: table.size.as_uvec3(),
        };
        Some(RowsShape {
            sorted_bounds: self.tables.first()?.bounds.into(),
            tables: self.tables.iter().map(describe).collect(),
            sorted_len: self.sorted_len,
            credit: self.credit,
        })
    }

    /// The index of `entries` with a saved shape, or `None` if no index of so many can have it. `order`
    /// has each ordinal once, and gives the order within each bucket.
    pub fn restored(entries: &[Entry], shape: &RowsShape, order: &[u32]) -> Option<Self> {
        let &RowsShape { sorted_bounds, sorted_len, credit, .. } = shape;
        let mut rows = Self { sorted_len, credit, ..Self::default() };
        let is_sound = !rows.needs_sort(entries.len())
            && credit / CREDIT_EACH <= sorted_len.saturating_add(16)
            && sorted_bounds.min.is_finite()
            && sorted_bounds.max.is_finite();
        if !is_sound {
            return None;
        }
        // More than a sort makes at all depths, and its credit can pay for.
        let mut allowance = 32 * u64::from(sorted_len) + 1024;
        for saved in &shape.tables {
            let sides = saved.scale.recip().to_array();
            let is_sound = saved.origin.is_finite()
                && sides.iter().all(|side| SIDES.contains(side))
                && saved.size.to_array().iter().all(|count| (1..=MAX_SIZE as u32).contains(count));
            let [x, y, z] = saved.size.to_array().map(u64::from);
            allowance =
                allowance.checked_sub(x.checked_mul(y)?.checked_mul(z)?).filter(|_| is_sound)?;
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
        rows.survey(entries);
        let buckets = entries
            .iter()
            .map(|entry| Slot { bucket: rows.locate(entry.wide_position()).1, nth: 0 });
        rows.slots = buckets.collect();
        for &ordinal in order {
            let slot = &mut rows.slots[ordinal as usize];
            slot.nth = rows.buckets.count_in(slot.bucket);
        }
        rows.spread(entries, Slack::Tight);
        Some(rows)
    }

    /// The bucket that a saved table stands for, if that can be split.
    fn parent_of(&self, saved: &TableShape) -> Option<(TableId, BucketId)> {
        let [above, nth] = saved.parent;
        let table = self.tables.get(above as usize).filter(|table| table.depth < MAX_DEPTH)?;
        let bucket = table.buckets().nth(nth as usize)?;
        (self.buckets.contents(bucket) == Contents::InRow).then_some((above, bucket))
    }
}
