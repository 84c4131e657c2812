//! Records a flight as an animated GIF, with a colour for each heading.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use gif::{Encoder, Frame, Repeat};
use gridforge::VoxelWorld;

use crate::Bird;

/// In pixels.
const SIDE: u16 = 480;
const TICKS_PER_FRAME: u32 = 4;
/// The sky, and then the four quarters that a bird can head for.
const PALETTE: [[u8; 3]; 5] =
    [[18, 22, 38], [255, 196, 84], [96, 214, 186], [244, 114, 140], [126, 170, 255]];

pub struct Film {
    encoder: Encoder<BufWriter<File>>,
    /// Pixels to a world unit.
    scale: f32,
}

impl Film {
    pub fn create(path: &Path, world_side: f32) -> Result<Self> {
        let file =
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let mut encoder = Encoder::new(BufWriter::new(file), SIDE, SIDE, PALETTE.as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, scale: f32::from(SIDE) / world_side })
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
        let frame = Frame::from_indexed_pixels(SIDE, SIDE, pixels, None);
        Ok(self.encoder.write_frame(&Frame { delay: 5, ..frame })?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
