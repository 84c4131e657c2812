use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::TransformSystems;

use super::TrackedWorld;
use super::sync::{Axes, Host, SyncState, sync};

/// Adds the [`TrackedWorld`] resource, the [`PlacementRefused`](super::PlacementRefused) message and the
/// [`GridForgeSystems`] set. Make one with `GridForgePlugin::default()`.
///
/// Prefer [`SpatialPlugin`](super::spatial::SpatialPlugin). This one works with or without Bevy's `TransformPlugin`, and does not add it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GridForgePlugin;

/// Registers, moves and removes the entities of every world.
///
/// It runs in `PostStartup` and, unless a world has a [schedule](super::spatial::SpatialPlugin::in_schedule)
/// of its own, in `PostUpdate`, after transform propagation. Systems in `Update` therefore see the
/// positions of the previous frame; order a system after this set to see the current ones.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GridForgeSystems;

impl Plugin for GridForgePlugin {
    fn build(&self, app: &mut App) {
        install::<TrackedWorld>(app, PostUpdate.intern(), Axes::Xyz);
        #[cfg(feature = "bevy_reflect_0_20")]
        app.register_type::<super::Tracked>().register_type::<super::spatial::SpatialBody>();
    }
}

pub(super) fn install<H: Host + Default>(
    app: &mut App,
    schedule: InternedScheduleLabel,
    axes: Axes,
) {
    app.init_resource::<H>().insert_resource(SyncState::<H>::new(axes)).add_message::<H::Report>();
    for schedule in [PostStartup.intern(), schedule] {
        let system = unfiltered(app.world_mut(), IntoSystem::into_system(sync::<H>));
        app.configure_sets(schedule, GridForgeSystems.after(TransformSystems::Propagate))
            .add_systems(schedule, system.in_set(GridForgeSystems));
    }
}

/// Makes a system's queries now, and so that they see disabled entities.
fn unfiltered<S: System>(world: &mut World, mut system: S) -> S {
    let filters = world
        .get_resource_mut()
        .map(|mut it| std::mem::replace(&mut *it, DefaultQueryFilters::empty()));
    system.initialize(world);
    filters.into_iter().for_each(|it| world.insert_resource(it));
    system
}
