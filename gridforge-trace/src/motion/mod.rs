//! Balls and boxes that move among blocked voxels.
//!
//! Blocked voxels form one solid, and only its outer surface may stop a shape: never an internal face, at
//! the *joint* between two voxels. Two rules ensure that.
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
//! | [`broad_phase`] | the blocked voxels near its path |
//! | [`ball`], [`cuboid`] | when each kind of shape meets one of those, and how it touches it |
//! | [`surface`] | the planes that it touches or is sunk in |
//! | [`mod@sweep`] | the first time of impact |
//! | [`map_edge`] | where its centre would leave the voxels that exist |
//! | [`collide_and_slide`], [`deflect`] | sliding along what it met |
//! | [`rounding`] | rounding the end position to `f32` |
//! | [`mod@slide`], [`mod@walk`] | the two calls, and their result |
//! | [`fast_path`] | the usual short motions, straight from the terrain's bits |

mod ball;
mod broad_phase;
mod collide_and_slide;
mod cuboid;
mod deflect;
mod fast_path;
mod map_edge;
mod mover;
mod rounding;
mod slide;
mod solid;
mod surface;
mod sweep;
mod walk;

use glam::DVec3;

use broad_phase::{Nearby, Terrain};
pub(crate) use map_edge::stays_on_map;
use mover::{Form, Mover};
pub use mover::{Travel, tolerance};
pub use slide::Slide;
pub(crate) use slide::slide;
use solid::{Solid, VoxelImage};
pub use sweep::sweep;
pub(crate) use walk::walk;

/// A heading that goes into a face more slowly than this is parallel to it.
const PARALLEL: f64 = 1e-12;

/// A component of a unit normal that is below this is rounding noise.
const NORMAL_NOISE: f64 = 1e-6;
/// The smallest share of a [`tolerance`] that `f64` is sure to resolve, at any distance that a mover goes.
const RESOLUTION: f64 = 1.0 / 4096.0;

/// Where a mover meets something. *Times* are distances along its heading.
#[derive(Clone, Copy, Debug)]
struct Contact {
    /// When the whole shape touches it.
    time: f64,
    /// When its core touches it.
    core_time: f64,
    /// Whether it comes exactly at an edge, where a neighbour's face is the better guide.
    is_on_edge: bool,
    /// Points out of what it meets.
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
