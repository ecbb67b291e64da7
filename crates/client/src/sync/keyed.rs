//! Brings a file with keys in step with its source, entry by entry.

use std::collections::{HashMap, HashSet};

use tolka_formats::{Entries, Entry, EntryChanges, File, Key, Template, Translations, edit_entries, read_entries};
use tolka_service::Result;
use tolka_text::PluralCategory;

use super::choices::{Condition, Verdict};
use super::placeholders;
use super::record::{Hash, Record, State, spell_key};
use super::task::{Answer, Fault, Mode, OUTDATED, Outcome, STALE, Task};

/// A source entry that the target should get.
struct Wanted<'a> {
    entry: &'a Entry,
    /// The translation that it replaces, with its line.
    held: Option<(Record, usize)>,
}

struct Comparison<'a> {
    task: &'a Task<'a>,
    is_bilingual: bool,
    held: HashMap<&'a [String], &'a Entry>,
    /// The target's entries within each of its groups.
    groups: HashMap<&'a [String], Vec<&'a Entry>>,
    /// After a merge, a key may have several.
    records: HashMap<&'a str, Vec<&'a Record>>,
    /// The translations that Tolka wrote.
    generated: HashSet<Hash>,
    /// The target's keys that stand for something in the source.
    claimed: HashSet<&'a [String]>,
    wanted: Vec<Wanted<'a>>,
    remove: HashSet<&'a Key>,
    /// An entry turns into a group or back, so the old one must go before the new one comes.
    is_reshaped: bool,
    outcome: Outcome,
}

pub(super) fn reconcile(task: &Task, template: &Template, source: &Entries, target: &[Entry]) -> Result<Outcome> {
    let mut comparison = Comparison::new(task, source, target);
    source.list.iter().for_each(|entry| comparison.compare(entry));
    if task.prunes {
        comparison.prune(source, target);
    }
    let (translations, put) = comparison.answer();
    let has_words = !translations.is_empty();
    let is_worth_it = if task.target.is_some() { !put.is_empty() || !comparison.remove.is_empty() } else { has_words };
    let is_due = match task.mode {
        Mode::Check => false,
        // A new file can take any edit, so only one that needs no engine has to be tried, for the preview.
        Mode::Rehearse => task.target.is_some() || comparison.outcome.needs.is_empty(),
        Mode::Write(_) => true,
    };
    if is_worth_it && is_due {
        comparison.write(template, &translations, put)?;
    }
    comparison.outcome.records.sort_by(|first, second| first.key.cmp(&second.key));
    Ok(comparison.outcome)
}

impl<'a> Comparison<'a> {
    fn new(task: &'a Task, source: &'a Entries, target: &'a [Entry]) -> Self {
        let mut comparison = Self {
            task,
            is_bilingual: source.report.is_bilingual,
            held: target.iter().map(|entry| (&*entry.key, entry)).collect(),
            groups: HashMap::new(),
            records: HashMap::new(),
            generated: task
                .records
                .iter()
                .filter(|record| !record.is_protected())
                .map(|record| record.target)
                .collect(),
            claimed: source.list.iter().map(|entry| &*entry.key).collect(),
            wanted: Vec::new(),
            remove: HashSet::new(),
            is_reshaped: false,
            outcome: Outcome::default(),
        };
        task.records.iter().for_each(|record| comparison.records.entry(&record.key).or_default().push(record));
        for entry in target {
            (1..entry.key.len())
                .for_each(|depth| comparison.groups.entry(&entry.key[..depth]).or_default().push(entry));
            if !comparison.claimed.contains(&*entry.key)
                && let Some(record) =
                    comparison.record(&Record { key: spell_key(&entry.key), ..Record::default() }, entry)
            {
                comparison.remove.insert(&entry.key);
                comparison.outcome.orphans.add(record, entry);
            }
        }
        comparison
    }

    /// Of the lock's lines for the key of `current`, the one that fits the files best.
    fn record(&self, current: &Record, held: &Entry) -> Option<&'a Record> {
        let fit =
            |record: &&Record| (record.target == content(held), is_current(record, current), record.is_protected());
        self.records.get(&*current.key)?.iter().copied().max_by_key(fit)
    }

    fn compare(&mut self, entry: &'a Entry) {
        let (task, current, names) = (self.task, describe(entry), self.names(entry));
        let verdict = |condition| task.choices.verdict(task.pair, &names, condition);
        let has_no_place = entry.segments.is_empty() && entry.is_source_only;
        let Some(&held) = self.held.get(&*entry.key) else {
            verdict(Condition::Sound);
            let is_left_to_others = entry.is_regional && entry.segments.is_empty() && task.target.is_some();
            if !has_no_place && !is_left_to_others && self.makes_room(entry) {
                self.wanted.push(Wanted { entry, held: None });
            }
            return;
        };
        let (known, target) = (self.record(&current, held), content(held));
        let adopted = Record { target, origin: task.adoption(), ..current.clone() };
        let is_meant = known.is_some_and(|known| known.target == target);
        if is_blank(held) && !is_blank(entry) && !is_meant {
            match verdict(Condition::Troubled) {
                _ if has_no_place => {}
                Some(Verdict::Accept) if !self.is_bilingual => self.outcome.records.push(adopted),
                _ => self.wanted.push(Wanted { entry, held: None }),
            }
            return;
        }
        let mut record = match known {
            Some(known) => known.seeing(target),
            // A tool such as msgmerge has carried a translation over to a source that it was not made for.
            None if held.is_draft && self.generated.contains(&target) => {
                Record { source: Hash(0), origin: None, ..adopted }
            }
            None if held.is_draft => Record { source: Hash(0), ..adopted },
            None => {
                self.outcome.tally.adopted += usize::from(!entry.segments.is_empty());
                adopted
            }
        };
        if self.is_bilingual && record.state == State::Flagged && !held.is_draft {
            record.state = State::Reviewed;
        }
        // Whoever clears a draft's mark has checked it against the source as it is now.
        let is_cleared = record.source == Hash(0) && !held.is_draft;
        let is_changed = !is_current(&record, &current) && !is_cleared;
        let is_stale = is_changed && record.is_protected() && !entry.segments.is_empty();
        let fault = placeholders::fault(entry, held);
        let verdict = verdict(match record.state {
            State::Redo => Condition::Troubled,
            _ if is_stale => Condition::Stale,
            _ if fault.is_some() => Condition::Troubled,
            _ => Condition::Sound,
        });
        match verdict.filter(|_| !entry.segments.is_empty() && !matches!(task.mode, Mode::Check)) {
            Some(Verdict::Accept) => {
                record = Record { target, origin: record.origin, state: State::Reviewed, ..current }
            }
            Some(Verdict::Retranslate) => record.state = State::Redo,
            None if is_stale && record.state != State::Redo => {
                let message = if record.source == Hash(0) { "it is marked as unfinished" } else { STALE };
                self.outcome.findings.push(task.stale(Some(held.line), Some(&names[0]), message));
            }
            None if is_changed && !record.is_protected() && has_no_place => return self.remove.extend([&held.key]),
            None if is_changed && !record.is_protected() => {
                return self.wanted.push(Wanted { entry, held: Some((record, held.line)) });
            }
            None if is_stale => {}
            None => (record.source, record.note) = (current.source, current.note),
        }
        if record.state == State::Redo {
            return self.wanted.push(Wanted { entry, held: Some((record, held.line)) });
        }
        if let (Some(fault), Mode::Check) = (fault, task.mode) {
            self.outcome.findings.push(task.finding(Fault::Broken, Some(held.line), Some(&names[0]), &fault));
        }
        self.outcome.records.push(record);
    }

    /// What a person may call an entry. The first is what Tolka calls it.
    fn names(&self, entry: &Entry) -> Vec<String> {
        let own = entry.segments.first().and_then(|segment| segment.context.key.clone());
        let mut names: Vec<_> = own.into_iter().chain([entry.key.join(".")]).collect();
        // The segments of a list and of a plural are known by other keys than the entry is.
        if !self.is_bilingual && (entry.family.is_some() || names[0].starts_with(&names[names.len() - 1])) {
            names.reverse();
        }
        names[0] = names[0].replace('\n', "\\n");
        names.extend(entry.family.iter().map(|family| family.join(".").trim_end_matches('.').to_owned()));
        names
    }

    /// False if a person has given the entry another shape, such as plural forms for a plain string.
    fn makes_room(&mut self, entry: &Entry) -> bool {
        let above = (1..entry.key.len()).filter_map(|depth| self.held.get(&entry.key[..depth]));
        let in_the_way: Vec<_> = above.chain(self.groups.get(&*entry.key).into_iter().flatten()).copied().collect();
        if in_the_way.iter().all(|other| is_blank(other) || self.remove.contains(&other.key)) {
            self.is_reshaped |= !in_the_way.is_empty();
            self.remove.extend(in_the_way.iter().map(|other| &other.key));
            return true;
        }
        self.claimed.extend(in_the_way.iter().map(|other| &*other.key));
        false
    }

    /// Settings and metadata stay, and so does a further form of a plural, such as one for zero.
    fn prune(&mut self, source: &Entries, target: &'a [Entry]) {
        let families: HashSet<_> = source.list.iter().filter_map(|entry| entry.family.as_ref()).collect();
        let is_form = |entry: &Entry| {
            let Some((last, parent)) = entry.key.split_last() else { return false };
            let (name, form) = last.rsplit_once('_').unwrap_or(("", last));
            PluralCategory::from_name(form).is_some() && families.contains(&[parent, &[name.to_owned()]].concat())
        };
        let extra = target.iter().filter(|entry| !self.claimed.contains(&*entry.key) && !is_form(entry));
        self.remove.extend(extra.filter(|entry| !entry.segments.is_empty() || is_blank(entry)).map(|entry| &entry.key));
    }

    /// The translation that an entry had before its key was renamed, or moved here from another file.
    fn inherit(&self, entry: &Entry) -> Option<Answer> {
        let mut nearest_first = [&self.outcome.orphans].into_iter().chain(self.task.orphans);
        let current = describe(entry);
        nearest_first.find_map(|orphans| orphans.answer(entry, &current))
    }

    /// The translations that there are, and the entries that they complete, each with its record but for the target.
    fn answer(&mut self) -> (Translations, Vec<(&'a Entry, Record)>) {
        let task = self.task;
        let answer = |wanted: Wanted<'a>| {
            let inherited =
                self.inherit(wanted.entry).filter(|_| wanted.held.is_none() && !matches!(task.mode, Mode::Check));
            let is_free = inherited.is_some() || wanted.entry.segments.is_empty();
            let answer = inherited.unwrap_or_else(|| task.answer(&wanted.entry.segments));
            (wanted, !is_free && task.is_open(&answer), answer)
        };
        let wanted = self.wanted.iter().map(|Wanted { entry, held }| Wanted { entry, held: held.clone() });
        let answers: Vec<_> = wanted.map(answer).collect();
        // Some frameworks raise an error for a plural with a form missing, and only fall back from a whole one.
        let unanswered = answers.iter().filter(|(.., answer)| !matches!(answer, Answer::Given { .. }));
        let incomplete: HashSet<_> = unanswered.filter_map(|(wanted, ..)| wanted.entry.family.as_ref()).collect();
        let (mut all, mut put) = (Translations::default(), Vec::new());
        for (Wanted { entry, held }, is_open, answer) in answers {
            let is_held_back = entry.family.as_ref().is_some_and(|family| incomplete.contains(family));
            if is_open || (is_held_back && !entry.segments.is_empty()) {
                let is_forced = held.as_ref().is_some_and(|(record, _)| record.state == State::Redo);
                task.need(&mut self.outcome, &entry.segments, is_forced);
                let (name, is_failed) = (&self.names(entry)[0], matches!(answer, Answer::Failed));
                self.outcome.findings.push(match &held {
                    Some((_, line)) if !is_failed => task.finding(Fault::Stale, Some(*line), Some(name), OUTDATED),
                    _ => task.lack(&answer, Some(entry.line), Some(name)),
                });
            }
            match (answer, held) {
                (Answer::Given { translations, origin, state }, _) if !is_held_back => {
                    all.extend(translations);
                    put.push((entry, Record { origin, state, ..describe(entry) }));
                }
                // What was made for another source may say the wrong thing, or name a variable that is gone.
                (Answer::Failed, Some((record, _))) if record.state != State::Redo => self.remove.extend([&entry.key]),
                (_, held) => self.outcome.records.extend(held.map(|(record, _)| record)),
            }
        }
        (all, put)
    }

    fn write(
        &mut self,
        template: &Template,
        translations: &Translations,
        mut put: Vec<(&Entry, Record)>,
    ) -> Result<()> {
        let (name, language, limits) = (&*self.task.pair.target, template.language, template.limits);
        let filled = template.fill(translations)?;
        let donor = File { name, bytes: &filled };
        let edit = |bytes: &[u8], put: &[Key], remove: &[Key]| match put.len() + remove.len() {
            0 => Ok(bytes.to_vec()),
            _ => edit_entries(File { name, bytes }, donor, language, &EntryChanges { put, remove }, limits),
        };
        let offered = read_entries(donor, language, limits)?.list;
        let offered_keys: HashSet<_> = offered.iter().map(|entry| &entry.key).collect();
        put.retain(|(entry, _)| offered_keys.contains(&entry.key));
        let keys = |put: &[(&Entry, Record)]| put.iter().map(|(entry, _)| entry.key.clone()).collect::<Vec<_>>();
        let mut remove: Vec<_> = self.remove.iter().copied().cloned().collect();
        self.outcome.tally.removed += remove.len();
        let edited = self.task.target.map(|target| {
            let cleared =
                self.is_reshaped.then(|| edit(target.bytes, &[], &std::mem::take(&mut remove))).transpose()?;
            let bytes = cleared.as_deref().unwrap_or(target.bytes);
            edit(bytes, &keys(&put), &remove).or_else(|error| {
                if self.held.is_empty() {
                    return Err(error);
                }
                // What has no words may depend on its own file, as an alias does on its anchor.
                put.retain(|(entry, _)| !entry.segments.is_empty());
                edit(bytes, &keys(&put), &remove)
            })
        });
        // A stub such as `<resources/>` has no place for entries, and none to lose.
        let bytes = edited.filter(|edited| edited.is_ok() || !self.held.is_empty()).unwrap_or_else(|| {
            let kept: HashSet<_> = put.iter().map(|(entry, _)| &entry.key).collect();
            let stays = |entry: &&Entry| kept.contains(&entry.key) || (self.is_bilingual && is_blank(entry));
            let surplus: Vec<_> = offered.iter().filter(|entry| !stays(entry)).map(|entry| entry.key.clone()).collect();
            edit(&filled, &[], &surplus)
        })?;
        let written = read_entries(File { name, bytes: &bytes }, language, limits)?.list;
        let targets: HashMap<_, _> = written.iter().map(|entry| (&entry.key, content(entry))).collect();
        for (entry, record) in put {
            self.outcome.tally.translated += usize::from(!entry.segments.is_empty());
            self.outcome.records.extend(targets.get(&entry.key).map(|&target| Record { target, ..record }));
        }
        self.outcome.bytes = Some(bytes);
        Ok(())
    }
}

/// The part of a record that the source gives.
fn describe(entry: &Entry) -> Record {
    let (mut source, mut note) = (format!("{}\n", entry.content), String::new());
    for segment in &entry.segments {
        source.extend(segment.plural.iter().map(|form| form.category.name()));
        source.extend(segment.context.disambiguation.as_deref());
        note.extend(segment.context.note.iter().flat_map(|note| [note, "\n"]));
        note.extend(segment.context.max_length.map(|length| length.to_string()));
    }
    Record { key: spell_key(&entry.key), source: Hash::of(source), note: Hash::of_words(&note), ..Record::default() }
}

fn is_current(record: &Record, current: &Record) -> bool {
    (record.source, record.note) == (current.source, current.note)
}

pub(super) fn content(entry: &Entry) -> Hash {
    Hash::of(&entry.content)
}

/// A translation may well be one space, as a separator is.
fn is_blank(entry: &Entry) -> bool {
    entry.content.bytes().all(|byte| byte == b'\n')
}
