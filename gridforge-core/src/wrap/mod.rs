//! Worlds whose opposite edges meet.
//!
//! The *period* is the range of coordinates that repeats, and an *image* is a copy of something a
//! whole number of periods away. Everything is stored once, within the period. There are two ways
//! across an edge:
//!
//! - A box in world units is split into [`Pieces`] within the period, which are searched as usual.
//! - A place may run past the edge, and [`LatticePeriod`] wraps it on look-up, so the edge acts as a seam.

mod lattice_period;
mod periods;
mod pieces;

use std::ops::Range;

pub use lattice_period::LatticePeriod;
pub use periods::Periods;
pub use pieces::Pieces;

/// The axes on which a world wraps around, and from where to where, in world units.
///
/// ```
/// # use gridforge_core::*;
/// let mut world = GridWorld::new();
/// world.set_wrap(Wrap::new().x(0.0, 20.0).z(0.0, 20.0))?;
/// world.add_grid(GridConfiguration::new([0.0; 3], [20.0, 0.0, 20.0]))?;
///
/// assert_eq!(world.locate([-0.5, 0.0, 43.0]), world.locate([19.5, 0.0, 3.0]));
/// assert_eq!(world.offset([19.0, 0.0, 0.0], [1.0, 0.0, 0.0]).x, 2.0);
/// assert_eq!(world.wrap().periods(), [Some(0.0..20.0), None, Some(0.0..20.0)]);
/// assert_eq!(world.neighbors(world.voxel_at([0, 0, 0]).unwrap()).count(), 8);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[doc(alias = "torus", alias = "periodic")]
pub struct Wrap(pub(crate) [Option<[f32; 2]>; 3]);

impl Wrap {
    /// No axis wraps.
    pub const fn new() -> Self {
        Self([None; 3])
    }

    /// Makes x wrap: `max` is `min` again.
    pub const fn x(self, min: f32, max: f32) -> Self {
        self.along(0, min, max)
    }

    /// Makes y wrap: `max` is `min` again.
    pub const fn y(self, min: f32, max: f32) -> Self {
        self.along(1, min, max)
    }

    /// Makes z wrap: `max` is `min` again.
    pub const fn z(self, min: f32, max: f32) -> Self {
        self.along(2, min, max)
    }

    /// The periods along x, y and z, for the axes that wrap.
    pub fn periods(self) -> [Option<Range<f32>>; 3] {
        self.0.map(|period| period.map(|[min, max]| min..max))
    }

    const fn along(mut self, axis: usize, min: f32, max: f32) -> Self {
        self.0[axis] = Some([min, max]);
        self
    }
}

const AXIS_NAMES: [char; 3] = ['x', 'y', 'z'];

/// Bounds the rounding error of wrapping a coordinate and taking a difference, relative to the
/// largest coordinate involved. It is 8 to 16 `f32` steps, where those operations lose a few.
const RELATIVE_SLACK: f32 = 1.0 / (1 << 20) as f32;
