use std::fmt;

use glam::Vec3;
use gridforge_core::internal::Periods;

use crate::kernel::prefetch_for;
use crate::rows::{Lane, Lanes};
use crate::store::Store;
use crate::{Body, GlobalId, GroupId};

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
    store: &'w Store,
    /// The two most used arrays of the lanes, copied here so that a loop over hits keeps them in
    /// registers.
    ordinals: &'w [u32],
    ids: &'w [GlobalId],
    /// By ordinal.
    pub occupants: &'w [T],
    /// ANDed with an ordinal to index `occupants`. It is all ones, except after `of_type`:
    /// `occupants` then holds only this hit's occupant, and the mask is 0.
    ordinal_mask: usize,
    /// The world's periods, if an offset may cross a wrapped edge.
    pub periods: Option<&'w Periods>,
}

impl<'w, T> HitSource<'w, T> {
    #[inline]
    pub fn new(store: &'w Store, occupants: &'w [T]) -> Self {
        let lanes = &store.rows.lanes;
        Self {
            store,
            ordinals: &lanes.ordinals,
            ids: &lanes.ids,
            occupants,
            ordinal_mask: usize::MAX,
            periods: None,
        }
    }

    #[inline]
    pub fn lanes(&self) -> &'w Lanes {
        &self.store.rows.lanes
    }

    #[inline]
    pub fn wrapping(self, periods: Option<&'w Periods>) -> Self {
        Self { periods, ..self }
    }

    /// Prefetches some occupants, so that their cache misses overlap.
    ///
    /// The prefetches are chained through `ordinal_mask`, which only [`Hit::occupant`] reads. If
    /// the caller never calls that, the compiler removes them all.
    #[inline(always)]
    pub fn prefetching(self, ordinals: impl Iterator<Item = u32>) -> Self {
        /// Up to this many bytes of occupants stay in the cache without help.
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
    pub(crate) fn with_occupant<U>(self, value: &'w U) -> Hit<'w, U> {
        let source = HitSource {
            store: self.source.store,
            ordinals: self.source.ordinals,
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

    /// The same hit, measured from another origin without wrapping.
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
        self.source.ordinals[self.lane as usize] as usize
    }

    /// The id that the occupant is registered under.
    #[inline]
    pub fn id(&self) -> GlobalId {
        self.source.ids[self.lane as usize]
    }

    /// Its position.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.source.lanes().position(self.lane)
    }

    /// Its group.
    #[inline]
    pub fn group(&self) -> GroupId {
        self.source.lanes().group(self.lane)
    }

    /// The radius of its [body](crate::Body).
    #[inline]
    pub fn radius(&self) -> f32 {
        self.source.lanes().radius(self.lane)
    }

    /// Its body: the radius, and the mask of what stops it.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// # let mut units = OccupantManager::new();
    /// let boat = Body::ball(2.0).stopped_by(ObstacleMask::bit(1));
    /// units.register(&grids, Occupant::new(1, [20.0; 3]))?;
    /// units.register_with(&grids, Occupant::new(2, [4.0; 3]), boat)?;
    ///
    /// let body_near = |point| units.scan_radius(&grids, point, 5.0).nearest().map(|hit| hit.body());
    /// assert_eq!(body_near([3.0; 3]), Some(boat));
    /// assert_eq!(body_near([19.0; 3]), Some(Body::POINT));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn body(&self) -> Body {
        Body::ball(self.radius()).stopped_by(self.source.store.mask(self.index()))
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
