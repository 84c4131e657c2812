use glam::Vec3;
use gridforge_core::GridWorld;
use gridforge_trace::shape::{Shape, Sphere};

use crate::query::{GroupSet, warn_unusable};
use crate::{GroupId, Neighborhoods, OccupantManager};

/// Which of the others in range a subject finds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Selection {
    All,
    /// Only one of each pair finds the other: see `Candidates::neighbors`.
    Ahead,
    /// The `k` nearest, in order of distance.
    Nearest(usize),
}

/// What a batch is looking for.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BatchQuery {
    /// `None` if nobody is to be found.
    pub(super) radius: Option<f32>,
    /// Who is visited.
    pub(super) subjects: GroupSet,
    /// Who they can find.
    pub(super) others: GroupSet,
    pub(super) selection: Selection,
    /// Whether the radius is the gap between two bodies.
    pub(super) is_touching: bool,
}

impl BatchQuery {
    /// Everyone finds all others within `radius`. One that is unusable is logged.
    pub fn new(radius: f32) -> Self {
        let flaw = Sphere::new(Vec3::ZERO, radius).flaw().inspect(|flaw| warn_unusable(flaw));
        let radius = flaw.is_none().then_some(radius);
        Self {
            radius,
            subjects: GroupSet::ALL,
            others: GroupSet::ALL,
            selection: Selection::All,
            is_touching: false,
        }
    }

    /// As [`Neighborhoods::touching`].
    pub fn touching(self) -> Self {
        Self { is_touching: true, ..self }
    }

    /// As [`Neighborhoods::groups`].
    pub fn groups(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        Self { others: self.others.narrowed(groups), ..self }
    }

    /// As [`Neighborhoods::k_nearest`].
    pub fn k_nearest(self, k: usize) -> Self {
        let k = if let Selection::Nearest(earlier) = self.selection { k.min(earlier) } else { k };
        Self { selection: Selection::Nearest(k), radius: self.radius.filter(|_| k > 0), ..self }
    }

    /// The pass that runs it.
    pub fn neighborhoods<'w, O>(
        self,
        manager: &'w OccupantManager<O>,
        world: &'w GridWorld,
    ) -> Neighborhoods<'w, O> {
        Neighborhoods { manager, world, query: self }
    }
}
