//! Contacts and casts against parry2d and broccoli, and slides against an array.

use anyhow::Context;
use gridforge::prelude::*;
use gridforge::shape::Sphere;
use gridforge::{Body, glam::Vec2, glam::Vec3Swizzles};
use gridforge_benches::{Scene, TileMap, Walkers};
use parry2d::bounding_volume::Aabb as Bounds;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry2d::query::{Ray, RayCast};
use parry2d::shape::Ball;

use super::CROWD;
use crate::race::{Answer, Clock, Entrant, Report, duel, race, timed, versus};

#[derive(Clone, Copy)]
struct Disc {
    center: Vec2,
    radius: f32,
}

impl Disc {
    fn bounds(&self) -> Bounds {
        Bounds::new(self.center - self.radius, self.center + self.radius)
    }

    fn touches(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius;
        self.center.distance_squared(other.center) <= reach * reach
    }
}

/// `plane`, with a radius for each.
struct Discs {
    scene: Scene,
    discs: Vec<Disc>,
}

impl Discs {
    /// From 0.5 to 1.5. When mixed, 5% have 2 to 4 instead, and 0.1% have 8 to 32.
    fn new(is_mixed: bool) -> Self {
        let (scene, mut rng) = (Scene::plane(CROWD), fastrand::Rng::with_seed(21));
        let disc = |position: &Vec3| {
            let (least, most) = match rng.u32(..1000) {
                0 if is_mixed => (8.0, 32.0),
                1..=50 if is_mixed => (2.0, 4.0),
                _ => (0.5, 1.5),
            };
            Disc { center: position.xz(), radius: least + rng.f32() * (most - least) }
        };
        Self { discs: scene.positions.iter().map(disc).collect(), scene }
    }

    fn world(&self) -> Walkers {
        let mut world = self.scene.empty_world();
        for (id, disc) in self.discs.iter().enumerate() {
            world
                .register_with(self.scene.occupant(id), Body::ball(disc.radius))
                .expect("it is within the bounds");
        }
        world
    }

    fn tree(discs: &[Disc]) -> Bvh {
        Bvh::from_iter(BvhBuildStrategy::Binned, discs.iter().map(Disc::bounds).enumerate())
    }

    /// A peer that moves all discs, and then has `find` list the pairs.
    fn peer<'a>(&'a self, mut find: impl FnMut(&[Disc], &mut Answer) + 'a) -> Entrant<'a> {
        let (mut discs, Aabb { min, max }) = (self.discs.clone(), self.scene.bounds);
        Box::new(move |_, clock: &mut Clock| {
            clock.time(|| {
                for (disc, velocity) in discs.iter_mut().zip(&self.scene.velocities) {
                    disc.center = (disc.center + velocity.xz()).clamp(min.xz(), max.xz());
                }
                let mut answer = Answer::default();
                find(&discs, &mut answer);
                answer
            })
        })
    }
}

pub fn bodies(report: &mut Report) -> anyhow::Result<()> {
    report.table(&[
        "ns a body",
        "GridForge",
        "Bvh, refitted",
        "Bvh, rebuilt",
        "broccoli",
        "fastest peer / ours",
    ]);
    for (name, is_mixed) in
        [("bodies: touching pairs, even", false), ("bodies: touching pairs, mixed", true)]
    {
        if report.wants(name) {
            let times = contacts(report, name, &Discs::new(is_mixed))?;
            report.row(
                name,
                &times,
                &[times[1..].iter().copied().fold(f64::MAX, f64::min) / times[0]],
            );
        }
    }
    report.table(&["ns each", "GridForge", "peer", "peer / ours"]);
    casts(report)?;
    if let Some(map) = TileMap::load("AR0011SR.map") {
        let map = map.context("could not read maps/AR0011SR.map")?;
        slides(report, "bodies: slide, one grid", &map, map.width.max(map.depth))?;
        slides(report, "bodies: slide, chunks", &map, 32)?;
    }
    report.table(&["ns each", "with", "without", "with / without"]);
    costs(report)
}

fn contacts(report: &Report, name: &str, all: &Discs) -> anyhow::Result<Vec<f64>> {
    let mut world = all.world();
    let ours: Entrant = Box::new(|_, clock| {
        clock.time(|| {
            let mut answer = Answer::default();
            all.scene.advance(&mut world);
            world.pairs(0.0).touching().for_each(|a, b| answer.add(a.id().get() + b.id().get()));
            answer
        })
    });
    let parry = |is_rebuilt: bool| {
        let (mut tree, mut workspace) = (Discs::tree(&all.discs), BvhWorkspace::default());
        all.peer(move |discs, answer| {
            for (id, disc) in (0..).zip(discs) {
                tree.insert_or_update_partially(disc.bounds(), id, 0.0);
            }
            if is_rebuilt {
                tree.rebuild(&mut workspace, BvhBuildStrategy::Binned);
            } else {
                tree.refit(&mut workspace);
            }
            tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
                if discs[a as usize].touches(&discs[b as usize]) {
                    answer.add((a + b).into());
                }
            });
        })
    };
    // The boxes keep the order that the last tree left them in, which makes the next one quicker to build.
    let mut boxes: Vec<_> =
        (0..all.discs.len() as u32).map(|id| (broccoli::rect(0.0, 0.0, 0.0, 0.0), id)).collect();
    let broccoli = all.peer(move |discs, answer| {
        for (rect, id) in &mut boxes {
            let Bounds { mins, maxs } = discs[*id as usize].bounds();
            *rect = broccoli::rect(mins.x, maxs.x, mins.y, maxs.y);
        }
        broccoli::Tree::new(&mut boxes).find_colliding_pairs(|a, b| {
            if discs[a.1 as usize].touches(&discs[b.1 as usize]) {
                answer.add((a.1 + b.1).into());
            }
        });
    });
    race(report, name, 15, CROWD, vec![ours], vec![parry(false), parry(true), broccoli])
}

/// From points that are in no body, since the others would end at once.
fn casts(report: &mut Report) -> anyhow::Result<()> {
    let name = "bodies: cast of 64, mixed, against Bvh::cast_ray";
    if !report.wants(name) {
        return Ok(());
    }
    let (all, mut rng) = (Discs::new(true), fastrand::Rng::with_seed(22));
    let (world, tree) = (all.world(), Discs::tree(&all.discs));
    let shot = || {
        let from = Vec3::new(rng.f32(), 0.0, rng.f32()) * all.scene.bounds.size();
        let heading = Vec2::from_angle(rng.f32() * std::f32::consts::TAU);
        (world.scan_radius(from, 0.01).touching().count() == 0).then_some((from, heading))
    };
    let shots: Vec<_> = std::iter::repeat_with(shot).flatten().take(20_000).collect();
    let ours = || {
        let first = |&(from, heading): &(Vec3, Vec2)| {
            world.cast(from, heading.extend(0.0).xzy() * 64.0).first()
        };
        Answer::of(shots.iter().filter_map(|shot| Some(first(shot)?.occupant()?.id().get())))
    };
    let first = |&(from, heading): &(Vec3, Vec2)| {
        let meet = |id: u32, most| {
            let Disc { center, radius } = all.discs[id as usize];
            Ball::new(radius).cast_local_ray(&Ray::new(from.xz() - center, heading), most, true)
        };
        tree.cast_ray(&Ray::new(from.xz(), heading), 64.0, meet).map(|(id, _)| id.into())
    };
    duel(report, name, shots.len(), ours, || Answer::of(shots.iter().filter_map(first)))
}

/// Discs of 0.4 that are clear of the walls each move by up to 0.5. Pushing out is not sliding, so the
/// two end in different places, and the answers only say that each is on an open tile.
fn slides(report: &mut Report, name: &str, map: &TileMap, side: i32) -> anyhow::Result<()> {
    const RADIUS: f32 = 0.4;
    let push_out = |mut center: Vec2| {
        let [x, z] = center.to_array().map(|at| at as i32);
        for (x, z) in (z - 1..=z + 1).flat_map(|z| (x - 1..=x + 1).map(move |x| (x, z))) {
            if !map.is_open(x, z) {
                let corner = Vec2::new(x as f32, z as f32);
                let away = center - center.clamp(corner, corner + 1.0);
                if (1e-12..RADIUS * RADIUS).contains(&away.length_squared()) {
                    center += away * (RADIUS / away.length() - 1.0);
                }
            }
        }
        center
    };
    let (world, open, mut rng) = (map.world(side), map.open_tiles(), fastrand::Rng::with_seed(23));
    let step = || {
        let [x, z] = open[rng.usize(..open.len())];
        let from = Vec2::new(x as f32 + rng.f32(), z as f32 + rng.f32());
        let motion = Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * rng.f32() * 0.5;
        let ends_in_the_open = |end: Vec2| map.is_open(end.x as i32, end.y as i32);
        (push_out(from) == from && ends_in_the_open(push_out(from + motion)))
            .then_some((from, motion))
    };
    let steps: Vec<_> = std::iter::repeat_with(step).flatten().take(50_000).collect();
    let is_open = |end: Vec2| map.is_open(end.x as i32, end.y as i32).into();
    let slide = |&(from, motion): &(Vec2, Vec2)| {
        let disc = Sphere::new(from.extend(0.5).xzy(), RADIUS);
        is_open(world.trace().slide(disc, motion.extend(0.0).xzy()).position().xz())
    };
    let theirs =
        || Answer::of(steps.iter().map(|&(from, motion)| is_open(push_out(from + motion))));
    duel(report, name, steps.len(), || Answer::of(steps.iter().map(slide)), theirs)
}

/// Pairs of jobs that should cost about the same.
fn costs(report: &mut Report) -> anyhow::Result<()> {
    versus(report, "bodies: touching scans, with a giant elsewhere", 15, || {
        [true, false].map(|has_giant| {
            let (all, mut world) = (Discs::new(false), Discs::new(false).world());
            world
                .set_body(0, Body::ball(if has_giant { 1000.0 } else { 1.0 }))
                .expect("it is there");
            world.move_to(0, Vec3::ZERO).expect("it is the corner");
            let far: Vec<_> =
                all.scene.positions.into_iter().filter(|it| it.x + it.z > 1500.0).collect();
            (
                far.len(),
                timed(move || {
                    far.iter()
                        .map(|&it| world.scan_radius(it, 1.0).touching().count())
                        .sum::<usize>()
                }),
            )
        })
    })?;
    versus(report, "bodies: casts that soon hit, with a length of 100,000 or of 64", 15, || {
        [100_000.0, 64.0].map(|length| {
            let all = Discs::new(true);
            let (world, shots) = (
                all.world(),
                all.scene.positions.into_iter().zip(all.scene.velocities).zip(0u64..).take(20_000),
            );
            let shots: Vec<_> =
                shots.map(|((from, way), id)| (id, from, way.normalize() * length)).collect();
            let count = shots.len();
            (
                count,
                timed(move || {
                    shots
                        .iter()
                        .filter_map(|it| world.cast(it.1, it.2).except(it.0).first())
                        .count()
                }),
            )
        })
    })?;
    versus(report, "bodies: touching pairs, with every radius changing each tick", 15, || {
        [true, false].map(|changes| {
            let all = Discs::new(true);
            let (mut world, mut scale) = (all.world(), 1.0);
            let tick = move || {
                scale = 2.1 - scale;
                for (id, disc) in (0u64..).zip(&all.discs).filter(|_| changes) {
                    world.set_body(id, Body::ball(disc.radius / scale)).expect("it is there");
                }
                all.scene.advance(&mut world);
                let mut count = 0;
                world.pairs(0.0).touching().for_each(|_, _| count += 1);
                count
            };
            (CROWD, timed(tick))
        })
    })
}
