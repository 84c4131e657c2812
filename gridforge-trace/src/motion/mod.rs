//! Balls and boxes that move among blocked voxels.
//!
//! A shape at rest on a floor is a rounding error above it or inside it. If that counted, it would
//! catch on the side of the floor's next voxel, and never pass a gap of its own width. So each
//! [`Mover`] has a *core*: itself, less a tolerance of a few floats. The core decides whether a voxel is
//! in the way, which is met first, and on which face. The whole shape decides how far it gets. All of
//! it is `f64`, so that nothing but the ends is rounded.
//!
//! | File | Job |
//! | --- | --- |
//! | [`mover`] | the shape that moves |
//! | [`solid`] | the blocked voxels in a box |
//! | [`ball`], [`cuboid`] | when each kind of shape meets one of those |
//! | [`sweep`] | the first that it meets, a stretch at a time |
//! | [`room`] | where its centre would leave the voxels that exist |
//! | [`slide`], [`deflect`] | going on along what it met |
//! | [`settle`] | rounding where it ends |

mod ball;
mod cuboid;
mod deflect;
mod mover;
mod room;
mod settle;
mod slide;
mod solid;
mod sweep;

use glam::DVec3;

use mover::{Form, Mover};
pub use mover::{Travel, tolerance};
pub(crate) use room::stays_on_map;
pub use slide::Slide;
pub(crate) use slide::slide;
use solid::{Solid, Terrain};
pub use sweep::sweep;

/// A heading that goes into a face more slowly than this is parallel to it.
const PARALLEL: f64 = 1e-12;

/// Where a mover meets something. *Times* are distances along its heading.
#[derive(Clone, Copy, Debug)]
struct Contact {
    /// When the whole shape does.
    time: f64,
    /// When its core does. If that is inside from the start, minus how deep.
    core_time: f64,
    /// Whether it comes exactly at an edge, where a neighbour's face is the better guide.
    is_on_edge: bool,
    /// Out of what it meets.
    normal: DVec3,
    /// Where the normal is along an axis, the exact coordinate that the centre then has.
    plane: Option<f64>,
}

impl Contact {
    /// One that a mover has from the start, with its core so deep inside.
    fn at_start(normal: DVec3, depth: f64) -> Self {
        Self { time: 0.0, core_time: -depth, is_on_edge: false, normal, plane: None }
    }
}
