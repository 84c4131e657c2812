//! How every example talks to the terminal.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on stderr that clears itself when dropped. It is hidden unless stderr is a terminal.
pub fn progress(what: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear)
}

/// Prints a summary, or an error on one line. Returning the error from `main` instead would add a
/// backtrace for anyone who has `RUST_BACKTRACE` set.
pub fn report(summary: Result<String>) -> ExitCode {
    match summary.and_then(|summary| Ok(writeln!(io::stdout(), "{summary}")?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
