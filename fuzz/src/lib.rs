//! The fuzz targets: one for each format, and one for each other kind of input that we parse ourselves.

mod files;
mod messages;
mod models;
mod wrapping;

use std::fs;
use std::path::{Path, PathBuf};

pub struct Target {
    pub seeds: Vec<Vec<u8>>,
    pub run: Box<Run>,
}

/// Panics at a fault, and otherwise tells whether the input was accepted.
type Run = dyn Fn(&[u8]) -> bool + Send + Sync;

pub fn target(name: &str) -> Option<Target> {
    let seeded = |run: fn(&[u8]) -> bool| {
        let seeds = children(&format!("seeds/{name}")).map(|path| fs::read(path).unwrap());
        Target { seeds: seeds.collect(), run: Box::new(run) }
    };
    Some(match name {
        "message" => seeded(messages::run),
        "tbx" => seeded(files::termbase),
        "tmx" => seeded(files::memory),
        "checkpoint" => models::checkpoint(),
        "tokenizer" => models::tokenizer(),
        _ => files::format(tolka_formats::formats().find(|format| format.name == name)?),
    })
}

fn children(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|entry| entry.unwrap().path())
}
