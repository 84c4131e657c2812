//! The shape of the index, which is what format version 3 has of its own.

use gridforge::Body;
use gridforge::gridforge_scan::internal::ManagerTesting;
use gridforge::prelude::*;

use crate::snapshots::{World, describe, frame, schema};
use crate::support::*;

/// It must open in every release: never rewrite it.
const WORLD: &[u8] = include_bytes!("../fixtures/version-3.gridforge");

/// A thin crowd with a pile in it, and in that a pile on one spot. One body is large.
fn world() -> World {
    let mut world = World::with_identity(81);
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [64.0, 0.0, 64.0])).unwrap();
    for id in 10..720 {
        let spread = [64.0, 0.5, 0.0][(id as usize + 140) / 290];
        let place = |prime: u64| (id * prime % 101) as f32 / 101.0 * spread;
        let occupant = Occupant::new(id, at(place(37), place(59))).with_data(id as i32);
        world.register_with(occupant, Body::ball(if id == 10 { 40.0 } else { 0.25 })).unwrap();
    }
    world.add_to_voxel(11, voxel(grid, 9, 9)).unwrap();
    world
}

#[test]
fn the_committed_world_opens_whole() {
    let loaded = World::load(&schema(), WORLD).unwrap();
    assert_eq!(loaded.checksum(), 10_210_871_627_211_239_149);
    assert_eq!(describe(loaded), describe(world()));
}

/// The shape is at the end, before the count of partition types.
#[test]
fn any_shape_is_refused_or_gives_the_same_answers() {
    let body = &WORLD[24..WORLD.len() - 4];
    let original = world();
    let answers = |world: &World| {
        let near = |radius| ids(world.scan_radius(at(0.2, 0.2), radius).touching());
        (
            world.checksum(),
            [0.0, 0.1, 20.0].map(near),
            nearest(world.scan_radius(at(9.0, 9.0), 99.0), 9),
        )
    };
    let mut opened = 0;
    for at in body.len() - 130..body.len() - 3 {
        let word = u32::from_le_bytes(*body[at..].first_chunk().unwrap());
        let floats =
            [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, 1e-40, 0.0, -1.0].map(f32::to_bits);
        for word in [1, 2, 0x10, 0x40].map(|flip| word ^ flip).into_iter().chain(floats) {
            let body = [&body[..at], &word.to_le_bytes(), &body[at + 4..]].concat();
            let Ok(mut loaded) = World::load(&schema(), &frame(3, body.len() as u64, &body)[..])
            else {
                continue;
            };
            opened += 1;
            loaded.layers().occupants.assert_well_formed();
            // The first few bytes may be those of the extra registration.
            if loaded.occupied_indices(11).eq(original.occupied_indices(11)) {
                assert_eq!(answers(&loaded), answers(&original), "byte {at}");
            }
            assert!((10..720).all(|id| loaded.move_to(id, [id as f32 / 12.0, 0.0, 3.0]).is_ok()));
            loaded.layers().occupants.assert_well_formed();
        }
    }
    assert!(opened > 500, "{opened}");
}
