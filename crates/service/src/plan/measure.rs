//! Applies a plan's settings to the file: extracts for each target, counts, finds repeats and cuts chunks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use tolka_formats::{Basis, Outline, Report, extract};
use tolka_text::{Language, Segment};

use super::recurring::{self, SuggestedTerm};
use super::terms::{self, Candidate};
use super::{LanguagePlan, MatchedGlossary, PlanSettings, PreviewItem, Source, Totals};
use crate::documents::Sources;
use crate::{Config, ErrorCode, Output, Placement, Result, SegmentSet};

const PREVIEW_ITEMS: usize = 10;
const PREVIEW_CHARACTERS: usize = 200;
const PRECEDING_BYTES: usize = 300;
/// A plan has to fit in a tool result, however many columns or members a file has.
const MOST_PARTS: usize = 50;

pub(super) struct Measured {
    pub format: &'static str,
    pub file_name: String,
    pub source_language: Language,
    pub basis: Basis,
    /// One for each target language or, with no target yet, one for the file as it is.
    pub reports: Vec<Report>,
    pub languages: Vec<LanguagePlan>,
    pub totals: Totals,
    pub preview: Vec<PreviewItem>,
    pub outputs: Vec<Output>,
    pub glossaries: Vec<MatchedGlossary>,
    pub suggested_terms: Vec<SuggestedTerm>,
    /// For each language, its chunks with their words.
    pub chunks: Vec<Vec<(Sources, u64)>>,
}

/// The segments of a file, or of a set, for one target language.
struct Found {
    format: &'static str,
    source_language: Language,
    basis: Basis,
    segments: Vec<Segment>,
    report: Report,
}

/// What the whole file offers to choose from, whatever is selected.
pub(super) fn outline(source: &Source, config: &Config) -> Result<Outline> {
    if source.is_segment_set() {
        return Ok(Outline::default());
    }
    Ok(extract(source.file(), &Language::english(), &PlanSettings::default().options(config))?.report.outline)
}

pub(super) fn measure(
    source: &Source,
    mut set: Option<SegmentSet>,
    settings: &PlanSettings,
    glossaries: &[Candidate],
    config: &Config,
    chunk_words: u64,
) -> Result<Measured> {
    let (options, targets) = (settings.options(config), &settings.asked.targets);
    let mut find = |target: &Language| -> Result<Found> {
        let Some(set) = &mut set else {
            let tolka_formats::Extraction { format, source_language, basis, segments, report } =
                extract(source.file(), target, &options)?;
            return Ok(Found { format: format.name, source_language, basis, segments, report });
        };
        Ok(Found {
            format: SegmentSet::FORMAT,
            source_language: set.source_language.clone(),
            basis: Basis::Given,
            segments: set.segments.remove(target.tag()).unwrap_or_default(),
            report: Report::default(),
        })
    };
    // Without a target, any language serves to find out whether the file can be read and what is in it.
    let Found { format, source_language, basis, segments, report } =
        find(targets.first().unwrap_or(&Language::english()))?;
    let path = Path::new(&source.name);
    let placement = Placement { source: path, source_language: &source_language, requested: None };
    let per_file = if report.holds_all_languages { targets.len().max(1) } else { 1 };
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let (file_name, outputs) = match SegmentSet::name_in(&file_name) {
        Some(name) => (name, vec![Output { file_name: format!("{name}.json"), languages: targets.clone() }]),
        None => (&*file_name, targets.chunks(per_file).map(|languages| placement.output(languages.to_vec())).collect()),
    };
    let mut measured = Measured {
        format,
        file_name: file_name.to_owned(),
        outputs,
        source_language,
        basis,
        totals: Totals { files: report.members.max(1) as u64, ..Totals::default() },
        reports: vec![report],
        languages: Vec::new(),
        preview: Vec::new(),
        glossaries: Vec::new(),
        suggested_terms: Vec::new(),
        chunks: Vec::new(),
    };
    let mut has_text = !segments.is_empty();
    let mut first_segments = Some(segments);
    for target in targets {
        let segments = match first_segments.take() {
            Some(segments) => segments,
            None => {
                let found = find(target)?;
                measured.reports.push(found.report);
                found.segments
            }
        };
        has_text |= !segments.is_empty();
        if measured.totals.segments + segments.len() as u64 > config.limits.segments as u64 {
            return Err(ErrorCode::TooLarge.error(format!(
                "A batch can have {} segments over all its languages. Translate fewer languages at a time.",
                config.limits.segments
            )));
        }
        measured.add(target, segments, glossaries, chunk_words)?;
    }
    measured.totals.already_translated = measured.reports.iter().map(|report| report.finished as u64).sum();
    // A selection that matches nothing still gets a plan, which says so and can be refined.
    if !has_text && measured.totals.already_translated == 0 && settings.asked.select.is_empty() {
        let skipped = super::describe::skipped(&measured.reports);
        let held = if skipped.is_empty() { String::new() } else { format!(" (only {})", skipped.join(", ")) };
        let message =
            format!("{} has no text to translate{held}. Check that it is the right file.", measured.file_name);
        return Err(ErrorCode::NothingToTranslate.error(message));
    }
    Ok(measured)
}

impl Measured {
    fn add(
        &mut self,
        target: &Language,
        segments: Vec<Segment>,
        glossaries: &[Candidate],
        chunk_words: u64,
    ) -> Result<()> {
        if self.preview.is_empty() {
            self.preview = segments.iter().take(PREVIEW_ITEMS).map(preview).collect();
        }
        let source = self.source_language.clone();
        let mut language = LanguagePlan { source, target: target.clone(), segments: segments.len() as u64, words: 0 };
        let mut chunks: Vec<(Sources, u64)> = Vec::new();
        let mut first_places: HashMap<_, (usize, usize)> = HashMap::with_capacity(segments.len());
        for segment in segments {
            let words = segment.words() as u64;
            language.words += words;
            if let Some(part) = &segment.context.part {
                self.count_under(part, words);
            }
            // A translation that fits one length limit may not fit another.
            match first_places.entry((segment.fingerprint(), segment.context.max_length)) {
                Entry::Occupied(first) => {
                    let &(chunk, index) = first.get();
                    chunks[chunk].0.repeats.push((index, segment));
                    self.totals.reused_words += words;
                }
                Entry::Vacant(place) => {
                    if chunks.last().is_none_or(|(_, filled)| *filled >= chunk_words) {
                        let preceding = chunks.last().and_then(|(sources, _)| ending(sources.segments.last()?));
                        chunks.push((Sources { preceding, ..Sources::default() }, 0));
                    }
                    let last = chunks.len() - 1;
                    let (sources, filled) = &mut chunks[last];
                    place.insert((last, sources.segments.len()));
                    sources.segments.push(segment);
                    *filled += words;
                }
            }
        }
        let sources = chunks.iter_mut().map(|(sources, _)| sources);
        self.glossaries.extend(terms::assign(glossaries, (&self.source_language, target), sources)?);
        if self.languages.is_empty() {
            let segments: Vec<_> = chunks.iter().flat_map(|(sources, _)| &sources.segments).collect();
            let known: Vec<_> = chunks.iter().flat_map(|(sources, _)| &sources.terms).cloned().collect();
            self.suggested_terms = recurring::suggest(&segments, &known, (&self.source_language, target))?;
        }
        self.chunks.push(chunks);
        self.totals.segments += language.segments;
        self.totals.words += language.words;
        self.languages.push(language);
        Ok(())
    }

    fn count_under(&mut self, part: &str, words: u64) {
        let parts = &mut self.totals.words_by_part;
        if let Some(count) = parts.get_mut(part) {
            *count += words;
        } else {
            let name = if parts.len() < MOST_PARTS { part } else { "(other parts)" };
            *parts.entry(name.to_owned()).or_default() += words;
        }
    }
}

/// The last words of a paragraph. An app's strings do not follow from each other.
fn ending(segment: &Segment) -> Option<String> {
    let text = segment.context.key.is_none().then(|| segment.source.plain())?;
    Some(text[text.floor_char_boundary(text.len().saturating_sub(PRECEDING_BYTES))..].to_owned())
}

fn preview(segment: &Segment) -> PreviewItem {
    let mut source_text = segment.source.to_wire();
    if let Some((end, _)) = source_text.char_indices().nth(PREVIEW_CHARACTERS) {
        source_text.replace_range(end.., "…");
    }
    PreviewItem { location: segment.location.clone(), source_text }
}
