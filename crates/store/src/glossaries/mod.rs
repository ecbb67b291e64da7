//! Glossaries and their terms.

use sqlx::Row;
use sqlx::any::AnyRow;

use crate::account::{Action, Event};
use crate::sql::{Sql, containing, execute_for_all, get_count, insert_all};
use crate::{Caller, Result, Store, new_id, now};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GlossaryKey {
    pub source_language: String,
    pub target_language: String,
    pub name: String,
}

#[derive(Debug, Clone)]
pub struct Glossary {
    pub id: String,
    pub key: GlossaryKey,
    pub term_count: u64,
    pub updated_at: i64,
}

#[derive(Debug, Clone)]
pub struct StoredTerm {
    /// Unique within a glossary.
    pub folded_source: String,
    pub folded_target: String,
    pub source: String,
    pub target: String,
}

pub struct GlossaryEdit {
    pub replace_all: bool,
    /// Folded sources.
    pub remove: Vec<String>,
    pub put: Vec<StoredTerm>,
    pub most_terms: u64,
}

impl GlossaryKey {
    pub fn language_pair(&self) -> String {
        format!("{}-{}", self.source_language, self.target_language)
    }

    fn where_it_is(&self, caller: &Caller) -> Sql {
        let Self { source_language, target_language, name } = self;
        sql!("WHERE workspace_id = ? AND name = ?", &caller.workspace, name).then(sql!(
            "AND source_language = ? AND target_language = ?",
            source_language,
            target_language
        ))
    }

    fn event(&self, caller: &Caller, action: Action) -> Event {
        Event::by(caller, action, &format!("{} {}", self.language_pair(), self.name))
    }
}

impl Store {
    /// All of a workspace's glossaries, oldest first, without their terms.
    pub async fn glossaries(&self, caller: &Caller) -> Result<Vec<Glossary>> {
        let select = sql!("SELECT * FROM glossaries WHERE workspace_id = ? ORDER BY id", &caller.workspace);
        select.rows(&mut *self.connection().await?).await?.iter().map(read_glossary).collect()
    }

    pub async fn glossary(&self, caller: &Caller, key: &GlossaryKey) -> Result<Option<Glossary>> {
        let select = sql!("SELECT * FROM glossaries").then(key.where_it_is(caller));
        select.row(&mut *self.connection().await?).await?.as_ref().map(read_glossary).transpose()
    }

    /// In the order of their folded sources, from the one after `after`. `search` is folded, too.
    pub async fn terms(
        &self,
        glossary: &Glossary,
        search: Option<&str>,
        after: Option<&str>,
        limit: u64,
    ) -> Result<Vec<StoredTerm>> {
        let pattern = search.map(containing);
        let select = sql!("SELECT * FROM terms WHERE glossary_id = ?", &glossary.id)
            .filter("AND (folded_source || ' ' || folded_target) LIKE ? ESCAPE '!'", pattern)
            .filter("AND folded_source > ?", after)
            .then(sql!("ORDER BY folded_source LIMIT ?", limit));
        let rows = select.rows(&mut *self.connection().await?).await?;
        let terms = rows.iter().map(|row| {
            Ok(StoredTerm {
                folded_source: row.try_get("folded_source")?,
                folded_target: row.try_get("folded_target")?,
                source: row.try_get("source")?,
                target: row.try_get("target")?,
            })
        });
        terms.collect()
    }

    /// Creates the glossary if need be, and gives it with the number of terms removed. `None`, and nothing changed,
    /// if it would have too many terms.
    pub async fn edit_glossary(
        &self,
        caller: &Caller,
        key: &GlossaryKey,
        edit: GlossaryEdit,
    ) -> Result<Option<(Glossary, u64)>> {
        let mut transaction = self.begin().await?;
        // The update also locks the row, so that edits of one glossary run in turn.
        let upsert = sql!(
            "INSERT INTO glossaries (id, workspace_id, source_language, target_language, name, updated_at)
             VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (workspace_id, source_language, target_language, name)
             DO UPDATE SET updated_at = excluded.updated_at RETURNING id",
            new_id("gls"),
            &caller.workspace,
            &key.source_language,
            &key.target_language,
            &key.name,
            now(),
        );
        let id: String = upsert.row(&mut transaction).await?.ok_or(sqlx::Error::RowNotFound)?.try_get("id")?;
        let delete = || sql!("DELETE FROM terms WHERE glossary_id = ?", &id);
        let mut removed = if edit.replace_all { delete().execute(&mut transaction).await? } else { 0 };
        removed +=
            execute_for_all(&mut transaction, || delete().then(sql!("AND folded_source IN")), &edit.remove).await?;
        let row = |term: &StoredTerm| {
            sql!("(?, ?, ?, ?, ?)", &id, &term.folded_source, &term.folded_target, &term.source, &term.target)
        };
        let head = "INSERT INTO terms (glossary_id, folded_source, folded_target, source, target) VALUES";
        let tail = "ON CONFLICT (glossary_id, folded_source)
            DO UPDATE SET folded_target = excluded.folded_target, source = excluded.source, target = excluded.target";
        insert_all(&mut transaction, head, &edit.put, row, tail).await?;
        let count = sql!(
            "UPDATE glossaries SET term_count = (SELECT COUNT(*) FROM terms WHERE glossary_id = ?) WHERE id = ? RETURNING *",
            &id,
            &id
        );
        let glossary = read_glossary(&count.row(&mut transaction).await?.ok_or(sqlx::Error::RowNotFound)?)?;
        if glossary.term_count > edit.most_terms {
            transaction.rollback().await?;
            return Ok(None);
        }
        key.event(caller, Action::GlossaryEdited).append(&mut transaction).await?;
        transaction.commit().await?;
        Ok(Some((glossary, removed)))
    }

    pub async fn delete_glossary(&self, caller: &Caller, key: &GlossaryKey) -> Result<()> {
        let mut transaction = self.begin().await?;
        if sql!("DELETE FROM glossaries").then(key.where_it_is(caller)).execute(&mut transaction).await? > 0 {
            key.event(caller, Action::GlossaryDeleted).append(&mut transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

fn read_glossary(row: &AnyRow) -> Result<Glossary> {
    Ok(Glossary {
        id: row.try_get("id")?,
        key: GlossaryKey {
            source_language: row.try_get("source_language")?,
            target_language: row.try_get("target_language")?,
            name: row.try_get("name")?,
        },
        term_count: get_count(row, "term_count")?,
        updated_at: row.try_get("updated_at")?,
    })
}
