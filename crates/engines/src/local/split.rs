//! Cuts a segment into the passages that go to the model one by one. What lies between them is copied.

use std::ops::Range;

use tolka_text::{CodeKind, Language, Segment, is_unspaced};

use super::flat::Atom;

/// In letters. Small models start to drop clauses from longer sentences.
const LONGEST_PASSAGE: usize = 300;
/// A shorter passage makes no sense in halves.
const LONGEST_CLAUSE: usize = 60;
/// The sentence splitter's time grows faster than its input, so it gets a long line in parts of this size.
const LONGEST_SPLITTER_INPUT: usize = 4000;
const FULL_STOPS: &str = ".!?…。！？؟۔।";
const ENCLOSURES: [(&str, &str); 6] =
    [("(", ")"), ("[", "]"), ("“„", "”“"), ("«", "»"), ("「『（", "」』）"), ("\"", "\"")];
/// From the strongest to the weakest.
const CLAUSE_ENDS: [&str; 3] = [";；:：", "–—", ",，、،"];

pub(super) fn sentences(atoms: &[Atom], segment: &Segment, language: &Language) -> Vec<Range<usize>> {
    let is_break = |atom: Atom| matches!(atom, Atom::Code(number) if segment.code(number).is_some_and(|code| code.kind == CodeKind::Break));
    let breaks = (0..atoms.len()).filter(|&at| is_break(atoms[at])).flat_map(|at| [at, at + 1]);
    let lines = cut(0..atoms.len(), breaks)
        .into_iter()
        .flat_map(|line| shorten(atoms, line, LONGEST_SPLITTER_INPUT, &[FULL_STOPS]));
    let sentences = lines.flat_map(|line| cut(line.clone(), sentence_starts(atoms, line, language)));
    let passages = sentences.flat_map(|sentence| shorten(atoms, sentence, LONGEST_PASSAGE, &CLAUSE_ENDS));
    passages.filter_map(|passage| trim(atoms, passage)).collect()
}

/// Cuts a passage that failed as a whole in two: between clauses or, if it is long, at any space.
pub(super) fn halves(atoms: &[Atom], passage: Range<usize>) -> Vec<Range<usize>> {
    let is_edge = |&at: &usize| {
        CLAUSE_ENDS.iter().chain(&[FULL_STOPS, "-)"]).any(|ends| follows(atoms, at, ends))
            || (atoms[at].is_one_of("(") && atoms[at - 1].is_space())
    };
    let distance = |at: &usize| at.abs_diff(passage.start + passage.len() / 2);
    let inside = passage.start + 1..passage.end;
    let space =
        || inside.clone().filter(|&at| atoms[at].is_space() && passage.len() > LONGEST_CLAUSE).min_by_key(distance);
    let at = inside.clone().filter(is_edge).min_by_key(distance).or_else(space);
    divide(atoms, passage, at.into_iter())
}

/// Cuts a passage at the given places, which are in order.
pub(super) fn divide(atoms: &[Atom], passage: Range<usize>, places: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    cut(passage, places).into_iter().filter_map(|part| trim(atoms, part)).collect()
}

fn cut(range: Range<usize>, places: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut start = range.start;
    let ends = places.into_iter().chain([range.end]);
    ends.map(|end| std::mem::replace(&mut start, end)..end).filter(|part| !part.is_empty()).collect()
}

/// Whether `at` comes just after one of these signs, and not within a number or a name.
fn follows(atoms: &[Atom], at: usize, signs: &str) -> bool {
    atoms[at - 1].is_one_of(signs) && (atoms[at].is_space() || atoms[at - 1].is(|sign| sign >= '\u{3000}'))
}

fn sentence_starts(atoms: &[Atom], line: Range<usize>, language: &Language) -> Vec<usize> {
    let last_word = line.clone().rfind(|&at| atoms[at].is_substance()).unwrap_or(line.start);
    if !atoms[line.start..last_word].iter().any(|atom| atom.is_one_of(FULL_STOPS)) {
        return Vec::new();
    }
    // The splitter never cuts within quotes or brackets, but a model needs it to, so it sees none.
    let mut text = String::with_capacity(line.len());
    let mut origins = Vec::with_capacity(line.len());
    for at in line.clone() {
        let is_apostrophe = at > line.start && at < last_word && atoms[at - 1].is_letter() && atoms[at + 1].is_letter();
        match atoms[at] {
            Atom::Code(_) => text.push_str("Name"),
            atom if atom.is_one_of("'’") && is_apostrophe => text.push('\''),
            atom if atom.is_one_of("\"'“”„‘’«»()[]「」『』（）") => {}
            Atom::Char(character) => text.push(character),
        }
        origins.resize(text.len(), at);
    }
    let splitter = sentencex::language_factory(language.base());
    let boundaries = splitter.get_sentence_boundaries(&text);
    let stops = boundaries.iter().filter_map(|sentence| {
        let end = sentence.start_byte + sentence.text.trim_end().len();
        // As in `5 p.m. Sunday`.
        let is_abbreviated = matches!(text.as_bytes()[..end], [.., b'.', b'a'..=b'z' | b'A'..=b'Z', b'.']);
        origins
            .get(end.checked_sub(1)?)
            .filter(|_| !is_abbreviated || splitter.next_word_is_sentence_starter(&text[end..]))
    });
    let starts = stops.filter_map(|&stop| {
        let start = (stop + 1..line.end).find(|&at| !atoms[at].is_one_of("\"'”“’»)]」』）"))?;
        let next = atoms[start..line.end].iter().find(|atom| atom.is_substance())?;
        let is_spaced = atoms[start].is_space() || atoms[stop].is(|stop| stop >= '\u{3000}');
        // As in `"Why?" he asked.`
        let runs_on = next.is(char::is_lowercase) && (start > stop + 1 || !atoms[stop].is_one_of(".!?"));
        (is_spaced && !runs_on).then_some(start)
    });
    let mut starts: Vec<usize> = starts.collect();
    starts.dedup();
    starts
}

/// Halves a range until its parts are short enough, at the strongest sign near the middle, or else at a space.
fn shorten(atoms: &[Atom], range: Range<usize>, longest: usize, signs: &[&str]) -> Vec<Range<usize>> {
    let letters = |atom: &Atom| if atom.is_code() || atom.is(is_unspaced) { 3 } else { 1 };
    if atoms[range.clone()].iter().map(letters).sum::<usize>() <= longest {
        return vec![range];
    }
    let (middle, margin) = (range.start + range.len() / 2, range.len() / 5);
    let nearest = |test: &dyn Fn(usize) -> bool| {
        (range.start + margin..range.end - margin).filter(|&at| test(at)).min_by_key(|at| at.abs_diff(middle))
    };
    let at = signs.iter().find_map(|signs| nearest(&|at| follows(atoms, at, signs)));
    let at = at.or_else(|| nearest(&|at| atoms[at].is_space())).unwrap_or(middle);
    [range.start..at, at..range.end].into_iter().flat_map(|half| shorten(atoms, half, longest, signs)).collect()
}

/// Leaves out what a model would only disturb: bullets, labels, enclosing quotes and trailing signs.
/// Gives `None` if no word is left.
fn trim(atoms: &[Atom], mut range: Range<usize>) -> Option<Range<usize>> {
    let is_word = |at: usize| {
        atoms[at].is(|letter| letter.is_alphabetic() && !letter.is_ascii())
            || atoms[at].is_letter()
                && [at.wrapping_sub(1), at + 1].iter().any(|near| range.contains(near) && atoms[*near].is_letter())
    };
    let first = range.clone().find(|&at| is_word(at))?;
    let last = range.clone().rfind(|&at| is_word(at))?;
    loop {
        let passage = &atoms[range.clone()];
        let leading = leading(passage, first - range.start);
        let trailing = trailing(passage, last - range.start);
        if leading + trailing == 0 {
            return Some(range);
        }
        range = range.start + leading..range.end - trailing;
    }
}

/// How many atoms to leave out at the start, of those before the first word.
fn leading(passage: &[Atom], first: usize) -> usize {
    let head = &passage[..first];
    let is_label_end = |&at: &usize| head[at].is_space() && head[at - 1].is_one_of(":-–—)].");
    match head.first() {
        None => 0,
        Some(_) if let Some(at) = (1..head.len()).rfind(is_label_end) => at,
        Some(atom) if atom.is_substance() || atom.is_one_of("¿¡$€£") => 0,
        Some(atom) if atom.is_one_of("#@+-") && !passage[1].is_space() && !passage[1].is_letter() => 0,
        Some(_) => usize::from(!closes_early(passage)),
    }
}

/// Whether the passage starts with a quote or a bracket that is closed before its last word.
fn closes_early(passage: &[Atom]) -> bool {
    let closers = ENCLOSURES.iter().chain(&[("'‘", "'’")]).find(|(openers, _)| passage[0].is_one_of(openers));
    let closer = closers.and_then(|(_, closers)| (1..passage.len()).find(|&at| passage[at].is_one_of(closers)));
    closer.is_some_and(|at| passage[at..].iter().any(|atom| atom.is_substance()))
}

/// How many atoms to leave out at the end, of those after the last word.
fn trailing(passage: &[Atom], last: usize) -> usize {
    let is_note_start = |&at: &usize| {
        let next = passage.get(at + 1);
        let is_label = passage[at].is_one_of(":") && !passage[at - 1].is(|digit| digit.is_ascii_digit());
        is_label || (passage[at].is_space() && next.is_some_and(|next| next.is_one_of("([-–—")))
    };
    if let Some(at) = (last + 1..passage.len()).find(is_note_start) {
        return passage.len() - at;
    }
    let dots = passage.iter().rev().take_while(|atom| atom.is_one_of(".")).count();
    match passage[last + 1..].last() {
        Some(_) if dots > 1 => dots,
        Some(atom) if atom.is_space() || atom.is_one_of("…,;*-–—=>#/|(") => 1,
        Some(_) => usize::from(ends_unopened(passage)),
        None => 0,
    }
}

/// Whether the passage ends with a closing quote or bracket that it did not open.
fn ends_unopened(passage: &[Atom]) -> bool {
    let Some((end, before)) = passage.split_last() else { return false };
    let count = |signs: &str| before.iter().filter(|atom| atom.is_one_of(signs)).count();
    match ENCLOSURES.iter().find(|(_, closers)| end.is_one_of(closers)) {
        Some((openers, closers)) if openers == closers => count(openers) % 2 == 0,
        Some((openers, _)) => count(openers) == 0,
        None => {
            let opens = |pair: &[Atom]| pair[1].is_one_of("'‘") && !pair[0].is_substance();
            end.is_one_of("'’") && !before.windows(2).any(opens) && !passage[0].is_one_of("'‘")
        }
    }
}
