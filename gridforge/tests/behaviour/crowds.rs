//! Crowds that grow, gather, pile up, scatter and die out, so that the index goes through all of its
//! shapes.

use fastrand::Rng;
use gridforge::gridforge_scan::internal::ManagerTesting;
use gridforge::prelude::*;
use rstest::rstest;

use crate::support::*;

fn flat(cell: u32) -> Vec<GridConfiguration> {
    vec![GridConfiguration::new([-90.0, 0.0, -70.0], [110.0, 0.0, 95.0]).with_scan_cell_size(cell)]
}

fn chunks() -> Vec<GridConfiguration> {
    let corner = |nth: i32| Vec3::new((nth % 4 - 2) as f32, 0.0, (nth / 4 - 2) as f32) * 32.0;
    (0..16)
        .map(|nth| GridConfiguration::new(corner(nth), corner(nth) + Vec3::new(32.0, 2.0, 32.0)))
        .collect()
}

fn sparse() -> Vec<GridConfiguration> {
    let kept =
        (0..3600).filter(|nth| nth % 7 != 0).map(|nth| VoxelIndex::new(nth % 60, 0, nth / 60));
    vec![GridConfiguration::new([0.0; 3], [60.0, 0.0, 60.0]).with_sparse_voxels(kept)]
}

fn far() -> Vec<GridConfiguration> {
    let corner = Vec3::new(690_000.0, 0.0, -700_000.0);
    vec![
        GridConfiguration::new(corner, corner + Vec3::new(210.0, 0.0, 140.0))
            .with_voxel_size([0.7; 3]),
    ]
}

struct Herd {
    world: VoxelWorld,
    rng: Rng,
    bounds: Aabb,
    /// Whether everyone is given one height, which the index then need not read.
    is_level: bool,
    next_id: u64,
}

impl Herd {
    fn new(configs: &[GridConfiguration], seed: u64) -> Self {
        let mut world = VoxelWorld::with_identity(1);
        configs.iter().for_each(|config| assert!(world.add_grid(config.clone()).is_ok()));
        let bounds = world.grids().map(|grid| grid.bounds());
        let bounds = bounds.reduce(|a, b| Aabb::new(a.min.min(b.min), a.max.max(b.max))).unwrap();
        Self { world, rng: Rng::with_seed(seed), bounds, is_level: true, next_id: 0 }
    }

    /// Sometimes on a lattice plane, or one float to either side.
    fn point(&mut self) -> Vec3 {
        let Self { rng, bounds, .. } = self;
        let point = bounds.min + bounds.size() * Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let point = point.map(|v| {
            let plane = (v / 8.0).round() * 8.0;
            [plane, plane.next_up(), plane.next_down()]
                .get(v.to_bits() as usize % 20)
                .copied()
                .unwrap_or(v)
        });
        if self.is_level { point.with_y(bounds.min.y) } else { point }
    }

    fn step(&mut self, step: usize) {
        let (focus, pull) = (self.point(), [0.0, 0.7, 0.97, 0.9999, 1.0][self.rng.usize(..5)]);
        let share = self.rng.u64(1..4);
        let count = self.world.occupants().len().max(700);
        let goals: Vec<_> = (0..count).map(|_| self.point()).collect();
        let mut goals = goals.into_iter().map(|goal| goal.lerp(focus, pull));
        match step % 4 {
            0 if step < 16 => {
                for position in goals.take(self.rng.usize(..700)) {
                    let id = self.next_id | u64::from(step == 8) << 40;
                    self.next_id += 1;
                    let group = if id.is_multiple_of(50) { 33 } else { id as u8 % 2 };
                    // Those in a gap or a full voxel are refused.
                    let _ = self.world.register(Occupant::new(id, position).with_group(group));
                }
            }
            0 => self.world.retain(|_| self.rng.u64(..4) < share),
            1 => drop(self.world.update_all(|it| {
                if it.id().get() % share == 0 {
                    it.position = goals.next().unwrap();
                }
            })),
            2 => drop(
                self.world
                    .update_all(|it| it.position = it.position.lerp(goals.next().unwrap(), 0.01)),
            ),
            _ => {
                for position in goals.take(200) {
                    let id = self.rng.u64(..=self.next_id);
                    match (self.rng.u8(..4), self.world.locate(position)) {
                        (0, _) => _ = self.world.deregister(id),
                        (1, Some(voxel)) => _ = self.world.add_to_voxel(id, voxel),
                        (2, _) => _ = self.world.update(id, |it| it.group = 33 - it.group % 2 * 33),
                        _ => _ = self.world.move_to(id, position),
                    }
                }
            }
        }
        self.is_level = self.is_level != (self.rng.u8(..12) == 0);
    }

    fn check(&mut self) {
        self.world.layers().occupants.assert_well_formed();
        let all: Vec<_> = self.world.occupants().copied().collect();
        let radius = [0.0, 0.02, 0.9, 6.0][self.rng.usize(..4)];
        let k = self.rng.usize(..12);
        let batch = self.world.neighborhoods(f32::INFINITY).k_nearest(k);
        let batch = batch.map(|_, hits| hits.map(|hit| hit.id().get()).collect::<Vec<_>>());
        let counts = self.world.neighborhoods(radius).map(|_, hits| hits.len());
        for nth in (0..all.len()).step_by(all.len() / 12 + 1) {
            let (me, world) = (all[nth], &self.world);
            let others = all.iter().filter(|it| it.id() != me.id());
            let mut others: Vec<_> = others
                .map(|it| (it.position.distance_squared(me.position), it.id().get(), it.group))
                .collect();
            others.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let closest: Vec<_> = others.iter().take(k).map(|it| it.1).collect();
            let scan = |radius| world.scan_radius(me.position, radius).except(me.id());
            assert_eq!((&batch[nth], &nearest(scan(f32::INFINITY), k)), (&closest, &closest));
            assert_eq!(counts[nth], others.partition_point(|it| it.0 <= radius * radius));
            for (radius, groups) in [(radius, &[0, 1, 33][..]), (60.0, &[0, 1, 33]), (60.0, &[33])]
            {
                let near =
                    others.iter().filter(|it| it.0 <= radius * radius && groups.contains(&it.2));
                let mut near: Vec<_> = near.map(|it| it.1).collect();
                near.sort_unstable();
                assert_eq!(ids(scan(radius).groups(groups.iter().copied())), near);
            }
            let home = world.home(me.id()).unwrap();
            let there =
                all.iter().filter(|it| world.occupied_indices(it.id()).any(|voxel| voxel == home));
            assert_eq!(world.scan_voxel(home).count(), there.count());
        }
    }

    fn hit_order(&self) -> Vec<GlobalId> {
        let mut order = Vec::new();
        self.world.scan(self.bounds).for_each(|hit| order.push(hit.id()));
        self.world.neighborhoods(0.0).for_each(|me, _| order.push(me.id()));
        order
    }

    fn replace_with_a_copy(&mut self, step: usize) {
        self.world = self.world.clone();
        #[cfg(feature = "serde")]
        if !step.is_multiple_of(3) {
            let mut bytes = Vec::new();
            self.world.save(&SnapshotSchema::new(), &mut bytes).unwrap();
            self.world = VoxelWorld::load(&SnapshotSchema::new(), &bytes[..]).unwrap();
        }
        let _ = step;
        self.world.layers().occupants.assert_well_formed();
    }
}

#[rstest]
#[case::usual_cells(flat(8))]
#[case::tiny_cells(flat(1))]
#[case::odd_cells(flat(5))]
#[case::one_cell(flat(1000))]
#[case::capacity(vec![flat(64).remove(0).with_voxel_capacity(3)])]
#[case::volume(vec![GridConfiguration::new([-30.0; 3], [34.0; 3]).with_scan_cell_size(3)])]
#[case::vast(vec![GridConfiguration::new([0.0; 3], [60_000.0, 0.0, 60_000.0])])]
#[case::hexes(vec![GridConfiguration::hex([3.0, 0.0, 1.0], HexLayout::pointy(0.8), [90, 2, 70])])]
#[case::chunks(chunks())]
#[case::sparse(sparse())]
#[case::far(far())]
fn answers_stay_exact_and_copies_keep_their_order(#[case] configs: Vec<GridConfiguration>) {
    for seed in seeds(2) {
        let [mut herd, mut copied] = [(); 2].map(|()| Herd::new(&configs, seed));
        for step in 0..36 {
            herd.step(step);
            copied.step(step);
            copied.replace_with_a_copy(step);
            assert!(herd.hit_order() == copied.hit_order(), "seed {seed}, step {step}");
            herd.check();
            copied.rng = herd.rng.clone();
        }
    }
}
