//! The plugin with choices: ids of your own, a schedule, 2D, and any number of worlds.
//!
//! It follows entities as [`GridForgePlugin`](super::GridForgePlugin) does. But given a [`SpatialId`] on
//! each, its checksums and ties are the same on every peer and after a rollback, and a loaded world finds
//! its entities again.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_transform::prelude::*;
//! use gridforge::Body;
//! use gridforge::bevy::spatial::*;
//! use gridforge::plane::*;
//! use gridforge::prelude::*;
//!
//! fn set_up(mut commands: Commands, mut world: ResMut<SpatialWorld>) -> Result {
//!     world.add_grid(GridConfiguration::new(flat([0.0, 0.0]), flat([64.0, 64.0])))?;
//!     let ogre = (Spatial::in_group(1), SpatialId(7), SpatialBody::new(Body::ball(3.0)));
//!     commands.spawn((ogre, Transform::from_xyz(10.0, 20.0, 99.0)));
//!     Ok(())
//! }
//!
//! fn explode(mut commands: Commands, world: Res<SpatialWorld>) {
//!     let caught = world.scan_radius(flat([14.0, 20.0]), 1.0).touching().into_iter();
//!     for entity in caught.filter_map(|hit| world.entity(hit.id())) {
//!         commands.entity(entity).despawn();
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(SpatialPlugin::new().in_2d())
//!     .add_systems(Startup, set_up)
//!     .add_systems(Update, explode)
//!     .update();
//! assert_eq!(app.world().resource::<SpatialWorld>().occupants().len(), 0);
//! ```
//!
//! A type's `W` is any type of yours that names a world. With one world, leave it out.

mod components;
mod plugin;
#[cfg(feature = "bevy_reflect_0_20")]
mod reflection;
mod world;

pub use components::{Spatial, SpatialBody, SpatialId};
pub use plugin::{SpatialPlugin, SpatialRefusal};
pub use world::SpatialWorld;
