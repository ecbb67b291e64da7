//! Shares a translation out between the cues of its sentence, and breaks each share into lines.

use std::ops::{Range, RangeInclusive};

use tolka_text::CodeKind;
use tolka_text::message::{Part, Role};

use super::cue::{Dialect, Kind};
use super::passage::Passage;
use super::wording;
use crate::inline::Inline;
use crate::plain::wrap;

/// The columns of a subtitle line in most style guides, and of a television caption.
const USUAL_WIDTH: usize = 42;
const NARROWEST_WIDTH: usize = 32;
/// A longer line shows that the file leaves breaking to the player.
const WIDEST_BROKEN_LINE: usize = 50;
/// How many words to either side of the even cut are tried.
const REACH: usize = 6;
/// How many columns from the even cut it is worth going to cut after punctuation, or not after a short word.
const SENTENCE_END_WORTH: isize = 12;
const CLAUSE_END_WORTH: isize = 8;
const SHORT_WORD_COST: isize = 3;

#[derive(Clone, Copy)]
pub(super) struct Markup<'a> {
    pub(super) raw: &'a str,
    pub(super) role: Role,
    /// Which of the sentence's passages it came from.
    pub(super) passage: usize,
}

/// A translation on one line, with its markup at offsets.
pub(super) struct Translation<'a> {
    text: String,
    marks: Vec<(usize, Markup<'a>)>,
}

impl<'a> Translation<'a> {
    pub(super) fn new(parts: &[Part], source: &Inline<Markup<'a>>) -> Self {
        let (mut text, mut marks) = (String::new(), Vec::<(usize, Markup)>::new());
        for part in parts {
            match part {
                Part::Mark(mark) => marks.push((text.len(), *source.payload(*mark))),
                Part::Text(words) | Part::Kept(words) => {
                    for (index, word) in words.split([' ', '\t', '\n', '\r', '\u{2028}', '\u{2029}']).enumerate() {
                        let needs_space = index > 0 && !text.is_empty() && !text.ends_with(' ');
                        text.extend([if needs_space { " " } else { "" }, word]);
                    }
                }
            }
        }
        text.truncate(text.trim_end_matches(' ').len());
        // Formatting hugs its words, so that a cut at a space leaves no empty pair behind.
        let mut floor = 0;
        for (at, markup) in &mut marks {
            let (before, after) = text.split_at((*at).min(text.len()));
            floor = floor.max(match markup.role {
                Role::Open => text.len() - after.trim_start_matches(' ').len(),
                Role::Close => before.trim_end_matches(' ').len(),
                _ => before.len(),
            });
            *at = floor;
        }
        Self { text, marks }
    }

    /// Puts each timing tag before the word that is as far into the translation as the tag was into its source.
    pub(super) fn place_timings(&mut self, timings: &[(usize, &'a str)], source_length: usize) {
        if timings.is_empty() {
            return;
        }
        let mut edges: Vec<_> = places(&self.text).iter().map(|place| place.at).collect();
        edges.push(self.text.len());
        for &(at, raw) in timings {
            let even = (at as f64 / source_length as f64 * self.text.len() as f64) as usize;
            let after = edges.partition_point(|&edge| edge < even).min(edges.len() - 1);
            let nearest = [after.saturating_sub(1), after].into_iter().min_by_key(|&edge| edges[edge].abs_diff(even));
            let markup = Markup { raw, role: Role::Alone(CodeKind::Anchor), passage: 0 };
            self.marks.push((edges[nearest.unwrap_or(after)], markup));
        }
        self.marks.sort_by_key(|(at, _)| *at);
    }

    /// The stretch of the text for each passage, in proportion to their sources.
    pub(super) fn shares(&self, sentence: &[Passage]) -> Vec<Range<usize>> {
        let weights: Vec<_> = sentence.iter().map(|passage| wrap::width(&passage.text)).collect();
        // Formatted words are known to be the ones spoken in their cue, so they stay in it if they can.
        let keeping_marks = |next: usize| {
            let earlier = self.marks.iter().filter(|(_, markup)| markup.passage < next).map(|(at, _)| *at).max();
            let later = self.marks.iter().filter(|(_, markup)| markup.passage >= next).map(|(at, _)| *at).min();
            earlier.unwrap_or(0)..=later.unwrap_or(usize::MAX)
        };
        let places = if weights.len() > 1 { places(&self.text) } else { Vec::new() };
        cut(&self.text, &places, &weights, keeping_marks)
    }

    /// One share in the file's syntax, with the formatting that reaches into it opened and closed again.
    pub(super) fn write(&self, share: Range<usize>, passage: &Passage, dialect: &Dialect) -> String {
        let own_break = passage.tokens.iter().rfind(|token| token.kind == Kind::LineBreak).map(|token| token.raw);
        let line_break = own_break.or(dialect.line_break).unwrap_or(" ");
        let text = &self.text[share.clone()];
        let count = line_count(wrap::width(text), passage, dialect);
        let places = if count > 1 { places(text) } else { Vec::new() };
        let lines = cut(text, &places, &vec![1; count.min(places.len()).max(1)], |_| 0..=usize::MAX);
        let first = self.marks_before(share.start);
        let mut out: String = self.open_pairs(first).iter().map(|(opener, _)| *opener).collect();
        let mut next = first;
        for (index, line) in lines.into_iter().enumerate() {
            out.push_str(if index > 0 { line_break } else { "" });
            let (mut at, end) = (share.start + line.start, share.start + line.end);
            let words_end = at + self.text[at..end].trim_end_matches(' ').len();
            let last = self.marks_before(end).max(next);
            for (mark_at, markup) in &self.marks[next..last] {
                let to = (*mark_at).clamp(at, words_end);
                (dialect.escape)(&self.text[at..to], &mut out);
                out.push_str(markup.raw);
                at = to;
            }
            (dialect.escape)(&self.text[at..words_end], &mut out);
            next = last;
        }
        out.extend(self.open_pairs(next).iter().rev().map(|(_, closer)| *closer));
        out
    }

    /// How many marks belong before a cut. Of those right at it, the ones that close do.
    fn marks_before(&self, cut: usize) -> usize {
        if cut == self.text.len() {
            return self.marks.len();
        }
        let before = self.marks.partition_point(|(at, _)| *at < cut);
        before + self.marks[before..].iter().take_while(|(at, markup)| *at == cut && markup.role == Role::Close).count()
    }

    /// The two tags of each pair that is open after so many marks, the outermost first.
    fn open_pairs(&self, count: usize) -> Vec<(&'a str, &'a str)> {
        let (mut open, mut pairs) = (Vec::new(), Vec::new());
        for (index, (_, markup)) in self.marks.iter().enumerate() {
            if markup.role == Role::Open {
                open.push((index, markup.raw));
            } else if let Some((start, opener)) = open.pop_if(|_| markup.role == Role::Close) {
                pairs.extend((start < count && count <= index).then_some((opener, markup.raw)));
            }
        }
        pairs.reverse();
        pairs
    }
}

/// As few lines as the text needs, and no more than the source has, except that a lone line may become two.
fn line_count(width: usize, passage: &Passage, dialect: &Dialect) -> usize {
    match passage.line_count {
        count if passage.cue.is_sign => count,
        1 => {
            let may_break =
                passage.fills_cue && dialect.line_break.is_some() && passage.widest_line <= WIDEST_BROKEN_LINE;
            1 + usize::from(may_break && width > USUAL_WIDTH.max(passage.widest_line))
        }
        count => width.div_ceil(passage.widest_line.max(NARROWEST_WIDTH)).clamp(1, count),
    }
}

/// Where a line or a cue may start.
struct Place {
    at: usize,
    column: usize,
    /// How good a place it is, in columns.
    worth: isize,
}

fn places(text: &str) -> Vec<Place> {
    let is_opening = |word: &str| word.trim_end().chars().all(|character| "«„“¿¡(".contains(character));
    let (mut places, mut at, mut column, mut previous) = (Vec::new(), 0, 0, "");
    for word in wrap::words(text) {
        // A dash or a name with a colon would read as another speaker, and French sets its punctuation apart.
        let may_start =
            || (word.contains(char::is_alphanumeric) || is_opening(word)) && !wording::starts_turn(&text[at..]);
        if at == 0 || (!is_opening(previous) && may_start()) {
            let worth = match previous {
                _ if wording::ends_sentence(previous) => SENTENCE_END_WORTH,
                _ if wording::ends_clause(previous) => CLAUSE_END_WORTH,
                _ if previous.ends_with(' ') && previous.chars().nth(4).is_none() => -SHORT_WORD_COST,
                _ => 0,
            };
            places.push(Place { at, column, worth });
        }
        (at, column, previous) = (at + word.len(), column + wrap::width(word), word);
    }
    places
}

/// Cuts a text into one stretch for each weight. `preferred` gives the offsets at which a stretch had better start.
/// With fewer words than stretches, a word stays on the screen for several.
fn cut(
    text: &str,
    places: &[Place],
    weights: &[usize],
    preferred: impl Fn(usize) -> RangeInclusive<usize>,
) -> Vec<Range<usize>> {
    let count = weights.len();
    let offset = |place: usize| places.get(place).map_or(text.len(), |place| place.at);
    if places.is_empty() {
        return vec![0..text.len(); count];
    }
    if places.len() < count {
        return (0..count)
            .map(|index| index * places.len() / count)
            .map(|word| offset(word)..offset(word + 1))
            .collect();
    }
    let columns_per_weight = wrap::width(text) as f64 / weights.iter().sum::<usize>() as f64;
    let (mut stretches, mut start, mut weight) = (Vec::with_capacity(count), 0, 0);
    for next in 1..count {
        weight += weights[next - 1];
        let even = (weight as f64 * columns_per_weight) as usize;
        // Each stretch needs a word.
        let (mut first, mut last) = (start + 1, places.len() - (count - next));
        let wish = preferred(next);
        let wished_first = places.partition_point(|place| place.at < *wish.start()).max(first);
        let wished_end = places.partition_point(|place| place.at <= *wish.end()).min(last + 1);
        if wished_first < wished_end {
            (first, last) = (wished_first, wished_end - 1);
        }
        let middle = places.partition_point(|place| place.column < even).clamp(first, last);
        let cost = |&place: &usize| places[place].column.abs_diff(even) as isize - places[place].worth;
        let end =
            (middle.saturating_sub(REACH).max(first)..=last.min(middle + REACH)).min_by_key(cost).unwrap_or(middle);
        stretches.push(offset(start)..offset(end));
        start = end;
    }
    stretches.push(offset(start)..text.len());
    stretches
}
