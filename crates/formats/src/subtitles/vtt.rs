//! WebVTT. The header, notes, style sheets, regions, cue identifiers and cue settings stay.

use std::borrow::Cow;

use tolka_text::CodeKind;

use super::cue::{self, Cue, Dialect, Kind, Token};
use super::{sentence, tags};
use crate::Result;
use crate::pass::Pass;
use crate::splice::{Splice, lines};
use crate::xml::escape_text;

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    if !splice.text().trim_start().starts_with("WEBVTT") {
        return Err(splice.error(0, "a WebVTT file starts with the line WEBVTT"));
    }
    let lines: Vec<_> = lines(splice.text()).collect();
    let (mut cues, mut rest) = (Vec::new(), &lines[..]);
    while let [line, after @ ..] = rest {
        rest = after;
        if let Some(time) = cue::arrow_timing(line) {
            let body;
            (body, rest) = after.split_at(body_length(after));
            let region = line.split_whitespace().find(|setting| setting.starts_with("region:")).unwrap_or_default();
            let tokens = tokenize(cue::joined(body, splice));
            cues.push(Cue { tokens, time: Some(time), track: ["", region], ..Cue::default() });
        } else if line.starts_with(|first: char| first.is_ascii_digit()) && line.contains("-->") {
            return Err(
                splice.error(splice.span_of(line).start, "a cue needs a timing such as 00:01.000 --> 00:04.000")
            );
        } else if line.starts_with("NOTE") {
            pass.report.skip("notes");
        } else if let Some(tag) = line.strip_prefix("Language:").map(str::trim).filter(|_| cues.is_empty()) {
            pass.declare_source(tag);
            splice.replace(splice.span_of(tag), pass.target().tag());
        }
    }
    let dialect = Dialect { decode, escape: escape_text, line_break: Some(splice.newline()) };
    sentence::translate(&cues, &dialect, splice, pass)
}

/// How many of the lines after a timing belong to its cue.
fn body_length(lines: &[&str]) -> usize {
    let is_timing = |index: usize| lines.get(index).is_some_and(|line| cue::arrow_timing(line).is_some());
    // Automatic captions start a cue with a line of one space. Anywhere else, such a line was meant to be blank.
    let ends = |index: usize| {
        let is_blank = lines[index].trim().is_empty() && (index > 0 || lines[index].is_empty() || is_timing(2));
        is_blank || is_timing(index)
    };
    (0..lines.len()).find(|&index| ends(index)).unwrap_or(lines.len())
}

fn tokenize(body: &str) -> Vec<Token<'_>> {
    // A class span without a class only gives a word its own time.
    let mut is_in_bare_span = false;
    cue::tokenize(body, b"<\r\n", |text| {
        let Some(inside) = tags::inside(text) else { return cue::line_end(text) };
        let length = inside.len() + 2;
        let after_text = || text[length..].trim_start_matches(|character| character != '<');
        Some(match inside {
            "rt" if after_text().starts_with("</rt>") => {
                (text.len() - after_text().len() + "</rt>".len(), Kind::Tag(CodeKind::Anchor))
            }
            "c" | "/c" if std::mem::replace(&mut is_in_bare_span, inside == "c") || inside == "c" => {
                (length, Kind::Timing)
            }
            _ => (length, tags::kind(inside)),
        })
    })
}

/// WebVTT has HTML's character references.
fn decode(raw: &str) -> Cow<'_, str> {
    if !raw.contains('&') {
        return raw.into();
    }
    let escaped = raw.replace('<', "&lt;");
    let texts = html5gum::Tokenizer::new(&escaped).flatten().filter_map(|token| match token {
        html5gum::Token::String(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    });
    texts.collect::<String>().into()
}
