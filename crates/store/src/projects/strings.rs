//! A project's strings and their tags.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Project, ProjectChange, StringState};
use crate::sql::{ROWS_PER_STATEMENT, Sql, containing, execute_for_all, get_count, insert_all, texts};
use crate::{Result, Store};

/// One message or paragraph of a file, with all its plural forms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectString {
    pub id: String,
    pub file_id: String,
    pub position: u64,
    /// Finds its segments in this version of the file, for any target language.
    pub anchor: String,
    /// Finds it in the next version, if the format has keys.
    pub name: Option<String>,
    pub source_hash: i64,
    /// In lower case.
    pub search_text: String,
    pub document: String,
}

#[derive(Debug, Default)]
pub struct StringFilter {
    pub file_id: Option<String>,
    /// Part of the key, the source or a translation into one of `languages`, in any letter case.
    pub search: Option<String>,
    /// Any of these.
    pub tags: Option<Vec<String>>,
    pub job_id: Option<String>,
    /// In any of `languages`.
    pub state: Option<StringState>,
    pub languages: Vec<String>,
    /// The file and the position of the last string on the page before.
    pub after: Option<(String, u64)>,
}

impl Store {
    /// File by file, in the order of each.
    pub async fn strings(&self, project: &Project, filter: StringFilter, limit: u64) -> Result<Vec<ProjectString>> {
        let StringFilter { file_id, search, tags, job_id, state, languages, after } = filter;
        let translations = || {
            sql!("FROM string_translations WHERE string_id = strings.id AND language IN").then(Sql::list(&languages))
        };
        let any_translation = |condition| sql!("EXISTS (SELECT 1").then(translations()).then(condition).then(sql!(")"));
        let mut select =
            sql!("SELECT * FROM strings WHERE project_id = ?", &project.id).filter("AND file_id = ?", file_id);
        if let Some((file_id, position)) = after {
            select = select.then(sql!("AND (file_id, position) > (?, ?)", file_id, position));
        }
        select = select.then(with_any_tag(tags.as_deref())).filter(
            "AND EXISTS (SELECT 1 FROM claims CROSS JOIN rounds
                WHERE string_id = strings.id AND rounds.batch_id = claims.batch_id AND job_id = ?)",
            job_id,
        );
        if let Some(text) = search {
            let pattern = containing(&text.to_lowercase());
            let matches = || sql!("search_text LIKE ? ESCAPE '!'", &pattern);
            let in_translation = any_translation(sql!("AND").then(matches()));
            select = select.then(sql!("AND (")).then(matches()).then(sql!("OR")).then(in_translation).then(sql!(")"));
        }
        let in_state = match state {
            None => sql!("TRUE"),
            Some(StringState::Pending) => {
                sql!("(SELECT COUNT(*)").then(translations()).then(sql!(") < ?", languages.len() as u64))
            }
            Some(StringState::Stale) => any_translation(sql!("AND source_hash <> strings.source_hash")),
            Some(state) => any_translation(sql!("AND source_hash = strings.source_hash AND state = ?", state.name())),
        };
        let select = select.then(sql!("AND")).then(in_state).then(sql!("ORDER BY file_id, position LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(read_string).collect()
    }

    /// The first of the ids that is not one of the project's strings.
    pub async fn unknown_string(&self, project: &Project, ids: &[String]) -> Result<Option<String>> {
        let mut connection = self.connection().await?;
        for ids in ids.chunks(ROWS_PER_STATEMENT) {
            let select = sql!("SELECT id FROM strings WHERE").then(of_project(project)).then(sql!("AND id IN"));
            let known = texts(select.then(Sql::list(ids)), &mut connection).await?;
            if let Some(unknown) = ids.iter().find(|id| !known.contains(id)) {
                return Ok(Some(unknown.clone()));
            }
        }
        Ok(None)
    }

    /// Each tag of a page of strings, with its string's id.
    pub async fn string_tags(&self, ids: &[String]) -> Result<Vec<(String, String)>> {
        let select = sql!("SELECT * FROM string_tags WHERE string_id IN").then(Sql::list(ids));
        let rows = select.then(sql!("ORDER BY tag")).rows(&mut *self.connection().await?).await?;
        rows.iter().map(|row| Ok((row.try_get("string_id")?, row.try_get("tag")?))).collect()
    }
}

impl ProjectChange {
    /// Adds the strings, or updates those with the same ids.
    pub async fn put_strings(&mut self, strings: &[ProjectString]) -> Result<()> {
        let project_id = &self.project_id;
        let row = |string: &ProjectString| {
            sql!(
                "(?, ?, ?, ?, ?, ?, ?, ?, ?)",
                &string.id,
                project_id,
                &string.file_id,
                string.position,
                &string.anchor,
                string.name.as_ref(),
                string.source_hash,
                &string.search_text,
                &string.document,
            )
        };
        let head = "INSERT INTO strings
            (id, project_id, file_id, position, anchor, name, source_hash, search_text, document) VALUES";
        let tail = "ON CONFLICT (id) DO UPDATE SET position = excluded.position, anchor = excluded.anchor,
            source_hash = excluded.source_hash, search_text = excluded.search_text, document = excluded.document";
        insert_all(&mut self.transaction, head, strings, row, tail).await
    }

    pub async fn remove_strings(&mut self, ids: &[String]) -> Result<()> {
        execute_for_all(&mut self.transaction, || sql!("DELETE FROM strings WHERE id IN"), ids).await.map(drop)
    }

    /// Gives the number of strings that lacked the tag.
    pub async fn add_tag(&mut self, tag: &str, ids: &[String]) -> Result<u64> {
        let insert = || {
            sql!(
                "INSERT INTO string_tags (string_id, tag) SELECT id, ? FROM strings
                 WHERE NOT EXISTS (SELECT 1 FROM string_tags WHERE string_id = id AND tag = ?) AND id IN",
                tag,
                tag
            )
        };
        execute_for_all(&mut self.transaction, insert, ids).await
    }

    /// Gives the number of strings that had the tag.
    pub async fn remove_tag(&mut self, tag: &str, ids: &[String]) -> Result<u64> {
        let delete = || sql!("DELETE FROM string_tags WHERE tag = ? AND string_id IN", tag);
        execute_for_all(&mut self.transaction, delete, ids).await
    }
}

/// For a query that names its strings: the `||` keeps SQLite from walking the whole project's index instead.
pub(super) fn of_project(project: &Project) -> Sql {
    sql!("project_id || '' = ?", &project.id)
}

pub(super) fn with_any_tag(tags: Option<&[String]>) -> Sql {
    let Some(tags) = tags else { return sql!("") };
    let exists = sql!("AND EXISTS (SELECT 1 FROM string_tags WHERE string_id = strings.id AND tag IN");
    exists.then(Sql::list(tags)).then(sql!(")"))
}

fn read_string(row: &AnyRow) -> Result<ProjectString> {
    Ok(ProjectString {
        id: row.try_get("id")?,
        file_id: row.try_get("file_id")?,
        position: get_count(row, "position")?,
        anchor: row.try_get("anchor")?,
        name: row.try_get("name")?,
        source_hash: row.try_get("source_hash")?,
        search_text: row.try_get("search_text")?,
        document: row.try_get("document")?,
    })
}
