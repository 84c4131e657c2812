//! The cells that a search has come to, each with the best way to it so far.
//!
//! Room for them is made a *tile* of 4 x 4 at a time, since a search may touch little of a page: a terrace
//! on a hill, or the corners between jumps. A page's *block* tells where its tiles are.

use glam::IVec3;
use hashbrown::HashMap;

use super::back_pointer::BackPointer;
use super::pages::{Bitboard, Cell, Direction, LEVEL_STEPS, Layout, PageKey, Pages};

const TILE_SIDE: u32 = 4;
const TILE: usize = (TILE_SIDE * TILE_SIDE) as usize;
const TILES_IN_ROW: u32 = 64 / TILE_SIDE;
const TILES_IN_BLOCK: usize = 4096 / TILE;
const NO_TILE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    /// Its number in the cache, which holds only while the search runs.
    page: u32,
    pub key: PageKey,
}

#[derive(Clone, Copy, Debug)]
struct Tile {
    page: u32,
    block: u32,
    /// Its first cell.
    x: u8,
    z: u8,
}

/// A node is a number, which indexes the lists. They are separate, since most steps read only `costs`.
#[derive(Clone, Debug, Default)]
pub(super) struct Nodes {
    pub costs: Vec<f64>,
    pub back_pointers: Vec<BackPointer>,
    /// Where the costs are by voxel, that of each node, or 0 before it was asked for.
    weights: Vec<f32>,
    /// The nodes that steps from other lattices came from.
    pub parents: Vec<u32>,
    pub blocks: Vec<Block>,
    block_numbers: HashMap<PageKey, u32>,
    /// For each block, the first node of each of its tiles.
    first_nodes: Vec<u32>,
    tiles: Vec<Tile>,
    /// In a weighted search, the settled cells of each block.
    settled: Vec<Bitboard>,
}

#[inline]
fn split(block: u32, x: u32, z: u32) -> (usize, u32) {
    let tile = z / TILE_SIDE * TILES_IN_ROW + x / TILE_SIDE;
    (block as usize * TILES_IN_BLOCK + tile as usize, z % TILE_SIDE * TILE_SIDE + x % TILE_SIDE)
}

/// A long list grows by an eighth, since doubling could leave half of the limit unused.
#[inline]
fn grow<T: Copy, const COUNT: usize>(list: &mut Vec<T>, values: &[T; COUNT]) {
    if list.len() >= 1 << 18 && list.len() + COUNT > list.capacity() {
        list.reserve_exact(list.len() / 8);
    }
    list.extend_from_slice(values);
}

impl Nodes {
    pub fn clear(&mut self) {
        self.costs.clear();
        self.back_pointers.clear();
        self.weights.clear();
        self.parents.clear();
        self.blocks.clear();
        self.block_numbers.clear();
        self.first_nodes.clear();
        self.tiles.clear();
        self.settled.clear();
    }

    /// About how much memory they take.
    #[inline]
    pub fn bytes(&self) -> u64 {
        let words = self.weights.len()
            + self.parents.len()
            + self.first_nodes.len()
            + 128 * self.settled.len();
        13 * self.back_pointers.len() as u64 + 4 * words as u64
    }

    /// The node for a cell. A new one has no way to it yet.
    #[inline]
    pub fn node_for(&mut self, pages: &mut Pages, cell: Cell) -> u32 {
        let mut block = pages.page(cell.page).block;
        if self.blocks.get(block as usize).is_none_or(|it| it.page != cell.page) {
            block = self.add_block(pages, cell.page);
        }
        let (tile, within) = split(block, cell.x, cell.z);
        self.node_in_tile(tile, within)
    }

    /// The node for the cell that is a level step from an inner one.
    #[inline]
    pub fn node_beside(&mut self, block: u32, cell: Cell, direction: Direction) -> u32 {
        /// By a cell's number within its tile and the direction: how many tiles on the next cell is, and its
        /// number within that one. Reading these is quicker than to `split` each neighbour.
        static STEPS: [[(i8, u8); 8]; TILE] = {
            let mut steps = [[(0, 0); 8]; TILE];
            let mut at = 0;
            while at < TILE * 8 {
                let side = TILE_SIDE as i32;
                let x = (at / 8) as i32 % side + LEVEL_STEPS[at % 8].x;
                let z = (at / 8) as i32 / side + LEVEL_STEPS[at % 8].z;
                let tiles = z.div_euclid(side) * TILES_IN_ROW as i32 + x.div_euclid(side);
                let within = z.rem_euclid(side) * side + x.rem_euclid(side);
                steps[at / 8][at % 8] = (tiles as i8, within as u8);
                at += 1;
            }
            steps
        };
        let (tile, within) = split(block, cell.x, cell.z);
        let (tiles, within) = STEPS[within as usize][direction.number() % 8];
        self.node_in_tile(tile.wrapping_add_signed(tiles.into()), within.into())
    }

    #[inline]
    fn node_in_tile(&mut self, tile: usize, within: u32) -> u32 {
        match self.first_nodes[tile] {
            NO_TILE => self.add_tile(tile) + within,
            first => first + within,
        }
    }

    #[cold]
    fn add_block(&mut self, pages: &mut Pages, number: u32) -> u32 {
        pages.enter(number);
        let block = self.blocks.len() as u32;
        let page = pages.page_mut(number);
        page.block = block;
        self.blocks.push(Block { page: number, key: (page.layout, page.corner) });
        self.block_numbers.insert((page.layout, page.corner), block);
        grow(&mut self.first_nodes, &[NO_TILE; TILES_IN_BLOCK]);
        block
    }

    #[inline(never)]
    fn add_tile(&mut self, tile: usize) -> u32 {
        let first = self.back_pointers.len() as u32;
        self.first_nodes[tile] = first;
        let block = (tile / TILES_IN_BLOCK) as u32;
        let page = self.blocks[block as usize].page;
        let [x, z] = [tile as u32, tile as u32 / TILES_IN_ROW]
            .map(|it| (it % TILES_IN_ROW * TILE_SIDE) as u8);
        self.tiles.push(Tile { page, block, x, z });
        grow(&mut self.costs, &[f64::INFINITY; TILE]);
        grow(&mut self.back_pointers, &[BackPointer::UNREACHED; TILE]);
        first
    }

    /// Takes a way to a node if it is cheaper than the one that it has.
    #[inline]
    pub fn offer(&mut self, node: u32, cost: f64, via: BackPointer) -> bool {
        let node = node as usize;
        let is_cheaper = cost < self.costs[node] && !self.back_pointers[node].is_settled();
        if is_cheaper {
            self.costs[node] = cost;
            self.back_pointers[node] = via;
        }
        is_cheaper
    }

    /// Notes that a cell is settled, and returns the level directions to those of its page that are known to be.
    /// A weighted search can rule out no other step, and this spares it a look at half of them.
    #[inline]
    pub fn settled_around(&mut self, block: u32, Cell { x, z, .. }: Cell) -> u32 {
        if block as usize >= self.settled.len() {
            self.settled.resize(self.blocks.len(), Bitboard::EMPTY);
        }
        let settled = &mut self.settled[block as usize];
        settled.0[z as usize % 64] |= 1 << (x % 64);
        Direction::set_toward(settled.around(x, z))
    }

    /// Those to which no cheaper way is left to find.
    pub fn settled(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.back_pointers).filter(|(_, via)| via.is_settled()).map(|(node, _)| node)
    }

    #[inline]
    pub fn weight_mut(&mut self, node: u32) -> &mut f32 {
        if node as usize >= self.weights.len() {
            self.add_weights();
        }
        &mut self.weights[node as usize]
    }

    #[cold]
    fn add_weights(&mut self) {
        while self.weights.len() < self.back_pointers.len() + 16 * TILE {
            grow(&mut self.weights, &[0.0; TILE]);
        }
    }

    /// A node's block and cell.
    #[inline]
    pub fn cell_of(&self, node: u32) -> (u32, Cell) {
        let Tile { page, block, x, z } = self.tiles[node as usize / TILE];
        let x = u32::from(x) + node % TILE_SIDE;
        let z = u32::from(z) + node / TILE_SIDE % TILE_SIDE;
        (block, Cell { page, x, z })
    }

    /// A node's layout and point.
    #[inline]
    pub fn point_of(&self, node: u32) -> (u32, IVec3) {
        let (block, cell) = self.cell_of(node);
        let (layout, corner) = self.blocks[block as usize].key;
        (layout, corner + IVec3::new(cell.x as i32, 0, cell.z as i32))
    }

    /// The node at a point, if no cheaper way to it is left to find.
    #[inline(always)]
    pub fn settled_at(&self, layouts: &[Layout], layout: u32, point: IVec3) -> Option<u32> {
        let (corner, cell) = layouts[layout as usize].split(point);
        let (tile, within) = split(*self.block_numbers.get(&(layout, corner))?, cell.x, cell.y);
        let node = Some(self.first_nodes[tile]).filter(|&first| first != NO_TILE)? + within;
        self.back_pointers[node as usize].is_settled().then_some(node)
    }
}
