//! Criterion benchmarks of GridForge alone, for tracking one operation while tuning it.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use gridforge::prelude::*;
use gridforge::shape::Cone;
use gridforge_benches::{Scene, Walkers};

fn crowds(criterion: &mut Criterion) {
    let scenes = [
        ("plane", Scene::plane as fn(_) -> _),
        ("tiled", Scene::tiled),
        ("volume", Scene::volume),
        ("clustered", Scene::clustered),
    ];
    for (name, scene) in scenes {
        let (scene, mut group) = (scene(100_000), criterion.benchmark_group(name));
        let (world, mut nearest) = (scene.world(), Vec::new());
        let mut points = scene.positions.iter().copied().cycle();
        let mut point = || points.next().unwrap();
        let touch = |hit: Hit<_>| {
            black_box(hit.id());
        };
        group.bench_function("locate", |b| b.iter(|| world.locate(point())));
        group.bench_function("scan_radius", |b| {
            b.iter(|| world.scan_radius(point(), 8.0).for_each(touch));
        });
        group.bench_function("scan cone", |b| {
            b.iter(|| world.scan(Cone::new(point(), Vec3::X, 16.0, 0.5)).for_each(touch));
        });
        group.bench_function("8 nearest", |b| {
            b.iter(|| world.scan_radius(point(), f32::INFINITY).k_nearest_into(8, &mut nearest));
        });
        group.bench_function("line", |b| b.iter(|| world.trace().line(point(), point()).count()));
        group.sample_size(20);
        group.bench_function("neighborhoods", |b| {
            b.iter(|| world.neighborhoods(8.0).for_each(|_, hits| hits.for_each(touch)));
        });
        group
            .bench_function("pairs", |b| b.iter(|| world.pairs(8.0).for_each(|_, hit| touch(hit))));
        group.bench_function("update_all", |b| {
            b.iter_batched_ref(
                || world.clone(),
                |world| scene.advance(world),
                criterion::BatchSize::PerIteration,
            );
        });
    }
}

fn state(criterion: &mut Criterion) {
    let (world, schema, mut bytes) =
        (Scene::plane(100_000).world(), SnapshotSchema::new(), Vec::new());
    world.save(&schema, &mut bytes).unwrap();
    let (mut copy, mut group) = (world.clone(), criterion.benchmark_group("state"));
    group.sample_size(20);
    group.bench_function("checksum", |b| b.iter(|| world.checksum()));
    group.bench_function("clone_from", |b| b.iter(|| copy.clone_from(&world)));
    group.bench_function("save", |b| b.iter(|| world.save(&schema, std::io::sink()).unwrap()));
    group.bench_function("load", |b| b.iter(|| Walkers::load(&schema, &bytes[..]).unwrap()));
}

criterion_group!(benches, crowds, state);
criterion_main!(benches);
