use crate::{Blockers, GridTracer, GridWorld, OccupantManager, PartitionProvider, VoxelWorld};

/// The layers of a [`VoxelWorld`], to pass to code that is written against a single one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Layers<'w, O> {
    /// The grids and their obstacles.
    pub grids: &'w GridWorld,
    /// The blockers.
    pub blockers: &'w Blockers,
    /// The occupants.
    pub occupants: &'w OccupantManager<O>,
    /// The partitions.
    pub partitions: &'w PartitionProvider,
}

/// The layers of a [`VoxelWorld`] borrowed apart, so that you can write one while reading another.
///
/// Pass `grids`, and no other world, to the calls that take one.
///
/// ```
/// # use gridforge::prelude::*;
/// #[derive(Clone)]
/// struct Footprints(u32);
/// impl VoxelPartition for Footprints {}
///
/// # let mut world: VoxelWorld = VoxelWorld::new();
/// # world.add_grid(GridConfiguration::new([0.0; 3], [8.0; 3]))?;
/// let home = world.register(Occupant::new(1, [1.0; 3]))?.voxel;
/// world.add_partition(home, Footprints(0))?;
///
/// let layers = world.layers_mut();
/// let mut footprints = layers.partitions.view_mut::<Footprints>(layers.grids);
/// layers.occupants.scan_radius(layers.grids, Vec3::ZERO, 5.0).for_each(|hit| {
///     let voxel = layers.grids.locate(hit.position()).unwrap();
///     footprints.get_mut(voxel).unwrap().0 += 1;
/// });
/// assert_eq!(world.partition::<Footprints>(home).unwrap().0, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct LayersMut<'w, O> {
    /// The grids and their obstacles. They stay read-only, because changing them spans layers.
    pub grids: &'w GridWorld,
    /// The occupants.
    pub occupants: &'w mut OccupantManager<O>,
    /// The partitions.
    pub partitions: &'w mut PartitionProvider,
}

impl<'w, O> LayersMut<'w, O> {
    /// A tracer over the grids. It does not borrow `self`, so it can be used inside an update.
    ///
    /// ```
    /// # use gridforge::prelude::*;
    /// # let mut world: VoxelWorld = VoxelWorld::new();
    /// # world.add_grid(GridConfiguration::new([0.0; 3], [8.0; 3]))?;
    /// world.add_blocker(Aabb::new([2.0, 0.0, 0.0], [3.0, 8.0, 8.0]))?;
    /// world.register(Occupant::new(1, [1.5; 3]))?;
    ///
    /// let layers = world.layers_mut();
    /// let tracer = layers.trace();
    /// layers.occupants.update_all(layers.grids, |unit| {
    ///     let goal = unit.position + Vec3::X * 3.0;
    ///     if tracer.line_of_sight(unit.position, goal) {
    ///         unit.position = goal;
    ///     }
    /// });
    /// assert_eq!(world.occupant(1).unwrap().position.x, 1.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn trace(&self) -> GridTracer<'w> {
        GridTracer::new(self.grids)
    }
}

/// # Layers
impl<O> VoxelWorld<O> {
    /// The layers, to read.
    pub fn layers(&self) -> Layers<'_, O> {
        Layers {
            grids: &self.grids,
            blockers: &self.blockers,
            occupants: &self.occupants,
            partitions: &self.partitions,
        }
    }

    /// The layers borrowed apart: to write partitions while scanning occupants, or to read terrain
    /// and sight while updating them.
    pub fn layers_mut(&mut self) -> LayersMut<'_, O> {
        LayersMut {
            grids: &self.grids,
            occupants: &mut self.occupants,
            partitions: &mut self.partitions,
        }
    }
}
