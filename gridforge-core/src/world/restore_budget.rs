//! Limits the memory and time that restoring a snapshot may take, so that a small file cannot
//! demand an enormous world.

use std::cell::Cell;

use crate::GridError;

/// The bytes that restoring may still allocate beyond the size of its input. Slow steps are charged
/// in bytes too.
#[derive(Debug)]
pub struct RestoreBudget(Cell<u64>);

impl RestoreBudget {
    /// The charge for comparing two things that touch, such as adjacent grids.
    pub const PAIR: u64 = 16;

    /// A budget of so many bytes.
    pub fn new(bytes: u64) -> Self {
        Self(Cell::new(bytes))
    }

    /// Takes `bytes`, before the work that they pay for.
    #[inline]
    pub fn spend(&self, bytes: u64) -> Result<(), RestoreError> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or(RestoreError::OverBudget)?);
        Ok(())
    }
}

/// Why a world could not be restored.
#[derive(Debug)]
pub enum RestoreError {
    /// The snapshot has something that the API would have refused.
    Grid(GridError),
    /// The budget has run out.
    OverBudget,
}

impl From<GridError> for RestoreError {
    fn from(error: GridError) -> Self {
        Self::Grid(error)
    }
}
