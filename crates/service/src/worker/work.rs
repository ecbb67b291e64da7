//! One chunk in a worker's hands: what of it is sent, and what is stored afterwards.

use tolka_engines::{Outcome, Tokens, Translated};
use tolka_store::{ChunkOutcome, TokenCounts};
use tolka_text::{Issue, IssueCode, Segment, add_new};

use super::remember::Remembering;
use crate::documents::{Sources, Target, Targets};
use crate::{Error, Result};

/// As the store holds it.
pub(super) struct Chunk {
    pub language: String,
    pub segments: String,
    pub targets: Option<String>,
}

/// A chunk's segments and what they have so far.
pub(super) struct Work {
    pub sources: Sources,
    targets: Targets,
    /// The index and the words of each segment to send.
    pending: Vec<(usize, u64)>,
    /// `None` if its translations stay out of the memory.
    pub remembering: Option<Remembering>,
}

impl Work {
    pub fn read(chunk: &Chunk) -> Result<Self> {
        let sources: Sources = serde_json::from_str(&chunk.segments)?;
        let targets = Targets::read(chunk.targets.as_deref(), &sources)?;
        let originals = sources.segments.iter().enumerate().filter(|&(index, _)| targets.targets[index].is_pending());
        let pending = originals.map(|(index, segment)| (index, targets.open_words(index, segment))).collect();
        Ok(Self { sources, targets, pending, remembering: None })
    }

    pub fn pending_words(&self) -> u64 {
        self.pending.iter().map(|(_, words)| words).sum()
    }

    /// The words of the pending segments that the engine came to.
    pub fn tried_words(&self, outcomes: &[Outcome]) -> u64 {
        let tried = outcomes.iter().zip(&self.pending).filter(|(outcome, _)| !outcome.is_untried());
        tried.map(|(_, (_, words))| words).sum()
    }

    /// What the engine is given: each pending segment, or those of its sentences that the memory lacks.
    pub fn open_segments(&self) -> Vec<Segment> {
        let open = |&(index, _): &(usize, u64)| {
            let segment = &self.sources.segments[index];
            self.targets.begun.get(&index).map_or_else(|| vec![segment.clone()], |begun| begun.open_segments(segment))
        };
        self.pending.iter().flat_map(open).collect()
    }

    /// Turns the outcomes of the open segments into one for each pending segment.
    pub fn assembled(&self, translated: Translated) -> Translated {
        let mut open = translated.outcomes.into_iter();
        let outcomes = self.pending.iter().filter_map(|(index, _)| match self.targets.begun.get(index) {
            Some(begun) => Some(begun.assemble(&self.sources.segments[*index], &mut open)),
            None => open.next(),
        });
        Translated { outcomes: outcomes.collect(), ..translated }
    }

    /// Sends only the first segments, up to this many words.
    pub fn confine(&mut self, allowed: u64) {
        let mut total = 0;
        self.pending.retain(|(_, words)| {
            total += words;
            total <= allowed
        });
    }

    pub fn crashed(self) -> Result<ChunkOutcome> {
        let issues = vec![Issue::new(IssueCode::NoTranslation, Error::panicked().message)];
        let outcomes = vec![Outcome { target: None, issues }; self.pending.len()];
        self.finish(Translated { outcomes, ..Translated::default() }, None)
    }

    pub fn finish(self, translated: Translated, stopped: Option<Error>) -> Result<ChunkOutcome> {
        let (Self { sources, mut targets, pending, remembering }, mut words) = (self, 0);
        for (&(index, size), Outcome { target: text, issues }) in pending.iter().zip(translated.outcomes) {
            words += if text.is_some() { size } else { 0 };
            targets.targets[index].replace(Target { text, issues, ..Target::default() });
        }
        let made = pending.iter().map(|&(index, _)| (&sources.segments[index], &targets.targets[index]));
        let entries =
            remembering.map(|remembering| remembering.entries(&sources, made)).transpose()?.unwrap_or_default();
        targets.fill_repeats(&sources);
        add_new(&mut targets.models, translated.models);
        add_new(&mut targets.notes, translated.notes);
        let Tokens { input, cached_input, output } = translated.tokens;
        Ok(ChunkOutcome {
            targets: targets.stored(&sources)?,
            entries,
            words,
            tokens: TokenCounts { input, cached_input, output },
            stopped: translated.stopped.map(Error::from).or(stopped).as_ref().map(serde_json::to_string).transpose()?,
        })
    }
}
