//! Joins the passages of a sentence that spans cues, offers them as one text, and gives each its share back.

use tolka_text::message::Role;

use super::cue::{Cue, Dialect, Kind};
use super::passage::{self, Passage};
use super::share::{Markup, Translation};
use super::wording;
use crate::Result;
use crate::inline::Inline;
use crate::pass::Pass;
use crate::plain::wrap;
use crate::splice::Splice;
use crate::unit::Unit;

/// In seconds. Words must not move to the other side of a longer silence.
const LONGEST_PAUSE: f64 = 2.0;
/// Pauses that differ by less, in seconds, are the same to the ear.
const PAUSE_STEP: f64 = 0.25;
const MOST_CUES_IN_SENTENCE: usize = 8;
/// Where no end of a sentence is in sight, a segment has at most so many cues, and so many columns of text.
const MOST_CUES_IN_STRETCH: usize = 4;
const WIDEST_STRETCH: usize = 220;
const DOTS: [char; 2] = ['.', '…'];

pub(super) fn translate(cues: &[Cue], dialect: &Dialect, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let mut passages = Vec::with_capacity(cues.len());
    cues.iter().zip(1..).for_each(|(cue, number)| passage::divide(cue, number, &mut passages));
    for mut chain in passages.chunk_by_mut(continues) {
        while !chain.is_empty() {
            let sentence;
            (sentence, chain) = chain.split_at_mut(first_length(chain));
            drop_linking_dots(sentence);
            translate_sentence(sentence, dialect, splice, pass)?;
        }
    }
    Ok(())
}

fn pause(passage: &Passage, next: &Passage) -> Option<f64> {
    let (time, next_time) = (passage.cue.time.as_ref()?, next.cue.time.as_ref()?);
    // Cues that start together are two people speaking. Those that only overlap are rolling captions.
    (next_time.start > time.start).then_some(next_time.start - time.end)
}

fn continues(passage: &Passage, next: &Passage) -> bool {
    // A tag within the words acts until the end of its cue, or holds a time within it.
    let is_movable = |passage: &Passage| {
        !passage.cue.is_sign && !passage.tokens.iter().any(|token| matches!(token.kind, Kind::Tag(_) | Kind::Timing))
    };
    next.number == passage.number + 1
        && pause(passage, next).is_some_and(|pause| pause <= LONGEST_PAUSE)
        && (passage.cue.track, &passage.look) == (next.cue.track, &next.look)
        && (next.speaker.is_none() || next.speaker == passage.speaker)
        && wording::runs_into(&passage.text, &next.text)
        // Captions that build up repeat what is already on the screen.
        && !next.text.starts_with(&passage.text)
        && is_movable(passage)
        && is_movable(next)
}

/// How many passages of a chain go into its first segment.
fn first_length(chain: &[Passage]) -> usize {
    let is_punctuated = chain.last().is_some_and(|last| wording::ends_sentence(&last.text));
    if is_punctuated && chain.len() <= MOST_CUES_IN_SENTENCE {
        return chain.len();
    }
    let mut width = 0;
    let fitting = chain.iter().take(MOST_CUES_IN_STRETCH).take_while(|passage| {
        width += wrap::width(&passage.text);
        width <= WIDEST_STRETCH
    });
    let most = fitting.count().max(1);
    // Without punctuation, as in lyrics, a capital is the only sign of a new sentence.
    let starts_anew = |&at: &usize| {
        chain.get(at).is_none_or(|next| {
            !is_punctuated && wording::is_capitalized(&next.text) && !wording::ends_clause(&chain[at - 1].text)
        })
    };
    let strength = |&at: &usize| {
        let pause = pause(&chain[at - 1], &chain[at]).unwrap_or_default().max(0.0);
        (wording::ends_clause(&chain[at - 1].text), (pause / PAUSE_STEP) as u32)
    };
    (1..=most).find(starts_anew).or_else(|| (most.min(2)..=most).max_by_key(strength)).unwrap_or(1)
}

/// Dots that end one cue and start the next are no part of the sentence, and stay where they are.
fn drop_linking_dots(sentence: &mut [Passage]) {
    for at in 1..sentence.len() {
        if sentence[at - 1].text.ends_with(DOTS) && sentence[at].text.starts_with(DOTS) {
            passage::trim(&mut sentence[at - 1].tokens, |text| text, |text| text.trim_end_matches(DOTS));
            passage::trim(&mut sentence[at].tokens, |text| text.trim_start_matches(DOTS), |text| text);
        }
    }
}

fn translate_sentence(sentence: &[Passage], dialect: &Dialect, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let (inline, timings) = read(sentence, dialect);
    let location = match (sentence[0].number, sentence.len()) {
        (first, 1) => format!("cue {first}"),
        (first, count) => format!("cues {first}-{}", first + count - 1),
    };
    let Some(translated) = pass.inline(&Unit { speaker: sentence[0].speaker, ..Unit::prose(&location) }, &inline)?
    else {
        return Ok(());
    };
    let mut translation = Translation::new(&translated.value, &inline);
    translation.place_timings(&timings, inline.text().len());
    for (passage, share) in sentence.iter().zip(translation.shares(sentence)) {
        let (first, last) = (passage.tokens[0], passage.tokens[passage.tokens.len() - 1]);
        let span = splice.span_of(first.raw).start..splice.span_of(last.raw).end;
        let text = translation.write(share, passage, dialect);
        let has_linking_dots = splice.text()[span.end..].starts_with(DOTS);
        splice.replace(span, if has_linking_dots { text.trim_end_matches(',') } else { &text });
    }
    Ok(())
}

/// The sentence on one line, and apart from it the timing tags, which would cut its words into syllables.
fn read<'a>(sentence: &[Passage<'a>], dialect: &Dialect) -> (Inline<Markup<'a>>, Vec<(usize, &'a str)>) {
    let (mut inline, mut timings) = (Inline::default(), Vec::new());
    for (index, passage) in sentence.iter().enumerate() {
        push_break(&mut inline);
        for (at, token) in passage.tokens.iter().enumerate() {
            let role = match token.kind {
                Kind::Open(_) => Role::Open,
                Kind::Close(_) => Role::Close,
                Kind::Tag(kind) => Role::InOrder(kind),
                Kind::Text => {
                    // Some editors pad each line with a no-break space.
                    let ends_line = passage.tokens.get(at + 1).is_some_and(|next| next.kind == Kind::LineBreak);
                    let raw = if ends_line { token.raw.trim_end() } else { token.raw };
                    push_words(&(dialect.decode)(raw), &mut inline);
                    continue;
                }
                Kind::Timing => {
                    timings.push((inline.text().len(), token.raw));
                    continue;
                }
                Kind::LineBreak | Kind::Voice(_) => {
                    push_break(&mut inline);
                    continue;
                }
            };
            inline.push_mark(role, token.raw.to_owned(), Markup { raw: token.raw, role, passage: index });
        }
    }
    (inline, timings)
}

fn push_words(text: &str, inline: &mut Inline<Markup>) {
    for (index, word) in text.split(|character: char| character.is_ascii_whitespace()).enumerate() {
        if index > 0 && !inline.text().ends_with(' ') {
            inline.push_text(" ");
        }
        inline.push_text(word);
    }
}

/// Chinese and Japanese lines break without a space.
fn push_break(inline: &mut Inline<Markup>) {
    let last = inline.text().chars().next_back();
    if last.is_some_and(|last| last != ' ' && wrap::width(last.encode_utf8(&mut [0; 4])) == 1) {
        inline.push_text(" ");
    }
}
