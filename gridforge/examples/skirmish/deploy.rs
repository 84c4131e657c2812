//! Chooses where the armies start.

use std::fmt;

use anyhow::{Result, ensure};
use gridforge::glam::IVec2;

use crate::flow::is_walkable;
use crate::map::Map;

/// Each army takes one tile in this many at most, which leaves ground between them.
const TILES_PER_UNIT: usize = 4;
const MIN_TILES: usize = 16;

/// The armies' places, at the two ends of the largest connected area, so that they can meet.
pub struct Deployment {
    /// A tile for each unit of each army.
    pub armies: [Vec<IVec2>; 2],
    connected: usize,
    open: usize,
}

impl Deployment {
    pub fn plan(map: &Map, units: usize) -> Result<Self> {
        let open = map.iter().filter(|&(_, terrain)| is_walkable(terrain)).count();
        ensure!(open > 0, "no room for a battle: every tile of the map is blocked");
        let mut area = largest_area(map);
        let connected = area.len();
        ensure!(
            connected >= MIN_TILES,
            "no room for a battle: it needs {MIN_TILES} connected open tiles, and the map's \
             largest area has {connected}"
        );
        area.sort_unstable_by_key(|tile| tile.to_array());
        let units = units.min(connected / TILES_PER_UNIT);
        let armies = [area[..units].to_vec(), area[connected - units..].to_vec()];
        Ok(Self { armies, connected, open })
    }
}

impl fmt::Display for Deployment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} open tiles, the largest connected area", self.connected, self.open)
    }
}

fn largest_area(map: &Map) -> Vec<IVec2> {
    let mut seen = Map::filled(map.size, false);
    let mut flood = |start| {
        let mut area = Vec::new();
        let mut pending = vec![start];
        while let Some(tile) = pending.pop() {
            if seen.get(tile) == Some(false) && map.get(tile).is_some_and(is_walkable) {
                seen.set(tile, true);
                area.push(tile);
                pending.extend([IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|step| tile + step));
            }
        }
        area
    };
    map.iter().map(|(tile, _)| flood(tile)).max_by_key(Vec::len).unwrap_or_default()
}
