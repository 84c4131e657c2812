//! Who is registered in a voxel or a grid.
//!
//! The index keeps no list for each voxel. An occupant's position is always inside its home, so
//! searching the voxel's bounding box finds everyone who may live there. Where that box can include
//! other voxels' occupants, as among hexes or on the face between two grids, each candidate's home
//! is checked.

use std::ops::Range;

use gridforge_core::internal::{GridIndexing, IndexBox, WideBox};
use gridforge_core::{Grid, GridId, Voxel};

use super::{ExtrasIn, Store};
use crate::kernel::{LANES, in_box, prefetch};
use crate::rows::{Lane, Walk};

/// The lanes of those whose home is in a range of voxels, and then of those who have extra registrations there.
#[derive(Debug)]
pub(crate) struct Registered<'w> {
    store: &'w Store,
    grid: &'w Grid,
    range: IndexBox,
    /// The box around the range, and whether all who are in it are at home in the range.
    area: WideBox,
    is_area_exact: bool,
    /// What is left of the current run, and the runs after it. A voxel mostly has just the one.
    run: Range<Lane>,
    walk: Option<Walk<'w>>,
    /// A bit for each of the eight lanes before `run` that is in the box and not yet returned.
    matches: u8,
    extras: Option<ExtrasIn<'w>>,
}

impl Store {
    #[inline(always)]
    pub fn registered_in<'w>(&'w self, voxel: Voxel<'w>) -> Registered<'w> {
        let index = voxel.index().into();
        let extras = (self.extras.len() > 0).then(|| self.extras.in_voxel(voxel.world_index()));
        self.registered_among(voxel.grid(), IndexBox { min: index, max: index }, extras)
    }

    /// The same for a range of voxels, whose `extras` the caller has.
    #[inline(always)]
    pub fn registered_among<'w>(
        &'w self,
        grid: &'w Grid,
        range: IndexBox,
        extras: Option<ExtrasIn<'w>>,
    ) -> Registered<'w> {
        let area = grid.geometry().points_of(range);
        let is_only_grid = self.grids.len() == 1 && self.homes[0].grid() == grid.id();
        let run = self.rows.only_run(&area);
        Registered {
            store: self,
            grid,
            range,
            area,
            is_area_exact: is_only_grid && grid.geometry().has_exact_points(),
            walk: if run.is_none() { Some(self.rows.walk(area)) } else { None },
            run: run.unwrap_or(0..0),
            matches: 0,
            extras,
        }
    }

    /// The ordinals of those whose home is in a grid, which may be gone, in the order of hits.
    pub fn residents(&self, grid: GridId) -> Vec<usize> {
        let Some(residents) = self.grids.get(grid) else { return Vec::new() };
        let is_resident = |&ordinal: &usize| self.homes[ordinal].grid() == grid;
        let mut ordinals = Vec::with_capacity(residents.count as usize);
        ordinals.extend(self.rows.ordinals_near(residents.bounds).filter(is_resident));
        // Worlds that share an identity can give one handle to grids in different places.
        if ordinals.len() < residents.count as usize {
            ordinals = self.rows.ordinals().filter(is_resident).collect();
        }
        ordinals
    }
}

impl Registered<'_> {
    #[inline]
    fn is_at_home(&self, lane: Lane) -> bool {
        let home = &self.store.homes[self.store.rows.lanes.ordinal(lane)];
        self.range.contains(home.index().into()) && home.grid() == self.grid.id()
    }
}

impl Iterator for Registered<'_> {
    type Item = Lane;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane> {
        const STEP: Lane = LANES as Lane;
        loop {
            while self.matches != 0 {
                let lane = self.run.start - STEP + self.matches.trailing_zeros();
                self.matches &= self.matches - 1;
                if self.is_area_exact || self.is_at_home(lane) {
                    return Some(lane);
                }
            }
            if self.run.is_empty() {
                // Move the walk out of `self` for the call, so that the other fields can stay in
                // registers.
                let Some(mut walk) = self.walk.take() else { break };
                let Some(run) = walk.next() else { break };
                self.walk = Some(walk);
                self.run = run;
            }
            prefetch(&self.store.rows.lanes.ids[self.run.start as usize]);
            let in_run = (1u32 << (self.run.end - self.run.start).min(STEP)) - 1;
            self.matches =
                in_box(&self.store.rows.lanes, self.run.start, &self.area) & in_run as u8;
            self.run.start += STEP;
        }
        let id = self.extras.as_mut()?.next()?.id;
        Some(self.store.rows.lane_of(self.store.ordinal(id).expect("it has a home")))
    }
}
