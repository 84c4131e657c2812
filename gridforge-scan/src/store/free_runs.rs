//! Which runs of blocks are not in use.
//!
//! There is a list for each length. A run that is freed joins a free neighbour of its own length,
//! or else buckets that grow and shrink in turn would leave ever more short runs that none can use.

/// Lanes are numbered in 32 bits, which is enough for 2^26 blocks: 16 GiB.
pub(super) const CLASSES: usize = 26;
const NONE: u32 = u32::MAX;

/// What is known of a block at which a free run begins.
#[derive(Clone, Copy, Debug)]
struct Link {
    class: u8,
    previous: u32,
    next: u32,
}

impl Link {
    const IN_USE: Self = Self { class: u8::MAX, previous: NONE, next: NONE };
}

/// A run is two to the power `class` blocks, and is named by the number of its first.
#[derive(Debug)]
pub(super) struct FreeRuns {
    first: [u32; CLASSES],
    /// By block.
    links: Vec<Link>,
    blocks: u32,
}

gridforge_core::impl_reusing_clone!(FreeRuns { first, links, blocks });

impl Default for FreeRuns {
    fn default() -> Self {
        Self { first: [NONE; CLASSES], links: Vec::new(), blocks: 0 }
    }
}

impl FreeRuns {
    /// How many blocks are free.
    #[inline]
    pub fn blocks(&self) -> u32 {
        self.blocks
    }

    /// Makes room for this many blocks.
    pub fn reserve(&mut self, blocks: usize) {
        self.links.reserve_exact(blocks.saturating_sub(self.links.len()));
        self.links.resize(blocks.max(self.links.len()), Link::IN_USE);
    }

    /// A run that is free, or the first part of a longer one.
    pub fn take(&mut self, class: u8) -> Option<u32> {
        let found = (class..CLASSES as u8).find(|&class| self.first[usize::from(class)] != NONE)?;
        let block = self.first[usize::from(found)];
        self.unlink(block);
        (class..found).for_each(|class| self.link(block + (1 << class), class));
        Some(block)
    }

    pub fn give_back(&mut self, mut block: u32, mut class: u8) {
        loop {
            let is_free =
                |&at: &u32| self.links.get(at as usize).is_some_and(|it| it.class == class);
            let beside = [block.wrapping_sub(1 << class), block + (1 << class)];
            let Some(neighbor) = beside.into_iter().find(is_free) else { break };
            self.unlink(neighbor);
            (block, class) = (block.min(neighbor), class + 1);
        }
        self.link(block, class);
    }

    fn link(&mut self, block: u32, class: u8) {
        let next = std::mem::replace(&mut self.first[usize::from(class)], block);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = block;
        }
        self.links[block as usize] = Link { class, previous: NONE, next };
        self.blocks += 1 << class;
    }

    fn unlink(&mut self, block: u32) {
        let Link { class, previous, next } =
            std::mem::replace(&mut self.links[block as usize], Link::IN_USE);
        match self.links.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.first[usize::from(class)] = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = previous;
        }
        self.blocks -= 1 << class;
    }

    /// The first block and the class of each.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u8)> {
        let listed = |block: u32| (block != NONE).then_some(block);
        self.first.iter().zip(0..).flat_map(move |(&first, class)| {
            let next = move |&block: &u32| listed(self.links[block as usize].next);
            std::iter::successors(listed(first), next).map(move |block| (block, class))
        })
    }
}
