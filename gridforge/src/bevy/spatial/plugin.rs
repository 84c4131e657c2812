use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use super::SpatialWorld;
use crate::bevy::PlacementRefused;
use crate::bevy::plugin::install;
use crate::bevy::sync::Axes;

/// Adds a [`SpatialWorld`], its [`SpatialRefusal`] message, and a system in
/// [`GridForgeSystems`](crate::bevy::GridForgeSystems) that keeps it in step with its entities.
///
/// It reads only `Transform`, so it needs no propagation before it.
///
/// ```
/// # use bevy_app::prelude::*;
/// # use gridforge::bevy::spatial::*;
/// struct Sky;
///
/// let mut app = App::new();
/// app.add_plugins(SpatialPlugin::new().in_schedule(FixedUpdate));
/// app.add_plugins(SpatialPlugin::new().in_world::<Sky>());
/// app.world_mut().spawn(Spatial::in_group(2).in_world::<Sky>());
/// assert!(app.world().contains_resource::<SpatialWorld<Sky>>());
/// ```
#[must_use]
pub struct SpatialPlugin<W = ()> {
    schedule: InternedScheduleLabel,
    axes: Axes,
    #[cfg(feature = "bevy_reflect_0_20")]
    schema: crate::SnapshotSchema,
    world: PhantomData<fn() -> W>,
}

impl SpatialPlugin {
    /// For a 3D game, running in `PostUpdate`.
    pub fn new() -> Self {
        Self {
            schedule: PostUpdate.intern(),
            axes: Axes::Xyz,
            #[cfg(feature = "bevy_reflect_0_20")]
            schema: crate::SnapshotSchema::new(),
            world: PhantomData,
        }
    }

    /// For a further world, which `W` names.
    pub fn in_world<W>(self) -> SpatialPlugin<W> {
        SpatialPlugin {
            schedule: self.schedule,
            axes: self.axes,
            #[cfg(feature = "bevy_reflect_0_20")]
            schema: self.schema,
            world: PhantomData,
        }
    }
}

impl<W> SpatialPlugin<W> {
    /// Runs in this schedule in place of `PostUpdate`, and still once in `PostStartup`.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// For a 2D game: an entity is at [`flat`](crate::plane::flat)`(translation.xy())`, and its z is
    /// only a drawing order.
    pub fn in_2d(self) -> Self {
        Self { axes: Axes::Xy, ..self }
    }

    /// Names the partition types that the world may hold when it is saved in a scene.
    #[cfg(feature = "bevy_reflect_0_20")]
    pub fn with_schema(self, schema: crate::SnapshotSchema) -> Self {
        Self { schema, ..self }
    }
}

impl<W: 'static> Plugin for SpatialPlugin<W> {
    fn build(&self, app: &mut App) {
        install::<SpatialWorld<W>>(app, self.schedule, self.axes);
        #[cfg(feature = "bevy_reflect_0_20")]
        super::reflection::register::<W>(app, self.schema.clone());
    }
}

impl Default for SpatialPlugin {
    fn default() -> Self {
        Self::new()
    }
}

impl<W> fmt::Debug for SpatialPlugin<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpatialPlugin")
            .field("schedule", &self.schedule)
            .field("axes", &self.axes)
            .finish()
    }
}

/// A [`PlacementRefused`] from one [`SpatialWorld`], which it derefs to.
///
/// Its positions are translations, so in 2D they have the entity's own z.
#[derive(Message)]
pub struct SpatialRefusal<W: 'static = ()>(
    pub(super) PlacementRefused,
    pub(super) PhantomData<fn() -> W>,
);

impl<W> Deref for SpatialRefusal<W> {
    type Target = PlacementRefused;

    fn deref(&self) -> &PlacementRefused {
        &self.0
    }
}

// By hand, since a derive would ask the same of `W`.
impl<W> Clone for SpatialRefusal<W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for SpatialRefusal<W> {}

impl<W> fmt::Debug for SpatialRefusal<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
