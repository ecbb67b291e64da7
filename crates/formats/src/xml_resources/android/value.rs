//! A string as the resource compiler reads it: backslash escapes, double quotes that protect white space,
//! styling tags, and `xliff:g` around what must not be translated.

use std::str::Chars;

use tolka_text::message::{Part, Role};
use tolka_text::{ByteSet, CodeKind};

use crate::inline::Inline;
use crate::splice::Splice;
use crate::xml::{Kind, Node};
use crate::xml_resources::content;

const SYNTAX: ByteSet = ByteSet::of(b"\\\"\t\n\x0C\r");
/// Those that an escape may be needed for, wherever they stand.
const RESERVED: ByteSet = ByteSet::of(b"\\\"'@?").and_controls().and(0x7F..=0xFF);

pub(super) struct Value<'a> {
    node: Node<'a>,
    pub(super) inline: Inline,
    /// A printf argument is inside an `xliff:g`, where the placeholder scan cannot see it.
    pub(super) hides_arguments: bool,
    is_in_quotes: bool,
    has_begun: bool,
    /// White space outside quotes counts as one space, and not at all at either end.
    owes_space: bool,
}

impl<'a> Value<'a> {
    pub(super) fn read(node: Node<'a>) -> Self {
        let inline = Inline::default();
        let mut value =
            Self { node, inline, hides_arguments: false, is_in_quotes: false, has_begun: false, owes_space: false };
        node.children().for_each(|child| value.push_node(child));
        value
    }

    fn push_node(&mut self, node: Node) {
        match node.kind() {
            Kind::Text | Kind::CData => self.push_escaped(&node.text()),
            Kind::Comment | Kind::Instruction => self.push_mark(Role::Alone(CodeKind::Anchor), "comment", node.span()),
            Kind::Entity => self.push_mark(Role::Alone(CodeKind::Word), node.raw(), node.span()),
            Kind::Element if node.local() == "g" => {
                let original = node.text();
                self.hides_arguments |= original.starts_with('%');
                self.push_mark(content::placeholder_role(&original), &original, node.span());
            }
            Kind::Element if node.content().is_empty() => {
                let kind = if node.local() == "br" { CodeKind::Break } else { CodeKind::Anchor };
                self.push_mark(Role::Alone(kind), node.name(), node.span());
            }
            Kind::Element => {
                self.push_mark(Role::Open, node.name(), node.start_tag());
                node.children().for_each(|child| self.push_node(child));
                self.push_mark(Role::Close, "", node.end_tag());
            }
        }
    }

    fn push_mark(&mut self, role: Role, label: &str, span: std::ops::Range<usize>) {
        self.push_text("");
        self.inline.push_mark(role, label.to_owned(), span);
    }

    fn push_text(&mut self, text: &str) {
        if std::mem::take(&mut self.owes_space) {
            self.inline.push_text(" ");
        }
        self.inline.push_text(text);
        self.has_begun = true;
    }

    fn push_escaped(&mut self, mut text: &str) {
        if !SYNTAX.is_in(text) && has_single_spaces(text) {
            return self.push_text(text);
        }
        while let Some(at) = text.bytes().position(|byte| byte == b'\\' || byte == b'"' || byte.is_ascii_whitespace()) {
            if at > 0 {
                self.push_text(&text[..at]);
            }
            let mut rest = text[at + 1..].chars();
            match text.as_bytes()[at] {
                b'\\' => unescape(&mut rest).into_iter().for_each(|c| self.push_text(c.encode_utf8(&mut [0; 4]))),
                b'"' => self.is_in_quotes = !self.is_in_quotes,
                _ if self.is_in_quotes => self.push_text(&text[at..=at]),
                _ => self.owes_space = self.has_begun,
            }
            text = rest.as_str();
        }
        if !text.is_empty() {
            self.push_text(text);
        }
    }

    /// The element's content for a translation, with the source's indents and enclosing quotes.
    pub(super) fn write(&self, parts: &[Part], splice: &Splice) -> String {
        let raw = &splice.text()[self.node.content()];
        let body = raw.trim_ascii();
        let (indent, after) = raw.split_at(raw.len() - raw.trim_ascii_start().len());
        let is_quoted = body.len() > 1 && body.starts_with('"') && body.ends_with('"') && !body.contains('<');
        let xml = content::write_with(self.node.children(), |escape_xml| {
            let mut text = self.inline.write(parts, splice, |text, out| {
                if !RESERVED.is_in(text) && has_single_spaces(text) {
                    return escape_xml(text, out);
                }
                let escaped = escape(&text.replace(splice.newline(), "\n"), is_quoted, out);
                escape_xml(&escaped, out);
            });
            if is_quoted {
                return format!("\"{text}\"");
            }
            if text.ends_with(' ') {
                text.replace_range(text.len() - 1.., "\\u0020");
            }
            text
        });
        [indent, &xml, &after[body.len()..]].concat()
    }
}

/// Whether a text has spaces only between words, one at a time.
fn has_single_spaces(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(' ') && !text.ends_with(' ') && !text.contains("  ")
}

/// Reads what follows a backslash.
fn unescape(rest: &mut Chars) -> Option<char> {
    match rest.next()? {
        'n' => Some('\n'),
        't' => Some('\t'),
        'u' => {
            let text = rest.as_str();
            let unit = |text: &str| u16::from_str_radix(text.get(..4)?, 16).ok();
            let Some(first) = unit(text) else { return Some('u') };
            let second = text[4..].strip_prefix("\\u").and_then(unit);
            let character = char::decode_utf16([first].into_iter().chain(second)).next()?.unwrap_or('\u{FFFD}');
            *rest = text[if character.len_utf16() == 2 { 10 } else { 4 }..].chars();
            Some(character)
        }
        other => Some(other),
    }
}

/// Escapes a text that goes after `before`.
fn escape(text: &str, is_quoted: bool, before: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 8);
    let mut previous = before.chars().next_back();
    for character in text.chars() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\t' => escaped.push_str("\\t"),
            '\\' | '"' | '\'' => escaped.extend(['\\', character]),
            '@' | '?' if previous.is_none() => escaped.extend(['\\', character]),
            ' ' if is_quoted || previous.is_some_and(|previous| previous != ' ') => escaped.push(' '),
            _ if character.is_whitespace() || character.is_control() => {
                escaped.push_str(&format!("\\u{:04X}", u32::from(character)));
            }
            _ => escaped.push(character),
        }
        previous = Some(character);
    }
    escaped
}
