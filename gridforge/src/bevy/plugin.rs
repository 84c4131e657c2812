use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;

use super::refusal::Refusals;
use super::sync::sync;
use super::{PlacementRefused, TrackedWorld};

/// Adds the [`TrackedWorld`] resource, the [`PlacementRefused`] message and the
/// [`GridForgeSystems`] set. Make one with `GridForgePlugin::default()`.
///
/// It works with or without Bevy's `TransformPlugin`, and does not add it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GridForgePlugin;

/// Registers, moves and removes [`Tracked`](super::Tracked) entities.
///
/// It runs in `PostStartup` and `PostUpdate`, after transform propagation. Systems in `Update`
/// therefore see the world as of the previous frame; order a system after this set to see the
/// current one.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GridForgeSystems;

impl Plugin for GridForgePlugin {
    fn build(&self, app: &mut App) {
        let systems = || sync.in_set(GridForgeSystems);
        let set = || GridForgeSystems.after(TransformSystems::Propagate);
        app.init_resource::<TrackedWorld>()
            .init_resource::<Refusals>()
            .add_message::<PlacementRefused>()
            .configure_sets(PostStartup, set())
            .configure_sets(PostUpdate, set())
            .add_systems(PostStartup, systems())
            .add_systems(PostUpdate, systems());
    }
}
