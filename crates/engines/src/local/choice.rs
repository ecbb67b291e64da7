//! Chooses the model for one direction: the first that is cached, or else the first that the hub serves.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tolka_nmt::{Model, Options, Search, Sentence};
use xxhash_rust::xxh3::xxh3_64;

use super::catalogue::{self, SelfTest};
use super::{Architecture, blocking};
use crate::hub::{self, Fault, Hub, Remote, in_cache};
use crate::{Error, Pair, Report};

/// A model that could translate a direction.
#[derive(Clone)]
pub(super) struct Candidate {
    name: String,
    revision: Option<&'static str>,
    token: String,
    /// Set for a model that the operator keeps outside the cache.
    folder: Option<PathBuf>,
}

/// A model, ready for one direction.
pub(super) struct Loaded {
    pub(super) name: String,
    pub(super) pair: Pair,
    pub(super) architecture: Architecture,
    pub(super) prefix: String,
    pub(super) model: Model,
}

/// A direction and its candidates, the best first.
pub(super) struct Leg {
    pub(super) pair: Pair,
    candidates: Vec<Candidate>,
}

impl Leg {
    /// The catalogue's models for the pair, or the one among them that is named.
    pub(super) fn listed(pair: Pair, only: Option<&str>) -> Option<Self> {
        let entries = catalogue::for_pair(&pair).into_iter().filter(|entry| only.is_none_or(|name| name == entry.name));
        let candidates = Vec::from_iter(entries.map(|entry| Candidate {
            name: entry.name.to_owned(),
            revision: entry.revision,
            token: entry.token.to_owned(),
            folder: None,
        }));
        (!candidates.is_empty()).then_some(Self { pair, candidates })
    }

    /// The model that the operator named, if it translates the pair.
    pub(super) async fn configured(pair: Pair, name: &str, hub: &Hub) -> Result<Option<Self>, Error> {
        let folder = Some(PathBuf::from(name)).filter(|folder| folder.is_dir());
        if let Some(leg) = Self::listed(pair.clone(), Some(name)).filter(|_| folder.is_none()) {
            return Ok(Some(leg));
        }
        let described = match &folder {
            Some(folder) => folder.clone(),
            None => fetch_description(hub, name).await.map_err(|fault| unusable(name, fault))?,
        };
        let architecture = Architecture::read(&described).map_err(|reason| unusable(name, Fault::Refused(reason)))?;
        let candidate = |token| Candidate { name: name.to_owned(), revision: None, token, folder };
        Ok(architecture.token(&described, &pair).map(|token| Self { pair, candidates: vec![candidate(token)] }))
    }

    /// Puts the cached models first, so that no request is made while one of them works.
    pub(super) fn prefer_cached(&mut self, hub: &Hub) {
        self.candidates.sort_by_cached_key(|candidate| candidate.cached(hub).is_none());
    }

    /// The model that `load` would use, unless it then fails its test.
    pub(super) async fn name(&self, hub: &Hub) -> Result<String, Error> {
        let mut notes = Vec::new();
        for candidate in &self.candidates {
            let usable = match candidate.cached(hub) {
                Some(folder) => Derived::new(hub, candidate, &folder, &self.pair).recall_failure(),
                None => Remote::open(hub, &candidate.name, candidate.revision).await.map(drop),
            };
            if candidate.settle(usable, &mut notes)?.is_some() {
                return Ok(candidate.name.clone());
            }
        }
        Err(self.exhausted(&notes))
    }

    /// Fetches, packs and tests the first usable model. The notes say why others were passed over.
    pub(super) async fn load(&self, hub: &Hub, report: &Report) -> Result<(Loaded, Vec<String>), Error> {
        let mut notes = Vec::new();
        for candidate in &self.candidates {
            if let Some(loaded) = candidate.settle(candidate.load(hub, &self.pair, report).await, &mut notes)? {
                return Ok((loaded, notes));
            }
        }
        Err(self.exhausted(&notes))
    }

    fn exhausted(&self, notes: &[String]) -> Error {
        Error::Unavailable(format!(
            "No model for {} can be used. {} If the hub needs a login, set HF_TOKEN. Otherwise give the engine a \
             model folder in config.toml, or choose another engine.",
            self.pair,
            notes.join(" ")
        ))
    }
}

pub(super) fn unusable(name: &str, fault: Fault) -> Error {
    match fault {
        Fault::Failed(error) => error,
        Fault::Refused(reason) => Error::Unavailable(format!(
            "The model {name} cannot be used: {reason}. Check its name and, if the hub needs a login, set HF_TOKEN."
        )),
    }
}

pub(super) async fn open<'a>(hub: &'a Hub, name: &'a str) -> Result<Remote<'a>, Fault> {
    if !hub::is_model_name(name) {
        return Err(Fault::Refused("it is neither a folder nor a hub name of the form owner/model".to_owned()));
    }
    Remote::open(hub, name, revision(name)).await
}

fn revision(name: &str) -> Option<&'static str> {
    catalogue::entries().find(|entry| entry.name == name)?.revision
}

async fn fetch_description(hub: &Hub, name: &str) -> Result<PathBuf, Fault> {
    let silent: Report = Arc::new(drop);
    match hub.snapshot(name, revision(name)) {
        Some(folder) => Ok(folder),
        None => open(hub, name).await?.fetch_description(&silent).await,
    }
}

impl Candidate {
    fn cached(&self, hub: &Hub) -> Option<PathBuf> {
        self.folder.clone().or_else(|| hub.snapshot(&self.name, self.revision))
    }

    /// A refusal becomes a note, and any other fault an error.
    fn settle<T>(&self, result: Result<T, Fault>, notes: &mut Vec<String>) -> Result<Option<T>, Error> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Fault::Failed(error)) => return Err(error),
            Err(Fault::Refused(reason)) => notes.push(format!("{} was passed over: {reason}.", self.name)),
        }
        Ok(None)
    }

    async fn load(&self, hub: &Hub, pair: &Pair, report: &Report) -> Result<Loaded, Fault> {
        let folder = match self.cached(hub) {
            Some(folder) => folder,
            None => Remote::open(hub, &self.name, self.revision).await?.fetch_all(report).await?,
        };
        let derived = Derived::new(hub, self, &folder, pair);
        derived.recall_failure()?;
        let architecture = Architecture::read(&folder).map_err(Fault::Refused)?;
        let prefix = architecture.prefix(pair, &self.token);
        let (name, pair, is_in_cache) = (self.name.clone(), pair.clone(), self.folder.is_none());
        blocking(move || {
            let portable = std::env::var("TOLKA_PORTABLE").is_ok_and(|value| hub::is_true(&value));
            in_cache(&derived.packed, |_| Ok(()))?;
            let model = Model::load(&folder, &derived.packed, Options { portable }).map_err(refusal);
            let loaded = model.and_then(|model| derived.test(Loaded { name, pair, architecture, prefix, model }));
            // A folder's files can be mended in place, so only a snapshot's failure is final.
            if let (Err(Fault::Refused(reason)), true) = (&loaded, is_in_cache) {
                in_cache(&derived.failed, |path| fs::write(path, reason))?;
            }
            loaded
        })
        .await?
    }
}

fn refusal(error: tolka_nmt::Error) -> Fault {
    match error {
        tolka_nmt::Error::Malformed { .. } | tolka_nmt::Error::Unsupported(_) => Fault::Refused(error.to_string()),
        error => Fault::Failed(Error::Unavailable(format!(
            "The model cannot be loaded: {error}. Check that the file is there, and that HF_HOME has space and may be \
             written."
        ))),
    }
}

/// The files that Tolka makes from a model: its packed form, and the verdict on it for one direction.
struct Derived {
    packed: PathBuf,
    passed: PathBuf,
    failed: PathBuf,
}

impl Derived {
    fn new(hub: &Hub, candidate: &Candidate, folder: &Path, pair: &Pair) -> Self {
        let base = if candidate.folder.is_some() {
            let path = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
            hub.cache.join(".tolka").join(format!("{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes())))
        } else {
            hub.repository(&candidate.name).join("tolka").join(folder.file_name().unwrap_or_default())
        };
        let direction = format!("{}-{}", pair.from.base(), pair.to.base());
        Self {
            packed: base.with_extension("packed"),
            passed: base.with_extension(format!("{direction}.passed")),
            // A later release may be able to run the model.
            failed: base.with_extension(format!("{direction}.failed-{}", env!("CARGO_PKG_VERSION"))),
        }
    }

    fn recall_failure(&self) -> Result<(), Fault> {
        fs::read_to_string(&self.failed).map_or(Ok(()), |reason| Err(Fault::Refused(reason)))
    }

    fn test(&self, loaded: Loaded) -> Result<Loaded, Fault> {
        let is_tested = !loaded.model.packed_now() && self.passed.exists();
        let Some(test) = SelfTest::for_pair(&loaded.pair).filter(|_| !is_tested) else { return Ok(loaded) };
        let sentence = Sentence { prefix: &loaded.prefix, text: test.sentence, align: false };
        let hypotheses = loaded.model.translate(&[sentence], &Search::default()).map_err(refusal)?;
        let translation = hypotheses.iter().flatten().next().map_or("", |hypothesis| &hypothesis.text);
        if !test.accepts(translation) {
            if self.passed.exists() {
                in_cache(&self.passed, |path| fs::remove_file(path))?;
            }
            let start: String = translation.chars().take(60).collect();
            return Err(Fault::Refused(format!(
                "it failed its test, translating \"{}\" as \"{start}\"",
                test.sentence
            )));
        }
        in_cache(&self.passed, |path| fs::write(path, ""))?;
        Ok(loaded)
    }
}
