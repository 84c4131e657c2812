//! The query builder.

use std::fmt;
use std::marker::PhantomData;

use glam::Vec3;
use gridforge_core::GridWorld;
use gridforge_trace::GridTracer;
use gridforge_trace::shape::{Shape, Sphere};
use smallvec::SmallVec;

use super::filter::{Keep, OfType, Unfiltered};
use super::region::Area;
use super::visit::visit;
use super::{GroupSet, warn_unusable};
use crate::kernel::Probe;
use crate::store::LaneRef;
use crate::{GlobalId, GroupId, Hit, OccupantManager, ScanFilter, ScanRegion, VoxelOccupant};

/// A query in the making: a region, any filters, and then one ending.
///
/// | Step | Methods |
/// | --- | --- |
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
/// # let mut world = GridWorld::new();
/// # world.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// let mut units = OccupantManager::new();
/// for (id, health) in [(1, 80), (2, 15), (3, 10)] {
///     units.register(&world, Occupant::new(id, [id as f32, 0.0, 0.0]).with_data(health))?;
/// }
/// let wounded = units.scan_radius(&world, Vec3::ZERO, 10.0).except(2).filter(|unit| unit.data < 50);
/// assert_eq!(wounded.nearest().map(|hit| hit.id().get()), Some(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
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
    pub(super) region: R,
    pub(super) groups: GroupSet,
    pub(super) sieve: Sieve<'w, O, F>,
}

/// What a candidate goes through after the region and the groups.
pub(super) struct Sieve<'w, O, F> {
    pub manager: &'w OccupantManager<O>,
    pub world: &'w GridWorld,
    pub origin: Vec3,
    /// 0 for none; NaN lets nothing through.
    min_range: f32,
    except: SmallVec<[GlobalId; 4]>,
    filter: F,
}

impl<'w, O, F: ScanFilter<O>> Sieve<'w, O, F> {
    #[inline(always)]
    pub fn pass(&mut self, lane: LaneRef<'w>) -> Option<Hit<'w, F::Target>> {
        let hit = Hit::new(lane, self.origin, &self.manager.values);
        let is_far_enough =
            self.min_range == 0.0 || hit.distance_squared() >= self.min_range * self.min_range;
        let is_excepted = self.except.iter().any(|&id| id == hit.id());
        if is_far_enough && !is_excepted { self.filter.select(self.world, hit) } else { None }
    }
}

impl<'w, O, R: ScanRegion> Scan<'w, O, R> {
    #[inline]
    pub(crate) fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, region: R) -> Self {
        let origin = region.measured_from();
        let sieve = Sieve {
            manager,
            world,
            origin,
            min_range: 0.0,
            except: SmallVec::new(),
            filter: Unfiltered,
        };
        Self { region, groups: GroupSet::ALL, sieve }
    }
}

impl<'w, O, R: ScanRegion, F: ScanFilter<O>> Scan<'w, O, R, F> {
    /// Keeps the occupants in any of `groups`. This is the cheapest filter.
    #[inline]
    pub fn groups(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        Self { groups: self.groups.narrowed(groups), ..self }
    }

    /// Leaves out one occupant, such as the one who is looking.
    #[inline]
    pub fn except(mut self, id: impl Into<GlobalId>) -> Self {
        self.sieve.except.push(id.into());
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
        if range.is_nan() || range > self.sieve.min_range {
            self.sieve.min_range = range;
        }
        self
    }

    /// Keeps the occupants that `predicate` agrees to.
    ///
    /// It runs at most once for each, and only for those in the region that passed `groups`,
    /// `except`, `min_range` and the filters before it.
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
    /// finite sees nobody.
    #[inline]
    pub fn visible_from<E: Into<Vec3>>(
        self,
        eye: E,
    ) -> Scan<'w, O, R, impl ScanFilter<O, Target = F::Target> + use<O, R, F, E>> {
        let eye = eye.into();
        if !eye.is_finite() {
            warn_unusable("the eye is not finite");
        }
        self.keep(move |world, hit| {
            eye.is_finite() && GridTracer::new(world).line_of_sight(eye, hit.position())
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
    pub fn for_each(mut self, mut f: impl FnMut(Hit<'w, F::Target>)) {
        self.for_each_lane(|sieve, lane| sieve.pass(lane).map_or((), &mut f));
    }

    /// The number of hits.
    #[inline]
    pub fn count(mut self) -> usize {
        let mut count = 0;
        self.for_each_lane(|sieve, lane| count += usize::from(sieve.pass(lane).is_some()));
        count
    }

    /// Replaces the contents of `ids` with those of the hits, in ascending order.
    pub fn ids_into(mut self, ids: &mut Vec<GlobalId>) {
        self.collect_ids(ids);
    }

    pub(crate) fn collect_ids(&mut self, ids: &mut Vec<GlobalId>) {
        ids.clear();
        self.for_each_lane(|sieve, lane| {
            if let Some(hit) = sieve.pass(lane) {
                ids.push(hit.id());
            }
        });
        ids.sort_unstable();
    }

    /// Whether an occupant that is not a hit would be one, were the region `margin` larger.
    pub(crate) fn nearly_finds(&mut self, id: GlobalId, margin: f32) -> bool {
        let Self { region, groups, sieve } = self;
        let store = &sieve.manager.store;
        let Some(slot) = store.entries.slot(id) else { return false };
        let (lane, min_range) = (store.home_lane(slot), sieve.min_range);
        let is_live = sieve.world.grid(store.voxel_of(&store.entries.homes[slot]).grid()).is_some();
        // Anyone in range was refused by a filter, which must not be asked again.
        let is_in_range = region.keeps(lane.position(), 0.0)
            && lane.position().distance_squared(sieve.origin) >= min_range * min_range
            && !matches!(region.area(), Some(Area::Voxel(_)));
        if !is_live
            || is_in_range
            || !groups.contains(lane.group())
            || !region.keeps(lane.position(), margin)
        {
            return false;
        }
        sieve.min_range = if min_range <= margin { 0.0 } else { min_range - margin };
        let passes = sieve.pass(lane).is_some();
        sieve.min_range = min_range;
        passes
    }

    /// Calls `f` with the home of each occupant in the region and the groups.
    #[inline(always)]
    pub(super) fn for_each_lane(&mut self, mut f: impl FnMut(&mut Sieve<'w, O, F>, LaneRef<'w>)) {
        let Self { region, groups, sieve } = self;
        let (store, world) = (&sieve.manager.store, sieve.world);
        match region.area() {
            None => {}
            Some(Area::Sphere(sphere)) => {
                let probe =
                    Probe { target: sphere.origin(), limit: sphere.radius() * sphere.radius() };
                visit(store, world, sphere.bounds(), probe, groups, |lane| f(sieve, lane));
            }
            Some(Area::Box(bounds)) => {
                visit(store, world, bounds, Probe { target: bounds, limit: 0.0 }, groups, |lane| {
                    if region.confirms(lane.position()) {
                        f(sieve, lane);
                    }
                });
            }
            Some(Area::Voxel(voxel)) => {
                for lane in store.voxel_lanes(voxel.grid(), voxel.world_index().index().into()) {
                    let home = store.home_of(lane);
                    if groups.is_all() || groups.contains(home.group()) {
                        f(sieve, home);
                    }
                }
            }
        }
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
        let Sieve { manager, world, origin, min_range, except, filter } = self.sieve;
        let sieve = Sieve { manager, world, origin, min_range, except, filter: wrap(filter) };
        Scan { region: self.region, groups: self.groups, sieve }
    }
}

impl<O, R, F> fmt::Debug for Scan<'_, O, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").field("origin", &self.sieve.origin).finish_non_exhaustive()
    }
}
