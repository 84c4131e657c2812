//! Records a battle as an animated GIF.

use std::path::Path;

use anyhow::Result;
use gridforge::glam::IVec2;

use crate::battle::Battle;
use crate::canvas::{Canvas, Ink, palette};
use crate::images::Gif;
use crate::map::Map;

const INKS: [[u8; 3]; 6] =
    [[208, 44, 44], [28, 78, 200], [206, 164, 142], [146, 160, 190], [255, 214, 48], [40, 42, 50]];
const LIVING: [Ink; 2] = [Ink(0), Ink(1)];
const FALLEN: [Ink; 2] = [Ink(2), Ink(3)];
const SHOT: Ink = Ink(4);
const GAUGE: Ink = Ink(5);

/// In pixels.
const GAUGE_HEIGHT: i32 = 8;
/// In hundredths of a second.
const FRAME_DELAY: u16 = 10;
const LAST_FRAME_DELAY: u16 = 200;

pub struct Film {
    gif: Gif,
    /// The terrain and the fallen.
    ground: Canvas,
    army: usize,
    ticks_per_frame: u32,
}

impl Film {
    /// Starts a film of two armies of `army` units each.
    pub fn create(path: &Path, map: &Map, army: usize) -> Result<Self> {
        let ground = Canvas::new(map);
        let gif = Gif::create(path, ground.pixels.size, &palette(&INKS))?;
        // A longer march is played faster.
        let ticks_per_frame = (map.size.max_element() as u32 / 28).max(1);
        Ok(Self { gif, ground, army, ticks_per_frame })
    }

    /// Call it after every tick.
    pub fn record(&mut self, battle: &Battle) -> Result<()> {
        for unit in &battle.fallen {
            self.ground.dot(unit.position, self.ground.scale / 2, FALLEN[usize::from(unit.group)]);
        }
        if (battle.ticks - 1).is_multiple_of(self.ticks_per_frame) {
            self.gif.add(self.draw(battle).bytes(), FRAME_DELAY)?;
        }
        Ok(())
    }

    /// Lingers on the outcome, and closes the file.
    pub fn finish(mut self, battle: &Battle) -> Result<()> {
        self.gif.add(self.draw(battle).bytes(), LAST_FRAME_DELAY)?;
        self.gif.finish()
    }

    fn draw(&self, battle: &Battle) -> Canvas {
        let mut canvas = self.ground.clone();
        for &[from, to] in &battle.shots {
            canvas.line(from, to, 1, SHOT);
        }
        for unit in battle.world.occupants() {
            canvas.dot(unit.position, canvas.scale * 3 / 4, LIVING[usize::from(unit.group)]);
        }
        // Along the top, each army's strength shrinks toward its own side.
        let width = canvas.pixels.size.x;
        let [red, blue] = battle.strength().map(|n| (n * width as usize / 2 / self.army) as i32);
        for (x, length, ink) in
            [(0, width, GAUGE), (0, red, LIVING[0]), (width - blue, blue, LIVING[1])]
        {
            canvas.fill(IVec2::new(x, 0), IVec2::new(length, GAUGE_HEIGHT), ink);
        }
        canvas
    }
}
