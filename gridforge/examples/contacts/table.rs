//! Finds the table in a text: where it starts, what separates its fields, and its header.

use anyhow::{Context, Result, ensure};

use crate::columns::{Columns, filled};
use crate::text;

/// In the order they are tried. A space stands for any run of spaces and tabs.
const SEPARATORS: [u8; 5] = *b";\t|, ";
/// What follows `#` in a broken spreadsheet cell. Such a row must not pass for a comment.
const CELL_ERRORS: [&str; 6] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?"];
/// How many lines of titles may come before a header.
const MAX_TITLES: usize = 20;
/// In bytes. It bounds the memory that one line's fields can take.
const MAX_LINE: usize = 1 << 16;

struct Layout {
    /// The number of the first line after any header.
    start: usize,
    separator: u8,
    columns: Columns,
}

/// Calls `f` with each row's line number, and its frame, id, x and y fields.
pub fn for_each_row(text: &str, mut f: impl FnMut(usize, [&str; 4]) -> Result<()>) -> Result<()> {
    for (number, line) in text::lines(text) {
        ensure!(line.len() <= MAX_LINE, "line {number} is longer than {MAX_LINE} bytes");
    }
    let layout = find_layout(text)?;
    // Not trimmed, because a leading tab is an empty field.
    for (number, line) in (1..).zip(text.lines()).skip(layout.start - 1) {
        let fields = split(line, layout.separator);
        if comment(line).is_none() && filled(&fields) > 0 {
            let is_closed = line.matches('"').count().is_multiple_of(2);
            ensure!(is_closed, "line {number}: a quote is not closed; a row must be one line");
            let row = layout.columns.pick(&fields);
            row.and_then(|row| f(number, row)).with_context(|| format!("line {number}"))?;
        }
    }
    Ok(())
}

fn find_layout(text: &str) -> Result<Layout> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(char::is_alphanumeric));
    let rows = lines.clone().filter(|(_, line)| comment(line).is_none());

    // Stopping at the first row of numbers means that no data is ever skipped as a title.
    let mut failure = None;
    for (number, line) in rows.clone().take(MAX_TITLES).take_while(|(_, line)| !is_data(line)) {
        match header(line).map(|it| it.with_context(|| format!("line {number}"))) {
            Some(Ok((separator, columns))) => {
                return Ok(Layout { start: number + 1, separator, columns });
            }
            Some(Err(error)) => failure = Some(error),
            None => {}
        }
    }
    if let Some(error) = failure {
        return Err(error);
    }

    let (first, row) = rows.clone().next().context("the file has no rows of data")?;
    // A gap inside a field means that the separator is a false one, such as a decimal comma.
    let splits = |&separator: &u8| {
        let fields = split(row, separator);
        fields.len() >= 4 && !fields.iter().any(|field| field.contains(char::is_whitespace))
    };
    let separator = [b';', b'|', b','].into_iter().find(splits).unwrap_or(b' ');
    // Some tools write the header as a comment. Prose is told from it by its number of words.
    let columns = lines
        .take_while(|&(number, _)| number < first)
        .filter_map(|(_, line)| header(comment(line)?.rsplit(':').next()?)?.ok())
        .map(|(_, columns)| columns)
        .find(|columns| columns.width == filled(&split(row, separator)));
    Ok(Layout { start: 1, separator, columns: columns.unwrap_or(Columns::PLAIN) })
}

/// The separator and the columns, if the line is meant as a header.
fn header(line: &str) -> Option<Result<(u8, Columns)>> {
    SEPARATORS.into_iter().find_map(|separator| {
        let fields = split(line, separator);
        Columns::is_header(&fields).then(|| Ok((separator, Columns::from_header(&fields)?)))
    })
}

/// Whether the line has three numbers, however they are separated. A lone date does not count.
fn is_data(line: &str) -> bool {
    let words = line.split(|c: char| c == '"' || c.is_ascii() && SEPARATORS.contains(&(c as u8)));
    words.filter(|word| word.parse::<f64>().is_ok()).count() >= 3
}

fn comment(line: &str) -> Option<&str> {
    let text =
        ["#", "%", "//"].into_iter().find_map(|mark| line.trim_start().strip_prefix(mark))?;
    (!CELL_ERRORS.iter().any(|error| text.starts_with(error))).then_some(text)
}

/// The fields of a line, trimmed and unquoted. A quote never runs on into the next line, so a stray
/// one cannot swallow rows.
fn split(line: &str, separator: u8) -> Vec<String> {
    let is_spaced = separator == b' ';
    let mut is_quoted = false;
    let fields = line.split(|c: char| {
        is_quoted ^= c == '"';
        !is_quoted && (c == char::from(separator) || is_spaced && c.is_whitespace())
    });
    fields
        .filter(|field| !(is_spaced && field.is_empty()))
        .map(|field| field.trim().trim_matches(['"', '\'']).trim().to_owned())
        .collect()
}
