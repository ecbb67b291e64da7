//! Translates passages in one batch, and sends those that come back wrong again in another form.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use tolka_nmt::{Hypothesis, Search, Sentence};
use tolka_text::{Content, Issue, IssueCode, Segment, check, errors};

use super::choice::Loaded;
use super::flat::{Atom, push_atoms};
use super::mask::{self, Masked, Written};
use super::{polish, spelling};
use crate::repair::Repair;
use crate::{Error, Quality, Reply};

const BEAM: usize = 4;

/// Is told how many passages are finished, and of how many.
pub(super) type Progress<'a> = dyn Fn(usize, usize) + Sync + 'a;

pub(super) struct Translator<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) quality: Quality,
    pub(super) threads: usize,
    pub(super) cancel: &'a AtomicBool,
}

/// A passage of a segment, as a segment of its own, so that the same checks apply to it.
pub(super) struct Passage {
    segment: Segment,
    atoms: Vec<Atom>,
    /// The number that each of its codes has in the whole segment.
    numbers: Vec<usize>,
    needs_attention: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Rendering {
    pub(super) atoms: Vec<Atom>,
    /// Empty unless it was asked for.
    pub(super) attention: Vec<Attention>,
}

/// Where the model looked while it wrote one token. The ranges count atoms within the passage.
#[derive(Debug, Clone)]
pub(super) struct Attention {
    pub(super) target: Range<usize>,
    pub(super) sources: Vec<(Range<usize>, f32)>,
}

impl Passage {
    pub(super) fn new(whole: &Segment, atoms: &[Atom], needs_attention: bool) -> Self {
        let mut atoms = atoms.to_vec();
        let mut segment = Segment { plural: whole.plural.clone(), ..Segment::default() };
        let mut numbers = Vec::new();
        for atom in &mut atoms {
            if let Atom::Code(number) = atom {
                segment.codes.extend(whole.code(*number).cloned());
                numbers.push(*number);
                *number = numbers.len();
            }
        }
        push_atoms(&mut segment.source, &atoms);
        Self { segment, atoms, numbers, needs_attention }
    }

    fn read(&self, masked: &Masked, hypothesis: &Hypothesis, loaded: &Loaded) -> Result<(Content, Rendering), Issue> {
        if !hypothesis.finished {
            return Err(Issue::new(IssueCode::Runaway, "the model did not come to an end"));
        }
        // A word or two gives a model so little to go on that a low score says nothing.
        if hypothesis.score < loaded.architecture.lowest_score() && !polish::is_label(&self.atoms) {
            return Err(Issue::new(IssueCode::NoTranslation, "the model strayed from the source"));
        }
        let mut written = masked.restore(&hypothesis.text)?;
        let is_marked = hypothesis.text.contains(spelling::UNKNOWN);
        if hypothesis.has_unknown && !(is_marked && spelling::restore(&mut written, &loaded.pair.to)) {
            return Err(Issue::new(IssueCode::InvalidCharacter, "the model cannot write one of the characters"));
        }
        polish::finish(&self.atoms, &mut written, &loaded.pair.to);
        let mut atoms: Vec<Atom> = written.iter().map(|written| written.atom).collect();
        polish::check_label(&self.atoms, &atoms)?;
        polish::check_refrain(&self.atoms, &atoms)?;
        let mut content = Content::default();
        push_atoms(&mut content, &atoms);
        for atom in &mut atoms {
            if let Atom::Code(number) = atom {
                *number = self.numbers[*number - 1];
            }
        }
        Ok((content, Rendering { atoms, attention: attention(masked, hypothesis, &written) }))
    }

    /// The likeliest hypothesis among those with the least wrong.
    fn choose(&self, masked: &Masked, answers: &[Hypothesis], loaded: &Loaded) -> Result<(Content, Rendering), Issue> {
        let readings = answers.iter().map(|hypothesis| self.read(masked, hypothesis, loaded));
        let best = readings.min_by_key(|reading| match reading {
            Ok(_) if answers.len() == 1 => 0,
            Ok((content, rendering)) => match check(&self.segment, content, &loaded.pair.from, &loaded.pair.to) {
                issues if issues.iter().any(Issue::is_error) => usize::MAX - 1,
                issues => issues.len() + usize::from(polish::check_echo(&self.atoms, &rendering.atoms).is_err()),
            },
            Err(_) => usize::MAX,
        });
        best.unwrap_or_else(|| Err(Issue::new(IssueCode::NoTranslation, "the model cannot read this text")))
    }
}

fn attention(masked: &Masked, hypothesis: &Hypothesis, written: &[Written]) -> Vec<Attention> {
    let Some(alignment) = &hypothesis.alignment else { return Vec::new() };
    let sources: Vec<Range<usize>> = alignment.source.iter().map(|bytes| masked.atoms_of(bytes)).collect();
    let atom_at = |byte: usize| written.partition_point(|written| written.origin < byte);
    let tokens = alignment.target.iter().zip(&alignment.weights).map(|(bytes, weights)| Attention {
        target: atom_at(bytes.start)..atom_at(bytes.end),
        sources: sources.iter().cloned().zip(weights.iter().copied()).filter(|(atoms, _)| !atoms.is_empty()).collect(),
    });
    tokens.collect()
}

impl Translator<'_> {
    pub(super) fn translate(
        &self,
        passages: &[Passage],
        progress: &Progress,
    ) -> Result<Vec<Result<Rendering, Issue>>, Error> {
        let pair = &self.loaded.pair;
        let mut repair = Repair::new(passages.iter().map(|passage| &passage.segment), pair, mask::STYLES);
        let mut renderings: Vec<Vec<(Content, Rendering)>> = vec![Vec::new(); passages.len()];
        let mut retried: Vec<Vec<String>> = vec![Vec::new(); passages.len()];
        let finished = AtomicUsize::new(0);
        let count: &(dyn Fn(usize) + Sync) = &|_| progress(finished.fetch_add(1, Ordering::Relaxed), passages.len());
        let mut round = 0;
        while let Some(items) = repair.pending() {
            let search = Search { progress: (round == 0).then_some(count), ..self.search(round) };
            let mut replies = Vec::new();
            let mut requests = Vec::new();
            for item in items {
                let passage = &passages[item.id];
                let masked = Masked::new(&polish::prepare(&passage.atoms, round), &passage.segment, round);
                // The same search of the same text cannot end otherwise.
                match item.issues.first().filter(|_| retried[item.id].contains(&masked.text)) {
                    Some(issue) => replies.push(Reply { id: item.id, target: Err(issue.clone()) }),
                    None => {
                        retried[item.id].extend((search.hypotheses == BEAM).then(|| masked.text.clone()));
                        requests.push((item.id, masked));
                    }
                }
            }
            let texts = requests.iter().map(|(id, masked)| (masked.text.as_str(), passages[*id].needs_attention));
            let answers = self.run(texts, &search)?;
            for (id, masked) in &requests {
                let reading = passages[*id].choose(masked, &answers[masked.text.as_str()], self.loaded);
                renderings[*id].extend(reading.clone());
                let target = reading.and_then(|(content, rendering)| {
                    polish::check_echo(&passages[*id].atoms, &rendering.atoms).map(|()| content)
                });
                replies.push(Reply { id: *id, target });
            }
            repair.record(replies);
            round += 1;
        }
        progress(passages.len(), passages.len());
        let results =
            repair.finish().into_iter().zip(renderings).zip(passages).map(|((outcome, renderings), passage)| {
                // An echo that no retry improved is kept, since the text may be a name or a quotation.
                let is_kept = |content: &Content| match &outcome.target {
                    Some(target) => content == target,
                    None => errors(&passage.segment, content).is_empty(),
                };
                let kept = renderings.into_iter().find(|(content, _)| is_kept(content));
                let unanswered = || Issue::new(IssueCode::NoTranslation, "the model gave no translation");
                kept.map(|(_, rendering)| rendering)
                    .ok_or_else(|| outcome.issues.into_iter().next().unwrap_or_else(unanswered))
            });
        Ok(results.collect())
    }

    /// Each retry searches harder: from greedy to a beam, and then to all that the beam finds.
    fn search(&self, round: usize) -> Search<'_> {
        let effort = round + usize::from(self.quality == Quality::Standard);
        Search {
            beam: if effort > 0 { BEAM } else { 1 },
            hypotheses: if effort > 1 { BEAM } else { 1 },
            threads: self.threads,
            cancel: Some(self.cancel),
            ..Search::default()
        }
    }

    /// Runs the model once on each distinct text.
    fn run<'t>(
        &self,
        texts: impl Iterator<Item = (&'t str, bool)>,
        search: &Search,
    ) -> Result<HashMap<&'t str, Vec<Hypothesis>>, Error> {
        let mut distinct: HashMap<&str, bool> = HashMap::new();
        for (text, align) in texts {
            *distinct.entry(text).or_default() |= align;
        }
        let prefix = &self.loaded.prefix;
        let sentences = Vec::from_iter(distinct.iter().map(|(text, &align)| Sentence { prefix, text, align }));
        let answers = self
            .loaded
            .model
            .translate(&sentences, search)
            .map_err(|error| Error::Unavailable(format!("The model {} stopped: {error}.", self.loaded.name)))?;
        Ok(distinct.into_keys().zip(answers).collect())
    }
}
