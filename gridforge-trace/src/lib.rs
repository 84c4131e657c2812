#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod bit_rows;
mod blockers;
mod coverage;
mod face_ownership;
mod line;
mod metric;
mod motion;
mod ray;
mod reach;
pub mod shape;
mod sight;
mod tracer;
mod view;
mod wrapping;

pub use blockers::{BlockerId, Blockers};
pub use coverage::Coverable;
pub use motion::Slide;
pub use ray::RayHit;
pub use reach::{
    DistanceField, Navigator, Path, PathError, Step, StepWeights, WeightedNavigator, Weights,
};
pub use tracer::GridTracer;

/// What the `gridforge` crate builds on. Not part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::blockers::BlockersPersistence;
    pub use crate::motion::{Travel, sweep, tolerance};
    pub use crate::shape::sphere::wide_bounds;
}
