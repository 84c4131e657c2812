//! Drawing, which `../web/pen.js` does. Sizes are in world units, and colours are `0xRRGGBBAA`.

use gridforge::plane::*;
use gridforge::{Vec3, Voxel};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Pen;

    #[wasm_bindgen(method)]
    fn circle(this: &Pen, x: f32, y: f32, radius: f32, color: u32, width: f32);

    #[wasm_bindgen(method)]
    fn path(this: &Pen, points: &[f32], color: u32, width: f32);

    #[wasm_bindgen(method)]
    fn rectangle(this: &Pen, x: f32, y: f32, width: f32, height: f32, color: u32);

    #[wasm_bindgen(method)]
    fn text(this: &Pen, text: &str, x: f32, y: f32);

    /// Stretches rows of RGBA bytes over the whole view.
    #[wasm_bindgen(method)]
    pub fn image(this: &Pen, pixels: &[u8], width: usize);
}

/// In place of the width of a line.
const FILLED: f32 = 0.0;

impl Pen {
    pub fn disc(&self, center: Vec3, radius: f32, color: u32) {
        self.circle(center.x, center.z, radius, color, FILLED);
    }

    pub fn ring(&self, center: Vec3, radius: f32, color: u32) {
        self.circle(center.x, center.z, radius, color, 0.14);
    }

    pub fn line(&self, points: impl IntoIterator<Item = Vec3>, width: f32, color: u32) {
        let points: Vec<_> = points.into_iter().flat_map(|it| it.xz().to_array()).collect();
        self.path(&points, color, width);
    }

    pub fn polygon(&self, corners: impl IntoIterator<Item = Vec3>, color: u32) {
        self.line(corners, FILLED, color);
    }

    pub fn label(&self, text: &str, center: Vec3) {
        self.text(text, center.x, center.z);
    }

    /// Fills a rectangle, leaving no gap to the next.
    pub fn area(&self, min: Vec3, max: Vec3, color: u32) {
        self.rectangle(min.x, min.z, max.x - min.x, max.z - min.z, color);
    }

    /// Fills a box voxel.
    pub fn tile(&self, voxel: &Voxel, color: u32) {
        self.area(voxel.bounds().min, voxel.bounds().max, color);
    }

    /// Fills a voxel of any shape, leaving a gap.
    pub fn inset(&self, voxel: &Voxel, color: u32) {
        let floor = voxel.corners().take(voxel.corners().len() / 2);
        self.polygon(floor.map(|corner| corner.lerp(voxel.center(), 0.07)), color);
    }
}
