//! What the sizes of voxels and scan cells cost.

use gridforge_benches::Scene;

use super::{BATCH, CROWD, TICK};
use crate::contenders::{Work, ours};
use crate::race::{Report, race};

pub fn sweep(report: &mut Report) -> anyhow::Result<()> {
    let (plane, volume) = (Scene::plane(CROWD), Scene::volume(CROWD));
    report.table(&["ns per occupant, by scan cell size", "1", "2", "4", "8", "16", "32", "64"]);
    for (scene_name, scene, radii) in
        [("plane", &plane, &[2.0, 8.0, 32.0][..]), ("volume", &volume, &[8.0])]
    {
        let scenes = [1, 2, 4, 8, 16, 32, 64]
            .map(|scan_cell_size| Scene { scan_cell_size, ..scene.clone() });
        for &radius in radii {
            for (kind, work) in [("tick", TICK), ("batch", BATCH)] {
                row(
                    report,
                    &format!("{kind}, {scene_name}, radius {radius}"),
                    &scenes,
                    Work { radius, ..work },
                )?;
            }
        }
    }
    report.table(&[
        "ns per occupant, by voxel size in cells 8 units wide",
        "0.125",
        "0.5",
        "1",
        "2",
        "8",
    ]);
    let scenes = [64, 16, 8, 4, 1].map(|voxels| Scene {
        voxel_size: 8.0 / voxels as f32,
        scan_cell_size: voxels,
        ..plane.clone()
    });
    row(report, "tick, plane, radius 8", &scenes, TICK)
}

fn row(report: &mut Report, name: &str, scenes: &[Scene], work: Work) -> anyhow::Result<()> {
    if report.wants(name) {
        let entrants = scenes.iter().map(|scene| ours(scene, work)).collect();
        let times = race(report, name, 5, CROWD, entrants, Vec::new())?;
        report.row(name, &times, &[]);
    }
    Ok(())
}
