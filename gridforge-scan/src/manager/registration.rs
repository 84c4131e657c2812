//! Registering, and the tickets that name registrations.

use std::fmt;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIdParts, GridIndexing, GridLookup, GridWrapping};
use gridforge_core::{Grid, GridWorld, WorldVoxelIndex};

use super::IndexedOccupant;
use super::update_all::{BLOCK_LEN, Marks};
use crate::store::{Extra, push_to_list};
use crate::{Body, GlobalId, OccupantError, OccupantManager, Rejected, VoxelOccupant};

/// Names one registration of an occupant in a voxel. Once that ends, it finds nothing.
///
/// The ticket of an occupant's home follows it from voxel to voxel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ticket {
    id: GlobalId,
    serial: u32,
    world: u32,
}

impl Ticket {
    #[inline]
    fn new(id: GlobalId, serial: u32, voxel: WorldVoxelIndex) -> Self {
        Self { id, serial, world: voxel.grid().identity() }
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ticket({} for {})", self.serial, self.id)
    }
}

/// Where a new occupant was registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Registration {
    /// Its home: the voxel that holds its position.
    pub voxel: WorldVoxelIndex,
    /// The ticket of that registration.
    pub ticket: Ticket,
}

/// The grid and index of a voxel that exists.
pub(super) type GridAndIndex<'w> = (&'w Grid, IVec3);

#[inline(always)]
pub(super) fn find_position(
    world: &GridWorld,
    position: Vec3,
) -> Result<GridAndIndex<'_>, OccupantError> {
    let voxel = world.owner(position).filter(|&(grid, index)| grid.has_voxel(index));
    voxel.ok_or(OccupantError::OutsideGrids { position })
}

/// Returns an occupant's position, wrapped into the period. If wrapping changes it, the occupant is
/// updated too.
#[inline]
pub(super) fn wrap_position(world: &GridWorld, occupant: &mut impl VoxelOccupant) -> Vec3 {
    let position = occupant.position();
    let Some(periods) = world.periods().filter(|it| it.wrapped(position) != position) else {
        return position;
    };
    occupant.set_position(periods.wrapped(position));
    // `set_position` may clamp, round or keep an unwrapped position, so read it back and wrap
    // again.
    periods.wrapped(occupant.position())
}

pub(super) fn find_voxel(
    world: &GridWorld,
    voxel: WorldVoxelIndex,
) -> Result<GridAndIndex<'_>, OccupantError> {
    let view = world.voxel(voxel).ok_or(OccupantError::NoSuchVoxel { voxel })?;
    Ok((view.grid(), voxel.index().into()))
}

impl<O: VoxelOccupant> OccupantManager<O> {
    /// Takes an occupant and registers it in the voxel that holds its position.
    ///
    /// # Errors
    ///
    /// Hands the occupant back if its id is taken, no voxel is there, or the voxel has no vacancy.
    #[inline]
    pub fn register(
        &mut self,
        world: &GridWorld,
        occupant: O,
    ) -> Result<Registration, Rejected<O>> {
        self.register_with(world, occupant, Body::POINT)
    }

    /// Like [`register`](Self::register), with a body other than [`Body::POINT`].
    ///
    /// # Errors
    ///
    /// The same, and if the radius is negative or not finite. Only an obstacle that stops the body takes a voxel's vacancy.
    pub fn register_with(
        &mut self,
        world: &GridWorld,
        occupant: O,
        body: Body,
    ) -> Result<Registration, Rejected<O>> {
        self.check_and_insert(world, occupant, body, |position| find_position(world, position))
    }

    /// Like [`register`](Self::register), but skips the search for the grid.
    ///
    /// # Errors
    ///
    /// Also if `voxel` does not exist, or is not the one that holds the occupant's position.
    pub fn register_at(
        &mut self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
        occupant: O,
    ) -> Result<Registration, Rejected<O>> {
        self.check_and_insert(world, occupant, Body::POINT, |position| {
            let (grid, index) = find_voxel(world, voxel)?;
            let holds = grid.geometry().sure_index(position) == Some(index)
                || world.locate(position) == Some(voxel);
            if holds {
                Ok((grid, index))
            } else {
                Err(OccupantError::WrongVoxel { voxel, position })
            }
        })
    }

    #[inline]
    fn check_and_insert<'w>(
        &mut self,
        world: &GridWorld,
        mut occupant: O,
        body: Body,
        find: impl FnOnce(Vec3) -> Result<GridAndIndex<'w>, OccupantError>,
    ) -> Result<Registration, Rejected<O>> {
        let given = world.periods().map(|_| occupant.position());
        let position = wrap_position(world, &mut occupant);
        let id = occupant.global_id();
        let group = occupant.group_id();
        let home = match self.store.ordinal(id) {
            Some(_) => Err(OccupantError::DuplicateId { id }),
            None => body.check().and_then(|()| find(position)).and_then(|(grid, index)| {
                self.store.check_vacancy(grid, index, body.mask()).map(|()| grid.handle(index))
            }),
        };
        match home {
            Ok(home) => Ok(self.insert(
                world,
                occupant,
                IndexedOccupant { id, position, group, body },
                home,
            )),
            Err(reason) => {
                given.filter(|&given| given != position).inspect(|&it| occupant.set_position(it));
                Err(Rejected { occupant, reason })
            }
        }
    }
}

impl<O> OccupantManager<O> {
    /// Registers an occupant whose id is new, without a look at vacancy.
    #[inline(always)]
    pub(super) fn insert(
        &mut self,
        world: &GridWorld,
        occupant: O,
        indexed: IndexedOccupant,
        voxel: WorldVoxelIndex,
    ) -> Registration {
        let serial = self.store.issue_serial();
        self.store.add(indexed.to_entry(serial), indexed.body.mask(), voxel, world);
        push_to_list(&mut self.values, occupant);
        if self.marks.len() * BLOCK_LEN < self.values.len() {
            self.marks.resize(self.values.len().div_ceil(BLOCK_LEN), Marks::default());
        }
        self.events.entered(indexed.id, voxel);
        Registration { voxel, ticket: Ticket::new(indexed.id, serial, voxel) }
    }

    /// An occupant's body.
    pub fn body(&self, id: impl Into<GlobalId>) -> Option<Body> {
        self.store.ordinal(id.into()).map(|ordinal| self.store.body(ordinal))
    }

    /// Changes an occupant's body. It stays where it is, even if that voxel now stops it.
    ///
    /// # Errors
    ///
    /// If the id is unknown, or the radius is negative or not finite.
    #[inline]
    pub fn set_body(&mut self, id: impl Into<GlobalId>, body: Body) -> Result<(), OccupantError> {
        let ordinal = self.ordinal(id.into())?;
        body.check().map(|()| self.store.set_body(ordinal, body))
    }

    /// Registers an occupant in a voxel besides its home, as for a large building.
    ///
    /// It then counts in that voxel and its scan cell, and shows in a scan of that voxel. The
    /// registration stays put when the occupant moves, and ends if the occupant walks into it.
    ///
    /// # Errors
    ///
    /// If the id or voxel is unknown, the occupant is already there, or there is no vacancy.
    pub fn add_to_voxel(
        &mut self,
        world: &GridWorld,
        id: impl Into<GlobalId>,
        voxel: WorldVoxelIndex,
    ) -> Result<Ticket, OccupantError> {
        let id = id.into();
        let ordinal = self.ordinal(id)?;
        let (grid, index) = find_voxel(world, voxel)?;
        if self.store.registration(ordinal, voxel).is_some() {
            return Err(OccupantError::AlreadyInVoxel { id, voxel });
        }
        self.store.check_vacancy(grid, index, self.store.mask(ordinal))?;
        Ok(self.insert_extra(ordinal, (grid, index)))
    }

    /// Registers an occupant in a voxel that it is not in, without a look at vacancy.
    pub(super) fn insert_extra(
        &mut self,
        ordinal: usize,
        (grid, index): GridAndIndex<'_>,
    ) -> Ticket {
        let extra =
            Extra::new(self.store.entries[ordinal].id, grid, index, self.store.issue_serial());
        self.store.add_extra(ordinal, extra);
        self.events.entered(extra.id, extra.voxel);
        Ticket::new(extra.id, extra.serial, extra.voxel)
    }

    /// An occupant's home: the voxel that held its position when that last changed.
    #[inline]
    pub fn home(&self, id: impl Into<GlobalId>) -> Option<WorldVoxelIndex> {
        self.store.ordinal(id.into()).map(|ordinal| self.store.homes[ordinal])
    }

    /// The voxels that an occupant is registered in: its home, then the others in ascending order.
    pub fn occupied_indices<I: Into<GlobalId>>(
        &self,
        id: I,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'_, O, I> {
        let id = id.into();
        self.home(id).into_iter().chain(self.store.extras.voxels_of(id))
    }

    /// The ticket of an occupant's registration in a voxel.
    pub fn occupancy_ticket(
        &self,
        id: impl Into<GlobalId>,
        voxel: WorldVoxelIndex,
    ) -> Option<Ticket> {
        let id = id.into();
        let serial = self.store.registration(self.store.ordinal(id)?, voxel)?;
        Some(Ticket::new(id, serial, voxel))
    }

    /// The occupant whose registration in `voxel` has this ticket.
    pub fn occupant_by_ticket(
        &self,
        world: &GridWorld,
        voxel: WorldVoxelIndex,
        ticket: Ticket,
    ) -> Option<&O> {
        world.voxel(voxel)?;
        self.occupancy_ticket(ticket.id, voxel).filter(|&current| current == ticket)?;
        self.occupant(ticket.id)
    }

    #[inline]
    pub(super) fn ordinal(&self, id: GlobalId) -> Result<usize, OccupantError> {
        self.store.ordinal(id).ok_or(OccupantError::UnknownId { id })
    }
}
