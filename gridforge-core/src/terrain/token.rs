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
