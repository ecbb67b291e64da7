//! `tolka style-guides`.

use std::path::{Path, PathBuf};

use tolka_client::Client;
use tolka_service::disk::file_error;
use tolka_service::operations::text::{DeleteStyleGuide, ListStyleGuides, SetStyleGuide, StyleGuide};
use tolka_service::{Formality, Result};

use super::group::Subcommands;
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the style guides (the default)
    List(PagingArguments),
    /// Create or replace a style guide. The one named default applies unless another is asked for
    Set {
        /// The guide's name
        name: String,
        /// The target language [default: all]
        #[arg(long)]
        language: Option<String>,
        /// The rules, in plain words
        #[arg(long, required_unless_present_any = ["file", "formality"], conflicts_with = "file")]
        text: Option<String>,
        /// A text file that holds them
        #[arg(long, value_name = "PATH")]
        file: Option<PathBuf>,
        /// How the reader is addressed
        #[arg(long, value_parser = ["formal", "informal"])]
        formality: Option<String>,
    },
    /// Erase a style guide
    Delete {
        /// The guide's name
        name: String,
        /// The target language that it is for
        #[arg(long)]
        language: Option<String>,
    },
}

impl Subcommands for Command {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        match self {
            Self::List(paging) => {
                let page = client.call(ListStyleGuides { paging: paging.into() }).await?;
                show_page(console, &page, |guides| guides.iter().map(describe).collect::<Vec<_>>().join("\n"))
            }
            Self::Set { name, language, text, file, formality } => {
                let text = text.or(file.as_deref().map(read_text).transpose()?).unwrap_or_default();
                let formality =
                    formality.map(|name| if name == "formal" { Formality::Formal } else { Formality::Informal });
                let guide = client.call(SetStyleGuide { name, language, text, formality }).await?;
                console.show(&guide, || describe(&guide))
            }
            Self::Delete { name, language } => {
                let deleted = client.call(DeleteStyleGuide { name, language }).await?;
                console.show(&deleted, || format!("Erased {}.", deleted.id))
            }
        }
    }
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|error| file_error("read", path, &error))?;
    Ok(tolka_formats::decode_text(tolka_formats::File { name: &path.to_string_lossy(), bytes: &bytes })?)
}

fn describe(StyleGuide { name, language, text, formality }: &StyleGuide) -> String {
    let language = language.as_ref().map_or("all languages".to_owned(), tolka_text::Language::name);
    let formality =
        formality.map_or("", |formality| if formality == Formality::Formal { ", formal" } else { ", informal" });
    text.lines().fold(format!("{name} ({language}{formality})"), |all, line| format!("{all}\n  {line}"))
}
