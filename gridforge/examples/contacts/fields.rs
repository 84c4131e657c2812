//! Splits lines into fields.

use anyhow::{Result, ensure};
use csv::ReaderBuilder;

/// In the order they are tried. A space stands for any run of spaces and tabs.
pub const SEPARATORS: [u8; 5] = *b";\t|, ";

/// The fields of each line, none of which may be blank.
pub fn split_all<'a>(
    lines: impl Iterator<Item = &'a str>,
    separator: u8,
) -> impl Iterator<Item = Result<Vec<String>>> {
    // The csv crate takes one byte between fields, and a quote only right after it.
    let mut text = Vec::new();
    for line in lines {
        let parts: Vec<_> = match separator {
            b' ' => line.split_whitespace().map(str::as_bytes).collect(),
            _ => line.split(char::from(separator)).map(|part| part.trim().as_bytes()).collect(),
        };
        text.extend(parts.join(&separator));
        text.push(b'\n');
    }
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder.from_reader(std::io::Cursor::new(text)).into_records().map(|record| {
        let record = record?;
        // A stray quote would swallow the rows after it.
        ensure!(!record.as_slice().contains('\n'), "a quote is not closed; a row must be one line");
        Ok(record.iter().map(|field| field.trim().to_owned()).collect())
    })
}

/// The fields of one line, or none if it cannot be split.
pub fn split(line: &str, separator: u8) -> Vec<String> {
    split_all([line].into_iter(), separator).next().and_then(Result::ok).unwrap_or_default()
}

/// Like [`split`], for names. Between spaces, a unit in brackets is no field of its own.
pub fn split_names(line: &str, separator: u8) -> Vec<String> {
    let mut names = split(line, separator);
    names.retain(|name| separator != b' ' || !name.starts_with(['(', '[']));
    names
}
