use glam::{Vec2, Vec3Swizzles};

use crate::{DistanceField, Vec3};

/// What a unit is to do in one [step](super::Crowd::step). Speeds are in world units a step.
///
/// A speed that is negative, or a speed, point or velocity that is not finite, is logged. The unit is then
/// left [without a route](Status::NoRoute).
#[derive(Clone, Copy, Debug)]
pub struct Intent<'f>(pub(super) Order<'f>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Order<'f> {
    Idle,
    Hold,
    Follow(&'f DistanceField, f32),
    Toward(Vec2, f32),
    Steer(Vec2),
}

impl<'f> Intent<'f> {
    /// It stays, but makes way, about as fast as whoever pushes it.
    pub const IDLE: Self = Self(Order::Idle);

    /// It never moves, and others go round it.
    pub const HOLD: Self = Self(Order::Hold);

    /// It follows a field to one of its goals. Make that with a [size](crate::Navigator::with_size) that the
    /// unit's body fits in, and with the body's mask.
    #[inline]
    pub fn follow(field: &'f DistanceField, speed: f32) -> Self {
        Self(Order::Follow(field, speed))
    }

    /// It goes straight toward a point, and slides along any wall in the way. The point's y is ignored.
    #[inline]
    pub fn toward(point: impl Into<Vec3>, speed: f32) -> Self {
        Self(Order::Toward(point.into().xz(), speed))
    }

    /// It moves as a player steers it, at once and without swerving. Others make way, unless they hold.
    /// The velocity's y is ignored.
    #[inline]
    pub fn steer(velocity: impl Into<Vec3>) -> Self {
        Self(Order::Steer(velocity.into().xz()))
    }
}

/// How a unit fared in the last [step](super::Crowd::step).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
// Saves may hold a variant's number, so new ones go last.
pub enum Status {
    /// It has nowhere to go, or holds.
    #[default]
    Idle,
    /// It is on its way, or is being steered.
    UnderWay,
    /// It is at its goal, or is packed against those who have arrived at the same one.
    Arrived,
    /// Its field has no way from where it is, or its intent was invalid. It behaves as if idle.
    NoRoute,
    /// It has hardly moved in the time that 30 times its width would take. It keeps trying.
    Stuck,
}
