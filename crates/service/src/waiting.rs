//! The `agent` and `human` engines. They translate nothing: their batches wait for submissions.

use async_trait::async_trait;
use tolka_engines::{Attempt, Description, Engine, Engines, Error, Follows, Item, Job, Pair, Report};
use tolka_store::{Batch, Status};

pub(crate) const AGENT: &str = "agent";
const HUMAN: &str = "human";
const NAMES: [&str; 2] = [AGENT, HUMAN];

pub struct Waiting(Description);

impl Waiting {
    pub fn add_all(engines: &mut Engines) {
        NAMES.into_iter().for_each(|name| engines.add(Self::new(name)));
    }

    fn new(name: &str) -> Self {
        Self(Description {
            name: name.to_owned(),
            host: None,
            is_free: true,
            follows: Follows { instructions: true, formality: true, ..Follows::default() },
            // A submission rewrites the whole chunk.
            chunk_words: 2000,
            attempts: 1,
            parallelism: 0,
            daily_words: None,
        })
    }
}

#[async_trait]
impl Engine for Waiting {
    fn description(&self) -> &Description {
        &self.0
    }

    async fn models(&self, _: &Pair) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    async fn attempt(&self, _: &Job, _: &[Item<'_>], _: &Report) -> Result<Attempt, Error> {
        Err(Error::Unavailable(format!("The {} engine only takes submissions. Choose another.", self.0.name)))
    }
}

pub(crate) fn is_waiting_engine(name: &str) -> bool {
    NAMES.contains(&name)
}

/// The engine for whose submissions the batch waits.
pub(crate) fn waiting_for(batch: &Batch) -> Option<&str> {
    let is_open = batch.status == Status::Translating && batch.counts.pending > 0;
    batch.engine.as_deref().filter(|engine| is_open && is_waiting_engine(engine))
}

/// Who sees the text, as a plan names them.
pub(crate) fn translator(engine: &str) -> Option<&'static str> {
    match engine {
        AGENT => Some("the connected assistant"),
        HUMAN => Some("the web app"),
        _ => None,
    }
}
