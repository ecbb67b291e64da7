//! A segment's text for people: its codes as what they stand for, and its form in an editor.

use std::collections::BTreeMap;

use tolka_text::{Content, Piece};

/// Inside right-to-left text, `</g1>` would show as `<g1/>`. These invisible marks keep a code in its own direction.
const ISOLATE: [char; 2] = ['\u{2066}', '\u{2069}'];

type Labels = BTreeMap<usize, String>;

pub(super) enum Part {
    Text(String),
    Start(String),
    End,
    Alone(String),
}

/// Every `Start` has its `End`, whatever the text.
pub(super) fn parts(wire: &str, labels: &Labels) -> Vec<Part> {
    let (mut parts, mut depth) = (Vec::new(), 0);
    for piece in Content::from_wire(wire).pieces() {
        match piece {
            Piece::Text(text) => parts.push(Part::Text(text.clone())),
            Piece::Code(number) => parts.push(Part::Alone(label(labels, *number, "placeholder"))),
            Piece::Open(number) => {
                depth += 1;
                parts.push(Part::Start(label(labels, *number, "formatting")));
            }
            Piece::Close(_) if depth > 0 => {
                depth -= 1;
                parts.push(Part::End);
            }
            Piece::Close(_) => {}
        }
    }
    parts.extend((0..depth).map(|_| Part::End));
    parts
}

fn label(labels: &Labels, number: usize, otherwise: &str) -> String {
    match labels.get(&number).map(String::as_str) {
        Some("\n" | "\r\n") => "line break".to_owned(),
        Some(label) if !label.trim().is_empty() => label.to_owned(),
        _ => otherwise.to_owned(),
    }
}

/// A line of an editor's legend.
pub(super) struct Code {
    pub start: String,
    /// Empty unless the code is a pair.
    pub end: String,
    pub label: String,
}

/// How a segment's translation is written in a text box.
pub(super) struct Editor {
    isolates_codes: bool,
}

impl Editor {
    /// The marks are all taken out again, so they are not used where the texts have their own.
    pub fn new(is_right_to_left: bool, source: &str, target: Option<&str>) -> Self {
        Self {
            isolates_codes: is_right_to_left && !source.contains(ISOLATE) && !target.unwrap_or("").contains(ISOLATE),
        }
    }

    fn code(&self, piece: &Piece) -> String {
        if self.isolates_codes { format!("{}{piece}{}", ISOLATE[0], ISOLATE[1]) } else { piece.to_string() }
    }

    /// `&` and `<` appear as themselves, unless they would then read as a code or an entity.
    pub fn text(&self, wire: &str) -> String {
        let content = Content::from_wire(wire);
        let written = content.pieces().iter().map(|piece| match piece {
            Piece::Text(text) if Content::from_wire(text) == Content::from_text(text) => text.clone(),
            Piece::Text(_) => piece.to_string(),
            code => self.code(code),
        });
        written.collect()
    }

    pub fn wire(&self, typed: &str) -> String {
        if self.isolates_codes { typed.replace(ISOLATE, "") } else { typed.to_owned() }
    }

    pub fn legend(&self, source: &str, labels: &Labels) -> Vec<Code> {
        let content = Content::from_wire(source);
        let codes = content.pieces().iter().filter_map(|piece| {
            let (end, label) = match *piece {
                Piece::Open(number) => (self.code(&Piece::Close(number)), label(labels, number, "formatting")),
                Piece::Code(number) => (String::new(), label(labels, number, "placeholder")),
                Piece::Text(_) | Piece::Close(_) => return None,
            };
            Some(Code { start: self.code(piece), end, label })
        });
        codes.collect()
    }
}
