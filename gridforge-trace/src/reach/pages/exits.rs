//! Finding the cells of a page that have a step to or from another layer.
//!
//! It errs toward too many. [`ledges`](super::ledges) has the rules for one cell, and these are the same for
//! all cells at once.

use super::bitboard::Bitboard;
use super::cache::{Pages, Side};
use crate::reach::walker::Ground;

impl Pages<'_, '_> {
    /// Returns how many layers above and below it had to look at.
    #[inline(never)]
    pub(super) fn find_exits(&mut self, page: u32) -> [u32; 2] {
        let mut exits = self.page(page).irregular.as_deref().copied().unwrap_or(Bitboard::EMPTY);
        let is_empty = self.page(page).open[0].is_empty();
        let layers = Side::VERTICAL.map(|side| match self.walker.ground {
            _ if is_empty || !self.page(page).has_layer_on(side) => 0,
            None => {
                let next = self.peek(page, side);
                exits = exits | self.page(next).open[0];
                1
            }
            Some(ground) => self.mark_ledges(page, side, ground, &mut exits),
        });
        let exits = exits & self.page(page).open[0];
        self.page_mut(page).set_exits(exits);
        layers
    }

    /// Marks the steps between a page and the layers on one side of it.
    ///
    /// A step to the side passes through one column, between the two layers: its own if it climbs, and the
    /// other if it drops. So there are two kinds of *shaft* to follow from this layer, those of its own
    /// cells and those beside them.
    fn mark_ledges(&mut self, page: u32, side: Side, ground: Ground, exits: &mut Bitboard) -> u32 {
        let is_hex = self.page(page).is_hex;
        let stands = self.page(page).open[0];
        let fits = *self.page(page).fits();
        let beside = stands.sides(is_hex) & fits;
        let (mut climbing, mut dropping) = match side {
            Side::Above => (stands, stands),
            _ => (beside, beside & !stands),
        };
        let mut next = page;
        let mut layers = 0;
        loop {
            next = self.peek(next, side);
            layers += 1;
            let stands_there = self.page(next).open[0];
            let fits_there = *self.page(next).fits();
            if layers == 1 {
                *exits = *exits | stands_there;
            }
            let [can_climb, can_drop] = [ground.climb, ground.drop].map(|most| layers <= most);
            climbing = if can_climb { climbing & fits_there } else { Bitboard::EMPTY };
            dropping = if can_drop { dropping & fits_there } else { Bitboard::EMPTY };
            let found = match side {
                Side::Above => {
                    climbing & (stands_there & !fits).sides(is_hex)
                        | dropping & stands_there.sides(is_hex)
                }
                _ => {
                    (climbing & stands_there).sides(is_hex) & !fits_there
                        | (dropping & stands_there).sides(is_hex)
                }
            };
            *exits = *exits | found;
            dropping = dropping & !stands_there;
            let goes_on = |shafts: &Bitboard, most| layers < most && !shafts.is_empty();
            if !goes_on(&climbing, ground.climb) && !goes_on(&dropping, ground.drop) {
                return layers;
            }
        }
    }
}
