//! One random query, against trying every occupant or every voxel.

use std::collections::BTreeSet;

use gridforge::prelude::*;
use gridforge::shape::{Capsule, Cone, Cylinder, Shape, Sphere};
use gridforge::{Scan, ScanFilter, ScanRegion};

use super::Harness;
use super::space::FUZZ;

impl Harness<'_> {
    pub(super) fn check_a_query(&mut self) {
        let (a, b, length) = (self.pick_position(), self.pick_position(), self.dice.length());
        // Where the world wraps, the other shapes have tests of their own.
        match self.dice.below(18) {
            2..=5 if self.wraps.any() => self.check_shape(&Sphere::new(a, length)),
            0 | 1 => self.check_shape(&Sphere::new(a, length)),
            2 => self.check_shape(&Aabb::new(a, b)),
            3 => self.check_shape(&Capsule::new(a, b, length)),
            4 => {
                let angle = self.dice.length();
                self.check_shape(&Cone::new(a, b - a, length, angle));
            }
            5 => {
                let height = self.dice.length();
                self.check_shape(&Cylinder::new(a, length).with_height(height));
            }
            6 => self.check_batches(length),
            7 => self.check_coverage(a, b, length),
            8 => self.check_closest(a),
            9 => self.check_neighbors(),
            12 | 13 => self.check_touching(a, b, length),
            14 => self.check_cast(a, b - a, length),
            15 => self.check_view(length),
            16 => self.check_point_searches(),
            17 => self.check_walker(a, length),
            _ => self.check_line(a, b),
        }
    }

    fn check_shape(&mut self, shape: &impl Shape) {
        let groups =
            self.dice.pick(&[&[0, 1, 2, 65, 255][..], &[0, 1, 2, 65, 255], &[1], &[2, 65], &[]]);
        let (except, k) = (self.dice.below(48) as u64, self.dice.pick(&[0, 1, 3, 8, usize::MAX]));
        let (min_range, eye) = (self.dice.pick(&[0.0, 0.0, 1.0]), self.pick_position());
        let is_blind = self.dice.one_in(2) || self.wraps.any();
        let world = &self.world;
        let scan = || {
            world
                .scan(shape)
                .groups(groups.iter().copied())
                .except(except)
                .min_range(min_range)
                .filter(|it| it.global_id().get() % 7 != 0)
        };

        let mut expected: Vec<_> = (self.occupants.iter())
            .filter(|&(&id, it)| {
                groups.contains(&it.group)
                    && id != except
                    && id % 7 != 0
                    && match shape.as_sphere().filter(|_| self.wraps.any()) {
                        Some(ball) => Sphere::new(Vec3::ZERO, ball.radius())
                            .contains(self.offset(ball.center(), it.position)),
                        None => shape.contains(it.position),
                    }
            })
            .filter(|(_, it)| {
                is_blind || eye.is_finite() && world.trace().line_of_sight(eye, it.position)
            })
            .map(|(&id, it)| {
                (self.offset(shape.origin(), it.position).length_squared(), GlobalId::new(id))
            })
            .filter(|&(distance, _)| distance >= min_range * min_range)
            .collect();
        expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
        if is_blind {
            check_endings(scan, k, &expected);
            self.sensor.update(scan());
        } else {
            check_endings(|| scan().visible_from(eye), k, &expected);
            self.sensor.update(scan().visible_from(eye));
        }
        assert!(self.sensor.left().iter().all(|id| self.sensed.remove(id)));
        assert!(self.sensor.entered().iter().all(|&id| self.sensed.insert(id)));
        assert_eq!(self.sensed, expected.iter().map(|&(_, id)| id).collect());
    }

    fn check_batches(&mut self, radius: f32) {
        let [first, second] =
            [(); 2].map(|()| self.dice.pick(&[&[0, 1, 2, 65, 255][..], &[0, 1], &[1, 65]]));
        let (firsts, seconds) = (first.iter().copied(), second.iter().copied());
        let k = self.dice.pick(&[0, 1, 3, usize::MAX]);
        let is_touching = self.dice.one_in(2);
        let body =
            |it: &Occupant| self.occupants[&it.id().get()].body.radius() * f32::from(is_touching);
        let neighborhoods = || {
            let all = self.world.neighborhoods(radius);
            if is_touching { all.touching() } else { all }
        };
        let near = |a: &Occupant, b: &Occupant| {
            let reach = (body(a) + body(b)) + radius;
            a.global_id() != b.global_id()
                && radius >= 0.0
                && self.offset(a.position, b.position).length_squared() <= reach * reach
        };
        let found = neighborhoods()
            .groups(seconds.clone())
            .map(|_, hits| hits.map(|hit| hit.id()).collect::<Vec<_>>());
        let closest = neighborhoods().k_nearest(k).groups(seconds.clone());
        let closest = closest.map(|_, hits| hits.map(|hit| hit.id()).collect::<Vec<_>>());
        let mut expected_pairs = BTreeSet::new();
        for ((me, mut found), closest) in self.world.occupants().zip(found).zip(closest) {
            let others = self
                .world
                .occupants()
                .filter(|other| near(me, other) && second.contains(&other.group));
            let expected: BTreeSet<_> = others.map(Occupant::global_id).collect();
            found.sort();
            assert!(found.iter().eq(&expected));
            let distance = |id| {
                self.offset(me.position, self.world.occupant(id).unwrap().position).length_squared()
            };
            found.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            assert_eq!(closest, found[..k.min(found.len())]);
            let pairs = expected
                .iter()
                .map(|&other| (other.min(me.global_id()), other.max(me.global_id())));
            expected_pairs.extend(pairs.filter(|_| first.contains(&me.group)));
        }
        let pairs = self.world.pairs(radius).between(firsts, seconds);
        if is_touching { pairs.touching() } else { pairs }.for_each(|a, b| {
            assert!(first.contains(&a.group()) && second.contains(&b.group()));
            assert_eq!(
                (a.offset(), b.offset()),
                (self.offset(b.position(), a.position()), self.offset(a.position(), b.position()))
            );
            assert!(expected_pairs.remove(&(a.id().min(b.id()), a.id().max(b.id()))));
        });
        assert!(expected_pairs.is_empty());
    }

    fn check_coverage(&self, a: Vec3, b: Vec3, radius: f32) {
        let cell = |voxel: WorldVoxelIndex| {
            (voxel.grid(), self.world.voxel(voxel).unwrap().scan_cell_key())
        };
        let mut cells: Vec<_> = self.world.trace().covered_scan_cells(Aabb::new(a, b)).collect();
        cells.sort();
        assert!(
            cells.into_iter().eq(self
                .covered(Aabb::new(a, b))
                .into_iter()
                .map(cell)
                .collect::<BTreeSet<_>>())
        );

        let ball: BTreeSet<_> = self.world.trace().covered_voxels(Sphere::new(a, radius)).collect();
        for (voxel, layout) in self
            .all_voxels()
            .filter(|_| a.abs().max_element() < 1e6 && a.is_finite() && radius > 0.0)
        {
            let bounds = self.world.voxel(voxel).unwrap().bounds();
            let is_in = ball.contains(&voxel);
            let a = if self.wraps.any() {
                bounds.center() - self.offset(a, bounds.center())
            } else {
                a
            };
            assert!(
                is_in
                    || layout.center(voxel.index()).distance(a.as_dvec3())
                        > f64::from(radius) - FUZZ
            );
            assert!(!is_in || bounds.closest_point(a).distance(a) <= radius * 1.001 + 1e-4);
        }
    }

    fn check_closest(&self, point: Vec3) {
        let blocked = self.obstacle_counts(gridforge::ObstacleMask::ALL);
        let is_vacant =
            |voxel| !blocked.contains_key(&voxel) && self.world.voxel(voxel).unwrap().has_vacancy();
        let vacant: Vec<_> =
            self.all_voxels().map(|(voxel, _)| voxel).filter(|&voxel| is_vacant(voxel)).collect();
        let found = self.world.closest_vacant_voxel(point);
        assert_eq!(found.is_some(), point.is_finite() && !vacant.is_empty());
        assert_eq!(
            self.world.closest_grid(point).is_some(),
            point.is_finite() && !self.grids.is_empty()
        );
        if let Some(found) = found.filter(|_| point.abs().max_element() < 100.0) {
            let distance = |voxel| {
                let images = self.shifts(point).map(|shift| point - shift.as_vec3());
                images
                    .map(|it| distance_to(&self.world.voxel(voxel).unwrap(), it))
                    .fold(f32::MAX, f32::min)
            };
            assert!(
                vacant.contains(&found)
                    && vacant.iter().all(|&other| distance(other) > distance(found) - 1e-3)
            );
        }
    }

    fn check_neighbors(&mut self) {
        let Some(voxel) = self.pick_voxel() else { return };
        let (all, faces): (Vec<_>, Vec<_>) =
            (self.world.neighbors(voxel).collect(), self.world.face_neighbors(voxel).collect());
        assert_eq!(all.len(), all.iter().collect::<BTreeSet<_>>().len());
        assert!(
            faces.iter().all(|face| all.contains(face)
                && self.world.face_neighbors(*face).any(|back| back == voxel))
        );
        assert!(all.iter().all(|&other| self.world.neighbors(other).any(|back| back == voxel)));
        let mask = self.pick_mask();
        let (steps, blocked): (Vec<_>, _) = (
            self.world.trace().stopped_by(mask).steps(voxel).collect(),
            self.obstacle_counts(mask),
        );
        assert!(steps.iter().all(|to| all.contains(to) && !blocked.contains_key(to)));
        assert!(faces.iter().all(|to| steps.contains(to) != blocked.contains_key(to)));
        let Some(view) = self.world.voxel(voxel) else { return assert!(all.is_empty()) };
        for (other, layout) in self.all_voxels().filter(|&(other, _)| other != voxel) {
            let (own, theirs) = (view.bounds(), self.world.voxel(other).unwrap().bounds());
            let shares_a_corner = self.shifts(Vec3::ZERO).any(|shift| {
                view.corners()
                    .any(|corner| layout.depth(other.index(), corner.as_dvec3() + shift) > -1e-7)
            });
            let is_near = self.shifts(Vec3::ZERO).map(|shift| shift.as_vec3()).any(|shift| {
                theirs.intersects(&Aabb::new(own.min + shift - 1e-3, own.max + shift + 1e-3))
            });
            assert!(
                if all.contains(&other) { is_near } else { !shares_a_corner },
                "{voxel} and {other}"
            );
        }
    }
}

/// The distance from a point to a voxel, from its corners alone.
fn distance_to(voxel: &Voxel, point: Vec3) -> f32 {
    let floor: Vec<_> = voxel
        .corners()
        .take(voxel.corners().len() / 2)
        .map(|corner| corner.with_y(point.y))
        .collect();
    let edges = || {
        floor.iter().zip(floor.iter().cycle().skip(1)).map(|(&from, &to)| (point - from, to - from))
    };
    let turns: BTreeSet<_> = edges().map(|(offset, edge)| offset.cross(edge).y > 0.0).collect();
    let to_edge = |(offset, edge): (Vec3, Vec3)| {
        offset.distance(edge * (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0))
    };
    let sideways =
        if turns.len() == 1 { 0.0 } else { edges().map(to_edge).fold(f32::INFINITY, f32::min) };
    sideways.hypot(voxel.bounds().closest_point(point).y - point.y)
}

pub(super) fn check_endings<'w, R: ScanRegion, F: ScanFilter<Occupant, Target = Occupant>>(
    scan: impl Fn() -> Scan<'w, Occupant, R, F>,
    k: usize,
    expected: &[(f32, GlobalId)],
) {
    let mut visited = Vec::new();
    scan().for_each(|hit| {
        assert_eq!(
            *hit.occupant(),
            Occupant::new(hit.id(), hit.position()).with_group(hit.group())
        );
        visited.push((hit.distance_squared(), hit.id()));
    });
    assert!(
        scan()
            .into_iter()
            .map(|hit| (hit.distance_squared(), hit.id()))
            .eq(visited.iter().copied())
    );
    visited.sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert_eq!(visited, expected);
    assert_eq!(scan().count(), expected.len());

    let (mut ids, mut nearest) = (vec![GlobalId::new(99)], Vec::new());
    scan().ids_into(&mut ids);
    assert!(ids.into_iter().eq(expected.iter().map(|&(_, id)| id).collect::<BTreeSet<_>>()));
    assert_eq!(
        scan().nearest().map(|hit| (hit.distance_squared(), hit.id())),
        expected.first().copied()
    );
    scan().k_nearest_into(k, &mut nearest);
    assert!(
        nearest.iter().map(|it| (it.distance_squared, it.id)).eq(expected.iter().copied().take(k))
    );
}
