//! Writes pictures whose pixels are places in a palette of RGB bytes.

// No example needs all of it.
#![allow(dead_code)]

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use gif::{Encoder, Frame, Repeat};
use gridforge::glam::IVec2;

/// A place that no palette may reach, for the pixels that a frame leaves as they are.
const UNCHANGED: u8 = 255;

pub fn save_png(path: &Path, size: IVec2, palette: &[u8], pixels: &[u8]) -> Result<()> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.x as u32, size.y as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    fs::write(path, file).with_context(|| format!("cannot write {}", path.display()))
}

/// An animation that repeats. Each frame holds only what has changed, which keeps the file small.
pub struct Gif {
    encoder: Encoder<BufWriter<File>>,
    size: IVec2,
    shown: Vec<u8>,
}

impl Gif {
    pub fn create(path: &Path, size: IVec2, palette: &[u8]) -> Result<Self> {
        let file =
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let mut colors = palette.to_vec();
        colors.resize(3 * 256, 0);
        let mut encoder =
            Encoder::new(BufWriter::new(file), size.x as u16, size.y as u16, &colors)?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, size, shown: vec![UNCHANGED; size.element_product() as usize] })
    }

    /// `delay` is in hundredths of a second.
    pub fn add(&mut self, pixels: Vec<u8>, delay: u16) -> Result<()> {
        let changes = pixels
            .iter()
            .zip(&self.shown)
            .map(|(&new, &old)| if new == old { UNCHANGED } else { new });
        let [width, height] = self.size.to_array().map(|side| side as u16);
        let frame =
            Frame::from_indexed_pixels(width, height, Vec::from_iter(changes), Some(UNCHANGED));
        self.shown = pixels;
        Ok(self.encoder.write_frame(&Frame { delay, ..frame })?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
