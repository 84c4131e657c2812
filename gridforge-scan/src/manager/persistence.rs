//! The index as plain data, for checksums, snapshots and the Bevy plugins.

use glam::Vec3;
use gridforge_core::internal::{Digest, GridIdParts, GridIndexing, GridLookup};
use gridforge_core::{GridWorld, VoxelIndex, WorldVoxelIndex};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::kernel::SimdLevel;
use crate::rows::{PackedRows, RowsSnapshot, Slack};
use crate::store::{Entry, Extra, Store};
use crate::{Body, GlobalId, GroupId, OccupantError, OccupantManager};

/// What the index knows of an occupant.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct IndexedOccupant {
    pub id: GlobalId,
    pub position: Vec3,
    pub group: GroupId,
    pub body: Body,
}

impl IndexedOccupant {
    pub(super) fn of(store: &Store, ordinal: usize) -> Self {
        let Entry { id, position, group, .. } = store.entries[ordinal];
        Self { id, position, group, body: store.body(ordinal) }
    }

    #[inline]
    pub(super) fn to_entry(self, serial: u32) -> Entry {
        Entry { serial, ..Entry::new(self.id, self.position, self.group, self.body.radius()) }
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
    pub occupants: Vec<IndexedOccupant>,
    /// The homes in the order of hits, and then the others.
    pub registrations: Vec<RegistrationState>,
    /// Without a shape, or with one that cannot be theirs, the occupants are sorted anew.
    pub shape: Option<RowsSnapshot>,
    /// The largest radius that counts as small.
    pub small_limit: f32,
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
        assert_eq!(self.values.len(), self.store.entries.len());
        self.store.assert_well_formed();
    }
}

/// Reading the whole index, and making it again.
pub trait ManagerPersistence<O>: Sized {
    /// The body of the occupant at a place in `occupants()`.
    fn body_at(&self, ordinal: usize) -> Body;

    /// Covers each occupant's id, position, group, body and voxels.
    fn checksum(&self, world: &GridWorld) -> u64;

    /// The index as plain data.
    fn to_state(&self, world: &GridWorld) -> ManagerState;

    /// Rebuilds a manager, or says what makes the state impossible. `values` has one occupant for
    /// each in `state`.
    fn restored(world: &GridWorld, values: Vec<O>, state: ManagerState) -> Result<Self, String>;
}

impl<O> ManagerPersistence<O> for OccupantManager<O> {
    #[inline]
    fn body_at(&self, ordinal: usize) -> Body {
        self.store.body(ordinal)
    }

    fn checksum(&self, world: &GridWorld) -> u64 {
        let store = &self.store;
        let mut fingerprints = SmallVec::<[u64; 16]>::new();
        for grid in world.grids() {
            let slot = grid.id().slot();
            let len = fingerprints.len().max(slot + 1);
            fingerprints.resize(len, 0);
            fingerprints[slot] = grid.fingerprint().get();
        }
        let registration = |fact: Digest, id: GlobalId, voxel: WorldVoxelIndex| {
            let fingerprint = fingerprints[world.grid(voxel.grid())?.id().slot()];
            Some(fact.word(id.get()).word(fingerprint).integers(voxel.index().into()))
        };
        let homes = (0..store.entries.len()).filter_map(|ordinal| {
            let IndexedOccupant { id, position, group, body } = IndexedOccupant::of(store, ordinal);
            let mut fact =
                Digest::new(b"home").floats(position).word(group.into()).mask(body.mask());
            // The radius goes in the high half of a word, so that it cannot be confused with a
            // mask. A point adds nothing, so the checksums of worlds without bodies do not depend
            // on this.
            if body.radius() != 0.0 {
                fact = fact.word(u64::from(body.radius().to_bits()) << 32);
            }
            registration(fact, id, store.homes[ordinal])
        });
        let extras = extras(store, world)
            .filter_map(|it| registration(Digest::new(b"also"), it.id, it.voxel));
        Digest::sum(homes.chain(extras))
    }

    fn to_state(&self, world: &GridWorld) -> ManagerState {
        let store = &self.store;
        let describe = |ordinal: usize, voxel: WorldVoxelIndex, ticket_serial| RegistrationState {
            occupant: ordinal as u32,
            is_home: voxel == store.homes[ordinal],
            grid_slot: voxel.grid().slot() as u32,
            index: voxel.index(),
            ticket_serial,
        };
        let mut ordinals = Vec::with_capacity(store.entries.len());
        store.rows.ordinals().for_each(|ordinal| ordinals.push(ordinal as u32));
        let is_live = |home: &WorldVoxelIndex| world.grid(home.grid()).is_some();
        if !store.homes.iter().all(is_live) {
            ordinals.retain(|&ordinal| is_live(&store.homes[ordinal as usize]));
        }
        // In a loop without branches, the cache misses overlap.
        let mut registrations = Vec::with_capacity(ordinals.len() + store.extras.len());
        registrations.extend(ordinals.into_iter().map(|ordinal| {
            let ordinal = ordinal as usize;
            describe(ordinal, store.homes[ordinal], store.entries[ordinal].serial)
        }));
        registrations.extend(extras(store, world).map(|extra| {
            describe(store.ordinal(extra.id).expect("it has a home"), extra.voxel, extra.serial)
        }));
        ManagerState {
            tickets_issued: store.tickets_issued,
            occupants: (0..self.values.len())
                .map(|ordinal| IndexedOccupant::of(store, ordinal))
                .collect(),
            registrations,
            shape: store.rows.shape(),
            small_limit: store.sizes.limit(),
        }
    }

    fn restored(world: &GridWorld, values: Vec<O>, state: ManagerState) -> Result<Self, String> {
        assert_eq!(values.len(), state.occupants.len());
        let mut manager = Self { values, ..Self::new() };
        let store = &mut manager.store;
        store.tickets_issued = state.tickets_issued;
        let small_limit =
            Some(state.small_limit).filter(|&limit| Body::ball(limit).check().is_ok());
        // Without a saved shape, the sort below chooses the limit. Until then all bodies count as
        // small.
        let shape = state.shape.as_ref().filter(|_| small_limit.is_some());
        store.sizes.set_limit(
            shape.and(small_limit).map_or(f32::MAX, f32::abs),
            &mut [],
            |_, _| (),
        );

        let Registrations { homes, order, extras } = Registrations::check(world, &state)?;
        store.entries.reserve_exact(homes.len());
        store.homes.reserve_exact(homes.len());
        for (&indexed, home) in state.occupants.iter().zip(homes) {
            let IndexedOccupant { id, position, body, .. } = indexed;
            if store.ordinal(id).is_some() {
                return Err(format!("two occupants have id {id}"));
            }
            body.check().map_err(|error| error.to_string())?;
            let (home, serial) = home.ok_or_else(|| format!("occupant {id} has no home"))?;
            let index = world.grid(home.grid()).and_then(|grid| grid.geometry().index(position));
            if index != Some(home.index().into()) || world.wrapped(position) != position {
                return Err(format!("occupant {id} at {position} is outside its home, {home}"));
            }
            store.add_outside_rows(indexed.to_entry(serial), body.mask(), home, world);
        }
        for (ordinal, extra) in extras {
            if store.registration(ordinal, extra.voxel).is_some() {
                return Err(format!("occupant {} is in {} twice", extra.id, extra.voxel));
            }
            store.add_extra(ordinal, extra);
        }
        match shape.and_then(|shape| PackedRows::restored(&store.entries, shape, &order)) {
            Some(rows) => store.rows = rows,
            None => store.sort(Slack::Tight),
        }
        Ok(manager)
    }
}

/// The extra registrations in the grids of `world`, each grid's in the order that they were made.
fn extras<'w>(store: &'w Store, world: &'w GridWorld) -> impl Iterator<Item = &'w Extra> {
    world.grids().flat_map(|grid| store.extras.in_grid(grid.id()))
}

/// Saved registrations, each in a voxel that exists and has room.
struct Registrations {
    /// By ordinal, with the serial of its ticket.
    homes: Vec<Option<(WorldVoxelIndex, u32)>>,
    /// The ordinals of those, as they were saved.
    order: Vec<u32>,
    extras: Vec<(usize, Extra)>,
}

impl Registrations {
    fn check(world: &GridWorld, state: &ManagerState) -> Result<Self, String> {
        let len = state.occupants.len();
        let mut all =
            Self { homes: vec![None; len], order: Vec::with_capacity(len), extras: Vec::new() };
        let mut counts = HashMap::new();
        for saved in &state.registrations {
            let ordinal = saved.occupant as usize;
            let occupant = state.occupants.get(ordinal);
            let IndexedOccupant { id, .. } =
                occupant.ok_or("a registration names an occupant that is not there")?;
            let index = saved.index.into();
            let grid =
                world.grid_in_slot(saved.grid_slot as usize).filter(|grid| grid.has_voxel(index));
            let grid =
                grid.ok_or_else(|| format!("occupant {id} is in a voxel that does not exist"))?;
            let voxel = grid.handle(index);
            if let Some(capacity) = grid.voxel_capacity() {
                let count = counts.entry(voxel).or_insert(0);
                if *count == capacity {
                    return Err(OccupantError::Full { voxel, capacity }.to_string());
                }
                *count += 1;
            }
            if !saved.is_home {
                all.extras.push((ordinal, Extra::new(*id, grid, index, saved.ticket_serial)));
            } else if all.homes[ordinal].replace((voxel, saved.ticket_serial)).is_some() {
                return Err(format!("occupant {id} has two homes"));
            } else {
                all.order.push(saved.occupant);
            }
        }
        Ok(all)
    }
}
