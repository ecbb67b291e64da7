//! gettext's strings: their escapes, and how a file breaks them into lines.

use std::borrow::Cow;

use super::parser::{Field, Message};
use crate::plain::wrap;
use crate::resources::quoted;

const GETTEXT_COLUMNS: usize = 79;
/// With this many wrapped lines, the longest is as long as the file allows.
const ENOUGH_LINES: usize = 20;

pub(super) fn unescape<'a>(pieces: &[&'a str]) -> Cow<'a, str> {
    if let [piece] = pieces
        && !piece.contains('\\')
    {
        return Cow::Borrowed(piece);
    }
    // A numeric escape is one byte of a character.
    let mut bytes = Vec::new();
    for mut rest in pieces.iter().copied() {
        while let Some((plain, escape)) = rest.split_once('\\') {
            let numeric =
                escape.strip_prefix('x').map_or_else(|| quoted::number(escape, 8, 3), |x| quoted::number(x, 16, 2));
            let (byte, after) = match (numeric, escape.chars().next()) {
                (Some((number, after)), _) => (number as u8, after),
                (_, Some(sign @ ('"' | '\\' | '\'' | '?'))) => (sign as u8, &escape[1..]),
                (_, letter) => letter.and_then(quoted::control).map_or((b'\\', escape), |c| (c as u8, &escape[1..])),
            };
            bytes.extend(plain.bytes().chain([byte]));
            rest = after;
        }
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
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
            let Some((last, others)) = field.pieces.split_last() else { continue };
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
        let has_lines = |text: &str| text.split_inclusive('\n').nth(1).is_some();
        let escaped = quoted::escape(text);
        let is_split = has_lines(text) && (source.pieces.len() > 1 || !has_lines(&source.text));
        if !is_split && keyword.len() + wrap::width(&escaped) + 3 <= self.columns {
            return [keyword, " \"", &escaped, "\""].concat();
        }
        text.split_inclusive('\n').fold(format!("{keyword} \"\""), |field, line| field + &self.lines(line))
    }

    /// One line of a text as quoted strings, each after a line break.
    pub(super) fn lines(self, line: &str) -> String {
        let (mut out, mut used) = ([self.newline, "\""].concat(), 0);
        for word in wrap::words(&quoted::escape(line)) {
            if used > 0 && used + wrap::width(word) + 2 > self.columns {
                out.extend(["\"", self.newline, "\""]);
                used = 0;
            }
            used += wrap::width(word);
            out.push_str(word);
        }
        out + "\""
    }
}
