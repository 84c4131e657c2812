//! Which fields of a row hold the frame, the id, x and y.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

/// Ends every message about a file whose columns are in doubt.
pub const HINT: &str = "name the columns in their order, as in --columns id,frame,x,y";

/// The names that each column may have, best first, without case, punctuation or unit.
const NAMES: [&[&str]; 4] = [
    &[
        "frame",
        "frameid",
        "framenumber",
        "fr",
        "step",
        "timestep",
        "time",
        "t",
        "timestamp",
        "seconds",
    ],
    &[
        "id",
        "personid",
        "persid",
        "pedestrianid",
        "pedid",
        "trackid",
        "agentid",
        "pid",
        "person",
        "pedestrian",
        "ped",
        "agent",
        "track",
    ],
    &["x", "xest", "posx", "xpos"],
    &["y", "yest", "posy", "ypos"],
];
/// Under these, a frame need not be a whole number.
const TIMES: [&str; 4] = ["time", "t", "timestamp", "seconds"];
const UNITS: [&str; 7] = ["_m", "_cm", "_mm", "_px", "_s", "_ms", "_sec"];
/// A comment with one of these is a sentence.
const PROSE: [&str; 9] = ["the", "and", "of", "in", "is", "are", "each", "per", "for"];

#[derive(Clone, Copy, PartialEq)]
pub struct Columns {
    places: [usize; 4],
    /// The number of fields in a row.
    width: usize,
    pub has_times: bool,
}

impl Columns {
    /// The order in a file that names no columns.
    pub const PLAIN: Self = Self { places: [0, 1, 2, 3], width: 4, has_times: false };

    /// Whether these fields name enough of the columns to be meant as a header.
    pub fn is_header(fields: &[String]) -> bool {
        find(&simplify(fields)).into_iter().flatten().count() >= 2
    }

    pub fn from_header(fields: &[String]) -> Result<Self> {
        let header = simplify(fields);
        let mut places = [0; 4];
        for ((place, found), names) in places.iter_mut().zip(find(&header)).zip(NAMES) {
            *place = found.with_context(|| format!("the header has no {} column", names[0]))?;
            let name = &header[*place];
            ensure!(!header[*place + 1..].contains(name), "the header has two {name} columns");
        }
        Ok(Self::new(places, &header, filled(fields)))
    }

    fn new(places: [usize; 4], names: &[String], width: usize) -> Self {
        Self { places, width, has_times: TIMES.contains(&names[places[0]].as_str()) }
    }

    /// The columns that a comment names for rows of `width` fields, or `None` if it is about
    /// something else.
    pub fn from_comment(words: &[String], width: usize) -> Result<Option<Self>> {
        let whole = |words: &[String]| Self::from_header(words).ok().filter(|it| it.width == width);
        // The names may follow an introduction, or have a remark after them.
        let among_others = || words.windows(4).find_map(whole);
        if let Some(columns) = whole(words).or_else(among_others) {
            return Ok(Some(columns));
        }
        let names = simplify(words);
        let found = find(&names);
        let known = found.into_iter().flatten().count();
        if known < 2 || names.iter().any(|name| PROSE.contains(&name.as_str())) {
            return Ok(None);
        }
        if filled(words) != width {
            let is_plain = known < 4 || found.is_sorted();
            ensure!(is_plain, "it names {} columns, but the rows have {width}", filled(words));
            return Ok(None);
        }
        // The others are what is left, where that leaves no doubt. Swapping x and y changes nothing.
        if width != 4 || known == 2 && !matches!(found[..2], [Some(0..2), Some(0..2)]) {
            bail!("it is not clear which columns these are");
        }
        let mut rest = (0..4).filter(|&place| !found.contains(&Some(place)));
        let places = found.map(|place| place.or_else(|| rest.next()).unwrap_or_default());
        Ok(Some(Self::new(places, &names, width)))
    }

    /// The same columns, in rows that may have more after them.
    pub fn widened_to(self, width: usize) -> Self {
        Self { width: self.width.max(width), ..self }
    }

    /// The four fields that matter. A row of another width is refused, as its fields may have slid.
    pub fn pick<'a>(&self, fields: &'a [String]) -> Result<[&'a str; 4]> {
        let width = self.width;
        let found = filled(fields);
        ensure!(
            (found..=fields.len()).contains(&width),
            "expected {width} fields, but found {found}; if all rows have those, {HINT}"
        );
        Ok(self.places.map(|place| fields[place].as_str()))
    }
}

impl FromStr for Columns {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let names: Vec<_> =
            list.split(',').flat_map(|it| it.trim().split(' ')).map(String::from).collect();
        Self::from_header(&names).map_err(|_| "list frame, id, x and y, once each".into())
    }
}

/// The number of fields, less the empty ones that spreadsheets leave at the end.
pub fn filled(fields: &[String]) -> usize {
    fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

/// The place of each column that has one of its names.
fn find(header: &[String]) -> [Option<usize>; 4] {
    NAMES.map(|names| names.iter().find_map(|name| header.iter().position(|it| it == name)))
}

/// Turns `Pos X (m)`, `pos_x/m` and `pos_x_m` into `posx`.
fn simplify(names: &[String]) -> Vec<String> {
    let simplify = |name: &String| {
        let name = name.split(['(', '[', '/']).next().unwrap_or_default().to_lowercase();
        let name = UNITS.iter().find_map(|unit| name.strip_suffix(unit)).unwrap_or(&name);
        name.chars().filter(|c| c.is_alphanumeric()).collect()
    };
    names.iter().map(simplify).collect()
}
