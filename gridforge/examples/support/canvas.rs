//! Draws on a picture of a map, in a palette that suits both GIF and PNG.

use gridforge::Vec3;
use gridforge::glam::{IVec2, Vec3Swizzles};

use crate::map::{Map, Terrain, rectangle};

/// Small maps are enlarged to about this many pixels a side.
const TARGET_SIDE: i32 = 800;

/// The colours of the terrains, in the order of their declaration.
const TERRAIN: [[u8; 3]; 6] = [
    [205, 218, 170],
    [236, 226, 192],
    [168, 192, 150],
    [150, 200, 214],
    [84, 132, 92],
    [104, 102, 108],
];

/// A colour of the caller's own: a place in the list given to [`palette`].
#[derive(Clone, Copy)]
pub struct Ink(pub u8);

/// RGB bytes for the terrains, then the terrains in shadow, then the inks.
pub fn palette(inks: &[[u8; 3]]) -> Vec<u8> {
    let shaded = TERRAIN.map(|color| color.map(|channel| channel - channel / 5));
    [&TERRAIN, &shaded, inks].concat().into_flattened()
}

/// A picture whose pixels are places in the [`palette`].
#[derive(Clone)]
pub struct Canvas {
    pub pixels: Map<u8>,
    /// Pixels to a tile.
    pub scale: i32,
}

impl Canvas {
    pub fn new(map: &Map) -> Self {
        let scale = (TARGET_SIDE / map.size.max_element()).clamp(1, 16);
        let mut pixels = Map::filled(map.size * scale, 0);
        for (tile, terrain) in map.iter() {
            for pixel in rectangle(tile * scale, IVec2::splat(scale)) {
                // A shadow to the lower right makes what blocks stand out from the ground.
                let caster = map.get((pixel - scale / 2) / scale);
                let is_shaded = !terrain.is_blocked() && caster.is_some_and(Terrain::is_blocked);
                pixels.set(pixel, terrain as u8 + u8::from(is_shaded) * TERRAIN.len() as u8);
            }
        }
        Self { pixels, scale }
    }

    /// Fills a rectangle of pixels.
    pub fn fill(&mut self, corner: IVec2, size: IVec2, ink: Ink) {
        let color = 2 * TERRAIN.len() as u8 + ink.0;
        rectangle(corner, size).for_each(|pixel| self.pixels.set(pixel, color));
    }

    /// Draws a square of `side` pixels, or at least one, around a position in the world.
    pub fn dot(&mut self, position: Vec3, side: i32, ink: Ink) {
        let pixel = (position.xz() * self.scale as f32).as_ivec2();
        self.fill(pixel - side / 2, IVec2::splat(side.max(1)), ink);
    }

    /// Draws a disc with a radius in pixels, around a position in the world.
    #[allow(dead_code, reason = "only one example has units large enough")]
    pub fn disc(&mut self, position: Vec3, radius: f32, ink: Ink) {
        let center = position.xz() * self.scale as f32;
        let square = rectangle((center - radius).as_ivec2(), IVec2::splat(2 * radius as i32 + 3));
        for pixel in square.filter(|it| (it.as_vec2() + 0.5).distance(center) <= radius) {
            self.fill(pixel, IVec2::ONE, ink);
        }
    }

    /// Draws a line of dots between two positions in the world.
    pub fn line(&mut self, from: Vec3, to: Vec3, width: i32, ink: Ink) {
        let steps = (from.distance(to) * self.scale as f32) as i32 + 1;
        (0..=steps).for_each(|i| self.dot(from.lerp(to, i as f32 / steps as f32), width, ink));
    }

    /// The pixels, row by row.
    pub fn bytes(&self) -> Vec<u8> {
        self.pixels.iter().map(|(_, color)| color).collect()
    }
}
