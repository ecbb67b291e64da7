//! `tolka models`: the embedded engine's models in the Hugging Face cache.

use std::sync::Arc;

use indicatif::DecimalBytes;
use serde_json::json;
use tolka_engines::{Hub, Pair, Report};
use tolka_service::{Progress, Result};
use tolka_text::Language;

use super::Context;
use crate::console::{Exit, table};
use crate::{progress, runtime};

/// More would make the table too wide. `--json` has them all.
const PAIRS_SHOWN: usize = 6;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the models, and which of them are on this machine (the default)
    List,
    /// Download the models for a language pair, or one model by name
    Download(Download),
    /// Delete a model from this machine
    Remove {
        /// The model's name, as `tolka models` lists it
        name: String,
    },
}

#[derive(clap::Args)]
struct Download {
    /// The model's name, as `tolka models` lists it
    #[arg(required_unless_present = "to", conflicts_with_all = ["to", "from"])]
    name: Option<String>,
    /// The target languages
    #[arg(long, value_name = "LANGUAGES", value_delimiter = ',')]
    to: Vec<String>,
    /// The source language
    #[arg(long, value_name = "LANGUAGE", default_value = "en")]
    from: String,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self.command.unwrap_or(Command::List) {
            Command::List => list(context),
            Command::Download(download) => runtime::run(download.run(context)),
            Command::Remove { name } => {
                let freed = Hub::from_env().remove(&name)?;
                let text = || format!("Removed {name}, which freed {}.", DecimalBytes(freed));
                context.console.show(&json!({ "name": name, "freed_bytes": freed }), text)
            }
        }
    }
}

fn list(context: &Context) -> Result<Exit> {
    let models = Hub::from_env().list();
    let rows = models.iter().map(|model| {
        let size = if model.cached { DecimalBytes(model.size_bytes).to_string() } else { "-".to_owned() };
        let more = if model.pairs.len() > PAIRS_SHOWN { " …" } else { "" };
        let pairs = model.pairs[..model.pairs.len().min(PAIRS_SHOWN)].join(" ") + more;
        [model.name.clone(), size, model.licence.clone(), pairs]
    });
    let headings = ["Model", "On disk", "Licence", "Pairs"].map(String::from);
    context.console.show(&json!({ "data": models }), || table([headings].into_iter().chain(rows)))
}

impl Download {
    async fn run(self, context: &Context) -> Result<Exit> {
        let names = self.fetch(context).await?;
        context.console.show(&json!({ "models": names }), || names.join("\n"))
    }

    async fn fetch(self, context: &Context) -> Result<Vec<String>> {
        let (local, observer) = (context.settings.local_engine("local", None), progress::observer(""));
        let report: Report = Arc::new(move |progress| {
            if let tolka_engines::Progress::Download { model, file, done, total } = progress {
                observer(Progress::Download { model, file, done, total });
            }
        });
        let mut names = Vec::new();
        if let Some(name) = self.name {
            local.download_named(&name, &report).await?;
            names.push(name);
        }
        for target in &self.to {
            let pair = Pair { from: Language::parse(&self.from)?, to: Language::parse(target)? };
            for name in local.download(&pair, &report).await? {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Ok(names)
    }
}
