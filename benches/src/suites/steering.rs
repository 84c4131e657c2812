//! A crowd's step, against reciprocal velocity obstacles with neighbours from a k-d tree.

use std::borrow::Cow;
use std::num::NonZero;

use anyhow::ensure;
use dodgy_2d::{Agent, AvoidanceOptions};
use gridforge::Body;
use gridforge::crowd::{Crowd, Intent};
use gridforge::glam::{Vec2, Vec3Swizzles};
use gridforge::prelude::*;
use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::race::{Answer, Clock, Entrant, Report, peer_versus, timed, versus};

const UNITS: usize = 10_000;
const STEPS: usize = 100;
const SIDE: f32 = 256.0;
const RADIUS: f32 = 0.4;
const SPEED: f32 = 0.1;

/// Each unit's data is its goal.
type World = VoxelWorld<Occupant<Vec3>>;

fn open_map() -> World {
    let mut world = World::new();
    world.add_grid(GridConfiguration::new([0.0; 3], [SIDE, 0.0, SIDE])).expect("it is alone");
    world
}

fn scattered() -> World {
    let mut world = open_map();
    let mut rng = fastrand::Rng::with_seed(28);
    while world.occupants().len() < UNITS {
        let [start, goal] = [(); 2]
            .map(|()| (Vec2::new(rng.f32(), rng.f32()) * (SIDE - 2.0) + 1.0).extend(0.0).xzy());
        if world.scan_radius(start, RADIUS).touching().count() == 0 {
            let unit = Occupant::new(world.occupants().len() as u64, start).with_data(goal);
            world.register_with(unit, Body::ball(RADIUS)).expect("it is on the map");
        }
    }
    world
}

fn step(crowd: &mut Crowd, world: &mut World) {
    crowd.step(world, |unit| Intent::toward(unit.data, SPEED));
}

/// Plays all the steps from the start in each round.
fn replaying<'a>(start: &'a World, step: fn(&mut Crowd, &mut World)) -> (usize, Entrant<'a>) {
    let mut world = start.clone();
    let mut crowd = Crowd::new();
    let play = move |_, clock: &mut Clock| {
        world.clone_from(start);
        crowd.clone_from(&Crowd::new());
        clock.time(|| (0..STEPS).for_each(|_| step(&mut crowd, &mut world)));
        Answer::default()
    };
    (start.occupants().len() * STEPS, Box::new(play))
}

/// The two have other rules, so only the times compare. Ours is checked to have done its job.
pub fn steering(report: &mut Report) -> anyhow::Result<()> {
    let name = "crowd step: dodgy_2d with kiddo against ours";
    report.table(&["ns a unit: first against second", "first", "second", "first / second"]);
    let start = std::cell::LazyCell::new(scattered);
    if report.wants(name) {
        check(&start)?;
    }
    peer_versus(report, name, 3, || {
        [(UNITS * STEPS, timed(|| dodge(&start))), replaying(&start, step)]
    })?;
    versus(report, "crowd step: one thread against all", 3, || {
        [
            replaying(&start, step),
            replaying(&start, |crowd, world| {
                crowd.par_step(world, |unit| Intent::toward(unit.data, SPEED));
            }),
        ]
    })?;
    versus(report, "crowd step: at rest against moving", 3, || {
        [
            replaying(&start, |crowd, world| {
                crowd.step(world, |unit| Intent::toward(unit.position, SPEED));
            }),
            replaying(&start, step),
        ]
    })?;
    let piles = [4000, 1000].map(|count| std::cell::LazyCell::new(move || pile(count)));
    versus(report, "crowd step: 4,000 on one point against 1,000", 3, || {
        piles.each_ref().map(|it| replaying(it, step))
    })
}

fn pile(count: u64) -> World {
    let mut world = open_map();
    let middle = Vec3::new(SIDE, 0.0, SIDE) / 2.0;
    for id in 0..count {
        world
            .register_with(Occupant::new(id, middle).with_data(middle), Body::ball(RADIUS))
            .expect("it is on the map");
    }
    world
}

fn check(start: &World) -> anyhow::Result<()> {
    let mut world = start.clone();
    let mut crowd = Crowd::new();
    (0..STEPS).for_each(|_| step(&mut crowd, &mut world));
    let left = |world: &World| {
        world.occupants().map(|it| it.position.distance(it.data)).collect::<Vec<_>>()
    };
    let alone: f32 = left(start).iter().map(|it| it.min(SPEED * STEPS as f32)).sum();
    let progress =
        left(start).iter().zip(left(&world)).map(|(before, after)| before - after).sum::<f32>()
            / alone;
    let mut squeezed = 0;
    world.pairs(2.0 * RADIUS * 0.8).for_each(|_, _| squeezed += 1);
    ensure!(
        progress >= 0.7 && squeezed < 100,
        "the crowd made {progress} of its way, with {squeezed} pairs squeezed"
    );
    Ok(())
}

/// Each heeds the ten nearest within 4.
fn dodge(start: &World) -> Vec<Agent> {
    let flat = |it: Vec3| dodgy_2d::Vec2::new(it.x, it.z);
    let goals: Vec<_> = start.occupants().map(|it| flat(it.data)).collect();
    let agent = |position| Agent {
        position,
        velocity: dodgy_2d::Vec2::ZERO,
        radius: RADIUS,
        avoidance_responsibility: 1.0,
    };
    let mut agents: Vec<_> = start.occupants().map(|it| agent(flat(it.position))).collect();
    let options = AvoidanceOptions {
        obstacle_margin: RADIUS,
        time_horizon: 20.0,
        obstacle_time_horizon: 1.0,
    };
    // The nearest is the unit itself.
    let count = NonZero::new(11).expect("it is not 0");
    let mut velocities = Vec::new();
    for _ in 0..STEPS {
        let points: Vec<_> = agents.iter().map(|it| it.position.to_array()).collect();
        let tree =
            ImmutableKdTree::<f32, 2>::new_from_slice(&points).expect("kiddo takes the points");
        let mut neighbors = Vec::new();
        for (nth, (agent, goal)) in agents.iter().zip(&goals).enumerate() {
            let near = tree
                .query(&points[nth])
                .nearest_n::<SquaredEuclidean<f32>>(count)
                .within(16.0)
                .unsorted()
                .execute();
            neighbors.clear();
            neighbors.extend(
                near.into_iter()
                    .map(|it| it.item as usize)
                    .filter(|&it| it != nth)
                    .map(|it| Cow::Borrowed(&agents[it])),
            );
            let wish = (*goal - agent.position).clamp_length_max(SPEED);
            velocities.push(agent.compute_avoiding_velocity(
                &neighbors,
                &[],
                wish,
                SPEED,
                1.0,
                &options,
            ));
        }
        for (agent, velocity) in agents.iter_mut().zip(velocities.drain(..)) {
            agent.velocity = velocity;
            agent.position += velocity;
        }
    }
    agents
}
