//! Turns the engines' progress through the chunks in flight into progress through their batch.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use tolka_engines::Report;
use tolka_store::Batch;

#[derive(Debug, Clone)]
pub enum Progress {
    /// Bytes of one file of a model.
    Download { model: String, file: String, done: u64, total: u64 },
    /// Words of the whole batch.
    Words { done: u64, total: u64 },
}

/// Receives progress, from any thread.
pub type Observer = Arc<dyn Fn(Progress) + Send + Sync>;

#[derive(Clone)]
pub(super) struct Meter {
    observer: Observer,
    /// It starts at the words that the batch had finished when the first chunk began.
    done: Arc<OnceLock<AtomicU64>>,
}

impl Meter {
    pub fn new(observer: Observer) -> Self {
        Self { observer, done: Arc::default() }
    }

    pub fn report(&self, batch: &Batch, chunk_words: u64) -> Report {
        let (meter, before, batch_words) = (self.clone(), batch.words_finished, batch.words_total);
        let counted = AtomicU64::new(0);
        let report: Report = Arc::new(move |progress| {
            (meter.observer)(match progress {
                tolka_engines::Progress::Download { model, file, done, total } => {
                    Progress::Download { model, file, done, total }
                }
                tolka_engines::Progress::Translation { done, total } => {
                    let words = chunk_words * done as u64 / total.max(1) as u64;
                    let more = words.saturating_sub(counted.fetch_max(words, Ordering::Relaxed));
                    let done = meter.done.get_or_init(|| before.into()).fetch_add(more, Ordering::Relaxed) + more;
                    Progress::Words { done: done.min(batch_words), total: batch_words }
                }
            });
        });
        report(tolka_engines::Progress::Translation { done: 0, total: 1 });
        report
    }
}
