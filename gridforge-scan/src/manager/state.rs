//! The index as plain data, for checksums, snapshots and the Bevy plugins.

use std::collections::BTreeMap;

use glam::Vec3;
use gridforge_core::internal::{Digest, GridIdParts, GridIndexing, GridLookup};
use gridforge_core::{GridWorld, VoxelIndex};

use crate::kernel::{SimdLevel, prefetch};
use crate::store::{Entry, Lane, Owner, Tree};
use crate::{Body, GlobalId, GroupId, OccupantManager};

/// What the index knows of an occupant.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Indexed {
    pub id: GlobalId,
    pub position: Vec3,
    pub group: GroupId,
    pub body: Body,
}

impl<O> OccupantManager<O> {
    pub(super) fn indexed(&self, ordinal: usize) -> Indexed {
        let Entry { id, group, .. } = self.store.entries.homes[ordinal];
        Indexed {
            id,
            position: self.store.position_of(ordinal),
            group,
            body: self.store.entries.body(ordinal),
        }
    }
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
    /// For each grid with registrations, by ascending slot: the level of its root.
    pub root_levels: Vec<u8>,
    /// Places in `registrations`. Splitting the bucket of each, in turn, gives back the buckets that
    /// were split only because of their history.
    pub splits: Vec<u32>,
}

/// What tests need of a manager.
pub trait ManagerTesting {
    /// Runs queries with another instruction set.
    fn use_simd_level(&mut self, level: SimdLevel);

    /// Panics if the index breaks any of its invariants.
    fn assert_well_formed(&self);
}

impl<O> ManagerTesting for OccupantManager<O> {
    fn use_simd_level(&mut self, level: SimdLevel) {
        self.store.simd = level;
    }

    fn assert_well_formed(&self) {
        assert_eq!(self.values.len(), self.store.entries.homes.len());
        self.store.assert_well_formed();
    }
}

/// Checksums and snapshots of the index.
pub trait ManagerPersistence<O>: Sized {
    /// Covers each occupant's id, position, group, body and voxels.
    fn checksum(&self, world: &GridWorld) -> u64;

    /// The index as plain data.
    fn to_state(&self, world: &GridWorld) -> ManagerState;

    /// Rebuilds a manager, or says what makes the state impossible. `values` has one occupant for
    /// each in `state`.
    fn restored(world: &GridWorld, values: Vec<O>, state: ManagerState) -> Result<Self, String>;
}

impl<O> ManagerPersistence<O> for OccupantManager<O> {
    fn checksum(&self, world: &GridWorld) -> u64 {
        let (store, blocks) = (&self.store, self.store.lanes.blocks());
        Digest::sum(world.grids().flat_map(|grid| {
            let (fingerprint, tree) = (grid.fingerprint().get(), store.trees.of_grid(grid.id()));
            tree.into_iter().flat_map(Tree::lanes).map(move |lane| {
                let fact = if blocks.owner(lane).is_home() {
                    let body = store.entries.body(blocks.owner(lane).ordinal());
                    let home = Digest::new(b"home")
                        .floats(blocks.position(lane))
                        .word(blocks.group(lane).into())
                        .mask(body.mask());
                    // In the high half, where no mask is. A point adds nothing, and so keeps its checksum.
                    if body.radius() == 0.0 {
                        home
                    } else {
                        home.word(u64::from(body.radius().to_bits()) << 32)
                    }
                } else {
                    Digest::new(b"also")
                };
                fact.word(blocks.id(lane).get())
                    .word(fingerprint)
                    .integers(store.entry_in(lane).voxel)
            })
        }))
    }

    fn to_state(&self, world: &GridWorld) -> ManagerState {
        let (store, blocks) = (&self.store, self.store.lanes.blocks());
        let describe = |lane: Lane| {
            let entry = store.entry_in(lane);
            RegistrationState {
                occupant: blocks.owner(store.home_lane(lane)).ordinal() as u32,
                is_home: blocks.owner(lane).is_home(),
                grid_slot: store.voxel_of(entry).grid().slot() as u32,
                index: entry.voxel.into(),
                ticket_serial: entry.serial,
            }
        };
        let (mut registrations, mut root_levels, mut splits) =
            (Vec::with_capacity(self.values.len()), Vec::new(), Vec::new());
        for tree in world.grids().filter_map(|grid| store.trees.of_grid(grid.id())) {
            let (before, shape) = (registrations.len() as u32, tree.shape());
            root_levels.push(shape.root_level);
            splits.extend(shape.splits.into_iter().map(|nth| before + nth));
            registrations.extend(tree.lanes().map(describe));
        }
        let occupants = (0..self.values.len()).map(|ordinal| self.indexed(ordinal)).collect();
        ManagerState {
            tickets_issued: store.tickets_issued,
            occupants,
            registrations,
            root_levels,
            splits,
        }
    }

    fn restored(world: &GridWorld, values: Vec<O>, state: ManagerState) -> Result<Self, String> {
        assert_eq!(values.len(), state.occupants.len());
        let mut manager = Self { values, ..Self::new() };
        let store = &mut manager.store;
        store.tickets_issued = state.tickets_issued;
        store.entries.homes.reserve_exact(state.occupants.len());
        store.lanes.reserve(state.registrations.len());
        for &Indexed { id, group, body, .. } in &state.occupants {
            if store.entries.ordinal(id).is_some() {
                return Err(format!("two occupants have id {id}"));
            }
            body.check().map_err(|error| error.to_string())?;
            let owner = store.add_home(Entry { id, group, ..Entry::default() });
            store.entries.set_body(owner.ordinal(), body);
        }

        let mut lengths = BTreeMap::new();
        state
            .registrations
            .iter()
            .for_each(|saved| *lengths.entry(saved.grid_slot).or_insert(0) += 1);
        for (nth, (slot, len)) in lengths.into_iter().enumerate() {
            if let Some(grid) = world.grid_in_slot(slot as usize) {
                store.restore_root(grid, len, state.root_levels.get(nth).copied());
            }
        }

        let mut has_home = vec![false; state.occupants.len()];
        let mut owners = Vec::with_capacity(state.registrations.len());
        for (nth, &saved) in state.registrations.iter().enumerate() {
            // They come in the order of places, which is unrelated to that of the occupants.
            if let Some(later) = state.registrations.get(nth + 8).map(|it| it.occupant as usize) {
                state.occupants.get(later).inspect(|&it| prefetch(it));
                store.entries.homes.get(later).inspect(|&it| prefetch(it));
            }
            let (ordinal, index) = (saved.occupant as usize, saved.index.into());
            let &Indexed { id, mut position, .. } = state
                .occupants
                .get(ordinal)
                .ok_or("a registration names an occupant that is not there")?;
            let grid =
                world.grid_in_slot(saved.grid_slot as usize).filter(|grid| grid.has_voxel(index));
            let grid =
                grid.ok_or_else(|| format!("occupant {id} is in a voxel that does not exist"))?;
            let voxel = grid.handle(index);
            store.check_capacity(grid, index).map_err(|error| error.to_string())?;
            let is_home =
                has_home[ordinal] && store.voxel_of(&store.entries.homes[ordinal]) == voxel;
            if is_home || store.entries.extras.find(id, voxel).is_some() {
                return Err(format!("occupant {id} is in {voxel} twice"));
            }
            let owner = if !saved.is_home {
                position = Vec3::NAN;
                store.add_extra(ordinal, Entry { id, ..Entry::default() }, voxel)
            } else if std::mem::replace(&mut has_home[ordinal], true) {
                return Err(format!("occupant {id} has two homes"));
            } else if grid.geometry().index(position) != Some(index)
                || world.wrapped(position) != position
            {
                return Err(format!("occupant {id} at {position} is outside its home, {voxel}"));
            } else {
                Owner::home(ordinal)
            };
            store.entries[owner].serial = saved.ticket_serial;
            store.place(owner, grid, index, position);
            owners.push(owner);
        }
        if let Some(ordinal) = has_home.iter().position(|&has| !has) {
            return Err(format!("occupant {} has no home", state.occupants[ordinal].id));
        }
        for nth in state.splits {
            store.restore_split(
                *owners
                    .get(nth as usize)
                    .ok_or("a split names a registration that is not there")?,
            );
        }
        Ok(manager)
    }
}

/// What a pass over all occupants reads without looking up their ids.
pub trait ManagerBodies {
    /// In the order of `occupants`.
    fn bodies(&self) -> impl Iterator<Item = Body>;
}

impl<O> ManagerBodies for OccupantManager<O> {
    fn bodies(&self) -> impl Iterator<Item = Body> {
        (0..self.values.len()).map(|ordinal| self.store.entries.body(ordinal))
    }
}
