//! The index as plain data, for checksums and snapshots.

use glam::Vec3;
use gridforge_core::internal::Digest;
use gridforge_core::{GridWorld, VoxelIndex};

use crate::kernel::SimdLevel;
use crate::store::{Entry, LaneRef, Owner};
use crate::{GlobalId, GroupId, OccupantManager};

/// What the index knows of an occupant.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Indexed {
    pub id: GlobalId,
    pub position: Vec3,
    pub group: GroupId,
}

/// One registration of a [`ManagerState`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct RegistrationState {
    /// The occupant's place in `occupants()`.
    pub occupant: u32,
    pub is_home: bool,
    pub grid_slot: u32,
    pub index: VoxelIndex,
    pub ticket_serial: u32,
}

/// Everything that decides how a manager behaves from here on, but for the occupants' own data.
#[derive(Debug)]
pub struct ManagerState {
    /// The serial of the next ticket.
    pub tickets_issued: u32,
    /// In the order of `occupants()`.
    pub occupants: Vec<Indexed>,
    /// In storage order. Placing them in that order gives back the same order of hits.
    pub registrations: Vec<RegistrationState>,
}

#[doc(hidden)]
impl<O> OccupantManager<O> {
    /// Runs queries with another instruction set, for tests that compare them.
    pub fn use_simd_level(&mut self, level: SimdLevel) {
        self.store.level = level;
    }

    /// Covers each occupant's id, position, group and voxels.
    pub fn checksum(&self, world: &GridWorld) -> u64 {
        Digest::sum(world.grids().flat_map(|grid| {
            let fingerprint = grid.fingerprint().get();
            self.store.rows.of_grid(grid.id()).flat_map(|row| row.lanes()).map(move |lane| {
                let fact = if lane.owner().is_home() {
                    Digest::new(b"home").floats(lane.position()).word(lane.group().into())
                } else {
                    Digest::new(b"also")
                };
                fact.word(lane.id().get())
                    .word(fingerprint)
                    .integers(self.store.entries[lane.owner()].index)
            })
        }))
    }

    pub fn to_state(&self, world: &GridWorld) -> ManagerState {
        let store = &self.store;
        let indexed = |lane: LaneRef| Indexed {
            id: lane.id(),
            position: lane.position(),
            group: lane.group(),
        };
        let describe = |lane: LaneRef| {
            let entry = &store.entries[lane.owner()];
            RegistrationState {
                occupant: store.home_of(lane).owner().index() as u32,
                is_home: lane.owner().is_home(),
                grid_slot: store.voxel_of(entry).grid().slot() as u32,
                index: entry.index.into(),
                ticket_serial: entry.serial,
            }
        };
        ManagerState {
            tickets_issued: store.tickets_issued,
            occupants: (0..self.values.len()).map(|slot| indexed(store.home_lane(slot))).collect(),
            registrations: store
                .rows
                .live(world)
                .flat_map(|row| row.lanes())
                .map(describe)
                .collect(),
        }
    }

    /// Rebuilds a manager, or says what makes the state impossible. `values` has one occupant for
    /// each in `state`.
    pub fn from_state(
        world: &GridWorld,
        values: Vec<O>,
        state: ManagerState,
    ) -> Result<Self, String> {
        assert_eq!(values.len(), state.occupants.len());
        let mut manager = Self { values, ..Self::new() };
        let store = &mut manager.store;
        store.tickets_issued = state.tickets_issued;
        for &Indexed { id, group, .. } in &state.occupants {
            if store.entries.slot(id).is_some() {
                return Err(format!("two occupants have id {id}"));
            }
            store.entries.push_home(Entry { id, group, ..Entry::default() });
        }

        let mut homes = vec![None; state.occupants.len()];
        for saved in state.registrations {
            let (slot, index) = (saved.occupant as usize, saved.index.into());
            let &Indexed { id, mut position, .. } = state
                .occupants
                .get(slot)
                .ok_or("a registration names an occupant that is not there")?;
            let grid =
                world.grid_in_slot(saved.grid_slot as usize).filter(|grid| grid.has_voxel(index));
            let grid =
                grid.ok_or_else(|| format!("occupant {id} is in a voxel that does not exist"))?;
            let voxel = grid.handle(index);
            store.check_capacity(grid, index).map_err(|error| error.to_string())?;
            if homes[slot] == Some(voxel) || store.entries.extra(id, voxel).is_some() {
                return Err(format!("occupant {id} is in {voxel} twice"));
            }
            let owner = if !saved.is_home {
                position = Vec3::NAN;
                store.entries.insert_extra(Entry { id, ..Entry::default() }, voxel)
            } else if homes[slot].replace(voxel).is_some() {
                return Err(format!("occupant {id} has two homes"));
            } else if grid.geometry().index(position) != Some(index) {
                return Err(format!("occupant {id} at {position} is outside its home, {voxel}"));
            } else {
                Owner::home(slot)
            };
            store.entries[owner].serial = saved.ticket_serial;
            store.place(owner, grid, index, position);
        }
        match homes.iter().position(Option::is_none) {
            Some(slot) => Err(format!("occupant {} has no home", state.occupants[slot].id)),
            None => Ok(manager),
        }
    }
}
