//! Saving and loading.

use gridforge::prelude::*;
use gridforge_benches::Scene;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::CROWD;
use crate::race::{Answer, Entrant, Report, race};

#[derive(Clone, Serialize, Deserialize)]
struct Block(u8);

impl VoxelPartition for Block {}

pub fn snapshots(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["per item", "ns to save", "ns to load", "bytes"]);
    row(report, "snapshot of 100k occupants", CROWD, || Scene::plane(CROWD).world())?;
    row(report, "snapshot of 256 x 64 x 256 voxels, a byte each, half blocked", 1 << 22, || {
        let (mut world, mut rng): (VoxelWorld, _) =
            (VoxelWorld::new(), fastrand::Rng::with_seed(1));
        let config = GridConfiguration::new([0.0; 3], [256.0, 64.0, 256.0]);
        let grid = world.add_grid(config).expect("the grid is valid");
        for nth in 0..1 << 22 {
            let index = VoxelIndex::new(nth % 256, nth / 256 % 64, nth / (256 * 64));
            let voxel = WorldVoxelIndex::new(grid, index);
            assert!(world.add_partition(voxel, Block(rng.u8(..))).is_ok());
            assert!(index.y >= 32 || world.add_obstacle(voxel, ObstacleToken::new(1)).is_ok());
        }
        world
    })
}

fn row<O: VoxelOccupant + Serialize + DeserializeOwned>(
    report: &mut Report,
    name: &str,
    items: usize,
    world: impl FnOnce() -> VoxelWorld<O>,
) -> anyhow::Result<()> {
    if report.wants(name) {
        let (world, schema) = (world(), SnapshotSchema::new().partition::<Block>("block"));
        let save = || {
            let mut bytes = Vec::new();
            world.save(&schema, &mut bytes).map(|()| bytes).expect("the world saves")
        };
        let load =
            |bytes: &[u8]| VoxelWorld::<O>::load(&schema, bytes).expect("the snapshot loads");
        let (bytes, answer) =
            (save(), |it: &VoxelWorld<O>| Answer::of([it.checksum()].into_iter()));
        let entrants: Vec<Entrant> = vec![
            Box::new(|_, clock| {
                clock.time(save);
                answer(&world)
            }),
            Box::new(|_, clock| answer(&clock.time(|| load(&bytes)))),
        ];
        let times = race(report, name, 7, items, entrants, Vec::new())?;
        report.row(name, &times, &[bytes.len() as f64 / items as f64]);
    }
    Ok(())
}
