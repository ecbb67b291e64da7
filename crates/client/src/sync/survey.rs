//! Compares one target file with its source and the lock.

use std::collections::HashMap;

use tolka_formats::{File, Habits, Options, Template, Translations, extract, merge, read_entries};
use tolka_service::{Error, ErrorCode, Result};
use tolka_text::Language;

use super::choices::Choices;
use super::config::invalid;
use super::lock::{Lock, spell_section};
use super::orphans::Orphans;
use super::paths::Pair;
use super::record::Hash;
use super::root::Root;
use super::task::{Answer, Mode, Outcome, Task};
use super::{document, keyed};

/// What all the surveys of one sync go by.
#[derive(Default)]
pub(super) struct Terms {
    pub(super) choices: Choices,
    pub(super) prunes: bool,
    pub(super) orphans: HashMap<Language, Orphans>,
}

pub(super) struct Surveyor<'a> {
    pub(super) root: &'a Root,
    pub(super) lock: &'a Lock,
    pub(super) options: &'a Options,
    pub(super) terms: &'a Terms,
    pub(super) mode: Mode<'a>,
}

/// What a target file needs, for each of its languages.
pub(super) struct Survey<'a> {
    pub(super) pairs: &'a [Pair],
    /// Its new content, if that differs.
    pub(super) bytes: Option<Vec<u8>>,
    pub(super) outcomes: Vec<Outcome>,
    /// The lines for the lock, and whether they are news.
    pub(super) sections: Vec<(String, bool)>,
}

impl Survey<'_> {
    pub(super) fn has_needs(&self) -> bool {
        self.outcomes.iter().any(|outcome| !outcome.needs.is_empty())
    }
}

impl Surveyor<'_> {
    /// `pairs` share their target. `None` if the lock vouches that it needs nothing.
    pub(super) fn survey<'p>(&self, pairs: &'p [Pair], source: &[u8]) -> Result<Option<Survey<'p>>> {
        let (name, is_in_place) = (&*pairs[0].target, pairs[0].target == pairs[0].source);
        let read = if is_in_place { None } else { self.root.read(name, &self.options.limits)? };
        let original = if is_in_place { Some(source) } else { read.as_deref().filter(|bytes| !is_empty(bytes)) };
        let seal = |bytes: Option<&[u8]>| {
            let source = if is_in_place { &[] } else { source };
            Hash::of_all(&[env!("CARGO_PKG_VERSION").as_bytes(), source, bytes.unwrap_or_default()])
        };
        if self.terms.choices.is_empty() && !self.terms.prunes && !matches!(self.mode, Mode::Check) {
            let seal = seal(original);
            if pairs.iter().all(|pair| self.lock.has_seal(&pair.heading, seal)) {
                return Ok(None);
            }
        }
        self.root.confine(&pairs[0].source)?;
        self.root.confine(name)?;
        let (mut bytes, mut outcomes, mut earlier) = (None::<Vec<u8>>, Vec::new(), Vec::new());
        for pair in pairs {
            let (records, current) = (self.lock.records(&pair.heading)?, bytes.as_deref().or(original));
            let mut outcome = reconcile(&Task {
                pair,
                source: File { name: &pair.source, bytes: current.filter(|_| is_in_place).unwrap_or(source) },
                target: current.map(|bytes| File { name, bytes }),
                records: &records,
                options: self.options,
                choices: &self.terms.choices,
                orphans: self.terms.orphans.get(&pair.language),
                prunes: self.terms.prunes,
                mode: self.mode,
            })?;
            bytes = outcome.bytes.take().or(bytes);
            outcomes.push(outcome);
            earlier.push(records);
        }
        let seal = seal(bytes.as_deref().or(original));
        let section = |(outcome, earlier): (&mut Outcome, Vec<_>)| {
            let is_settled = outcome.needs.is_empty() && outcome.findings.is_empty();
            spell_section(&earlier, std::mem::take(&mut outcome.records), seal, is_settled)
        };
        let sections = outcomes.iter_mut().zip(earlier).map(section).collect();
        Ok(Some(Survey { pairs, bytes: bytes.filter(|bytes| Some(&**bytes) != original), outcomes, sections }))
    }
}

fn is_empty(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii().is_empty()
}

fn reconcile(task: &Task) -> Result<Outcome> {
    let (language, limits, is_in_place) =
        (&task.pair.language, &task.options.limits, task.pair.source == task.pair.target);
    // A guide to git may well show conflict markers.
    if let Some(conflict) = task.target.and_then(conflict).filter(|_| is_in_place || conflict(task.source).is_none()) {
        return Err(conflict);
    }
    let mut template = Template { file: task.source, language, limits, habits: Habits::default(), is_in_place };
    let target = task.target.map(|file| read_entries(file, language, limits)).transpose()?;
    target.iter().for_each(|target| template.habits = target.habits.clone());
    let source = template.entries()?;
    let misfit = match (source.report.holds_all_languages, task.pair.is_shared) {
        (true, false) => Some("holds every language. Give it no target"),
        (false, true) => Some("holds one language. Give it a target"),
        _ => {
            (is_in_place && !source.report.is_bilingual).then_some("holds no source texts. Give a source and a target")
        }
    };
    misfit.map_or(Ok(()), |advice| Err(invalid(format!("{} {advice}", task.pair.source))))?;
    let (mut outcome, has_text);
    if source.is_keyed {
        conflict(task.source).map_or(Ok(()), Err)?;
        has_text = !source.list.is_empty();
        outcome = keyed::reconcile(task, &template, &source, target.as_ref().map_or(&[], |target| &target.list))?;
    } else if is_in_place {
        (outcome, has_text) = (fill_table(task)?, true);
    } else {
        let document = document::read(task.source, language, task.options)?;
        has_text = document.paragraphs.len() > 1;
        outcome = document::reconcile(task, &document)?;
    }
    // An extraction that went wrong must not empty every translation.
    if !has_text && task.target.is_some() && !task.prunes {
        outcome = Outcome { records: task.records.to_vec(), orphans: outcome.orphans, ..Outcome::default() };
    }
    outcome.warnings.extend(source.report.warnings.iter().map(|warning| format!("{}: {warning}", task.pair.source)));
    Ok(outcome)
}

/// A table with a column for each language gets its empty cells filled.
fn fill_table(task: &Task) -> Result<Outcome> {
    let (mut outcome, mut all, language) = (Outcome::default(), Translations::default(), &task.pair.language);
    for segment in extract(task.source, language, task.options)?.segments.chunks(1) {
        let answer = task.answer(segment);
        if task.is_open(&answer) {
            task.need(&mut outcome, segment, false);
            outcome.findings.push(task.lack(&answer, None, Some(&segment[0].location)));
        } else if let Answer::Given { translations, .. } = answer {
            all.extend(translations);
        }
    }
    if !all.is_empty() {
        outcome.tally.translated = all.len();
        outcome.bytes = Some(merge(task.source, &[(language, &all)], task.options)?.bytes);
    }
    Ok(outcome)
}

/// Some formats would read git's markers as text.
fn conflict(file: File) -> Option<Error> {
    let lines = || file.bytes.split(|&byte| byte == b'\n');
    let line = lines().position(|line| line.starts_with(b"<<<<<<< "))? + 1;
    let message = format!("{}, line {line}: it has a merge conflict. Resolve that first.", file.name);
    let error = Error { line: Some(line), ..ErrorCode::InvalidFile.error(message) };
    lines().skip(line).any(|line| line.starts_with(b">>>>>>> ")).then_some(error)
}
