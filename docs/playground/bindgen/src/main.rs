//! `bindgen MODULE FOLDER` writes a WebAssembly module into a folder, with its JavaScript bindings.

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let argument = |nth| std::env::args_os().nth(nth).context("usage: bindgen MODULE FOLDER");
    Bindgen::new()
        .input_path(argument(1)?)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(argument(2)?)
}
