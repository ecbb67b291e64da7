//! Translations whose source has gone from its place, and may have come back under another key or in another file.

use std::collections::{HashMap, HashSet};

use tolka_formats::{Entry, File, Translation, read_entries, take_over};
use tolka_text::{Language, Segment};

use super::Repository;
use super::keyed::content;
use super::record::{Hash, Record, State, rank, spell_key};
use super::task::Answer;

/// Those of one language, by the hashes of the source and the note that they were made for.
#[derive(Clone, Default)]
pub(super) struct Orphans(HashMap<(Hash, Hash), (Record, Vec<Segment>)>);

impl Orphans {
    pub(super) fn add(&mut self, record: &Record, held: &Entry) {
        self.keep_best(record.seeing(content(held)), held.segments.clone());
    }

    pub(super) fn extend(&mut self, other: Self) {
        other.0.into_values().for_each(|(record, segments)| self.keep_best(record, segments));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn keep_best(&mut self, record: Record, segments: Vec<Segment>) {
        let source = (record.source, record.note);
        if self.0.get(&source).is_none_or(|(known, _)| rank(known.origin) < rank(record.origin)) {
            self.0.insert(source, (record, segments));
        }
    }

    /// The translation of an entry that `current` describes.
    pub(super) fn answer(&self, entry: &Entry, current: &Record) -> Option<Answer> {
        let (record, held) = self.0.get(&(current.source, current.note))?;
        let translations = entry.segments.iter().zip(held).map(|(segment, held)| {
            let content =
                take_over(segment, held).filter(|_| segment.context.disambiguation == held.context.disambiguation);
            Some((segment.id.clone(), Translation { content: content?, flagged: record.state == State::Flagged }))
        });
        let translations = translations.collect::<Option<_>>().filter(|_| entry.segments.len() == held.len())?;
        Some(Answer::Given { translations, origin: record.origin, state: record.state })
    }
}

/// A translated file that the lock knows, and that no source leads to any more.
pub(super) struct Abandoned {
    pub(super) heading: String,
    pub(super) target: String,
    pub(super) language: Language,
}

impl Repository {
    /// Sorts the lock's unused sections by whether their file is still there.
    pub(super) fn find_abandoned(&mut self) {
        let in_use: HashSet<_> = self.pairs.iter().map(|pair| &*pair.heading).collect();
        for heading in self.lock.headings().filter(|heading| !in_use.contains(heading)) {
            match super::lock::read_heading(heading).filter(|(target, _)| self.root.path.join(target).exists()) {
                Some((target, language)) => {
                    self.abandoned.push(Abandoned { heading: heading.to_owned(), target, language });
                }
                None => self.dead_sections.push(heading.to_owned()),
            }
        }
        self.abandoned.retain(|file| file.language != self.config.source);
        // Without its source beside it, `guide.de.md` would pass for a source of `*.md`.
        let translations: HashSet<_> = self.abandoned.iter().map(|file| &file.target).collect();
        self.pairs.retain(|pair| pair.source == pair.target || !translations.contains(&pair.source));
    }

    /// A language that was dropped from `tolka.toml` leaves its files behind on purpose.
    pub(super) fn abandonment_warnings(&self) -> impl Iterator<Item = String> {
        let targets: HashSet<_> = self.pairs.iter().map(|pair| &pair.target).collect();
        let is_wanted = |language: &Language| {
            self.config.rules.iter().flat_map(|rule| &rule.languages).any(|named| named.language == *language)
        };
        self.abandoned.iter().filter(move |file| is_wanted(&file.language) && !targets.contains(&file.target)).map(
            |file| {
                let advice = "Delete it or, if the source was renamed, move it to the new translation's place";
                format!("{} has no source in tolka.toml any more. {advice}.", file.target)
            },
        )
    }

    /// `None` if the file cannot be read, which only means that its texts are translated afresh.
    pub(super) fn orphans_in(&self, file: &Abandoned) -> Option<Orphans> {
        self.root.confine(&file.target).ok()?;
        let (limits, records) = (&self.options.limits, self.lock.records(&file.heading).ok()?);
        let records: HashMap<_, _> = records.iter().map(|record| (&record.key, record)).collect();
        let bytes = self.root.read(&file.target, limits).ok()??;
        let mut orphans = Orphans::default();
        for entry in read_entries(File { name: &file.target, bytes: &bytes }, &file.language, limits).ok()?.list {
            if let Some(record) = records.get(&spell_key(&entry.key)) {
                orphans.add(record, &entry);
            }
        }
        Some(orphans)
    }
}
