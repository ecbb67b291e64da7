//! Makes a label look like the sentences that a model was trained on, and its translation like a label again.

use tolka_text::{Issue, IssueCode, Language, is_unspaced};

use super::flat::{Atom, folded};
use super::mask::Written;

const ENDINGS: &str = ".。।!！?？؟:：,;";
/// Up to this many letters, a word in capitals is taken for an abbreviation.
const LONGEST_ABBREVIATION: usize = 4;
/// A passage of more words is a sentence, which the general checks cover.
const LONGEST_LABEL: usize = 6;
const FEWEST_ECHOED_WORDS: usize = 3;
const REFRAIN_WORDS: usize = 3;
const REFRAIN_REPEATS: usize = 3;

pub(super) fn is_label(passage: &[Atom]) -> bool {
    words(passage).nth(LONGEST_LABEL).is_none()
}

/// The passage as the model should read it. Each atom keeps its place. Later rounds vary it, to get another answer.
pub(super) fn prepare(passage: &[Atom], round: usize) -> Vec<Atom> {
    let mut atoms = passage.to_vec();
    if is_shouted(passage) {
        atoms.iter_mut().skip(1).for_each(|atom| *atom = recased(*atom, char::to_lowercase));
    }
    if round == 3 {
        atoms[0] = recased(atoms[0], char::to_uppercase);
    }
    // A full stop makes a label read as an order ("Zeigen Sie … an"), but helps a longer text.
    let wants_stop = is_label(passage) == (round == 2);
    if wants_stop && ending(passage).is_none() {
        atoms.push(Atom::Char('.'));
    }
    atoms
}

/// Gives a translation the passage's capitals and ending.
pub(super) fn finish(passage: &[Atom], written: &mut Vec<Written>, language: &Language) {
    if passage[0].is_substance() {
        let stray = written.iter().take_while(|written| written.atom.is_one_of("-–•*.,:; ")).count();
        written.drain(..stray);
    }
    close_gaps(passage, written);
    match_ending(passage, written);
    if is_shouted(passage) {
        let capitals = written.iter().flat_map(|&written| match written.atom {
            Atom::Char(small) => Vec::from_iter(small.to_uppercase().map(|capital| written.with(capital))),
            Atom::Code(_) => vec![written],
        });
        *written = capitals.collect();
    } else if let Some(first) = written.first_mut().filter(|_| passage[0].is(char::is_uppercase)) {
        first.atom = recased(first.atom, char::to_uppercase);
    }
    if language.base() == "de" && matches!(language.region(), Some("CH" | "LI")) {
        let spell =
            |&written: &Written| if written.atom.is_one_of("ß") { vec![written.with('s'); 2] } else { vec![written] };
        *written = written.iter().flat_map(spell).collect();
    }
}

/// Removes a space before a comma or a full stop, unless the passage has such a one, as in `a .zip file`.
fn close_gaps(passage: &[Atom], written: &mut Vec<Written>) {
    let is_gap = |one: Atom, next: Atom| one.is_space() && next.is_one_of(".,");
    if !passage.windows(2).any(|pair| is_gap(pair[0], pair[1])) {
        written.dedup_by(|next, kept| {
            let closes = is_gap(kept.atom, next.atom);
            if closes {
                *kept = *next;
            }
            closes
        });
    }
}

/// The sign that ends a passage, inside any closing quotes.
fn ending(passage: &[Atom]) -> Option<Atom> {
    passage.iter().copied().rfind(|atom| !atom.is_one_of("\"'”“’»)]」』）")).filter(|atom| atom.is_one_of(ENDINGS))
}

fn match_ending(passage: &[Atom], written: &mut Vec<Written>) {
    let Some(end) = ending(passage) else {
        while written.pop_if(|last| last.atom.is_one_of(ENDINGS) || last.atom.is_space()).is_some() {}
        return;
    };
    match written.last_mut() {
        Some(last) if end.is_one_of("!?") && last.atom.is_one_of(".") => last.atom = end,
        Some(last) if end.is_one_of(".!?") && last.atom.is_substance() => {
            written.push(Written { atom: end, origin: usize::MAX });
        }
        _ => {}
    }
}

/// Finds a translation that keeps returning to one phrase, which is how a model fills a sentence that it has lost.
pub(super) fn check_refrain(passage: &[Atom], translation: &[Atom]) -> Result<(), Issue> {
    let most_repeats = |atoms: &[Atom], length: usize| {
        let words = Vec::from_iter(words(atoms).map(folded));
        let mut phrases = Vec::from_iter(words.windows(length));
        phrases.sort_unstable();
        phrases.chunk_by(|one, other| one == other).map(<[_]>::len).max().unwrap_or_default()
    };
    // One word of the source may need several in the translation, so no word of it may recur as often.
    let repeats = most_repeats(translation, REFRAIN_WORDS);
    if repeats >= REFRAIN_REPEATS && most_repeats(passage, 1) < repeats && !passage[0].is(is_unspaced) {
        return Err(Issue::new(IssueCode::Runaway, "the translation keeps repeating a phrase"));
    }
    Ok(())
}

/// Finds a sentence that came back with a word or two changed, and the rest in the source language.
pub(super) fn check_echo(passage: &[Atom], translation: &[Atom]) -> Result<(), Issue> {
    let split = |atoms| <[Atom]>::split(atoms, |atom| !atom.is_letter());
    let plain = Vec::from_iter(split(passage).filter(|word| word.len() > 2 && word[0].is(char::is_lowercase)));
    let copied = split(translation).filter(|word| plain.contains(word)).count();
    if plain.len() >= FEWEST_ECHOED_WORDS && 4 * copied >= 3 * plain.len() {
        return Err(Issue::new(IssueCode::NoTranslation, "the model left the text untranslated"));
    }
    Ok(())
}

/// Finds what is wrong with the translation of a few words: the general checks allow these far more room.
pub(super) fn check_label(passage: &[Atom], atoms: &[Atom]) -> Result<(), Issue> {
    if !is_label(passage) || passage.iter().any(|atom| atom.is(is_unspaced)) {
        return Ok(());
    }
    let [source, target] = [passage, atoms].map(|atoms| Vec::from_iter(words(atoms).map(folded)));
    let repeats = |words: &[String]| {
        (1..words.len())
            .any(|at| words[at] == words[at - 1] || (words[at].len() > 4 && words[..at].contains(&words[at])))
    };
    // Such as `(EN)`, from the parliamentary records that models are trained on.
    if atoms.first().is_some_and(|first| first.is_one_of("(")) && !passage.iter().any(|atom| atom.is_one_of("(")) {
        return Err(Issue::new(IssueCode::Runaway, "the translation has an invented remark"));
    }
    if repeats(&target) && !repeats(&source) {
        return Err(Issue::new(IssueCode::Runaway, "the translation repeats a word"));
    }
    let is_abbreviation =
        passage.len() <= LONGEST_ABBREVIATION && passage.iter().all(|atom| atom.is(char::is_uppercase));
    let is_long = target.len() > source.len() + 2 && 2 * atoms.len() > 5 * passage.len() + 16;
    if is_long || (is_abbreviation && target.len() > 2) {
        return Err(Issue::new(IssueCode::Runaway, "the translation is far longer than the source"));
    }
    Ok(())
}

fn words(atoms: &[Atom]) -> impl Iterator<Item = &[Atom]> {
    atoms.split(|atom| !atom.is_substance()).filter(|word| !word.is_empty())
}

fn is_shouted(passage: &[Atom]) -> bool {
    let mut words = passage.split(|atom| !atom.is(char::is_uppercase));
    !passage.iter().any(|atom| atom.is(char::is_lowercase)) && words.any(|word| word.len() > LONGEST_ABBREVIATION)
}

fn recased<I: ExactSizeIterator<Item = char>>(atom: Atom, case: impl Fn(char) -> I) -> Atom {
    let Atom::Char(character) = atom else { return atom };
    let mut cased = case(character);
    if cased.len() == 1 { cased.next().map_or(atom, Atom::Char) } else { atom }
}
