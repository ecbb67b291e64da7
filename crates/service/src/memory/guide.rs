//! What a translation was made under, which decides how it is remembered and whether it can be reused.

use tolka_engines::{Description, Guidance, Pair, Quality};
use tolka_store::Batch;
use tolka_store::memory::NewEntry;
use tolka_text::glossary::{Glossary, Term, TermFinder, fold_term};
use tolka_text::{Content, Issue, IssueCode, Segment, check, errors};

use super::entry::hash;
use super::sentences::{Excerpt, split};
use super::{Entry, Shelves};
use crate::plan::tier_name;
use crate::{Origin, Result};

/// How far a sentence's growth in translation may be from its paragraph's. Beyond it, the two may not correspond.
const GROWTH_TOLERANCE: f64 = 1.5;

/// A hash of what shapes all that an engine makes of one language. The terms are added for each segment.
pub(crate) fn engine_recipe(
    engine: &Description,
    models: &[String],
    quality: Quality,
    pair: &Pair,
    guidance: &Guidance,
) -> u64 {
    let formality = guidance.formality.filter(|_| engine.follows.formality).map(|formality| formality as u8 + 1);
    let host = engine.host.as_deref().unwrap_or_default();
    let basics = hash(formality.unwrap_or(0).into(), [host, tier_name(quality), pair.to.tag()]);
    let instructions = guidance.instructions.iter().filter(|_| engine.follows.instructions);
    hash(basics, models.iter().chain(instructions).map(String::as_str))
}

/// A translation of a batch's segment, and who made it.
pub(crate) struct Made<'a> {
    pub segment: &'a Segment,
    pub target: &'a Content,
    pub issues: &'a [Issue],
    pub origin: Origin,
    /// From [`engine_recipe`], if an engine made it.
    pub recipe: Option<u64>,
}

/// The languages and the terms of one chunk.
pub(crate) struct Guide<'a> {
    pair: &'a Pair,
    keep: &'a [String],
    kept: Option<TermFinder>,
    terms: &'a [Term],
    glossary: Glossary<'a>,
}

impl<'a> Guide<'a> {
    pub fn new(pair: &'a Pair, keep: &'a [String], terms: &'a [Term]) -> Result<Self> {
        let kept = (!keep.is_empty()).then(|| TermFinder::new(keep)).transpose()?;
        Ok(Self { pair, keep, kept, terms, glossary: Glossary::new(terms, &pair.from, &pair.to)? })
    }

    /// The entry for a translation, and one for each of its sentences if they clearly correspond to the source's.
    pub fn entries(&self, batch: &Batch, made: &Made) -> Result<Vec<NewEntry>> {
        let languages = (&self.pair.from, &self.pair.to);
        let shelves = Shelves::new(&batch.workspace, languages);
        let slot = hash(0, [&batch.id, self.pair.to.tag(), &made.segment.id]);
        let entry = |segment: &Segment, target: Content, is_sentence| {
            let recipe = made.recipe.map(|recipe| self.recipe(recipe, segment));
            let entry = Entry::new(languages, segment, target, made.origin);
            Entry { recipe, issues: made.issues.to_vec(), ..entry }.stored(shelves, slot, is_sentence)
        };
        let sentences = self.sentence_pairs(made).unwrap_or_default();
        let sentences = sentences.into_iter().map(|(segment, target)| entry(&segment, target, true));
        sentences.chain([entry(made.segment, made.target.clone(), false)]).collect()
    }

    fn sentence_pairs(&self, made: &Made) -> Option<Vec<(Segment, Content)>> {
        let sources = Some(split(made.segment, &made.segment.source)).filter(|all| !all.is_empty())?;
        let targets = Some(split(made.segment, made.target)).filter(|all| all.len() == sources.len())?;
        let length = |content: &Content| content.texts().map(str::len).sum::<usize>() as f64;
        let growth = length(made.target) / length(&made.segment.source);
        let pairs = sources.iter().zip(&targets).map(|(source, target)| {
            let excerpt = Excerpt::new(made.segment, &source.content);
            let (target, segment) = (excerpt.inward(&target.content), excerpt.segment);
            // A few letters more or less mean nothing in a short sentence.
            let deviation = (length(&target) + 10.0) / (length(&segment.source) * growth + 10.0);
            let is_sound = (1.0 / GROWTH_TOLERANCE..GROWTH_TOLERANCE).contains(&deviation)
                && check(&segment, &target, &self.pair.from, &self.pair.to).is_empty();
            is_sound.then_some((segment, target))
        });
        pairs.collect::<Option<_>>().filter(|_| made.issues.is_empty())
    }

    /// The warnings with which the entry can be reused for the segment, or `None` if it cannot be.
    pub(super) fn admit(&self, segment: &Segment, entry: &Entry, recipe: u64) -> Option<Vec<Issue>> {
        let kinds = |segment: &Segment| segment.codes.iter().map(|code| code.kind).collect::<Vec<_>>();
        // A number and a name take different grammar. TMX does not say which of them a code is.
        let has_like_codes = entry.origin == Origin::Import || kinds(segment) == kinds(&entry.segment);
        if !has_like_codes {
            return None;
        }
        if entry.origin == Origin::Engine {
            let is_alike = entry.recipe == Some(self.recipe(recipe, segment));
            return (is_alike && errors(segment, &entry.target).is_empty()).then(|| entry.issues.clone());
        }
        let mut issues = check(segment, &entry.target, &self.pair.from, &self.pair.to);
        let (wanted, kept) = (self.kept_in(&segment.source), self.kept_in(&entry.target));
        if issues.iter().any(Issue::is_error) || !wanted.iter().all(|term| kept.contains(term)) {
            return None;
        }
        // Whoever wrote it has seen the warnings on its wording, and has let stand those that it does not list.
        let is_listed = |issue: &Issue| entry.issues.iter().any(|listed| listed.code == issue.code);
        issues.retain(|issue| entry.origin == Origin::Import || issue.code == IssueCode::TooLong || is_listed(issue));
        issues.extend(self.glossary.missed(&segment.source, &entry.target));
        // An assistant can be asked again, whereas a person's translation is only flagged.
        (entry.origin != Origin::Agent || issues.iter().all(|issue| entry.issues.contains(issue))).then_some(issues)
    }

    /// Adds the terms and the length limit that touch this segment.
    fn recipe(&self, engine_recipe: u64, segment: &Segment) -> u64 {
        let limit = segment.context.max_length.map(|limit| limit.to_string()).unwrap_or_default();
        let kept = hash(engine_recipe, [&limit].into_iter().chain(&self.kept_in(&segment.source)).map(String::as_str));
        let terms = self.glossary.find(&segment.source).into_iter().map(|index| &self.terms[index]);
        hash(kept, terms.flat_map(|term| [term.source.as_str(), term.target.as_str()]))
    }

    fn kept_in(&self, content: &Content) -> Vec<String> {
        let found = self.kept.iter().flat_map(|finder| content.texts().flat_map(|text| finder.find(text)));
        found.map(|(_, index)| fold_term(&self.keep[index])).collect()
    }
}
