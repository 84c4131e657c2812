//! The differences between the entities and the occupants.

use bevy_ecs::prelude::*;
use gridforge_scan::internal::ManagerPersistence;

use super::Host;
use super::members::{Member, Members};
use crate::bevy::PlacementRefused;
use crate::{Body, GlobalId, Occupant, OccupantError, VoxelWorld};

/// When one occupant in so many has moved, a pass over all is faster than a call for each.
const CROWD: usize = 8;

/// The work of one run, kept for its memory.
#[derive(Default)]
pub(in crate::bevy) struct Changes {
    /// In the order of the occupants.
    holders: Vec<Option<Entity>>,
    /// The other way, by an entity's index. It is empty unless both are known to be current.
    ordinals: Vec<u32>,
    /// A bit for each occupant that may differ from its entity.
    suspects: Vec<u64>,
    gone: Vec<GlobalId>,
    resized: Vec<Member>,
    moved: Vec<Member>,
    new: Vec<Member>,
    unplaced: Vec<(Entity, GlobalId)>,
    refusals: Vec<PlacementRefused>,
}

impl Changes {
    /// Makes the next [`find`](Self::find) look at every occupant.
    pub(super) fn suspect_all<H: Host>(&mut self, host: &H) {
        self.find_holders(host);
        self.ordinals.clear();
        self.suspects.clear();
        self.suspects.resize(self.holders.len().div_ceil(64), u64::MAX);
    }

    /// The same for those whose entities have changed or were `refused`. Nothing else may have changed.
    pub(super) fn suspect_changed<H: Host>(
        &mut self,
        host: &H,
        members: &Members<H>,
        refused: impl Iterator<Item = Entity>,
    ) {
        if self.ordinals.is_empty() {
            self.find_holders(host);
            for (ordinal, index) in (0..)
                .zip(&self.holders)
                .filter_map(|(nth, it)| Some((nth, it.as_ref()?.index_u32() as usize)))
            {
                self.ordinals.resize(self.ordinals.len().max(index + 1), u32::MAX);
                self.ordinals[index] = ordinal;
            }
        }
        self.suspects.clear();
        self.suspects.resize(self.holders.len().div_ceil(64), 0);
        let mut suspect = |entity: Entity| {
            if let Some(&ordinal) = self.ordinals.get(entity.index_u32() as usize)
                && let Some(word) = self.suspects.get_mut(ordinal as usize / 64)
            {
                *word |= 1 << (ordinal % 64);
            }
        };
        refused.for_each(&mut suspect);
        members.for_each_changed(suspect);
    }

    /// In a loop of their own, the look-ups wait for memory together.
    fn find_holders<H: Host>(&mut self, host: &H) {
        self.holders.clear();
        self.holders.extend(host.world().occupants().map(|occupant| host.holder(occupant.id())));
    }

    /// It marks the resource as changed only if it gives an id to another entity.
    pub(super) fn find<H: Host>(&mut self, host: &mut ResMut<H>, members: &mut Members<H>) {
        let world = host.world();
        for first in (0..self.holders.len()).step_by(64) {
            let mut word = self.suspects[first / 64];
            while let ordinal = first + word.trailing_zeros() as usize
                && word != 0
                && let Some(occupant) = world.occupants().nth(ordinal)
            {
                word &= word - 1;
                match self.holders[ordinal].and_then(|entity| members.get(entity)) {
                    Some(member) if member.occupant.id() == occupant.id() => {
                        self.compare(occupant, world.occupants.body_at(ordinal), member);
                    }
                    _ => self.gone.push(occupant.id()),
                }
            }
        }
        if world.occupants().len() - self.gone.len() < members.count() {
            self.ordinals.clear();
            let is_placed =
                |entity, id| host.holder(id) == Some(entity) && world.occupant(id).is_some();
            self.unplaced.extend(members.ids().filter(|&(entity, id)| !is_placed(entity, id)));
            self.adopt(host, members);
        }
    }

    #[inline]
    fn compare(&mut self, occupant: &Occupant, body: Body, member: Member) {
        if member.occupant != *occupant {
            self.moved.push(member);
        }
        if member.body != body {
            self.resized.push(member);
        }
    }

    /// Finds what the entities without an occupant should get. After a load or a rollback one with
    /// their id is there already, and they take it over as it is.
    fn adopt<H: Host>(&mut self, host: &mut ResMut<H>, members: &mut Members<H>) {
        while let Some((entity, id)) = self.unplaced.pop() {
            let Some(member) = members.get(entity) else { continue };
            if host.holder(id).is_some_and(|other| other != entity && members.id(other) == Some(id))
            {
                self.refusals.push(refusal(member, None, OccupantError::DuplicateId { id }));
            } else if let Some((&occupant, body)) =
                host.world().occupant(id).zip(host.world().body(id))
            {
                host.set_holder(id, Some(entity));
                self.compare(&occupant, body, member);
            } else {
                self.new.push(member);
            }
        }
        self.new.reverse();
        self.gone.retain(|&id| host.holder(id).is_none_or(|entity| members.id(entity) != Some(id)));
    }

    /// Removals, then moves, then registrations: each may free a place for the next.
    pub(super) fn make<H: Host>(&mut self, host: &mut ResMut<H>) {
        for id in self.gone.drain(..) {
            self.ordinals.clear();
            host.world_mut().deregister(id);
            host.set_holder(id, None);
        }
        for member in self.resized.drain(..) {
            if let Err(reason) = host.world_mut().set_body(member.occupant.id(), member.body) {
                self.refusals.push(refusal(member, Some(host.world()), reason));
            }
        }
        if !self.moved.is_empty() {
            self.make_moves(host.world_mut(), H::IS_PORTABLE);
        }
        if H::IS_PORTABLE {
            self.new.sort_by_key(|member| member.occupant.id());
        }
        for member in self.new.drain(..) {
            match host.world_mut().register_with(member.occupant, member.body) {
                Ok(_) => host.set_holder(member.occupant.id(), Some(member.entity)),
                Err(rejected) => self.refusals.push(refusal(member, None, rejected.reason)),
            }
        }
    }

    /// A group changes even if the move is refused.
    fn make_moves(&mut self, world: &mut VoxelWorld, is_portable: bool) {
        if world.grids().any(|grid| grid.voxel_capacity().is_some()) {
            // The first to come gets a voxel's last place.
            if is_portable {
                self.moved.sort_unstable_by_key(|member| member.occupant.id());
            }
        } else if self.moved.len() * CROWD > world.occupants().len() {
            self.move_crowd(world);
        }
        let mut is_last_round = false;
        while !self.moved.is_empty() {
            let waiting = self.moved.len();
            self.moved.retain(|&member| {
                match world.update(member.occupant.id(), |occupant| *occupant = member.occupant) {
                    Ok(()) => return false,
                    // Whoever fills the voxel may be leaving it later in this round.
                    Err(it)
                        if matches!(it.reason, OccupantError::Full { .. }) && !is_last_round =>
                    {
                        return true;
                    }
                    Err(it) => self.refusals.push(refusal(member, Some(world), it.reason)),
                }
                false
            });
            is_last_round = self.moved.len() == waiting;
            // A column on the march clears from its head, which may be at either end of the list.
            self.moved.reverse();
        }
    }

    /// Makes the moves that are listed in the order of the occupants, and leaves the rest and the refused.
    fn move_crowd(&mut self, world: &mut VoxelWorld) {
        let mut made = 0;
        let refused = world.update_all(|occupant| {
            if let Some(member) =
                self.moved.get(made).filter(|it| it.occupant.id() == occupant.id())
            {
                (*occupant, made) = (member.occupant, made + 1);
            }
        });
        let mut refused = refused.into_iter().peekable();
        let mut nth = 0;
        self.moved.retain(|member| {
            nth += 1;
            nth > made || refused.next_if(|&(id, _)| id == member.occupant.id()).is_some()
        });
    }

    pub(super) fn refusals(&mut self) -> impl Iterator<Item = PlacementRefused> {
        self.refusals.drain(..)
    }
}

/// `world` is the one that has its occupant, if any has.
fn refusal(member: Member, world: Option<&VoxelWorld>, reason: OccupantError) -> PlacementRefused {
    let stays_at = world.and_then(|world| Some(world.occupant(member.occupant.id())?.position));
    PlacementRefused { entity: member.entity, position: member.occupant.position, stays_at, reason }
}
