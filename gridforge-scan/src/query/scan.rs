//! The query builder.

use std::fmt;
use std::marker::PhantomData;

use glam::Vec3;
use gridforge_core::internal::GridWrapping;
use gridforge_core::{GridWorld, ObstacleMask};
use gridforge_trace::GridTracer;
use gridforge_trace::shape::Sphere;

use super::filter::{Keep, OfType, Unfiltered};
use super::{Cursor, HitSource, IndexFilter, warn_unusable};
use crate::{GlobalId, GroupId, Hit, OccupantManager, ScanFilter, ScanRegion, VoxelOccupant};

/// A query in the making: a region, any filters, and then one ending.
///
/// | Step | Methods |
/// | --- | --- |
/// | sizes | [`touching`], [`by_surface`] |
/// | filters | [`groups`], [`except`], [`min_range`], [`filter`], [`visible_from`], [`of_type`] |
/// | endings | [`for_each`], [`into_iter`], [`count`], [`ids_into`], [`nearest`], [`k_nearest_into`] |
///
/// Every filter works with every region and ending, and repeating one narrows further. Each
/// occupant is found once. The order of hits is unspecified, and may change between releases, but
/// the same calls always give the same order.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// let mut units = OccupantManager::new();
/// for (id, health) in [(1, 80), (2, 15), (3, 10)] {
///     units.register(&grids, Occupant::new(id, [id as f32, 0.0, 0.0]).with_data(health))?;
/// }
/// let wounded = units.scan_radius(&grids, Vec3::ZERO, 10.0).except(2).filter(|unit| unit.data < 50);
/// assert_eq!(wounded.nearest().map(|hit| hit.id().get()), Some(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`touching`]: Self::touching
/// [`by_surface`]: Self::by_surface
/// [`groups`]: Self::groups
/// [`except`]: Self::except
/// [`min_range`]: Self::min_range
/// [`filter`]: Self::filter
/// [`visible_from`]: Self::visible_from
/// [`of_type`]: Self::of_type
/// [`for_each`]: Self::for_each
/// [`into_iter`]: Self::into_iter
/// [`count`]: Self::count
/// [`ids_into`]: Self::ids_into
/// [`nearest`]: Self::nearest
/// [`k_nearest_into`]: Self::k_nearest_into
#[must_use = "a scan does nothing until it is given an ending"]
pub struct Scan<'w, O, R = Sphere, F = Unfiltered> {
    pub(crate) manager: &'w OccupantManager<O>,
    pub(crate) world: &'w GridWorld,
    pub(crate) region: R,
    pub(crate) index_filter: IndexFilter,
    pub(super) filter: F,
}

impl<'w, O, R: ScanRegion> Scan<'w, O, R> {
    #[inline]
    pub(crate) fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, region: R) -> Self {
        let index_filter = IndexFilter::new(region.measured_from());
        Self { manager, world, region, index_filter, filter: Unfiltered }
    }
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> Scan<'w, O, R, F> {
    /// Keeps the occupants in any of `groups`. This is the cheapest filter.
    #[inline]
    pub fn groups(mut self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        self.index_filter.set_groups(self.index_filter.groups().narrowed(groups));
        self
    }

    /// Leaves out one occupant, such as the one who is looking.
    #[inline]
    pub fn except(mut self, id: impl Into<GlobalId>) -> Self {
        self.index_filter.exclude(id.into());
        self
    }

    /// Leaves out those closer than `range` to the region's origin; exactly that far is kept.
    ///
    /// A range of 0 or less leaves out nobody. NaN leaves out everybody, and logs a warning.
    #[inline]
    pub fn min_range(mut self, range: f32) -> Self {
        if range.is_nan() {
            warn_unusable("its minimum range is NaN");
        }
        self.index_filter.raise_min_range(range);
        self
    }

    /// Keeps the occupants that `predicate` agrees to.
    ///
    /// It runs at most once for each, and only for those in the region that passed `groups`,
    /// `except`, `min_range` and the filters before it. A [`Sensor`](crate::Sensor) also asks about
    /// those that its margin could keep.
    #[inline]
    pub fn filter<P: FnMut(&F::Target) -> bool>(
        self,
        mut predicate: P,
    ) -> Scan<'w, O, R, impl ScanFilter<O, Target = F::Target> + use<O, R, F, P>> {
        self.keep(move |_, hit| predicate(hit.occupant()))
    }

    /// Keeps the occupants whose position has [line of sight](GridTracer::line_of_sight) from `eye`.
    ///
    /// It walks a line for each candidate, so put it after cheaper filters. An eye that is not
    /// finite sees nobody. Where the world wraps, it looks the short way.
    #[inline]
    pub fn visible_from<E: Into<Vec3>>(
        self,
        eye: E,
    ) -> Scan<'w, O, R, impl ScanFilter<O, Target = F::Target> + use<O, R, F, E>> {
        self.visible_from_with(eye, ObstacleMask::ALL)
    }

    /// Like [`visible_from`](Self::visible_from), through the obstacles that share no bit with `mask`.
    #[inline]
    pub fn visible_from_with<E: Into<Vec3>>(
        self,
        eye: E,
        mask: ObstacleMask,
    ) -> Scan<'w, O, R, impl ScanFilter<O, Target = F::Target> + use<O, R, F, E>> {
        let eye = eye.into();
        if !eye.is_finite() {
            warn_unusable("the eye is not finite");
        }
        let eye = self.world.wrapped(eye);
        self.keep(move |world, hit| {
            let target =
                world.periods().map_or(hit.position(), |it| it.image_near(eye, hit.position()));
            eye.is_finite() && GridTracer::new(world).stopped_by(mask).line_of_sight(eye, target)
        })
    }

    /// Keeps the occupants of exactly type `T`, and makes hits return them as `&T`.
    ///
    /// It looks through boxes, and through whatever else overrides [`VoxelOccupant::as_any`].
    #[inline]
    pub fn of_type<T: 'static>(
        self,
    ) -> Scan<'w, O, R, impl ScanFilter<O, Target = T> + use<O, R, F, T>>
    where
        F::Target: VoxelOccupant,
    {
        self.wrap_filter(|before| OfType(before, PhantomData))
    }

    /// Calls `f` with each hit. This is the fastest ending, and it does not allocate.
    #[inline]
    pub fn for_each(mut self, f: impl FnMut(Hit<'w, F::Target>)) {
        self.visit(f);
    }

    /// The number of hits.
    #[inline]
    pub fn count(self) -> usize {
        let mut count = 0;
        self.for_each(|_| count += 1);
        count
    }

    /// Replaces the contents of `ids` with those of the hits, in ascending order.
    pub fn ids_into(mut self, ids: &mut Vec<GlobalId>) {
        self.collect_ids(ids);
    }

    pub(crate) fn collect_ids(&mut self, ids: &mut Vec<GlobalId>) {
        ids.clear();
        self.visit(|hit| ids.push(hit.id()));
        ids.sort_unstable();
    }

    #[inline(always)]
    pub(super) fn visit(&mut self, mut f: impl FnMut(Hit<'w, F::Target>)) {
        let Self { manager, world, region, index_filter, filter } = self;
        let origin = index_filter.origin;
        let mut offer = |source: HitSource<'w, O>, lane| {
            if let Some(hit) = region.confirm(source.hit(lane, origin), index_filter)
                && let Some(hit) = filter.select(world, hit)
            {
                f(hit);
            }
        };
        if let Some(voxel) = region.voxel() {
            for lane in manager.store.registered_in(voxel) {
                offer(manager.hit_source().wrapping(world.periods()), lane);
            }
        } else if let Some(space) = region.space() {
            let if_active = index_filter.if_active();
            let mut cursor = Cursor::new(&manager.store, world, space, if_active);
            let source = manager.hit_source().wrapping(cursor.periods());
            cursor.drain(if_active, |lanes| {
                let source = source.prefetching(source.lanes().ordinals(lanes));
                lanes.iter().for_each(|&lane| offer(source, lane));
            });
        }
    }

    /// The hit, if it passes the filters that run user code.
    #[inline]
    pub(crate) fn select(&mut self, hit: Hit<'w, O>) -> Option<Hit<'w, F::Target>> {
        self.filter.select(self.world, hit)
    }

    #[inline]
    fn keep<P: FnMut(&GridWorld, Hit<'_, F::Target>) -> bool>(
        self,
        test: P,
    ) -> Scan<'w, O, R, Keep<F, P>> {
        self.wrap_filter(|before| Keep { before, test })
    }

    #[inline]
    fn wrap_filter<G>(self, wrap: impl FnOnce(F) -> G) -> Scan<'w, O, R, G> {
        let Self { manager, world, region, index_filter, filter } = self;
        Scan { manager, world, region, index_filter, filter: wrap(filter) }
    }
}

impl<O, R, F> fmt::Debug for Scan<'_, O, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").field("origin", &self.index_filter.origin).finish_non_exhaustive()
    }
}
