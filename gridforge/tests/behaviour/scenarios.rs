//! Replays operations whose results were recorded from the C# GridForge 8.0.0.

use std::collections::HashMap;
use std::path::PathBuf;

use gridforge::prelude::*;
use serde_json::{Value, json};

use crate::support::ids;

#[derive(Clone)]
struct Kind<const NAME: char>;

impl<const NAME: char> VoxelPartition for Kind<NAME> {}

#[derive(Default)]
struct Replay {
    world: VoxelWorld<Box<dyn VoxelOccupant>>,
    grids: HashMap<String, GridId>,
}

fn get<T: serde::de::DeserializeOwned>(line: &Value, field: &str) -> T {
    serde_json::from_value(line[field].clone()).unwrap()
}

fn configuration(line: &Value) -> GridConfiguration {
    let min: [f32; 3] = get(line, "min");
    let config =
        match line["hex"].as_str() {
            Some(kind) => {
                let layout = if kind == "pointy" { HexLayout::pointy } else { HexLayout::flat };
                GridConfiguration::hex(
                    min,
                    layout(get(line, "radius")).with_layer_height(get(line, "layer_height")),
                    get(line, "cells"),
                )
            }
            None => GridConfiguration::new(min, get::<[f32; 3]>(line, "max"))
                .with_voxel_size(get::<[f32; 3]>(line, "voxel_size")),
        };
    let config = config.with_scan_cell_size(get(line, "scan_cell_size"));
    match get::<Option<Vec<[i32; 3]>>>(line, "sparse") {
        Some(voxels) => config.with_sparse_voxels(voxels.into_iter().map(VoxelIndex::from)),
        None => config,
    }
}

impl Replay {
    fn apply(&mut self, line: &Value) -> Value {
        let world = &mut self.world;
        let position = get::<Option<[f32; 3]>>(line, "position").map_or(Vec3::NAN, Vec3::from);
        let (here, id) = (world.locate(position), line["id"].as_u64().unwrap_or(0));
        let token = ObstacleToken::new(line["token"].as_u64().unwrap_or(0));
        match line["op"].as_str().unwrap() {
            "add_grid" => json!(world.add_grid(configuration(line)).map(|grid| self.grids.insert(get(line, "name"), grid)).is_ok()),
            "remove_grid" => json!(world.remove_grid(self.grids[&get::<String>(line, "name")]).is_some()),
            "locate" => json!(here.map(|here| self.describe(here, &line["expect"]["center"]))),
            "register" => {
                let base = Occupant::new(id, position).with_group(get(line, "group"));
                let occupant: Box<dyn VoxelOccupant> =
                    if line["kind"] == "A" { Box::new(base.with_data(Kind::<'A'>)) } else { Box::new(base.with_data(Kind::<'B'>)) };
                json!(world.register(occupant).is_ok())
            }
            "deregister" => json!(world.deregister(id).is_some()),
            "move" => json!(world.move_to(id, position).is_ok()),
            "add_obstacle" => json!(here.is_some_and(|here| world.add_obstacle(here, token).unwrap())),
            "remove_obstacle" => json!(here.is_some_and(|here| world.remove_obstacle(here, token))),
            "voxel" => json!(here.and_then(|here| world.voxel(here)).map(|it| {
                json!({"occupant_count": it.occupant_count(), "obstacle_count": it.obstacle_count(), "blocked": it.is_blocked()})
            })),
            "scan" => {
                let groups = get::<Option<Vec<u8>>>(line, "groups").unwrap_or_else(|| (0..=255).collect());
                let scan = world.scan_radius(get::<[f32; 3]>(line, "center"), get(line, "radius")).groups(groups);
                json!(match line["kind"].as_str() {
                    Some("A") => ids(scan.of_type::<Occupant<Kind<'A'>>>()),
                    Some(_) => ids(scan.of_type::<Occupant<Kind<'B'>>>()),
                    None => ids(scan),
                })
            }
            "active_cells" => json!(world.active_scan_cells(self.grids[&get::<String>(line, "grid")]).count()),
            op => json!(here.is_some_and(|here| match line["type"].as_str().unwrap() {
                "P" => self.partition::<'P'>(op, here),
                "Q" => self.partition::<'Q'>(op, here),
                _ => self.partition::<'R'>(op, here),
            })),
        }
    }

    fn partition<const NAME: char>(&mut self, op: &str, here: WorldVoxelIndex) -> bool {
        match op {
            "attach" => self.world.add_partition(here, Kind::<NAME>).is_ok(),
            "detach" => self.world.remove_partition::<Kind<NAME>>(here).is_some(),
            "has" => self.world.partition::<Kind<NAME>>(here).is_some(),
            other => panic!("unknown operation {other}"),
        }
    }

    /// A recorded hex centre is rounded, and on the floor of its layer.
    fn describe(&self, here: WorldVoxelIndex, center: &Value) -> Value {
        let name = self.grids.iter().find(|(_, grid)| **grid == here.grid()).unwrap().0;
        let mut answer = json!({"grid": name, "index": <[i32; 3]>::from(here.index())});
        if let Ok(recorded) = serde_json::from_value::<[f32; 3]>(center.clone()) {
            let voxel = self.world.voxel(here).unwrap();
            assert!(
                voxel.center().with_y(voxel.bounds().min.y).abs_diff_eq(recorded.into(), 0.001)
            );
            answer["center"] = center.clone();
        }
        answer
    }
}

#[test]
#[ignore = "needs GRIDFORGE_DATA"]
fn all_twelve_scenarios_replay_with_no_difference() {
    let folder = PathBuf::from(std::env::var_os("GRIDFORGE_DATA").expect("GRIDFORGE_DATA is set"))
        .join("scenarios");
    let mut operations = 0;
    for file in 1..=12 {
        let mut replay = Replay::default();
        for (number, line) in std::fs::read_to_string(folder.join(format!("open-{file:02}.jsonl")))
            .unwrap()
            .lines()
            .enumerate()
        {
            let line: Value = serde_json::from_str(line).unwrap();
            assert_eq!(replay.apply(&line), line["expect"], "file {file}, line {}", number + 1);
            operations += 1;
        }
    }
    assert_eq!(operations, 7379);
}
