//! `site MODULE FOLDER` writes a WebAssembly module into a folder, with its JavaScript bindings and the manual.
//! Run it in the repository's root.

mod manual;

use std::path::PathBuf;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let argument = |nth| std::env::args_os().nth(nth).context("usage: site MODULE FOLDER");
    let folder = PathBuf::from(argument(2)?);
    Bindgen::new()
        .input_path(argument(1)?)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(&folder)?;
    manual::write(&folder.join("manual"))
}
