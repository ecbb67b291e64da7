//! One sentence of a pattern: its text for the translator, and the translation as Fluent spells it.

use tolka_text::CodeKind;
use tolka_text::message::{Part, Role};

use super::parser::Element;
use crate::inline::Inline;
use crate::resources::quoted;

/// A line this long that ends in mid-sentence was broken only to fit the file.
const SHORTEST_WRAPPED_LINE: usize = 45;

/// An element, and the indent that the lines of its pattern have in common.
pub(super) type Placed<'t, 'a> = (&'t Element<'a>, usize);

#[derive(Default)]
pub(super) struct Sentence<'a> {
    pub(super) inline: Inline<&'a str>,
    /// What to write if it is not translated.
    pub(super) source: Vec<Part>,
    /// Placeables within an HTML tag, which stay in the text so that the tag is found whole.
    in_tags: Vec<&'a str>,
}

impl<'a> Sentence<'a> {
    /// `counter` is the variable that chose its plural form.
    pub(super) fn new(elements: &[Placed<'_, 'a>], counter: Option<&str>) -> Self {
        let (mut sentence, mut marks, mut line, mut is_in_tag) = (Self::default(), 0, 0, false);
        for &(element, common) in elements {
            match *element {
                Element::Text(text) => {
                    if let Some(at) = text.rfind(['<', '>']) {
                        is_in_tag =
                            text[at..].strip_prefix('<').is_some_and(|tag| tag.starts_with(char::is_alphabetic));
                    }
                    line += text.len();
                    sentence.push(text);
                }
                Element::Break { count, indent } => {
                    let is_wrapped = count == 1
                        && std::mem::take(&mut line) >= SHORTEST_WRAPPED_LINE
                        && !sentence.inline.text().ends_with(['.', '!', '?', ':', '。']);
                    let gap = "\n".repeat(count) + &" ".repeat(indent - common);
                    sentence.push(if is_wrapped && indent == common { " " } else { &gap });
                }
                Element::Placeable(raw) => {
                    line += raw.len();
                    match literal(raw) {
                        Some(text) => sentence.push(&text),
                        None if is_in_tag => {
                            sentence.in_tags.push(raw);
                            sentence.push(raw);
                        }
                        None => {
                            let label = raw.split_whitespace().collect::<Vec<_>>().join(" ");
                            sentence.inline.push_mark(Role::Alone(kind(raw, counter)), label, raw);
                            sentence.source.push(Part::Mark(marks));
                            marks += 1;
                        }
                    }
                }
                Element::Select(_) => {}
            }
        }
        sentence.in_tags.sort_unstable();
        sentence
    }

    fn push(&mut self, text: &str) {
        self.inline.push_text(text);
        self.source.push(Part::Kept(text.to_owned()));
    }

    /// `line_break` is a line end with the indent of the next line.
    pub(super) fn write(&self, parts: &[Part], line_break: &str) -> String {
        let mut writer = Writer { out: String::new(), line_break, pending: String::new() };
        for part in parts {
            match part {
                Part::Mark(mark) => writer.raw(self.inline.payload(*mark)),
                Part::Kept(kept) if self.has_placeable(kept) => writer.raw(&kept.replace('\n', " ")),
                Part::Text(text) | Part::Kept(text) => text.chars().for_each(|character| writer.character(character)),
            }
        }
        if writer.out.is_empty() || !writer.pending.is_empty() {
            writer.out += &string_literal(&writer.pending);
        }
        writer.out
    }

    fn has_placeable(&self, kept: &str) -> bool {
        let first = kept.find('{').and_then(|start| kept[start..].split_inclusive('}').next());
        first.is_some_and(|first| self.in_tags.binary_search(&first).is_ok())
    }
}

struct Writer<'a> {
    out: String,
    line_break: &'a str,
    /// White space, which Fluent would drop at the ends of a pattern and of a line.
    pending: String,
}

impl Writer<'_> {
    fn character(&mut self, character: char) {
        let starts_line = self.out.is_empty() || self.pending.ends_with('\n');
        let mut buffer = [0; 4];
        let text = character.encode_utf8(&mut buffer);
        match character {
            ' ' | '\n' => self.pending.push(character),
            '{' | '}' | '\r' => self.raw(&string_literal(text)),
            '[' | '*' | '.' if starts_line => self.raw(&string_literal(text)),
            _ => self.raw(text),
        }
    }

    fn raw(&mut self, text: &str) {
        let breaks = self.pending.matches('\n').count();
        if breaks == 0 && !self.out.is_empty() {
            self.out += &self.pending;
        } else if breaks == self.pending.len() && !self.out.is_empty() {
            self.out += &self.line_break.trim_end_matches(' ').repeat(breaks - 1);
            self.out += self.line_break;
        } else if !self.pending.is_empty() {
            self.out += &string_literal(&self.pending);
        }
        self.pending.clear();
        self.out += text;
    }
}

fn string_literal(text: &str) -> String {
    format!("{{\"{}\"}}", text.replace('\n', "\\u000A").replace('\r', "\\u000D"))
}

/// The text of a placeable that only spells characters, such as `{"["}`.
fn literal(placeable: &str) -> Option<String> {
    let expression = placeable[1..placeable.len() - 1].trim();
    let inside = quoted::inside(expression)
        .filter(|inside| expression.starts_with('"') && inside.len() + 2 == expression.len())?;
    let text = quoted::unescape_units(inside, |escape| {
        quoted::number(escape.strip_prefix('u')?, 16, 4).map(|(unit, rest)| (Some(unit), rest))
    });
    (!inside.contains("\\U") && !text.contains(char::is_alphabetic)).then(|| text.into_owned())
}

/// The first variable of an expression, with its `$`.
pub(super) fn variable(expression: &str) -> Option<&str> {
    let rest = &expression[expression.find('$')?..];
    let length = rest[1..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).count();
    Some(&rest[..=length])
}

fn kind(placeable: &str, counter: Option<&str>) -> CodeKind {
    match variable(placeable) {
        name if name.is_some() && name == counter => CodeKind::Count,
        _ if placeable.contains("NUMBER(") => CodeKind::Number,
        _ => CodeKind::Word,
    }
}
