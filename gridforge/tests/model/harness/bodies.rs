//! Sizes: contacts against trying every occupant, and what must hold of any slide or cast.

use gridforge::Body;
use gridforge::prelude::*;
use gridforge::shape::{Capsule, Shape, Sphere};

use super::Harness;
use super::calls::assert_same;
use super::queries::check_endings;

pub(super) fn check_body(body: Body) -> Result<(), OccupantError> {
    let radius = body.radius();
    if radius >= 0.0 && radius.is_finite() {
        Ok(())
    } else {
        Err(OccupantError::InvalidRadius { radius })
    }
}

impl Harness<'_> {
    pub(super) fn pick_body(&mut self) -> Body {
        Body::ball(if self.dice.one_in(3) { 0.0 } else { self.dice.length() })
            .stopped_by(self.pick_mask())
    }

    pub(super) fn slide_one(&mut self, id: u64) {
        let motion = self.dice.point() * self.dice.pick(&[0.1, 1.0, 20.0]);
        let step = self.dice.length();
        let Some(it) = self.occupants.get(&id).cloned() else {
            return assert_eq!(
                self.world.move_and_slide(id, motion),
                Err(OccupantError::UnknownId { id: id.into() })
            );
        };
        let (tracer, blocked) =
            (self.world.trace().stopped_by(it.body.mask()), self.obstacle_counts(it.body.mask()));
        let slide = tracer.slide(Sphere::new(it.position, it.body.radius()), motion);
        let is_open = |point| self.locate(point).is_some_and(|voxel| !blocked.contains_key(&voxel));
        assert!(
            slide.position().is_finite() && (is_open(slide.position()) || !is_open(it.position))
        );

        let cube = Aabb::new(it.position - it.body.radius(), it.position + it.body.radius());
        let end = tracer.slide(cube, motion).position();
        assert!(is_open(end) || cube.center() != it.position || !is_open(it.position));

        for walk in [
            tracer.walk(cube, motion, step),
            tracer.walk(Sphere::new(it.position, it.body.radius()), motion, step),
        ] {
            let end = walk.position();
            assert!(is_open(end) || cube.center() != it.position || !is_open(it.position));
        }

        let expected = self.model_move(id, slide.position()).map(|_| slide);
        assert_same(self.world.move_and_slide(id, motion), expected);
    }

    pub(super) fn check_touching(&mut self, a: Vec3, b: Vec3, radius: f32) {
        let (k, is_ball) =
            (self.dice.pick(&[1, 3, usize::MAX]), self.dice.one_in(2) || self.wraps.any());
        let shape: &dyn Shape =
            if is_ball { &Sphere::new(a, radius) } else { &Capsule::new(a, b, radius) };
        let touches = |position, body: f32| match self.wraps.any() {
            true => {
                radius >= 0.0
                    && Sphere::new(Vec3::ZERO, radius + body).contains(self.offset(a, position))
            }
            false => radius >= 0.0 && shape.is_near(position, body),
        };
        let found = self.occupants.iter().filter(|(_, it)| touches(it.position, it.body.radius()));
        let mut expected: Vec<_> = found
            .map(|(&id, it)| (self.offset(a, it.position).length_squared(), id.into()))
            .collect();
        expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
        check_endings(|| self.world.scan(shape).touching(), k, &expected);
    }

    pub(super) fn check_cast(&mut self, from: Vec3, motion: Vec3, radius: f32) {
        let mask = self.pick_mask();
        let impacts: Vec<_> = self
            .world
            .cast(from, motion)
            .with_radius(radius)
            .stopped_by(mask)
            .into_iter()
            .collect();
        assert!(impacts.is_sorted_by_key(|it| it.distance()), "{impacts:?}");
        assert!(impacts.iter().rev().skip(1).all(|it| it.voxel().is_none()));
        let wall = impacts.last().and_then(|it| it.voxel());
        assert!(wall.is_none_or(|voxel| self.obstacle_counts(mask).contains_key(&voxel)));

        // It meets those that its way is clearly inside of, and none that it is clearly outside of.
        let is_tame =
            from.abs().max(motion.abs()).max_element() < 1e3 && (0.0..1e3).contains(&radius);
        if !(is_tame && from.is_finite() && motion.is_finite() && motion.length() > 1e-3)
            || self.wraps.any()
        {
            return;
        }
        let length = wall.and(impacts.last()).map_or(motion.length(), |it| it.distance());
        let way = Capsule::new(from, from + motion.normalize() * length, 0.0);
        for (&id, it) in self.occupants.iter().filter(|it| it.1.body.radius() < 1e3) {
            let (reach, is_met) = (
                radius + it.body.radius(),
                impacts.iter().any(|it| it.occupant().is_some_and(|hit| hit.id().get() == id)),
            );
            let is_ahead = it.position.distance(from) > reach + 1e-2;
            assert!(
                is_met || !(is_ahead && reach > 1e-2 && way.is_near(it.position, reach - 1e-2))
            );
            assert!(!is_met || way.is_near(it.position, reach + 1e-2));
        }
    }
}
