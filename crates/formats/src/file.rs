//! The two things that can be done with a file of any format: extract its segments, and merge translations in.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tolka_text::{Content, Issue, Language, Segment};

use crate::pass::Pass;
use crate::tables::Surveys;
use crate::{Error, FontFolders, Format, Limits, Report, Result, Select, find_format, naming};

/// Enough text to be sure of its language.
const DETECTION_SAMPLE_BYTES: usize = 4000;
/// Few text files have less.
const BYTES_PER_SEGMENT: usize = 40;

#[derive(Clone, Copy)]
pub struct File<'a> {
    /// Its extension gives the format. A path may also give the source language, as `locales/fr/app.json` does.
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// Extract and merge must be given the same options, or the segments will not be the same.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub source: Option<Language>,
    pub select: Select,
    pub side: Side,
    pub limits: Limits,
    pub fonts: FontFolders,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Side {
    /// The text that needs translating.
    #[default]
    Source,
    /// The translations that a file in the target language already holds.
    Target,
    /// The source text of every entry, also of those that a bilingual file has a translation for.
    AllSources,
}

pub struct Extraction {
    pub format: &'static Format,
    pub source_language: Language,
    pub basis: Basis,
    pub segments: Vec<Segment>,
    pub report: Report,
}

/// How the source language was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Given,
    Declared,
    Path,
    Detected,
    Assumed,
}

/// Translations into one language, by segment id.
pub type Translations = foldhash::HashMap<String, Translation>;

#[derive(Debug, Clone)]
pub struct Translation {
    pub content: Content,
    /// A bilingual file marks it for review.
    pub flagged: bool,
}

pub struct Merged {
    pub bytes: Vec<u8>,
    pub kept: Vec<Kept>,
    /// What only writing the file could show, such as text that outgrew its box.
    pub warnings: Vec<String>,
}

/// A segment that kept its source text, because its translation has these errors or, with none, is missing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Kept {
    pub language: Language,
    pub id: String,
    pub location: String,
    pub issues: Vec<Issue>,
}

/// The segments depend on the target, because a plural message has one for each of its forms.
pub fn extract(file: File, target: &Language, options: &Options) -> Result<Extraction> {
    let format = find_format(file.name)?;
    let limit = options.limits.segments;
    let walk = |collects_at_most: usize| -> Result<Pass> {
        let mut pass = Pass::new(target, options, None)?;
        pass.collects_at_most = collects_at_most;
        if format.is_text() {
            pass.reserve((file.bytes.len() / BYTES_PER_SEGMENT).min(limit).min(collects_at_most));
        }
        format.run(file, &mut pass)?;
        Ok(pass)
    };
    // Counting needs no memory, so most of a file that may be over the limit is counted first.
    let may_be_over = format.is_text() && has_separators(file.bytes, limit);
    let mut pass = walk(if may_be_over { limit / 8 } else { usize::MAX })?;
    if pass.uncollected > 0 {
        drop(pass);
        pass = walk(usize::MAX)?;
    }
    let Pass { segments, mut report, selector, declared_source, .. } = pass;
    selector.finish(&mut report);
    // A bilingual file's path names its target.
    let from_path = || naming::language_in_path(file.name).filter(|_| !report.is_bilingual);
    let (source_language, basis) = (options.source.clone().map(|given| (given, Basis::Given)))
        .or(declared_source.map(|declared| (declared, Basis::Declared)))
        .or_else(|| from_path().map(|language| (language, Basis::Path)))
        .or_else(|| detect(&segments).map(|detected| (detected, Basis::Detected)))
        .unwrap_or((Language::english(), Basis::Assumed));
    Ok(Extraction { format, source_language, basis, segments, report })
}

/// In text formats, nearly every segment ends in a line break, a comma or an end tag.
fn has_separators(bytes: &[u8], count: usize) -> bool {
    let has_as_many = |separator: &str| memchr::memmem::find_iter(bytes, separator).count() >= count;
    bytes.len() > count && ["\n", ",", "</"].into_iter().any(has_as_many)
}

/// Gives the file with the translations in place. Several targets need a file that holds all languages.
pub fn merge(file: File, targets: &[(&Language, &Translations)], options: &Options) -> Result<Merged> {
    let format = find_format(file.name)?;
    let (mut bytes, mut kept, mut warnings) = (Cow::Borrowed(file.bytes), Vec::new(), Vec::new());
    // A table must be seen as it was at first, not with the columns that an earlier language added.
    let mut surveys = Surveys::default();
    for (language, translations) in targets {
        let mut pass = Pass::new(language, options, Some(translations))?;
        pass.selector.surveys = surveys;
        let merged = format.run(File { name: file.name, bytes: &bytes }, &mut pass)?;
        if targets.len() > 1 && !pass.report.holds_all_languages {
            return Err(Error::InvalidArgument(format!(
                "{} holds one language. Merge each into its own file.",
                file.name
            )));
        }
        if let Some(id) = pass.unknown_id() {
            return Err(Error::InvalidArgument(format!(
                "{} has no segment {id} for {language}. If the file has changed, extract it again.",
                file.name
            )));
        }
        bytes = merged.map_or(bytes, Cow::Owned);
        kept.append(&mut pass.kept);
        warnings.append(&mut pass.report.warnings);
        surveys = pass.selector.surveys.handed_on();
    }
    Ok(Merged { bytes: bytes.into_owned(), kept, warnings })
}

/// Samples the whole file evenly, so that a foreign title page does not decide.
fn detect(segments: &[Segment]) -> Option<Language> {
    let total: usize = segments.iter().flat_map(|segment| segment.source.texts()).map(str::len).sum();
    let mut sample = String::new();
    for text in segments.iter().step_by(total / DETECTION_SAMPLE_BYTES + 1).flat_map(|segment| segment.source.texts()) {
        sample.extend([&text[..text.floor_char_boundary(DETECTION_SAMPLE_BYTES)], " "]);
    }
    Language::detect(&sample)
}
