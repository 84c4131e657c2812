//! A world's entities, seen as the occupants that they should be.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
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
    &'static M,
    Option<&'static SpatialId>,
    Option<&'static SpatialBody>,
    Ref<'static, Transform>,
    Ref<'static, GlobalTransform>,
    Option<Ref<'static, ChildOf>>,
);

type IsMember<M> = (With<M>, With<Transform>, With<GlobalTransform>);

#[derive(SystemParam)]
pub(in crate::bevy) struct Members<'w, 's, H: Host> {
    components: Query<'w, 's, Components<<H as Host>::Marker>>,
    ids: Query<'w, 's, (Entity, Option<&'static SpatialId>), IsMember<<H as Host>::Marker>>,
    hierarchy: Hierarchy<'w, 's>,
    is_2d: Local<'s, bool>,
}

fn id_of<H: Host>(entity: Entity, own: Option<&SpatialId>) -> GlobalId {
    SpatialId::or_bits(own.filter(|_| H::IS_PORTABLE), entity)
}

impl<H: Host> Members<'_, '_, H> {
    pub(super) fn start_run(&mut self, axes: Axes) {
        *self.is_2d = axes == Axes::Xy;
        self.hierarchy.forget();
    }

    pub(super) fn ids(&self) -> impl ExactSizeIterator<Item = (Entity, GlobalId)> {
        self.ids.iter().map(|(entity, own)| (entity, id_of::<H>(entity, own)))
    }

    pub(super) fn has_id(&self, entity: Entity, id: GlobalId) -> bool {
        self.ids.get(entity).is_ok_and(|(_, own)| id_of::<H>(entity, own) == id)
    }

    #[inline]
    pub(super) fn get(&mut self, entity: Entity) -> Option<Member> {
        let (marker, id, body, local, global, parent) = self.components.get(entity).ok()?;
        let global = Some(global).filter(|_| !H::IS_PORTABLE);
        let translation = self.hierarchy.translation(local, global, parent);
        let position = if *self.is_2d { flat(translation.xy()) } else { translation };
        let occupant = Occupant::new(id_of::<H>(entity, id), position).with_group(H::group(marker));
        Some(Member { entity, occupant, body: body.map_or(Body::POINT, |body| body.get()) })
    }

    /// Turns a refusal's positions back into translations.
    pub(super) fn in_own_axes(&mut self, refusal: PlacementRefused) -> PlacementRefused {
        match self.components.get(refusal.entity) {
            Ok((.., local, _, parent)) if *self.is_2d => {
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
