//! Style guides: how a workspace wants its translations to read.

use sqlx::Row;

use crate::account::{Action, Event};
use crate::{Caller, Result, Store, now};

#[derive(Debug, Clone)]
pub struct StoredStyleGuide {
    pub name: String,
    /// Empty for every language.
    pub language: String,
    pub text: String,
    pub formality: Option<String>,
}

impl Store {
    /// In the order of their names and languages.
    pub async fn style_guides(&self, caller: &Caller, name: Option<&str>) -> Result<Vec<StoredStyleGuide>> {
        let select = sql!("SELECT * FROM style_guides WHERE workspace_id = ?", &caller.workspace);
        let select = select.filter("AND name = ?", name).then(sql!("ORDER BY name, language"));
        let rows = select.rows(&mut *self.connection().await?).await?;
        let guides = rows.iter().map(|row| {
            Ok(StoredStyleGuide {
                name: row.try_get("name")?,
                language: row.try_get("language")?,
                text: row.try_get("text")?,
                formality: row.try_get("formality")?,
            })
        });
        guides.collect()
    }

    pub async fn set_style_guide(&self, caller: &Caller, guide: StoredStyleGuide) -> Result<()> {
        let mut transaction = self.begin().await?;
        Event::by(caller, Action::StyleGuideSet, &guide.name).append(&mut transaction).await?;
        let upsert = sql!(
            "INSERT INTO style_guides (workspace_id, name, language, text, formality, updated_at)
             VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (workspace_id, name, language)
             DO UPDATE SET text = excluded.text, formality = excluded.formality, updated_at = excluded.updated_at",
            &caller.workspace,
            guide.name,
            guide.language,
            guide.text,
            guide.formality,
            now(),
        );
        upsert.execute(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Whether there was one.
    pub async fn delete_style_guide(&self, caller: &Caller, name: &str, language: &str) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let delete = sql!("DELETE FROM style_guides WHERE workspace_id = ?", &caller.workspace);
        let delete = delete.then(sql!("AND name = ? AND language = ?", name, language));
        let existed = delete.execute(&mut transaction).await? > 0;
        if existed {
            Event::by(caller, Action::StyleGuideDeleted, name).append(&mut transaction).await?;
        }
        transaction.commit().await?;
        Ok(existed)
    }
}
