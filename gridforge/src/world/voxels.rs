use crate::{
    Grid, GridId, GridTracer, ObstacleMask, Vec3, Voxel, VoxelDirection, VoxelPlace, VoxelRef,
    VoxelWorld, WorldVoxelIndex,
};

/// # Voxels
impl<O> VoxelWorld<O> {
    /// The voxel that holds `position`, or `None` outside all grids and in the gaps of sparse ones.
    ///
    /// A position on a seam belongs to the upper grid, and one on a maximum face with no grid
    /// beyond it to the last voxel. Among chunks of one size it takes the same steps however many there are,
    /// but thousands of them do not fit in the cache.
    #[inline]
    pub fn locate(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        self.grids.locate(position)
    }

    /// The voxel with this handle, if it exists.
    #[inline(always)]
    pub fn voxel(&self, voxel: WorldVoxelIndex) -> Option<VoxelRef<'_, O>> {
        self.grids.voxel(voxel).map(|voxel| self.view(voxel))
    }

    /// The box voxel at a place on the world's lattice, if it exists.
    ///
    /// Coordinates count voxels from the origin, so with tiles of 16 units `[2, 0, 1]` starts at
    /// x = 32, z = 16. In a world with several sizes they count the smallest, unless the place is
    /// [given a size](VoxelPlace::with_voxel_size).
    #[inline]
    pub fn voxel_at(&self, place: impl Into<VoxelPlace>) -> Option<WorldVoxelIndex> {
        self.grids.voxel_at(place)
    }

    /// The voxel that is `offset` voxels from this one along x, y and z, or `q`, layers and `r`.
    ///
    /// It crosses seams and gaps to any grid of the same lattice. `None` unless both voxels exist.
    #[inline]
    pub fn offset_voxel(
        &self,
        voxel: WorldVoxelIndex,
        offset: impl Into<[i32; 3]>,
    ) -> Option<WorldVoxelIndex> {
        self.grids.offset_voxel(voxel, offset)
    }

    /// Every voxel of a grid, lazily. Filter it for other states, such as vacancy.
    pub fn voxels(&self, grid: GridId) -> impl Iterator<Item = VoxelRef<'_, O>> {
        self.grid(grid).into_iter().flat_map(Grid::voxels).map(|voxel| self.view(voxel))
    }

    /// The voxels of a grid that have an obstacle. The cost follows their number.
    pub fn blocked_voxels(&self, grid: GridId) -> impl Iterator<Item = VoxelRef<'_, O>> {
        self.grid(grid).into_iter().flat_map(Grid::blocked_voxels).map(|voxel| self.view(voxel))
    }

    /// The voxels of a grid that anyone is registered in. The cost follows their number.
    pub fn occupied_voxels(&self, grid: GridId) -> impl Iterator<Item = VoxelRef<'_, O>> {
        self.occupants.occupied_voxels(&self.grids, grid).map(|voxel| self.view(voxel))
    }

    /// Every voxel that touches this one, even at a corner: 26 inside a box grid, 20 inside a hex
    /// grid. It crosses seams between grids of any kind, and includes blocked voxels.
    #[inline(always)]
    pub fn neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        self.grids.neighbors(voxel)
    }

    /// The [`neighbors`](Self::neighbors) that share a face with this voxel: 6 inside a box grid,
    /// 8 inside a hex grid.
    #[inline]
    pub fn face_neighbors(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = WorldVoxelIndex> {
        self.grids.face_neighbors(voxel)
    }

    /// The [`neighbors`](Self::neighbors) one step away in `direction`: one at most, except across
    /// a seam to voxels of another size or shape.
    pub fn neighbors_toward(
        &self,
        voxel: WorldVoxelIndex,
        direction: VoxelDirection,
    ) -> impl Iterator<Item = WorldVoxelIndex> {
        self.grids.neighbors_toward(voxel, direction)
    }

    /// The grid that holds `position`, or else the one whose outline is closest.
    pub fn closest_grid(&self, position: impl Into<Vec3>) -> Option<GridId> {
        self.grids.closest_grid(position)
    }

    /// The voxel that holds `position`, or else the one whose surface is closest to it.
    pub fn closest_voxel(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        self.grids.closest_voxel(position)
    }

    /// The [closest voxel](Self::closest_voxel) with vacancy: a place to put a new occupant.
    pub fn closest_vacant_voxel(&self, position: impl Into<Vec3>) -> Option<WorldVoxelIndex> {
        self.occupants.closest_vacant_voxel(&self.grids, position)
    }

    /// The voxels that an occupant who is stopped by `mask` could enter, lazily: the one at `position`,
    /// and then the others by the distance to their surface. Take as many as a new crowd needs.
    pub fn vacant_voxels<P: Into<Vec3>>(
        &self,
        position: P,
        mask: ObstacleMask,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'_, O, P> {
        self.occupants.vacant_voxels(&self.grids, position, mask)
    }

    /// The [closest voxel](Self::closest_voxel) that `accept` agrees to, of those whose surface is
    /// within `max_distance`. That may be infinite; if it is negative or NaN, none is.
    ///
    /// Voxels are offered from near to far, so the cost follows the number refused.
    pub fn closest_voxel_where(
        &self,
        position: impl Into<Vec3>,
        max_distance: f32,
        mut accept: impl FnMut(VoxelRef<'_, O>) -> bool,
    ) -> Option<WorldVoxelIndex> {
        self.grids.closest_voxel_where(position, max_distance, |voxel| accept(self.view(voxel)))
    }

    /// Coverage: the voxels of boxes, spheres and lines, line of sight, ray casts and steps.
    #[inline]
    pub fn trace(&self) -> GridTracer<'_> {
        GridTracer::new(&self.grids)
    }

    #[inline]
    fn view<'w>(&'w self, voxel: Voxel<'w>) -> VoxelRef<'w, O> {
        VoxelRef { world: self, voxel }
    }
}
