use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::TransformSystems;

use super::TrackedWorld;
use super::refusal::Refusals;
use super::sync::{Axes, Host, sync};

/// Adds the [`TrackedWorld`] resource, the [`PlacementRefused`](super::PlacementRefused) message and the
/// [`GridForgeSystems`] set. Make one with `GridForgePlugin::default()`.
///
/// It works with or without Bevy's `TransformPlugin`, and does not add it.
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
    app.init_resource::<H>().init_resource::<Refusals<H>>().add_message::<H::Report>();
    for schedule in [PostStartup.intern(), schedule] {
        app.configure_sets(schedule, GridForgeSystems.after(TransformSystems::Propagate))
            .add_systems(schedule, sync::<H>.with_input(axes).in_set(GridForgeSystems));
    }
}
