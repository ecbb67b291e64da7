//! Divides a cue where another speaker or a new sentence starts a line. Only the words of a passage are ever
//! replaced, so the dashes, tags and line breaks around them stay where they are.

use std::ops::Range;

use super::cue::{Cue, Kind, Token};
use super::wording;
use crate::plain::wrap;

pub(super) struct Passage<'a> {
    pub(super) cue: &'a Cue<'a>,
    /// The cue's, from 1.
    pub(super) number: usize,
    pub(super) speaker: Option<&'a str>,
    /// From its first word to its last. Those that open and close are properly nested.
    pub(super) tokens: Vec<Token<'a>>,
    /// On one line, without markup and not decoded.
    pub(super) text: String,
    /// The tags before its first word, which set the formatting of all of it.
    pub(super) look: String,
    pub(super) line_count: usize,
    pub(super) widest_line: usize,
    pub(super) fills_cue: bool,
}

/// Consecutive lines of a cue.
struct Lines<'a> {
    tokens: Range<usize>,
    speaker: Option<&'a str>,
    text: String,
    count: usize,
    widest: usize,
}

pub(super) fn divide<'a>(cue: &'a Cue<'a>, number: usize, passages: &mut Vec<Passage<'a>>) {
    let groups = group_lines(cue);
    let fills_cue = groups.len() == 1;
    let mut previous_look = String::new();
    for Lines { tokens, speaker, text, count: line_count, widest: widest_line } in groups {
        let mut tokens = fuse_pairs(&cue.tokens[tokens]);
        let partners = find_partners(&tokens);
        let Some(body) = body(&tokens, &partners) else { continue };
        let is_tag = |token: &&Token| matches!(token.kind, Kind::Open(_) | Kind::Tag(_));
        let mut look: String = tokens[..body.start].iter().filter(is_tag).map(|token| token.raw).collect();
        for (token, partner) in tokens.iter_mut().zip(partners) {
            if partner.is_none() && matches!(token.kind, Kind::Close(_)) && look.is_empty() {
                look = std::mem::take(&mut previous_look);
            }
            if partner.is_none() && matches!(token.kind, Kind::Open(_) | Kind::Close(_)) {
                token.kind = Kind::Tag(tolka_text::CodeKind::Anchor);
            }
        }
        previous_look.clone_from(&look);
        tokens.truncate(body.end);
        tokens.drain(..body.start);
        trim(&mut tokens, wording::without_lead, wording::without_trail);
        passages.push(Passage { cue, number, speaker, tokens, text, look, line_count, widest_line, fills_cue });
    }
}

/// Shortens the text at the two ends of some tokens.
pub(super) fn trim(tokens: &mut [Token], start: fn(&str) -> &str, end: fn(&str) -> &str) {
    if let Some(first) = tokens.first_mut().filter(|token| token.kind == Kind::Text) {
        first.raw = start(first.raw);
    }
    if let Some(last) = tokens.last_mut().filter(|token| token.kind == Kind::Text) {
        last.raw = end(last.raw);
    }
}

fn group_lines<'a>(cue: &Cue<'a>) -> Vec<Lines<'a>> {
    let mut groups: Vec<Lines> = Vec::new();
    let (mut start, mut speaker, mut may_continue) = (0, cue.speaker, false);
    for line in cue.tokens.split(|token| matches!(token.kind, Kind::LineBreak | Kind::Voice(_))) {
        let raw: String = line.iter().filter(|token| token.kind == Kind::Text).map(|token| token.raw).collect();
        let (text, end) = (raw.trim(), start + line.len());
        let widest = wrap::width(text);
        match groups.last_mut().filter(|group| may_continue && wording::runs_into(&group.text, text)) {
            Some(group) => {
                wrap::join_line(&mut group.text, text);
                (group.tokens.end, group.count, group.widest) = (end, group.count + 1, group.widest.max(widest));
            }
            None if text.is_empty() => {}
            None => groups.push(Lines { tokens: start..end, speaker, text: text.to_owned(), count: 1, widest }),
        }
        may_continue = !text.is_empty();
        if let Some(Kind::Voice(voice)) = cue.tokens.get(end).map(|token| token.kind) {
            (speaker, may_continue) = (voice, false);
        }
        start = end + 1;
    }
    groups
}

/// Formatting that is closed at the end of a line and opened again on the next is one pair.
fn fuse_pairs<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut fused: Vec<Option<Token>> = Vec::with_capacity(tokens.len());
    // The tags that are open, and those closed since the last word, each with where it was closed.
    let (mut open, mut closed, mut has_break) = (Vec::new(), Vec::<(usize, &str)>::new(), false);
    for &token in tokens {
        match token.kind {
            Kind::Open(_) => {
                open.push(token.raw);
                // SubStation's overrides are switches, which an event keeps as they are.
                let reopens = |(_, opener): &mut (usize, &str)| *opener == token.raw && opener.starts_with('<');
                if let Some((at, _)) = closed.pop_if(reopens).filter(|_| has_break) {
                    fused[at] = None;
                    continue;
                }
                closed.clear();
            }
            Kind::Close(_) => closed.extend(open.pop().map(|opener| (fused.len(), opener))),
            _ if token.is_blank() => has_break |= token.kind == Kind::LineBreak,
            _ => (closed, has_break) = (Vec::new(), false),
        }
        fused.push(Some(token));
    }
    fused.into_iter().flatten().collect()
}

fn find_partners(tokens: &[Token]) -> Vec<Option<usize>> {
    let (mut partners, mut open) = (vec![None; tokens.len()], Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open(name) => open.push((index, name)),
            Kind::Close(name) => {
                if let Some((opener, _)) = open.pop_if(|(_, open_name)| open_name.eq_ignore_ascii_case(name)) {
                    (partners[opener], partners[index]) = (Some(index), Some(opener));
                }
            }
            _ => {}
        }
    }
    partners
}

/// The tokens from the first word to the last, with both ends of any pair that has one end among them.
fn body(tokens: &[Token], partners: &[Option<usize>]) -> Option<Range<usize>> {
    let is_spoken = |token: &Token| {
        token.kind == Kind::Text && !wording::without_trail(wording::without_lead(token.raw)).is_empty()
    };
    let (first, last) = (tokens.iter().position(is_spoken)?, tokens.iter().rposition(is_spoken)?);
    let ends = partners[first..=last].iter().flatten();
    Some(ends.fold(first..last + 1, |body, &end| body.start.min(end)..body.end.max(end + 1)))
}
