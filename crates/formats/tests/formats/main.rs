//! The formats, tested through `extract` and `merge`.

mod keyed;
mod markup;
mod memory;
mod naming;
mod office;
mod pdf;
mod plain;
mod resources;
mod subtitles;
mod suite;
mod support;
mod tables;
mod xml_resources;
