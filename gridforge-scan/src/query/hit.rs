use std::fmt;

use glam::Vec3;
use gridforge_core::internal::Periods;

use crate::kernel::prefetch_for;
use crate::rows::{Lane, Lanes};
use crate::{GlobalId, GroupId};

/// An occupant that a query found.
///
/// Its id, position, group and radius come from the index and are cheap. Only
/// [`occupant`](Self::occupant) reaches for the occupant itself.
pub struct Hit<'w, T> {
    /// Each field is read on demand, so that those which nobody asks for cost no cache miss.
    source: HitSource<'w, T>,
    lane: Lane,
    origin: Vec3,
}

/// What all hits of a query share.
pub(crate) struct HitSource<'w, T> {
    pub lanes: &'w Lanes,
    /// The two arrays of those that are read most, here so that a loop over hits keeps them in registers.
    owners: &'w [u32],
    ids: &'w [GlobalId],
    /// By ordinal.
    pub occupants: &'w [T],
    /// All ones, but 0 after `of_type`, when there is only one hit's occupant.
    ordinal_mask: usize,
    /// Those of the world, if an offset may lead over an edge.
    pub periods: Option<&'w Periods>,
}

impl<'w, T> HitSource<'w, T> {
    #[inline]
    pub fn new(lanes: &'w Lanes, occupants: &'w [T]) -> Self {
        Self {
            lanes,
            owners: &lanes.owners,
            ids: &lanes.ids,
            occupants,
            ordinal_mask: usize::MAX,
            periods: None,
        }
    }

    #[inline]
    pub fn wrapping(self, periods: Option<&'w Periods>) -> Self {
        Self { periods, ..self }
    }

    /// Starts loading some occupants, so that their cache misses overlap. Where no hit of the result
    /// is asked for its occupant, the mask is unused, and the compiler drops all of this.
    #[inline(always)]
    pub fn loading(self, ordinals: impl Iterator<Item = u32>) -> Self {
        /// So many bytes of occupants stay in the cache anyway.
        const CACHED: usize = 1 << 21;

        if size_of_val(self.occupants) <= CACHED {
            return self;
        }
        let ordinal_mask = ordinals.fold(self.ordinal_mask, |mask, ordinal| {
            let start = self.occupants.as_ptr().wrapping_add(ordinal as usize).cast::<u8>();
            // Both ends, since a value seldom starts on a cache line and any field may be read.
            prefetch_for(prefetch_for(mask, start), start.wrapping_add(size_of::<T>() - 1))
        });
        Self { ordinal_mask, ..self }
    }

    /// The hit for a home lane, measured from `origin`.
    #[inline]
    pub fn hit(self, lane: Lane, origin: Vec3) -> Hit<'w, T> {
        Hit { source: self, lane, origin }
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
        let source = HitSource {
            lanes: self.source.lanes,
            owners: self.source.owners,
            ids: self.source.ids,
            occupants: std::slice::from_ref(value),
            ordinal_mask: 0,
            periods: self.source.periods,
        };
        source.hit(self.lane, self.origin)
    }

    #[inline]
    pub(crate) fn periods(&self) -> Option<&'w Periods> {
        self.source.periods
    }

    /// The same hit, measured straight from another origin.
    #[inline]
    pub(crate) fn straight_from(self, origin: Vec3) -> Self {
        self.source.wrapping(None).hit(self.lane, origin)
    }

    /// Its place in `occupants()`, for looking into arrays of your own that are in that order.
    ///
    /// It stays the same until an occupant is removed, or they are sorted by place.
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
        self.source.owners[self.lane as usize] as usize
    }

    /// The id that the occupant is registered under.
    #[inline]
    pub fn id(&self) -> GlobalId {
        self.source.ids[self.lane as usize]
    }

    /// Its position.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.source.lanes.position(self.lane)
    }

    /// Its group.
    #[inline]
    pub fn group(&self) -> GroupId {
        self.source.lanes.group(self.lane)
    }

    /// The radius of its [body](crate::Body).
    #[inline]
    pub fn radius(&self) -> f32 {
        self.source.lanes.radius(self.lane)
    }

    /// The length of the [offset](Self::offset) less its [radius](Self::radius), or 0 if that is more: how
    /// far it is to its body.
    #[inline]
    pub fn surface_distance(&self) -> f32 {
        (self.distance_squared().sqrt() - self.radius()).max(0.0)
    }

    /// Its position minus that of the region's origin, of `me` in a neighbourhood, or of the other
    /// in a pair. Where the world wraps that is the short way, or for a shape, to the nearest image
    /// of the occupant that is inside it.
    #[inline]
    pub fn offset(&self) -> Vec3 {
        match self.source.periods {
            None => self.position() - self.origin,
            Some(periods) => periods.offset(self.origin, self.position()),
        }
    }

    /// The squared length of the [offset](Self::offset).
    #[inline]
    pub fn distance_squared(&self) -> f32 {
        self.offset().length_squared()
    }

    /// The occupant; after [`of_type`](crate::Scan::of_type), as that type.
    #[inline]
    pub fn occupant(&self) -> &'w T {
        &self.source.occupants[self.index() & self.source.ordinal_mask]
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
