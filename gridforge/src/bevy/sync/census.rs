//! Which entities belong to a world, by Bevy's archetypes.
//!
//! The system's queries have no default filters, since Bevy fixes those when a query is made, and since a
//! disabled ancestor still counts. So this says who is disabled.

use bevy_ecs::archetype::{Archetype, ArchetypeId, Archetypes};
use bevy_ecs::component::{ComponentId, Components};
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::prelude::*;

#[derive(SystemParam)]
pub(in crate::bevy) struct Census<'w, 's> {
    archetypes: &'w Archetypes,
    components: &'w Components,
    filters: Option<Res<'w, DefaultQueryFilters>>,
    last: Local<'s, Count>,
}

#[derive(Default)]
pub(in crate::bevy) struct Count {
    disabling: Vec<ComponentId>,
    has_disabled: bool,
    /// The enabled members: how many each archetype has, and all of them in that order.
    archetypes: Vec<(ArchetypeId, u32)>,
    entities: Vec<Entity>,
}

impl Census<'_, '_> {
    /// Lists the entities with a marker. Returns whether they, and their sets of components, are as last time.
    pub fn take<M: Component>(&mut self) -> bool {
        let last = &mut *self.last;
        last.disabling.clear();
        last.disabling.extend(self.filters.iter().flat_map(|it| it.disabling_ids()));
        let needed = [
            self.components.component_id::<M>(),
            self.components.component_id::<Transform>(),
            self.components.component_id::<GlobalTransform>(),
        ];
        let marked = || {
            self.archetypes.iter().filter(|it| {
                !it.is_empty() && needed.iter().all(|id| id.is_some_and(|id| it.contains(id)))
            })
        };
        let is_disabled = |it: &Archetype| has_any(it, &last.disabling);
        let enabled = || marked().filter(|it| !is_disabled(it));
        last.has_disabled = marked().any(is_disabled);

        let sizes = || enabled().map(|it| (it.id(), it.len()));
        let mut rest = &last.entities[..];
        let is_same = sizes().eq(last.archetypes.iter().copied())
            && enabled().all(|archetype| {
                let before = rest.split_off(..archetype.len() as usize).unwrap_or_default();
                archetype.entities().iter().zip(before).all(|(now, &before)| now.id() == before)
            });
        if !is_same {
            last.archetypes.clear();
            last.archetypes.extend(sizes());
            last.entities.clear();
            enabled().for_each(|it| last.entities.extend(it.entities().iter().map(|it| it.id())));
        }
        is_same
    }

    pub fn members(&self) -> &[Entity] {
        &self.last.entities
    }

    pub fn is_disabled(&self, archetype: &Archetype) -> bool {
        has_any(archetype, &self.last.disabling)
    }

    /// For the archetype of an entity that has the marker.
    #[inline]
    pub fn admits(&self, archetype: &Archetype) -> bool {
        !(self.last.has_disabled && self.is_disabled(archetype))
    }
}

fn has_any(archetype: &Archetype, components: &[ComponentId]) -> bool {
    components.iter().any(|&id| archetype.contains(id))
}
