//! Finds the table in a text: where it starts, what separates its fields, and its columns.

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::columns::{Columns, HINT, filled};
use crate::fields::{SEPARATORS, split, split_all, split_names};
use crate::text::{self, excerpt};

/// What follows `#` in a broken spreadsheet cell. Such a row must not pass for a comment.
const CELL_ERRORS: [&str; 6] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?"];
/// How many lines of titles may come before a header.
const MAX_TITLES: usize = 20;
/// How many of the comments at either end of those before the first row may name the columns.
const MAX_COMMENTS: usize = 200;
/// In bytes. It bounds the memory that one line's fields can take.
const MAX_LINE: usize = 1 << 16;

/// A line's number and text.
type Line<'a> = (usize, &'a str);

struct Layout {
    /// The number of the first line after any titles and header.
    start: usize,
    separator: u8,
    columns: Columns,
}

/// Calls `f` with each row's line number, its frame, id, x and y fields, and whether the first is a time. `given`
/// overrides what the file says of its columns.
pub fn for_each_row(
    text: &str,
    given: Option<Columns>,
    mut f: impl FnMut(usize, [&str; 4], bool) -> Result<()>,
) -> Result<()> {
    for (number, line) in text::lines(text) {
        ensure!(line.len() <= MAX_LINE, "line {number} is longer than {MAX_LINE} bytes");
    }
    // Not trimmed, because a leading tab is an empty field.
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let Layout { start, separator, columns } = find_layout(lines.clone(), given)?;
    let rows = lines.filter(|&(number, line)| number >= start && comment(line).is_none());
    for ((number, _), fields) in rows.clone().zip(split_all(rows.map(|row| row.1), separator)) {
        let row = fields.and_then(|fields| match filled(&fields) {
            0 => Ok(()),
            _ => f(number, columns.pick(&fields)?, columns.has_times),
        });
        row.with_context(|| format!("line {number}"))?;
    }
    Ok(())
}

fn find_layout<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    given: Option<Columns>,
) -> Result<Layout> {
    let lines = lines.filter(|(_, line)| line.contains(char::is_alphanumeric));
    let mut rows = lines.clone().filter(|(_, line)| comment(line).is_none());
    // Stopping at the first row of numbers means that no data is ever skipped as a title.
    let titles: Vec<_> = rows.clone().take(MAX_TITLES).take_while(|it| numbers(it.1) < 3).collect();

    let mut failure = None;
    for &(number, line) in &titles {
        let Some((separator, names)) = header(line) else { continue };
        let named = given.map(|it| Ok(it.widened_to(filled(&names))));
        match named.unwrap_or_else(|| Columns::from_header(&names)) {
            Ok(columns) => {
                // A row of units, or of longer names, may follow.
                let below = titles.iter().skip_while(|it| it.0 <= number).take(2);
                let last = below.take_while(|it| is_caption(it.1)).last().map_or(number, |it| it.0);
                return Ok(Layout { start: last + 1, separator, columns });
            }
            Err(error) => failure = Some(anyhow!("line {number}: {error}; {HINT}")),
        }
    }
    failure.map_or(Ok(()), Err)?;

    let (first, row) = rows.nth(titles.len()).context("the file has no rows of data")?;
    // A gap inside a field means that the separator is a false one, such as a decimal comma.
    let splits = |&separator: &u8| {
        let fields = split(row, separator);
        fields.len() >= 4 && !fields.iter().any(|field| field.contains(char::is_whitespace))
    };
    let separator = [b';', b'|', b','].into_iter().find(splits).unwrap_or(b' ');
    let width = filled(&split(row, separator));
    if let Some(columns) = given {
        return Ok(Layout { start: first, separator, columns: columns.widened_to(width) });
    }
    let may_be_columns = |it: &&Line| filled(&split(it.1, separator)) == width || numbers(it.1) > 1;
    if let Some((number, line)) = titles.iter().find(may_be_columns) {
        bail!("line {number}: {} is not a row or a known header; {HINT}", excerpt(line));
    }
    let comments = lines.take_while(|line| line.0 < first);
    let columns = columns_in_comments(comments, width)?.unwrap_or(Columns::PLAIN);
    Ok(Layout { start: first, separator, columns })
}

/// Some tools write the header as a comment.
fn columns_in_comments<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    width: usize,
) -> Result<Option<Columns>> {
    let count = lines.clone().count();
    let lines = lines.enumerate().filter(|&(nth, _)| nth.min(count - nth) < MAX_COMMENTS);
    let mut found = None;
    let mut doubt = None;
    for (_, (number, line)) in lines {
        let names = comment(line).and_then(|text| header(text.rsplit(':').next()?));
        match names.map_or(Ok(None), |(_, names)| Columns::from_comment(&names, width)) {
            Ok(None) => {}
            Ok(columns) if found.is_none() || found == columns => found = columns,
            Ok(_) => bail!("line {number}: an earlier comment names other columns; {HINT}"),
            Err(error) => doubt = Some(anyhow!("line {number}: {error}; {HINT}")),
        }
    }
    doubt.filter(|_| found.is_none()).map_or(Ok(found), Err)
}

/// The separator and the names, if the line is meant as a header. The separator that makes it a
/// whole one comes first.
fn header(line: &str) -> Option<(u8, Vec<String>)> {
    let splits = SEPARATORS.into_iter().map(|separator| (separator, split_names(line, separator)));
    let headers = splits.filter(|(_, names)| Columns::is_header(names));
    headers.min_by_key(|(_, names)| Columns::from_header(names).is_err())
}

/// A row in which every cell is broken has no numbers either.
fn is_caption(line: &str) -> bool {
    numbers(line) == 0 && !CELL_ERRORS.iter().any(|error| line.contains(&format!("#{error}")))
}

/// How many numbers a line has, however they are separated. A date is none.
fn numbers(line: &str) -> usize {
    let is_gap = |c: char| "\"'".contains(c) || c.is_ascii() && SEPARATORS.contains(&(c as u8));
    let line = line.replace('\u{2212}', "-");
    line.split(|c: char| is_gap(c) || c.is_whitespace())
        .filter(|it| it.parse::<f64>().is_ok())
        .count()
}

fn comment(line: &str) -> Option<&str> {
    let text =
        ["#", "%", "//"].into_iter().find_map(|mark| line.trim_start().strip_prefix(mark))?;
    (!CELL_ERRORS.iter().any(|error| text.starts_with(error))).then_some(text)
}
