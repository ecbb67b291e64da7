//! A cue as every subtitle format hands it over: tokens that are slices of the file, with its time and place.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::CodeKind;

use crate::splice::Splice;

/// Shows as nothing. Within what a player would read as markup, it keeps that text.
pub(super) const WORD_JOINER: char = '\u{2060}';

#[derive(Default)]
pub(super) struct Cue<'a> {
    pub(super) tokens: Vec<Token<'a>>,
    /// In seconds.
    pub(super) time: Option<Range<f64>>,
    /// Its style and its region. A sentence does not go on in another.
    pub(super) track: [&'a str; 2],
    pub(super) speaker: Option<&'a str>,
    /// It is placed in the picture like a sign, so it is a text of its own and keeps its number of lines.
    pub(super) is_sign: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// As it stands in the file.
    pub(super) raw: &'a str,
    pub(super) kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind<'a> {
    Text,
    LineBreak,
    /// Formatting, by the name that pairs its two tags.
    Open(&'a str),
    Close(&'a str),
    /// Any other markup.
    Tag(CodeKind),
    /// What follows is spoken by this person, or by nobody in particular.
    Voice(Option<&'a str>),
    /// When the next syllable or word appears, as in karaoke.
    Timing,
}

impl Token<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.kind == Kind::LineBreak || (self.kind == Kind::Text && self.raw.trim().is_empty())
    }
}

/// How a format spells the text of a cue.
pub(super) struct Dialect<'a> {
    pub(super) decode: fn(&str) -> Cow<str>,
    /// Is given no more than one line at a time.
    pub(super) escape: fn(&str, &mut String),
    /// `None` where players break long lines well by themselves, so that no break is added.
    pub(super) line_break: Option<&'a str>,
}

/// Splits a text at its markup. `markup` is asked at each of the `starts`, and answers with a length.
pub(super) fn tokenize<'a>(
    text: &'a str,
    starts: &[u8],
    mut markup: impl FnMut(&'a str) -> Option<(usize, Kind<'a>)>,
) -> Vec<Token<'a>> {
    let (mut tokens, mut done, mut at) = (Vec::new(), 0, 0);
    while let Some(offset) = text.as_bytes()[at..].iter().position(|byte| starts.contains(byte)) {
        let start = at + offset;
        at = start + 1;
        if let Some((length, kind)) = markup(&text[start..]) {
            tokens.extend((done < start).then(|| Token { raw: &text[done..start], kind: Kind::Text }));
            (done, at) = (start + length, start + length);
            tokens.push(Token { raw: &text[start..done], kind });
        }
    }
    tokens.extend((done < text.len()).then(|| Token { raw: &text[done..], kind: Kind::Text }));
    tokens
}

/// The line end that a text starts with.
pub(super) fn line_end(text: &str) -> Option<(usize, Kind<'_>)> {
    ["\r\n", "\n", "\r"].iter().find(|end| text.starts_with(**end)).map(|end| (end.len(), Kind::LineBreak))
}

/// The stretch of the file from the first of some lines to the last.
pub(super) fn joined<'a>(lines: &[&str], splice: &Splice<'a>) -> &'a str {
    let span =
        lines.first().zip(lines.last()).map(|(first, last)| splice.span_of(first).start..splice.span_of(last).end);
    &splice.text()[span.unwrap_or_default()]
}

/// Reads `1:02:03.4`, `02:03,400` or, with frames that are ignored, `01:02:03:10`.
pub(super) fn seconds(clock: &str) -> Option<f64> {
    let (whole, fraction) = clock.trim().split_once(['.', ',']).unwrap_or((clock.trim(), "0"));
    let number = |digits: &str| digits.parse::<u32>().ok().map(f64::from);
    let whole = whole
        .contains(':')
        .then(|| whole.split(':').take(3))?
        .try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part)?));
    Some(whole? + number(fraction)? / 10_f64.powi(fraction.len() as i32))
}

/// Reads `start --> end`, which may be followed by settings.
pub(super) fn arrow_timing(line: &str) -> Option<Range<f64>> {
    let (start, rest) =
        line.trim_start().starts_with(|first: char| first.is_ascii_digit()).then(|| line.split_once("-->"))??;
    Some(seconds(start)?..seconds(rest.split_whitespace().next()?)?)
}

/// Players take a file without a byte-order mark to be in the encoding that it was in before.
pub(super) fn mark_as_unicode(splice: &mut Splice) {
    if splice.was_legacy() && !splice.is_unchanged() {
        splice.insert(0, "\u{FEFF}");
    }
}
