//! Walkers of every size, in the air and on the ground, on landscapes that are dug and built meanwhile.

use std::collections::HashMap;

use gridforge::{DistanceField, Path, Step};

use super::landscape::{Features, Landscape, Mob, Steps, distances};
use super::*;

const ALL: Features = Features { hexes: true, holes: true, odd_sizes: true };

/// Runs `check` on a landscape after each of some changes and rollbacks, with one navigator for all.
fn on_changing_landscapes(count: u64, mut check: impl FnMut(&Scene, &mut Navigator, &mut Rng)) {
    for seed in seeds(count) {
        let mut rng = Rng::with_seed(seed);
        let mut land = Landscape::random(&mut rng, ALL);
        let mob = Mob::random(&land, &mut rng);
        let saved = land.clone();
        let mut navigator = mob.navigator();
        for round in 0..4 {
            let costs = (rng.u8(..3) == 0).then(|| rng.u64(..));
            check(&Scene { land: &land, mob, costs, seed }, &mut navigator, &mut rng);
            if round == 2 {
                land.clone_from(&saved);
            }
            (0..rng.u8(..6)).for_each(|_| land.change(&mut rng));
        }
    }
}

struct Scene<'l> {
    land: &'l Landscape,
    mob: Mob,
    /// Decides the costs by step, if there are any.
    costs: Option<u64>,
    seed: u64,
}

impl Scene<'_> {
    /// What a step costs for each unit of its length. It is another in each direction.
    fn rate(&self, from: IVec3, to: IVec3) -> f32 {
        let Some(seed) = self.costs else { return 1.0 };
        let key = |it: IVec3| it.dot(IVec3::new(1 << 16, 1 << 8, 1)) as u64;
        let rates = [0.5, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 7.5, f32::INFINITY];
        Rng::with_seed(seed ^ key(from) << 32 ^ key(to)).choice(rates).unwrap()
    }

    fn cost(&self, step: Step) -> f32 {
        step.length() * self.rate(self.land.place(step.from()), self.land.place(step.to()))
    }

    fn steps(&self, from: IVec3) -> Steps {
        let steps = self.mob.steps(self.land, from).into_iter();
        steps.map(|(to, length)| (to, length * f64::from(self.rate(from, to)))).collect()
    }

    /// Mostly one where the walker fits.
    fn any_end(&self, rng: &mut Rng) -> IVec3 {
        let tries = [(); 4].map(|()| self.land.any_place(rng));
        tries.into_iter().find(|&it| self.mob.fits(self.land, it)).unwrap_or(tries[0])
    }

    fn start(&self, place: IVec3) -> Result<IVec3, PathError> {
        let start = self.mob.landed(self.land, place).ok_or(PathError::NoFloor)?;
        let is_stuck =
            !self.mob.fits(self.land, start) && self.mob.steps(self.land, start).is_empty();
        if is_stuck { Err(PathError::NoRoomAtStart) } else { Ok(start) }
    }

    fn goal(&self, place: IVec3) -> Result<IVec3, PathError> {
        let goal = self.mob.landed(self.land, place).ok_or(PathError::NoFloor)?;
        if self.mob.fits(self.land, goal) { Ok(goal) } else { Err(PathError::BlockedGoal) }
    }

    #[track_caller]
    fn assert_close(&self, found: f32, expected: f64) {
        let is_close = (f64::from(found) - expected).abs() <= expected * 1e-5;
        assert!(is_close, "seed {}: {found} for {expected}, {:?}", self.seed, self.mob);
    }

    fn step_cost(&self, from: IVec3, to: IVec3) -> f64 {
        let step = self.steps(from).into_iter().find(|step| step.0 == to);
        step.unwrap_or_else(|| panic!("seed {}: {from} to {to} is no step", self.seed)).1
    }

    /// Returns its ends.
    fn check_path(&self, path: &Path) -> [IVec3; 2] {
        let places: Vec<_> = path.voxels().iter().map(|&it| self.land.place(it)).collect();
        self.assert_close(
            path.cost(),
            places.windows(2).map(|it| self.step_cost(it[0], it[1])).sum(),
        );
        self.assert_close(
            path.length(),
            places.windows(2).map(|it| self.land.distance(it[0], it[1])).sum(),
        );
        [places[0], places[places.len() - 1]]
    }

    fn check_field(
        &self,
        field: &DistanceField,
        expected: &HashMap<IVec3, f64>,
        step_cost: impl Fn(IVec3, IVec3) -> f64,
    ) {
        assert_eq!(
            (field.iter().count(), field.is_complete()),
            (expected.len(), true),
            "seed {}",
            self.seed
        );
        for (&place, &cost) in expected {
            let voxel = self.land.handle(place).unwrap();
            self.assert_close(field.distance(voxel).unwrap(), cost);
            let via_next = field
                .next(voxel)
                .map(|next| self.land.place(next))
                .map(|next| expected[&next] + step_cost(place, next));
            self.assert_close(via_next.unwrap_or(0.0) as f32, cost);
        }
    }
}

#[test]
fn paths_are_the_cheapest_and_reachability_has_a_direction() {
    let mut outcomes = HashMap::<_, u32>::new();
    on_changing_landscapes(64, |scene, navigator, rng| {
        let Scene { land, seed, .. } = *scene;
        let from = scene.any_end(rng);
        let reached = scene.start(from).map(|start| distances(&[start], |it| scene.steps(it)));
        for to in [(); 8].map(|()| scene.any_end(rng)) {
            let expected = reached.as_ref().map_err(|&error| error);
            let expected =
                expected.and_then(|all| all.get(&scene.goal(to)?).ok_or(PathError::NoRoute));
            let [a, b] = [from, to].map(|it| land.handle(it).unwrap());
            let found = match scene.costs {
                Some(_) => {
                    let least = rng.choice([0.0, 0.5]).unwrap();
                    navigator.weighted_steps(|step| scene.cost(step)).at_least(least).path(
                        land.trace(),
                        a,
                        b,
                    )
                }
                None => {
                    let is_reachable = expected.map(|_| true).or_else(|it| {
                        if matches!(it, PathError::NoRoute | PathError::BlockedGoal) {
                            Ok(false)
                        } else {
                            Err(it)
                        }
                    });
                    assert_eq!(navigator.reaches(land.trace(), a, b), is_reachable, "seed {seed}");
                    navigator.path(land.trace(), a, b)
                }
            };
            assert_eq!(found.as_ref().err(), expected.as_ref().err(), "seed {seed}");
            *outcomes.entry(expected.err().map(|it| it.to_string())).or_default() += 1;
            if let (Ok(path), Ok(&cost)) = (found, expected) {
                scene.assert_close(path.cost(), cost);
                assert_eq!(scene.check_path(&path).map(Ok), [scene.start(from), scene.goal(to)]);
            }
        }
    });
    assert!(outcomes.len() == 5 && outcomes[&None] > 300, "{outcomes:?}");
}

#[test]
fn a_range_counts_from_its_start_and_a_field_to_its_goals() {
    let mut field = DistanceField::default();
    on_changing_landscapes(48, |scene, navigator, rng| {
        let Scene { land, mob, .. } = *scene;
        let max_cost = rng.choice([5.3719, 17.1137, f32::INFINITY]).unwrap();
        let within = |mut all: HashMap<IVec3, f64>| {
            all.retain(|_, cost| *cost <= max_cost.into());
            all
        };
        let ends: Vec<_> = (0..rng.choice([1, 3]).unwrap()).map(|_| scene.any_end(rng)).collect();
        let landed: Vec<_> = ends.iter().filter_map(|&it| mob.landed(land, it)).collect();
        let handles = ends.iter().map(|&it| land.handle(it).unwrap());

        let start = land.handle(ends[0]).unwrap();
        match scene.costs {
            Some(_) => navigator.weighted_steps(|it| scene.cost(it)).range_into(
                land.trace(),
                start,
                max_cost,
                &mut field,
            ),
            None => navigator.range_into(land.trace(), start, max_cost, &mut field),
        }
        let expected = distances(mob.landed(land, ends[0]).as_slice(), |it| scene.steps(it));
        scene
            .check_field(&field, &within(expected), |place, before| scene.step_cost(before, place));

        // A goal where it does not fit is entered by the steps that would leave it.
        let mut arrivals = HashMap::<_, Steps>::new();
        for from in cells(land.len).filter(|&it| mob.stands(land, it)) {
            scene
                .steps(from)
                .into_iter()
                .for_each(|(to, cost)| arrivals.entry(to).or_default().push((from, cost)));
        }
        for &goal in landed.iter().filter(|&&it| !mob.fits(land, it)) {
            let steps = mob.steps(land, goal).into_iter();
            arrivals.insert(
                goal,
                steps.map(|(it, length)| (it, length * f64::from(scene.rate(it, goal)))).collect(),
            );
        }
        match scene.costs {
            Some(_) => navigator.weighted_steps(|it| scene.cost(it)).field_into(
                land.trace(),
                handles,
                max_cost,
                &mut field,
            ),
            None => navigator.field_into(land.trace(), handles, max_cost, &mut field),
        }
        let expected = distances(&landed, |it| arrivals.get(&it).cloned().unwrap_or_default());
        let step_cost = |place, next| arrivals[&next].iter().find(|it| it.0 == place).unwrap().1;
        scene.check_field(&field, &within(expected), step_cost);
        assert!(field.goals().iter().map(|&it| land.place(it)).eq(landed));
    });
}

#[test]
fn a_path_toward_a_goal_ends_at_the_nearest_place_that_can_be_reached() {
    on_changing_landscapes(48, |scene, navigator, rng| {
        let Scene { land, mob, seed, .. } = *scene;
        let from = scene.any_end(rng);
        let Ok(start) = scene.start(from) else { return };
        let mut reached = distances(&[start], |it| scene.steps(it));
        reached.retain(|&place, _| mob.fits(land, place));
        for to in [(); 4].map(|()| land.any_place(rng)) {
            let [a, b] = [from, to].map(|it| land.handle(it).unwrap());
            let found = match scene.costs {
                Some(_) => {
                    navigator.weighted_steps(|it| scene.cost(it)).path_toward(land.trace(), a, b)
                }
                None => navigator.path_toward(land.trace(), a, b),
            };
            let gap = |place: IVec3| land.distance(place, mob.landed(land, to).unwrap_or(to));
            let Some(least) = reached.keys().map(|&it| gap(it)).reduce(f64::min) else {
                assert_eq!(found, Err(PathError::NoRoute), "seed {seed}");
                continue;
            };
            let path = found.unwrap();
            let end = scene.check_path(&path)[1];
            scene.assert_close(gap(end) as f32, least);
            let equals = reached.iter().filter(|(it, _)| gap(**it) == gap(end));
            assert!(
                equals.into_iter().all(|(_, &cost)| cost * 1.00001 >= path.cost().into()),
                "seed {seed}"
            );
        }
    });
}

#[test]
fn no_shortcut_crosses_a_hole_a_ledge_or_a_place_without_room() {
    let mut shortcuts = 0;
    on_changing_landscapes(48, |scene, navigator, rng| {
        let Scene { land, mob, seed, .. } = *scene;
        for _ in 0..6 {
            let [a, b] = [(); 2].map(|()| land.handle(scene.any_end(rng)).unwrap());
            let Ok(path) = navigator.path(land.trace(), a, b) else { continue };
            for pair in navigator.waypoints(land.trace(), &path).windows(2) {
                if path.voxels().windows(2).any(|step| step == pair) {
                    continue;
                }
                shortcuts += 1;
                let [start, end] =
                    [pair[0], pair[1]].map(|it| land.world.voxel(it).unwrap().center());
                let motion = land.world.offset(start, end);
                assert!(mob.ground.is_none() || motion.y == 0.0, "seed {seed}");
                // A box that is nearly a voxel large, at the walker's own voxel, meets all those where it must fit.
                let half = if land.is_hex { Vec3::splat(0.001) } else { land.size * 0.49 };
                for center in (0..=64).map(|nth| start + motion * nth as f32 / 64.0) {
                    let mut covered =
                        land.trace().covered_voxels(Aabb::new(center - half, center + half));
                    assert!(
                        land.is_hex || covered.all(|it| mob.stands(land, land.place(it))),
                        "seed {seed}"
                    );
                    assert!(
                        mob.stands(land, land.place(land.world.locate(center).unwrap()))
                            || land.is_hex && covered.nth(1).is_some(),
                        "seed {seed}"
                    );
                }
            }
        }
    });
    assert!(shortcuts > 200, "{shortcuts}");
}
