//! Who blocks the voxels of one tile.
//!
//! Most tiles have one token with one mask, whose voxels are simply the tile's plane. Only a tile
//! with more has a [`Stack`].

use super::{Bits, ObstacleMask, ObstacleToken};

/// The voxels of a tile that hold one token with one mask. Entries of the same token share no
/// voxel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub token: ObstacleToken,
    pub mask: ObstacleMask,
    pub bits: Bits,
}

/// A change to one tile: takes `token` off the voxels in `remove`, and then puts it on those in
/// `add` with `mask`. `add` must be a subset of `remove`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub token: ObstacleToken,
    pub mask: ObstacleMask,
    pub remove: Bits,
    pub add: Bits,
}

#[derive(Debug, Default)]
struct Stack {
    /// Sorted by token and then mask. Empty if the tile has only one entry.
    entries: Vec<Entry>,
    /// What each mask in use blocks, sorted, if there are two or more.
    planes: Vec<(ObstacleMask, Bits)>,
}

crate::impl_reusing_clone!(Stack { entries, planes });

/// A tile's tokens and masks. Its bit plane is stored apart, and passed to the methods as
/// `blocked`.
#[derive(Debug)]
pub(super) struct Tile {
    pub number: u64,
    /// The token and mask of the first entry, which without a stack is the only one.
    token: ObstacleToken,
    mask: ObstacleMask,
    /// Kept when it empties, so that toggling a door or rolling back does not allocate again.
    stack: Option<Box<Stack>>,
}

impl Tile {
    /// A tile whose plane is empty.
    pub fn new(number: u64, edit: &Edit) -> Self {
        Self { number, token: edit.token, mask: edit.mask, stack: None }
    }

    fn stacked(&self) -> &[Entry] {
        self.stack.as_ref().map_or(&[], |stack| &stack.entries)
    }

    /// In ascending order of token.
    pub fn entries(&self, blocked: &Bits) -> impl Iterator<Item = Entry> + use<'_> {
        let only = Entry { token: self.token, mask: self.mask, bits: *blocked };
        self.stacked().iter().copied().chain(self.stacked().is_empty().then_some(only))
    }

    /// The entries of one token.
    pub fn entries_of(
        &self,
        blocked: &Bits,
        token: ObstacleToken,
    ) -> impl Iterator<Item = Entry> + use<'_> {
        let earlier = self.stacked().partition_point(|it| it.token < token);
        self.entries(blocked).skip(earlier).take_while(move |it| it.token == token)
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
        let kept = *blocked & !edit.remove;
        if self.stacked().is_empty() {
            if self.token == edit.token {
                if self.mask == edit.mask || kept.is_empty() || edit.add.is_empty() {
                    self.mask = if edit.add.is_empty() { self.mask } else { edit.mask };
                    *blocked = kept | edit.add;
                    return;
                }
            } else if edit.add.is_empty() {
                return;
            }
            let entries = &mut self.stack.get_or_insert_default().entries;
            entries.reserve_exact(2);
            entries.push(Entry { token: self.token, mask: self.mask, bits: *blocked });
        }
        let stack = self.stack.as_mut().expect("the tile is stacked");
        if stack.apply(edit) || stack.planes.is_empty() && edit.mask != self.mask {
            *blocked = stack.refill_planes();
        } else {
            *blocked |= edit.add;
            if !stack.planes.is_empty() {
                stack.add_to_planes(edit.mask, edit.add);
            }
        }
        if let Some(first) = stack.entries.first() {
            self.token = first.token;
            self.mask = first.mask;
        }
        if stack.entries.len() == 1 {
            stack.entries.clear();
        }
    }
}

impl Stack {
    /// Changes the entries, and returns whether any lost a voxel.
    fn apply(&mut self, edit: &Edit) -> bool {
        let mut at = self.entries.partition_point(|it| it.token < edit.token);
        let mut has_lost = false;
        while let Some(entry) = self.entries.get_mut(at).filter(|it| it.token == edit.token) {
            let stays = if entry.mask == edit.mask { edit.add } else { Bits::NONE };
            let lost = entry.bits & edit.remove & !stays;
            entry.bits = entry.bits ^ lost;
            has_lost |= !lost.is_empty();
            if entry.bits.is_empty() {
                self.entries.remove(at);
            } else {
                at += 1;
            }
        }
        let &Edit { token, mask, add: bits, .. } = edit;
        match self.entries.binary_search_by_key(&(token, mask), |it| (it.token, it.mask)) {
            Ok(at) => self.entries[at].bits |= bits,
            Err(_) if bits.is_empty() => {}
            Err(at) => self.entries.insert(at, Entry { token, mask, bits }),
        }
        has_lost
    }

    /// Works the planes out from the entries, and returns their union.
    fn refill_planes(&mut self) -> Bits {
        self.planes.clear();
        if self.entries.iter().any(|it| it.mask != self.entries[0].mask) {
            for at in 0..self.entries.len() {
                self.add_to_planes(self.entries[at].mask, self.entries[at].bits);
            }
        }
        self.entries.iter().fold(Bits::NONE, |union, it| union | it.bits)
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
        self.number = source.number;
        self.token = source.token;
        self.mask = source.mask;
        match (&mut self.stack, &source.stack) {
            (Some(stack), None) => (**stack).clone_from(&Stack::default()),
            (stack, source) => stack.clone_from(source),
        }
    }
}
