//! `tolka memory`.

use std::io::{IsTerminal, Write};

use tolka_client::Client;
use tolka_service::operations::access::FileInput;
use tolka_service::operations::memory::*;
use tolka_service::{Origin, Result};

use super::Context;
use super::options::{given, named};
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, print, table, time};
use crate::progress;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Count the entries of each language pair (the default)
    Status,
    /// Find earlier translations of a text, or of similar ones
    Search {
        /// The text to look for
        text: String,
        /// The source language
        #[arg(long, value_name = "LANGUAGE", default_value = "en")]
        from: String,
        /// The target language
        #[arg(long, value_name = "LANGUAGE")]
        to: String,
        /// From 0 to 1 [default: 0.7]
        #[arg(long, value_name = "SCORE")]
        min_score: Option<f64>,
        /// At most 100 [default: 25]
        #[arg(long, value_name = "N")]
        limit: Option<u64>,
    },
    /// List the entries, newest first
    List {
        #[command(flatten)]
        filter: Filter,
        #[command(flatten)]
        paging: PagingArguments,
    },
    /// Add the translations of a TMX file, a bilingual file or a resource file
    Import {
        /// The file with the translations
        file: String,
        /// The original of a translated resource file, such as en.json for de.json
        #[arg(long, value_name = "FILE")]
        source: Option<String>,
        #[command(flatten)]
        languages: Languages,
    },
    /// Print the memory as TMX
    Export(Filter),
    /// Erase entries
    Delete {
        /// The entries' ids
        ids: Vec<String>,
        #[command(flatten)]
        filter: Filter,
        /// Needed when nothing else chooses the entries
        #[arg(long)]
        all: bool,
    },
}

#[derive(clap::Args)]
pub struct Languages {
    /// The source language
    #[arg(long, value_name = "LANGUAGE")]
    from: Option<String>,
    /// The target language
    #[arg(long, value_name = "LANGUAGE")]
    to: Option<String>,
}

#[derive(clap::Args)]
pub struct Filter {
    #[command(flatten)]
    languages: Languages,
    /// engine, agent, person or import
    #[arg(long, value_parser = named::<Origin>)]
    origin: Option<Origin>,
}

impl From<Filter> for MemoryFilter {
    fn from(Filter { languages, origin }: Filter) -> Self {
        Self { source_language: languages.from, target_language: languages.to, origin }
    }
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let action = self.action.unwrap_or(Action::Status);
        context.with_client(async |client| action.run(client, context.console).await).await
    }
}

impl Action {
    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        match self {
            Self::Status => {
                let summary = client.call(GetMemory {}).await?;
                console
                    .show(&summary, || format!("The memory has {} entries.{}", summary.entries, pairs(&summary.pairs)))
            }
            Self::Search { text, from, to, min_score, limit } => {
                let search = SearchMemory { text, source_language: from, target_language: to, min_score, limit };
                let row =
                    |found: &MemoryMatch| entry_lines(&format!("{:.0}%", (found.score * 100.0).floor()), &found.entry);
                show_page(console, &client.call(search).await?, |matches| {
                    Vec::from_iter(matches.iter().map(row)).join("\n")
                })
            }
            Self::List { filter, paging } => {
                let page = client.call(ListMemory { filter: filter.into(), paging: paging.into() }).await?;
                let row = |entry: &MemoryEntry| entry_lines(&time(&entry.updated_at), entry);
                show_page(console, &page, |entries| Vec::from_iter(entries.iter().map(row)).join("\n"))
            }
            Self::Import { file, source, languages } => {
                let on_disk = |path| FileInput { file_path: Some(path), ..FileInput::default() };
                let import = ImportMemory {
                    file: on_disk(file),
                    source_file: source.map(on_disk),
                    source_language: languages.from,
                    target_language: languages.to,
                };
                let done = progress::during("Importing", client.call(import)).await?;
                console.show(&done, || {
                    format!(
                        "Imported {} translations and skipped {}.{}",
                        done.imported,
                        done.skipped,
                        pairs(&done.pairs)
                    )
                })
            }
            Self::Export(filter) => export(client, console, filter.into()).await,
            Self::Delete { ids, filter, all } => {
                let ids = given(ids);
                let done = progress::during(
                    "Erasing",
                    client.call(DeleteMemory { filter: filter.into(), ids, all: Some(all) }),
                )
                .await?;
                console.show(&done, || format!("Erased {} entries.", done.deleted))
            }
        }
    }
}

fn pairs(pairs: &[PairCount]) -> String {
    let row = |pair: &PairCount| {
        [format!("  {} to {}", pair.source_language, pair.target_language), pair.entries.to_string()]
    };
    if pairs.is_empty() { String::new() } else { format!("\n{}", table(pairs.iter().map(row))) }
}

fn entry_lines(lead: &str, entry: &MemoryEntry) -> String {
    let MemoryEntry { id, source_language, target_language, source, target, origin, .. } = entry;
    format!("{lead}  {}  {id}\n  {source_language}: {source}\n  {target_language}: {target}", origin.name())
}

/// With `--json`, the file is the string `tmx` of one object. Either way, one piece at a time is in memory.
async fn export(client: &Client, console: Console, filter: MemoryFilter) -> Result<Exit> {
    let (mut cursor, _spinner) = (None, (!std::io::stdout().is_terminal()).then(|| progress::spinner("Exporting")));
    loop {
        let is_first = cursor.is_none();
        let TmxPiece { mut tmx, next_cursor } = client.call(ExportMemory { filter: filter.clone(), cursor }).await?;
        if console.json {
            let quoted = serde_json::to_string(&tmx)?;
            let (start, end) =
                (if is_first { "{\"tmx\": \"" } else { "" }, if next_cursor.is_none() { "\"}\n" } else { "" });
            tmx = [start, &quoted[1..quoted.len() - 1], end].concat();
        }
        let exit = print(|output| output.write_all(tmx.as_bytes()))?;
        cursor = next_cursor;
        if cursor.is_none() {
            return Ok(exit);
        }
    }
}
