//! The steps of a walker on the ground that leave its layer.
//!
//! A climb goes up through the column of its start, and a drop down through that of its end. So the steps
//! at a cell are found by going up and down from it a layer at a time, with the sides that may yet have one.

use super::cache::{Cell, Pages, Side};
use super::directions::{Direction, Moves};
use super::steps::{Edge, Way};
use crate::reach::back_pointer::BackPointer;
use crate::reach::walker::Ground;

/// What a walker finds at a cell, and in the directions that cross a face.
#[derive(Clone, Copy)]
struct Surroundings {
    fits: bool,
    stands: bool,
    fits_beside: u32,
    stands_beside: u32,
}

/// Going up or down from a cell: the sides that may yet have a step, and how many layers that can span.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shaft {
    pub sides: u32,
    layers: u32,
}

impl Shaft {
    /// Goes on to the next layer, and returns the sides that have a step to or from it.
    #[inline]
    fn advance(&mut self, side: Side, way: Way, there: Surroundings) -> u32 {
        let only_if = |condition: bool| if condition { u32::MAX } else { 0 };
        let (found, kept) = match (side, way) {
            (Side::Above, Way::Forward) => {
                (only_if(there.fits), only_if(there.fits) & !there.stands_beside)
            }
            (Side::Above, Way::Backward) => {
                (only_if(there.fits && !there.stands), only_if(there.fits && !there.stands))
            }
            (_, Way::Forward) => (u32::MAX, there.fits_beside & !there.stands_beside),
            (_, Way::Backward) => {
                (only_if(!there.fits), only_if(!there.stands) & there.fits_beside)
            }
        };
        let found = self.sides & only_if(self.layers > 0) & there.stands_beside & found;
        self.layers = self.layers.saturating_sub(1);
        self.sides &= kept & only_if(self.layers > 0);
        found
    }
}

impl Pages<'_, '_> {
    /// The directions of the steps at an open cell that span one layer, given the pages above and below it.
    /// Also what is left of both shafts.
    #[inline(always)]
    pub(super) fn near_ledges(
        &self,
        cell: Cell,
        layers: [u32; 2],
        ground: Ground,
        way: Way,
    ) -> (u32, [Shaft; 2]) {
        let moves = Moves::get(self.page(cell.page).is_hex, false);
        let all = moves.all(0x1ff);
        let here = self.surroundings(cell, moves);
        let mut shafts = match way {
            Way::Forward => [
                (all & !here.fits_beside, ground.climb),
                (here.fits_beside & !here.stands_beside, ground.drop),
            ],
            Way::Backward => [(all, ground.drop), (here.fits_beside, ground.climb)],
        }
        .map(|(sides, layers)| Shaft { sides, layers });
        let mut directions = 0;
        for (nth, side) in Side::VERTICAL.into_iter().enumerate() {
            let there = self.surroundings(Cell { page: layers[nth], ..cell }, moves);
            let ladder = u32::from(there.stands) * Direction::NONE.bit();
            directions |= Direction::set_with_rise(
                shafts[nth].advance(side, way, there) | ladder,
                side.rise(),
            );
        }
        (directions, shafts)
    }

    /// Adds those that span more.
    pub(super) fn list_far_ledges(
        &mut self,
        cell: Cell,
        shafts: [Shaft; 2],
        way: Way,
        edges: &mut Vec<Edge>,
    ) {
        let moves = Moves::get(self.page(cell.page).is_hex, false);
        for (side, mut shaft) in Side::VERTICAL.into_iter().zip(shafts) {
            let mut at = Cell { page: self.peek(cell.page, side), ..cell };
            let mut layers = side.rise();
            while shaft.sides != 0 {
                at.page = self.peek(at.page, side);
                layers += side.rise();
                for direction in
                    Direction::each(shaft.advance(side, way, self.surroundings(at, moves)))
                {
                    let layout = self.layout(at.page);
                    let run = layout.length(direction);
                    let rise = f64::from(layers) * layout.length(Direction::UP);
                    let length = (run * run + rise * rise).sqrt();
                    edges.push(Edge {
                        to: self.step(at, direction),
                        via: BackPointer::climb(direction, layers),
                        length,
                    });
                }
            }
        }
    }

    #[inline]
    fn surroundings(&self, Cell { page, x, z }: Cell, moves: &Moves) -> Surroundings {
        let page = self.page(page);
        let [fits, stands] = [page.fits(), &page.open[0]].map(|board| board.around(x, z));
        Surroundings {
            fits: fits >> 4 & 1 != 0,
            stands: stands >> 4 & 1 != 0,
            fits_beside: moves.all(fits),
            stands_beside: moves.all(stands),
        }
    }
}
