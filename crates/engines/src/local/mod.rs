//! The embedded engine, which runs a small translation model on this machine.
//!
//! `choice` finds the model. `pipeline` takes segments through it, by way of `split`, `mask`, `polish` and `project`.

mod align;
mod architecture;
pub(crate) mod catalogue;
mod choice;
mod flat;
mod mask;
mod pipeline;
mod polish;
mod project;
mod sentences;
mod spelling;
mod split;
#[cfg(test)]
mod tests;
mod typography;
mod verbatim;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use tokio::sync::{Mutex, OnceCell};
use tolka_text::{Language, Segment};

pub(crate) use architecture::Architecture;
use choice::{Leg, Loaded};
use sentences::Translator;

use crate::{Attempt, Description, Engine, Error, Follows, Hub, Item, Job, Pair, Progress, Reply, Report};

/// Enough for a pair that goes through English, without holding every model of a batch with many targets.
const MODELS_KEPT_LOADED: usize = 2;

#[derive(Clone)]
pub struct LocalSettings {
    /// A hub name or a folder, to use in place of the catalogue.
    pub model: Option<String>,
    pub threads: usize,
    pub hub: Hub,
}

pub struct Local {
    description: Description,
    settings: LocalSettings,
    /// The most recently used comes last.
    loaded: Mutex<Vec<(Pair, Place)>>,
}

/// Calls that need a model at the same time wait for one load of it, and then share its batches.
type Place = Arc<OnceCell<Arc<Loaded>>>;

impl Local {
    /// Touches neither the disk nor the network.
    pub fn new(name: &str, settings: LocalSettings) -> Self {
        let description = Description {
            name: name.to_owned(),
            host: None,
            is_free: false,
            follows: Follows::default(),
            chunk_words: 3000 * settings.threads.max(1),
            // The repair loop has already run over each sentence.
            attempts: 1,
            // The few sentences that one chunk retries fill up batches with those of the next.
            parallelism: 2,
            daily_words: None,
        };
        Self { description, settings, loaded: Mutex::default() }
    }

    /// Makes the best models for a pair ready, even where a lesser one is cached, and returns their names.
    pub async fn download(&self, pair: &Pair, report: &Report) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        for leg in self.route(pair).await? {
            names.push(leg.load(&self.settings.hub, report).await?.0.name);
        }
        Ok(names)
    }

    /// Fetches a model by its hub name. One from the catalogue is also packed and tested.
    pub async fn download_named(&self, name: &str, report: &Report) -> Result<(), Error> {
        let hub = &self.settings.hub;
        let entry = catalogue::entries().find(|entry| entry.name == name);
        let pair = entry.and_then(|entry| Some(Pair { from: entry.from.parse().ok()?, to: entry.to.parse().ok()? }));
        if let Some(leg) = pair.and_then(|pair| Leg::listed(pair, Some(name))) {
            return leg.load(hub, report).await.map(drop);
        }
        let fetched = async { choice::open(hub, name).await?.fetch_all(report).await };
        fetched.await.map(drop).map_err(|fault| choice::unusable(name, fault))
    }

    /// One leg, or two that meet in English.
    async fn route(&self, pair: &Pair) -> Result<Vec<Leg>, Error> {
        let through_english = || {
            let first = Leg::listed(Pair { from: pair.from.clone(), to: Language::english() }, None)?;
            Some(vec![first, Leg::listed(Pair { from: Language::english(), to: pair.to.clone() }, None)?])
        };
        let route = match &self.settings.model {
            _ if pair.from.base() == pair.to.base() => None,
            Some(model) => Leg::configured(pair.clone(), model, &self.settings.hub).await?.map(|leg| vec![leg]),
            None => Leg::listed(pair.clone(), None).map(|leg| vec![leg]).or_else(through_english),
        };
        let (engine, pair) = (self.description.name.clone(), Box::new(pair.clone()));
        route.ok_or(Error::UnsupportedLanguage { engine, pair, others: Vec::new() })
    }

    async fn load(&self, mut leg: Leg, report: &Report, notes: &mut Vec<String>) -> Result<Arc<Loaded>, Error> {
        let place = self.place(&leg.pair).await;
        let load = || async move {
            leg.prefer_cached(&self.settings.hub);
            let (model, passed_over) = leg.load(&self.settings.hub, report).await?;
            notes.extend(passed_over);
            Ok(Arc::new(model))
        };
        place.get_or_try_init(load).await.cloned()
    }

    async fn place(&self, pair: &Pair) -> Place {
        let mut loaded = self.loaded.lock().await;
        let known = loaded.iter().position(|(other, _)| other == pair);
        let place = known.map(|index| loaded.remove(index).1).unwrap_or_default();
        loaded.push((pair.clone(), place.clone()));
        if loaded.len() > MODELS_KEPT_LOADED {
            loaded.remove(0);
        }
        place
    }

    async fn find_loaded(&self, pair: &Pair) -> Option<Arc<Loaded>> {
        self.loaded.lock().await.iter().find(|(other, _)| other == pair)?.1.get().cloned()
    }
}

#[async_trait]
impl Engine for Local {
    fn description(&self) -> &Description {
        &self.description
    }

    async fn models(&self, pair: &Pair) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        for mut leg in self.route(pair).await? {
            leg.prefer_cached(&self.settings.hub);
            names.push(match self.find_loaded(&leg.pair).await {
                Some(model) => model.name.clone(),
                None => leg.name(&self.settings.hub).await?,
            });
        }
        Ok(names)
    }

    async fn attempt(&self, job: &Job, items: &[Item<'_>], report: &Report) -> Result<Attempt, Error> {
        let mut attempt = Attempt::default();
        let mut route = Vec::new();
        for leg in self.route(&job.pair).await? {
            route.push(self.load(leg, report, &mut attempt.notes).await?);
        }
        attempt.models = route.iter().map(|model| model.name.clone()).collect();
        let cancel = CancelOnDrop::default();
        let mut open: Vec<(usize, Segment)> = items.iter().map(|item| (item.id, item.segment.clone())).collect();
        let legs = route.len();
        for (leg, loaded) in route.into_iter().enumerate() {
            let (ids, segments): (Vec<usize>, Vec<Segment>) = open.drain(..).unzip();
            let (quality, threads) = (job.quality, self.settings.threads.max(1));
            let (cancel, report) = (cancel.0.clone(), report.clone());
            let work = move || {
                let translator = Translator { loaded: &loaded, quality, threads, cancel: &cancel };
                let progress =
                    |done, total| report(Progress::Translation { done: leg * total + done, total: legs * total });
                pipeline::translate(&translator, &segments, &progress).map(|targets| (targets, segments))
            };
            let (targets, segments) = blocking(work).await??;
            for ((id, segment), target) in ids.into_iter().zip(segments).zip(targets) {
                match target {
                    Ok(source) => open.push((id, Segment { source, ..segment })),
                    Err(issue) => attempt.replies.push(Reply { id, target: Err(issue) }),
                }
            }
        }
        attempt.replies.extend(open.into_iter().map(|(id, segment)| Reply { id, target: Ok(segment.source) }));
        Ok(attempt)
    }
}

/// Stops the model's threads when the future that waits for them is dropped.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs long work off the executor.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| {
        Error::Unavailable(format!("The embedded engine stopped ({cause}). Try again, or choose another engine."))
    })
}
