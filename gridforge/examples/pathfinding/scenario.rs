//! The Moving AI `.scen` format: routes with their published lengths.

use anyhow::{Context, Result, bail, ensure};
use gridforge::glam::IVec2;

use crate::map::Map;
use crate::text::{self, excerpt};

const COLUMNS: &str = "bucket map width height start_x start_y goal_x goal_y length";

pub struct Scenario {
    pub line: usize,
    /// The start and the goal, both open tiles.
    pub ends: [IVec2; 2],
    pub length: f64,
}

/// Reads a `.scen` file's text, and checks that it is about `map`.
pub fn parse(text: &str, map: &Map) -> Result<Vec<Scenario>> {
    let scenarios = text::lines(text)
        .filter(|(_, row)| !row.starts_with('#') && !row.to_lowercase().starts_with("version"))
        .map(|(line, row)| parse_row(line, row, map).with_context(|| format!("line {line}")))
        .collect::<Result<Vec<_>>>()?;
    ensure!(!scenarios.is_empty(), "the file has no scenarios");
    Ok(scenarios)
}

fn parse_row(line: usize, row: &str, map: &Map) -> Result<Scenario> {
    // From the end, because the map's name may have spaces.
    let fields: Vec<_> = row.split_whitespace().rev().take(9).collect();
    let [length, goal_y, goal_x, start_y, start_x, height, width, _, _] = fields[..] else {
        bail!("expected \"{COLUMNS}\", not {}", excerpt(row));
    };
    let size = pair(width, height)?;
    ensure!(size == map.size, "it is for a map of size {size}, but this one is {}", map.size);
    let ends = [pair(start_x, start_y)?, pair(goal_x, goal_y)?];
    for tile in ends {
        let terrain = map.get(tile).with_context(|| format!("tile {tile} is off the map"))?;
        ensure!(!terrain.is_blocked(), "tile {tile} is blocked");
    }
    match length.parse::<f64>() {
        Ok(length) if length.is_finite() => Ok(Scenario { line, ends, length }),
        _ => bail!("the length {} is not a finite number", excerpt(length)),
    }
}

fn pair(x: &str, y: &str) -> Result<IVec2> {
    let whole =
        |it: &str| it.parse().with_context(|| format!("{} is not a whole number", excerpt(it)));
    Ok(IVec2::new(whole(x)?, whole(y)?))
}
