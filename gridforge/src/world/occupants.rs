use crate::{
    Body, GlobalId, GridId, OccupantError, OccupantEvent, Registration, Rejected, Reordering,
    ScanCell, Slide, Subscription, Ticket, UpdateRejected, Vec3, VoxelOccupant, VoxelWorld,
    WorldVoxelIndex,
};

/// # Adding and moving occupants
impl<O: VoxelOccupant> VoxelWorld<O> {
    /// Takes an occupant and registers it in its *home*: the voxel that holds its position.
    ///
    /// # Errors
    ///
    /// Hands the occupant back if its id is taken, no voxel is there, or the voxel has no vacancy.
    #[inline]
    pub fn register(&mut self, occupant: O) -> Result<Registration, Rejected<O>> {
        self.occupants.register(&self.grids, occupant)
    }

    /// Like [`register`](Self::register), with a body other than [`Body::POINT`].
    ///
    /// # Errors
    ///
    /// The same, and if the radius is negative or not finite. Only an obstacle that stops the body takes a voxel's vacancy.
    #[inline]
    pub fn register_with(&mut self, occupant: O, body: Body) -> Result<Registration, Rejected<O>> {
        self.occupants.register_with(&self.grids, occupant, body)
    }

    /// Like [`register`](Self::register), but skips the search for the grid.
    ///
    /// # Errors
    ///
    /// Also if `voxel` does not exist, or is not the one that holds the occupant's position.
    pub fn register_at(
        &mut self,
        voxel: WorldVoxelIndex,
        occupant: O,
    ) -> Result<Registration, Rejected<O>> {
        self.occupants.register_at(&self.grids, voxel, occupant)
    }

    /// Moves an occupant, and returns its home.
    ///
    /// Only the destination is checked, not the way there. A move within its own voxel, or into one
    /// that it is also registered in, needs no vacancy.
    ///
    /// # Errors
    ///
    /// If the id is unknown, no voxel is there, or the voxel has no vacancy. The occupant stays.
    #[inline]
    pub fn move_to(
        &mut self,
        id: impl Into<GlobalId>,
        position: impl Into<Vec3>,
    ) -> Result<WorldVoxelIndex, OccupantError> {
        self.occupants.move_to(&self.grids, id, position)
    }

    /// [Slides](crate::GridTracer::slide) an occupant's body along the walls that stop it, and moves the
    /// occupant to where that ends. Other bodies are not in its way.
    ///
    /// # Errors
    ///
    /// If the id is unknown, or the voxel that it would end in is full. Also if that is blocked, which takes
    /// starting inside a wall. The occupant stays.
    pub fn move_and_slide(
        &mut self,
        id: impl Into<GlobalId>,
        motion: impl Into<Vec3>,
    ) -> Result<Slide, OccupantError> {
        self.occupants.move_and_slide(&self.grids, id, motion)
    }

    /// Gives each of two occupants the other's position, even if their voxels are full.
    ///
    /// The events are those of a move of `a` and then one of `b`.
    ///
    /// # Errors
    ///
    /// If an id is unknown, or one would enter a blocked voxel. Both stay.
    pub fn swap_positions(
        &mut self,
        a: impl Into<GlobalId>,
        b: impl Into<GlobalId>,
    ) -> Result<(), OccupantError> {
        self.occupants.swap_positions(&self.grids, a, b)
    }

    /// Lets `edit` change an occupant, then re-indexes its position and group.
    ///
    /// # Errors
    ///
    /// If the id is unknown, `edit` changes it, or the move is refused as in
    /// [`move_to`](Self::move_to). The position is then put back; other edits stay.
    #[inline]
    pub fn update<R>(
        &mut self,
        id: impl Into<GlobalId>,
        edit: impl FnOnce(&mut O) -> R,
    ) -> Result<R, UpdateRejected<R>> {
        self.occupants.update(&self.grids, id, edit)
    }

    /// [Updates](Self::update) every occupant, in the order of [`occupants`](Self::occupants), and
    /// returns the refused ones. This is the fastest way to move a crowd.
    ///
    /// The moves take effect in that order, so the first to reach a voxel's last place gets it. To
    /// read the grids or partitions inside `edit`, go through [`layers_mut`](Self::layers_mut); to
    /// read the neighbours, use [`neighborhoods_mut`](Self::neighborhoods_mut).
    #[inline]
    pub fn update_all(&mut self, edit: impl FnMut(&mut O)) -> Vec<(GlobalId, OccupantError)> {
        self.occupants.update_all(&self.grids, edit)
    }
}

/// # Registrations
impl<O> VoxelWorld<O> {
    /// Ends all of an occupant's registrations and hands it back.
    ///
    /// The last of [`occupants`](Self::occupants) takes its place, as in [`Vec::swap_remove`].
    #[inline]
    pub fn deregister(&mut self, id: impl Into<GlobalId>) -> Option<O> {
        self.occupants.deregister(id)
    }

    /// Deregisters and drops the occupants that `keep` refuses. The others stay in order.
    ///
    /// It asks about each once, in the order of [`occupants`](Self::occupants), before it removes any.
    pub fn retain(&mut self, keep: impl FnMut(&O) -> bool) {
        self.occupants.retain(keep);
    }

    /// Reorders [`occupants`](Self::occupants), and so [`Hit::index`](crate::Hit::index), so that neighbours
    /// in space are neighbours in memory. From tens of thousands of occupants on, that spares scans in that
    /// order most of their waiting. Call it every second or so; it costs less than a tick.
    ///
    /// Ids, tickets, homes and the checksum stay, and no event is sent. The order of hits may change. Arrays
    /// of your own that are in the order of `occupants()` follow with the [`Reordering`] that it returns.
    ///
    /// ```
    /// # use gridforge::prelude::*;
    /// # let mut world: VoxelWorld = VoxelWorld::new();
    /// # world.add_grid(GridConfiguration::new([0.0; 3], [100.0, 0.0, 1.0]))?;
    /// let mut health = Vec::new();
    /// for id in 0..100 {
    ///     world.register(Occupant::new(id, [(id * 37 % 100) as f32, 0.0, 0.0]))?;
    ///     health.push(id * 10);
    /// }
    /// world.sort_by_place().apply(&mut health)?;
    /// assert!(world.occupants().zip(health).all(|(unit, health)| health == unit.id().get() * 10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sort_by_place(&mut self) -> Reordering {
        self.occupants.sort_by_place()
    }

    /// Registers an occupant in a voxel besides its home, as for a large building.
    ///
    /// It then counts in that voxel and its scan cell, and shows in [`scan_voxel`](Self::scan_voxel).
    /// The registration stays put when the occupant moves, and ends if the occupant walks into it.
    ///
    /// # Errors
    ///
    /// If the id or voxel is unknown, the occupant is already there, or there is no vacancy.
    pub fn add_to_voxel(
        &mut self,
        id: impl Into<GlobalId>,
        voxel: WorldVoxelIndex,
    ) -> Result<Ticket, OccupantError> {
        self.occupants.add_to_voxel(&self.grids, id, voxel)
    }

    /// Ends an occupant's registration in one voxel. If that is its home, the occupant is
    /// deregistered and handed back.
    ///
    /// # Errors
    ///
    /// If the id or voxel is unknown, or the occupant is not registered there.
    pub fn remove_from_voxel(
        &mut self,
        id: impl Into<GlobalId>,
        voxel: WorldVoxelIndex,
    ) -> Result<Option<O>, OccupantError> {
        self.occupants.remove_from_voxel(&self.grids, id, voxel)
    }

    /// The occupant with this id.
    #[inline]
    pub fn occupant(&self, id: impl Into<GlobalId>) -> Option<&O> {
        self.occupants.occupant(id)
    }

    /// An occupant's body.
    pub fn body(&self, id: impl Into<GlobalId>) -> Option<Body> {
        self.occupants.body(id)
    }

    /// Changes an occupant's body. It stays where it is, even if that voxel now stops it.
    ///
    /// # Errors
    ///
    /// If the id is unknown, or the radius is negative or not finite.
    #[inline]
    pub fn set_body(&mut self, id: impl Into<GlobalId>, body: Body) -> Result<(), OccupantError> {
        self.occupants.set_body(id, body)
    }

    /// All occupants. Their order changes only when one is registered or removed, or by
    /// [`sort_by_place`](Self::sort_by_place).
    #[inline]
    pub fn occupants(&self) -> impl ExactSizeIterator<Item = &O> + Clone {
        self.occupants.occupants()
    }

    /// An occupant's home: the voxel that held its position when that last changed.
    ///
    /// That is where [`locate`](Self::locate) finds it, unless it stands on a maximum face and a grid
    /// has since been added beyond.
    #[inline]
    pub fn home(&self, id: impl Into<GlobalId>) -> Option<WorldVoxelIndex> {
        self.occupants.home(id)
    }

    /// The voxels that an occupant is registered in: its home, then the others in ascending order.
    pub fn occupied_indices<I: Into<GlobalId>>(
        &self,
        id: I,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'_, O, I> {
        self.occupants.occupied_indices(id)
    }

    /// The ticket of an occupant's registration in a voxel.
    pub fn occupancy_ticket(
        &self,
        id: impl Into<GlobalId>,
        voxel: WorldVoxelIndex,
    ) -> Option<Ticket> {
        self.occupants.occupancy_ticket(id, voxel)
    }

    /// The occupant whose registration in `voxel` has this ticket.
    pub fn occupant_by_ticket(&self, voxel: WorldVoxelIndex, ticket: Ticket) -> Option<&O> {
        self.occupants.occupant_by_ticket(&self.grids, voxel, ticket)
    }

    /// Whether anyone is registered in a grid.
    pub fn is_occupied(&self, grid: GridId) -> bool {
        self.occupants.is_occupied(&self.grids, grid)
    }

    /// The scan cells of a grid that anyone is registered in.
    pub fn active_scan_cells(&self, grid: GridId) -> impl Iterator<Item = ScanCell<'_, O>> {
        self.occupants.active_scan_cells(&self.grids, grid)
    }

    /// Starts a queue of the occupants entering and leaving any voxel.
    pub fn subscribe_occupants(&self) -> Subscription<OccupantEvent> {
        self.occupants.subscribe()
    }

    /// Starts a queue of the occupants entering and leaving one voxel.
    pub fn subscribe_occupants_at(&self, voxel: WorldVoxelIndex) -> Subscription<OccupantEvent> {
        self.occupants.subscribe_at(voxel)
    }
}
