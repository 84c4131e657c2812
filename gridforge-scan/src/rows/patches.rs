//! Dividing all occupants into patches: boxes of buckets whose occupants have nearly the same neighbours.

use std::ops::Range;

use glam::IVec3;
use gridforge_core::internal::IndexBox;

use super::{BucketId, Lane, PackedRows, Table, TableId};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Patch {
    /// Those in a split bucket are not part of it: their table has patches of its own.
    Buckets(TableId, IndexBox),
    One(Lane),
}

impl PackedRows {
    /// Divides all occupants into patches. Buckets are merged up to `len` occupants, but a patch is
    /// always at least half a `radius` wide, since narrower ones would each gather nearly the same
    /// candidates.
    pub fn patches(&self, len: u32, radius: f32) -> impl Iterator<Item = Patch> + use<'_> {
        (0..).zip(&self.tables).flat_map(move |(id, table)| {
            let least = (table.scale * (radius / 2.0)).as_ivec3().clamp(IVec3::ONE, table.size);
            let mut corner = IVec3::ZERO;
            let boxes = std::iter::from_fn(move || self.next_box(table, &mut corner, least, len));
            boxes.map(move |buckets| Patch::Buckets(id, buckets))
        })
    }

    /// Returns the box at `corner` and advances `corner` to the next. The box has at least the size
    /// `least`. If it is a single row, it extends along x while it has at most `len` occupants.
    fn next_box(
        &self,
        table: &Table,
        corner: &mut IVec3,
        least: IVec3,
        len: u32,
    ) -> Option<IndexBox> {
        if corner.z >= table.size.z {
            return None;
        }
        let mut part = IndexBox { min: *corner, max: (*corner + least).min(table.size) - 1 };
        let lens = |row: Range<BucketId>| &self.buckets.lens[row.start as usize..row.end as usize];
        let count = |part| table.rows(part).flat_map(lens).sum::<u32>();
        let mut total = count(part);
        if least.y * least.z == 1 {
            let rest = IndexBox { min: part.max, max: part.max.with_x(table.size.x - 1) };
            let rest = table.rows(rest).flat_map(lens).skip(1);
            let fits = |&more: &&u32| {
                total += more;
                total <= len
            };
            part.max.x += rest.take_while(fits).count() as i32;
        }
        corner.x = part.max.x + 1;
        if corner.x == table.size.x {
            *corner = IVec3::new(0, part.max.y + 1, corner.z);
        }
        if corner.y == table.size.y {
            *corner = IVec3::new(0, 0, part.max.z + 1);
        }
        Some(part)
    }

    /// Calls `f` with the runs of a patch, which have holes.
    #[inline]
    pub fn runs_of(&self, patch: Patch, mut f: impl FnMut(Range<Lane>)) {
        let rows = match patch {
            Patch::Buckets(table, buckets) => self.tables[table as usize].rows(buckets),
            Patch::One(lane) => return f(lane..lane + 1),
        };
        for mut row in rows {
            while !row.is_empty() {
                f(self.buckets.take_run(&mut row));
            }
        }
    }
}
