//! The Moving AI `.scen` and `.3dscen` formats: routes with their published lengths.

use anyhow::{Context, Result, bail, ensure};
use gridforge::glam::{IVec2, IVec3};

use crate::course::whole;
use crate::map::MAX_SIDE;
use crate::text::{self, excerpt};

const COLUMNS: &str = "bucket map width height start_x start_y goal_x goal_y length";
const DEEP_COLUMNS: &str = "start_x start_y start_z goal_x goal_y goal_z length ratio";

pub struct Scenario {
    pub line: usize,
    /// The start and the goal.
    pub ends: [IVec3; 2],
    /// The size that a flat map is to be scaled to.
    pub map_size: Option<IVec2>,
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

/// Reads the text of a `.scen` file, or if it `is_deep`, that of a `.3dscen` file.
pub fn parse(text: &str, is_deep: bool) -> Result<Vec<Scenario>> {
    let mut rows = text::lines(text)
        .filter(|(_, row)| !row.starts_with('#') && !row.to_lowercase().starts_with("version"))
        .peekable();
    // The name of the map.
    rows.next_if(|(_, row)| {
        is_deep && row.split_whitespace().next_back().is_none_or(|it| it.parse::<f64>().is_err())
    });
    let parse_row =
        |(line, row)| parse_row(line, row, is_deep).with_context(|| format!("line {line}"));
    let scenarios = rows.map(parse_row).collect::<Result<Vec<_>>>()?;
    let first = scenarios.first().context("the file has no scenarios")?;
    if let Some(other) = scenarios.iter().find(|it| it.map_size != first.map_size) {
        bail!("line {}: it is for another size of map than line {}", other.line, first.line);
    }
    Ok(scenarios)
}

fn parse_row(line: usize, row: &str, is_deep: bool) -> Result<Scenario> {
    // From the end, because the map's name may have spaces.
    let mut fields: Vec<_> = row.split_whitespace().rev().take(9).collect();
    fields.reverse();
    let place = |x, y, z| anyhow::Ok(IVec3::new(whole(x)?, whole(y)?, whole(z)?));
    let (ends, map_size, length) = match fields[..] {
        [a, b, c, x, y, z, length, _] if is_deep => {
            ([place(a, b, c)?, place(x, y, z)?], None, length)
        }
        [_, _, width, height, a, c, x, z, length] if !is_deep => {
            let size = IVec2::new(whole(width)?, whole(height)?);
            let is_usable = size.min_element() >= 1 && size.max_element() <= MAX_SIDE;
            ensure!(is_usable, "the width and height must be from 1 to {MAX_SIDE}, not {size}");
            ([place(a, "0", c)?, place(x, "0", z)?], Some(size), length)
        }
        _ => bail!(
            "expected \"{}\", not {}",
            if is_deep { DEEP_COLUMNS } else { COLUMNS },
            excerpt(row)
        ),
    };
    // A whole number has lost its zeros, in a file of two decimals or more.
    let tolerance = match length.split_once('.').map_or(2, |(_, decimals)| decimals.len()) {
        1 => 0.0501,
        2 => 0.0051,
        _ => 0.001,
    };
    match length.parse::<f64>() {
        Ok(length) if length.is_finite() => {
            Ok(Scenario { line, ends, map_size, length, tolerance })
        }
        _ => bail!("the length {} is not a finite number", excerpt(length)),
    }
}
