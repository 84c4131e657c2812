use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// Up to 32 kinds of being in the way, to which you give their meaning.
///
/// An obstacle stops a mover or a tracer when their masks share a bit. Every default is
/// [`ALL`](Self::ALL).
///
/// ```
/// # use gridforge_core::*;
/// const WALK: ObstacleMask = ObstacleMask::bit(0);
/// const SIGHT: ObstacleMask = ObstacleMask::bit(1);
///
/// # let mut world = GridWorld::new();
/// # world.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3]))?;
/// let pond = world.locate([1.0, 0.0, 1.0]).unwrap();
/// world.add_obstacle_with(pond, ObstacleToken::new(1), WALK)?;
/// let pond = world.voxel(pond).unwrap();
/// assert!(pond.blocks(WALK | SIGHT) && !pond.blocks(SIGHT));
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ObstacleMask(u32);

impl ObstacleMask {
    /// Every bit.
    pub const ALL: Self = Self(u32::MAX);
    /// No bit. Nothing stops a mover with this mask, and an obstacle with it is refused.
    pub const NONE: Self = Self(0);

    /// The mask with one bit, counted from 0. Past 31 it is [`NONE`](Self::NONE).
    pub const fn bit(bit: u32) -> Self {
        Self(1u32.unbounded_shl(bit))
    }

    /// The mask with these bits.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// Its bits.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// `self | other`, for constants.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the masks share a bit.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for ObstacleMask {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for ObstacleMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for ObstacleMask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for ObstacleMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for ObstacleMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl fmt::Debug for ObstacleMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ALL => f.write_str("ObstacleMask::ALL"),
            Self(bits) => write!(f, "ObstacleMask({bits:#b})"),
        }
    }
}
