//! Single look-ups, each against the best simple alternative.

use std::num::NonZero;

use gridforge::prelude::*;
use gridforge_benches::Scene;
use hashbrown::HashMap;

use super::CROWD;
use crate::contenders::KdTree;
use crate::race::{Answer, Report, duel};

pub fn lookups(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns per query", "GridForge", "other", "other / ours"]);
    nearest(report, "plane 100k", || Scene::plane(CROWD))?;
    nearest(report, "clustered 100k", || Scene::clustered(CROWD))?;
    nearest(report, "1,000 in 60,000 x 60,000", || {
        Scene::uniform(1000, Vec3::new(60_000.0, 0.0, 60_000.0))
    })?;
    #[cfg(feature = "since_0_2")]
    nearest_of_each(report)?;
    voxel_scans(report)?;
    partitions(report)?;
    #[cfg(feature = "since_0_2")]
    filled_partitions(report)?;
    [16.0, 64.0, 512.0].into_iter().try_for_each(|length| lines(report, length))
}

/// Compares distances, since kiddo breaks ties in its own way.
fn nearest(report: &mut Report, scene_name: &str, scene: fn() -> Scene) -> anyhow::Result<()> {
    let name = format!("8 nearest, {scene_name}; prebuilt kiddo");
    let Some(scene) = report.wants(&name).then(scene) else { return Ok(()) };
    let (world, tree, mut found) = (scene.world(), KdTree::<2>::new(&scene.positions), Vec::new());
    let record = |answer: &mut Answer, id: u64, distance: f32| {
        std::hint::black_box(id);
        answer.add(distance.to_bits().into());
    };
    let ours = || {
        let mut answer = Answer::default();
        for &center in &scene.positions {
            world.scan_radius(center, f32::INFINITY).k_nearest_into(8, &mut found);
            found.iter().for_each(|it| record(&mut answer, it.id.get(), it.distance_squared));
        }
        answer
    };
    let theirs = || {
        let (mut answer, k) = (Answer::default(), NonZero::new(8).unwrap());
        scene.positions.iter().for_each(|&center| {
            tree.nearest(center, k, |id, distance| record(&mut answer, id, distance));
        });
        answer
    };
    duel(report, &name, scene.positions.len(), ours, theirs)
}

/// kiddo is asked in the order of the batch, and for one more, since it finds the asker too.
#[cfg(feature = "since_0_2")]
fn nearest_of_each(report: &mut Report) -> anyhow::Result<()> {
    let name = "10 nearest of each in a batch, plane 100k; prebuilt kiddo";
    let Some(scene) = report.wants(name).then(|| Scene::plane(CROWD)) else { return Ok(()) };
    let (world, tree, mut centers) =
        (scene.world(), KdTree::<2>::new(&scene.positions), Vec::new());
    world.neighborhoods(0.0).for_each(|me, _| centers.push(me.position()));
    let ours = || {
        let mut answer = Answer::default();
        world.neighborhoods(f32::INFINITY).k_nearest(10).for_each(|me, hits| {
            [me].into_iter()
                .chain(hits)
                .for_each(|hit| answer.add(hit.distance_squared().to_bits().into()));
        });
        answer
    };
    let theirs = || {
        let (mut answer, k) = (Answer::default(), NonZero::new(11).unwrap());
        for &center in &centers {
            tree.nearest(center, k, |_, distance| answer.add(distance.to_bits().into()));
        }
        answer
    };
    duel(report, name, CROWD, ours, theirs)
}

fn voxel_scans(report: &mut Report) -> anyhow::Result<()> {
    let name = "scan_voxel of occupied voxels; hash map of lists";
    let Some(scene) = report.wants(name).then(|| Scene::plane(CROWD)) else { return Ok(()) };
    let (world, mut map) = (scene.world(), HashMap::<_, Vec<u64>>::new());
    let homes: Vec<_> =
        scene.positions.iter().filter_map(|&position| world.locate(position)).collect();
    (0..).zip(&homes).for_each(|(id, &home)| map.entry(home).or_default().push(id));
    let mut homes = homes;
    fastrand::Rng::with_seed(4).shuffle(&mut homes);
    let ours = || {
        let mut answer = Answer::default();
        homes
            .iter()
            .for_each(|&voxel| world.scan_voxel(voxel).for_each(|hit| answer.add(hit.id().get())));
        answer
    };
    let theirs = || Answer::of(homes.iter().filter_map(|voxel| map.get(voxel)).flatten().copied());
    duel(report, name, CROWD, ours, theirs)
}

#[derive(Clone, Copy)]
struct Cost(u8);

impl VoxelPartition for Cost {}

fn square(side: f32) -> anyhow::Result<(VoxelWorld, GridId)> {
    let mut world = VoxelWorld::new();
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [side, 0.0, side]))?;
    Ok((world, grid))
}

fn partitions(report: &mut Report) -> anyhow::Result<()> {
    const NAME: &str = "partition view, 1000 x 1000; hash map";
    if !report.wants(NAME) {
        return Ok(());
    }
    let ((mut world, grid), mut rng) = (square(1000.0)?, fastrand::Rng::with_seed(5));
    let mut voxels: Vec<_> = world.voxels(grid).map(|voxel| voxel.world_index()).collect();
    let map: HashMap<_, _> = voxels.iter().map(|voxel| (voxel.index(), Cost(rng.u8(..)))).collect();
    voxels.iter().try_for_each(|&voxel| world.add_partition(voxel, map[&voxel.index()]))?;
    rng.shuffle(&mut voxels);
    let view = world.partition_view::<Cost>();
    let ours =
        || Answer::of(voxels.iter().filter_map(|&voxel| view.get(voxel)).map(|cost| cost.0.into()));
    let theirs = || {
        Answer::of(
            voxels.iter().filter_map(|voxel| map.get(&voxel.index())).map(|cost| cost.0.into()),
        )
    };
    duel(report, NAME, voxels.len(), ours, theirs)
}

#[cfg(feature = "since_0_2")]
fn filled_partitions(report: &mut Report) -> anyhow::Result<()> {
    const ONE: &str = "filled partition view, 1000 x 1000; array";
    const ALL: &str = "filled partition slice, 1000 x 1000; array";
    if !report.wants(ONE) && !report.wants(ALL) {
        return Ok(());
    }
    let ((mut world, grid), mut rng) = (square(1000.0)?, fastrand::Rng::with_seed(5));
    let array: Vec<_> = (0..1_000_000).map(|_| Cost(rng.u8(..))).collect();
    let read = |index: VoxelIndex| array[(index.x + 1000 * index.z) as usize];
    world.fill_partition(grid, read)?;
    let mut voxels: Vec<_> = world.voxels(grid).map(|voxel| voxel.world_index()).collect();
    rng.shuffle(&mut voxels);
    let view = world.partition_view::<Cost>();
    let ours =
        || Answer::of(voxels.iter().filter_map(|&voxel| view.get(voxel)).map(|cost| cost.0.into()));
    let theirs = || Answer::of(voxels.iter().map(|voxel| read(voxel.index()).0.into()));
    duel(report, ONE, voxels.len(), ours, theirs)?;

    let all = |costs: &[Cost]| Answer::of(costs.iter().map(|cost| cost.0.into()));
    duel(report, ALL, array.len(), || all(view.as_slice(grid).unwrap_or(&[])), || all(&array))
}

fn lines(report: &mut Report, length: f32) -> anyhow::Result<()> {
    const SIDE: usize = 1024;
    let ((world, _), mut rng) = (square(SIDE as f32)?, fastrand::Rng::with_seed(6));
    let mut segment = || {
        let [x, z, angle] = [(); 3].map(|()| rng.f32());
        let half = Vec3::new((angle * 6.3).cos(), 0.0, (angle * 6.3).sin()) * length / 2.0;
        let middle = Vec3::new(x, 0.0, z) * (SIDE as f32 - length - 2.0) + (length / 2.0 + 1.0);
        [middle - half, middle + half].map(|end| end.with_y(0.5))
    };
    let segments: Vec<_> = (0..10_000).map(|_| segment()).collect();
    let walls = vec![0u8; SIDE * SIDE];
    let number = |index: VoxelIndex| index.x as usize + SIDE * index.z as usize;
    let read = |answer: &mut Answer, index| {
        answer.add(number(index) as u64 + u64::from(walls[number(index)]));
    };
    let ours = || {
        let mut answer = Answer::default();
        for &[from, to] in &segments {
            for voxel in world.trace().line(from, to) {
                read(&mut answer, voxel.index());
            }
        }
        answer
    };
    let theirs = || {
        let mut answer = Answer::default();
        segments.iter().for_each(|&[from, to]| {
            _ = plain_walk(from, to, |index| {
                read(&mut answer, index);
                true
            });
        });
        answer
    };
    duel(
        report,
        &format!("line of length {length}; plain voxel walk"),
        segments.len(),
        ours,
        theirs,
    )
}

/// Amanatides and Woo's walk over unit voxels, with no care for ties or bounds. It goes on
/// while `visit` agrees, and returns whether that was to the end.
#[inline]
pub(super) fn plain_walk(from: Vec3, to: Vec3, mut visit: impl FnMut(VoxelIndex) -> bool) -> bool {
    let (mut at, end) = (from.as_ivec3(), to.as_ivec3());
    let (step, period) = ((end - at).signum(), (to.as_dvec3() - from.as_dvec3()).recip());
    let ahead =
        ((at + step.max(gridforge::glam::IVec3::ZERO)).as_dvec3() - from.as_dvec3()) * period;
    let [mut x, mut y, mut z] =
        [0, 1, 2].map(|axis| if step[axis] == 0 { f64::INFINITY } else { ahead[axis] });
    visit(at.into())
        && (0..(end - at).abs().element_sum()).all(|_| {
            if x < y && x < z {
                (at.x, x) = (at.x + step.x, x + period.x.abs());
            } else if z < y {
                (at.z, z) = (at.z + step.z, z + period.z.abs());
            } else {
                (at.y, y) = (at.y + step.y, y + period.y.abs());
            }
            visit(at.into())
        })
}
