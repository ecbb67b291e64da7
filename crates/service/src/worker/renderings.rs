//! One rendering for each term that recurs in a batch. An engine that reads guidance translates the terms once, and
//! each chunk then gets them as it does a glossary's.

use std::sync::Arc;

use tolka_engines::{Engine, Guidance, Job, Tokens};
use tolka_store::{Lease, Store};
use tolka_text::glossary::{Glossary, Term, fold_term};
use tolka_text::{Content, Context, Segment};

use super::Worker;
use super::translate::run_engine;
use crate::documents::{Analysis, Sources};
use crate::{Result, SuggestedTerm};

impl Worker {
    /// Adds those that occur in the chunk to the job's terms, and gives the tokens that it took.
    pub(super) async fn add_renderings(
        &self,
        store: &Store,
        lease: &Lease,
        engine: &Arc<dyn Engine>,
        job: &mut Job,
        analysis: &Analysis,
        sources: &Sources,
    ) -> Result<Tokens> {
        let suggested = analysis.plan.as_ref().map_or(&[][..], |plan| &plan.suggested_terms);
        let (language, mut tokens) = (job.pair.to.tag(), Tokens::default());
        let is_alone = sources.segments.iter().map(Segment::words).sum::<usize>() as u64 >= lease.batch.words_total;
        if suggested.is_empty() || is_alone {
            return Ok(tokens);
        }
        let turn = self.rendering.lock().await;
        let mut stored = store.renderings(lease, language, None).await?;
        if stored.is_none() {
            let guidance = Guidance { preceding: None, examples: Vec::new(), ..job.guidance.clone() };
            let (job, segments) = (Job { guidance, ..job.clone() }, suggested.iter().map(as_segment).collect());
            // The chunk itself will meet and report whatever is wrong with the engine.
            let Ok(translated) = run_engine(engine.clone(), job, segments, Arc::new(drop)).await else {
                return Ok(tokens);
            };
            tokens = translated.tokens;
            let sound = suggested.iter().zip(translated.outcomes).filter(|(_, outcome)| outcome.issues.is_empty());
            let terms = sound.filter_map(|(term, outcome)| {
                Some(Term { source: term.term.clone(), target: outcome.target?.plain() })
            });
            stored =
                store.renderings(lease, language, Some(serde_json::to_string(&terms.collect::<Vec<_>>())?)).await?;
        }
        drop(turn);
        let mut terms: Vec<Term> = stored.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
        // What the user has fixed is not open to a second opinion.
        let fixed = job.guidance.terms.iter().map(|term| &term.source).chain(&job.guidance.keep);
        let fixed: Vec<String> = fixed.map(|term| fold_term(term)).collect();
        terms.retain(|term| !fixed.iter().any(|fixed| overlap(fixed, &fold_term(&term.source))));
        let glossary = Glossary::new(&terms, &job.pair.from, &job.pair.to)?;
        let mut found: Vec<usize> =
            sources.segments.iter().flat_map(|segment| glossary.find(&segment.source)).collect();
        found.sort_unstable();
        found.dedup();
        job.guidance.terms.extend(found.into_iter().map(|index| terms[index].clone()));
        Ok(tokens)
    }
}

fn overlap(one: &str, other: &str) -> bool {
    one.split(' ').any(|word| other.split(' ').any(|same| same == word))
}

fn as_segment(term: &SuggestedTerm) -> Segment {
    let note = Some(format!("A term, to give in its base form. It occurs in: {}", term.example));
    Segment {
        source: Content::from_text(&term.term),
        context: Context { note, ..Context::default() },
        ..Segment::default()
    }
}
