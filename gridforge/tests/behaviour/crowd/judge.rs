//! Plays a scene, and measures what a player would see. It reads only positions and walls.

use gridforge::crowd::Crowd;
use gridforge::prelude::*;
use gridforge::shape::Sphere;

use super::scenes::{Scene, Task, World};

#[derive(Debug, Default)]
pub struct Verdict {
    /// After how many steps all had arrived, and after how many the last had moved.
    pub arrived_after: Option<usize>,
    pub still_after: usize,
    pub spread: f32,
    /// The deepest overlap at the end, as a share of two radii.
    pub overlap_at_rest: f32,
    /// The most pairs at any step that overlapped by over a fifth.
    pub squeezed: usize,
    /// The longest move, in speeds.
    pub fastest: f32,
    pub was_in_wall: bool,
    /// The share of moves that turned back on the one before.
    pub turned_back: f32,
}

pub fn overlaps(world: &World, mut f: impl FnMut(f32)) {
    world.pairs(0.0).touching().for_each(|a, b| {
        f(1.0 - world.offset(a.position(), b.position()).length() / (a.radius() + b.radius()));
    });
}

pub fn play(scene: &mut Scene, mut watch: impl FnMut(usize, &World, &Crowd)) -> Verdict {
    let Scene { world, fields, .. } = scene;
    let mut crowd = Crowd::new();
    let mut verdict = Verdict::default();
    let top_speed = world
        .occupants()
        .filter_map(|it| it.data.goal_and_speed())
        .map(|it| it.1)
        .fold(0.0, f32::max);
    let mut last: Vec<_> = world.occupants().map(|it| (it.position, Vec3::ZERO)).collect();
    let [mut moves, mut turns] = [0, 0];
    for step in 1..=scene.steps + 50 {
        crowd.step(world, |unit| unit.data.intent(fields));
        watch(step, world, &crowd);
        for (unit, (position, before)) in world.occupants().zip(&mut last) {
            let motion = world.offset(std::mem::replace(position, unit.position), unit.position);
            let speed = unit.data.goal_and_speed().map_or(top_speed, |it| it.1);
            assert!(motion.y == 0.0 && crowd.velocity(unit.id()) == Some(motion));
            assert!(motion == Vec3::ZERO || unit.data != Task::Hold);
            if motion.length().min(before.length()) > speed / 10.0 {
                moves += 1;
                turns += usize::from(motion.dot(*before) < 0.0);
            }
            *before = motion;
            if motion != Vec3::ZERO {
                verdict.still_after = step;
                verdict.fastest = verdict.fastest.max(motion.length() / speed);
                let core = Sphere::new(
                    unit.position,
                    (world.body(unit.id()).unwrap().radius() - 0.01).max(0.0),
                );
                verdict.was_in_wall |= step % 4 == 0
                    && world
                        .trace()
                        .covered_voxels(core)
                        .any(|it| world.voxel(it).unwrap().is_blocked());
            }
        }
        let mut squeezed = 0;
        overlaps(world, |depth| squeezed += usize::from(depth > 0.2));
        verdict.squeezed = verdict.squeezed.max(squeezed);
        if world
            .occupants()
            .all(|it| it.data.goal_and_speed().is_none() || crowd.has_arrived(it.id()))
        {
            verdict.arrived_after.get_or_insert(step);
        }
        if verdict.arrived_after.is_some_and(|it| step > it.max(verdict.still_after) + 20) {
            break;
        }
    }
    overlaps(world, |depth| verdict.overlap_at_rest = verdict.overlap_at_rest.max(depth));
    let gaps = world
        .occupants()
        .filter_map(|it| Some(world.offset(it.position, it.data.goal_and_speed()?.0).length()));
    Verdict {
        spread: gaps.fold(0.0, f32::max),
        turned_back: turns as f32 / moves.max(1) as f32,
        ..verdict
    }
}

impl Verdict {
    pub fn passes(&self, scene: &Scene) -> bool {
        self.arrived_after.is_some_and(|it| it <= scene.steps && self.still_after <= it)
            && self.spread <= scene.spread
            && self.overlap_at_rest <= 0.1
            && self.squeezed <= (scene.world.occupants().len() / 20).max(1)
            && self.fastest <= 1.5
            && !self.was_in_wall
            && self.turned_back < 0.02
    }
}
