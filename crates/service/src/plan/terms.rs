//! Chooses the glossaries for a plan, and gives each chunk the terms that occur in it.
//!
//! A chunk keeps its own copy, so that editing a glossary cannot change a plan that was already shown.

use std::collections::BTreeSet;

use tolka_store::Caller;
use tolka_text::Language;
use tolka_text::glossary::{Glossary, Term};

use super::{MatchedGlossary, PlanSettings};
use crate::documents::Sources;
use crate::operations::glossaries::DEFAULT_NAME;
use crate::{Result, Service};

pub(super) struct Candidate {
    from: Language,
    to: Language,
    name: String,
    terms: Vec<Term>,
}

/// The default and the named glossaries for the plan's targets. Its source language is not yet known.
pub(super) async fn load(service: &Service, caller: &Caller, settings: &PlanSettings) -> Result<Vec<Candidate>> {
    let (store, mut candidates) = (service.store().await?, Vec::new());
    for glossary in store.glossaries(caller).await? {
        let (name, to) = (glossary.key.name.clone(), Language::parse(&glossary.key.target_language)?);
        let is_asked = name == DEFAULT_NAME || settings.glossaries.contains(&name);
        if is_asked && settings.asked.targets.iter().any(|target| serves(&to, target)) {
            let terms = store.terms(&glossary, None, None, u64::MAX).await?;
            let terms = terms.into_iter().map(|term| Term { source: term.source, target: term.target }).collect();
            candidates.push(Candidate { from: Language::parse(&glossary.key.source_language)?, to, name, terms });
        }
    }
    // A named glossary goes before the default one, and the first named before the second.
    candidates.sort_by_key(|candidate| {
        settings.glossaries.iter().position(|name| *name == candidate.name).unwrap_or(usize::MAX)
    });
    Ok(candidates)
}

/// A language serves its regional forms and is served by them, but one region does not serve another.
pub(super) fn serves(own: &Language, wanted: &Language) -> bool {
    let is_general = own.region().is_none() || wanted.region().is_none();
    own == wanted || (own.base() == wanted.base() && is_general && own.likely_script() == wanted.likely_script())
}

/// Fills in the chunks' terms, and says how many came from each glossary.
pub(super) fn assign<'c>(
    candidates: &[Candidate],
    (from, to): (&Language, &Language),
    chunks: impl Iterator<Item = &'c mut Sources>,
) -> Result<Vec<MatchedGlossary>> {
    let fitting =
        candidates.iter().filter(|candidate| candidate.from.base() == from.base() && serves(&candidate.to, to));
    let mut chosen: Vec<_> = fitting.collect();
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let rank = |candidate: &Candidate| candidates.iter().position(|other| other.name == candidate.name);
    chosen.sort_by_key(|candidate| (rank(candidate), candidate.to != *to, candidate.from != *from));
    let terms: Vec<Term> = chosen.iter().flat_map(|candidate| candidate.terms.iter().cloned()).collect();
    let glossary = Glossary::new(&terms, from, to)?;
    let mut matched = BTreeSet::new();
    for chunk in chunks {
        let found: BTreeSet<_> = chunk.segments.iter().flat_map(|segment| glossary.find(&segment.source)).collect();
        chunk.terms = found.iter().map(|&index| terms[index].clone()).collect();
        matched.extend(found);
    }
    let mut start = 0;
    let describe = |Candidate { from, to, name, terms }: &Candidate| {
        start += terms.len();
        let terms_matched = matched.range(start - terms.len()..start).count() as u64;
        MatchedGlossary { name: name.clone(), language_pair: format!("{from}-{to}"), terms_matched }
    };
    Ok(chosen.into_iter().map(describe).collect())
}
