//! Draws a route on its map, with the seams between the grids.

use std::path::Path;

use anyhow::Result;
use gridforge::glam::{IVec2, Vec3};

use crate::canvas::{Canvas, Ink, palette};
use crate::course::GRID_SIDE;
use crate::images::save_png;
use crate::map::Map;

const INKS: [[u8; 3]; 4] = [[140, 148, 132], [255, 255, 255], [208, 44, 44], [28, 78, 200]];
const SEAM: Ink = Ink(0);
const OUTLINE: Ink = Ink(1);
const ROUTE: Ink = Ink(2);
const START: Ink = Ink(3);

pub fn save(path: &Path, map: &Map, route: &[Vec3]) -> Result<()> {
    let canvas = draw(map, route);
    save_png(path, canvas.pixels.size, &palette(&INKS), &canvas.bytes())
}

fn draw(map: &Map, route: &[Vec3]) -> Canvas {
    let mut canvas = Canvas::new(map);
    let size = canvas.pixels.size;
    for seam in (0..size.max_element()).step_by((GRID_SIDE * canvas.scale) as usize).skip(1) {
        canvas.fill(IVec2::new(seam, 0), size.with_x(1), SEAM);
        canvas.fill(IVec2::new(0, seam), size.with_y(1), SEAM);
    }
    for (width, ink) in [(5, OUTLINE), (3, ROUTE)] {
        route.windows(2).for_each(|step| canvas.line(step[0], step[1], width, ink));
    }
    for (end, ink) in [(0, START), (route.len() - 1, ROUTE)] {
        canvas.dot(route[end], 15, OUTLINE);
        canvas.dot(route[end], 11, ink);
    }
    canvas
}
