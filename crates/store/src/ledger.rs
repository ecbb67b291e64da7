//! The append-only record of credits reserved, spent and given back.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::sql::{get_count, get_named};
use crate::{Batch, Caller, Result, Store, new_id, now};

named_enum! {
    /// Once a batch has ended, its reservation equals its charges plus its release.
    EntryKind {
        Reserve = "reserve",
        Charge = "charge",
        Release = "release",
        Refund = "refund",
    }
}

/// What an engine's provider counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct TokenCounts {
    pub input: u64,
    /// Those of `input` that came from the provider's cache.
    pub cached_input: u64,
    pub output: u64,
}

impl TokenCounts {
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            input: get_count(row, "input_tokens")?,
            cached_input: get_count(row, "cached_tokens")?,
            output: get_count(row, "output_tokens")?,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub kind: EntryKind,
    pub credits: u64,
    pub words: u64,
    pub language: Option<String>,
    pub tokens: TokenCounts,
}

impl Entry {
    pub(crate) fn new(kind: EntryKind, credits: u64) -> Self {
        Self { kind, credits, words: 0, language: None, tokens: TokenCounts::default() }
    }

    pub(crate) async fn append(self, connection: &mut AnyConnection, batch: &Batch) -> Result<()> {
        self.book(connection, &batch.workspace, batch.payer(), Some(batch)).await
    }

    /// An entry for nothing is left out.
    async fn book(
        self,
        connection: &mut AnyConnection,
        workspace: &str,
        actor: &str,
        batch: Option<&Batch>,
    ) -> Result<()> {
        if self.credits == 0 && self.words == 0 && self.tokens.is_zero() {
            return Ok(());
        }
        let insert = sql!(
            "INSERT INTO ledger (id, workspace_id, project_id, batch_id, actor, kind, credits, words, language,
                input_tokens, cached_tokens, output_tokens, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            new_id("led"),
            workspace,
            batch.and_then(|batch| batch.project.as_ref()),
            batch.map(|batch| &batch.id),
            actor,
            self.kind.name(),
            self.credits,
            self.words,
            self.language,
            self.tokens.input,
            self.tokens.cached_input,
            self.tokens.output,
            now(),
        );
        insert.execute(connection).await.map(drop)
    }
}

impl Batch {
    /// Whoever approved it, and so is booked for what it costs.
    pub(crate) fn payer(&self) -> &str {
        self.approved_by.as_ref().unwrap_or(&self.created_by)
    }
}

impl Store {
    /// Records tokens that were spent on no batch, and cost no credits.
    pub async fn record_tokens(&self, caller: &Caller, tokens: TokenCounts) -> Result<()> {
        let entry = Entry { tokens, ..Entry::new(EntryKind::Charge, 0) };
        entry.book(&mut *self.connection().await?, &caller.workspace, &caller.actor, None).await
    }

    /// A batch's entries, oldest first. They remain after it is deleted.
    pub async fn ledger(&self, caller: &Caller, batch_id: &str) -> Result<Vec<Entry>> {
        let select = sql!("SELECT * FROM ledger WHERE batch_id = ? AND", batch_id).then(caller.can_see());
        let rows = select.then(sql!("ORDER BY id")).rows(&mut *self.connection().await?).await?;
        let entries = rows.iter().map(|row| {
            Ok(Entry {
                kind: get_named(row, "kind")?,
                credits: get_count(row, "credits")?,
                words: get_count(row, "words")?,
                language: row.try_get("language")?,
                tokens: TokenCounts::from_row(row)?,
            })
        });
        entries.collect()
    }
}
