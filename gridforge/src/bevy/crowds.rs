//! A [`Crowd`] that moves entities.
//!
//! The plugins never write a transform. A system that takes a [`CrowdStep`] does.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_transform::prelude::*;
//! use gridforge::Body;
//! use gridforge::bevy::GridForgeSystems;
//! use gridforge::bevy::crowds::*;
//! use gridforge::bevy::spatial::*;
//! use gridforge::crowd::Intent;
//! use gridforge::prelude::*;
//!
//! #[derive(Component)]
//! struct Goal(Vec3);
//!
//! fn set_up(mut commands: Commands, mut world: ResMut<SpatialWorld>) -> Result {
//!     world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [64.0, 0.0, 64.0]))?;
//!     let soldier = (Spatial::in_group(0), SpatialId(1), SpatialBody::new(Body::ball(0.4)));
//!     commands.spawn((soldier, Transform::from_xyz(5.0, 0.0, 5.0), Goal(Vec3::new(8.0, 0.0, 9.0))));
//!     Ok(())
//! }
//!
//! fn march(mut crowd: CrowdStep, goals: Query<&Goal>) {
//!     crowd.step(|entity, _| goals.get(entity).map_or(Intent::IDLE, |goal| Intent::toward(goal.0, 0.2)));
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(SpatialPlugin::new())
//!     .init_resource::<SpatialCrowd>()
//!     .add_systems(Startup, set_up)
//!     .add_systems(PostUpdate, march.after(GridForgeSystems));
//! (0..50).for_each(|_| app.update());
//! assert!(app.world().resource::<SpatialCrowd>().has_arrived(1));
//! ```

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_transform::prelude::*;

use super::spatial::SpatialWorld;
use super::sync::{Axes, SyncState};
use crate::crowd::{Crowd, Intent};
use crate::plane::Vec3Swizzles;
use crate::{Occupant, Vec3};

/// The resource that holds the [`Crowd`] of a [`SpatialWorld`], which it derefs to.
///
/// Add it with `init_resource`, and roll it back with the world.
#[derive(Resource)]
pub struct SpatialCrowd<W: 'static = ()>(Crowd, PhantomData<fn() -> W>);

/// A system parameter that steps a [`SpatialCrowd`], and writes its moves to the entities' transforms.
///
/// Order the system after [`GridForgeSystems`](super::GridForgeSystems), so that the crowd starts from the
/// transforms as they are. The system can have no other access to those or to the two resources. An entity under
/// one that a disabling component of your own hides stays where it is.
#[derive(SystemParam)]
pub struct CrowdStep<'w, 's, W: 'static = ()> {
    world: ResMut<'w, SpatialWorld<W>>,
    crowd: ResMut<'w, SpatialCrowd<W>>,
    state: Res<'w, SyncState<SpatialWorld<W>>>,
    transforms: Query<'w, 's, &'static mut Transform, Allow<Disabled>>,
    parents: Query<'w, 's, Option<&'static ChildOf>, Allow<Disabled>>,
    entities: Local<'s, Vec<Option<Entity>>>,
    /// Those that have moved: how many ancestors each has, and where it is.
    moved: Local<'s, Vec<(usize, Entity, Vec3)>>,
}

impl<W> CrowdStep<'_, '_, W> {
    /// Like [`Crowd::step`]. `intent` also gets each occupant's entity.
    pub fn step<'f>(&mut self, mut intent: impl FnMut(Entity, &Occupant) -> Intent<'f>) {
        self.entities.clear();
        self.entities.extend(self.world.occupants().map(|it| self.world.entity(it.id())));
        let mut entities = self.entities.iter();
        self.crowd.step(&mut self.world, |unit| {
            entities.next().copied().flatten().map_or(Intent::HOLD, |entity| intent(entity, unit))
        });

        let mut moved = std::mem::take(&mut *self.moved);
        for (unit, &entity) in self.world.occupants().zip(&*self.entities) {
            let Some(entity) = entity else { continue };
            let depth = self.ancestors(entity).count();
            // A child has to make up for its parent's move.
            if depth > 0 || self.crowd.velocity(unit.id()) != Some(Vec3::ZERO) {
                moved.push((depth, entity, unit.position));
            }
        }
        moved.sort_unstable_by_key(|it| it.0);
        moved.drain(..).for_each(|(_, entity, position)| self.place(entity, position));
        *self.moved = moved;
    }

    /// The world, for making fields.
    pub fn world(&self) -> &SpatialWorld<W> {
        &self.world
    }

    /// The crowd, for asking how its units fare.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// It ends even in a cycle.
    fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let parent = |&child: &Entity| self.parents.get(child).ok()?.map(ChildOf::parent);
        let first = parent(&entity);
        std::iter::successors(first, parent)
            .take(first.map_or(0, |_| self.parents.iter().size_hint().1.unwrap_or(0)))
    }

    fn place(&mut self, entity: Entity, position: Vec3) {
        if !self.ancestors(entity).all(|it| self.parents.contains(it)) {
            return;
        }
        let above = self.ancestors(entity).filter_map(|it| self.transforms.get(it).ok());
        let frame = above.map(Transform::compute_affine).reduce(|below, above| above * below);
        let Ok(mut transform) = self.transforms.get_mut(entity) else { return };
        let old =
            frame.map_or(transform.translation, |it| it.transform_point3(transform.translation));
        let new = if self.state.axes == Axes::Xy { position.xz().extend(old.z) } else { position };
        let local = frame.map_or(new, |it| it.inverse().transform_point3(new));
        // A parent with a scale of 0 leaves no way there.
        if new != old && local.is_finite() {
            transform.translation = local;
        }
    }
}

impl<W> Deref for SpatialCrowd<W> {
    type Target = Crowd;

    fn deref(&self) -> &Crowd {
        &self.0
    }
}

impl<W> DerefMut for SpatialCrowd<W> {
    fn deref_mut(&mut self) -> &mut Crowd {
        &mut self.0
    }
}

// By hand, since a derive would ask the same of `W`.
impl<W> Default for SpatialCrowd<W> {
    fn default() -> Self {
        Self(Crowd::new(), PhantomData)
    }
}

impl<W> Clone for SpatialCrowd<W> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<W> fmt::Debug for SpatialCrowd<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpatialCrowd").field(&self.0).finish()
    }
}

impl<W> fmt::Debug for CrowdStep<'_, '_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CrowdStep").finish_non_exhaustive()
    }
}
