use std::fmt;

use glam::Vec3;

use crate::store::LaneRef;
use crate::{GlobalId, GroupId};

/// An occupant that a query found.
///
/// Its id, position and group come from the index and are cheap. Only
/// [`occupant`](Self::occupant) reaches for the occupant itself.
pub struct Hit<'w, T> {
    // Copies that a caller does not read are optimised away.
    id: GlobalId,
    position: Vec3,
    lane: LaneRef<'w>,
    origin: Vec3,
    /// All occupants by slot, or after `of_type` just this one, with `slot_mask` zero.
    values: &'w [T],
    slot_mask: usize,
}

impl<'w, T> Hit<'w, T> {
    #[inline]
    pub(crate) fn new(lane: LaneRef<'w>, origin: Vec3, values: &'w [T]) -> Self {
        Self::with_copies(lane, lane.id(), lane.position(), origin, values)
    }

    /// A hit whose id and position are already at hand.
    #[inline(always)]
    pub(crate) fn with_copies(
        lane: LaneRef<'w>,
        id: GlobalId,
        position: Vec3,
        origin: Vec3,
        values: &'w [T],
    ) -> Self {
        Self { id, position, lane, origin, values, slot_mask: usize::MAX }
    }

    /// The same hit, with `value` as its occupant.
    #[inline]
    pub(crate) fn showing<U>(self, value: &'w U) -> Hit<'w, U> {
        let Self { id, position, lane, origin, .. } = self;
        Hit { id, position, lane, origin, values: std::slice::from_ref(value), slot_mask: 0 }
    }

    /// The same hit, measured from `origin`.
    #[inline]
    pub(crate) fn seen_from(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// The occupant's place in `occupants()`.
    #[inline]
    pub(crate) fn slot(&self) -> usize {
        self.lane.owner().index()
    }

    /// The id that the occupant is registered under.
    #[inline]
    pub fn id(&self) -> GlobalId {
        self.id
    }

    /// Its position.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Its group.
    #[inline]
    pub fn group(&self) -> GroupId {
        self.lane.group()
    }

    /// Its position minus that of the region's origin, of `me` in a neighbourhood, or of the other
    /// in a pair.
    #[inline]
    pub fn offset(&self) -> Vec3 {
        self.position() - self.origin
    }

    /// The squared length of the [offset](Self::offset).
    #[inline]
    pub fn distance_squared(&self) -> f32 {
        self.offset().length_squared()
    }

    /// The occupant; after [`of_type`](crate::Scan::of_type), as that type.
    #[inline]
    pub fn occupant(&self) -> &'w T {
        &self.values[self.slot() & self.slot_mask]
    }
}

impl<T> Clone for Hit<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Hit<'_, T> {}

impl<T> fmt::Debug for Hit<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hit")
            .field("id", &self.id())
            .field("position", &self.position())
            .finish_non_exhaustive()
    }
}
