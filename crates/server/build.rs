//! Embeds every page under `docs/`, so that a new page is served without being listed anywhere.

use std::path::Path;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../docs");
    let mut names = page_names(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../docs"), "")?;
    names.sort();
    let page = |name: &String| {
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../docs/\", {name:?}, \".md\")");
        format!("Page {{ name: {name:?}, markdown: include_str!({path}) }}")
    };
    let pages: Vec<String> = names.iter().map(page).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), format!("&[{}]", pages.join(", ")))?)
}

fn page_names(folder: &Path, prefix: &str) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            names.extend(page_names(&entry.path(), &format!("{name}/"))?);
        } else {
            names.extend(name.strip_suffix(".md").map(str::to_owned));
        }
    }
    Ok(names)
}
