//! The Moving AI `.scen` format: routes with their published lengths.

use anyhow::{Context, Result, bail, ensure};
use gridforge::glam::IVec2;

use crate::map::Map;
use crate::text::{self, excerpt};

const COLUMNS: &str = "bucket map width height start_x start_y goal_x goal_y length";

pub struct Scenario {
    pub line: usize,
    /// The start and the goal.
    pub ends: [IVec2; 2],
    pub has_blocked_end: bool,
    pub length: f64,
    /// How far the true length can be from the published one, which is rounded.
    tolerance: f64,
}

impl Scenario {
    /// Whether the shortest length agrees with the published one. That is 0 where there is no route.
    pub fn agrees_with(&self, shortest: Option<f64>) -> bool {
        shortest.map_or(self.length == 0.0, |length| (length - self.length).abs() <= self.tolerance)
    }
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
    let mut has_blocked_end = false;
    for tile in ends {
        let terrain = map.get(tile).with_context(|| format!("tile {tile} is off the map"))?;
        has_blocked_end |= terrain.is_blocked();
    }
    // A whole number has lost its zeros, in a file of two decimals or more.
    let tolerance = match length.split_once('.').map_or(2, |(_, decimals)| decimals.len()) {
        1 => 0.0501,
        2 => 0.0051,
        _ => 0.001,
    };
    match length.parse::<f64>() {
        Ok(length) if length.is_finite() => {
            Ok(Scenario { line, ends, has_blocked_end, length, tolerance })
        }
        _ => bail!("the length {} is not a finite number", excerpt(length)),
    }
}

fn pair(x: &str, y: &str) -> Result<IVec2> {
    let whole =
        |it: &str| it.parse().with_context(|| format!("{} is not a whole number", excerpt(it)));
    Ok(IVec2::new(whole(x)?, whole(y)?))
}
