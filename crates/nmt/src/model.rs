//! A loaded model: the tokenizer and the transformer behind the public calls.

use std::ops::Range;
use std::path::Path;

use crate::beam::Ending;
use crate::config::Config;
use crate::kernel::Kernel;
use crate::tokenizer::{Source, Tokenizer};
use crate::transformer::Transformer;
use crate::weights::Weights;
use crate::{Alignment, Error, Hypothesis, MAX_SOURCE_TOKENS, Options, Search, Sentence, batch, packed};

/// A translation model, ready to run on any number of threads.
pub struct Model {
    config: Config,
    tokenizer: Tokenizer,
    weights: Weights,
    kernel: Kernel,
    packed_now: bool,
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
        Ok(Self { config, tokenizer, weights, kernel: Kernel::detect(options.portable), packed_now })
    }

    /// Whether this load wrote the packed file, as opposed to finding it.
    pub fn packed_now(&self) -> bool {
        self.packed_now
    }

    /// Whether the model has a token for every character of `text`.
    pub fn can_read(&self, text: &str) -> bool {
        self.unreadable(text).is_empty()
    }

    /// The byte ranges of the runs of characters in `text` that the model has no token for.
    pub fn unreadable(&self, text: &str) -> Vec<Range<usize>> {
        let tokens = self.tokenizer.encode(text).into_iter();
        tokens.filter(|token| token.id == self.tokenizer.unknown()).map(|token| token.range).collect()
    }

    pub fn count_tokens(&self, text: &str) -> usize {
        self.tokenizer.encode(text).len()
    }

    /// Gives each sentence's hypotheses, best first, with those that the length cap cut off last.
    ///
    /// They do not depend on the other sentences or on the number of threads. A sentence has none if its text has no
    /// tokens or more than [`MAX_SOURCE_TOKENS`]. It fails only with [`Error::Cancelled`] and, for a `>>lang<<`
    /// prefix that the model lacks, [`Error::Unsupported`].
    pub fn translate(&self, sentences: &[Sentence], search: &Search) -> Result<Vec<Vec<Hypothesis>>, Error> {
        let sources: Vec<Source> =
            sentences.iter().map(|sentence| self.tokenizer.source(sentence)).collect::<Result<_, _>>()?;
        let jobs = sources.iter().enumerate().filter(|(_, source)| self.can_translate(source));
        let mut hypotheses = vec![Vec::new(); sentences.len()];
        for (index, endings) in batch::run(self.transformer(), &self.tokenizer, jobs.collect(), search)? {
            hypotheses[index] = endings.into_iter().map(|ending| self.hypothesis(&sources[index], ending)).collect();
        }
        Ok(hypotheses)
    }

    /// The ids that the encoder reads for `sentence`, for comparing the runtime with another.
    pub fn token_ids(&self, sentence: &Sentence) -> Result<Vec<u32>, Error> {
        Ok(self.tokenizer.source(sentence)?.ids)
    }

    /// The logits for each token of `target` and for the one after it, for comparing the runtime with another.
    pub fn logits(&self, sentence: &Sentence, target: &[u32]) -> Result<Vec<Vec<f32>>, Error> {
        let source = self.token_ids(sentence)?;
        let is_known = |&token: &u32| (token as usize) < self.config.vocabulary;
        if source.len().max(target.len() + 1) > self.config.positions || !target.iter().all(is_known) {
            return Err(Error::Unsupported("the tokens exceed its length or its vocabulary".into()));
        }
        Ok(self.transformer().logits(&source, target))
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
