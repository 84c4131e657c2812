//! Which fields of a row hold the frame, the id, x and y.

use anyhow::{Context, Result, ensure};

/// The names that each column may have, best first, without case or punctuation.
const NAMES: [&[&str]; 4] = [
    &["frame", "frameid", "framenumber"],
    &["id", "personid", "pedestrianid", "pedid", "trackid", "person"],
    &["x", "xest", "posx"],
    &["y", "yest", "posy"],
];

pub struct Columns {
    places: [usize; 4],
    /// The number of fields in a row.
    pub width: usize,
}

impl Columns {
    /// The order in a file with no header.
    pub const PLAIN: Self = Self { places: [0, 1, 2, 3], width: 4 };

    /// Whether these fields name enough of the columns to be meant as a header.
    pub fn is_header(fields: &[String]) -> bool {
        let is_named = |names: &[&str]| fields.iter().any(|it| names.contains(&&*simplify(it)));
        NAMES.into_iter().filter(|names| is_named(names)).count() >= 2
    }

    pub fn from_header(fields: &[String]) -> Result<Self> {
        let header: Vec<_> = fields.iter().map(|field| simplify(field)).collect();
        let mut places = [0; 4];
        for (place, names) in places.iter_mut().zip(NAMES) {
            let found = names.iter().find_map(|name| header.iter().position(|it| it == name));
            *place = found.with_context(|| format!("the header has no {} column", names[0]))?;
            let name = &header[*place];
            ensure!(!header[*place + 1..].contains(name), "the header has two {name} columns");
        }
        Ok(Self { places, width: filled(fields) })
    }

    /// The four fields that matter. A row of another width is refused, as its fields may have slid.
    pub fn pick<'a>(&self, fields: &'a [String]) -> Result<[&'a str; 4]> {
        ensure!(
            (filled(fields)..=fields.len()).contains(&self.width),
            "expected {} fields, as in the header or in \"frame id x y\", but found {}",
            self.width,
            filled(fields)
        );
        Ok(self.places.map(|place| fields[place].as_str()))
    }
}

/// The number of fields, less the empty ones that spreadsheets leave at the end.
pub fn filled(fields: &[String]) -> usize {
    fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

/// Turns `Pos X (m)` into `posx`.
fn simplify(name: &str) -> String {
    let letters = name.chars().take_while(|c| !"([".contains(*c)).filter(|c| c.is_alphanumeric());
    letters.collect::<String>().to_lowercase()
}
