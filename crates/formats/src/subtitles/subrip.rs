//! SubRip and SubViewer: a timing line, then the lines of text. SubRip puts a number before each cue.

use std::ops::Range;

use tolka_text::{CodeKind, has_words};

use super::cue::{self, Cue, Dialect, Kind, WORD_JOINER};
use super::{sentence, tags};
use crate::Result;
use crate::pass::Pass;
use crate::splice::{Splice, lines};

struct Layout {
    timing: fn(&str) -> Option<Range<f64>>,
    example: &'static str,
    is_numbered: bool,
}

pub(super) fn walk_srt(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    walk(
        &Layout { timing: cue::arrow_timing, example: "00:00:01,000 --> 00:00:04,000", is_numbered: true },
        splice,
        pass,
    )
}

pub(super) fn walk_sbv(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    walk(&Layout { timing: comma_timing, example: "0:00:01.000,0:00:04.000", is_numbered: false }, splice, pass)
}

fn comma_timing(line: &str) -> Option<Range<f64>> {
    let (start, end) = line.split_once(',').filter(|(start, _)| start.contains('.'))?;
    Some(cue::seconds(start)?..cue::seconds(end)?)
}

fn walk(layout: &Layout, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let lines: Vec<_> = lines(splice.text()).collect();
    let is_blank = |line: &str| line.trim().is_empty();
    let is_number =
        |line: &str| layout.is_numbered && line.trim().trim_start_matches('\u{FEFF}').parse::<u64>().is_ok();
    let fault = |line: &str| {
        splice.error(splice.span_of(line).start, format_args!("a cue needs a timing such as {}", layout.example))
    };
    let mut timings = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        // Only where a timing is due can a line that looks like one not be text.
        let is_due = || match lines[..index] {
            [.., before, last] => is_blank(last) || (is_number(last) && is_blank(before)),
            [only] => is_blank(only) || is_number(only),
            [] => true,
        };
        match (layout.timing)(line) {
            Some(time) => timings.push((index, time)),
            None if resembles_timing(line) && is_due() => return Err(fault(line)),
            None => {}
        }
    }
    let preamble = &lines[..timings.first().map_or(lines.len(), |(index, _)| *index)];
    match preamble.iter().find(|line| has_words(line)) {
        Some(line) if timings.is_empty() => return Err(fault(line)),
        Some(_) => pass.report.skip("texts before the first cue"),
        None => {}
    }
    let cues = timings.iter().enumerate().map(|(position, (index, time))| {
        let next = timings.get(position + 1).map(|(next, _)| *next);
        // Blank lines do not end a cue: players show the text after one, and some files have none between cues.
        let body = match &lines[index + 1..next.unwrap_or(lines.len())] {
            [body @ .., number] if next.is_some() && is_number(number) => body,
            body => body,
        };
        let tokens = cue::tokenize(cue::joined(body, splice), b"<{[\r\n", markup);
        Cue { tokens, time: Some(time.clone()), ..Cue::default() }
    });
    let dialect = Dialect { decode: |raw| raw.into(), escape, line_break: Some(splice.newline()) };
    sentence::translate(&cues.collect::<Vec<_>>(), &dialect, splice, pass)?;
    cue::mark_as_unicode(splice);
    Ok(())
}

fn resembles_timing(line: &str) -> bool {
    line.starts_with(|first: char| first.is_ascii_digit()) && line.matches(':').count() > 2
}

fn markup(text: &str) -> Option<(usize, Kind<'_>)> {
    if text.starts_with("[br]") {
        return Some(("[br]".len(), Kind::LineBreak));
    }
    // Many files borrow SubStation's `{\an8}` to place a cue.
    if let Some(rest) = text.strip_prefix("{\\") {
        let end = rest.find(['{', '}', '\n', '\r']).filter(|&end| rest[end..].starts_with('}'))?;
        return Some((end + "{\\}".len(), Kind::Tag(CodeKind::Anchor)));
    }
    // Nothing escapes a bracket here, so "a < b or c > d" and "<door slams>" are text.
    let is_tag = |inside: &&str| {
        inside.trim_start_matches('/').starts_with(|first: char| first.is_ascii_alphabetic())
            && (!inside.trim_end_matches([' ', '/']).contains(' ') || inside.contains('=') || inside.starts_with("v "))
    };
    cue::line_end(text)
        .or_else(|| tags::inside(text).filter(is_tag).map(|inside| (inside.len() + 2, tags::kind(inside))))
}

fn escape(line: &str, out: &mut String) {
    if resembles_timing(line) || cue::arrow_timing(line).or_else(|| comma_timing(line)).is_some() {
        out.push(WORD_JOINER);
    }
    let mut done = 0;
    for (at, _) in line.match_indices(['<', '{', '[']).filter(|(at, _)| markup(&line[*at..]).is_some()) {
        out.push_str(&line[done..=at]);
        out.push(WORD_JOINER);
        done = at + 1;
    }
    out.push_str(&line[done..]);
}
