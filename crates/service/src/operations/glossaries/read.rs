//! Listing glossaries and their terms.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use tolka_store::glossaries::Glossary;
use tolka_text::glossary::fold_term;

use super::GlossaryName;
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{Call, Effect, Operation, Result, Spec, Surface};

const TERMS_PER_PAGE: usize = 500;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GlossaryView {
    pub language_pair: String,
    pub name: String,
    pub term_count: u64,
    pub updated_at: String,
    #[serde(flatten)]
    pub page: Option<TermPage>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TermPage {
    pub terms: BTreeMap<String, String>,
    pub has_more: bool,
    pub next_cursor: Option<String>,
}

impl GlossaryView {
    pub(super) fn new(glossary: Glossary, page: Option<TermPage>) -> Self {
        let (language_pair, updated_at) = (glossary.key.language_pair(), show_time(glossary.updated_at));
        Self { language_pair, name: glossary.key.name, term_count: glossary.term_count, updated_at, page }
    }
}

async fn term_page(
    call: &Call<'_>,
    glossary: &Glossary,
    search: Option<&str>,
    cursor: Option<&str>,
) -> Result<TermPage> {
    let search = search.map(fold_term);
    let mut terms = call.store().await?.terms(glossary, search.as_deref(), cursor, TERMS_PER_PAGE as u64 + 1).await?;
    let has_more = terms.len() > TERMS_PER_PAGE;
    terms.truncate(TERMS_PER_PAGE);
    let next_cursor = terms.last().filter(|_| has_more).map(|term| term.folded_source.clone());
    Ok(TermPage { terms: terms.into_iter().map(|term| (term.source, term.target)).collect(), has_more, next_cursor })
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListGlossaries {
    pub expand: Option<Vec<Expansion>>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Expansion {
    Terms,
}

impl Operation for ListGlossaries {
    type Output = Page<GlossaryView>;

    const SPEC: Spec = Spec {
        name: "list_glossaries",
        title: "List glossaries",
        description: "List the glossaries. A pair's `default` one always applies; a plan names the others.",
        toolset: "files",
        scope: Scope::GlossariesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<GlossaryView>> {
        let mut glossaries = call.store().await?.glossaries(&call.session.caller).await?;
        glossaries.retain(|glossary| self.paging.cursor.as_ref().is_none_or(|cursor| glossary.id > *cursor));
        glossaries.truncate(self.paging.wanted());
        let mut views = Vec::new();
        for glossary in glossaries {
            let is_expanded = self.expand.as_ref().is_some_and(|expand| !expand.is_empty());
            let page = if is_expanded { Some(term_page(&call, &glossary, None, None).await?) } else { None };
            views.push((GlossaryView::new(glossary.clone(), page), glossary.id));
        }
        Ok(self.paging.page(views))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetGlossary {
    #[serde(flatten)]
    pub glossary: GlossaryName,
    /// Part of a term or its translation.
    pub search: Option<String>,
    pub cursor: Option<String>,
}

impl Operation for GetGlossary {
    type Output = GlossaryView;

    const SPEC: Spec = Spec {
        name: "get_glossary",
        title: "Get a glossary",
        description: "A glossary's terms with their translations, 500 at a time.",
        toolset: "files",
        scope: Scope::GlossariesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<GlossaryView> {
        let glossary = self.glossary.require(&call).await?;
        let page = term_page(&call, &glossary, self.search.as_deref(), self.cursor.as_deref()).await?;
        Ok(GlossaryView::new(glossary, Some(page)))
    }
}
