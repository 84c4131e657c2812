use gridforge_core::internal::{Digest, GridEditing, GridIndexing, GridLookup, reserved_token};
use gridforge_core::{Aabb, Grid, GridConfiguration, GridError, GridId, GridWorld};
use gridforge_core::{ObstacleToken, WorldVoxelIndex};

use crate::coverage::{Patch, Volume, patches};

const MAX_VOXELS_EACH: u64 = 1 << 26;
/// Bounds the memory and time that a small snapshot can ask for.
const MAX_VOXELS_TOGETHER: u64 = 1 << 28;

/// Names a blocker. Once the blocker is removed it finds nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockerId {
    serial: u64,
    world: u32,
}

impl BlockerId {
    /// The token that this blocker puts on voxels, as seen in events and `Voxel::obstacles`.
    pub const fn token(self) -> ObstacleToken {
        reserved_token(self.serial)
    }
}

impl std::fmt::Debug for BlockerId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "BlockerId({})", self.serial)
    }
}

#[derive(Clone, Copy, Debug)]
struct Blocker {
    id: BlockerId,
    region: Aabb,
    /// At least the number of voxels it can cover. Recounted only when it would break a limit.
    voxels: u64,
}

impl Blocker {
    fn patch<'w>(&self, world: &'w GridWorld, grid: &'w Grid) -> Option<Patch<'w>> {
        let is_near = self.region.intersects(&grid.bounds());
        is_near.then(|| Patch::new(world, grid, Volume::Box(self.region)))?
    }

    /// Puts the token on exactly the covered voxels of a grid, or with `on` false, on none.
    fn stamp(&self, world: &mut GridWorld, grid: GridId, on: bool) {
        let patch = world.grid(grid).and_then(|grid| self.patch(world, grid));
        let bricks = patch.map(|patch| patch.bricks(on)).unwrap_or_default();
        world.set_obstacles(grid, self.id.token(), &bricks);
    }

    fn stamp_everywhere(&self, world: &mut GridWorld, on: bool) {
        let grids: Vec<_> = world.grids_touching(self.region).map(Grid::id).collect();
        grids.into_iter().for_each(|grid| self.stamp(world, grid, on));
    }

    /// A flat blocker on a maximum face changes sides when a grid beyond it comes or goes.
    fn restamp_faces(&self, world: &mut GridWorld, around: Aabb) {
        if self.region.intersects(&around) {
            let is_contested =
                |grid: &&Grid| self.patch(world, grid).is_some_and(|p| p.is_contested());
            let grids: Vec<_> =
                world.grids_touching(around).filter(is_contested).map(Grid::id).collect();
            grids.into_iter().for_each(|grid| self.stamp(world, grid, true));
        }
    }
}

fn count_covered(world: &GridWorld, region: Aabb) -> u64 {
    let mut total = 0;
    for patch in patches(world, Volume::Box(region)) {
        total += patch.most_voxels(MAX_VOXELS_EACH);
        if total > MAX_VOXELS_EACH {
            break;
        }
    }
    total
}

/// Checks blockers, each given as its region and its number of voxels.
fn check_limits(blockers: impl IntoIterator<Item = (Aabb, u64)>) -> Result<(), GridError> {
    let together = blockers.into_iter().try_fold(0, |sum, (region, voxels)| match voxels {
        ..=MAX_VOXELS_EACH => Ok(sum + voxels),
        _ => Err(GridError::BlockerTooLarge { region }),
    })?;
    if together > MAX_VOXELS_TOGETHER { Err(GridError::TooManyBlockedVoxels) } else { Ok(()) }
}

/// Boxes that stay blocked as grids and voxels come and go.
///
/// Each blocker puts an obstacle token of its own on the voxels that its box
/// [covers](crate::GridTracer::covered_voxels). Add grids and voxels through this type: those added
/// to the world directly are not blocked.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::Blockers;
/// let (mut world, mut blockers) = (GridWorld::new(), Blockers::new());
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
    /// The sum of their `voxels`.
    voxels: u64,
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
    /// If the region is not finite or covers over 2^26 voxels, or all blockers together over 2^28.
    pub fn add(&mut self, world: &mut GridWorld, region: Aabb) -> Result<BlockerId, GridError> {
        let (region, voxels) = self.admit(world, region)?;
        let id = BlockerId { serial: world.reserve_token(), world: world.identity() };
        self.insert(Blocker { id, region, voxels }).stamp_everywhere(world, true);
        Ok(id)
    }

    /// Lifts a blocker, and returns whether it was there. Other obstacles on its voxels stay.
    pub fn remove(&mut self, world: &mut GridWorld, id: BlockerId) -> bool {
        let found = self.blockers.binary_search_by_key(&id, |blocker| blocker.id);
        let Some(at) = found.ok().filter(|_| id.world == world.identity()) else { return false };
        let blocker = self.blockers.remove(at);
        self.voxels -= blocker.voxels;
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
        let gain = |blocker: &Blocker| {
            blocker.patch(world, &grid).map_or(0, |p| p.most_voxels(MAX_VOXELS_EACH))
        };
        let gains: Vec<_> = self.blockers.iter().map(gain).collect();
        self.grow(world, &gains)?;
        let (bounds, id) = (grid.bounds(), world.commit_grid(grid));
        for blocker in &self.blockers {
            blocker.stamp(world, id, true);
            blocker.restamp_faces(world, bounds);
        }
        Ok(id)
    }

    /// Removes a grid from the world, and returns whether it was there. A flat blocker on its seam
    /// passes to the grid below.
    pub fn remove_grid(&mut self, world: &mut GridWorld, grid: GridId) -> bool {
        let Some(bounds) = world.grid(grid).map(Grid::bounds) else { return false };
        world.remove_grid(grid);
        self.blockers.iter().for_each(|blocker| blocker.restamp_faces(world, bounds));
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
        let (grid, index) = (world.sparse_grid(voxel)?, voxel.index().into());
        if grid.has_voxel(index) {
            return Ok(false);
        }
        let patches: Vec<_> =
            self.blockers.iter().map(|blocker| blocker.patch(world, grid)).collect();
        let gain = |patch: &Option<Patch>| patch.is_some_and(|p| p.uncontested().covers(index));
        let gains: Vec<_> = patches.iter().map(gain).map(u64::from).collect();
        let covered: Vec<_> = patches.iter().map(|p| p.is_some_and(|p| p.covers(index))).collect();
        self.grow(world, &gains)?;
        world.add_voxel(voxel)?;
        for (blocker, _) in self.blockers.iter().zip(covered).filter(|&(_, covers)| covers) {
            world.set_obstacle(voxel, blocker.id.token(), true);
        }
        Ok(true)
    }

    /// Checks a new region, and returns it with its corners in order and its number of voxels.
    fn admit(&mut self, world: &GridWorld, region: Aabb) -> Result<(Aabb, u64), GridError> {
        if let Some(corner) = [region.min, region.max].into_iter().find(|c| !c.is_finite()) {
            return Err(GridError::NonFiniteBounds { corner });
        }
        let region = Aabb::new(region.min, region.max);
        let voxels = count_covered(world, region);
        check_limits([(region, voxels)])?;
        if self.voxels + voxels > MAX_VOXELS_TOGETHER {
            self.recount(world);
            check_limits(
                self.blockers.iter().map(|b| (b.region, b.voxels)).chain([(region, voxels)]),
            )?;
        }
        Ok((region, voxels))
    }

    fn insert(&mut self, blocker: Blocker) -> Blocker {
        self.blockers.insert(self.blockers.partition_point(|other| other.id < blocker.id), blocker);
        self.voxels += blocker.voxels;
        blocker
    }

    /// Adds to each blocker's count, unless that breaks a limit.
    fn grow(&mut self, world: &GridWorld, gains: &[u64]) -> Result<(), GridError> {
        let check = |all: &Self| {
            check_limits(
                all.blockers.iter().zip(gains).map(|(b, gain)| (b.region, b.voxels + gain)),
            )
        };
        if check(self).is_err() {
            self.recount(world);
            check(self)?;
        }
        for (blocker, gain) in self.blockers.iter_mut().zip(gains) {
            blocker.voxels += gain;
            self.voxels += gain;
        }
        Ok(())
    }

    fn recount(&mut self, world: &GridWorld) {
        for blocker in &mut self.blockers {
            blocker.voxels = count_covered(world, blocker.region);
        }
        self.voxels = self.blockers.iter().map(|blocker| blocker.voxels).sum();
    }
}

/// Checksums and snapshots of the blockers.
pub trait BlockersPersistence: Sized {
    /// Covers the regions but not the ids, which depend on history.
    fn checksum(&self) -> u64;

    /// The serial and region of each blocker.
    fn to_state(&self) -> Vec<(u64, Aabb)>;

    /// Places saved blockers, whose serials must be distinct. All are checked before any is placed.
    fn from_state(world: &mut GridWorld, state: Vec<(u64, Aabb)>) -> Result<Self, GridError>;
}

impl BlockersPersistence for Blockers {
    fn checksum(&self) -> u64 {
        // Adding zero turns -0.0 into 0.0.
        let digest = |b: &Blocker| {
            Digest::new(b"blok").floats(b.region.min + 0.0).floats(b.region.max + 0.0)
        };
        Digest::sum(self.blockers.iter().map(digest))
    }

    fn to_state(&self) -> Vec<(u64, Aabb)> {
        self.iter().map(|(id, region)| (id.serial, region)).collect()
    }

    fn from_state(world: &mut GridWorld, state: Vec<(u64, Aabb)>) -> Result<Self, GridError> {
        let mut all = Self::new();
        for (serial, region) in state {
            let (region, voxels) = all.admit(world, region)?;
            all.insert(Blocker {
                id: BlockerId { serial, world: world.identity() },
                region,
                voxels,
            });
        }
        all.blockers.iter().for_each(|blocker| blocker.stamp_everywhere(world, true));
        Ok(all)
    }
}

gridforge_core::impl_reusing_clone!(Blockers { blockers, voxels });
