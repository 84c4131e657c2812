//! Reads text files, whichever editor or system saved them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

const MAX_MIB: u64 = 128;

/// Gives `parse` the file's text, with `\n` line ends, and names the file in any error.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    read(path).and_then(|text| parse(&text)).with_context(|| path.display().to_string())
}

/// The lines that are not blank, trimmed, with their numbers.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// The start of `text` in quotes, short enough for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_MIB << 20, "the file is over the limit of {MAX_MIB} MiB");
    // A byte-order mark overrides UTF-8. Other encodings differ only in comments and labels.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!text.contains('\0'), "this is not a text file; save it as UTF-8 text");
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
