//! `tolka glossaries`.

use std::io::Write;

use tolka_client::Client;
use tolka_service::operations::access::FileInput;
use tolka_service::operations::glossaries::*;
use tolka_service::{Result, csv_rows};
use tolka_text::glossary::Term;

use super::group::Subcommands;
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, print, print_json, table};
use crate::progress;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the glossaries (the default)
    List(PagingArguments),
    /// Show a glossary's terms
    Show {
        #[command(flatten)]
        glossary: Name,
        /// Part of a term or its translation
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
    },
    /// Add a term, or change its translation
    Add {
        #[command(flatten)]
        glossary: Name,
        /// The term in the source language
        term: String,
        /// The term in the target language
        translation: String,
    },
    /// Take terms out
    Remove {
        #[command(flatten)]
        glossary: Name,
        /// The terms, in the source language
        #[arg(required = true)]
        terms: Vec<String>,
    },
    /// Add the terms of a CSV, XLSX or TBX file
    Import {
        #[command(flatten)]
        glossary: Name,
        /// The file with the terms
        file: String,
        /// Erase all other terms
        #[arg(long)]
        replace_all: bool,
    },
    /// Print a glossary as CSV or TBX
    Export {
        #[command(flatten)]
        glossary: Name,
        /// The form to print it in
        #[arg(long = "as", value_parser = ["csv", "tbx"], default_value = "csv")]
        format: String,
    },
    /// Erase a glossary
    Delete(Name),
}

#[derive(clap::Args)]
pub struct Name {
    /// Source and target, such as en-de or en-US-fr
    pair: String,
    /// The glossary's name [default: default]
    #[arg(long)]
    name: Option<String>,
}

impl From<Name> for GlossaryName {
    fn from(Name { pair, name }: Name) -> Self {
        Self { language_pair: pair, name }
    }
}

impl Subcommands for Command {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let edit = |name: Name| EditGlossaryTerms {
            glossary: name.into(),
            terms: None,
            file: FileInput::default(),
            remove: None,
            replace_all: None,
        };
        let edit = match self {
            Self::List(paging) => {
                let page = client.call(ListGlossaries { expand: None, paging: paging.into() }).await?;
                let row = |view: &GlossaryView| {
                    [view.language_pair.clone(), view.name.clone(), format!("{} terms", view.term_count)]
                };
                return show_page(console, &page, |views| table(views.iter().map(row)));
            }
            Self::Show { glossary, search } => {
                let terms = all_terms(client, glossary.into(), search).await?;
                return console
                    .show(&terms, || table(terms.iter().map(|term| [term.source.clone(), term.target.clone()])));
            }
            Self::Export { glossary, format } => return export(client, console, glossary.into(), &format).await,
            Self::Delete(glossary) => {
                let view = client.call(DeleteGlossary { glossary: glossary.into() }).await?;
                return console.show(&view, || {
                    format!("Deleted {} {}, with its {} terms.", view.language_pair, view.name, view.term_count)
                });
            }
            Self::Add { glossary, term, translation } => {
                EditGlossaryTerms { terms: Some([(term, translation)].into()), ..edit(glossary) }
            }
            Self::Remove { glossary, terms } => EditGlossaryTerms { remove: Some(terms), ..edit(glossary) },
            Self::Import { glossary, file, replace_all } => {
                let file = FileInput { file_path: Some(file), ..FileInput::default() };
                EditGlossaryTerms { file, replace_all: Some(replace_all), ..edit(glossary) }
            }
        };
        let edited = progress::during("Saving the terms", client.call(edit)).await?;
        let EditedGlossary { glossary: GlossaryView { language_pair, name, term_count, .. }, saved, removed, skipped } =
            &edited;
        console.show(&edited, || {
            format!(
                "{language_pair} {name} has {term_count} terms: {saved} saved, {removed} removed, {skipped} skipped."
            )
        })
    }
}

async fn all_terms(client: &Client, glossary: GlossaryName, search: Option<String>) -> Result<Vec<Term>> {
    let (mut terms, mut cursor) = (Vec::new(), None);
    loop {
        let view = client.call(GetGlossary { glossary: glossary.clone(), search: search.clone(), cursor }).await?;
        let (page, next) = view.page.map(|page| (page.terms, page.next_cursor)).unwrap_or_default();
        terms.extend(page.into_iter().map(|(source, target)| Term { source, target }));
        cursor = next;
        if cursor.is_none() {
            return Ok(terms);
        }
    }
}

async fn export(client: &Client, console: Console, glossary: GlossaryName, format: &str) -> Result<Exit> {
    let (from, to) = glossary.languages()?;
    let terms = all_terms(client, glossary, None).await?;
    if console.json {
        return print_json(&terms);
    }
    if format == "tbx" {
        return print(|output| output.write_all(tolka_formats::terms::to_tbx(&terms, &from, &to).as_bytes()));
    }
    let rows = [[from.to_string(), to.to_string()]]
        .into_iter()
        .chain(terms.into_iter().map(|term| [term.source, term.target]));
    print(|output| output.write_all(&csv_rows(rows)))
}
