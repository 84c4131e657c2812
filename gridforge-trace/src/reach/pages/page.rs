//! Where a walker can be in one square of one layer.

use glam::{IVec3, UVec2};
use gridforge_core::Aabb;

use super::bitboard::Bitboard;
use super::components::Components;
use super::directions::{Direction, Moves};
use super::layout::{Layout, PageKey};
use super::read::Contents;
use crate::reach::walker::Walker;

/// Cells 1 to `size` are the page's own, and the border around them is a copy of its neighbours'.
#[derive(Clone, Debug)]
pub(in crate::reach) struct Page {
    /// Where the walker can be: as rows, which run along x, and as columns, which run along z.
    pub open: [Bitboard; 2],
    /// The cells that have a step which is not level, or are irregular, likewise. `None` if there are none.
    pub exits: Option<Box<[Bitboard; 2]>>,
    /// For a walker on the ground, where it fits, standing or not.
    pub(super) fits: Option<Box<Bitboard>>,
    /// The cells whose steps only geometry can tell, if there are any: those near another lattice, and
    /// hexes with an edge that may be too narrow.
    pub irregular: Option<Box<Bitboard>>,
    /// Whether a grid lies in the layer above, and in that below.
    pub(super) has_layer: [bool; 2],
    /// The bits of its own cells in a row, and in a column.
    pub own: [u64; 2],
    pub size: UVec2,
    /// The same without the first and the last cell.
    inner_size: UVec2,
    pub layout: u32,
    /// The point of cell (0, 0).
    pub corner: IVec3,
    pub is_hex: bool,
    /// The length of a step in each level direction, as its layout has them.
    pub level_lengths: [f64; 8],
    pub(super) moves: &'static Moves,
    /// A change outside this box leaves the page as it is.
    pub(super) sources: Aabb,
    pub(super) components: Components,
    /// For a search to note where it keeps the page's nodes.
    pub block: u32,
}

impl Page {
    /// A page in which nothing is open.
    pub(super) fn new((number, corner): PageKey, layout: &Layout, walker: &Walker) -> Self {
        let size = layout.page_size(corner);
        Self {
            open: [Bitboard::EMPTY; 2],
            exits: None,
            fits: None,
            irregular: None,
            has_layer: [false; 2],
            own: size.to_array().map(|side| (u64::MAX >> (64 - side)) << 1),
            size,
            inner_size: size.saturating_sub(UVec2::splat(2)),
            layout: number,
            corner,
            is_hex: layout.is_hex(),
            level_lengths: std::array::from_fn(|nth| layout.length(Direction::new(nth as u32))),
            moves: if walker.is_wider_than_hex_edge(&layout.lattice) {
                Moves::for_narrow_edges()
            } else {
                Moves::get(layout.is_hex(), walker.has_diagonals)
            },
            sources: Aabb::new([0.0; 3], [0.0; 3]),
            components: Components::default(),
            block: 0,
        }
    }

    /// Returns whether that changed anything.
    pub(super) fn update(&mut self, contents: &Contents) -> bool {
        self.sources = contents.sources;
        let is_same = contents.open == self.open[0]
            && contents.fits.as_ref() == self.fits.as_deref()
            && contents.irregular.as_ref() == self.irregular.as_deref()
            && contents.has_layer == self.has_layer;
        if !is_same {
            self.open = [contents.open, contents.open.transposed()];
            replace_boxed(&mut self.fits, contents.fits);
            replace_boxed(&mut self.irregular, contents.irregular);
            self.has_layer = contents.has_layer;
        }
        !is_same
    }

    pub(super) fn set_exits(&mut self, exits: Bitboard) {
        replace_boxed(&mut self.exits, (!exits.is_empty()).then(|| [exits, exits.transposed()]));
        self.components.clear();
    }

    #[inline]
    pub(super) fn fits(&self) -> &Bitboard {
        self.fits.as_deref().unwrap_or(&self.open[0])
    }

    /// Whether all cells around one are the page's own.
    #[inline]
    pub fn is_inner(&self, x: u32, z: u32) -> bool {
        (x.wrapping_sub(2) < self.inner_size.x) & (z.wrapping_sub(2) < self.inner_size.y)
    }

    #[inline]
    pub fn is_exit(&self, x: u32, z: u32) -> bool {
        self.exits.as_ref().is_some_and(|exits| exits[0].has(x, z))
    }

    /// About how much memory it takes, with its components.
    pub(super) const BYTES: u64 = 1536;
    pub(super) const EXITS_BYTES: u64 = 2048;
}

/// Keeps the box if there is one, so that a warm call after a change does not allocate.
fn replace_boxed<T>(slot: &mut Option<Box<T>>, value: Option<T>) {
    match (slot, value) {
        (Some(boxed), Some(value)) => **boxed = value,
        (slot, value) => *slot = value.map(Box::new),
    }
}
