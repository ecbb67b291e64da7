//! The engines of one installation, by name.

use std::sync::Arc;

use crate::{Engine, Error, Pair};

#[derive(Clone, Default)]
pub struct Engines {
    engines: Vec<Arc<dyn Engine>>,
}

impl Engines {
    /// Adds an engine, in place of any that has its name.
    pub fn add(&mut self, engine: impl Engine + 'static) {
        self.engines.retain(|other| other.description().name != engine.description().name);
        self.engines.push(Arc::new(engine));
    }

    pub fn all(&self) -> &[Arc<dyn Engine>] {
        &self.engines
    }

    pub fn get(&self, name: &str) -> Result<&Arc<dyn Engine>, Error> {
        let found = self.engines.iter().find(|engine| engine.description().name == name);
        found.ok_or_else(|| Error::UnknownEngine { name: name.to_owned(), known: self.names().collect() })
    }

    /// The models that a plan names for this engine and pair. A refusal names the other engines.
    pub async fn models(&self, name: &str, pair: &Pair) -> Result<Vec<String>, Error> {
        let mut models = self.get(name)?.models(pair).await;
        if let Err(Error::UnsupportedLanguage { others, .. }) = &mut models {
            others.extend(self.names().filter(|other| other != name));
        }
        models
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.engines.iter().map(|engine| engine.description().name.clone())
    }
}
