//! `tolka.lock`: a section for each target file and language, with a line for each translation in it.
//!
//! A section's lines are read only if its files have changed. A seal says that they have not. It sits on a line that
//! was changing anyway, because a line of its own would make any two branches conflict.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;

use memchr::memmem;
use tolka_service::disk::write_all;
use tolka_service::{ErrorCode, Result};
use tolka_text::Language;

use super::pairing::interleave;
use super::record::{Hash, Record, quoted, spell_name};
use super::root::{Root, decode};

pub(super) const LOCK_FILE: &str = "tolka.lock";
const VERSION: &str = "1";
const PREAMBLE: &str = "# Written by `tolka sync`: the hashes of each source, note and translation, and where it came from.\n\
    # Commit it. If a merge conflicts here, resolve the other files and run `tolka sync`.\n";
/// Set while a sync writes its files, when a section holds the lines from both before and after.
const WRITING: &str = "writing = true";
const OURS: &str = "<<<<<<<";

pub(super) struct Lock {
    path: PathBuf,
    text: String,
    /// Where the lines under each heading are.
    sections: BTreeMap<String, Range<usize>>,
    /// The line of the first conflict marker.
    pub(super) conflict: Option<usize>,
    pub(super) was_interrupted: bool,
}

pub(super) fn heading(target: &str, language: &Language) -> String {
    format!("[{}.{}]", quoted(target), spell_name(language.tag()))
}

/// The target and the language that [`heading`] was given.
pub(super) fn read_heading(heading: &str) -> Option<(String, Language)> {
    let (target, tag) = heading.strip_prefix('[')?.strip_suffix(']')?.rsplit_once('.')?;
    Some((serde_json::from_str(target).ok()?, Language::from_tag(tag)?))
}

impl Lock {
    pub(super) fn read(root: &Root) -> Result<Self> {
        let path = root.confine(LOCK_FILE)?;
        let mut text = root.read_plain(LOCK_FILE)?.map(decode).unwrap_or_default();
        let markers = memmem::find_iter(text.as_bytes(), OURS);
        let conflict = markers.into_iter().find(|&at| at == 0 || text.as_bytes()[at - 1] == b'\n');
        let conflict = conflict.map(|at| text[..at].lines().count() + 1);
        if conflict.is_some() {
            text = with_both_sides(&text);
        }
        let (head, sections) = split(&text);
        let mut fields = head.lines().filter_map(|line| line.split_once('='));
        let version = fields.find(|(name, _)| name.trim() == "version").map(|(_, version)| version.trim());
        if version != Some(VERSION) && !text.trim().is_empty() {
            return Err(ErrorCode::InvalidFile.error(match version {
                Some(version) => format!("{LOCK_FILE} is of version {version}. Install a newer Tolka to read it."),
                None => format!("{LOCK_FILE} names no version, so it is damaged. Restore it from version control."),
            }));
        }
        Ok(Self { was_interrupted: head.contains(WRITING), path, sections, conflict, text })
    }

    /// Whether it may hold two lines for one translation.
    pub(super) fn is_unsettled(&self) -> bool {
        self.conflict.is_some() || self.was_interrupted
    }

    fn section(&self, heading: &str) -> &str {
        self.sections.get(heading).map_or("", |lines| &self.text[lines.clone()])
    }

    pub(super) fn has_seal(&self, heading: &str, seal: Hash) -> bool {
        !self.is_unsettled() && memmem::find(self.section(heading).as_bytes(), format!(":{seal}").as_bytes()).is_some()
    }

    pub(super) fn records(&self, heading: &str) -> Result<Vec<Record>> {
        let parse = |line: &str| {
            Record::parse(line).ok_or_else(|| {
                let advice = "Restore the file from version control, or delete that line";
                ErrorCode::InvalidFile
                    .error(format!("{LOCK_FILE} has a damaged line under {heading}: {line}. {advice}."))
            })
        };
        content_lines(self.section(heading)).map(parse).collect()
    }

    pub(super) fn headings(&self) -> impl Iterator<Item = &str> {
        self.sections.keys().map(String::as_str)
    }

    /// Saves it with these sections replaced. While `is_writing`, their old lines stay too, so that whichever files a
    /// crash leaves behind have their lines.
    pub(super) fn save(&self, changes: &HashMap<String, String>, is_writing: bool) -> Result<()> {
        let mut sections: BTreeMap<_, Vec<_>> =
            self.sections.keys().map(|heading| (heading, content_lines(self.section(heading)).collect())).collect();
        for (heading, new) in changes {
            let (lines, new) = (sections.entry(heading).or_default(), Vec::from_iter(new.lines()));
            *lines = if is_writing { interleave(lines, &new) } else { new };
        }
        let mut text = format!("{PREAMBLE}version = {VERSION}\n");
        text.extend([WRITING, "\n"].into_iter().filter(|_| is_writing));
        sections.iter().for_each(|(heading, lines)| push_section(&mut text, heading, lines));
        write_all(&[(self.path.clone(), text.as_bytes())], true)
    }
}

/// The lines of a section whose files have this `hash`, and whether they say anything new besides a seal.
pub(super) fn spell_section(old: &[Record], mut new: Vec<Record>, hash: Hash, is_settled: bool) -> (String, bool) {
    let unsealed = |record: &Record| Record { seal: None, ..record.clone() };
    let earlier: HashMap<_, _> = old.iter().map(|record| (&record.key, record)).collect();
    let (mut is_changed, mut first_changed) =
        (!old.iter().map(|old| &old.key).eq(new.iter().map(|new| &new.key)), None);
    for (index, record) in new.iter_mut().enumerate() {
        let same = earlier.get(&record.key).filter(|old| unsealed(old) == unsealed(record));
        record.seal = same.and_then(|old| old.seal).filter(|&seal| is_settled || seal != hash);
        first_changed = first_changed.or(same.is_none().then_some(index));
        is_changed |= same.is_none();
    }
    if is_settled && !new.is_empty() && new.iter().all(|record| record.seal != Some(hash)) {
        let index = first_changed.unwrap_or((hash.0 % new.len() as u64) as usize);
        new[index].seal = Some(hash);
    }
    let mut lines = String::new();
    // Writing to a string cannot fail.
    let _ = new.iter().try_for_each(|record| writeln!(lines, "{record}"));
    (lines, is_changed)
}

fn content_lines(section: &str) -> impl Iterator<Item = &str> {
    section.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn push_section(text: &mut String, heading: &str, lines: &[&str]) {
    if !lines.is_empty() {
        text.extend(["\n", heading, "\n"]);
        text.extend(lines.iter().flat_map(|line| [line, "\n"]));
    }
}

/// What comes before the first section, and where the lines of each are.
fn split(text: &str) -> (&str, BTreeMap<String, Range<usize>>) {
    let brackets = memchr::memchr_iter(b'[', text.as_bytes());
    let mut starts: Vec<_> = brackets.filter(|&at| at > 0 && text.as_bytes()[at - 1] == b'\n').collect();
    starts.push(text.len());
    let section = |bounds: &[usize]| {
        let heading = text[bounds[0]..bounds[1]].lines().next().unwrap_or_default();
        (heading.trim_end().to_owned(), bounds[0] + heading.len()..bounds[1])
    };
    (&text[..starts[0]], starts.windows(2).map(section).collect())
}

/// Resolves git's conflict markers by keeping the lines of both sides. The files then show which of them hold.
fn with_both_sides(text: &str) -> String {
    let (mut sides, mut is_on) = ([String::new(), String::new()], [true, true]);
    for line in text.split_inclusive('\n') {
        match line.get(..OURS.len()) {
            Some(OURS) => is_on = [true, false],
            Some("|||||||") => is_on = [false, false],
            Some("=======") => is_on = [false, true],
            Some(">>>>>>>") => is_on = [true, true],
            _ => sides.iter_mut().zip(is_on).filter(|(_, is_on)| *is_on).for_each(|(side, _)| side.push_str(line)),
        }
    }
    let (mut both, mut sections) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    for side in &sides {
        let (head, own) = split(side);
        both.push_str(head);
        for (heading, lines) in own {
            let merged = sections.entry(heading).or_default();
            *merged = interleave(merged, &Vec::from_iter(content_lines(&side[lines])));
        }
    }
    sections.iter().for_each(|(heading, lines)| push_section(&mut both, heading, lines));
    both
}
