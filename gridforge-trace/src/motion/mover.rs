use glam::{BVec3, DVec3, Vec3};
use gridforge_core::GridWorld;
use gridforge_core::internal::{AabbMath, GridLookup, GridWrapping, Periods};

use super::{Contact, Solid, ball, cuboid};
use crate::coverage::Volume;
use crate::line::{max_travel, travel, warn_of_cut};

/// How deep a shape that reaches so far from its centre may graze something, on each axis.
#[inline]
pub fn tolerance(center: DVec3, extent: DVec3) -> DVec3 {
    ((center.abs() + extent) / f64::from(1 << 22)).max(extent / f64::from(1 << 16))
}

/// Which way something goes, and how far.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    /// As it was given, and of unit length.
    pub motion: Vec3,
    /// See `motion`.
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
    /// The image of a shape whose centre is in the period. `None` if it is unusable, which is logged.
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
        // Rounding where it ends could put anything thinner into the joint between two voxels.
        let hull = world.hull().map_or(Vec3::ZERO, |hull| hull.magnitude()).as_dvec3();
        let farthest = if world.periods().is_some() {
            hull
        } else {
            hull.min(center.abs() + motion.as_dvec3().length())
        };
        let thinnest = tolerance(farthest, extent) * 2.0;
        let tolerance = tolerance(center, extent);
        Some(if let Volume::Sphere(_) = volume {
            let (tolerance, radius) = (tolerance.max_element(), extent.max(thinnest).max_element());
            let form = Form::Ball { core: (radius - tolerance).max(radius / 2.0) };
            Self { center, extent: DVec3::splat(radius), tolerance: DVec3::splat(tolerance), form }
        } else {
            let flat = extent.cmple(thinnest.max(tolerance * 2.0));
            Self { center, extent, tolerance, form: Form::Cuboid { flat } }
        })
    }

    /// The same shape elsewhere. Its tolerance stays, so that what it has passed stays passed.
    pub fn at(self, center: DVec3) -> Self {
        Self { center, ..self }
    }

    pub fn is_point(&self) -> bool {
        matches!(self.form, Form::Cuboid { flat: BVec3::TRUE })
    }

    /// How deep it may graze a face.
    pub fn tolerance_along(&self, normal: DVec3) -> f64 {
        match self.form {
            Form::Ball { .. } => self.tolerance.x,
            Form::Cuboid { .. } => self.tolerance.dot(normal.abs()),
        }
    }

    /// Where it would meet a solid, if it went on for ever.
    #[inline]
    pub fn contact(&self, solid: &Solid, heading: DVec3) -> Option<Contact> {
        let center = self.center - solid.shift;
        match self.form {
            Form::Ball { core } => ball::contact(solid, center, heading, [self.extent.x, core]),
            Form::Cuboid { flat } => cuboid::contact(solid, &self.at(center), flat, heading),
        }
    }

    /// For a centre in a solid's own period: the way out of the solid and how deep it is inside, if it is
    /// within a few times its tolerance of touching.
    pub fn closest_face(&self, solid: &Solid, center: DVec3) -> Option<(DVec3, f64)> {
        match self.form {
            Form::Ball { .. } => ball::closest_face(solid, center, self.extent.x, self.tolerance.x),
            Form::Cuboid { flat } => cuboid::closest_face(solid, &self.at(center), flat),
        }
    }

    /// The point of a solid that it touches, in the solid's own period.
    pub fn touching_point(&self, solid: &Solid, normal: DVec3) -> DVec3 {
        let center = self.center - solid.shift;
        if matches!(self.form, Form::Ball { .. }) || solid.prism.is_none() {
            return solid.closest_point(center);
        }
        // Against a hex, a corner of the box or one of the hex leads.
        let middle = solid.bounds.center().as_dvec3();
        let facing = middle.clamp(center - self.extent, center + self.extent);
        let corner = center - normal.signum() * self.extent;
        solid.closest_point(DVec3::select(normal.abs().cmpgt(DVec3::splat(1e-6)), corner, facing))
    }
}
