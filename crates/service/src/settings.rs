//! The settings of an installation, from the environment and `config.toml`.

mod engines;

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use serde::Deserialize;
use tolka_engines::{Engine, Engines, Hub, Local, LocalSettings, Pseudo, Quality};
use tolka_formats::{FontFolders, Limits, Options};
use tolka_store::{Bucket, Location};

use self::engines::EngineConfig;
use crate::disk::file_error;
use crate::network::server_url;
use crate::operations::access::{Lifetimes, UrlRules};
use crate::{Error, ErrorCode, Result, Waiting};

const LOCAL: &str = "local";
const DEFAULT_RATE_LIMIT: u32 = 100;

#[derive(Clone)]
pub struct Settings {
    /// Created when the database is first used.
    pub home: PathBuf,
    /// `None` is SQLite in the home.
    pub database_url: Option<String>,
    /// `None` is a folder in the home.
    pub bucket: Option<Bucket>,
    /// For the embedded engine. `None` is all cores.
    pub threads: Option<NonZeroUsize>,
    /// Where users reach the server, without a slash at the end.
    pub public_url: Option<String>,
    /// Requests a second for each key or user. 0 is no limit.
    pub rate_limit: u32,
    pub lifetimes: Lifetimes,
    pub config: Config,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    engines: BTreeMap<String, EngineConfig>,
    pub tiers: Tiers,
    /// The engine that reads the instructions that the grammar cannot. One that is no LLM reads none.
    pub instruction_engine: Option<String>,
    pub limits: Limits,
    fonts: FontFolders,
    pub file_url: UrlRules,
    /// How long a dead worker's task waits for another worker.
    pub lease_seconds: Option<NonZeroU16>,
    /// Batches that have been at rest for longer are erased.
    pub retention_days: Option<NonZeroU16>,
    /// The origins of web pages that may call MCP and REST with a key or token.
    pub allowed_origins: Vec<String>,
}

impl Config {
    /// What extract and merge are given, before a source language and a selection.
    pub fn format_options(&self) -> Options {
        Options { limits: self.limits.clone(), fonts: self.fonts.clone(), ..Options::default() }
    }

    /// The language model to use where none is named: that of a tier, or else the first by name.
    pub fn default_llm<'a>(&self, engines: &'a Engines) -> Option<&'a Arc<dyn Engine>> {
        let tiers = [&self.tiers.standard, &self.tiers.lite].into_iter().filter_map(|name| engines.get(name).ok());
        tiers.chain(engines.all()).find(|engine| engine.chat_model().is_some())
    }

    /// The environment variables that hold the engines' keys.
    pub fn key_variables(&self) -> impl Iterator<Item = &str> {
        self.engines.values().filter_map(EngineConfig::key_variable)
    }
}

/// The engine for each quality.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tiers {
    pub standard: String,
    pub lite: String,
}

impl Default for Tiers {
    fn default() -> Self {
        Self { standard: LOCAL.to_owned(), lite: LOCAL.to_owned() }
    }
}

impl Tiers {
    pub(crate) fn engine(&self, tier: Quality) -> &str {
        match tier {
            Quality::Standard => &self.standard,
            Quality::Lite => &self.lite,
        }
    }
}

impl Settings {
    /// Reads, and creates nothing.
    pub fn from_env() -> Result<Self> {
        let home = env::var_os("TOLKA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = home.or_else(|| Some(dirs::data_local_dir()?.join("tolka")));
        let home = home.ok_or_else(|| invalid("This account has no data folder. Set TOLKA_HOME to a folder."))?;
        let database_url = variable("TOLKA_DATABASE_URL");
        if database_url.as_ref().is_some_and(|url| !url.starts_with("postgres://") && !url.starts_with("postgresql://"))
        {
            return Err(invalid("TOLKA_DATABASE_URL must start with postgres://. Unset it to use SQLite in the home."));
        }
        let bucket = variable("TOLKA_STORAGE_URL").map(|url| Bucket::from_env(&url)).transpose().map_err(invalid)?;
        let threads = variable("TOLKA_THREADS").map(|threads| threads.trim().parse()).transpose();
        let threads = threads.map_err(|_| invalid("Set TOLKA_THREADS to a whole number above 0, or unset it."))?;
        let public_url = variable("TOLKA_PUBLIC_URL").map(|url| server_url("TOLKA_PUBLIC_URL", &url)).transpose()?;
        let public_url = public_url.map(|url| url.as_str().trim_end_matches('/').to_owned());
        let rate_limit = variable("TOLKA_RATE_LIMIT").map_or(Ok(DEFAULT_RATE_LIMIT), |limit| limit.trim().parse());
        let rate_limit =
            rate_limit.map_err(|_| invalid("Set TOLKA_RATE_LIMIT to a whole number, or 0 for no limit."))?;
        Ok(Self { database_url, bucket, threads, public_url, rate_limit, ..Self::in_home(&home)? })
    }

    /// The settings that a home gives by itself.
    pub fn in_home(home: &Path) -> Result<Self> {
        let path = home.join("config.toml");
        let mut config: Config = match fs::read_to_string(&path) {
            Ok(text) => toml::from_str(&text).map_err(|error| {
                // The parser's own report quotes the line, which may hold a key.
                let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
                invalid(format!("Correct line {line} of {} and try again: {}", path.display(), error.message()))
            })?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Config::default(),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(invalid(format!("{} is not in UTF-8. Save it as UTF-8.", path.display())));
            }
            Err(error) => return Err(file_error("read", &path, &error)),
        };
        config.fonts.folders.iter_mut().for_each(|folder| *folder = home.join(&folder));
        Ok(Self {
            home: home.to_owned(),
            database_url: None,
            bucket: None,
            threads: None,
            public_url: None,
            rate_limit: DEFAULT_RATE_LIMIT,
            lifetimes: Lifetimes::default(),
            config,
        })
    }

    /// The built-in engines and the configured ones. None loads a model before it translates.
    pub fn engines(&self) -> Result<Engines> {
        let mut engines = Engines::default();
        engines.add(self.local_engine(LOCAL, None));
        engines.add(Pseudo::default());
        Waiting::add_all(&mut engines);
        for (name, config) in &self.config.engines {
            config.add_to(&mut engines, name, self)?;
        }
        for name in [&self.config.tiers.standard, &self.config.tiers.lite] {
            engines.get(name).map_err(|error| invalid(format!("Correct [tiers] in config.toml. {error}")))?;
        }
        if let Some(Err(error)) = self.config.instruction_engine.as_ref().map(|name| engines.get(name)) {
            return Err(invalid(format!("Correct instruction_engine in config.toml. {error}")));
        }
        Ok(engines)
    }

    pub fn local_engine(&self, name: &str, model: Option<String>) -> Local {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        Local::new(name, LocalSettings { model, threads, hub: Hub::from_env() })
    }

    pub(crate) fn link(&self, path: &str) -> String {
        format!("{}/{path}", self.public_url.as_deref().unwrap_or_default())
    }

    pub fn database(&self) -> Location {
        self.database_url.clone().map_or_else(|| Location::Sqlite(self.home.join("tolka.db")), Location::Postgres)
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn invalid(message: impl Into<String>) -> Error {
    ErrorCode::InvalidArgument.error(message)
}
