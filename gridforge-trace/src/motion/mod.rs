//! Balls and boxes that move among blocked voxels.
//!
//! Blocked voxels form one solid, of which only the surface may stop anything. Two rules see to that.
//!
//! - A [`Mover`] has a *core*: itself, less a [`tolerance`] of a few floats. The core decides whether a
//!   voxel is in the way, and the whole shape how far it gets. A core that is in the open can only come to
//!   the surface, so a shape that is a rounding error inside a floor does not catch on its joints.
//! - A mover whose core is inside is *sunk*. The deepest voxel gives a plane of the surface, which hides
//!   all that is behind it; then the deepest of the others, and so on. It may go no deeper into those planes.
//!
//! All of it is `f64`, so that nothing but the end is rounded.
//!
//! | File | Job |
//! | --- | --- |
//! | [`mover`], [`solid`] | the shape that moves, and one blocked voxel |
//! | [`terrain`] | the blocked voxels in a box |
//! | [`ball`], [`cuboid`] | when each kind of shape meets one of those, and how it touches it |
//! | [`surface`] | the planes that it touches or is sunk in |
//! | [`sweep`] | the first thing that it meets, a stretch at a time |
//! | [`room`] | where its centre would leave the voxels that exist |
//! | [`slider`], [`deflect`] | going on along what it met |
//! | [`rounding`] | from where that ends to floats |
//! | [`slide`], [`walk`] | the two calls, and their result |
//! | [`shortcut`] | the usual short motions, straight from the terrain's bits |

mod ball;
mod cuboid;
mod deflect;
mod mover;
mod room;
mod rounding;
mod shortcut;
mod slide;
mod slider;
mod solid;
mod surface;
mod sweep;
mod terrain;
mod walk;

use glam::DVec3;

use mover::{Form, Mover};
pub use mover::{Travel, tolerance};
pub(crate) use room::stays_on_map;
pub use slide::Slide;
pub(crate) use slide::slide;
use solid::{Solid, VoxelImage};
pub use sweep::sweep;
use terrain::{Nearby, Terrain};
pub(crate) use walk::walk;

/// A heading that goes into a face more slowly than this is parallel to it.
const PARALLEL: f64 = 1e-12;

/// Where a mover meets something. *Times* are distances along its heading.
#[derive(Clone, Copy, Debug)]
struct Contact {
    /// When the whole shape does.
    time: f64,
    /// When its core does.
    core_time: f64,
    /// Whether it comes exactly at an edge, where a neighbour's face is the better guide.
    is_on_edge: bool,
    /// Out of what it meets.
    normal: DVec3,
    /// Where the normal is along an axis, the exact coordinate that the centre then has.
    plane: Option<f64>,
}

impl Contact {
    /// The core is inside from the start. One voxel cannot tell which way the surface then faces.
    const SUNK: Self = Self { core_time: f64::NEG_INFINITY, ..Self::at_start(DVec3::ZERO) };

    const fn at_start(normal: DVec3) -> Self {
        Self { time: 0.0, core_time: 0.0, is_on_edge: false, normal, plane: None }
    }

    fn is_sunk(&self) -> bool {
        self.core_time < 0.0
    }
}

/// How a mover lies against one solid.
#[derive(Clone, Copy, Debug)]
enum Overlap {
    /// Further away than its tolerance, or so near only at an edge of a box.
    Apart,
    /// The way out, and how far that is. It is below 0 for a gap.
    Touching { normal: DVec3, depth: f64 },
    /// The solid holds its centre.
    Buried,
}
