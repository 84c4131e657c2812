//! A block world kept twice: as a world, and as a plain array with the rules for walkers written out over it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::*;

pub const LADDER: ObstacleMask = ObstacleMask::bit(2);
const RUNGS: ObstacleToken = ObstacleToken::new(2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Missing,
    Air,
    Rock,
    Ladder,
}

#[derive(Clone)]
pub struct Landscape {
    pub world: VoxelWorld,
    pub len: IVec3,
    /// Of a voxel. For a hex, the distance to the next, and its height.
    pub size: Vec3,
    pub is_hex: bool,
    wraps: [bool; 3],
    blocks: Vec<Block>,
    handles: Vec<Option<WorldVoxelIndex>>,
    places: HashMap<WorldVoxelIndex, IVec3>,
}

/// What a landscape may have.
#[derive(Clone, Copy)]
pub struct Features {
    pub hexes: bool,
    pub holes: bool,
    pub odd_sizes: bool,
}

impl Landscape {
    /// Hills with cliffs, pits, caves, roofs and ladders. It may be in chunks, wrap, and lie far out.
    pub fn random(rng: &mut Rng, features: Features) -> Self {
        let sides = [3, 9, 14, 20, 20, 66];
        let len =
            IVec3::new(rng.choice(sides).unwrap(), rng.i32(8..14), rng.choice(sides).unwrap());
        let is_hex = features.hexes && rng.u8(..4) == 0;
        let sizes = [[1.0; 3], [1.0; 3], [0.7; 3], [1.0, 0.25, 3.0]];
        let size = Vec3::from(sizes[if features.odd_sizes { rng.usize(..4) } else { 0 }]);
        let first = IVec3::from([(); 3].map(|()| rng.choice([0, 0, -7, 55, -3000]).unwrap()));
        let corner = |place: IVec3| (first + place).as_vec3() * size;
        let wraps = [4, 0, 4].map(|odds| !is_hex && odds > 0 && rng.u8(..odds) == 0);
        let [min, max] = [corner(IVec3::ZERO), corner(len)];
        let mut wrap = Wrap::new();
        wrap = if wraps[0] { wrap.x(min.x, max.x) } else { wrap };
        wrap = if wraps[2] { wrap.z(min.z, max.z) } else { wrap };
        let mut world = VoxelWorld::new();
        world.set_wrap(wrap).unwrap();

        let hex = HexLayout::pointy(size.x).with_layer_height(size.y);
        let chunk = rng.choice([99, 16, 5]).unwrap();
        let has_holes = features.holes && rng.u8(..3) == 0;
        let count = len.element_product() as usize;
        let size = if is_hex { Vec3::splat(size.x * 3f32.sqrt()).with_y(size.y) } else { size };
        let (blocks, handles) = (vec![Block::Missing; count], vec![None; count]);
        let mut land =
            Self { world, len, size, is_hex, wraps, blocks, handles, places: HashMap::new() };
        for start in cells((len + chunk - 1) / chunk).map(|it| it * chunk) {
            let end = (start + chunk).min(len);
            let mut config = if is_hex {
                GridConfiguration::hex(
                    hex.offset(start.into()),
                    hex,
                    (end - start).as_uvec3().to_array(),
                )
            } else {
                GridConfiguration::new(corner(start), corner(end)).with_voxel_size(size)
            };
            if has_holes && rng.bool() {
                config = config.with_sparse_voxels(
                    cells(end - start).filter(|_| rng.u8(..40) > 0).map(VoxelIndex::from),
                );
            }
            let grid = land.world.add_grid(config).unwrap();
            for voxel in land.world.voxels(grid).map(|it| it.world_index()) {
                let place = start + IVec3::from(voxel.index());
                let number = land.number(place).unwrap();
                land.handles[number] = Some(voxel);
                land.places.insert(voxel, place);
            }
        }
        land.raise_hills(rng);
        (0..len.x * len.z / rng.choice([6, 25, 90]).unwrap()).for_each(|_| land.change(rng));
        land
    }

    fn raise_hills(&mut self, rng: &mut Rng) {
        let spacing = rng.choice([2, 4, 7]).unwrap();
        let seed = rng.u64(..);
        let peak = |at: IVec3| Rng::with_seed(seed ^ (at.x * 1000 + at.z) as u64).i32(1..5);
        for place in cells(self.len) {
            let peaks =
                cells(IVec3::new(2, 1, 2)).map(|it| peak((place + it * spacing / 2) / spacing));
            self.set(
                place,
                if place.y < peaks.sum::<i32>() / 4 { Block::Rock } else { Block::Air },
            );
        }
    }

    /// Digs, builds or puts up a ladder somewhere.
    pub fn change(&mut self, rng: &mut Rng) {
        let start = self.any_place(rng);
        let (block, extent) = match rng.u8(..8) {
            0 | 1 => (Block::Ladder, [1, 6, 1]),
            2 => (Block::Rock, [1, 6, 1]),
            3 => (Block::Rock, [4, 1, 4]),
            4 => (Block::Air, [2, 5, 2]),
            5 => (Block::Air, [6, 3, 2]),
            6 => (Block::Rock, [1, 1, 1]),
            _ => (Block::Air, [1, 1, 1]),
        };
        for offset in cells(extent.map(|most| rng.i32(1..=most)).into()) {
            self.set((start + offset).with_y((start.y - offset.y).max(1)), block);
        }
    }

    fn set(&mut self, place: IVec3, block: Block) {
        let Some((number, voxel)) = self.number(place).zip(self.handle(place)) else { return };
        self.blocks[number] = block;
        self.world.remove_obstacle(voxel, ROCK);
        self.world.remove_obstacle(voxel, RUNGS);
        match block {
            Block::Rock => drop(self.world.add_obstacle(voxel, ROCK).unwrap()),
            Block::Ladder => drop(self.world.add_obstacle_with(voxel, RUNGS, LADDER).unwrap()),
            _ => {}
        }
    }

    pub fn trace(&self) -> GridTracer<'_> {
        self.world.trace().stopped_by(WALK)
    }

    pub fn wrapped(&self, place: IVec3) -> IVec3 {
        IVec3::select(self.wraps.into(), place.rem_euclid(self.len), place)
    }

    fn number(&self, place: IVec3) -> Option<usize> {
        let IVec3 { x, y, z } = self.wrapped(place);
        let is_inside = IVec3::new(x, y, z).as_uvec3().cmplt(self.len.as_uvec3()).all();
        is_inside.then(|| (x + self.len.x * (y + self.len.y * z)) as usize)
    }

    pub fn block(&self, place: IVec3) -> Block {
        self.number(place).map_or(Block::Missing, |number| self.blocks[number])
    }

    pub fn handle(&self, place: IVec3) -> Option<WorldVoxelIndex> {
        self.handles[self.number(place)?]
    }

    pub fn place(&self, voxel: WorldVoxelIndex) -> IVec3 {
        self.places[&voxel]
    }

    /// One that has a voxel.
    pub fn any_place(&self, rng: &mut Rng) -> IVec3 {
        let places = std::iter::repeat_with(|| {
            IVec3::from(self.len.to_array().map(|side| rng.i32(0..side)))
        });
        { places }.find(|&place| self.handle(place).is_some()).unwrap()
    }

    pub fn length(&self, way: IVec3) -> f64 {
        let way = way.as_dvec3() * self.size.as_dvec3();
        (way.length_squared() + if self.is_hex { way.x * way.z } else { 0.0 }).sqrt()
    }

    /// Between two centres, the short way round.
    pub fn distance(&self, a: IVec3, b: IVec3) -> f64 {
        let gap = (a - b).abs();
        self.length(IVec3::select(self.wraps.into(), gap.min(self.len - gap), a - b))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Mob {
    pub dimensions: IVec3,
    /// Its climb and drop.
    pub ground: Option<[i32; 2]>,
    pub uses_ladders: bool,
    pub has_diagonals: bool,
}

/// Where each step leads, and its length.
pub type Steps = Vec<(IVec3, f64)>;

impl Mob {
    pub fn random(land: &Landscape, rng: &mut Rng) -> Self {
        let mut width = || if land.is_hex { 1 } else { rng.choice([1, 1, 2, 2, 3]).unwrap() };
        let [width, other] = [width(), width()];
        Self {
            dimensions: IVec3::new(
                width,
                rng.i32(1..4),
                if rng.u8(..4) == 0 { other } else { width },
            ),
            ground: (rng.u8(..5) > 0).then(|| {
                [rng.choice([0, 1, 1, 2, 5]), rng.choice([0, 1, 3, 3, 99])].map(Option::unwrap)
            }),
            uses_ladders: rng.bool(),
            has_diagonals: rng.u8(..5) > 0,
        }
    }

    pub fn navigator(&self) -> Navigator {
        let mut navigator = Navigator::new().with_dimensions(self.dimensions.as_uvec3().into());
        if let Some([climb, drop]) = self.ground {
            navigator = navigator.on_ground(climb as u32, drop as u32);
        }
        if self.uses_ladders {
            navigator = navigator.held_by(LADDER);
        }
        if self.has_diagonals { navigator } else { navigator.without_diagonals() }
    }

    fn layer<'l>(
        &self,
        land: &'l Landscape,
        place: IVec3,
    ) -> impl Iterator<Item = Block> + use<'l> {
        let first = place - ((self.dimensions - 1) / 2).with_y(0);
        cells(self.dimensions.with_y(1)).map(move |offset| land.block(first + offset))
    }

    pub fn fits(&self, land: &Landscape, place: IVec3) -> bool {
        let mut blocks =
            (0..self.dimensions.y).flat_map(|y| self.layer(land, place + IVec3::Y * y));
        blocks.all(|block| block == Block::Air || block == Block::Ladder)
    }

    pub fn stands(&self, land: &Landscape, place: IVec3) -> bool {
        self.fits(land, place)
            && (self.ground.is_none()
                || self.layer(land, place - IVec3::Y).any(|block| block == Block::Rock)
                || self.uses_ladders && self.layer(land, place).any(|block| block == Block::Ladder))
    }

    /// What an end means. It is `None` over the void.
    pub fn landed(&self, land: &Landscape, place: IVec3) -> Option<IVec3> {
        if !self.fits(land, place) {
            return Some(place);
        }
        let below = (0..).map(|y| place - IVec3::Y * y);
        below.take_while(|&it| self.fits(land, it)).find(|&it| self.stands(land, it))
    }

    pub fn steps(&self, land: &Landscape, from: IVec3) -> Steps {
        let stands = |way: IVec3| self.stands(land, from + way);
        let fits = |way: IVec3| self.fits(land, from + way);
        let is_side =
            |way: IVec3| if land.is_hex { way.x != way.z } else { way.x.abs() != way.z.abs() };
        let mut ways = Vec::new();
        for way in cells(IVec3::splat(3)).map(|it| it - 1).filter(|&it| it != IVec3::ZERO) {
            let crosses_face = if way.y == 0 { is_side(way) } else { way.with_y(0) == IVec3::ZERO };
            if land.is_hex && way.x * way.z > 0 || !crosses_face && !self.has_diagonals {
                continue;
            }
            let mut passed =
                cells(IVec3::splat(2)).filter(|it| !land.is_hex || it.x == it.z).map(|it| it * way);
            let is_clear = passed.all(|it| it == IVec3::ZERO || stands(it));
            let Some([climb, drop]) = self.ground else {
                ways.extend(is_clear.then_some(way));
                continue;
            };
            ways.extend(match way.y {
                0 if is_clear => Some(way),
                _ if !stands(IVec3::ZERO) || !crosses_face => None,
                0 if fits(way) => (0..=drop)
                    .map(|y| way.with_y(-y))
                    .take_while(|&it| fits(it))
                    .find(|&it| stands(it)),
                0 => (1..=climb)
                    .take_while(|&y| fits(IVec3::Y * y))
                    .map(|y| way.with_y(y))
                    .find(|&it| stands(it)),
                _ => stands(way).then_some(way),
            });
        }
        ways.into_iter().map(|way| (land.wrapped(from + way), land.length(way))).collect()
    }
}

/// Dijkstra's search.
pub fn distances(sources: &[IVec3], mut steps: impl FnMut(IVec3) -> Steps) -> HashMap<IVec3, f64> {
    let mut frontier: BinaryHeap<_> =
        sources.iter().map(|it| Reverse((0, it.to_array()))).collect();
    let mut distances = HashMap::new();
    while let Some(Reverse((bits, place))) = frontier.pop() {
        if let std::collections::hash_map::Entry::Vacant(entry) = distances.entry(place.into()) {
            let own = *entry.insert(f64::from_bits(bits));
            let passable = steps(place.into()).into_iter().filter(|step| step.1.is_finite());
            frontier.extend(
                passable.map(|(to, cost)| Reverse(((own + cost).to_bits(), to.to_array()))),
            );
        }
    }
    distances
}
