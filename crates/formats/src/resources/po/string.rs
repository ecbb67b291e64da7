//! gettext's strings: their escapes, and how a file breaks them into lines.

use std::borrow::Cow;

use super::parser::{Field, Message};
use crate::plain::wrap;
use crate::resources::quoted;

const GETTEXT_COLUMNS: usize = 79;
/// With this many wrapped lines, the longest is as long as the file allows.
const ENOUGH_LINES: usize = 20;

/// The text that some strings make together.
pub(super) fn unescape<'a>(earlier: &[&'a str], last: &'a str) -> Cow<'a, str> {
    if earlier.is_empty() && memchr::memchr(b'\\', last.as_bytes()).is_none() {
        return Cow::Borrowed(last);
    }
    let pieces = earlier.iter().copied().chain([last]);
    // A numeric escape is one byte of a character.
    let mut bytes = Vec::with_capacity(pieces.clone().map(str::len).sum());
    for mut rest in pieces {
        while let Some((plain, escape)) = rest.split_once('\\') {
            let numeric =
                escape.strip_prefix('x').map_or_else(|| quoted::number(escape, 8, 3), |x| quoted::number(x, 16, 2));
            let (byte, after) = match (numeric, escape.chars().next()) {
                (Some((number, after)), _) => (number as u8, after),
                (_, Some(sign @ ('"' | '\\' | '\'' | '?'))) => (sign as u8, &escape[1..]),
                (_, letter) => letter.and_then(quoted::control).map_or((b'\\', escape), |c| (c as u8, &escape[1..])),
            };
            bytes.extend_from_slice(plain.as_bytes());
            bytes.push(byte);
            rest = after;
        }
        bytes.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()).into()
}

#[derive(Clone, Copy)]
pub(super) struct Wrapping {
    columns: usize,
    newline: &'static str,
}

impl Wrapping {
    pub(super) fn of(messages: &[Message], newline: &'static str) -> Self {
        let (mut wrapped, mut longest_wrapped, mut has_long_line) = (0, 0, false);
        let messages = messages.iter().filter(|message| !message.is_header() && !message.has_flag("no-wrap"));
        for field in messages.flat_map(|message| message.targets.iter().chain([&message.id])) {
            let (others, last) = (&field.earlier_pieces, field.last_piece);
            for piece in others.iter().filter(|piece| piece.trim().contains(' ') && !piece.ends_with("\\n")) {
                (wrapped, longest_wrapped) = (wrapped + 1, longest_wrapped.max(wrap::width(piece) + 2));
            }
            has_long_line |= last.len() > GETTEXT_COLUMNS && wrap::width(last) > GETTEXT_COLUMNS && last.contains(' ');
        }
        let columns = match wrapped {
            0 if has_long_line => usize::MAX,
            ENOUGH_LINES.. => longest_wrapped,
            _ => longest_wrapped.max(GETTEXT_COLUMNS),
        };
        Self { columns, newline }
    }

    pub(super) fn for_message(self, message: &Message) -> Self {
        if message.has_flag("no-wrap") { Self { columns: usize::MAX, ..self } } else { self }
    }

    /// A keyword and its text. Lines end after each `\n`, unless `source` shows that they do not.
    pub(super) fn field(self, keyword: &str, text: &str, source: &Field) -> String {
        let has_lines = |text: &str| memchr::memchr(b'\n', text.as_bytes()).is_some_and(|at| at + 1 < text.len());
        let escaped = quoted::escape(text);
        let is_split = has_lines(text) && (!source.earlier_pieces.is_empty() || !has_lines(&source.text));
        if !is_split && keyword.len() + wrap::width(&escaped) + 3 <= self.columns {
            return [keyword, " \"", &escaped, "\""].concat();
        }
        text.split_inclusive('\n').fold(format!("{keyword} \"\""), |field, line| field + &self.lines(line))
    }

    /// One line of a text as quoted strings, each after a line break.
    pub(super) fn lines(self, line: &str) -> String {
        let (mut out, line_break) = ([self.newline, "\""].concat(), ["\"", self.newline, "\""].concat());
        wrap::continue_lines(&quoted::escape(line), self.columns.saturating_sub(2), &line_break, &mut out);
        out + "\""
    }
}
