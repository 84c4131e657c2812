//! Bevy 0.20 plugins that keep a [`VoxelWorld`](crate::VoxelWorld) in step with entities.
//!
//! Start with the one in [`spatial`], which allows ids of your own, rollback, a fixed timestep, 2D and
//! several worlds. The one here has no such choices.
//!
//! Add [`GridForgePlugin`], give the [`TrackedWorld`] resource a grid, and mark entities with
//! [`Tracked`]. Any system can then scan through `Res<TrackedWorld>`, and [`ToEntity`] leads from a
//! hit back to its entity. What the world refuses is reported as [`PlacementRefused`].
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_transform::prelude::*;
//! use gridforge::bevy::*;
//! use gridforge::prelude::*;
//!
//! fn set_up(mut commands: Commands, mut world: ResMut<TrackedWorld>) -> Result {
//!     world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [64.0, 0.0, 64.0]))?;
//!     commands.spawn((Tracked::in_group(1), Transform::from_xyz(3.0, 0.0, 4.0)));
//!     commands.spawn((Tracked::in_group(1), Transform::from_xyz(30.0, 0.0, 4.0)));
//!     Ok(())
//! }
//!
//! fn explode(mut commands: Commands, world: Res<TrackedWorld>) {
//!     for hit in world.scan_radius(Vec3::ZERO, 8.0).groups([1]) {
//!         commands.entity(hit.entity()).despawn();
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((TransformPlugin, GridForgePlugin::default()))
//!     .add_systems(Startup, set_up)
//!     .add_systems(Update, explode)
//!     .update();
//! assert_eq!(app.world().resource::<TrackedWorld>().occupants().len(), 1);
//! ```

pub mod crowds;
mod entity;
mod plugin;
mod refusal;
pub mod spatial;
mod sync;
mod tracked;
mod world;

pub use entity::ToEntity;
pub use plugin::{GridForgePlugin, GridForgeSystems};
pub use refusal::PlacementRefused;
pub use tracked::Tracked;
pub use world::TrackedWorld;
