//! The translation memory: searching it, filling it from files, exporting it and erasing from it.

mod entries;
mod export;
mod import;
mod search;

pub use entries::{
    DeleteMemory, DeletedEntries, GetMemory, ListMemory, MemoryEntry, MemoryFilter, MemorySummary, PairCount,
};
pub use export::{ExportMemory, TmxPiece};
pub use import::{ImportMemory, ImportedMemory};
pub use search::{MemoryMatch, SearchMemory};

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 6] = [
    Descriptor::of::<SearchMemory>(),
    Descriptor::of::<GetMemory>(),
    Descriptor::of::<ListMemory>(),
    Descriptor::of::<ImportMemory>(),
    Descriptor::of::<ExportMemory>(),
    Descriptor::of::<DeleteMemory>(),
];
