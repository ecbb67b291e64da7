//! Rebuilds a document without keys from its source, around the paragraphs that its translation already has.
//!
//! The lock lists the paragraphs in order. Lining that list up with the translation shows what people have edited,
//! and lining it up with the source shows what is new.

mod edits;
mod slots;

use std::collections::HashMap;

use tolka_formats::{Document, File, Options, Paragraph, Spelling, Translations};
use tolka_service::{Origin, Result};
use tolka_text::Language;

use super::choices::{Condition, Verdict};
use super::record::{Hash, Record, State};
use super::task::{Answer, Fault, Mode, OUTDATED, Outcome, STALE, Task};
use edits::find;
use slots::{Rebuild, Slot};

const DUE: &str = "its source has changed, and the next sync rebuilds it";
const UNMERGEABLE: &str = "its source has changed in a way that does not fit how people have edited it";

/// Where frames cannot be read, the last one stands for the whole file, so that any change to it shows.
pub(super) fn read<'a>(file: File<'a>, language: &'a Language, options: &'a Options) -> Result<Document<'a>> {
    let mut document = Document::read(file, language, options)?;
    if let Some(last) = document.paragraphs.last_mut().filter(|_| !document.is_spelled_out) {
        last.spelling.frame = Hash::of(file.bytes).0.to_string();
    }
    Ok(document)
}

pub(super) fn reconcile(task: &Task, source: &Document) -> Result<Outcome> {
    let (language, limits) = (&task.pair.language, task.options.limits.clone());
    let options = Options { source: Some(language.clone()), limits, ..Options::default() };
    let target = task.target.map(|file| read(file, language, &options)).transpose()?;
    let target = target.as_ref().map_or(&[][..], |target| &target.paragraphs);
    let mut outcome = Outcome::default();
    let mut records = task.records.to_vec();
    if records.is_empty() && !target.is_empty() {
        records = adopt(source, target, Origin::Import)?;
        outcome.tally.adopted = records.len() - 1;
    }
    // A package need not read back as the paragraphs that it was written from, so its last line vouches for all of it.
    let whole = target.last().filter(|_| !source.is_spelled_out).map(|last| frame(&last.spelling));
    let is_pristine = whole.is_some() && records.last().is_some_and(|last| last.frame == whole);
    let mut held = find(&records, target, is_pristine);
    let mut rebuild = Rebuild::new(task, source, target, &held);
    if rebuild.is_due && held.extract_if(.., |held| held.is_tangled && !held.record.is_protected()).count() > 0 {
        rebuild = Rebuild::new(task, source, target, &held);
    }
    if is_pristine {
        let is_same =
            records.iter().map(|record| record.note).eq(source.paragraphs.iter().map(|own| frame(&own.spelling)));
        rebuild.is_due = !is_same || records.iter().any(|record| record.state == State::Redo);
        if !rebuild.is_due {
            return Ok(Outcome { records, ..outcome });
        }
    }
    let is_stale = rebuild.slots.iter().any(Slot::is_stale);
    let verdict = task.choices.verdict(task.pair, &[], Condition::Stale).filter(|_| !matches!(task.mode, Mode::Check));
    rebuild.check_words();
    match verdict {
        Some(Verdict::Retranslate) if is_stale || rebuild.has_conflict => rebuild.give_up_edits(),
        Some(Verdict::Accept) if rebuild.has_conflict => {
            return Ok(Outcome { records: adopt(source, target, Origin::Person)?, ..outcome });
        }
        _ if rebuild.has_conflict => {
            let findings = vec![task.stale(Some(1), None, UNMERGEABLE)];
            return Ok(Outcome { records, findings, ..outcome });
        }
        Some(Verdict::Accept) => {
            rebuild.slots.iter_mut().filter(|slot| slot.is_stale()).for_each(|slot| slot.is_changed = false)
        }
        _ => {}
    }
    rebuild.finish(&mut outcome, &options, records)?;
    Ok(outcome)
}

/// Takes a translation as it is. With as many paragraphs as the source, each is taken for the one in its place.
fn adopt(source: &Document, target: &[Paragraph], origin: Origin) -> Result<Vec<Record>> {
    let rendered = source.translate(&Translations::default())?;
    let is_parallel = source.paragraphs.len() == target.len();
    let record = |(index, paragraph): (usize, &Paragraph)| Record {
        target: if is_parallel { text(&target[index]) } else { text(paragraph).min(Hash(1)) },
        origin: Some(origin),
        ..describe(paragraph, &rendered[index])
    };
    Ok(with_keys(source.paragraphs.iter().enumerate().map(record).collect()))
}

impl Rebuild<'_> {
    /// `earlier` are the records that hold as long as the file is not written.
    fn finish(&self, outcome: &mut Outcome, options: &Options, earlier: Vec<Record>) -> Result<()> {
        let (task, paragraphs) = (self.task, &self.source.paragraphs);
        let (mut all, mut records, mut is_answered) = (Translations::default(), Vec::new(), false);
        for (slot, paragraph) in self.slots.iter().zip(paragraphs) {
            let line =
                slot.held.as_ref().and_then(|held| self.target[held.paragraphs.start.min(self.target.len() - 1)].line);
            let place =
                paragraph.segments.first().filter(|_| paragraph.line.is_none()).map(|segment| &*segment.location);
            let current = describe(paragraph, &paragraph.spelling);
            if let Some(held) = slot.held.as_ref().filter(|_| !slot.is_open()) {
                outcome.findings.extend(slot.is_changed.then(|| task.stale(line, place, STALE)));
                let source = if slot.is_changed { held.record.source } else { current.source };
                records.push(Record { source, note: current.note, ..held.record.clone() });
                continue;
            }
            let answer = task.answer(&paragraph.segments);
            if task.is_open(&answer) && !paragraph.segments.is_empty() {
                let is_forced = slot.held.as_ref().is_some_and(|held| held.record.is_protected());
                task.need(outcome, &paragraph.segments, is_forced);
                outcome.findings.push(match &answer {
                    Answer::Pending if slot.is_changed => task.finding(Fault::Stale, line, place, OUTDATED),
                    answer => task.lack(answer, paragraph.line, place),
                });
            }
            records.push(match answer {
                Answer::Given { translations, origin, state } => {
                    is_answered |= !translations.is_empty();
                    outcome.tally.translated += usize::from(!translations.is_empty());
                    all.extend(translations);
                    Record { origin, state, ..current }
                }
                _ => Record { state: State::Redo, ..current },
            });
        }
        if !self.is_due {
            outcome.records = with_keys(records);
        } else if !matches!(task.mode, Mode::Write(_))
            || (!is_answered && !outcome.needs.is_empty())
            || self.loses(&records)
        {
            let given_up =
                self.slots.iter().filter_map(|slot| slot.held.as_ref()).filter(|held| held.record.state == State::Redo);
            let given_up: HashMap<_, _> = given_up.map(|held| (&held.record.key, &held.record)).collect();
            outcome.records =
                earlier.iter().map(|record| given_up.get(&record.key).copied().unwrap_or(record).clone()).collect();
            outcome.tally.translated = 0;
            if outcome.needs.is_empty() && matches!(task.mode, Mode::Check) {
                outcome.findings.push(task.finding(Fault::Stale, Some(1), None, DUE));
            }
        } else {
            outcome.records = with_keys(records);
            outcome.bytes = Some(self.write(all, &mut outcome.records, options)?);
        }
        Ok(())
    }

    /// Whether a person's paragraph would give way to the source's text, because its new translation is lacking.
    fn loses(&self, records: &[Record]) -> bool {
        let is_protected = |slot: &Slot| slot.held.as_ref().is_some_and(|held| held.record.is_protected());
        self.slots.iter().zip(records).any(|(slot, record)| is_protected(slot) && record.state == State::Redo)
    }

    /// Gives the new file, and completes the records with what it holds.
    fn write(&self, mut translations: Translations, records: &mut [Record], options: &Options) -> Result<Vec<u8>> {
        let kept = |at: usize| self.slots[at].held.as_ref().filter(|_| !self.slots[at].is_open());
        if !self.source.is_spelled_out {
            translations.extend((0..records.len()).filter(|&at| kept(at).is_some()).filter_map(|at| self.words(at)));
        }
        let mut spellings = self.source.translate(&translations)?;
        for (at, (spelling, record)) in spellings.iter_mut().zip(&mut *records).enumerate() {
            let paragraph = &self.source.paragraphs[at];
            record.frame = describe(paragraph, spelling).frame;
            spelling.frame = self.slots[at].frame.clone().unwrap_or(std::mem::take(&mut spelling.frame));
            match kept(at) {
                Some(held) => spelling.text = held.spelling(self.target).text,
                None if record.state == State::Redo => spelling.text.clone_from(&paragraph.spelling.text),
                None => {}
            }
            if kept(at).is_none() {
                record.target = Hash::of_words(&spelling.text);
            }
        }
        let bytes = if self.source.is_spelled_out {
            self.source.respell(&spellings)
        } else {
            self.source.merge(&translations)
        }?;
        let file = File { name: &self.task.pair.target, bytes: &bytes };
        let written = read(file, &self.task.pair.language, options)?.paragraphs;
        // A paragraph may read back otherwise than it was written, as when its lines break anew. That is no edit.
        let has_additions = self
            .slots
            .iter()
            .any(|slot| slot.frame.is_some() || slot.held.as_ref().is_some_and(|held| held.is_tangled));
        let found = find(records, &written, has_additions).into_iter().filter(|held| !held.paragraphs.is_empty());
        let read_back: HashMap<_, _> = found.map(|held| (held.record.key.clone(), held.hash(&written))).collect();
        records
            .iter_mut()
            .for_each(|record| record.target = read_back.get(&record.key).copied().unwrap_or(record.target));
        if let Some(last) = records.last_mut().filter(|_| !self.source.is_spelled_out) {
            last.frame = written.last().map(|last| frame(&last.spelling));
        }
        Ok(bytes)
    }
}

fn text(paragraph: &Paragraph) -> Hash {
    Hash::of_words(&paragraph.spelling.text)
}

fn frame(spelling: &Spelling) -> Hash {
    Hash::of(&spelling.frame)
}

/// The part of a record that the source gives, when Tolka would write the paragraph as `rendered`.
fn describe(paragraph: &Paragraph, rendered: &Spelling) -> Record {
    let note = frame(&paragraph.spelling);
    Record {
        source: text(paragraph),
        note,
        frame: Some(frame(rendered)).filter(|own| *own != note),
        ..Record::default()
    }
}

/// Names each record after its source, so that a new paragraph changes no other line.
fn with_keys(mut records: Vec<Record>) -> Vec<Record> {
    let mut counts = HashMap::<_, usize>::new();
    for record in &mut records {
        let (name, count) = (record.source.0 >> 24, counts.entry(record.source.0 >> 24).or_default());
        *count += 1;
        record.key = if *count == 1 { format!("p{name:06x}") } else { format!("p{name:06x}-{count}") };
    }
    records
}
