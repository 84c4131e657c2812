//! Draws the chase from above and from the south, far things first.

use gridforge::glam::{IVec2, IVec3, Vec2};
use gridforge::prelude::*;

use crate::chase::Chase;
use crate::creature::Creature;
use crate::landscape::{self, BRICK, LADDER};

/// In pixels: the picture, and a block's width, height and depth.
pub const SIZE: IVec2 = IVec2::new(768, 500);
const BLOCK: Vec3 = Vec3::new(12.0, 7.0, 8.0);

/// The sky comes first in the palette. Each other colour is a pair: for the top of a box, and for its front.
const SKY: [u8; 3] = [214, 230, 240];
/// The three kinds of creature, and then these.
const COLORS: [[u8; 3]; 5] =
    [[255, 214, 40], [60, 90, 230], [190, 30, 60], [214, 128, 84], [250, 244, 226]];
const BRICK_COLOR: u8 = 3;
const LADDER_COLOR: u8 = 4;

pub fn palette() -> Vec<u8> {
    let grass = (0..landscape::SIZE.y as u8).map(|y| [70 + 7 * y, 120 + 5 * y, 64 + 6 * y]);
    let pairs = COLORS.into_iter().chain(grass).flat_map(|top| [top, top.map(|it| it - it / 3)]);
    [SKY].into_iter().chain(pairs).flatten().collect()
}

pub fn draw(chase: &Chase) -> Vec<u8> {
    let mut pixels = vec![0; SIZE.element_product() as usize];
    let mut creatures: Vec<&Creature> = chase.mobs.iter().chain([&chase.player]).collect();
    creatures.sort_by(|a, b| b.shape().max.z.total_cmp(&a.shape().max.z));
    for z in 0..landscape::SIZE.z {
        for place in (0..landscape::SIZE.y)
            .flat_map(|y| (0..landscape::SIZE.x).map(move |x| IVec3::new(x, y, z)))
        {
            let block = chase.world.voxel_at(place).and_then(|it| chase.world.voxel(it));
            let Some(block) = block.filter(|it| it.is_blocked()) else { continue };
            let Aabb { min, max } = block.bounds();
            let (shape, color) = if !block.blocks(!LADDER) {
                (
                    Aabb::new(min + Vec3::new(0.2, 0.4, 0.0), max - Vec3::new(0.2, 0.0, 0.8)),
                    LADDER_COLOR,
                )
            } else if block.obstacles().any(|it| it == BRICK) {
                (block.bounds(), BRICK_COLOR)
            } else {
                (block.bounds(), COLORS.len() as u8 + place.y as u8)
            };
            draw_box(&mut pixels, shape, color);
        }
        while let Some(creature) = creatures.pop_if(|it| it.shape().max.z <= z as f32 + 1.001) {
            draw_box(&mut pixels, creature.shape(), creature.kind as u8);
        }
    }
    pixels
}

fn draw_box(pixels: &mut [u8], Aabb { min, max }: Aabb, color: u8) {
    let horizon = SIZE.y as f32 - BLOCK.z * landscape::SIZE.z as f32;
    let project = |at: Vec3| {
        Vec2::new(at.x * BLOCK.x, horizon + at.z * BLOCK.z - at.y * BLOCK.y).round().as_ivec2()
    };
    let top = [min.with_y(max.y), max];
    let front = [max.with_x(min.x), max.with_y(min.y)];
    for (shade, face) in (1..).zip([top, front]) {
        let [from, to] = face.map(|corner| project(corner).clamp(IVec2::ZERO, SIZE));
        for row in (from.y..to.y).map(|y| y * SIZE.x) {
            pixels[(row + from.x) as usize..(row + to.x) as usize].fill(2 * color + shade);
        }
    }
}
