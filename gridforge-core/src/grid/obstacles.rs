use glam::IVec3;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::collections::{BrickMask, brick_bit, brick_key};

/// Tells one obstacle on a voxel from another, so that each owner removes only its own.
///
/// A voxel is blocked while it holds any token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ObstacleToken {
    blocker: bool,
    value: u64,
}

impl ObstacleToken {
    /// The token with this number. It never equals a blocker's.
    pub const fn new(value: u64) -> Self {
        Self { blocker: false, value }
    }

    /// The number given to [`new`](Self::new), or `None` for a blocker's token.
    pub const fn get(self) -> Option<u64> {
        if self.blocker { None } else { Some(self.value) }
    }

    #[doc(hidden)]
    pub const fn of_blocker(serial: u64) -> Self {
        Self { blocker: true, value: serial }
    }
}

/// The obstacles in 4 x 4 x 4 voxels.
#[derive(Clone, Debug, Default)]
struct Brick {
    /// The union of the masks in `tokens`.
    blocked: u64,
    /// Which voxels hold each token, sorted by token.
    tokens: SmallVec<[(ObstacleToken, u64); 1]>,
}

/// The obstacles of one grid.
#[derive(Debug, Default)]
pub(crate) struct Obstacles {
    bricks: HashMap<u64, Brick>,
}

impl Obstacles {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bricks.is_empty()
    }

    #[inline]
    pub fn is_blocked(&self, index: IVec3) -> bool {
        self.bricks
            .get(&brick_key(index >> 2))
            .is_some_and(|brick| brick.blocked & brick_bit(index) != 0)
    }

    pub fn tokens(&self, index: IVec3) -> impl Iterator<Item = ObstacleToken> + use<'_> {
        let tokens =
            self.bricks.get(&brick_key(index >> 2)).into_iter().flat_map(|brick| &brick.tokens);
        tokens.filter(move |(_, mask)| mask & brick_bit(index) != 0).map(|&(token, _)| token)
    }

    /// The voxels of `brick` that hold `token`.
    pub fn holders(&self, brick: IVec3, token: ObstacleToken) -> BrickMask {
        let tokens = self.bricks.get(&brick_key(brick)).map_or(&[][..], |brick| &brick.tokens);
        let found = tokens.binary_search_by_key(&token, |entry| entry.0);
        BrickMask { brick, bits: found.map_or(0, |at| tokens[at].1) }
    }

    /// Makes `holders` the voxels of their brick that hold `token`, and returns the bits it had.
    pub fn replace(&mut self, holders: BrickMask, token: ObstacleToken) -> u64 {
        let key = brick_key(holders.brick);
        let brick = self.bricks.entry(key).or_default();
        let found = brick.tokens.binary_search_by_key(&token, |entry| entry.0);
        let before = found.map_or(0, |at| brick.tokens.remove(at).1);
        if holders.bits != 0 {
            brick.tokens.insert(found.unwrap_or_else(|at| at), (token, holders.bits));
        }
        brick.blocked |= holders.bits;
        if brick.tokens.is_empty() {
            self.bricks.remove(&key);
        } else if before & !holders.bits != 0 {
            brick.blocked = brick.tokens.iter().fold(0, |union, entry| union | entry.1);
        }
        before
    }

    /// The blocked voxels, in an order that does not depend on history.
    pub fn blocked(&self) -> impl Iterator<Item = IVec3> {
        self.sorted_bricks().flat_map(|(key, brick)| BrickMask::from_key(key, brick.blocked))
    }

    /// Each obstacle that is not a blocker's, in an order that does not depend on history.
    pub fn placed_by_callers(&self) -> impl Iterator<Item = (IVec3, u64)> {
        self.sorted_bricks().flat_map(|(key, brick)| {
            let own = brick.tokens.iter().filter_map(|&(token, mask)| Some((token.get()?, mask)));
            own.flat_map(move |(token, mask)| {
                BrickMask::from_key(key, mask).map(move |at| (at, token))
            })
        })
    }

    fn sorted_bricks(&self) -> impl Iterator<Item = (u64, &Brick)> {
        let mut bricks: Vec<_> = self.bricks.iter().map(|(&key, brick)| (key, brick)).collect();
        bricks.sort_unstable_by_key(|&(key, _)| key);
        bricks.into_iter()
    }
}

crate::impl_reusing_clone!(Obstacles { bricks });
