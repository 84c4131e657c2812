use std::fmt;
use std::ops::Range;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{GridIndexing, IndexBox, Lattice};
use gridforge_core::{GridId, WorldVoxelIndex};
use hashbrown::HashMap;

use super::back_pointer::BackPointer;
use super::nodes::Nodes;
use super::pages::{Layout, Pages};
use super::walker::Walker;
use crate::GridTracer;
use crate::bit_rows::each_grid_part;

/// For each voxel that a search has reached, the cost of the way to the nearest goal, and its first step.
///
/// One field steers any number of units. It holds no borrow, and does not follow later changes. The
/// default is empty, and serves as a buffer for [`field_into`](crate::Navigator::field_into). In the
/// field of a [`range`](crate::Navigator::range), the costs are from the start, which is its goal.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::{GridTracer, Navigator};
/// # let mut world = GridWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [7.0, 0.0, 1.0]))?;
/// let tile = |x| world.voxel_at([x, 0, 0]).unwrap();
///
/// let field = Navigator::new().field(GridTracer::new(&world), [tile(0), tile(6)], 2.0);
/// assert_eq!((field.distance(tile(2)), field.next(tile(2))), (Some(2.0), Some(tile(1))));
/// assert_eq!((field.distance(tile(3)), field.iter().count()), (None, 6));
/// assert_eq!(field.heading(GridTracer::new(&world), Vec3::new(4.2, 0.0, 0.5)), Some(Vec3::X));
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Default)]
#[doc(alias = "flow field", alias = "dijkstra map")]
pub struct DistanceField {
    pub(super) nodes: Nodes,
    pub(super) goals: Vec<WorldVoxelIndex>,
    pub(super) walker: Walker,
    pub(super) is_complete: bool,
    layouts: Vec<Layout>,
    /// The layouts that have nodes.
    used_layouts: Vec<u32>,
    /// A field outlives its borrow of the world, so it notes where the grids under it are.
    grids: HashMap<GridId, GridExtent>,
    /// The same, block by block, and for each block which of these it meets.
    block_grids: Vec<GridExtent>,
    block_ranges: Vec<Range<usize>>,
}

/// What follows a node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Next {
    Goal,
    /// In places.
    Step(IVec3),
    OtherLattice(u32),
}

#[derive(Clone, Copy, Debug)]
struct GridExtent {
    id: GridId,
    layout: u32,
    first: IVec3,
    dimensions: IVec3,
}

impl GridExtent {
    #[inline]
    fn has_index(&self, index: IVec3) -> bool {
        index.as_uvec3().cmplt(self.dimensions.as_uvec3()).all()
    }

    #[inline]
    fn handle(&self, place: IVec3) -> Option<WorldVoxelIndex> {
        let index = place - self.first;
        self.has_index(index).then(|| WorldVoxelIndex::new(self.id, index.into()))
    }
}

impl DistanceField {
    /// The cost of the cheapest way from a voxel to a goal, if the search has reached it.
    #[inline]
    pub fn distance(&self, voxel: WorldVoxelIndex) -> Option<f32> {
        self.find(voxel).map(|(node, _)| self.cost_of(node) as f32)
    }

    /// The first step of that way. A goal has none.
    #[inline]
    pub fn next(&self, voxel: WorldVoxelIndex) -> Option<WorldVoxelIndex> {
        let (node, grid) = self.find(voxel)?;
        let step = match self.next_of(grid.layout, node) {
            Next::Goal => return None,
            Next::OtherLattice(next) => return self.handle_of(next),
            Next::Step(step) => step,
        };
        let place = grid.first + IVec3::from(voxel.index()) + step;
        grid.handle(place).or_else(|| self.handle_of(self.node_at(grid.layout, place)?))
    }

    /// The unit direction in which to go, for the field's walker with the middle of its underside at `feet`.
    /// It is `None` at a goal, and where there is no route.
    ///
    /// The walker may be anywhere that it can really be: between voxels, against a wall, over an edge,
    /// falling, or a little inside the floor. The direction lines it up with gaps. It is level on a flat map
    /// and on the ground, except where the walker is [held](crate::Navigator::held_by) and has to climb.
    ///
    /// A box that is up to a voxel narrower than the walker's [size](crate::Navigator::with_size), and less
    /// high, arrives if [`walk`](GridTracer::walk) moves it this way by under half a voxel at a time, with its
    /// climb for a step height, and with gravity unless it is held. [`Navigator::on_ground`](crate::Navigator::on_ground)
    /// has an example.
    #[inline]
    #[doc(alias = "steer", alias = "direction")]
    pub fn heading(&self, tracer: GridTracer, feet: Vec3) -> Option<Vec3> {
        super::heading::heading(self, tracer, feet)
    }

    /// The [feet](crate::Navigator::feet_at) of the goal that the field's walker is at, if it is at one. Where
    /// there is no [heading](Self::heading), this tells a walker that has arrived from one without a route.
    pub fn goal_at(&self, tracer: GridTracer, feet: Vec3) -> Option<Vec3> {
        super::heading::goal_at(self, tracer, feet)
    }

    /// The voxels that have a distance, each with it, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (WorldVoxelIndex, f32)> {
        self.nodes
            .settled()
            .filter_map(|node| Some((self.handle_of(node)?, self.cost_of(node) as f32)))
    }

    /// The goals that it leads to, in the order given. For one in the air, it has the voxel below that.
    pub fn goals(&self) -> &[WorldVoxelIndex] {
        &self.goals
    }

    /// Whether every voxel within `max_cost` of a goal has its distance. If the search gave up, only
    /// the nearest have.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.goals.clear();
        self.is_complete = false;
        self.used_layouts.clear();
        self.grids.clear();
        self.block_grids.clear();
        self.block_ranges.clear();
    }

    /// Notes what it needs to know of the world, after a search has filled its nodes.
    pub(super) fn record_map(&mut self, pages: &Pages) {
        self.walker = pages.walker;
        pages.layouts().clone_into(&mut self.layouts);
        for block in &self.nodes.blocks {
            let (layout, corner) = block.key;
            let own = &self.layouts[layout as usize];
            let size = own.page_size(corner).as_ivec2();
            let cells = IndexBox { min: IVec3::new(1, 0, 1), max: IVec3::new(size.x, 0, size.y) };
            let first = self.block_grids.len();
            let places = own.swizzle_box(cells.shifted(corner));
            each_grid_part(pages.tracer.world, &own.lattice, &own.lattice_period, places, |part| {
                let dimensions = part.grid.geometry().dimensions();
                let grid = GridExtent { id: part.grid.id(), layout, first: part.first, dimensions };
                self.block_grids.push(grid);
                self.grids.insert(grid.id, grid);
            });
            self.block_ranges.push(first..self.block_grids.len());
            if !self.used_layouts.contains(&layout) {
                self.used_layouts.push(layout);
            }
        }
    }

    #[inline]
    pub(super) fn layout_of(&self, lattice: &Lattice) -> Option<u32> {
        self.used_layouts.iter().copied().find(|&layout| self.lattice(layout) == lattice)
    }

    #[inline]
    fn lattice(&self, layout: u32) -> &Lattice {
        &self.layouts[layout as usize].lattice
    }

    #[inline(always)]
    pub(super) fn node_at(&self, layout: u32, place: IVec3) -> Option<u32> {
        self.nodes.settled_at(&self.layouts, layout, self.layouts[layout as usize].swizzle(place))
    }

    #[inline]
    pub(super) fn cost_of(&self, node: u32) -> f64 {
        self.nodes.costs[node as usize]
    }

    /// A node's layout and place.
    #[inline]
    fn place_of(&self, node: u32) -> (u32, IVec3) {
        let (layout, point) = self.nodes.point_of(node);
        (layout, self.layouts[layout as usize].swizzle(point))
    }

    /// Where the way from a node of some layout leads first.
    #[inline]
    pub(super) fn next_of(&self, layout: u32, node: u32) -> Next {
        let via = self.nodes.back_pointers[node as usize];
        match via.parent() {
            Some(parent) => Next::OtherLattice(self.nodes.parents[parent]),
            None if via == BackPointer::START.settled() => Next::Goal,
            None => Next::Step(-self.layouts[layout as usize].swizzle(via.last_step())),
        }
    }

    pub(super) fn center_of(&self, node: u32) -> Vec3 {
        let (layout, place) = self.place_of(node);
        self.lattice(layout).center(place)
    }

    #[inline(always)]
    fn find(&self, voxel: WorldVoxelIndex) -> Option<(u32, &GridExtent)> {
        let index = IVec3::from(voxel.index());
        let grid = self.grids.get(&voxel.grid()).filter(|grid| grid.has_index(index))?;
        Some((self.node_at(grid.layout, grid.first + index)?, grid))
    }

    fn handle_of(&self, node: u32) -> Option<WorldVoxelIndex> {
        let grids = self.block_ranges[self.nodes.cell_of(node).0 as usize].clone();
        let place = self.place_of(node).1;
        self.block_grids[grids].iter().find_map(|grid| grid.handle(place))
    }
}

impl fmt::Debug for DistanceField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceField")
            .field("is_complete", &self.is_complete)
            .finish_non_exhaustive()
    }
}
