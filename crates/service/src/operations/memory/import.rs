//! Filling the memory from TMX, from a bilingual file, or from a resource file and its original.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tolka_formats::memory::{Aligned, TmxReader, is_tmx, read_pair};
use tolka_formats::{File, Limits, find_format};
use tolka_store::Scope;
use tolka_store::account::Action;
use tolka_store::memory::NewEntry;
use tolka_text::Language;

use super::entries::read_language;
use super::{GetMemory, PairCount};
use crate::disk::file_error;
use crate::memory::{Entry, Shelves};
use crate::operations::access::{FileInput, ReceivedFile};
use crate::service::blocking;
use crate::{Call, Effect, ErrorCode, Operation, Origin, Result, Spec, Surface};

/// Other writers wait for each transaction. Smaller ones would rewrite the same pages of the index more often.
const ENTRIES_PER_TRANSACTION: usize = 20_000;
const BYTES_PER_TRANSACTION: usize = 16 << 20;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ImportMemory {
    #[serde(flatten)]
    pub file: FileInput,
    /// The original, if the file is a translated resource file.
    pub source_file: Option<FileInput>,
    /// By default, the languages are those that the files name.
    pub source_language: Option<String>,
    pub target_language: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ImportedMemory {
    pub imported: u64,
    /// Units that lack one of the languages, or whose translation fails the checks.
    pub skipped: u64,
    pub pairs: Vec<PairCount>,
}

impl Operation for ImportMemory {
    type Output = ImportedMemory;

    const SPEC: Spec = Spec {
        name: "import_memory",
        title: "Import into the memory",
        description: "Add the translations of a TMX file, of a bilingual file such as XLIFF or PO, or of a resource \
            file whose original is `source_file`. Importing them again adds nothing.",
        scope: Scope::GlossariesWrite,
        effect: Effect::Changes,
        ..GetMemory::SPEC
    };

    async fn run(self, call: Call<'_>) -> Result<ImportedMemory> {
        let languages = (read_language(&self.source_language)?, read_language(&self.target_language)?);
        let (store, caller) = (call.store().await?, &call.session.caller);
        let input = Input::open(&call, self.file, self.source_file).await?;
        let (name, limits) = (input.name.clone(), call.service.settings().config.limits.clone());
        // The next entries are read while the last are stored.
        let (sender, mut receiver) = mpsc::channel(1);
        let mut collector = Collector::new(caller.workspace.clone(), sender);
        let reading = blocking(move || input.read(languages, &limits, &mut collector).map(|()| collector.finish()));
        let storing = async move {
            while let Some(entries) = receiver.recv().await {
                store.import_entries(caller, entries).await?;
            }
            Ok(())
        };
        let ((), imported) = tokio::try_join!(storing, reading)?;
        if imported.imported == 0 {
            return Err(ErrorCode::InvalidFile.error(format!(
                "{name} has no translation that can be used ({} skipped). Check that the languages are the file's.",
                imported.skipped
            )));
        }
        store.record(caller, Action::MemoryImported, &format!("{} entries", imported.imported)).await?;
        // A command has no worker that would do it later.
        if call.session.surface == Surface::CommandLine {
            call.service.index_memory(0).await?;
        }
        Ok(imported)
    }
}

struct Input {
    name: String,
    file: std::fs::File,
    original: Option<ReceivedFile>,
}

impl Input {
    async fn open(call: &Call<'_>, file: FileInput, original: Option<FileInput>) -> Result<Self> {
        let (name, file) = file.open(call, "memory.tmx").await?;
        let Some(original) = original else { return Ok(Self { name, file, original: None }) };
        if is_tmx(&name) {
            return Err(ErrorCode::InvalidArgument.error("TMX holds its own sources. Give it alone."));
        }
        let extension = Path::new(&name).extension().unwrap_or_default().to_string_lossy();
        let original = Some(original.read(call, &format!("source.{extension}")).await?);
        Ok(Self { name, file, original })
    }

    fn read(
        self,
        languages: (Option<Language>, Option<Language>),
        limits: &Limits,
        collector: &mut Collector,
    ) -> Result<()> {
        let Self { name, mut file, original } = self;
        let failed = |error| file_error("read", Path::new(&name), &error);
        if !is_tmx(&name) {
            find_format(&name)?.check_size(&name, file.metadata().map_err(failed)?.len(), limits)?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(failed)?;
            let original = original.as_ref().map(|original| File { name: &original.name, bytes: &original.bytes });
            let paired = read_pair(File { name: &name, bytes: &bytes }, original, languages, limits)?;
            collector.skipped = paired.skipped;
            return paired.translations.into_iter().try_for_each(|aligned| collector.add(aligned));
        }
        TmxReader::new(&name, &file, languages.clone(), limits)?.verify()?;
        file.rewind().map_err(failed)?;
        let mut reader = TmxReader::new(&name, file, languages, limits)?;
        while let Some(unit) = reader.next_unit()?.filter(|_| !collector.sender.is_closed()) {
            collector.skipped += u64::from(unit.is_empty());
            unit.into_iter().try_for_each(|aligned| collector.add(aligned))?;
        }
        Ok(())
    }
}

/// Counts translations, and sends them on as entries, a transaction's worth at a time.
struct Collector {
    workspace: String,
    sender: mpsc::Sender<Vec<NewEntry>>,
    entries: Vec<NewEntry>,
    bytes: usize,
    counts: BTreeMap<(String, String), u64>,
    skipped: u64,
}

impl Collector {
    fn new(workspace: String, sender: mpsc::Sender<Vec<NewEntry>>) -> Self {
        Self { workspace, sender, entries: Vec::new(), bytes: 0, counts: BTreeMap::new(), skipped: 0 }
    }

    fn add(&mut self, Aligned { from, to, segment, target }: Aligned) -> Result<()> {
        let entry = Entry::new((&from, &to), &segment, target, Origin::Import);
        let stored = entry.imported(Shelves::new(&self.workspace, (&from, &to)))?;
        *self.counts.entry((entry.from, entry.to)).or_default() += 1;
        self.bytes += stored.document.len();
        self.entries.push(stored);
        if self.entries.len() >= ENTRIES_PER_TRANSACTION || self.bytes >= BYTES_PER_TRANSACTION {
            self.send();
        }
        Ok(())
    }

    fn send(&mut self) {
        // The receiver is gone only if the store has failed, and that error is the one to report.
        let _ = self.sender.blocking_send(std::mem::take(&mut self.entries));
        self.bytes = 0;
    }

    fn finish(mut self) -> ImportedMemory {
        self.send();
        let imported = self.counts.values().sum();
        let pairs = (self.counts.into_iter()).map(|((source_language, target_language), entries)| PairCount {
            source_language,
            target_language,
            entries,
        });
        ImportedMemory { imported, skipped: self.skipped, pairs: pairs.collect() }
    }
}
