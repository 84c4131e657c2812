//! Reads a recording's rows as numbers, and refuses what cannot be a recording.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use gridforge::GlobalId;
use gridforge::glam::DVec2;

use crate::columns::Columns;
use crate::table;
use crate::text::excerpt;

/// Up to here an `f64` keeps three decimals.
const MAX_COORDINATE: f64 = 1e12;
/// Up to here an `f64` keeps every whole number.
const MAX_WHOLE: f64 = 9e15;

/// A frame's number, or its time. A float alone would merge timestamps in nanoseconds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    whole: i64,
    /// The bits of a float from 0 to 1, which sort as it does.
    fraction: u64,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fraction {
            0 => self.whole.fmt(f),
            bits => (self.whole as f64 + f64::from_bits(bits)).fmt(f),
        }
    }
}

/// Where one person was in one frame.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub frame: Frame,
    pub point: DVec2,
    id: i64,
    line: usize,
}

impl Sighting {
    pub fn global_id(&self) -> GlobalId {
        GlobalId::new(self.id.cast_unsigned())
    }
}

/// The sightings in a file's text, in frame order.
pub fn parse(text: &str, columns: Option<Columns>, decimal_comma: bool) -> Result<Vec<Sighting>> {
    let numbers = Numbers { decimal_comma };
    let mut sightings = Vec::new();
    table::for_each_row(text, columns, |line, [frame, id, x, y], is_time| {
        let frame = numbers.frame(frame, is_time).context("frame")?;
        let id = numbers.whole(id).context("id")?;
        let x = numbers.coordinate(x).context("x")?;
        let y = numbers.coordinate(y).context("y")?;
        sightings.push(Sighting { frame, id, point: DVec2::new(x, y), line });
        Ok(())
    })?;
    ensure!(!sightings.is_empty(), "the file has no rows of data");

    sightings.sort_unstable_by_key(|sighting| (sighting.frame, sighting.id, sighting.line));
    for (first, &Sighting { frame, id, line, .. }) in sightings.iter().zip(&sightings[1..]) {
        ensure!(
            (first.frame, first.id) != (frame, id),
            "line {line}: person {id} is already in frame {frame}, on line {}",
            first.line
        );
    }
    Ok(sightings)
}

/// How the file writes numbers. It is never guessed, since 1,234 could be read either way.
struct Numbers {
    decimal_comma: bool,
}

impl Numbers {
    fn finite(&self, field: &str) -> Result<f64> {
        // Spreadsheets mark text with an apostrophe, and documents write a typographic minus.
        let field = &field.trim_matches('\'').replace('\u{2212}', "-");
        let parsed = match (self.decimal_comma, field.contains(','), field.contains('.')) {
            (false, true, false) => {
                bail!("{} has a comma; if it marks decimals, pass --decimal-comma", excerpt(field))
            }
            (true, _, true) => bail!("{} has a point, despite --decimal-comma", excerpt(field)),
            (true, true, false) => field.replace(',', ".").parse::<f64>(),
            (false, ..) | (true, false, false) => field.parse(),
        };
        let number = parsed.ok().filter(|number| number.is_finite());
        number.with_context(|| format!("{} is not a finite number", excerpt(field)))
    }

    /// Many tools write the id 7 as `7.0` or `7e+00`.
    fn whole(&self, field: &str) -> Result<i64> {
        field.parse().or_else(|_| {
            let number = self.finite(field)?;
            ensure!(number.abs() <= MAX_WHOLE, "{} is too large", excerpt(field));
            ensure!(number.fract() == 0.0, "{} is not a whole number", excerpt(field));
            Ok(number as i64)
        })
    }

    /// A fraction in a column that is not named as a time more likely means that the columns are in another order.
    fn frame(&self, field: &str, is_time: bool) -> Result<Frame> {
        match self.finite(field) {
            Ok(time) if time.fract() != 0.0 => {
                ensure!(
                    is_time,
                    "{} is not a whole number; if it is a time, name its column t, as in --columns t,id,x,y",
                    excerpt(field)
                );
                Ok(Frame { whole: time.floor() as i64, fraction: (time - time.floor()).to_bits() })
            }
            _ => self.whole(field).map(|whole| Frame { whole, fraction: 0 }),
        }
    }

    fn coordinate(&self, field: &str) -> Result<f64> {
        let number = self.finite(field)?;
        ensure!(
            number.abs() <= MAX_COORDINATE,
            "{number:e} is beyond the limit of {MAX_COORDINATE:e}"
        );
        Ok(number)
    }
}
