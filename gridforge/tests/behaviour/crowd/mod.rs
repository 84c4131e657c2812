//! Crowds in scenes with figures to meet, and in troubles that must leave them unharmed.

mod judge;
mod scenes;
mod state;
mod troubles;

use gridforge::Body;
use gridforge::crowd::{Crowd, Intent, Status};
use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;
use scenes::{RADII, SPEED, Scene, Task, World};

fn assert_passes(scene: fn(u64) -> Scene, usual_seeds: u64) {
    // The first is neither in chunks nor as it was drawn.
    for seed in seeds(usual_seeds).map(|it| it + 5) {
        let mut scene = scene(seed);
        let verdict = judge::play(&mut scene, |_, _, _| {});
        assert!(verdict.passes(&scene), "seed {seed}: {verdict:?}");
    }
}

#[rstest]
#[case::gather(scenes::gather)]
#[case::door(scenes::door)]
#[case::corridor(scenes::corridor)]
#[case::circle(scenes::circle)]
#[case::bystanders(scenes::bystanders)]
#[case::rush(scenes::rush)]
#[case::medley(scenes::medley)]
#[case::hexes(scenes::hexes)]
#[case::torus(scenes::torus)]
fn everyone_arrives_and_comes_to_rest(#[case] scene: fn(u64) -> Scene) {
    assert_passes(scene, 2);
}

#[test]
#[ignore = "needs GRIDFORGE_DATA"]
fn two_armies_swap_places_on_a_real_map() {
    assert_passes(scenes::armies, 1);
}

fn open_scene(side: i32) -> Scene {
    Scene::new(8, [side; 2], |_| false)
}

fn position(world: &World, id: u64) -> Vec3 {
    world.occupant(id).unwrap().position
}

fn positions(world: &World) -> Vec<Vec3> {
    world.occupants().map(|it| it.position).collect()
}

fn run(scene: &mut Scene, crowd: &mut Crowd, steps: usize) {
    (0..steps).for_each(|_| crowd.step(&mut scene.world, |unit| unit.data.intent(&scene.fields)));
}
