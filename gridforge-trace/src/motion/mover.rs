//! The shape that moves, its tolerance, and its motion.

use glam::{BVec3, DVec3, Vec3};
use gridforge_core::GridWorld;
use gridforge_core::internal::{AabbMath, GridLookup, GridWrapping, Periods};

use super::broad_phase::Area;
use super::{Contact, NORMAL_NOISE, Overlap, RESOLUTION, Solid, Terrain, ball, cuboid};
use crate::coverage::Volume;
use crate::wrapping::{max_travel, travel, warn_of_cut};

/// Two to four `f32` steps, relative to a coordinate.
pub(super) const FEW_FLOATS: f64 = 1.0 / (1 << 22) as f64;
/// The least tolerance, as a share of the shape's extent. It applies near the origin, where floats are fine.
pub(super) const MIN_TOLERANCE: f64 = 1.0 / (1 << 16) as f64;
/// A ball is at least this share of the thinnest box, so that `f64` can still tell it from its core.
const MIN_RADIUS: f64 = 1.0 / 256.0;

/// How deep a shape may graze something without hitting it, on each axis: two to four floats at its
/// surface, or a tiny share of its size if that is more. `extent` is half of that size.
#[inline]
pub fn tolerance(center: DVec3, extent: DVec3) -> DVec3 {
    ((center.abs() + extent) * FEW_FLOATS).max(extent * MIN_TOLERANCE)
}

/// Which way something goes, and how far.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    /// The motion as it was given.
    pub motion: Vec3,
    /// Its direction, of unit length.
    pub heading: DVec3,
    /// In world units, and above 0.
    pub length: f64,
}

impl Travel {
    /// `None` if there is no motion, or it is not finite, which is logged. So is cutting it short,
    /// where the world wraps.
    #[inline]
    pub fn new(world: &GridWorld, motion: Vec3) -> Option<Self> {
        if !motion.is_finite() {
            tracing::warn!(%motion, "a motion that is not finite moves nothing and hits nothing");
            return None;
        }
        let mut length = Some(motion.as_dvec3().length()).filter(|&length| length > 0.0)?;
        let heading = motion.as_dvec3() / length;
        // The limit is never below a period.
        let is_long = |it: &&Periods| length > f64::from(it.size().min_element());
        if let Some(periods) = world.periods().filter(is_long) {
            let limit = max_travel(world, periods);
            if length * travel(periods, heading) > limit {
                warn_of_cut(limit);
                length = limit / travel(periods, heading);
            }
        }
        Some(Self { motion, heading, length })
    }

    /// From its start to its end. Unless it was cut short, that is `motion` to the bit.
    pub(super) fn offset(&self) -> DVec3 {
        self.motion.as_dvec3() * (self.length / self.motion.as_dvec3().length())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// With the radius of its core.
    Ball { core: f64 },
    /// With the axes on which it has no thickness.
    Cuboid { flat: BVec3 },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    pub center: DVec3,
    /// How far it reaches from there on each axis.
    pub extent: DVec3,
    pub tolerance: DVec3,
    pub form: Form,
}

impl Mover {
    /// A gap of up to this many tolerances counts as touching. It is over 1 because a mover does not
    /// close a gap of one tolerance.
    pub const TOUCHING: f64 = 1.5;

    /// The mover for a shape, with its centre wrapped into the period. `None` if it is unusable, which is logged.
    pub fn new(world: &GridWorld, volume: Volume, motion: Vec3) -> Option<Self> {
        let center = world.wrapped(volume.center_and_bounds().0).as_dvec3();
        let extent = match volume {
            Volume::Sphere(it) => DVec3::splat(it.radius().into()),
            Volume::Box(it) => (it.max.as_dvec3() - it.min.as_dvec3()) / 2.0,
        };
        let is_finite = center.is_finite() && extent.is_finite();
        if let Some(flaw) = volume.shape().flaw().or((!is_finite).then_some("it is not finite")) {
            tracing::warn!(?volume, "the shape moves nowhere and hits nothing: {flaw}");
            return None;
        }
        // Rounding where it ends could put a thinner box into the joint between two voxels.
        let world_reach = world.bounding_box().map_or(Vec3::ZERO, |it| it.magnitude()).as_dvec3();
        let farthest = if world.periods().is_some() {
            world_reach
        } else {
            world_reach.min(center.abs() + motion.as_dvec3().length())
        };
        let thinnest = tolerance(farthest, extent) * 2.0;
        // Across a wrapped edge, it is rounded among the floats of the far side.
        let wraps = world.periods().map_or(BVec3::FALSE, Periods::axes);
        let tolerance = tolerance(DVec3::select(wraps, world_reach, center), extent);
        Some(if let Volume::Sphere(_) = volume {
            // One ball must fit within the tolerance of every axis, and `f64` must still resolve the difference.
            let finest = tolerance.min_element().max(thinnest.max_element() * RESOLUTION);
            let radius = extent.x.max(thinnest.max_element() * MIN_RADIUS);
            let form = Form::Ball { core: (radius - finest).max(radius / 2.0) };
            Self { center, extent: DVec3::splat(radius), tolerance, form }
        } else {
            let flat = extent.cmple(thinnest.max(tolerance * 2.0));
            Self { center, extent, tolerance, form: Form::Cuboid { flat } }
        })
    }

    /// The same shape elsewhere. It keeps its tolerance, so that a voxel it has grazed cannot become a hit.
    pub fn at(self, center: DVec3) -> Self {
        Self { center, ..self }
    }

    pub fn is_point(&self) -> bool {
        matches!(self.form, Form::Cuboid { flat: BVec3::TRUE })
    }

    /// A ball whose core is smaller by the full tolerance along `normal`. That lets it into a gap of its
    /// own width, on an axis where floats are coarse.
    pub fn squeezed(self, normal: DVec3) -> Self {
        let Form::Ball { core } = self.form else { return self };
        let core = core.min(self.extent.x - self.tolerance_along(normal)).max(self.extent.x / 2.0);
        Self { form: Form::Ball { core }, ..self }
    }

    /// How deep it may graze a face.
    #[inline]
    pub fn tolerance_along(&self, normal: DVec3) -> f64 {
        self.tolerance.dot(normal.abs())
    }

    /// Added to a centre that is on a plane, it puts that on the side of the voxel which holds it.
    pub fn nudge(&self) -> DVec3 {
        DVec3::splat(self.tolerance.max_element() * RESOLUTION)
    }

    /// How far it reaches beyond its core, toward a face.
    #[inline]
    pub fn core_margin(&self, normal: DVec3) -> f64 {
        match self.form {
            Form::Ball { core } => self.extent.x - core,
            Form::Cuboid { .. } => self.tolerance_along(normal),
        }
    }

    /// How far it reaches from its centre, toward a face.
    #[inline]
    pub fn reach_along(&self, normal: DVec3) -> f64 {
        match self.form {
            Form::Ball { .. } => self.extent.x,
            Form::Cuboid { .. } => self.extent.dot(normal.abs()),
        }
    }

    /// Whether a contact is sure to keep its normal while the mover goes along it. That of a ball on an edge turns.
    #[inline]
    pub fn is_flat_against(&self, normal: DVec3) -> bool {
        matches!(self.form, Form::Cuboid { .. }) || normal.abs().max_element() == 1.0
    }

    /// The box that it passes through between two offsets. Where the world wraps it leaves out what is over a
    /// period from the centre, since that holds only further images.
    #[inline]
    pub fn swept_box(&self, world: &GridWorld, from: DVec3, to: DVec3) -> Area {
        let extent =
            world.periods().map_or(self.extent, |it| self.extent.min(it.size().as_dvec3()));
        [self.center + from.min(to) - extent, self.center + from.max(to) + extent]
    }

    /// A box around all that it can touch during a short motion. It leaves out further images, as `swept_box` does.
    #[inline]
    pub fn surroundings(&self, world: &GridWorld, motion: DVec3) -> Area {
        let period = world.periods().map_or(DVec3::INFINITY, |it| it.size().as_dvec3());
        let motion = motion.min(period).max(-period);
        let [min, max] = self.swept_box(world, DVec3::ZERO, motion);
        // With more to spare for a motion, so that it holds the surroundings of where that ends.
        let spare = (self.tolerance * 2.0 + motion.abs().max_element() / 64.0).min(period / 4.0);
        [min - spare, max + spare]
    }

    /// Where it would meet a solid, if it went on for ever.
    #[inline]
    pub fn contact(&self, solid: &Solid, heading: DVec3) -> Option<Contact> {
        match self.form {
            Form::Ball { core } => ball::contact(solid, self, core, heading),
            Form::Cuboid { flat } => cuboid::contact(solid, self, flat, heading),
        }
    }

    #[inline]
    pub fn overlap(&self, solid: &Solid, terrain: Terrain) -> Overlap {
        match self.form {
            Form::Ball { .. } => ball::overlap(solid, self),
            Form::Cuboid { flat } => cuboid::overlap(solid, self, flat, terrain),
        }
    }

    /// The point of a solid that it touches, in the solid's own period.
    pub fn touching_point(&self, solid: &Solid, normal: DVec3) -> DVec3 {
        let center = self.center - solid.image.shift;
        if matches!(self.form, Form::Ball { .. }) || solid.prism.is_none() {
            return solid.closest_point(center);
        }
        // Against a hex, a corner of the box or one of the hex leads.
        let middle = solid.bounds.center().as_dvec3();
        let facing = middle.clamp(center - self.extent, center + self.extent);
        let corner = center - normal.signum() * self.extent;
        solid.closest_point(DVec3::select(
            normal.abs().cmpgt(DVec3::splat(NORMAL_NOISE)),
            corner,
            facing,
        ))
    }
}
