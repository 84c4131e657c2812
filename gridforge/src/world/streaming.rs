//! Taking a grid out of a world with all that is in it, and putting it into one.
//!
//! A taken grid is the only grid of a small world of its own. So taking and putting are one
//! operation, and its snapshot is that of a world.

use std::fmt;

use gridforge_core::internal::{GridEditing, GridState};
use gridforge_partition::internal::ProviderPersistence;
use gridforge_scan::internal::{residents, transfer_occupants};
use gridforge_trace::internal::BlockersPersistence;

use crate::{
    Aabb, Body, GlobalId, Grid, GridError, GridId, Occupant, Vec3, VoxelOccupant, VoxelWorld,
};

/// A grid that is in no world, with its voxels, obstacles, partitions and occupants.
///
/// ```
/// # use gridforge::prelude::*;
/// let (mut here, mut there): (VoxelWorld, VoxelWorld) = Default::default();
/// let chunk = here.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// here.register(Occupant::new(7, [4.0; 3]))?;
///
/// let contents = here.take_grid(chunk).unwrap();
/// assert_eq!((here.occupants().len(), contents.occupants().len()), (0, 1));
/// assert_eq!(contents.body(7), Some(gridforge::Body::POINT));
///
/// let chunk = there.put_grid(contents)?;
/// assert_eq!(there.home(7).unwrap().grid(), chunk);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct GridContents<O = Occupant> {
    /// It has one grid and no blockers.
    pub(crate) world: Box<VoxelWorld<O>>,
}

impl<O> GridContents<O> {
    fn grid(&self) -> &Grid {
        self.world.grids().next().expect("contents have a grid")
    }

    /// The box around the grid, which is where it goes when it is put.
    pub fn bounds(&self) -> Aabb {
        self.grid().bounds()
    }

    /// The occupants whose home is in it.
    pub fn occupants(&self) -> impl ExactSizeIterator<Item = &O> + Clone {
        self.world.occupants()
    }

    /// An occupant's body, which [`remove_occupant`](Self::remove_occupant) does not hand back.
    pub fn body(&self, id: impl Into<GlobalId>) -> Option<Body> {
        self.world.body(id)
    }

    /// Takes an occupant out, such as one whose id has been given to another meanwhile.
    pub fn remove_occupant(&mut self, id: impl Into<GlobalId>) -> Option<O> {
        self.world.deregister(id)
    }
}

impl<O> fmt::Debug for GridContents<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GridContents")
            .field("bounds", &self.bounds())
            .field("occupants", &self.occupants().len())
            .finish_non_exhaustive()
    }
}

/// Why a grid could not be put into a world. The world is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PutGridError {
    /// Its place is taken, it does not fit the world's wrap, or it would take the world's blockers over a limit.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// The world has an occupant with the id of one in the grid.
    #[error("the grid has an occupant with id {id}, but so has the world")]
    DuplicateId {
        /// The lowest such id.
        id: GlobalId,
    },
}

/// A refused grid, handed back.
#[non_exhaustive]
pub struct GridRejected<O = Occupant> {
    /// The grid and all that is in it, unchanged.
    pub contents: GridContents<O>,
    /// Why it was refused.
    pub reason: PutGridError,
}

gridforge_core::impl_rejection!(GridRejected, PutGridError);

/// # Streaming
impl<O> VoxelWorld<O> {
    /// Removes a grid and loses nothing of it, or returns `None` if it is not in the world.
    ///
    /// The contents have its voxels, obstacles and partitions, and the occupants whose home was there,
    /// with their bodies and their registrations in it. Registrations that cross its border end, and
    /// blockers stay with the world. The events are those of [`remove_grid`](Self::remove_grid), but
    /// no partition callback runs.
    #[must_use = "to drop a grid and run its callbacks, use `remove_grid`"]
    pub fn take_grid(&mut self, grid: GridId) -> Option<GridContents<O>> {
        let _span = tracing::trace_span!("take_grid").entered();
        let mut world = Box::new(Self::with_identity(0));
        self.transfer_grid(grid, &mut world).ok().map(|_| GridContents { world })
    }

    /// Adds a grid that was [taken](Self::take_grid) from this world or another, at the same place and
    /// with new handles.
    ///
    /// This world's blockers apply to it. Its occupants enter by ascending id, even where that is now
    /// blocked. Of the partitions' callbacks only `set_parent_index` runs, once all is in place.
    ///
    /// A hex grid lines up with this world's, which can shift it by a rounding error. An occupant on the
    /// very edge of its hex is then moved as little, to stay in it. So is one on a wrapped edge's maximum.
    ///
    /// # Errors
    ///
    /// Hands the contents back if the grid overlaps another, does not fit the wrap or would take the blockers over a limit,
    /// or an occupant's id is taken.
    pub fn put_grid(&mut self, mut contents: GridContents<O>) -> Result<GridId, GridRejected<O>>
    where
        O: VoxelOccupant,
    {
        let _span = tracing::trace_span!("put_grid").entered();
        match contents.world.transfer_grid(contents.grid().id(), self) {
            Ok((grid, shifted)) => {
                // They are indexed there already, so there is nothing to refuse.
                shifted.into_iter().for_each(|(id, position)| _ = self.move_to(id, position));
                self.partitions.set_parent_indices(grid);
                Ok(grid)
            }
            Err(reason) => Err(GridRejected { contents, reason }),
        }
    }

    /// Moves a grid to another world. All that can be refused comes before the first change to this one.
    /// Returns its new handle, and the occupants that it has shifted.
    fn transfer_grid(
        &mut self,
        grid: GridId,
        to: &mut Self,
    ) -> Result<(GridId, Vec<(GlobalId, Vec3)>), PutGridError> {
        let state = GridState::of(self.grid(grid).ok_or(GridError::NoSuchGrid { grid })?);
        let residents = residents(&self.occupants, grid);
        let copy = to.grids.plan_saved_grid(&state)?;
        if let Some(id) = residents.into_iter().find(|&id| to.occupant(id).is_some()) {
            return Err(PutGridError::DuplicateId { id });
        }
        let new = to.blockers.add_planned(&mut to.grids, copy)?;

        let copy = to.grids.grid(new).expect("it was just added");
        let shifted =
            transfer_occupants((&mut self.occupants, grid), (&mut to.occupants, copy), &to.grids);
        self.partitions.transfer_values(grid, &mut to.partitions, new);
        self.blockers.remove_grid(&mut self.grids, grid);
        Ok((new, shifted))
    }
}
