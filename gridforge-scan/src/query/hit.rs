use std::fmt;

use glam::Vec3;

use crate::store::{Columns, Lane};
use crate::{GlobalId, GroupId};

/// An occupant that a query found.
///
/// Its id, position and group come from the index and are cheap. Only
/// [`occupant`](Self::occupant) reaches for the occupant itself.
pub struct Hit<'w, T> {
    /// Each field is read on demand, so that those which nobody asks for cost no cache miss.
    source: HitSource<'w, T>,
    lane: Lane,
    origin: Vec3,
    /// 0 after `of_type`, when the source has only this hit's occupant.
    ordinal_mask: usize,
}

/// What all hits of a query share.
pub(crate) struct HitSource<'w, T> {
    pub columns: Columns<'w>,
    /// By ordinal.
    pub occupants: &'w [T],
}

impl<'w, T> HitSource<'w, T> {
    /// The hit for a home lane, measured from `origin`.
    #[inline]
    pub fn hit(self, lane: Lane, origin: Vec3) -> Hit<'w, T> {
        Hit { source: self, lane, origin, ordinal_mask: usize::MAX }
    }
}

impl<T> Clone for HitSource<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for HitSource<'_, T> {}

impl<'w, T> Hit<'w, T> {
    /// The same hit, with `value` as its occupant.
    #[inline]
    pub(crate) fn showing<U>(self, value: &'w U) -> Hit<'w, U> {
        let source =
            HitSource { columns: self.source.columns, occupants: std::slice::from_ref(value) };
        Hit { source, lane: self.lane, origin: self.origin, ordinal_mask: 0 }
    }

    /// The same hit, measured from `origin`.
    #[inline]
    pub(crate) fn seen_from(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// Its place in `occupants()`, for looking into arrays of your own that are in that order.
    ///
    /// It stays the same until an occupant is removed.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// # let mut units = OccupantManager::new();
    /// units.register(&grids, Occupant::new(70, [20.0; 3]))?;
    /// units.register(&grids, Occupant::new(90, [1.0; 3]))?;
    /// let mut damage = vec![0; units.occupants().len()];
    /// units.scan_radius(&grids, Vec3::ZERO, 5.0).for_each(|hit| damage[hit.index()] += 3);
    /// assert_eq!(damage, [0, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn index(&self) -> usize {
        self.source.columns.owner(self.lane).ordinal()
    }

    /// The id that the occupant is registered under.
    #[inline]
    pub fn id(&self) -> GlobalId {
        self.source.columns.id(self.lane)
    }

    /// Its position.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.source.columns.position(self.lane)
    }

    /// Its group.
    #[inline]
    pub fn group(&self) -> GroupId {
        self.source.columns.group(self.lane)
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
        &self.source.occupants[self.index() & self.ordinal_mask]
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
