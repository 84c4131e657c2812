//! The spatial index: a copy of every occupant's position, sorted by place into packed rows.
//!
//! A [`Table`] cuts the box around the crowd into *buckets* of about three occupants. Each occupant has
//! a *lane*: one place in a set of parallel arrays. Lanes are sorted by bucket, along x first, so the
//! buckets that a query covers in one row are a single *run* of lanes. The index knows nothing of grids,
//! so seams and hexes cost it nothing.
//!
//! ```text
//! buckets   |    0    |  1  |      2      |     3     |      a row, along x
//! starts    0         4     6             12          17
//! lanes     | a b c . | d e | f g h i . . | j k l m n |      a dot is a hole
//! ```
//!
//! *Holes* leave room for arrivals. Their x is NaN, so no query finds them. A bucket can also have its
//! occupants outside its row, in one of two ways:
//!
//! - It is *split* when it gets long, and then has a table of its own, fitted to those in it.
//! - It is *spilled* when it is full and no hole is near, and then has lanes after all the rows.
//!
//! The tables, and the order within each bucket, decide the order of hits, so snapshots keep them: see
//! [`snapshot`]. Holes, spills and the numbers of lanes must never show in a result.
//!
//! | File | Job |
//! | --- | --- |
//! | [`table`] | from a position to its bucket |
//! | [`buckets`], [`lanes`] | the arrays |
//! | [`walk`] | from a box to its runs |
//! | [`sort`] | placing everyone anew |
//! | [`edit`] | adding, moving and removing one |
//! | [`patches`] | dividing everyone into small groups of neighbours |

mod buckets;
mod edit;
mod lanes;
mod patches;
mod snapshot;
mod sort;
mod table;
mod validate;
mod walk;

use glam::{Vec3, Vec3A};
use gridforge_core::internal::widen;

pub(crate) use lanes::{Lane, Lanes};
pub(crate) use patches::Patch;
pub use snapshot::{RowsSnapshot, TableSnapshot};
pub(crate) use sort::{Slack, bounds_of};
pub(crate) use walk::Walk;

use buckets::{BucketId, Buckets, Contents};
use table::{ROOT, Table, TableId};

/// A bucket with more than this is split, unless all in it stand on one spot.
const MAX_BUCKET_LEN: u32 = 256;
/// How deep tables can nest below the root.
const MAX_DEPTH: u8 = 8;

/// Where an occupant is in the index. It stays true while lanes shift to make room for others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Slot {
    bucket: BucketId,
    nth: u32,
}

#[derive(Debug, Default)]
pub(crate) struct PackedRows {
    pub lanes: Lanes,
    /// The root, and then the tables of split buckets, each after its parent. Empty while nobody is here.
    tables: Vec<Table>,
    buckets: Buckets,
    /// By ordinal.
    slots: Vec<Slot>,
    /// How many occupants the last sort had.
    sorted_len: u32,
    /// How much editing is allowed before the next sort: see [`edit`].
    credit: u32,
}

gridforge_core::impl_reusing_clone!(PackedRows {
    lanes,
    tables,
    buckets,
    slots,
    sorted_len,
    credit
});

impl PackedRows {
    /// An occupant's lane.
    #[inline]
    pub fn lane_of(&self, ordinal: usize) -> Lane {
        let Slot { bucket, nth } = self.slots[ordinal];
        self.buckets.first_lane(bucket) + nth
    }

    /// The bucket that a position belongs in, which is not split, and its table.
    #[inline]
    fn locate(&self, position: Vec3A) -> (TableId, BucketId) {
        self.locate_below(self.tables[ROOT as usize].bucket_at(position), position)
    }

    /// The same, given the position's bucket in the root.
    #[inline]
    fn locate_below(&self, mut bucket: BucketId, position: Vec3A) -> (TableId, BucketId) {
        let mut table = ROOT;
        while let Contents::Split(child) = self.buckets.contents(bucket) {
            table = child;
            bucket = self.tables[child as usize].bucket_at(position);
        }
        (table, bucket)
    }

    /// The height of the narrowest rows, in world units.
    pub fn finest_height(&self) -> f32 {
        self.tables.iter().map(Table::row_height).fold(f32::MAX, f32::min)
    }

    /// A guess at a radius around `point` that holds somewhat more than `count`. No answer depends on it.
    pub fn radius_holding(&self, point: Vec3, count: usize) -> Option<f32> {
        self.tables.first()?;
        let (table, bucket) = self.locate(widen(point));
        let table = &self.tables[table as usize];
        let beside = table.row_around(bucket, 2);
        let buckets = beside.len() as f32;
        let nearby = beside.map(|bucket| self.buckets.len(bucket)).sum::<u32>() as f32;
        // Tables aim for three occupants in a bucket. A count over five buckets is noisy, so trust
        // that aim unless the count is more than two standard deviations from it.
        let usual = 3.0 * buckets;
        let is_usual = (usual - nearby).abs() <= 2.0 * usual.sqrt();
        let per_bucket = if is_usual { 3.0 } else { (nearby + 0.5) / buckets };
        Some(table.radius_of((1.5 * count as f32 + 3.0) / per_bucket))
    }
}
