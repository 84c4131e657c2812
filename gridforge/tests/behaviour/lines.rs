use std::cmp::Ordering;
use std::collections::BTreeSet;

use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

/// A fraction with a positive denominator.
#[derive(Clone, Copy)]
struct Ratio(i64, i64);

impl Ratio {
    fn order(&self, other: &Self) -> Ordering {
        (self.0 * other.1).cmp(&(other.0 * self.1))
    }
}

/// When the line from `a` to `b`, in `1 / scale` voxels, first meets a voxel that it covers.
fn entry(a: [i64; 3], b: [i64; 3], scale: i64, voxel: [i64; 3]) -> Option<Ratio> {
    let (mut enter, mut leave) = (Ratio(0, 1), Ratio(1, 1));
    for axis in 0..3 {
        let (from, to) = (a[axis].div_euclid(scale), b[axis].div_euclid(scale));
        if voxel[axis] < from.min(to) || voxel[axis] > from.max(to) {
            return None;
        }
        let length = b[axis] - a[axis];
        if length != 0 {
            let mut times = [0, 1].map(|side| {
                Ratio(((voxel[axis] + side) * scale - a[axis]) * length.signum(), length.abs())
            });
            times.sort_by(Ratio::order);
            (enter, leave) = (
                std::cmp::max_by(enter, times[0], Ratio::order),
                std::cmp::min_by(leave, times[1], Ratio::order),
            );
        }
    }
    enter.order(&leave).is_le().then_some(enter)
}

#[rstest]
fn lines_agree_with_rational_arithmetic(
    #[values(12, 4, 1)] tile: i32,
    #[values(1, 2, 64)] scale: i64,
    #[values(false, true)] is_sparse: bool,
) {
    let (mut world, mut rng): (VoxelWorld, _) = (VoxelWorld::new(), fastrand::Rng::with_seed(8));
    let cube_of =
        |side: i32| (0..side.pow(3)).map(move |n| [n % side, n / side % side, n / side / side]);
    for place in cube_of(12 / tile) {
        let min = Vec3::from(place.map(|n| (n * tile - 6) as f32));
        let config = GridConfiguration::new(min, min + tile as f32);
        let voxels = cube_of(tile).filter(|at| at[0] < 4 && rng.bool()).map(VoxelIndex::from);
        world.add_grid(if is_sparse { config.with_sparse_voxels(voxels) } else { config }).unwrap();
    }
    let lattice = |voxel: Voxel| voxel.bounds().min.to_array().map(|v| v as i64);
    let voxels: Vec<_> = world.grids().flat_map(|grid| grid.voxels()).map(lattice).collect();
    for _ in 0..400 {
        // The world's own maximum faces, at 6, have a rule and a test of their own.
        let mut coordinate =
            || Some(rng.i64(-8 * scale..8 * scale)).filter(|&v| v != 6 * scale).unwrap_or(0);
        let a = [(); 3].map(|()| coordinate());
        let b = a.map(|same| if coordinate() > 5 * scale { same } else { coordinate() });
        let [from, to] = [a, b].map(|end| end.map(|v| v as f32 / scale as f32));
        let line: Vec<_> = world
            .trace()
            .line(from, to)
            .map(|voxel| lattice(*world.voxel(voxel).unwrap()))
            .collect();
        let expected: BTreeSet<_> =
            voxels.iter().copied().filter(|&voxel| entry(a, b, scale, voxel).is_some()).collect();
        assert_eq!(
            (line.len(), &line.iter().copied().collect()),
            (expected.len(), &expected),
            "{from:?} to {to:?}"
        );
        assert!(
            line.iter()
                .map(|&voxel| entry(a, b, scale, voxel).unwrap())
                .is_sorted_by(|a, b| a.order(b).is_le())
        );
        assert_eq!(world.trace().line(to, from).count(), line.len());
        if let (Some(end), Some(&last)) = (world.locate(to), line.last()) {
            assert_eq!(lattice(*world.voxel(end).unwrap()), last, "{from:?} to {to:?}");
        }
    }
}

fn flat_line(world: &VoxelWorld, from: Vec3, to: Vec3) -> Vec<(i32, i32)> {
    world.trace().line(from, to).map(|voxel| (voxel.index().x, voxel.index().z)).collect()
}

#[test]
fn a_lopsided_line_comes_back_the_way_it_went() {
    let (world, _) = cube(&[]);
    assert_eq!(flat_line(&world, at(0.5, 0.5), at(2.5, 1.5)), [(0, 0), (1, 0), (1, 1), (2, 1)]);
    assert_eq!(flat_line(&world, at(2.5, 1.5), at(0.5, 0.5)), [(2, 1), (1, 1), (1, 0), (0, 0)]);
}

#[rstest]
fn a_line_from_far_away_is_as_exact(#[values(1e9, 1e30, f32::MAX)] far: f32) {
    let (world, _) = cube(&[]);
    assert!(flat_line(&world, at(-far, 2.5), at(far, 2.5)).into_iter().eq((0..16).map(|x| (x, 2))));
    assert_eq!(flat_line(&world, at(far, far), at(-far, -far)).len(), 16 + 2 * 15);
}

#[rstest]
fn a_line_that_barely_leans_over_a_vast_length_is_the_same_reversed(
    #[values(1e9, 1e19, 1e30)] far: f32,
    #[values(0.0, 4.0, 4.5)] z: f32,
    #[values(false, true)] is_hex: bool,
) {
    let config = if is_hex {
        GridConfiguration::hex([0.0; 3], HexLayout::flat(1.0), [8, 2, 8])
    } else {
        cube_config()
    };
    let (world, _) = world_of::<Occupant>(config);
    let ends = [
        (at(3.0, z), at(0.35, -far)),
        (at(3.0, z), Vec3::new(9.0, 7.0, far)),
        (Vec3::new(-3.0, 2.0, z), at(far, 7.0)),
    ];
    for (near, far) in ends {
        let [there, back] = [(near, far), (far, near)]
            .map(|(a, b)| world.trace().line(a, b).collect::<BTreeSet<_>>());
        assert!(there == back && world.locate(near).is_none_or(|end| there.contains(&end)));
    }
}

#[test]
fn a_line_in_a_maximum_face_is_in_whichever_grid_holds_it() {
    let (mut world, lower) = cube(&[]);
    let upper = world.add_grid(GridConfiguration::new([16.0, 0.0, 4.0], [20.0, 1.0, 8.0])).unwrap();
    let expected = (0..16)
        .map(|z| if (4..8).contains(&z) { voxel(upper, 0, z - 4) } else { voxel(lower, 15, z) });
    assert!(world.trace().line(at(16.0, 0.5), at(16.0, 15.5)).eq(expected));
}

#[rstest]
fn a_line_of_no_length_is_its_one_voxel(
    #[values(cube_config(), GridConfiguration::hex([0.0; 3], HexLayout::pointy(1.0), [4; 3]))]
    config: GridConfiguration,
) {
    let (world, grid) = world_of::<Occupant>(config);
    for point in
        world.voxels(grid).take(64).flat_map(|voxel| voxel.corners().chain([voxel.center()]))
    {
        assert!(world.trace().line(point, point).eq(world.locate(point)));
    }
}

#[test]
fn sight_stops_at_a_diagonal_wall_and_at_its_ends_but_not_at_the_floor() {
    let (mut world, grid) = cube(&[]);
    for (x, z) in [(1, 0), (0, 1)] {
        world.add_obstacle(voxel(grid, x, z), ROCK).unwrap();
    }
    for (a, b, is_clear) in [
        (at(0.5, 0.5), at(1.5, 1.5), false),
        (at(0.5, 0.5), at(1.0, 1.0), false),
        (at(1.5, 0.5), at(5.5, 0.5), false),
        (Vec3::new(0.5, 1.0, 0.5), Vec3::new(5.5, 1.0, 0.5), true),
        (at(-5.0, -5.0), at(-5.0, 50.0), true),
    ] {
        assert_eq!(
            [world.trace().line_of_sight(a, b), world.trace().line_of_sight(b, a)],
            [is_clear; 2]
        );
    }
}

#[test]
fn sight_between_voxels_is_stopped_by_either_flank_anywhere_but_not_by_its_ends() {
    let hexes = |layout| GridConfiguration::hex([700.3, 0.0, -90.0], layout, [16, 1, 16]);
    let boxes = GridConfiguration::new([0.0; 3], [11.2, 0.0, 1.6]).with_voxel_size([0.7, 1.0, 0.1]);
    for config in [hexes(HexLayout::pointy(1.0)), hexes(HexLayout::flat(0.3)), boxes] {
        let (mut world, grid) = world_of::<Occupant>(config);
        for (x, z) in (0..14).flat_map(|x| (0..14).map(move |z| (x, z))) {
            let (from, to) = (voxel(grid, x, z), voxel(grid, x + 1, z + 1));
            for (dx, dz, is_clear) in [(1, 0, false), (0, 1, false), (1, 1, true), (2, 0, true)] {
                let wall = voxel(grid, x + dx, z + dz);
                world.add_obstacle(wall, ROCK).unwrap();
                let sight =
                    [(from, to), (to, from)].map(|(a, b)| world.trace().sight_between(a, b));
                assert_eq!(sight, [is_clear; 2], "from {from} with a wall at {wall}");
                world.remove_obstacle(wall, ROCK);
            }
        }
        assert!(!world.trace().sight_between(voxel(grid, 0, 0), voxel(grid, -1, 0)));
    }
}

#[test]
fn a_ray_through_a_corner_meets_it_at_any_range() {
    let (mut world, grid) = cube(&[]);
    for (x, z) in (0..12).flat_map(|x| (0..12).map(move |z| (x, z))) {
        for wall in [voxel(grid, x + 1, z), voxel(grid, x, z + 1)] {
            world.add_obstacle(wall, ROCK).unwrap();
            for range in [0.8, 3.3, 1e9, f32::INFINITY] {
                let hit = world.trace().raycast(
                    at(x as f32 + 0.5, z as f32 + 0.5),
                    [3.0, 0.0, 3.0],
                    range,
                );
                assert_eq!(hit.map(|hit| hit.voxel), Some(wall), "range {range}");
            }
            world.remove_obstacle(wall, ROCK);
        }
    }
}

#[test]
fn a_ray_reports_the_distance_point_and_face() {
    let (mut world, grid) = cube(&[]);
    world.add_obstacle(voxel(grid, 4, 3), ROCK).unwrap();
    let cast = |origin, direction: [f32; 3], range| {
        world
            .trace()
            .raycast(origin, direction, range)
            .map(|hit| (hit.distance, hit.point, hit.normal))
    };
    assert_eq!(
        cast(at(0.0, 0.5), [4.0, 0.0, 3.0], f32::INFINITY),
        Some((5.0, at(4.0, 3.5), Vec3::NEG_X))
    );
    assert_eq!(
        cast(Vec3::new(4.5, 99.0, 3.5), [0.0, -0.1, 0.0], 98.5),
        Some((98.0, Vec3::new(4.5, 1.0, 3.5), Vec3::Y))
    );
    assert_eq!(cast(at(4.5, 3.5), [1.0; 3], 0.0), Some((0.0, at(4.5, 3.5), Vec3::ZERO)));
    assert_eq!(
        [cast(at(0.0, 0.5), [4.0, 0.0, 3.0], 4.9), cast(at(4.5, 3.5), [0.0; 3], 9.0)],
        [None; 2]
    );

    let (mut hexes, grid) =
        world_of::<Occupant>(GridConfiguration::hex([0.0; 3], HexLayout::pointy(1.0), [4, 1, 4]));
    hexes.add_obstacle(voxel(grid, 0, 2), ROCK).unwrap();
    let toward = Vec3::new(0.5, 0.0, 0.75f32.sqrt());
    let hit = hexes.trace().raycast(at(0.0, 0.0), toward, f32::INFINITY).unwrap();
    assert!(
        (hit.distance - 1.5 * 3f32.sqrt()).abs() < 1e-5 && hit.normal.abs_diff_eq(-toward, 1e-6)
    );
}

/// A track runs ahead of the others and jumps over empty space, which must neither lose a voxel nor
/// put one out of order.
#[rstest]
fn lines_over_scattered_grids_of_several_lattices_agree_with_clipping_every_voxel(
    #[values(12.0, 60.0)] pitch: f32,
    #[values(1, 3)] lattices: usize,
) {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut world: VoxelWorld = VoxelWorld::new();
    for nth in (0..25).filter(|nth| nth % 7 != 3) {
        let corner = Vec3::new((nth % 5) as f32, 0.0, (nth / 5) as f32) * pitch;
        let size = [1.0, 0.5, 3.0][rng.usize(..lattices)];
        let mut config = GridConfiguration::new(corner, corner + Vec3::new(12.0, 0.0, 12.0))
            .with_voxel_size([size, 1.0, size]);
        if nth % 4 == 0 {
            let side = (12.0 / size) as i32;
            config = config.with_sparse_voxels((0..side).map(|x| VoxelIndex::new(x, 0, x / 2)));
        }
        world.add_grid(config).unwrap();
    }
    let voxels = world.grids().flat_map(|grid| grid.voxels());
    let voxels: Vec<_> = voxels.map(|voxel| (voxel.world_index(), voxel.bounds())).collect();
    let walls: Vec<_> = voxels.iter().map(|it| it.0).filter(|_| rng.u8(..50) == 0).collect();
    for &wall in &walls {
        world.add_obstacle(wall, ObstacleToken::new(1)).unwrap();
    }

    for _ in 0..200 {
        let [from, to] = [(); 2].map(|()| {
            (Vec3::new(rng.f32(), 0.0, rng.f32()) * 7.0 - 1.0).with_y(0.0) * pitch + Vec3::Y * 0.5
        });
        let entry = |bounds: Aabb| {
            let [low, high] = [bounds.min, bounds.max].map(|planes| {
                (planes.as_dvec3() - from.as_dvec3()) / (to.as_dvec3() - from.as_dvec3())
            });
            let enter = low.min(high).max_element().max(0.0);
            (enter <= low.max(high).min_element().min(1.0)).then_some(enter)
        };
        let mut met: Vec<_> =
            voxels.iter().filter_map(|&(voxel, bounds)| Some((entry(bounds)?, voxel))).collect();
        met.sort_by(|a, b| a.0.total_cmp(&b.0));
        let expected: Vec<_> = met.into_iter().map(|(_, voxel)| voxel).collect();

        let trace = world.trace();
        assert!(trace.line(from, to).eq(expected.iter().copied()), "{from} to {to}");
        let mut folded = Vec::new();
        trace.line(from, to).for_each(|voxel| folded.push(voxel));
        assert_eq!(folded, expected, "{from} to {to}");
        let wall = expected.into_iter().find(|voxel| walls.contains(voxel));
        assert_eq!(trace.line_of_sight(from, to), wall.is_none(), "{from} to {to}");
        let hit = trace.raycast(from, to - from, from.distance(to));
        assert_eq!(hit.map(|hit| hit.voxel), wall, "{from} to {to}");
    }
}
