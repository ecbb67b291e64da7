//! Java's `.properties` files.

mod choice;
mod parser;

use std::fmt::Write;
use std::ops::Range;

use tolka_text::ByteSet;
use tolka_text::message::{Marked, Syntax};

use super::access_key::AccessKeys;
use super::{comment, tree};
use crate::Result;
use crate::pass::Pass;
use crate::plain::wrap;
use crate::splice::{Splice, lines};
use crate::unit::Unit;
use choice::Choice;
use parser::{Entry, decode};

const NARROWEST_LINE: usize = 60;
const RESERVED: ByteSet = ByteSet::of(b"\\").and_controls().and(0x7F..=0xFF);

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let text = splice.text();
    let entries = parser::parse(splice)?;
    let (mut spelling, access_keys) = (Spelling::of(splice, &entries), AccessKeys::of(text));
    spelling.is_ascii = *pass.layout.habits.escapes_unicode.get_or_insert(spelling.is_ascii);
    if splice.was_legacy() && pass.is_merging() {
        spelling.escape_file(splice);
    }
    pass.layout.group(&[""; 0], 0..text.len(), text.len(), "");
    let mut floor = 0;
    for entry in &entries {
        let start = comment::start_above(text, floor, entry.key.start, &["#", "!"]);
        let (key, source) = (decode(&text[entry.key.clone()]), decode(&text[entry.value.clone()]));
        let note = comment::note([&text[start..entry.key.start]]);
        floor = entry.value.end;
        pass.layout.entry(&[&key], start..floor);
        pass.layout.hold(Marked { text: &source, marks: &[] });
        let marked = comment::forbids_translation(&note).then_some(comment::MARKED);
        if let Some(kind) = marked.or_else(|| tree::setting_kind(&key, &source)) {
            pass.report.skip(kind);
            continue;
        }
        let syntax = Syntax { java_message_format: true, accelerator: access_keys.marker(&source), ..Syntax::PRINTF };
        let unit = Unit { note: Some(&note), syntax, ..Unit::keyed(&key) };
        let translated = match Choice::parse(&source, pass) {
            Some(choice) => choice.offer(pass, &unit)?,
            None => pass.text(&unit, &source)?.map(|translated| translated.value),
        };
        if let Some(translated) = translated.filter(|translated| *translated != source) {
            splice.replace(entry.value.clone(), continued(spelling.escape(&translated), &entry.value, splice));
        }
    }
    Ok(())
}

struct Spelling {
    /// A stream is read as ISO 8859-1, so a file that could be read that way gets `\uXXXX` for all beyond ASCII.
    is_ascii: bool,
    is_upper_case: bool,
}

impl Spelling {
    fn of(splice: &Splice, entries: &[Entry]) -> Self {
        let text = splice.text();
        let digits = memchr::memmem::find_iter(text.as_bytes(), "\\u").flat_map(|at| text[at + 2..].chars().take(4));
        Self {
            is_ascii: splice.was_legacy()
                || entries.iter().all(|entry| text[entry.key.start..entry.value.end].is_ascii()),
            is_upper_case: digits.into_iter().find(char::is_ascii_alphabetic).is_some_and(char::is_uppercase),
        }
    }

    fn push_units(&self, character: char, out: &mut String) {
        for unit in character.encode_utf16(&mut [0; 2]) {
            // Writing to a string cannot fail.
            let _ = if self.is_upper_case { write!(out, "\\u{unit:04X}") } else { write!(out, "\\u{unit:04x}") };
        }
    }

    /// The file is saved as UTF-8, which its readers would take for the older encoding unless it is all ASCII.
    fn escape_file(&self, splice: &mut Splice) {
        let text = splice.text();
        for (at, character) in text.char_indices().filter(|(_, character)| !character.is_ascii()) {
            let is_escaped = (at - text[..at].trim_end_matches('\\').len()) % 2 == 1;
            let mut units = String::new();
            self.push_units(character, &mut units);
            splice.replace(at - usize::from(is_escaped)..at + character.len_utf8(), units);
        }
    }

    fn escape(&self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len() + 8);
        if text.starts_with([' ', '=', ':']) {
            escaped.push('\\');
        }
        RESERVED.escape(text, &mut escaped, |character, out| match character {
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if self.is_ascii || character.is_control() => self.push_units(character, out),
            _ => out.push(character),
        });
        escaped
    }
}

/// Breaks a value into continuation lines if its source has them, with the same indent.
fn continued(escaped: String, source: &Range<usize>, splice: &Splice) -> String {
    let raw = &splice.text()[source.clone()];
    let Some(second) = lines(raw).nth(1) else { return escaped };
    let indent = &second[..second.len() - second.trim_start_matches(parser::BLANKS).len()];
    let columns = lines(raw).map(|line| wrap::width(line.trim())).max().unwrap_or(0).max(NARROWEST_LINE);
    let mut out = String::new();
    wrap::continue_lines(&escaped, columns, &["\\", splice.newline(), indent].concat(), &mut out);
    out
}
