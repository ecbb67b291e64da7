//! SubStation Alpha: the text of `Dialogue` events. Override blocks, drawings and comments stay.

use std::borrow::Cow;

use tolka_text::{CodeKind, has_words};

use super::cue::{self, Cue, Dialect, Kind, Token, WORD_JOINER};
use super::sentence;
use crate::Result;
use crate::pass::Pass;
use crate::splice::{Splice, lines};

const USUAL_FIELDS: &str = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text";

/// Where the fields of an event are. The text is the last.
struct Columns {
    count: usize,
    wanted: [Option<usize>; 4],
}

impl Columns {
    fn new(format: &str) -> Self {
        let position = |names: &[&str]| {
            format.split(',').position(|field| names.iter().any(|name| name.eq_ignore_ascii_case(field.trim())))
        };
        let wanted = [&["Start"][..], &["End"], &["Style"], &["Name", "Actor"]].map(position);
        Self { count: format.split(',').count(), wanted }
    }

    fn read<'a>(&self, event: &'a str, pass: &mut Pass) -> Option<Cue<'a>> {
        let fields: Vec<_> = event.splitn(self.count, ',').collect();
        let text = fields.get(self.count - 1)?;
        let [start, end, style, name] = self.wanted.map(|column| column.map_or("", |column| fields[column].trim()));
        Some(Cue {
            tokens: tokenize(text, pass),
            time: cue::seconds(start).zip(cue::seconds(end)).map(|(start, end)| start..end),
            track: [style, name],
            speaker: Some(name).filter(|name| !name.is_empty()),
            is_sign: text.contains("\\pos(") || text.contains("\\move("),
        })
    }
}

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let (mut cues, mut columns, mut section) = (Vec::new(), Columns::new(USUAL_FIELDS), String::new());
    for line in lines(splice.text()).map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with('[') && line.ends_with(']') {
            section = line.to_lowercase();
        }
        match (&*section, line.split_once(':')) {
            ("", _) if !line.starts_with(';') => {
                return Err(splice.error(splice.span_of(line).start, "the file must start with [Script Info]"));
            }
            ("[script info]", Some(("Language", tag))) if !tag.is_empty() => {
                pass.declare_source(tag);
                splice.replace(splice.span_of(tag.trim()), pass.target().tag());
            }
            ("[events]", Some(("Format", format))) => columns = Columns::new(format),
            ("[events]", Some(("Comment", _))) => pass.report.skip("comments"),
            (_, Some(("Dialogue", event))) => cues.push(columns.read(event, pass).ok_or_else(|| {
                splice.error(splice.span_of(line).start, format_args!("an event needs {} fields", columns.count))
            })?),
            _ => {}
        }
    }
    sentence::translate(&cues, &Dialect { decode, escape, line_break: None }, splice, pass)?;
    cue::mark_as_unicode(splice);
    Ok(())
}

fn tokenize<'a>(text: &'a str, pass: &mut Pass) -> Vec<Token<'a>> {
    let after_last_block = text.len() - text.rfind('}').unwrap_or(0);
    let mut tokens = cue::tokenize(text, b"{\\", |rest| match rest.as_bytes() {
        [b'\\', b'N' | b'n', ..] => Some((2, Kind::LineBreak)),
        [b'{', ..] if rest.len() > after_last_block => rest.find('}').map(|end| (end + 1, block_kind(&rest[1..end]))),
        _ => None,
    });
    // After `\p1`, what looks like text is the outline of a shape.
    let mut is_drawing = false;
    for token in &mut tokens {
        if token.kind == Kind::Text && is_drawing {
            token.kind = Kind::Tag(CodeKind::Anchor);
        } else if token.kind != Kind::Text && token.raw.starts_with('{') {
            let scales = token.raw.split("\\p").skip(1).filter_map(|rest| rest.chars().next()?.to_digit(10));
            is_drawing = scales.last().map_or(is_drawing, |scale| scale > 0);
            if !token.raw.contains('\\') && has_words(token.raw) {
                pass.report.skip("comments");
            }
        }
    }
    tokens
}

fn block_kind(overrides: &str) -> Kind<'_> {
    match overrides.as_bytes() {
        [b'\\', b'i' | b'b' | b'u' | b's', b'1'] => Kind::Open(&overrides[1..2]),
        [b'\\', b'i' | b'b' | b'u' | b's', b'0'] | [b'\\', b'i' | b'b' | b'u' | b's'] => Kind::Close(&overrides[1..2]),
        _ if overrides.contains("\\k") || overrides.contains("\\K") => Kind::Timing,
        _ => Kind::Tag(CodeKind::Anchor),
    }
}

fn decode(raw: &str) -> Cow<'_, str> {
    if raw.contains("\\h") { raw.replace("\\h", "\u{A0}").into() } else { raw.into() }
}

fn escape(text: &str, out: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            // Renderers agree on no escape for braces.
            '{' => out.push('｛'),
            '}' => out.push('｝'),
            '\u{A0}' => out.push_str("\\h"),
            '\\' if characters.peek().is_none_or(|next| "Nnh".contains(*next)) => out.extend(['\\', WORD_JOINER]),
            _ => out.push(character),
        }
    }
}
