//! One query at a time, with all that it finds.

use std::collections::BTreeSet;

use gridforge::plane::*;
use gridforge::prelude::*;
use gridforge::shape::{Capsule, Sphere};

use crate::pen::Pen;
use crate::{Drag, Result, Scene, random};

/// How near a line an occupant has to be.
const BEAM: f32 = 1.0;

#[derive(Default)]
struct Found {
    voxels: Vec<WorldVoxelIndex>,
    cells: Vec<CellKey>,
    ids: Vec<GlobalId>,
}

#[derive(Default)]
pub struct Explorer {
    /// Each occupant carries its velocity.
    world: VoxelWorld<Occupant<Vec3>>,
    size: Vec2,
    /// The voxels that the picture shows. A grid of hexes goes on past its edges.
    shown: BTreeSet<WorldVoxelIndex>,
    shown_cells: BTreeSet<CellKey>,
    /// The edges between scan cells.
    borders: Vec<[Vec3; 2]>,
    shape: String,
    ends: [Vec3; 2],
    found: Found,
}

impl Explorer {
    pub fn new(size: Vec2) -> Self {
        Self { size, ends: [flat(size * 0.45), flat(size * 0.45 + 7.0)], ..Self::default() }
    }

    fn build(&mut self, is_hex: bool) -> Result {
        let config = if is_hex {
            // A parallelogram that is wide enough to fill the view.
            GridConfiguration::hex(flat([-self.size.y, 0.0]), HexLayout::pointy(1.2), [64, 1, 32])
        } else {
            GridConfiguration::new(flat(Vec2::ZERO), flat(self.size)).with_voxel_size([2.0; 3])
        };
        let mut world = VoxelWorld::new();
        let mut rng = fastrand::Rng::with_seed(5);
        world.add_grid(config.with_scan_cell_size(4))?;
        for id in 0..self.size.element_product() as u64 / 8 {
            let position = random(&mut rng) * self.size;
            let velocity = (random(&mut rng) - 0.5) * 0.04;
            world.register(Occupant::new(id, flat(position)).with_data(flat(velocity)))?;
        }
        // Less a rim, where only the gap round a voxel would show.
        let view = Aabb::new(flat([0.2; 2]), flat(self.size - 0.2));
        self.shown = world.trace().covered_voxels(view).collect();
        self.shown_cells.clear();
        self.borders.clear();
        for voxel in self.shown.iter().filter_map(|&it| world.voxel(it)) {
            self.shown_cells.insert(voxel.scan_cell_key());
            let floor: Vec<_> = voxel.corners().take(voxel.corners().len() / 2).collect();
            for (&a, &b) in floor.iter().zip(floor.iter().cycle().skip(1)) {
                let beyond = world
                    .locate((a + b - voxel.center()).with_y(0.0))
                    .and_then(|it| world.voxel(it));
                if beyond.is_some_and(|it| it.scan_cell_key() > voxel.scan_cell_key()) {
                    self.borders.push([a, b]);
                }
            }
        }
        self.world = world;
        Ok(())
    }

    fn query(&mut self) {
        let [a, b] = self.ends;
        let world = &self.world;
        let tracer = world.trace();
        let Found { voxels, cells, ids } = &mut self.found;
        match &*self.shape {
            "box" => {
                let shape = Aabb::new(a, b);
                *voxels = tracer.covered_voxels(shape).collect();
                *cells = tracer.covered_scan_cells(shape).map(|(_, cell)| cell).collect();
                world.scan(shape).ids_into(ids);
            }
            "line" => {
                *voxels = tracer.line(a, b).collect();
                *cells = voxels
                    .iter()
                    .filter_map(|&it| Some(world.voxel(it)?.scan_cell_key()))
                    .collect();
                cells.sort();
                cells.dedup();
                world.scan(Capsule::new(a, b, BEAM)).ids_into(ids);
            }
            _ => {
                let shape = Sphere::new(a, a.distance(b));
                *voxels = tracer.covered_voxels(shape).collect();
                *cells = tracer.covered_scan_cells(shape).map(|(_, cell)| cell).collect();
                world.scan(shape).ids_into(ids);
            }
        }
        voxels.retain(|it| self.shown.contains(it));
        cells.retain(|it| self.shown_cells.contains(it));
    }
}

impl Scene for Explorer {
    fn set(&mut self, control: &str, value: &str) -> Result {
        match control {
            "grid" => self.build(value == "hex")?,
            _ => self.shape = value.into(),
        }
        self.query();
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result {
        self.ends = drag.map_or(self.ends, |drag| [drag.start, drag.now].map(flat));
        self.query();
        Ok(())
    }

    fn tick(&mut self) -> Result {
        let view = Aabb::new(Vec3::ZERO, flat(self.size));
        self.world.update_all(|it| {
            let next = it.position + it.data;
            it.position = view.closest_point(next);
            it.data = Vec3::select(it.position.cmpeq(next), it.data, -it.data);
        });
        self.query();
        Ok(())
    }

    fn draw(&mut self, pen: &Pen) {
        let [a, b] = self.ends;
        let world = &self.world;
        let found = &self.found;
        for voxel in self.shown.iter().filter_map(|&it| world.voxel(it)) {
            let is_in_cell = found.cells.contains(&voxel.scan_cell_key());
            pen.inset(&voxel, if is_in_cell { 0x2c3a78ff } else { 0x161e38ff });
        }
        found
            .voxels
            .iter()
            .filter_map(|&it| world.voxel(it))
            .for_each(|it| pen.inset(&it, 0x1f8fa8ff));
        self.borders.iter().for_each(|&edge| pen.line(edge, 0.1, 0x6676b8ff));
        match &*self.shape {
            "box" => pen.line([a, a.with_x(b.x), b, b.with_x(a.x), a], 0.14, 0xffffffff),
            "line" => {
                pen.line([a, b], 2.0 * BEAM, 0xffffff28);
                pen.line([a, b], 0.14, 0xffffffff);
            }
            _ => pen.ring(a, a.distance(b), 0xffffffff),
        }
        for it in world.occupants() {
            let is_found = found.ids.binary_search(&it.id()).is_ok();
            let radius = if is_found { 0.32 } else { 0.2 };
            pen.disc(it.position, radius, if is_found { 0xffd166ff } else { 0x9aa7d6ff });
        }
    }

    fn report(&self) -> [String; 2] {
        let Found { voxels, cells, ids } = &self.found;
        let [a, b] = self.ends.map(|end| format!("[{:.1}, 0.0, {:.1}]", end.x, end.z));
        let uses = "world.trace().covered_voxels(shape);\nworld.trace().covered_scan_cells(shape);\nworld.scan(shape);";
        let call = match &*self.shape {
            "box" => format!("let shape = Aabb::new(\n    {a},\n    {b},\n);\n{uses}"),
            "line" => format!(
                "let a = {a};\nlet b = {b};\nworld.trace().line(a, b);\nworld.scan(Capsule::new(a, b, {BEAM:.1}));"
            ),
            _ => format!(
                "let shape = Sphere::new(\n    {a}, {:.1});\n{uses}",
                self.ends[0].distance(self.ends[1])
            ),
        };
        [
            format!("{} voxels, {} scan cells, {} occupants", voxels.len(), cells.len(), ids.len()),
            call,
        ]
    }
}
