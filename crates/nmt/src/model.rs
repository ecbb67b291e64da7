//! A loaded model: the tokenizer and the transformer behind the public calls.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use crate::batch::Batch;
use crate::beam::{Breadth, Ending};
use crate::config::Config;
use crate::kernel::Kernel;
use crate::queue::{Job, Queue};
use crate::tokenizer::{Source, Tokenizer};
use crate::transformer::Transformer;
use crate::weights::Weights;
use crate::{Alignment, Error, Hypothesis, MAX_SOURCE_TOKENS, Options, Search, Sentence, packed};

/// How soon a caller notices that it is cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(50);

/// A translation model. Calls that overlap share its threads and their batches.
pub struct Model {
    parts: Arc<Parts>,
    packed_now: bool,
}

struct Parts {
    config: Config,
    tokenizer: Tokenizer,
    weights: Weights,
    kernel: Kernel,
    queue: Queue,
}

impl Model {
    /// Loads the model whose files are in `folder`: `config.json`, `model.safetensors` or `pytorch_model.bin`, and
    /// `spiece.model` (T5) or `source.spm` and `vocab.json` (Marian).
    ///
    /// The file `packed` caches the form that the runtime maps into memory. It is written when it is missing, damaged
    /// or made from other files, and several processes may do so at once.
    pub fn load(folder: &Path, packed: &Path, options: Options) -> Result<Self, Error> {
        let config = Config::read(folder)?;
        let ((tokenizer, weights), packed_now) = packed::open(folder, packed, &config, |sections| {
            Ok((Tokenizer::new(sections, folder, &config)?, Weights::new(sections, &config)?))
        })?;
        let (kernel, queue) = (Kernel::detect(options.portable), Queue::default());
        Ok(Self { parts: Arc::new(Parts { config, tokenizer, weights, kernel, queue }), packed_now })
    }

    /// Whether this load wrote the packed file, as opposed to finding it.
    pub fn packed_now(&self) -> bool {
        self.packed_now
    }

    /// The byte ranges of the runs of characters in `text` that the model has no token for.
    pub fn unreadable(&self, text: &str) -> Vec<Range<usize>> {
        let tokenizer = &self.parts.tokenizer;
        let tokens = tokenizer.encode(text).into_iter();
        tokens.filter(|token| token.id == tokenizer.unknown()).map(|token| token.range).collect()
    }

    /// Gives each sentence's hypotheses, best first, with those that the length cap cut off last.
    ///
    /// They do not depend on the other sentences or on the number of threads. A sentence has none if its text has no
    /// tokens or more than [`MAX_SOURCE_TOKENS`]. A `>>lang<<` prefix that the model lacks is
    /// [`Error::Unsupported`].
    pub fn translate(&self, sentences: &[Sentence], search: &Search) -> Result<Vec<Vec<Hypothesis>>, Error> {
        let (parts, breadth) = (&self.parts, Breadth::new(search.beam, search.hypotheses));
        let ((answer, answers), waiting, mut jobs) = (channel(), Arc::new(()), Vec::new());
        for (index, sentence) in sentences.iter().enumerate() {
            let source = parts.tokenizer.source(sentence)?;
            if parts.can_translate(&source) {
                jobs.push(Job { index, source, breadth, answer: answer.clone(), caller: Arc::downgrade(&waiting) });
            }
        }
        drop(answer);
        let (mut hypotheses, mut open) = (vec![Vec::new(); sentences.len()], jobs.len());
        for _ in 0..parts.queue.add(jobs, search.threads.max(1)) {
            let parts = parts.clone();
            thread::spawn(move || parts.serve());
        }
        while open > 0 {
            if search.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
                return Err(Error::Cancelled);
            }
            match answers.recv_timeout(CANCEL_POLL) {
                Ok((index, source, endings)) => {
                    hypotheses[index] = endings.into_iter().map(|ending| parts.hypothesis(&source, ending)).collect();
                    search.progress.inspect(|progress| progress(index));
                    open -= 1;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Crashed),
            }
        }
        Ok(hypotheses)
    }

    /// The ids that the encoder reads for `sentence`, for comparing the runtime with another.
    pub fn token_ids(&self, sentence: &Sentence) -> Result<Vec<u32>, Error> {
        Ok(self.parts.tokenizer.source(sentence)?.ids)
    }

    /// The logits for each token of `target` and for the one after it, for comparing the runtime with another.
    pub fn logits(&self, sentence: &Sentence, target: &[u32]) -> Result<Vec<Vec<f32>>, Error> {
        let source = self.token_ids(sentence)?;
        let is_known = |&token: &u32| (token as usize) < self.parts.config.vocabulary;
        if source.len().max(target.len() + 1) > self.parts.config.positions || !target.iter().all(is_known) {
            return Err(Error::Unsupported("the tokens exceed its length or its vocabulary".into()));
        }
        Ok(self.parts.transformer().logits(&source, target))
    }
}

impl Parts {
    /// A panic loses the sentences of one batch, whose callers learn of it, but not the thread that others count on.
    fn serve(&self) {
        let serve = || Batch::new(self.transformer(), &self.tokenizer).serve(&self.queue);
        while catch_unwind(AssertUnwindSafe(serve)).is_err() {}
    }

    fn transformer(&self) -> Transformer<'_> {
        Transformer { config: &self.config, weights: &self.weights, kernel: self.kernel }
    }

    fn can_translate(&self, source: &Source) -> bool {
        (1..=MAX_SOURCE_TOKENS).contains(&source.ranges.len()) && source.ids.len() <= self.config.positions
    }

    fn hypothesis(&self, source: &Source, ending: Ending) -> Hypothesis {
        let (text, target) = self.tokenizer.decode(&ending.tokens);
        let alignment = source.align.then(|| Alignment {
            source: source.ranges.clone(),
            weights: ending.attention[..target.len()].iter().map(|row| row[source.text_tokens()].to_vec()).collect(),
            target,
        });
        let has_unknown = ending.tokens.contains(&self.tokenizer.unknown());
        Hypothesis { text, score: ending.score, finished: ending.finished, has_unknown, alignment }
    }
}
