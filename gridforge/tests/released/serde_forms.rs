//! The serde forms of public types. Bodies, places and crowds are from release 0.3.0, masks from 0.2.0, and the rest from 0.1.0.

use std::fmt::Debug;

use gridforge::ObstacleMask;
use gridforge::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::hexes;

/// JSON pins the names, and postcard the order and widths.
#[track_caller]
fn assert_form<T>(value: T, json: &str, postcard_hex: &str)
where
    T: Serialize + DeserializeOwned + PartialEq + Debug,
{
    let bytes = postcard::to_stdvec(&value).unwrap();
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(
        (serde_json::to_string(&value).unwrap().as_str(), hex.as_str()),
        (json, postcard_hex)
    );
    assert_eq!(serde_json::from_str::<T>(json).unwrap(), value);
    assert_eq!(postcard::from_bytes::<T>(&bytes).unwrap(), value);
}

#[test]
fn occupants_and_configurations_keep_their_form() {
    let occupant = Occupant::new(1 << 40, [1.5, 0.0, -2.0]).with_group(200);
    assert_form(
        occupant,
        r#"{"id":1099511627776,"position":[1.5,0.0,-2.0],"group":200,"data":null}"#,
        "8080808080200000c03f00000000000000c0c8",
    );
    assert_form(
        occupant.with_data(300u16),
        r#"{"id":1099511627776,"position":[1.5,0.0,-2.0],"group":200,"data":300}"#,
        "8080808080200000c03f00000000000000c0c8ac02",
    );
    assert_form(
        GridConfiguration::new([0.0; 3], [8.0, 0.0, 4.0]),
        r#"{"extent":{"Boxes":{"bounds":{"min":[0.0,0.0,0.0],"max":[8.0,0.0,4.0]},"voxel_size":[1.0,1.0,1.0]}},"scan_cell_size":8,"voxel_capacity":null,"sparse_voxels":null}"#,
        "000000000000000000000000000000004100000000000080400000803f0000803f0000803f080000",
    );
    let sparse = hexes().with_sparse_voxels([VoxelIndex::new(1, 0, 2)]);
    assert_form(
        sparse.with_scan_cell_size(200).with_voxel_capacity(3),
        r#"{"extent":{"Hexes":{"origin":[40.5,0.0,-3.0],"layout":{"pointy":true,"radius":0.9,"layer_height":1.5},"cells":[6,2,6]}},"scan_cell_size":200,"voxel_capacity":3,"sparse_voxels":[{"x":1,"y":0,"z":2}]}"#,
        "010000224200000000000040c0016666663f0000c03f060206c80101030101020004",
    );
}

#[test]
fn handles_keep_their_form() {
    let mut world: VoxelWorld = VoxelWorld::with_identity(300);
    let config = GridConfiguration::new([0.0; 3], [32.0; 3]);
    let scrap = world.add_grid(config.clone()).unwrap();
    world.remove_grid(scrap);
    let grid = world.add_grid(config).unwrap();
    world.register(Occupant::new(4, [1.0; 3])).unwrap();
    let home = world.register(Occupant::new(200, [9.0, 2.0, 20.0])).unwrap();
    let [_, blocker] = [(); 2].map(|()| world.add_blocker(Aabb::new([0.0; 3], [1.0; 3])).unwrap());

    assert_form(grid, r#"{"slot":0,"serial":1,"world":300}"#, "0001ac02");
    assert_form(
        home.voxel,
        r#"{"grid":{"slot":0,"serial":1,"world":300},"index":{"x":9,"y":2,"z":20}}"#,
        "0001ac02120428",
    );
    assert_form(home.ticket, r#"{"id":200,"serial":1,"world":300}"#, "c80101ac02");
    assert_form(blocker, r#"{"serial":1,"world":300}"#, "01ac02");
    assert_form(
        [blocker.token(), ObstacleToken::new(200)],
        r#"[{"blocker":true,"value":1},{"blocker":false,"value":200}]"#,
        "010100c801",
    );
    assert_form(
        (GlobalId::new(200), world.voxel(home.voxel).unwrap().scan_cell_key()),
        "[200,33]",
        "c80121",
    );
}

#[test]
fn masks_keep_their_form() {
    let masks = [ObstacleMask::NONE, ObstacleMask::bit(7), ObstacleMask::ALL];
    assert_form(masks, "[0,128,4294967295]", "008001ffffffff0f");
}

/// A sensor cannot be compared, so what it shows is.
#[test]
fn sensors_keep_their_form() {
    const JSON: &str = r#"{"margin":0.5,"members":[1,200],"entered":[200],"left":[3]}"#;
    const BYTES: &[u8] = &[0, 0, 0, 0x3f, 2, 1, 0xc8, 1, 1, 0xc8, 1, 1, 3];

    let sensors: [Sensor; 2] =
        [serde_json::from_str(JSON).unwrap(), postcard::from_bytes(BYTES).unwrap()];
    for sensor in sensors {
        assert_eq!(sensor.members(), [1, 200].map(GlobalId::new));
        assert_eq!(sensor.entered(), [GlobalId::new(200)]);
        assert_eq!(sensor.left(), [GlobalId::new(3)]);
        assert_eq!(serde_json::to_string(&sensor).unwrap(), JSON);
        assert_eq!(postcard::to_stdvec(&sensor).unwrap(), BYTES);
    }
}

#[test]
fn bodies_and_places_keep_their_form() {
    let body = gridforge::Body::ball(0.5).stopped_by(ObstacleMask::bit(2));
    assert_form(body, r#"{"radius":0.5,"mask":4}"#, "0000003f04");
    let place = gridforge::VoxelPlace::new(-1, 0, 2);
    assert_form(place, r#"{"x":-1,"y":0,"z":2,"voxel_size":null}"#, "01000400");
    let sized = r#"{"x":-1,"y":0,"z":2,"voxel_size":[1.0,1.0,1.0]}"#;
    assert_form(place.with_voxel_size(Vec3::ONE), sized, "010004010000803f0000803f0000803f");
}

#[test]
fn a_crowd_keeps_its_form() {
    let json = r#"{"V1":[{"id":7,"status":"Arrived","velocity":[0.5,0.0],"speed":0.5,"goal":3,"stop":{"center":[1.0,2.0],"leash":4.0},"mark":[1.0,2.0],"delay":0.0,"wait":0.0,"traffic":0.0,"side":-1,"wall_steps":2,"last_on_route":null,"way_out":null}]}"#;
    let crowd: gridforge::crowd::Crowd = serde_json::from_str(json).unwrap();
    assert!(crowd.has_arrived(7) && crowd.velocity(7) == Some(Vec3::X * 0.5));
    let again: gridforge::crowd::Crowd =
        postcard::from_bytes(&postcard::to_stdvec(&crowd).unwrap()).unwrap();
    assert_eq!(serde_json::to_string(&again).unwrap(), json);
}
