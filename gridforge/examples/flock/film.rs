//! Records a flight as an animated GIF, with a colour for each heading.

use std::path::Path;

use anyhow::Result;
use gridforge::VoxelWorld;
use gridforge::glam::IVec2;

use crate::Bird;
use crate::images::Gif;

/// In pixels.
const SIDE: u16 = 480;
const TICKS_PER_FRAME: u32 = 4;
/// The sky, and then the four quarters that a bird can head for.
const PALETTE: [[u8; 3]; 5] =
    [[18, 22, 38], [255, 196, 84], [96, 214, 186], [244, 114, 140], [126, 170, 255]];

pub struct Film {
    gif: Gif,
    /// Pixels to a world unit.
    scale: f32,
}

impl Film {
    pub fn create(path: &Path, world_side: f32) -> Result<Self> {
        let gif = Gif::create(path, IVec2::splat(SIDE.into()), PALETTE.as_flattened())?;
        Ok(Self { gif, scale: f32::from(SIDE) / world_side })
    }

    /// Call it after every tick.
    pub fn record(&mut self, tick: u32, world: &VoxelWorld<Bird>) -> Result<()> {
        if !tick.is_multiple_of(TICKS_PER_FRAME) {
            return Ok(());
        }
        let side = usize::from(SIDE);
        let mut pixels = vec![0; side * side];
        for bird in world.occupants() {
            let color = 1 + u8::from(bird.data.x < 0.0) + 2 * u8::from(bird.data.z < 0.0);
            for behind in 0..4 {
                let pixel = world.wrapped(bird.position - bird.data * behind as f32) * self.scale;
                pixels[pixel.z as usize % side * side + pixel.x as usize % side] = color;
            }
        }
        self.gif.add(pixels, 5)
    }

    pub fn finish(self) -> Result<()> {
        self.gif.finish()
    }
}
