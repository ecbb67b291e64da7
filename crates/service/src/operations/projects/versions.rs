//! Works out what a new version of a file does to the strings of the one before, and which translations it holds.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use tolka_formats::{Options, Side};
use tolka_store::new_id;
use tolka_store::projects::{ProjectChange, ProjectString, Slot, StringState, Translation};
use tolka_text::Language;

use super::documents::{Form, TranslationDocument, search_text};
use super::messages::{self, Message, labels};
use crate::plan::Source;
use crate::{Origin, Result};

/// The strings are read as for this target, so that they do not depend on the project's. It has the plural forms of
/// English, and is hardly ever a source.
const NEUTRAL_TARGET: &str = "eo";

pub(super) struct Contents {
    messages: Vec<Message>,
    /// The translations in the file: for each a language, an index into `messages` and the forms.
    held: Vec<(String, usize, Vec<Form>)>,
    pub is_bilingual: bool,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub(super) struct Difference {
    pub strings: Vec<ProjectString>,
    pub translations: Vec<Translation>,
    pub removed: Vec<String>,
    pub total: u64,
    pub added: u64,
    pub changed: u64,
    pub imported: u64,
    /// People's translations that give way to other ones in the file.
    pub replaced: u64,
}

impl Contents {
    pub fn read(source: &Source, targets: &[String], options: &Options) -> Result<Self> {
        let all = Options { side: Side::AllSources, ..options.clone() };
        let (messages, report) = messages::read(source, &Language::parse(NEUTRAL_TARGET)?, &all)?;
        let is_bilingual = report.is_bilingual;
        let mut contents = Self { messages, held: Vec::new(), is_bilingual, warnings: report.warnings };
        if is_bilingual {
            for target in targets {
                contents.add_held(source, &Language::parse(target)?, options)?;
            }
        }
        Ok(contents)
    }

    /// A bilingual file offers the sources that lack a translation, and on its other side the translations.
    fn add_held(&mut self, source: &Source, language: &Language, options: &Options) -> Result<()> {
        let (lacking, report) = messages::read(source, language, options)?;
        if report.finished == 0 {
            return Ok(());
        }
        let lacking: HashSet<_> = lacking.into_iter().map(|message| message.anchor).collect();
        let complete = self.messages.iter().enumerate().filter(|(_, message)| !lacking.contains(&message.anchor));
        let mut complete = queues(complete.map(|(index, message)| (&message.name, index)));
        let translations = messages::read(source, language, &Options { side: Side::Target, ..options.clone() })?.0;
        for translation in &translations {
            let Some(index) = complete.get_mut(&translation.name).and_then(VecDeque::pop_front) else { continue };
            let forms = translation.forms.iter().map(|(name, segment)| Form {
                name: name.clone(),
                text: segment.source.clone(),
                labels: labels(segment),
            });
            self.held.push((language.to_string(), index, forms.collect()));
        }
        Ok(())
    }

    /// `old` is in the order of the file, and `slots` are those of its strings.
    pub fn compare(self, file_id: &str, old: &[ProjectString], slots: Vec<Slot>) -> Result<Difference> {
        let rows = self.messages.iter().zip(0..).map(|(message, position)| to_row(message, file_id, position));
        let mut new = rows.collect::<Result<Vec<_>>>()?;
        let predecessors = predecessors(old, &new);
        let mut difference = Difference { total: new.len() as u64, ..Difference::default() };
        for (string, predecessor) in new.iter_mut().zip(&predecessors) {
            let predecessor = predecessor.map(|index| &old[index]);
            string.id = predecessor.map_or_else(|| new_id("str"), |old| old.id.clone());
            difference.added += u64::from(predecessor.is_none());
            difference.changed += u64::from(predecessor.is_some_and(|old| old.source_hash != string.source_hash));
        }
        let kept: HashSet<&str> = new.iter().map(|string| string.id.as_str()).collect();
        difference.removed = old.iter().map(|old| old.id.clone()).filter(|id| !kept.contains(id.as_str())).collect();

        let slots = slots.into_iter().filter(|slot| slot.translation.is_some() && kept.contains(&*slot.string_id));
        let mut slots: HashMap<_, _> =
            slots.map(|slot| ((slot.string_id.clone(), slot.language.clone()), slot)).collect();
        for (language, index, forms) in self.held {
            let (string, document) = (&new[index], TranslationDocument { origin: Origin::Import, forms });
            let row = Translation { in_file: true, ..document.to_row(&string.id, &language, string.source_hash)? };
            difference.import(slots.remove(&(string.id.clone(), language)), row)?;
        }
        let left = slots.into_values().filter_map(|slot| slot.translation).filter(|translation| translation.in_file);
        difference.translations.extend(left.map(|translation| Translation { in_file: false, ..translation }));

        let altered = new.into_iter().zip(predecessors).filter(|(new, index)| index.is_none_or(|at| old[at] != *new));
        difference.strings = altered.map(|(string, _)| string).collect();
        Ok(difference)
    }
}

impl Difference {
    pub async fn write(&self, change: &mut ProjectChange) -> Result<()> {
        change.remove_strings(&self.removed).await?;
        change.put_strings(&self.strings).await?;
        Ok(change.put_translations(&self.translations).await?)
    }

    /// A file that was delivered and comes back keeps its translations' origins and reviews.
    fn import(&mut self, slot: Option<Slot>, mut row: Translation) -> Result<()> {
        self.imported += 1;
        let is_by_person = slot.as_ref().map_or(Ok(false), TranslationDocument::is_by_person)?;
        let Some(before) = slot.and_then(|slot| slot.translation) else {
            self.translations.push(row);
            return Ok(());
        };
        let words = |row: &Translation| {
            Result::Ok(TranslationDocument::of(row)?.forms.iter().map(|form| form.text.plain()).collect::<Vec<_>>())
        };
        if before.source_hash == row.source_hash && words(&before)? == words(&row)? {
            let state = if before.state == StringState::Reviewed { before.state } else { row.state };
            let origin = TranslationDocument::of(&before)?.origin;
            let document = serde_json::to_string(&TranslationDocument { origin, ..TranslationDocument::of(&row)? })?;
            row = Translation { state, document, ..row };
        } else {
            self.replaced += u64::from(is_by_person && !before.in_file);
        }
        self.translations.extend((row != before).then_some(row));
        Ok(())
    }
}

/// Without its id.
fn to_row(message: &Message, file_id: &str, position: u64) -> Result<ProjectString> {
    let (document, sources) = (message.document(), message.forms.iter().map(|(_, segment)| segment.source.plain()));
    Ok(ProjectString {
        id: String::new(),
        file_id: file_id.to_owned(),
        position,
        anchor: message.anchor.clone(),
        name: message.main().context.key.is_some().then(|| message.name.clone()),
        source_hash: message.source_hash(),
        search_text: search_text(sources.chain([document.key.clone()])),
        document: serde_json::to_string(&document)?,
    })
}

/// For each new string, the index of the old one that it continues.
fn predecessors(old: &[ProjectString], new: &[ProjectString]) -> Vec<Option<usize>> {
    let (mut found, mut is_free) = (vec![None; new.len()], vec![true; old.len()]);
    // Unchanged strings go first, wherever they have moved to, and then those that kept only their key.
    for by_source in [true, false] {
        let key = |string: &ProjectString| (string.name.clone(), by_source.then_some(string.source_hash));
        let free = old.iter().enumerate().filter(|(index, old)| is_free[*index] && (by_source || old.name.is_some()));
        let mut free = queues(free.map(|(index, old)| (key(old), index)));
        for (string, found) in new.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = free.get_mut(&key(string)).and_then(VecDeque::pop_front);
            found.iter().for_each(|&index| is_free[index] = false);
        }
    }
    // In a document, a changed paragraph is known by the one before it.
    let mut next = 0;
    for (string, found) in new.iter().zip(&mut found) {
        let is_paragraph = string.name.is_none() && old.get(next).is_some_and(|old| old.name.is_none());
        if found.is_none() && is_paragraph && std::mem::take(&mut is_free[next]) {
            *found = Some(next);
        }
        next = found.map_or(next, |index| index + 1);
    }
    found
}

fn queues<K: Eq + Hash>(entries: impl Iterator<Item = (K, usize)>) -> HashMap<K, VecDeque<usize>> {
    let mut queues = HashMap::<K, VecDeque<usize>>::new();
    entries.for_each(|(key, index)| queues.entry(key).or_default().push_back(index));
    queues
}
