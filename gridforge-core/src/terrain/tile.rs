//! Who blocks the voxels of one tile.
//!
//! Most tiles have one token with one mask, whose voxels are simply the tile's plane. Only a tile
//! with more has a [`Stack`].

use super::{Bits, ObstacleMask, ObstacleToken};

/// The voxels of a tile that hold a token with a mask. A voxel is in one holding of a token at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holding {
    pub token: ObstacleToken,
    pub mask: ObstacleMask,
    pub bits: Bits,
}

/// Takes a token off some voxels of a tile, and then puts it on some of those.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub token: ObstacleToken,
    pub mask: ObstacleMask,
    pub off: Bits,
    pub on: Bits,
}

#[derive(Debug, Default)]
struct Stack {
    /// Sorted by token and then mask. Two or more, or none.
    holdings: Vec<Holding>,
    /// What each mask in use blocks, sorted, if there are two or more.
    planes: Vec<(ObstacleMask, Bits)>,
}

crate::impl_reusing_clone!(Stack { holdings, planes });

/// All of a tile but its plane, which the methods take as `blocked`.
#[derive(Debug)]
pub(super) struct Tile {
    pub number: u64,
    /// Those of the first holding.
    token: ObstacleToken,
    mask: ObstacleMask,
    /// It stays when it empties, so that a door or a rollback does not allocate again.
    stack: Option<Box<Stack>>,
}

impl Tile {
    /// A tile whose plane is empty.
    pub fn new(number: u64, edit: &Edit) -> Self {
        Self { number, token: edit.token, mask: edit.mask, stack: None }
    }

    fn stacked(&self) -> &[Holding] {
        self.stack.as_ref().map_or(&[], |stack| &stack.holdings)
    }

    /// In ascending order of token.
    pub fn holdings(&self, blocked: &Bits) -> impl Iterator<Item = Holding> + use<'_> {
        let only = Holding { token: self.token, mask: self.mask, bits: *blocked };
        self.stacked().iter().copied().chain(self.stacked().is_empty().then_some(only))
    }

    /// The holdings of one token.
    pub fn holdings_of(
        &self,
        blocked: &Bits,
        token: ObstacleToken,
    ) -> impl Iterator<Item = Holding> + use<'_> {
        let earlier = self.stacked().partition_point(|it| it.token < token);
        self.holdings(blocked).skip(earlier).take_while(move |it| it.token == token)
    }

    /// What each mask in use blocks, in ascending order of mask.
    pub fn planes<'a>(
        &'a self,
        blocked: &'a Bits,
    ) -> impl Iterator<Item = (ObstacleMask, &'a Bits)> {
        let planes = self.stack.as_ref().map_or(&[][..], |stack| &stack.planes);
        let only = planes.is_empty().then_some((self.mask, blocked));
        planes.iter().map(|(mask, bits)| (*mask, bits)).chain(only)
    }

    pub fn apply(&mut self, blocked: &mut Bits, edit: &Edit) {
        let kept = *blocked & !edit.off;
        if self.stacked().is_empty() {
            if self.token == edit.token {
                if self.mask == edit.mask || kept.is_empty() || edit.on.is_empty() {
                    self.mask = if edit.on.is_empty() { self.mask } else { edit.mask };
                    return *blocked = kept | edit.on;
                }
            } else if edit.on.is_empty() {
                return;
            }
            let holdings = &mut self.stack.get_or_insert_default().holdings;
            holdings.reserve_exact(2);
            holdings.push(Holding { token: self.token, mask: self.mask, bits: *blocked });
        }
        let stack = self.stack.as_mut().expect("the tile is stacked");
        if stack.apply(edit) || stack.planes.is_empty() && edit.mask != self.mask {
            *blocked = stack.refill_planes();
        } else {
            *blocked |= edit.on;
            if !stack.planes.is_empty() {
                stack.add_to_planes(edit.mask, edit.on);
            }
        }
        if let Some(first) = stack.holdings.first() {
            (self.token, self.mask) = (first.token, first.mask);
        }
        if stack.holdings.len() == 1 {
            stack.holdings.clear();
        }
    }
}

impl Stack {
    /// Changes the holdings, and returns whether any lost a voxel.
    fn apply(&mut self, edit: &Edit) -> bool {
        let (mut at, mut has_lost) =
            (self.holdings.partition_point(|it| it.token < edit.token), false);
        while let Some(holding) = self.holdings.get_mut(at).filter(|it| it.token == edit.token) {
            let stays = if holding.mask == edit.mask { edit.on } else { Bits::NONE };
            let lost = holding.bits & edit.off & !stays;
            (holding.bits, has_lost) = (holding.bits ^ lost, has_lost | !lost.is_empty());
            if holding.bits.is_empty() {
                self.holdings.remove(at);
            } else {
                at += 1;
            }
        }
        let &Edit { token, mask, on: bits, .. } = edit;
        match self.holdings.binary_search_by_key(&(token, mask), |it| (it.token, it.mask)) {
            Ok(at) => self.holdings[at].bits |= bits,
            Err(_) if bits.is_empty() => {}
            Err(at) => self.holdings.insert(at, Holding { token, mask, bits }),
        }
        has_lost
    }

    /// Works the planes out from the holdings, and returns their union.
    fn refill_planes(&mut self) -> Bits {
        self.planes.clear();
        if self.holdings.iter().any(|it| it.mask != self.holdings[0].mask) {
            for at in 0..self.holdings.len() {
                self.add_to_planes(self.holdings[at].mask, self.holdings[at].bits);
            }
        }
        self.holdings.iter().fold(Bits::NONE, |union, it| union | it.bits)
    }

    fn add_to_planes(&mut self, mask: ObstacleMask, bits: Bits) {
        match self.planes.binary_search_by_key(&mask, |plane| plane.0) {
            Ok(at) => self.planes[at].1 |= bits,
            Err(_) if bits.is_empty() => {}
            Err(at) => {
                self.planes.reserve_exact(if self.planes.len() < 4 { 1 } else { 0 });
                self.planes.insert(at, (mask, bits));
            }
        }
    }
}

impl Clone for Tile {
    fn clone(&self) -> Self {
        Self { stack: self.stack.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.number, self.token, self.mask) = (source.number, source.token, source.mask);
        match (&mut self.stack, &source.stack) {
            (Some(stack), None) => (**stack).clone_from(&Stack::default()),
            (stack, source) => stack.clone_from(source),
        }
    }
}
