//! `dagling-bindgen MODULE OUTPUT_DIRECTORY` does what `wasm-bindgen --target no-modules` does.
//!
//! That command takes minutes longer to compile, as it includes a test server with a TLS stack.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, output_directory] = arguments.as_slice() else {
        return Err("usage: dagling-bindgen MODULE OUTPUT_DIRECTORY".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).no_modules(true)?.typescript(true).omit_default_module_path(false);
    Ok(bindgen.generate(output_directory)?)
}
