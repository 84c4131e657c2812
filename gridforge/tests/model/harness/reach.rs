//! Views and searches, against their rules and against a navigator that has never been used.

use std::collections::BTreeSet;

use gridforge::prelude::*;
use gridforge::{Navigator, ObstacleMask, PathError};

use super::Harness;
use super::calls::assert_same;

impl Harness<'_> {
    pub(super) fn check_view(&mut self, radius: f32) {
        let mask = self.pick_mask();
        let Some(eye) = self.pick_voxel() else { return };
        let trace = self.world.trace().stopped_by(mask);
        let view: Vec<_> = trace.field_of_view(eye, radius).collect();
        let seen: BTreeSet<_> = view.iter().copied().collect();
        assert!(seen.len() == view.len() && view.iter().all(|&voxel| self.exists(voxel)));
        let Some(center) = self.world.voxel(eye).map(|it| it.center()).filter(|_| radius >= 0.0)
        else {
            return assert!(view.is_empty());
        };
        let blocked = self.obstacle_counts(mask);
        for (voxel, _) in self.all_voxels().filter(|(voxel, _)| !blocked.contains_key(voxel)) {
            let distance =
                self.world.offset(center, self.world.voxel(voxel).unwrap().center()).length();
            if (distance - radius).abs() > 0.01 {
                let expected = distance < radius && trace.sight_between(eye, voxel);
                assert_eq!(seen.contains(&voxel), expected, "{voxel} from {eye}");
            }
        }
    }

    /// A point reaches just what its steps lead to.
    pub(super) fn check_point_searches(&mut self) {
        let mask = self.pick_mask();
        let Some((from, to)) = self.pick_voxel().zip(self.pick_voxel()) else { return };
        let trace = self.world.trace().stopped_by(mask);
        let mut reached = BTreeSet::new();
        let mut due = Vec::from_iter(self.exists(from).then_some(from));
        while let Some(voxel) = due.pop() {
            if reached.insert(voxel) {
                due.extend(trace.steps(voxel));
            }
        }
        let mut navigator = Navigator::new();
        let range = navigator.range(trace, from, f32::INFINITY);
        assert_eq!(range.iter().map(|it| it.0).collect::<BTreeSet<_>>(), reached);
        let expected = match range.distance(to) {
            _ if !self.exists(from) || !self.exists(to) => Err(PathError::NoSuchVoxel),
            _ if self.obstacle_counts(mask).contains_key(&to) => Err(PathError::BlockedGoal),
            distance => distance.ok_or(PathError::NoRoute),
        };
        let path = navigator.path(trace, from, to);
        assert_eq!(path.as_ref().err(), expected.as_ref().err());
        if let (Ok(path), Ok(distance)) = (path, expected) {
            assert!((path.length() - distance).abs() < 1e-3);
            assert!(
                path.voxels().windows(2).all(|it| trace.steps(it[0]).any(|step| step == it[1]))
            );
        }
    }

    pub(super) fn check_walker(&mut self, feet: Vec3, max_cost: f32) {
        if self.dice.one_in(4) {
            let navigator = self.pick_navigator();
            self.navigators = [navigator.clone(), navigator];
        }
        let mask = self.dice.pick(&[1, 1, 1, 3].map(ObstacleMask::from_bits));
        let cost = self.dice.length();
        let Some((from, to)) = self.pick_voxel().zip(self.pick_voxel()) else { return };
        let trace = self.world.trace().stopped_by(mask);
        let ask = |navigator: &mut Navigator| {
            let path = navigator.path(trace, from, to);
            if let Ok(is_reachable) = navigator.reaches(trace, from, to) {
                assert_eq!(is_reachable, path.is_ok());
            }
            let toward = navigator.path_toward(trace, from, to);
            assert!(path.is_err() || toward == path);
            let waypoints = toward.as_ref().map(|path| navigator.waypoints(trace, path)).ok();
            let field =
                navigator.weighted_steps(|step| step.length() * cost).field(trace, [to], max_cost);
            let heading = field.heading(trace, feet);
            assert!(heading.is_none_or(Vec3::is_normalized));
            let steps: Vec<_> = field.iter().map(|it| (it, field.next(it.0))).collect();
            (path, toward, waypoints, steps, heading, navigator.locate(trace, feet))
        };
        let [used, new] = &mut self.navigators;
        assert_same(ask(used), ask(&mut new.clone()));
    }

    fn pick_navigator(&mut self) -> Navigator {
        let [a, b, c, d] =
            [(); 4].map(|()| self.dice.pick(&[1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 0, 64, u32::MAX]));
        let navigator = match self.dice.below(3) {
            0 => Navigator::new().with_radius(self.dice.length() / 4.0),
            _ => Navigator::new().with_size(a, b),
        };
        match self.dice.below(4) {
            0 => navigator.on_ground(c, d),
            1 => navigator.on_ground(c, d).held_by(ObstacleMask::bit(1)),
            2 => navigator.without_diagonals(),
            _ => navigator,
        }
    }
}
