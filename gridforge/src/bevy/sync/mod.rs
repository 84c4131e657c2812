//! The system that brings a world's occupants in step with the entities. Both plugins run it.
//!
//! It compares the two, since removal events miss too much: a removed grid, a lifted obstacle, a disabled
//! entity, a rolled-back world, or the frames in which a run condition held the set back. While neither the
//! world nor the set of entities changes, it compares only the entities that have.
//!
//! | File | Job |
//! | --- | --- |
//! | [`census`] | which entities there are |
//! | [`members`], [`hierarchy`] | what each one's occupant should be, and where |
//! | [`changes`] | finding the differences, and making them |

mod census;
mod changes;
mod hierarchy;
mod members;

use std::marker::PhantomData;

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

use self::changes::Changes;
use self::members::Members;
use super::PlacementRefused;
use super::refusal::Refusals;
use crate::{GlobalId, GroupId, VoxelWorld};

/// A resource that holds a world.
pub(super) trait Host: Resource<Mutability = Mutable> {
    /// The component of the entities that are in it.
    type Marker: Component;
    type Report: Message;

    /// Whether ids may be the user's. No outcome then depends on what differs between peers: entities'
    /// bits, their order, and when transforms were last propagated.
    const IS_PORTABLE: bool;

    fn group(marker: &Self::Marker) -> GroupId;

    fn report(refusal: PlacementRefused) -> Self::Report;

    fn world(&self) -> &VoxelWorld;

    fn world_mut(&mut self) -> &mut VoxelWorld;

    /// The entity that was last known to have an id.
    fn holder(&self, id: GlobalId) -> Option<Entity>;

    fn set_holder(&mut self, id: GlobalId, entity: Option<Entity>);

    /// Whether it has holders for ids that are not in the world, as after a grid was removed.
    fn has_leftovers(&self) -> bool {
        false
    }

    fn drop_leftovers(&mut self) {}
}

/// How a translation becomes a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axes {
    Xyz,
    /// A 2D game's x and y are the world's x and z.
    Xy,
}

/// What the plugin keeps for one world. It is not a `Local`, since two schedules share it.
#[derive(Resource)]
pub(super) struct SyncState<H: Send + Sync + 'static> {
    pub axes: Axes,
    refusals: Refusals,
    host: PhantomData<H>,
}

impl<H: Send + Sync> SyncState<H> {
    pub fn new(axes: Axes) -> Self {
        Self { axes, refusals: Refusals::default(), host: PhantomData }
    }
}

pub(super) fn sync<H: Host>(
    mut host: ResMut<H>,
    mut members: Members<H>,
    mut changes: Local<Changes>,
    mut state: ResMut<SyncState<H>>,
    mut messages: MessageWriter<H::Report>,
) {
    let SyncState { axes, refusals, .. } = &mut *state;
    if members.start_run(*axes) && !host.is_changed() {
        changes.suspect_changed(&*host, &members, refusals.entities());
    } else {
        changes.suspect_all(&*host);
    }
    refusals.start_run();
    changes.find(&mut host, &mut members);
    changes.make(&mut host);
    if host.has_leftovers() {
        host.drop_leftovers();
    }
    for refusal in changes.refusals() {
        let refusal = members.in_own_axes(refusal);
        if refusals.note(refusal) {
            messages.write(H::report(refusal));
        }
    }
}

/// Takes a despawned entity out of the scans at once.
pub(super) fn remove<H: Host>(host: Option<Mut<H>>, id: GlobalId, entity: Entity) {
    if let Some(mut host) = host
        && host.holder(id) == Some(entity)
    {
        host.world_mut().deregister(id);
        host.set_holder(id, None);
    }
}
