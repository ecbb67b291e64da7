//! Tells a hyphen that only breaks a word at the end of a line from one that belongs to it.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Sheet;

/// English words that start compounds, and hardly ever a longer word.
const COMPOUNDING: [&str; 8] = ["self", "well", "non", "third", "full", "long", "high", "low"];

/// The words of the document, in lower case, but for those that a line's end has cut.
pub(super) struct Vocabulary<'a> {
    sheets: &'a [Sheet],
    /// The words, and whether the document is seen to break words at all.
    words: OnceCell<(HashSet<String>, bool)>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new(sheets: &'a [Sheet]) -> Self {
        Self { sheets, words: OnceCell::new() }
    }

    fn collect(&self) -> (HashSet<String>, bool) {
        let (mut words, mut word, mut is_cut) = (HashSet::default(), String::new(), false);
        let mut mended = Vec::<String>::new();
        for line in self.sheets.iter().flat_map(|sheet| &sheet.lines) {
            for letters in line.letters.chunk_by(|_, next| !next.is_spaced) {
                word.clear();
                word.extend(letters.iter().flat_map(|letter| letter.text.chars()).flat_map(char::to_lowercase));
                let was_cut = std::mem::replace(&mut is_cut, word.ends_with(is_hyphen));
                let bare = word.trim_matches(|character: char| !character.is_alphabetic());
                mended.last_mut().filter(|_| was_cut).into_iter().for_each(|head| head.push_str(bare));
                mended.extend(is_cut.then(|| bare.to_owned()));
                if !was_cut && !is_cut && !words.contains(bare) {
                    words.insert(bare.to_owned());
                }
            }
        }
        let breaks_words =
            mended.iter().filter(|word| word.len() > 4 && words.contains(*word)).count() * 8 > mended.len();
        (words, breaks_words)
    }

    /// `head` is without its hyphen.
    pub(super) fn is_one_word(&self, head: &str, tail: &str) -> bool {
        let is_capitals = !head.contains(char::is_lowercase) && !tail.contains(char::is_lowercase);
        if !head.ends_with(char::is_alphabetic)
            || !tail.starts_with(|first: char| first.is_lowercase() || (is_capitals && first.is_alphabetic()))
        {
            return false;
        }
        let bare = |word: &str| word.trim_matches(|character: char| !character.is_alphabetic()).to_lowercase();
        let (head, tail, (words, breaks_words)) = (bare(head), bare(tail), self.words.get_or_init(|| self.collect()));
        let is_compound = words.contains(&format!("{head}-{tail}"))
            || [&head, &tail].iter().any(|part| part.contains(['-', '/']))
            || [&head, &tail].iter().all(|part| part.len() > 2 && words.contains(*part))
            || (COMPOUNDING.contains(&head.as_str()) && tail.len() > 3)
            || (!breaks_words && [&head, &tail].iter().any(|part| part.len() > 4 && words.contains(*part)))
            || is_capitals;
        words.contains(&format!("{head}{tail}")) || !is_compound
    }
}

pub(super) fn is_hyphen(character: char) -> bool {
    matches!(character, '-' | '\u{AD}' | '\u{2010}')
}
