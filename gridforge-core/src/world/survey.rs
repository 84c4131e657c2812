//! What a cache of the terrain needs to know of the whole world, without a look at each grid.

use super::GridWrapping;
use crate::digest::Digest;
use crate::grid::GridIndexing;
use crate::{Grid, GridId, GridWorld};

/// A summary of a world's terrain. It is a sum over the grids, so a change to one can be followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// A hash of the grids, their handles, what their voxels block, and the wrap. Unlike a version
    /// it is the same exactly when they are, across rollbacks too.
    pub digest: u64,
    /// How many voxels exist.
    pub voxels: u64,
}

impl Survey {
    /// That of a world as it is now. Only the first call reads the grids.
    pub fn of(world: &GridWorld) -> Self {
        let sum = || world.grids().fold(Self::default(), |sum, grid| sum.with(grid, 1));
        let survey = *world.survey.get_or_init(sum);
        let wrap = world.periods().map_or(0, |periods| periods.digest().get());
        Self { digest: survey.digest.wrapping_add(wrap), ..survey }
    }

    fn with(self, grid: &Grid, sign: i64) -> Self {
        let GridId { slot, serial, world } = grid.id;
        let handle = [slot, serial, world].map(u64::from);
        let contents = [grid.voxel_count(), grid.terrain_digest()];
        let digest = handle.into_iter().chain(contents).fold(grid.fingerprint(), Digest::word);
        let add = |sum: u64, part: u64| sum.wrapping_add(part.wrapping_mul(sign.cast_unsigned()));
        Self {
            digest: add(self.digest, digest.get()),
            voxels: add(self.voxels, grid.voxel_count()),
        }
    }
}

impl GridWorld {
    /// Tells the survey, if one was asked for, that a grid comes (1) or has gone (-1).
    pub(super) fn count_in_survey(&mut self, grid: &Grid, sign: i64) {
        self.survey.get_mut().into_iter().for_each(|survey| *survey = survey.with(grid, sign));
    }

    /// Every change to a grid's voxels or obstacles goes through here.
    #[inline]
    pub(super) fn change_terrain<T>(
        &mut self,
        grid: GridId,
        change: impl FnOnce(&mut Grid) -> T,
    ) -> Option<T> {
        let others = self.survey.get().zip(self.grid(grid)).map(|(all, live)| all.with(live, -1));
        let live = self.grid_mut(grid)?;
        let result = change(live);
        if let Some(others) = others {
            self.survey = others.with(live, 1).into();
        }
        Some(result)
    }
}
