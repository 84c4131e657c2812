//! The record of how the occupants' index is laid out, which decides the order of hits.

use gridforge_scan::internal::{RowsSnapshot, TableSnapshot};
use serde::{Deserialize, Serialize};

use crate::Aabb;

#[derive(Serialize, Deserialize)]
pub(super) struct IndexShape {
    small_limit: f32,
    sorted_min: [f32; 3],
    sorted_max: [f32; 3],
    sorted_len: u32,
    credit: u32,
    tables: Vec<Table>,
}

#[derive(Serialize, Deserialize)]
struct Table {
    parent: [u32; 2],
    origin: [f32; 3],
    scale: [f32; 3],
    size: [u32; 3],
}

impl IndexShape {
    pub fn new(rows: RowsSnapshot, small_limit: f32) -> Self {
        let RowsSnapshot { tables, sorted_bounds, sorted_len, credit } = rows;
        let table = |TableSnapshot { parent, origin, scale, size }| Table {
            parent,
            origin: origin.into(),
            scale: scale.into(),
            size: size.into(),
        };
        Self {
            small_limit,
            sorted_min: sorted_bounds.min.into(),
            sorted_max: sorted_bounds.max.into(),
            sorted_len,
            credit,
            tables: tables.into_iter().map(table).collect(),
        }
    }

    /// What [`new`](Self::new) was given.
    pub fn into_parts(self) -> (RowsSnapshot, f32) {
        let Self { small_limit, sorted_min, sorted_max, sorted_len, credit, tables } = self;
        let table = |Table { parent, origin, scale, size }| TableSnapshot {
            parent,
            origin: origin.into(),
            scale: scale.into(),
            size: size.into(),
        };
        let tables = tables.into_iter().map(table).collect();
        let sorted_bounds = Aabb { min: sorted_min.into(), max: sorted_max.into() };
        (RowsSnapshot { tables, sorted_bounds, sorted_len, credit }, small_limit)
    }
}
