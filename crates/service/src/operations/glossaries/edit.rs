//! Changing and deleting glossaries.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_formats::File;
use tolka_formats::terms::Imported;
use tolka_store::Scope;
use tolka_store::glossaries::{Glossary, GlossaryEdit, StoredTerm};
use tolka_text::glossary::{Term, fold_term};

use super::{GlossaryName, GlossaryView};
use crate::operations::access::FileInput;
use crate::operations::check_label;
use crate::service::blocking;
use crate::{Call, Confirmation, Effect, Error, ErrorCode, Operation, Result, Spec, Surface};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EditGlossaryTerms {
    #[serde(flatten)]
    pub glossary: GlossaryName,
    /// Each source term with its translation.
    pub terms: Option<BTreeMap<String, String>>,
    #[serde(flatten)]
    pub file: FileInput,
    /// Source terms to take out.
    pub remove: Option<Vec<String>>,
    /// Erase all other terms.
    pub replace_all: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EditedGlossary {
    #[serde(flatten)]
    pub glossary: GlossaryView,
    /// Added or changed.
    pub saved: usize,
    pub removed: u64,
    /// The file's rows that lack a language, or repeat an earlier row's term.
    pub skipped: usize,
}

impl Operation for EditGlossaryTerms {
    type Output = EditedGlossary;

    const SPEC: Spec = Spec {
        name: "edit_glossary_terms",
        title: "Edit a glossary",
        description: "Add, change or remove terms, all or nothing, creating the glossary if need be. Give `terms`, or a \
            CSV, XLSX or TBX file. Terms match in any letter case. tolka://languages lists the tags.",
        toolset: "files",
        scope: Scope::GlossariesWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        let glossary = self.glossary.find(&call).await?.filter(|_| self.replace_all == Some(true));
        Ok(glossary.map(|glossary| ask("Replace", &glossary)))
    }

    async fn run(self, call: Call<'_>) -> Result<EditedGlossary> {
        let (key, config) = (self.glossary.key()?, &call.service.settings().config);
        let Imported { terms, incomplete } = match (self.terms, self.file.is_given()) {
            (Some(_), true) => return Err(ErrorCode::InvalidArgument.error("Give `terms` or a file, not both.")),
            (None, true) => import(self.file, &self.glossary, &call).await?,
            (terms, false) => {
                let terms = terms.into_iter().flatten().map(|(source, target)| Term { source, target });
                Imported { terms: terms.collect(), incomplete: 0 }
            }
        };
        let most_terms = config.limits.glossary_terms as u64;
        let too_large =
            || ErrorCode::TooLarge.error(format!("A glossary can have {most_terms} terms. Split it into several."));
        if terms.len() as u64 > most_terms {
            return Err(too_large());
        }
        let (given, put) = (terms.len(), distinct(terms)?);
        let remove: Vec<_> = self.remove.iter().flatten().map(|term| fold_term(term)).collect();
        let replace_all = self.replace_all == Some(true);
        if put.is_empty() && (remove.is_empty() || replace_all) {
            return Err(
                ErrorCode::InvalidArgument.error("There are no terms to save. Give `terms`, a file or `remove`.")
            );
        }
        if put.is_empty() {
            self.glossary.require(&call).await?;
        }
        let saved = put.len();
        let edit = GlossaryEdit { replace_all, remove, put, most_terms };
        let (glossary, removed) =
            call.store().await?.edit_glossary(&call.session.caller, &key, edit).await?.ok_or_else(too_large)?;
        Ok(EditedGlossary {
            glossary: GlossaryView::new(glossary, None),
            saved,
            removed,
            skipped: incomplete + given - saved,
        })
    }
}

async fn import(file: FileInput, glossary: &GlossaryName, call: &Call<'_>) -> Result<Imported> {
    let (from, to) = glossary.languages()?;
    let (file, limits) = (file.read(call, "terms.csv").await?, call.service.settings().config.limits.clone());
    blocking(move || {
        let imported = tolka_formats::terms::read(File { name: &file.name, bytes: &file.bytes }, &from, &to, &limits)?;
        if imported.terms.is_empty() {
            return Err(ErrorCode::InvalidFile
                .error(format!("{} has no term in both {from} and {to}. Check the pair.", file.name)));
        }
        Ok(imported)
    })
    .await
}

/// The first translation of each term.
fn distinct(terms: Vec<Term>) -> Result<Vec<StoredTerm>> {
    let mut stored = BTreeMap::new();
    for term in terms {
        let [source, target] =
            [term.source, term.target].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        check_label("term", &source).and_then(|()| check_label("translation", &target)).map_err(|error| {
            let shown: String = source.chars().take(40).collect();
            Error {
                message: format!("The term \"{shown}\" was refused, so nothing was saved. {}", error.message),
                ..error
            }
        })?;
        let folded_source = fold_term(&source);
        stored.entry(folded_source.clone()).or_insert(StoredTerm {
            folded_source,
            folded_target: fold_term(&target),
            source,
            target,
        });
    }
    Ok(stored.into_values().collect())
}

fn ask(verb: &str, Glossary { key, term_count, updated_at, .. }: &Glossary) -> Confirmation {
    Confirmation {
        message: format!("{verb} all {term_count} terms of the glossary \"{}\" for {}?", key.name, key.language_pair()),
        binding: updated_at.to_string(),
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeleteGlossary {
    #[serde(flatten)]
    pub glossary: GlossaryName,
}

impl Operation for DeleteGlossary {
    type Output = GlossaryView;

    const SPEC: Spec = Spec {
        name: "delete_glossary",
        title: "Delete a glossary",
        description: "Erase a glossary with all its terms. Plans that were made with it keep their terms.",
        toolset: "files",
        scope: Scope::GlossariesWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        Ok(Some(ask("Delete", &self.glossary.require(&call).await?)))
    }

    async fn run(self, call: Call<'_>) -> Result<GlossaryView> {
        let glossary = self.glossary.require(&call).await?;
        call.store().await?.delete_glossary(&call.session.caller, &glossary.key).await?;
        Ok(GlossaryView::new(glossary, None))
    }
}
