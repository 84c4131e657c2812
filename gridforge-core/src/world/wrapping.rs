//! Making a world wrap, and finding grids across its edges.

use glam::Vec3;

use super::GridLookup;
use crate::space::WideBox;
use crate::wrap::{Periods, Pieces};
use crate::{Aabb, Grid, GridError, GridWorld, Wrap};

impl GridWorld {
    /// Makes the world wrap around on some axes, or with `Wrap::new()` on none.
    ///
    /// From then on every position is brought into the period, and every distance is the short way
    /// round. Its grids must be of boxes, lie within the period, and have voxels that divide it.
    ///
    /// # Errors
    ///
    /// If a period is empty or not finite, or the world has a grid.
    pub fn set_wrap(&mut self, wrap: Wrap) -> Result<(), GridError> {
        let periods = Periods::new(wrap)?;
        if let Some(grid) = self.grids().next() {
            return Err(GridError::WrapTooLate { grid: grid.id });
        }
        self.periods = periods;
        Ok(())
    }

    /// How it wraps, which is `Wrap::new()` if it does not.
    pub fn wrap(&self) -> Wrap {
        self.periods.map_or(Wrap::new(), Periods::to_wrap)
    }

    /// The way from one position to another: `to - from`, or where the world wraps, the short way round.
    ///
    /// Both are brought into the period first. At exactly half a period it is their plain difference.
    #[inline]
    pub fn offset(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> Vec3 {
        let (from, to) = (from.into(), to.into());
        self.periods().map_or(to - from, |periods| periods.offset(from, periods.wrapped(to)))
    }

    /// The same position within the period, on the axes that wrap. One that would round up to the
    /// maximum is at the minimum.
    #[inline]
    pub fn wrapped(&self, position: impl Into<Vec3>) -> Vec3 {
        let position = position.into();
        self.periods().map_or(position, |periods| periods.wrapped(position))
    }
}

/// What the layers need of a world that may wrap.
pub trait GridWrapping {
    /// Its periods, if it wraps.
    fn periods(&self) -> Option<&Periods>;

    /// Its periods, unless they make no difference to `area`.
    #[inline]
    fn periods_near(&self, area: &WideBox) -> Option<&Periods> {
        self.periods().filter(|periods| !periods.is_clear_of_edges(area))
    }

    /// Where `area` falls in the period.
    #[inline]
    fn pieces_of(&self, area: Aabb) -> Pieces {
        self.periods_near(&area.into()).map_or(Pieces::whole(area), |it| Pieces::new(it, area))
    }

    /// The grids that share a point with an image of `area`, once each, and perhaps some that just miss.
    fn grids_under(&self, area: Aabb) -> impl Iterator<Item = &Grid> + Send + Sync;

    /// The shortest side that any voxel has.
    fn finest_side(&self) -> f32;
}

impl GridWrapping for GridWorld {
    #[inline]
    fn periods(&self) -> Option<&Periods> {
        self.periods.as_ref()
    }

    #[inline]
    fn grids_under(&self, area: Aabb) -> impl Iterator<Item = &Grid> + Send + Sync {
        let pieces = self.pieces_of(area);
        pieces.enumerate().flat_map(move |(nth, piece)| {
            let is_new =
                move |grid: &&Grid| !pieces.take(nth).any(|it| it.intersects(&grid.bounds()));
            self.grids_touching(piece).filter(is_new)
        })
    }

    fn finest_side(&self) -> f32 {
        self.lattices.keys().map(|lattice| lattice.size().min_element()).fold(f32::MAX, f32::min)
    }
}
