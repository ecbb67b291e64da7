//! Counting, listing and erasing entries.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use tolka_store::memory::{EntryFilter, Order};
use tolka_text::Language;

use crate::memory::Entry;
use crate::operations::access::WITHOUT_MCP;
use crate::operations::page::invalid_cursor;
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{Call, Confirmation, Effect, ErrorCode, Operation, Origin, Result, Spec};

const ID_PREFIX: &str = "mem_";

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MemoryEntry {
    pub id: String,
    pub source_language: String,
    pub target_language: String,
    pub source: String,
    pub target: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub codes: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub origin: Origin,
    pub updated_at: String,
}

impl MemoryEntry {
    pub(super) fn new(id: i64, Entry { from, to, origin, updated_at, segment, target, .. }: Entry) -> Self {
        Self {
            id: format!("{ID_PREFIX}{id}"),
            source_language: from,
            target_language: to,
            source: segment.source.to_wire(),
            target: target.to_wire(),
            codes: (1_usize..).zip(segment.codes).map(|(number, code)| (number.to_string(), code.label)).collect(),
            note: segment.context.note,
            origin,
            updated_at: show_time(updated_at),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct MemoryFilter {
    /// A language without a region includes its regional forms.
    pub source_language: Option<String>,
    pub target_language: Option<String>,
    pub origin: Option<Origin>,
}

impl MemoryFilter {
    pub(super) fn read(&self) -> Result<EntryFilter> {
        let tag = |name| Ok(read_language(name)?.map(|language| language.to_string())) as Result<_>;
        Ok(EntryFilter {
            source_language: tag(&self.source_language)?,
            target_language: tag(&self.target_language)?,
            origin: self.origin.map(Origin::name),
            ids: None,
        })
    }
}

pub(super) fn read_language(name: &Option<String>) -> Result<Option<Language>> {
    Ok(name.as_deref().map(Language::parse).transpose()?)
}

pub(super) fn read_cursor(cursor: &Option<String>) -> Result<Option<i64>> {
    cursor.as_deref().map(|cursor| cursor.parse().map_err(|_| invalid_cursor())).transpose()
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetMemory {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MemorySummary {
    pub entries: u64,
    pub pairs: Vec<PairCount>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PairCount {
    pub source_language: String,
    pub target_language: String,
    pub entries: u64,
}

impl Operation for GetMemory {
    type Output = MemorySummary;

    const SPEC: Spec = Spec {
        name: "get_memory",
        title: "Count the memory's entries",
        description: "How many entries the translation memory has for each pair of languages.",
        toolset: "text",
        scope: Scope::GlossariesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<MemorySummary> {
        let counts = call.store().await?.entry_counts(&call.session.caller).await?.into_iter();
        let pairs: Vec<_> = counts
            .map(|(source_language, target_language, entries)| PairCount { source_language, target_language, entries })
            .collect();
        Ok(MemorySummary { entries: pairs.iter().map(|pair| pair.entries).sum(), pairs })
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListMemory {
    #[serde(flatten)]
    pub filter: MemoryFilter,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListMemory {
    type Output = Page<MemoryEntry>;

    const SPEC: Spec = Spec {
        name: "list_memory",
        title: "List the memory's entries",
        description: "List the entries of the translation memory, newest first.",
        ..GetMemory::SPEC
    };

    async fn run(self, call: Call<'_>) -> Result<Page<MemoryEntry>> {
        let order = Order::NewestFirst(read_cursor(&self.paging.cursor)?.unwrap_or(i64::MAX));
        let (filter, limit) = (self.filter.read()?, self.paging.wanted() as u64);
        let entries = call.store().await?.entries(&call.session.caller, &filter, order, limit).await?;
        let mut entries: Vec<_> = entries.iter().collect();
        entries.sort_by_key(|stored| Reverse(stored.id));
        let items = entries.into_iter().map(|stored| {
            Ok((MemoryEntry::new(stored.id, serde_json::from_str(stored.document)?), stored.id.to_string()))
        });
        Ok(self.paging.page(items.collect::<Result<_>>()?))
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DeleteMemory {
    #[serde(flatten)]
    pub filter: MemoryFilter,
    /// From a search or a list.
    pub ids: Option<Vec<String>>,
    /// Needed when nothing else chooses the entries.
    pub all: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeletedEntries {
    pub deleted: u64,
}

impl Operation for DeleteMemory {
    type Output = DeletedEntries;

    const SPEC: Spec = Spec {
        name: "delete_memory",
        title: "Erase memory entries",
        description: "Erase the entries of the translation memory that pass all the conditions given. A paragraph and \
            its sentences go together. This cannot be undone.",
        scope: Scope::GlossariesWrite,
        effect: Effect::Destructive,
        ..GetMemory::SPEC
    };

    async fn confirmation(&self, _: Call<'_>) -> Result<Option<Confirmation>> {
        let message = "Erase every entry of the translation memory that meets these conditions? This cannot be undone.";
        Ok(self.ids.is_none().then(|| Confirmation { message: message.to_owned(), binding: String::new() }))
    }

    async fn run(self, call: Call<'_>) -> Result<DeletedEntries> {
        let mut filter = self.filter.read()?;
        filter.ids = self.ids.map(|ids| ids.iter().map(|id| read_id(id)).collect()).transpose()?;
        if filter == EntryFilter::default() && self.all != Some(true) {
            let message = "Say which entries to erase: by their ids, their languages or their origin, or `all`.";
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        let store = call.store().await?;
        let deleted = store.delete_entries(&call.session.caller, &filter).await?;
        store.scrub().await?;
        Ok(DeletedEntries { deleted })
    }
}

fn read_id(id: &str) -> Result<i64> {
    id.strip_prefix(ID_PREFIX).and_then(|number| number.parse().ok()).ok_or_else(|| {
        ErrorCode::InvalidArgument.error(format!("\"{id}\" is not an entry's id. Search the memory to find one."))
    })
}
