//! Suits the punctuation that is copied around translated passages to the target language.

use tolka_text::{Language, is_unspaced};

use super::flat::{Atom, Flat};

const QUOTES: &str = "\"“”„«»";
const WIDE_SIGNS: [(char, char); 12] = [
    ('，', ','),
    ('、', ','),
    ('。', '.'),
    ('：', ':'),
    ('；', ';'),
    ('！', '!'),
    ('？', '?'),
    ('（', '('),
    ('）', ')'),
    ('「', '"'),
    ('」', '"'),
    ('\u{3000}', ' '),
];

/// The space that a translated passage needs before it, because Chinese and Japanese have none between sentences.
pub(super) fn space_before(before: &[Atom], source: &[Atom], language: &Language) -> Option<Atom> {
    let is_joined = |last: &Atom| last.is(|last| !last.is_whitespace() && !"“「『（([".contains(last));
    let needs_space = source[0].is(is_unspaced) && before.last().is_some_and(is_joined);
    (needs_space && !is_wide(language)).then_some(Atom::Char(' '))
}

/// The space that French puts before the colon of a label.
pub(super) fn space_after(next: Option<&Atom>, language: &Language) -> Option<Atom> {
    (language.base() == "fr" && next == Some(&Atom::Char(':'))).then_some(Atom::Char('\u{A0}'))
}

/// Straight quotes stay straight, and curly ones take the language's form, whichever the model wrote.
pub(super) fn adapt(source: &[Atom], target: &mut Flat, language: &Language) {
    if is_wide(language) {
        return;
    }
    for atom in target.atoms.iter_mut().filter(|atom| atom.is(|sign| sign >= '\u{3000}')) {
        let narrow = WIDE_SIGNS.iter().find(|(wide, _)| *atom == Atom::Char(*wide));
        *atom = narrow.map_or(*atom, |&(_, narrow)| Atom::Char(narrow));
    }
    let has = |signs| source.iter().any(|atom| atom.is_one_of(signs));
    // A guillemet alone is an arrow, as in `Next »`.
    let signs = if has("«") == has("»") { QUOTES } else { "\"“”„" };
    if !has(signs) {
        return;
    }
    let (opening, closing) = if has("\"") { ("\"", "\"") } else { quotes(language) };
    let old = std::mem::take(&mut target.atoms);
    let is_space = |at: usize| old.get(at).is_none_or(|atom| atom.is_space());
    let is_spaced =
        |at: usize, sign| signs == QUOTES && old.get(at) == Some(&Atom::Char(sign)) && is_space(at.wrapping_sub(1));
    let mut places = Vec::with_capacity(old.len() + 1);
    for (at, &atom) in old.iter().enumerate() {
        places.push(target.atoms.len());
        let pads_closing = |at: usize| is_spaced(at, '»') && !old.get(at + 1).is_some_and(|next| next.is_substance());
        if atom.is_one_of(signs) {
            let opens = (is_space(at.wrapping_sub(1)) || old[at - 1].is_one_of("([/")) && !pads_closing(at);
            target.atoms.extend(if opens { opening } else { closing }.chars().map(Atom::Char));
        } else if !(atom.is_space() && (is_spaced(at.wrapping_sub(1), '«') || pads_closing(at + 1))) {
            target.atoms.push(atom);
        }
    }
    places.push(target.atoms.len());
    target.marks.iter_mut().for_each(|mark| mark.at = places[mark.at]);
}

fn is_wide(language: &Language) -> bool {
    matches!(language.base(), "zh" | "ja")
}

fn quotes(language: &Language) -> (&'static str, &'static str) {
    match (language.base(), language.region()) {
        ("de", Some("CH" | "LI")) | ("ca" | "el" | "es" | "it" | "nb" | "no" | "ru" | "uk", _) => ("«", "»"),
        ("fr", _) => ("«\u{A0}", "\u{A0}»"),
        ("bg" | "cs" | "de" | "et" | "lt" | "sk", _) => ("„", "“"),
        ("hu" | "pl" | "ro", _) => ("„", "”"),
        ("fi" | "he" | "sv", _) => ("”", "”"),
        _ => ("“", "”"),
    }
}
