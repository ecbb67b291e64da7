//! Writes an item for a model: `<t3 hints>text</t>`. All that comes from a file has its `<` and `>` escaped, so it can
//! neither end its frame nor start another.

use std::collections::HashMap;

use tolka_text::{Code, CodeKind, Content, Piece, Segment};

use crate::Item;

// In characters.
const LONGEST_HINT: usize = 300;
const LONGEST_KEY: usize = 60;
const LONGEST_LABEL: usize = 30;

/// The items of one request so far. Hints are much of a request's cost, so none says what has been said.
#[derive(Default)]
pub(super) struct Frames<'a> {
    count: usize,
    last_key: &'a str,
    /// With the id of the first item that has each.
    notes: HashMap<&'a str, usize>,
}

impl<'a> Frames<'a> {
    pub fn next(&mut self, item: &Item<'a>) -> String {
        self.count += 1;
        let Segment { source, context, plural, .. } = item.segment;
        let text = letters(&source.plain());
        let is_news = |hint: &&str| !text.contains(&letters(hint));
        let note = context.note.as_deref().filter(is_news);
        let earlier = note.map(|note| *self.notes.entry(note).or_insert(self.count)).filter(|id| *id < self.count);
        // A note of its own says more than a key does.
        let key = context.key.as_deref().filter(|_| note.is_none() || earlier.is_some());
        let mut hints = Vec::from_iter(key.map(|key| self.shorten(key)).filter(is_news).map(str::to_owned));
        for piece in source.pieces() {
            if let Piece::Code(number) = *piece {
                hints.extend(item.segment.code(number).and_then(meaning).map(|meaning| format!("x{number}={meaning}")));
            }
        }
        hints.extend(plural.iter().map(|form| format!("plural form for {}", form.example)));
        hints.extend(context.speaker.iter().map(|speaker| format!("said by {speaker}")));
        hints.extend(context.max_length.map(|length| format!("max {length} characters")));
        hints.extend(context.disambiguation.clone());
        hints.extend(earlier.map(|id| format!("as t{id}")).or(note.map(str::to_owned)));
        hints.extend(item.issues.iter().map(|issue| format!("your last try failed: {}", issue.message)));
        let hints = Vec::from_iter(hints.iter().map(|hint| line(&String::from_iter(hint.chars().take(LONGEST_HINT)))));
        format!("<t{}{}{}>{source}</t>\n", self.count, if hints.is_empty() { "" } else { " " }, hints.join("; "))
    }

    /// The key without the path that it shares with the one before.
    fn shorten(&mut self, key: &'a str) -> &'a str {
        let earlier = std::mem::replace(&mut self.last_key, key);
        let shared = key.bytes().zip(earlier.bytes()).take_while(|(one, other)| one == other).count();
        let start = key.as_bytes()[..shared].iter().rposition(|byte| b"._-/".contains(byte)).unwrap_or(0);
        ending(&key[start..], LONGEST_KEY)
    }
}

/// What a model needs to know to fit the words around a code. A format, a piece of code or an address tells it nothing.
fn meaning(code: &Code) -> Option<&str> {
    let label = code.label.as_str();
    let is_opaque =
        label.starts_with('`') || label.contains(['/', '@']) || (label.is_ascii() && letters(label).len() < 2);
    match code.kind {
        CodeKind::Word if label.chars().count() <= LONGEST_LABEL && !is_opaque => Some(label),
        CodeKind::Number | CodeKind::Count => Some("number"),
        _ => None,
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The text on one line, escaped.
pub(super) fn line(text: &str) -> String {
    Content::from_text(&text.split_whitespace().collect::<Vec<_>>().join(" ")).to_wire()
}

pub(super) fn ending(text: &str, characters: usize) -> &str {
    text.char_indices().rev().nth(characters - 1).map_or(text, |(at, _)| &text[at..])
}
