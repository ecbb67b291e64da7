//! A string in one language: its translation, and the job that is working on it.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::jobs::IS_OPEN;
use super::strings::{of_project, with_any_tag};
use super::{Claim, Project, ProjectChange};
use crate::sql::{ROWS_PER_STATEMENT, Sql, get_count, get_named, insert_all};
use crate::{Result, Store};

named_enum! {
    StringState {
        #[serde(alias = "untranslated")]
        Pending = "pending",
        Stale = "stale",
        Flagged = "flagged",
        #[serde(alias = "translated")]
        Done = "done",
        Reviewed = "reviewed",
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Translation {
    pub string_id: String,
    pub language: String,
    /// Of the source that was translated.
    pub source_hash: i64,
    /// Flagged, done or reviewed.
    pub state: StringState,
    /// The file itself holds it.
    pub in_file: bool,
    pub batch_id: Option<String>,
    /// In lower case.
    pub search_text: String,
    pub document: String,
}

#[derive(Debug, Clone)]
pub struct Slot {
    pub string_id: String,
    pub language: String,
    pub file_id: String,
    pub anchor: String,
    pub source_hash: i64,
    pub translation: Option<Translation>,
    pub open_job: Option<String>,
    /// That of the filter's batch.
    pub claim: Option<Claim>,
}

#[derive(Debug, Default, Clone, Copy)]
pub struct SlotFilter<'a> {
    pub ids: Option<&'a [String]>,
    /// Any of these.
    pub tags: Option<&'a [String]>,
    pub file_id: Option<&'a str>,
    /// Only those whose translation the file holds.
    pub only_in_file: bool,
    /// Only the strings of this round.
    pub batch_id: Option<&'a str>,
}

impl Slot {
    pub fn state(&self) -> StringState {
        match &self.translation {
            None => StringState::Pending,
            Some(translation) if translation.source_hash != self.source_hash => StringState::Stale,
            Some(translation) => translation.state,
        }
    }
}

impl Store {
    /// Language by language, and otherwise in no order.
    pub async fn slots(&self, project: &Project, languages: &[String], filter: SlotFilter<'_>) -> Result<Vec<Slot>> {
        let pages: Vec<Option<&[String]>> = match filter.ids {
            Some(ids) => ids.chunks(ROWS_PER_STATEMENT).map(Some).collect(),
            None => vec![None],
        };
        let (mut connection, mut slots) = (self.connection().await?, Vec::new());
        for language in languages {
            for &ids in &pages {
                for row in select_slots(project, language, SlotFilter { ids, ..filter }).rows(&mut connection).await? {
                    slots.push(read_slot(&row, language, filter.batch_id.is_some())?);
                }
            }
        }
        Ok(slots)
    }

    /// How many translations there are of each language and state.
    pub async fn translation_counts(&self, project: &Project) -> Result<Vec<(String, StringState, u64)>> {
        let select = sql!(
            "SELECT language, CASE WHEN own.source_hash = strings.source_hash THEN state ELSE 'stale' END AS standing,
                COUNT(*) AS found
             FROM strings JOIN string_translations AS own ON string_id = id WHERE project_id = ? GROUP BY 1, 2",
            &project.id
        );
        let rows = select.rows(&mut *self.connection().await?).await?;
        rows.iter()
            .map(|row| Ok((row.try_get("language")?, get_named(row, "standing")?, get_count(row, "found")?)))
            .collect()
    }
}

impl ProjectChange {
    pub async fn put_translations(&mut self, translations: &[Translation]) -> Result<()> {
        let row = |translation: &Translation| {
            sql!(
                "(?, ?, ?, ?, ?, ?, ?, ?)",
                &translation.string_id,
                &translation.language,
                translation.source_hash,
                translation.state.name(),
                translation.in_file,
                translation.batch_id.as_ref(),
                &translation.search_text,
                &translation.document,
            )
        };
        let head = "INSERT INTO string_translations
            (string_id, language, source_hash, state, in_file, batch_id, search_text, document) VALUES";
        let tail = "ON CONFLICT (string_id, language) DO UPDATE SET source_hash = excluded.source_hash,
            state = excluded.state, in_file = excluded.in_file, batch_id = excluded.batch_id,
            search_text = excluded.search_text, document = excluded.document";
        insert_all(&mut self.transaction, head, translations, row, tail).await
    }
}

fn select_slots(project: &Project, language: &str, filter: SlotFilter<'_>) -> Sql {
    let columns = sql!(
        "SELECT id, file_id, anchor, strings.source_hash, own.source_hash AS translated_hash, state, in_file,
            own.batch_id, own.search_text, own.document,
            (SELECT MAX(job_id) FROM claims AS other CROSS JOIN rounds
             WHERE other.string_id = id AND other.language = ? AND rounds.batch_id = other.batch_id AND",
        language
    );
    let columns = columns.then(sql!(IS_OPEN)).then(sql!(") AS open_job"));
    let translation = sql!("LEFT JOIN string_translations AS own ON own.string_id = id AND own.language = ?", language);
    let select = match (filter.batch_id, filter.ids) {
        (Some(batch_id), ids) => columns
            .then(sql!(", claims.source_hash AS claimed_hash, forms FROM claims JOIN strings ON id = claims.string_id"))
            .then(translation)
            .then(sql!("WHERE claims.batch_id = ? AND claims.language = ? AND", batch_id, language))
            .then(of_project(project))
            .then(ids.map_or(sql!(""), |ids| sql!("AND claims.string_id IN").then(Sql::list(ids)))),
        (None, Some(ids)) => {
            let select = columns.then(sql!("FROM strings")).then(translation).then(sql!("WHERE"));
            select.then(of_project(project)).then(sql!("AND id IN")).then(Sql::list(ids))
        }
        (None, None) => {
            columns.then(sql!("FROM strings")).then(translation).then(sql!("WHERE project_id = ?", &project.id))
        }
    };
    let select = select.filter("AND file_id = ?", filter.file_id);
    select.filter("AND in_file = ?", filter.only_in_file.then_some(true)).then(with_any_tag(filter.tags))
}

fn read_slot(row: &AnyRow, language: &str, has_claim: bool) -> Result<Slot> {
    let string_id: String = row.try_get("id")?;
    let read_translation = |source_hash| {
        Result::Ok(Translation {
            string_id: string_id.clone(),
            language: language.to_owned(),
            source_hash,
            state: get_named(row, "state")?,
            in_file: get_count(row, "in_file")? != 0,
            batch_id: row.try_get("batch_id")?,
            search_text: row.try_get("search_text")?,
            document: row.try_get("document")?,
        })
    };
    let read_claim = || {
        Result::Ok(Claim {
            string_id: string_id.clone(),
            language: language.to_owned(),
            source_hash: row.try_get("claimed_hash")?,
            forms: row.try_get::<String, _>("forms")?.split('\n').map(str::to_owned).collect(),
        })
    };
    Ok(Slot {
        translation: row.try_get::<Option<i64>, _>("translated_hash")?.map(read_translation).transpose()?,
        claim: has_claim.then(read_claim).transpose()?,
        string_id,
        language: language.to_owned(),
        file_id: row.try_get("file_id")?,
        anchor: row.try_get("anchor")?,
        source_hash: row.try_get("source_hash")?,
        open_job: row.try_get("open_job")?,
    })
}
