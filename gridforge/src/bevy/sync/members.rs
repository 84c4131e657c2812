//! A world's entities, seen as the occupants that they should be.

use bevy_ecs::archetype::Archetype;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use bevy_transform::prelude::*;

use super::hierarchy::Hierarchy;
use super::{Axes, Host};
use crate::bevy::PlacementRefused;
use crate::bevy::spatial::{SpatialBody, SpatialId};
use crate::plane::{Vec3Swizzles, flat};
use crate::{Body, GlobalId, Occupant};

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub entity: Entity,
    pub occupant: Occupant,
    pub body: Body,
}

type Components<M> = (
    Ref<'static, M>,
    Option<Ref<'static, SpatialId>>,
    Option<Ref<'static, SpatialBody>>,
    Ref<'static, Transform>,
    Ref<'static, GlobalTransform>,
    Option<Ref<'static, ChildOf>>,
);

#[derive(SystemParam)]
pub(in crate::bevy) struct Members<'w, 's, H: Host> {
    components: Query<'w, 's, (&'static Archetype, Components<<H as Host>::Marker>)>,
    tables: Query<'w, 's, (Entity, Components<<H as Host>::Marker>)>,
    hierarchy: Hierarchy<'w, 's>,
    ticks: SystemChangeTick,
    is_2d: Local<'s, bool>,
}

fn id_of<H: Host>(entity: Entity, own: Option<&SpatialId>) -> GlobalId {
    SpatialId::or_bits(own.filter(|_| H::IS_PORTABLE), entity)
}

impl<H: Host> Members<'_, '_, H> {
    /// Returns whether they are those of the last run, each with the same set of components.
    pub(super) fn start_run(&mut self, axes: Axes) -> bool {
        *self.is_2d = axes == Axes::Xy;
        self.hierarchy.forget();
        self.hierarchy.census.take::<H::Marker>()
    }

    pub(super) fn count(&self) -> usize {
        self.hierarchy.census.members().len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = (Entity, GlobalId)> {
        self.hierarchy
            .census
            .members()
            .iter()
            .filter_map(|&entity| Some((entity, self.id(entity)?)))
    }

    pub(super) fn id(&self, entity: Entity) -> Option<GlobalId> {
        let (archetype, (_, own, ..)) = self.components.get(entity).ok()?;
        self.hierarchy.census.admits(archetype).then(|| id_of::<H>(entity, own.as_deref()))
    }

    /// Calls `f` for each that may have changed since the last run, for some more than once.
    pub(super) fn for_each_changed(&self, mut f: impl FnMut(Entity)) {
        let is_new = |tick: &Tick| tick.is_newer_than(self.ticks.last_run(), self.ticks.this_run());
        let tables = self.tables.contiguous_iter().expect("all of these are stored in tables");
        for (entities, (marker, id, body, local, global, parent)) in tables {
            // A child moves with any of its ancestors.
            if parent.is_some() {
                entities.iter().copied().for_each(&mut f);
                continue;
            }
            let columns = [
                Some(marker.changed_ticks_slice()),
                id.map(|it| it.changed_ticks_slice()),
                body.map(|it| it.changed_ticks_slice()),
                Some(local.changed_ticks_slice()),
                (!H::IS_PORTABLE).then(|| global.changed_ticks_slice()),
            ];
            for ticks in columns.into_iter().flatten() {
                for (entities, ticks) in entities.chunks(64).zip(ticks.chunks(64)) {
                    // Without a branch, the usual case of no change is tested many at a time.
                    if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                        entities
                            .iter()
                            .zip(ticks)
                            .filter(|it| is_new(it.1))
                            .for_each(|it| f(*it.0));
                    }
                }
            }
        }
    }

    #[inline]
    pub(super) fn get(&mut self, entity: Entity) -> Option<Member> {
        let (archetype, (marker, id, body, local, global, parent)) =
            self.components.get(entity).ok()?;
        if !self.hierarchy.census.admits(archetype) {
            return None;
        }
        let global = Some(global).filter(|_| !H::IS_PORTABLE);
        let translation = self.hierarchy.translation(local, global, parent);
        let position = if *self.is_2d { flat(translation.xy()) } else { translation };
        let occupant = Occupant::new(id_of::<H>(entity, id.as_deref()), position)
            .with_group(H::group(&marker));
        Some(Member { entity, occupant, body: body.map_or(Body::POINT, |body| body.get()) })
    }

    /// Turns a refusal's positions back into translations.
    pub(super) fn in_own_axes(&mut self, refusal: PlacementRefused) -> PlacementRefused {
        match self.components.get(refusal.entity) {
            Ok((_, (.., local, _, parent))) if *self.is_2d => {
                let depth = self.hierarchy.translation(local, None, parent).z;
                let own = |position: crate::Vec3| position.xz().extend(depth);
                PlacementRefused {
                    position: own(refusal.position),
                    stays_at: refusal.stays_at.map(own),
                    ..refusal
                }
            }
            _ => refusal,
        }
    }
}
