//! Boxes that stay blocked. [`blocker`] puts one on the grids, and [`limits`] keeps all within limits.

mod blocker;
mod limits;

use std::collections::BTreeSet;

use gridforge_core::internal::{BoxTree, GridEditing, GridIndexing, RestoreBudget};
use gridforge_core::internal::{GridWrapping, Periods, RestoreError};
use gridforge_core::{Aabb, Grid, GridConfiguration, GridError, GridId, GridWorld};
use gridforge_core::{ObstacleMask, WorldVoxelIndex};

use blocker::Blocker;
pub use blocker::BlockerId;
use limits::Load;

/// Boxes that stay blocked as grids and voxels come and go.
///
/// Each blocker puts an obstacle token of its own on the voxels that its box
/// [covers](crate::GridTracer::covered_voxels). Add grids and voxels through this type: those added
/// to the world directly are not blocked.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::Blockers;
/// let mut world = GridWorld::new();
/// let mut blockers = Blockers::new();
/// let rock = blockers.add(&mut world, Aabb::new([2.0, 0.0, 2.0], [4.0, 1.0, 4.0]))?;
///
/// let grid = blockers.add_grid(&mut world, GridConfiguration::new([0.0; 3], [8.0; 3]))?;
/// assert_eq!(world.grid(grid).unwrap().blocked_voxels().count(), 4);
///
/// blockers.remove(&mut world, rock);
/// assert_eq!(world.grid(grid).unwrap().blocked_voxels().count(), 0);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Debug, Default)]
pub struct Blockers {
    /// In the order of their ids.
    blockers: Vec<Blocker>,
    /// Their serials, by where they are.
    tree: BoxTree<u64>,
    /// Those of the world when the tree was made. They can change while it has no grid.
    periods: Option<Periods>,
    /// The sums of their loads and of their digests.
    load: Load,
    checksum: u64,
}

impl Blockers {
    /// No blockers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Blocks `region`. Occupied voxels are blocked like any other.
    ///
    /// # Errors
    ///
    /// If the region is not finite or covers over 2^26 voxels, or all blockers together would cover
    /// over 2^28, or reach into over 2^22 tiles of 512 voxels.
    pub fn add(&mut self, world: &mut GridWorld, region: Aabb) -> Result<BlockerId, GridError> {
        self.add_with(world, region, ObstacleMask::ALL)
    }

    /// Like [`add`](Self::add), for only those who are stopped by a bit of `mask`.
    ///
    /// # Errors
    ///
    /// Also if the mask is empty.
    pub fn add_with(
        &mut self,
        world: &mut GridWorld,
        region: Aabb,
        mask: ObstacleMask,
    ) -> Result<BlockerId, GridError> {
        let (region, load) = self.admit(world, region, mask)?;
        let id = BlockerId { serial: world.reserve_token(), world: world.identity() };
        self.insert(world, Blocker { id, region, mask, load }).stamp_everywhere(world, true);
        Ok(id)
    }

    /// Lifts a blocker, and returns whether it was there. Other obstacles on its voxels stay.
    pub fn remove(&mut self, world: &mut GridWorld, id: BlockerId) -> bool {
        let found = self.blockers.binary_search_by_key(&id, |blocker| blocker.id);
        let Some(at) = found.ok().filter(|_| id.world == world.identity()) else { return false };
        self.follow_wrap(world);
        let blocker = self.blockers.remove(at);
        self.tree.remove(blocker.sort_key(world));
        self.load = self.load - blocker.load;
        self.checksum = self.checksum.wrapping_sub(blocker.digest());
        blocker.stamp_everywhere(world, false);
        true
    }

    /// The blockers and their regions, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BlockerId, Aabb)> {
        self.blockers.iter().map(|blocker| (blocker.id, blocker.region))
    }

    /// Adds a grid to the world and blocks what the blockers cover of it.
    ///
    /// # Errors
    ///
    /// Those of [`GridWorld::add_grid`], and if the grid would take blockers over their limits.
    pub fn add_grid(
        &mut self,
        world: &mut GridWorld,
        config: GridConfiguration,
    ) -> Result<GridId, GridError> {
        let grid = world.plan_grid(config)?;
        self.add_planned(world, grid)
    }

    /// Removes a grid from the world, and returns whether it was there. A flat blocker on its seam
    /// passes to the grid below.
    pub fn remove_grid(&mut self, world: &mut GridWorld, grid: GridId) -> bool {
        let Some(bounds) = world.grid(grid).map(Grid::bounds) else { return false };
        world.remove_grid(grid);
        self.near(world, bounds)
            .into_iter()
            .for_each(|at| self.blockers[at].restamp_faces(world, bounds));
        true
    }

    /// Adds a voxel to a sparse grid and blocks it if blockers cover it. Returns `false` if it
    /// already existed.
    ///
    /// # Errors
    ///
    /// Those of [`GridWorld::add_voxel`], and if the voxel would take blockers over their limits.
    pub fn add_voxel(
        &mut self,
        world: &mut GridWorld,
        voxel: WorldVoxelIndex,
    ) -> Result<bool, GridError> {
        let grid = world.sparse_grid(voxel)?;
        let index = voxel.index().into();
        if grid.has_voxel(index) {
            return Ok(false);
        }
        let mut gains = Vec::new();
        let mut covering = Vec::new();
        for at in self.near(world, grid.geometry().voxel_bounds(index)) {
            for patch in self.blockers[at].patches(world, grid) {
                gains.extend(patch.uncontested().covers(index).then_some((at, Load::ONE_VOXEL)));
                covering.extend(patch.covers(index).then_some(self.blockers[at]));
            }
        }
        self.grow(world, &gains)?;
        world.add_voxel(voxel)?;
        for blocker in covering {
            world.set_obstacle(voxel, blocker.id.token(), blocker.mask);
        }
        Ok(true)
    }

    /// The places in the list of the blockers that touch `area`, in ascending order.
    fn near(&mut self, world: &GridWorld, area: Aabb) -> Vec<usize> {
        self.follow_wrap(world);
        let mut leaves = self.tree.leaves();
        let area = area.into();
        let serials = std::iter::from_fn(|| leaves.next_touching(&self.tree, &area));
        let place = |serial| self.blockers.binary_search_by_key(serial, |it| it.id.serial).ok();
        let mut near: Vec<_> = serials.filter_map(place).collect();
        near.sort_unstable();
        near
    }

    fn follow_wrap(&mut self, world: &GridWorld) {
        if self.periods.as_ref() != world.periods() {
            self.periods = world.periods().copied();
            self.tree = BoxTree::default();
            for it in &self.blockers {
                self.tree.insert(it.sort_key(world), it.footprint(world).into(), it.id.serial);
            }
        }
    }

    /// Checks a new blocker, and returns its region with the corners in order, and its load.
    fn admit(
        &mut self,
        world: &GridWorld,
        region: Aabb,
        mask: ObstacleMask,
    ) -> Result<(Aabb, Load), GridError> {
        if let Some(corner) = [region.min, region.max].into_iter().find(|c| !c.is_finite()) {
            return Err(GridError::NonFiniteBounds { corner });
        }
        if mask == ObstacleMask::NONE {
            return Err(GridError::EmptyMask);
        }
        let region = Aabb::new(region.min, region.max);
        let load = Load::of_region(world, region);
        load.check_one(region)?;
        self.check_or_recount(world, |all| (all.load + load).check_all())?;
        Ok((region, load))
    }

    fn insert(&mut self, world: &GridWorld, blocker: Blocker) -> Blocker {
        self.follow_wrap(world);
        self.blockers.insert(self.blockers.partition_point(|other| other.id < blocker.id), blocker);
        self.tree.insert(
            blocker.sort_key(world),
            blocker.footprint(world).into(),
            blocker.id.serial,
        );
        self.load = self.load + blocker.load;
        self.checksum = self.checksum.wrapping_add(blocker.digest());
        blocker
    }

    /// Adds to the loads of some blockers, given by their places in the list, unless that breaks a limit.
    fn grow(&mut self, world: &GridWorld, gains: &[(usize, Load)]) -> Result<(), GridError> {
        self.check_or_recount(world, |all| {
            for &(at, gain) in gains {
                (all.blockers[at].load + gain).check_one(all.blockers[at].region)?;
            }
            (all.load + gains.iter().map(|gain| gain.1).sum()).check_all()
        })?;
        for &(at, gain) in gains {
            self.blockers[at].load = self.blockers[at].load + gain;
            self.load = self.load + gain;
        }
        Ok(())
    }

    /// Loads still count the grids that have gone, so a check that fails gets a second try.
    fn check_or_recount(
        &mut self,
        world: &GridWorld,
        check: impl Fn(&Self) -> Result<(), GridError>,
    ) -> Result<(), GridError> {
        check(self).or_else(|_| {
            self.blockers.iter_mut().for_each(|it| it.load = Load::of_region(world, it.region));
            self.load = self.blockers.iter().map(|it| it.load).sum();
            check(self)
        })
    }
}

/// A blocker's serial, region and mask.
pub type BlockerState = (u64, Aabb, ObstacleMask);

/// Checksums and snapshots of the blockers, and of single grids under them.
pub trait BlockersPersistence: Sized {
    /// Covers the regions and masks but not the ids, which depend on history.
    fn checksum(&self) -> u64;

    /// The blockers as plain data.
    fn to_state(&self) -> Vec<BlockerState>;

    /// Places saved blockers, whose serials must be distinct. All are checked before any is placed.
    fn restored(
        world: &mut GridWorld,
        state: Vec<BlockerState>,
        budget: &RestoreBudget,
    ) -> Result<Self, RestoreError>;

    /// `add_grid`, for a grid that the world has just planned.
    fn add_planned(&mut self, world: &mut GridWorld, grid: Grid) -> Result<GridId, GridError>;
}

impl BlockersPersistence for Blockers {
    fn checksum(&self) -> u64 {
        self.checksum
    }

    fn to_state(&self) -> Vec<BlockerState> {
        self.blockers.iter().map(|it| (it.id.serial, it.region, it.mask)).collect()
    }

    fn restored(
        world: &mut GridWorld,
        state: Vec<BlockerState>,
        budget: &RestoreBudget,
    ) -> Result<Self, RestoreError> {
        let mut all = Self::new();
        let mut masks = BTreeSet::new();
        for (serial, region, mask) in state {
            let (region, load) = all.admit(world, region, mask)?;
            masks.insert(mask);
            let grids = world.grids_under(region).count() as u64;
            budget.spend(grids * RestoreBudget::PAIR + load.cost(masks.len() as u64))?;
            all.insert(
                world,
                Blocker { id: BlockerId { serial, world: world.identity() }, region, mask, load },
            );
        }
        all.blockers.iter().for_each(|blocker| blocker.stamp_everywhere(world, true));
        Ok(all)
    }

    fn add_planned(&mut self, world: &mut GridWorld, grid: Grid) -> Result<GridId, GridError> {
        let bounds = grid.bounds();
        let near = self.near(world, grid.bounds());
        let gain = |&at: &usize| {
            (at, self.blockers[at].patches(world, &grid).map(|it| Load::of_patch(&it)).sum())
        };
        let gains: Vec<_> = near.iter().map(gain).collect();
        self.grow(world, &gains)?;
        let id = world.commit_grid(grid);
        for at in near {
            self.blockers[at].stamp(world, id, true);
            self.blockers[at].restamp_faces(world, bounds);
        }
        Ok(id)
    }
}

gridforge_core::impl_reusing_clone!(Blockers { blockers, tree, periods, load, checksum });
