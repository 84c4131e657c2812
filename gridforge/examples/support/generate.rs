//! Makes up a map: woods and swamps, a river, two ramparts, and roads through them all.

use fastrand::Rng;
use gridforge::glam::{FloatExt, IVec2, Vec2};

use crate::map::{Map, Terrain, rectangle};

const SIZE: IVec2 = IVec2::new(200, 112);
/// The width of the open ground at each end. Every road joins the two.
const MARGIN: i32 = 26;

/// The same seed always gives the same map.
pub fn generate(seed: u64) -> Map {
    let mut rng = Rng::with_seed(seed);
    let [woods, damp, fringe, bends] = [11.0, 17.0, 3.0, 26.0].map(|it| Noise::new(&mut rng, it));
    let mut map = Map::filled(SIZE, Terrain::Ground);

    for tile in rectangle(IVec2::new(MARGIN, 0), SIZE - IVec2::new(2 * MARGIN, 0)) {
        let river = SIZE.x as f32 / 2.0 + 16.0 * bends.at(tile.with_x(0));
        let from_river = (tile.x as f32 - river).abs() + fringe.at(tile);
        // Thinning out toward the margins avoids a straight edge there.
        let thinning = (MARGIN + 10 - tile.x.min(SIZE.x - tile.x)).max(0) as f32 * 0.08;
        let is_dense = |noise: &Noise| noise.at(tile) + 0.18 * fringe.at(tile) - thinning > 0.48;
        if from_river < 3.5 {
            map.set(tile, Terrain::Water);
        } else if from_river < 6.0 || is_dense(&damp) {
            map.set(tile, Terrain::Swamp);
        } else if is_dense(&woods) {
            map.set(tile, Terrain::Trees);
        }
    }
    for x in [SIZE.x * 3 / 10, SIZE.x * 7 / 10] {
        for y in (0..SIZE.y).step_by(19) {
            let corner = IVec2::new(x + rng.i32(-4..=4), y);
            paint(&mut map, corner, IVec2::new(2, 13), Terrain::Wall);
            paint(&mut map, corner - 1, IVec2::splat(4), Terrain::Wall);
            paint(&mut map, corner + IVec2::new(-1, 10), IVec2::splat(4), Terrain::Wall);
        }
    }
    for y in [1, 3, 5].map(|sixths| SIZE.y * sixths / 6) {
        for x in 0..SIZE.x {
            let middle = IVec2::new(x, y + (9.0 * bends.at(IVec2::new(x, y))) as i32);
            paint(&mut map, middle - 1, IVec2::splat(3), Terrain::Road);
        }
    }
    map
}

fn paint(map: &mut Map, corner: IVec2, size: IVec2, terrain: Terrain) {
    rectangle(corner, size).for_each(|tile| map.set(tile, terrain));
}

/// Random values from -1 to 1 on a coarse lattice, blended smoothly.
struct Noise {
    knots: Map<f32>,
    spacing: f32,
}

impl Noise {
    fn new(rng: &mut Rng, spacing: f32) -> Self {
        let mut knots = Map::filled(SIZE / spacing as i32 + 2, 0.0);
        rectangle(IVec2::ZERO, knots.size).for_each(|knot| knots.set(knot, rng.f32() * 2.0 - 1.0));
        Self { knots, spacing }
    }

    fn at(&self, tile: IVec2) -> f32 {
        let point = tile.as_vec2() / self.spacing;
        let knot = |x, y| self.knots.get(point.as_ivec2() + IVec2::new(x, y)).unwrap_or(0.0);
        let t = point.fract();
        let Vec2 { x, y } = t * t * (3.0 - 2.0 * t);
        knot(0, 0).lerp(knot(1, 0), x).lerp(knot(0, 1).lerp(knot(1, 1), x), y)
    }
}
