//! Where an entity is, whether or not Bevy has propagated its transform.

use bevy_ecs::archetype::Archetype;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use bevy_transform::prelude::*;

use super::census::Census;
use crate::Vec3;

/// What an entity passes on to its children.
#[derive(Clone, Copy)]
struct Frame {
    transform: GlobalTransform,
    /// The last change on the way from the root, or `None` if propagation does not come this way.
    changed: Option<Tick>,
}

type Link = (Option<Ref<'static, Transform>>, Option<Ref<'static, ChildOf>>, &'static Archetype);

#[derive(SystemParam)]
pub(in crate::bevy) struct Hierarchy<'w, 's> {
    links: Query<'w, 's, Link>,
    pub census: Census<'w, 's>,
    ticks: SystemChangeTick,
    /// The ancestors met in this run, so that each is worked out once.
    frames: Local<'s, EntityHashMap<Frame>>,
    climbed: Local<'s, Vec<Entity>>,
}

impl Hierarchy<'_, '_> {
    pub fn forget(&mut self) {
        self.frames.clear();
    }

    /// That of `global` if it is newer than all that it follows from. Otherwise it is worked out as
    /// propagation would, and an ancestor without a transform adds nothing.
    #[inline]
    pub fn translation(
        &mut self,
        local: Ref<Transform>,
        global: Option<Ref<GlobalTransform>>,
        parent: Option<Ref<ChildOf>>,
    ) -> Vec3 {
        let (translation, changed) = match parent {
            None => (local.translation, Some(local.last_changed())),
            Some(parent) => {
                let above = self.frame_of(parent.parent());
                let frame = self.below(above, Some(local), &parent);
                (frame.transform.translation(), frame.changed)
            }
        };
        match global.zip(changed) {
            Some((global, changed)) if self.is_newer(global.last_changed(), changed) => {
                global.translation()
            }
            _ => translation,
        }
    }

    fn is_newer(&self, a: Tick, b: Tick) -> bool {
        a.is_newer_than(b, self.ticks.this_run())
    }

    fn below(&self, above: Frame, local: Option<Ref<Transform>>, link: &Ref<ChildOf>) -> Frame {
        let Some(local) = local else { return Frame { changed: None, ..above } };
        let latest = |a, b| if self.is_newer(a, b) { a } else { b };
        let own = latest(local.last_changed(), link.last_changed());
        Frame {
            transform: above.transform.mul_transform(*local),
            changed: above.changed.map(|changed| latest(changed, own)),
        }
    }

    fn frame_of(&mut self, entity: Entity) -> Frame {
        // A climb that comes back to itself finds this, so whatever hangs from a cycle is refused.
        let nowhere =
            Frame { transform: GlobalTransform::from_translation(Vec3::NAN), changed: None };
        let mut next = Some(entity);
        let mut frame = Frame { transform: GlobalTransform::IDENTITY, changed: None };
        while let Some(ancestor) = next {
            if let Some(&known) = self.frames.get(&ancestor) {
                frame = known;
                break;
            }
            self.frames.insert(ancestor, nowhere);
            self.climbed.push(ancestor);
            next = self.links.get(ancestor).ok().and_then(|(_, parent, _)| Some(parent?.parent()));
        }
        while let Some(ancestor) = self.climbed.pop() {
            frame = match self.links.get(ancestor) {
                Ok((local, parent, archetype)) => {
                    let own = match (local, parent) {
                        (local, Some(parent)) => self.below(frame, local, &parent),
                        (Some(local), None) => Frame {
                            transform: (*local).into(),
                            changed: Some(local.last_changed()),
                        },
                        (None, None) => frame,
                    };
                    Frame {
                        changed: own.changed.filter(|_| !self.census.is_disabled(archetype)),
                        ..own
                    }
                }
                // It has been despawned.
                Err(_) => nowhere,
            };
            self.frames.insert(ancestor, frame);
        }
        frame
    }
}
