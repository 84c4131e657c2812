//! Moving crowds, against the other crates.

use std::path::Path;

use anyhow::Context;
use gridforge::{Aabb, Vec3};
use gridforge_benches::Scene;

use super::{BATCH, CROWD, TICK};
use crate::contenders::{Change, Scans, Work, ours, peers};
use crate::race::{Report, race};

const HEADER: &[&str] = &[
    "ns per scan",
    "GridForge",
    "kiddo",
    "rstar",
    "flat_spatial",
    "counting sort",
    "fastest crate / ours",
];

fn compare(
    report: &mut Report,
    name: &str,
    rounds: usize,
    scene: impl FnOnce() -> Scene,
    work: Work,
) -> anyhow::Result<()> {
    if report.wants(name) {
        let scene = scene();
        let items = work.items(scene.positions.len());
        let times =
            race(report, name, rounds, items, vec![ours(&scene, work)], peers(&scene, work))?;
        let fastest = times[1..5].iter().copied().fold(f64::INFINITY, f64::min);
        report.row(
            name,
            &[times[0], times[1], times[2], times[3].min(times[4]), times[5]],
            &[fastest / times[0]],
        );
    }
    Ok(())
}

pub fn crowds(report: &mut Report) -> anyhow::Result<()> {
    report.table(HEADER);
    let plane = || Scene::plane(CROWD);
    for (kind, work) in [("tick", TICK), ("batch", BATCH)] {
        compare(report, &format!("{kind}, plane 100k"), 11, plane, work)?;
        compare(report, &format!("{kind}, volume 100k"), 3, || Scene::volume(CROWD), work)?;
        compare(report, &format!("{kind}, clustered 100k"), 5, || Scene::clustered(CROWD), work)?;
        compare(report, &format!("{kind}, tiled 100k"), 7, || Scene::tiled(CROWD), work)?;
        compare(report, &format!("{kind}, plane 1M"), 3, || Scene::plane(10 * CROWD), work)?;
    }
    compare(report, "pairs, plane 100k", 11, plane, Work { scans: Scans::Pairs, ..TICK })?;
    let few = Work { change: Change::MoveSome(100), scans: Scans::Each(100), ..TICK };
    compare(report, "1% move and scan, plane 100k", 51, plane, few)?;
    let in_pass = Work { change: Change::MoveFewInPass, ..few };
    compare(report, "1% move within update_all and scan, plane 100k", 51, plane, in_pass)?;
    let churn = Work { change: Change::Replace(10), ..few };
    compare(report, "a tenth replaced (ns each), plane 100k", 21, plane, churn)
}

pub fn cliffs(report: &mut Report) -> anyhow::Result<()> {
    report.table(HEADER);
    let (plane, some) =
        (|| Scene::plane(CROWD), |stride| Work { scans: Scans::Each(stride), ..TICK });
    let pile = || Scene {
        velocities: vec![Vec3::ZERO; CROWD],
        ..Scene::uniform(CROWD, Vec3::splat(0.999))
    };
    compare(report, "pile of 100k in one voxel, 100 scans", 5, pile, some(1000))?;
    compare(report, "radius 200, 1,000 scans", 5, plane, Work { radius: 200.0, ..some(100) })?;
    compare(report, "radius 0.25", 7, plane, Work { radius: 0.25, ..TICK })?;
    let coarse = || Scene { scan_cell_size: 64, ..plane() };
    compare(report, "radius 1 in scan cells of 64", 7, coarse, Work { radius: 1.0, ..TICK })?;
    let empty = || Scene::uniform(1000, Vec3::new(60_000.0, 0.0, 60_000.0));
    compare(report, "1,000 in 60,000 x 60,000, radius 8", 51, empty, TICK)?;
    compare(
        report,
        "1,000 in 60,000 x 60,000, radius 2,000",
        51,
        empty,
        Work { radius: 2000.0, ..TICK },
    )?;
    let rare = Work { scans: Scans::ForRareGroup(10), radius: 64.0, ..TICK };
    compare(report, "group of 0.1%, radius 64, 10,000 scans", 5, plane, rare)?;

    let Some(data) = std::env::var_os("GRIDFORGE_DATA") else { return Ok(()) };
    let room = room_scan(&Path::new(&data).join("points/room_scan1.xyz"))?;
    for (cells, voxel_size, scan_cell_size) in [("0.1", 0.05, 2), ("8 (the default)", 1.0, 8)] {
        for (kind, scans) in [("11,000 scans", Scans::Each(10)), ("batch", Scans::Batch)] {
            let scene = || Scene { voxel_size, scan_cell_size, ..room.clone() };
            compare(
                report,
                &format!("room scan, radius 0.05, cells of {cells}, {kind}"),
                1,
                scene,
                Work { scans, radius: 0.05, ..TICK },
            )?;
        }
    }
    Ok(())
}

/// Points as `x y z` rows with z up, standing still.
fn room_scan(path: &Path) -> anyhow::Result<Scene> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let numbers: Vec<f32> = text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let points: Vec<_> =
        numbers.chunks_exact(3).map(|row| Vec3::new(row[0], row[2], row[1])).collect();
    let corner = |pick| points.iter().copied().reduce(pick).context("the file has no points");
    let bounds = Aabb::new(corner(Vec3::min as fn(Vec3, Vec3) -> Vec3)?, corner(Vec3::max)?);
    Ok(Scene::new(points, bounds, 0.0))
}
