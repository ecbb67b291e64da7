//! The check-and-repair loop, which stands between every engine and its callers.
//!
//! A segment with an error is sent again with the reason, and fails when the attempts are spent.
//! One with a warning is sent again once. The best attempt is kept.

use std::borrow::Cow;

use tolka_text::glossary::Glossary;
use tolka_text::{Content, Issue, IssueCode, Segment, add_new, check};

use crate::terms::FixedTerms;
use crate::{Attempt, Engine, Error, Item, Job, Pair, Reply, Report, Tokens};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// `None` if every attempt had an error.
    pub target: Option<Content>,
    /// The warnings on the target or, without one, the errors of the last attempt.
    pub issues: Vec<Issue>,
}

impl Outcome {
    /// Whether the engine stopped before it was done with the segment.
    pub fn is_untried(&self) -> bool {
        self.target.is_none() && self.issues.is_empty()
    }

    fn checked(segment: &Segment, target: Content, pair: &Pair) -> Self {
        let issues = check(segment, &target, &pair.from, &pair.to);
        Self { target: (!issues.iter().any(Issue::is_error)).then_some(target), issues }
    }

    fn with_missed_terms(mut self, segment: &Segment, glossary: Option<&Glossary>) -> Self {
        if let Some((glossary, target)) = glossary.zip(self.target.as_ref()) {
            self.issues.extend(glossary.missed(&segment.source, target));
        }
        self
    }

    fn failed(issue: Issue) -> Self {
        Self { target: None, issues: vec![issue] }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Translated {
    /// One for each segment, in order.
    pub outcomes: Vec<Outcome>,
    /// The models that really translated.
    pub models: Vec<String>,
    /// What the user should be told, such as that a model was passed over.
    pub notes: Vec<String>,
    pub tokens: Tokens,
    /// The error that stopped the engine half way. The segments without a target are then untried.
    pub stopped: Option<Error>,
}

/// Translates a chunk, and returns no target that has an error. Dropping the future cancels the work.
///
/// An engine's error is returned as such only if nothing was translated or spent before it.
pub async fn translate(
    engine: &dyn Engine,
    job: &Job,
    segments: &[Segment],
    report: &Report,
) -> Result<Translated, Error> {
    let description = engine.description();
    let hidden_terms = if description.follows.terms { &[][..] } else { &job.guidance.terms };
    let terms = FixedTerms::new(&job.guidance.keep, hidden_terms)?;
    let glossary = Glossary::new(&job.guidance.terms, &job.pair.from, &job.pair.to)?;
    let hidden: Vec<Cow<Segment>> = segments.iter().map(|segment| terms.hide(segment)).collect();
    let mut translated = Translated::default();
    let mut repair = Repair::new(hidden.iter().map(Cow::as_ref), &job.pair, description.attempts);
    repair.glossary = description.follows.terms.then_some(&glossary);
    while let Some(items) = repair.pending().filter(|_| translated.stopped.is_none()) {
        let attempt = engine.attempt(job, &items, report).await;
        let attempt = attempt.unwrap_or_else(|error| Attempt { stopped: Some(error), ..Attempt::default() });
        add_new(&mut translated.models, attempt.models);
        add_new(&mut translated.notes, attempt.notes);
        translated.tokens += attempt.tokens;
        translated.stopped = attempt.stopped;
        repair.record(attempt.replies);
    }
    let finish = |((mut outcome, segment), hidden): ((Outcome, &Segment), &Cow<Segment>)| {
        if outcome.target.is_none() && translated.stopped.is_some() {
            outcome.issues.clear();
        }
        // Kept terms are meant to be the same as in the source, and so is most of what a free engine writes for a test.
        let is_copied =
            !description.is_free && outcome.issues.iter().any(|issue| issue.code == IssueCode::SameAsSource);
        if let (Some(target), Cow::Owned(hidden)) = (&outcome.target, hidden) {
            outcome = Outcome::checked(segment, terms.reveal(segment, hidden, target), &job.pair);
        }
        outcome.issues.retain(|issue| match issue.code {
            IssueCode::SameAsSource => is_copied,
            code => code != IssueCode::TermMissed,
        });
        // What was hidden is in place, so this concerns the terms that the engine saw.
        outcome.with_missed_terms(hidden, Some(&glossary))
    };
    let outcomes: Vec<Outcome> = repair.finish().into_iter().zip(segments).zip(&hidden).map(finish).collect();
    match translated.stopped {
        Some(error) if translated.tokens == Tokens::default() && outcomes.iter().all(Outcome::is_untried) => Err(error),
        _ => Ok(Translated { outcomes, ..translated }),
    }
}

pub(crate) fn several_translations() -> Issue {
    Issue::new(IssueCode::NoTranslation, "the engine gave several translations")
}

/// The state of the loop. It does no I/O, so the local engine also runs it over single sentences.
pub(crate) struct Repair<'a> {
    entries: Vec<Entry<'a>>,
    pair: &'a Pair,
    /// A missed term is worth another attempt only if the engine was shown the terms.
    glossary: Option<&'a Glossary<'a>>,
    attempts_left: usize,
}

struct Entry<'a> {
    segment: &'a Segment,
    best: Outcome,
    is_settled: bool,
}

impl<'a> Repair<'a> {
    pub(crate) fn new(segments: impl Iterator<Item = &'a Segment>, pair: &'a Pair, attempts: usize) -> Self {
        let entries = segments.map(|segment| {
            // Given no words, a model invents some.
            let target = (!segment.source.has_words()).then(|| segment.source.clone());
            Entry { segment, is_settled: target.is_some(), best: Outcome { target, issues: Vec::new() } }
        });
        Self { entries: entries.collect(), pair, glossary: None, attempts_left: attempts }
    }

    /// What the next attempt should translate, or `None` when the loop is over.
    pub(crate) fn pending(&self) -> Option<Vec<Item<'_>>> {
        let open = self.entries.iter().enumerate().filter(|(_, entry)| !entry.is_settled && self.attempts_left > 0);
        let items = open.map(|(id, entry)| Item { id, segment: entry.segment, issues: &entry.best.issues });
        Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
    }

    pub(crate) fn record(&mut self, replies: Vec<Reply>) {
        self.attempts_left -= 1;
        let mut answers = vec![None; self.entries.len()];
        for Reply { id, target } in replies {
            if let Some(answer) = answers.get_mut(id) {
                let conflicts = answer.as_ref().is_some_and(|earlier| *earlier != target);
                *answer = Some(if conflicts { Err(several_translations()) } else { target });
            }
        }
        for (entry, answer) in self.entries.iter_mut().zip(answers).filter(|(entry, _)| !entry.is_settled) {
            let outcome = match answer {
                Some(Ok(target)) => {
                    Outcome::checked(entry.segment, target, self.pair).with_missed_terms(entry.segment, self.glossary)
                }
                Some(Err(issue)) => Outcome::failed(issue),
                None => Outcome::failed(Issue::new(IssueCode::NoTranslation, "the engine gave no translation")),
            };
            let had_warning = entry.best.target.is_some();
            if !had_warning || (outcome.target.is_some() && outcome.issues.len() < entry.best.issues.len()) {
                entry.best = outcome;
            }
            entry.is_settled = had_warning || entry.best.issues.is_empty();
        }
    }

    pub(crate) fn finish(self) -> Vec<Outcome> {
        self.entries.into_iter().map(|entry| entry.best).collect()
    }
}
