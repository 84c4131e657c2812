//! A map of tiles, and the Moving AI `.map` format.

use anyhow::{Context, Result, bail, ensure};
use gridforge::glam::IVec2;

use crate::text::{self, excerpt};

pub const MAX_SIDE: i32 = 2048;

/// What covers a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terrain {
    Ground,
    Road,
    Swamp,
    Water,
    Trees,
    Wall,
}

impl Terrain {
    /// Whether it stops both walking and sight.
    pub fn is_blocked(self) -> bool {
        matches!(self, Self::Trees | Self::Wall)
    }

    fn from_symbol(symbol: char) -> Result<Self> {
        Ok(match symbol {
            '.' | 'G' => Self::Ground,
            'S' => Self::Swamp,
            'W' => Self::Water,
            'T' => Self::Trees,
            '@' | 'O' => Self::Wall,
            _ => bail!("{symbol:?} is not a terrain; expected one of . G S W T @ O"),
        })
    }
}

/// A value for each tile of a rectangle. Tile (0, 0) is at the top left.
#[derive(Clone)]
pub struct Map<T = Terrain> {
    pub size: IVec2,
    values: Vec<T>,
}

impl<T: Copy> Map<T> {
    pub fn filled(size: IVec2, value: T) -> Self {
        Self { size, values: vec![value; size.element_product() as usize] }
    }

    /// The value of a tile, or `None` off the map.
    pub fn get(&self, tile: IVec2) -> Option<T> {
        self.slot(tile).map(|slot| self.values[slot])
    }

    /// Changes a tile. Off the map it does nothing, so that callers need not clip.
    pub fn set(&mut self, tile: IVec2, value: T) {
        if let Some(slot) = self.slot(tile) {
            self.values[slot] = value;
        }
    }

    /// Every tile and its value, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, T)> {
        rectangle(IVec2::ZERO, self.size).zip(self.values.iter().copied())
    }

    fn slot(&self, tile: IVec2) -> Option<usize> {
        let is_inside = (tile.cmpge(IVec2::ZERO) & tile.cmplt(self.size)).all();
        is_inside.then(|| (tile.y * self.size.x + tile.x) as usize)
    }
}

/// The tiles of a rectangle, row by row.
pub fn rectangle(corner: IVec2, size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| corner + IVec2::new(x, y)))
}

impl Map {
    /// Reads a `.map` file's text. Memory follows the rows found, not the size that it claims.
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = text::lines(text).filter(|(_, line)| !line.starts_with('#'));
        let size = parse_header(&mut lines)?;
        let mut values = Vec::new();
        let mut rows = 0;
        for (number, row) in lines {
            let at = || format!("line {number}");
            let found = row.chars().count();
            rows += 1;
            ensure!(rows <= size.y, "{}: more rows than the height of {}", at(), size.y);
            ensure!(
                found == size.x as usize,
                "{}: {found} tiles, but the width is {}",
                at(),
                size.x
            );
            for symbol in row.chars() {
                values.push(Terrain::from_symbol(symbol).with_context(at)?);
            }
        }
        ensure!(rows == size.y, "the height is {}, but the file ends after {rows} rows", size.y);
        Ok(Self { size, values })
    }
}

fn parse_header<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<IVec2> {
    let mut width = None;
    let mut height = None;
    for (number, line) in lines {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = || {
            let side = value.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
            side.with_context(|| {
                format!("line {number}: {key} must be from 1 to {MAX_SIDE}, not {}", excerpt(value))
            })
        };
        match key.to_ascii_lowercase().as_str() {
            "type" => {}
            "width" => width = Some(side()?),
            "height" => height = Some(side()?),
            "map" => {
                let size = width.zip(height).map(IVec2::from);
                return size.context("the header lacks a width or a height");
            }
            _ => bail!("line {number}: expected type, height, width or map, not {}", excerpt(line)),
        }
    }
    bail!("not a Moving AI map: no line says \"map\"")
}
