//! Bounds what a short description of a world can ask for.

use std::cell::Cell;

use crate::GridError;

/// The memory that restoring may still take beyond what its input holds, with time counted as bytes.
#[derive(Debug)]
pub struct Allowance(Cell<u64>);

impl Allowance {
    /// What it costs to look at two things that touch.
    pub const PAIR: u64 = 16;

    /// An allowance of so many bytes.
    pub fn new(bytes: u64) -> Self {
        Self(Cell::new(bytes))
    }

    /// Takes `bytes`, before the work that they pay for.
    #[inline]
    pub fn spend(&self, bytes: u64) -> Result<(), RestoreError> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or(RestoreError::OverAllowance)?);
        Ok(())
    }
}

/// Why a world could not be restored.
#[derive(Debug)]
pub enum RestoreError {
    /// The call that would have made it is refused.
    Grid(GridError),
    /// The allowance has run out.
    OverAllowance,
}

impl From<GridError> for RestoreError {
    fn from(error: GridError) -> Self {
        Self::Grid(error)
    }
}
