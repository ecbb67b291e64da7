//! The options that several commands share.

use tolka_service::{PlanArguments, Quality, Scope};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Tier {
    Standard,
    Lite,
}

impl From<Tier> for Quality {
    fn from(tier: Tier) -> Self {
        match tier {
            Tier::Standard => Self::Standard,
            Tier::Lite => Self::Lite,
        }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Budget {
    /// lite is faster and costs a third
    #[arg(long, default_value = "standard")]
    pub quality: Tier,
    /// Translate nothing if the whole quote is above this
    #[arg(long, value_name = "N")]
    pub max_credits: Option<u64>,
}

#[derive(clap::Args)]
pub struct Planning {
    /// What to translate and how, in plain words
    #[arg(long, value_name = "TEXT")]
    instruction: Option<String>,
    /// A term to leave as it is; can be repeated
    #[arg(long, value_name = "TERM")]
    keep: Vec<String>,
    /// A glossary to apply besides the pair's default one; can be repeated
    #[arg(long, value_name = "NAME")]
    glossary: Vec<String>,
    /// A style guide to follow in place of the default one
    #[arg(long, value_name = "NAME")]
    style_guide: Option<String>,
    /// Guidance on tone or wording, for engines that can follow it
    #[arg(long, value_name = "TEXT")]
    custom_instructions: Option<String>,
    /// local, pseudo, agent, human or an engine from config.toml [default: the one for the quality]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
}

impl From<Planning> for PlanArguments {
    fn from(Planning { instruction, keep, glossary, style_guide, custom_instructions, engine }: Planning) -> Self {
        let (keep, glossaries) = (given(keep), given(glossary));
        Self { instruction, keep, glossaries, style_guide, custom_instructions, engine, ..Self::default() }
    }
}

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write, which may hold {lang}, or a folder
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<String>,
    /// Replace files that exist
    #[arg(long)]
    pub force: bool,
}

/// `None` for an option that can be repeated, and was not given at all.
pub fn given(values: Vec<String>) -> Option<Vec<String>> {
    (!values.is_empty()).then_some(values)
}

pub fn scope(name: &str) -> Result<Scope, <Scope as std::str::FromStr>::Err> {
    name.trim().parse()
}

/// Reads a value by the name that it has on the wire.
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}
