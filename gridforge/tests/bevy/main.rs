//! The Bevy plugins in a real `App`.
//!
//! With `--features bevy_ecs/multi_threaded`, as `.ci/tests` gives, every schedule here runs on threads.

mod changes;
mod crowds;
mod hierarchy;
mod rollback;
#[cfg(feature = "bevy_reflect_0_20")]
mod scenes;
mod spatial;
mod tracked;

use bevy_app::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use gridforge::Body;
use gridforge::bevy::spatial::*;
use gridforge::bevy::*;
use gridforge::prelude::*;
use rstest::rstest;

/// This does not compile if a name has two meanings among the preludes.
#[deny(ambiguous_glob_reexports)]
pub mod preludes_do_not_clash {
    pub use bevy_app::prelude::*;
    pub use bevy_ecs::prelude::*;
    pub use bevy_transform::prelude::*;
    pub use gridforge::bevy::crowds::*;
    pub use gridforge::bevy::spatial::*;
    pub use gridforge::bevy::*;
    pub use gridforge::game::*;
    pub use gridforge::plane::*;
}

/// A row of voxels along X.
fn lane() -> GridConfiguration {
    GridConfiguration::new(Vec3::ZERO, [32.0, 0.0, 0.0])
}

fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

fn app_with<W: 'static>(plugin: SpatialPlugin<W>, grid: GridConfiguration) -> App {
    let mut app = App::new();
    app.add_plugins(plugin).world_mut().resource_mut::<SpatialWorld<W>>().add_grid(grid).unwrap();
    app
}

fn spatial(app: &App) -> &SpatialWorld {
    app.world().resource()
}

/// Runs a frame and returns a world's reports.
fn frame<W: 'static>(app: &mut App) -> Vec<PlacementRefused> {
    app.update();
    app.world_mut().resource_mut::<Messages<SpatialRefusal<W>>>().drain().map(|it| *it).collect()
}
