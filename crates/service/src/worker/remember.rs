//! The memory's part in a chunk's translation: it gives examples, and takes the results.

use tolka_engines::{Example, Job, Pair, Quality};
use tolka_store::memory::NewEntry;
use tolka_store::{Batch, Caller};
use tolka_text::Segment;
use tolka_text::glossary::Term;

use crate::documents::{Sources, Target};
use crate::memory::{Guide, Made};
use crate::{Origin, Result, Service};

/// The best match of each segment that has one, from what everyone who sees the batch can see.
pub(super) async fn examples(
    service: &Service,
    batch: &Batch,
    pair: &Pair,
    segments: &[Segment],
) -> Result<Vec<Example>> {
    let caller = Caller { projects: Some(Vec::from_iter(batch.project.clone())), ..Caller::local(&batch.workspace) };
    let mut examples = Vec::new();
    for hints in service.memory_hints(&caller, (&pair.from, &pair.to), segments).await? {
        let best = hints
            .into_iter()
            .next()
            .map(|hint| Example { source: hint.entry.segment.source, target: hint.entry.target });
        examples.extend(best.filter(|best| !examples.contains(best)));
    }
    Ok(examples)
}

/// The job as it was planned. The renderings of recurring terms are left out, since a later plan cannot know them.
pub(super) struct Remembering {
    batch: Batch,
    pair: Pair,
    quality: Quality,
    keep: Vec<String>,
    terms: Vec<Term>,
}

impl Remembering {
    pub fn new(batch: &Batch, Job { pair, quality, guidance }: &Job) -> Self {
        let (keep, terms) = (guidance.keep.clone(), guidance.terms.clone());
        Self { batch: batch.clone(), pair: pair.clone(), quality: *quality, keep, terms }
    }

    pub fn entries<'a>(
        &self,
        sources: &Sources,
        made: impl Iterator<Item = (&'a Segment, &'a Target)>,
    ) -> Result<Vec<NewEntry>> {
        let recipe = sources.recipes.iter().find(|(quality, _)| *quality == self.quality).map(|&(_, recipe)| recipe);
        let (guide, mut entries) = (Guide::new(&self.pair, &self.keep, &self.terms)?, Vec::new());
        for (segment, Target { text, issues, .. }) in made {
            let Some(target) = text else { continue };
            entries
                .extend(guide.entries(&self.batch, &Made { segment, target, issues, origin: Origin::Engine, recipe })?);
        }
        Ok(entries)
    }
}
