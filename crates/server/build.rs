//! Embeds every page of `docs/`, so that a new page is served without being listed anywhere.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let docs = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../docs");
    println!("cargo::rerun-if-changed=../../docs");
    let mut pages = Vec::new();
    for entry in fs::read_dir(docs)? {
        let file_name = entry?.file_name().to_string_lossy().into_owned();
        if let Some(page) = file_name.strip_suffix(".md") {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../docs/\", {file_name:?})");
            pages.push(format!("({page:?}, include_str!({path}))"));
        }
    }
    pages.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("docs.rs"), format!("&[{}]", pages.join(", ")))?)
}
