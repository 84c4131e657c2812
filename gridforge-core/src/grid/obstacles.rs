use glam::IVec3;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::collections::{BitFilter, BrickMask, brick_bit, brick_key};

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
}

/// The token with a serial from [`reserve_token`](crate::internal::GridEditing::reserve_token).
pub const fn reserved_token(serial: u64) -> ObstacleToken {
    ObstacleToken { blocker: true, value: serial }
}

/// The obstacles in 4 x 4 x 4 voxels.
#[derive(Clone, Debug, Default)]
struct Brick {
    /// The union of the masks in `tokens`.
    blocked: u64,
    /// Which voxels hold each token, sorted by token.
    tokens: SmallVec<[(ObstacleToken, u64); 1]>,
}

/// The filter grows when a brick has fewer bits than this, until each voxel has its own.
const FILTER_BITS_PER_BRICK: u64 = 128;

/// The obstacles of one grid.
#[derive(Debug)]
pub(crate) struct Obstacles {
    /// The blocked voxels, by their number in the grid. It spares open ones the hash map.
    filter: BitFilter,
    dimensions: IVec3,
    /// How many times a brick has lost blocked voxels since the filter was filled.
    openings: usize,
    bricks: HashMap<u64, Brick>,
}

/// Counts along x, then y, then z. An index outside the grid gives some number.
#[inline]
fn voxel_number(dimensions: IVec3, index: IVec3) -> u64 {
    let ([x, y, z], [width, height, _]) = (
        index.to_array().map(|v| u64::from(v as u32)),
        dimensions.to_array().map(|v| u64::from(v as u32)),
    );
    x.wrapping_add(width.wrapping_mul(y + height * z))
}

impl Obstacles {
    pub fn new(dimensions: IVec3) -> Self {
        Self { filter: BitFilter::default(), dimensions, openings: 0, bricks: HashMap::new() }
    }

    #[inline]
    pub fn may_block(&self, index: IVec3) -> bool {
        self.filter.may_contain(voxel_number(self.dimensions, index))
    }

    #[inline]
    pub fn is_blocked(&self, index: IVec3) -> bool {
        let brick = || self.bricks.get(&brick_key(index >> 2));
        self.may_block(index) && brick().is_some_and(|brick| brick.blocked & brick_bit(index) != 0)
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
        let gained = BrickMask { bits: holders.bits & !brick.blocked, ..holders };
        brick.blocked |= holders.bits;
        if brick.tokens.is_empty() {
            self.bricks.remove(&key);
        } else if before & !holders.bits != 0 {
            brick.blocked = brick.tokens.iter().fold(0, |union, entry| union | entry.1);
        }
        self.openings += usize::from(before & !holders.bits != 0);
        self.update_filter(gained);
        before
    }

    /// A refill looks at every brick, so it waits until their number has doubled or as many changed.
    fn update_filter(&mut self, gained: BrickMask) {
        let Self { filter, dimensions, openings, bricks } = self;
        let voxels = dimensions
            .as_uvec3()
            .to_array()
            .map(u64::from)
            .into_iter()
            .fold(1, u64::saturating_mul);
        let bits = voxels.min(FILTER_BITS_PER_BRICK * bricks.len() as u64);
        if filter.bits() < bits || *openings > bricks.len() {
            filter.reset(bits);
            *openings = 0;
            let blocked =
                bricks.iter().flat_map(|(&key, brick)| BrickMask::from_key(key, brick.blocked));
            blocked.for_each(|index| filter.insert(voxel_number(*dimensions, index)));
        } else {
            gained.for_each(|index| filter.insert(voxel_number(*dimensions, index)));
        }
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

crate::impl_reusing_clone!(Obstacles { filter, dimensions, openings, bricks });
