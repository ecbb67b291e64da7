//! Tells a hyphen that only breaks a word at the end of a line from one that belongs to it.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Sheet;

/// English words that start compounds, and hardly ever a longer word.
const COMPOUNDING: [&str; 8] = ["self", "well", "non", "third", "full", "long", "high", "low"];

pub(super) struct Vocabulary<'a> {
    sheets: &'a [Sheet],
    usage: OnceCell<Usage>,
}

#[derive(Default)]
struct Usage {
    /// In lower case, and without those that a line's end has cut.
    words: HashSet<String>,
    /// Of the cut words, how many are found elsewhere without the hyphen, and how many with it.
    broken: usize,
    compounds: usize,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new(sheets: &'a [Sheet]) -> Self {
        Self { sheets, usage: OnceCell::new() }
    }

    fn collect(&self) -> Usage {
        let (mut usage, mut cut, mut word, mut head) = (Usage::default(), Vec::new(), String::new(), None);
        for line in self.sheets.iter().flat_map(|sheet| &sheet.lines) {
            let mut words = line.letters.chunk_by(|_, next| !next.is_spaced).peekable();
            while let Some(letters) = words.next() {
                word.clear();
                word.extend(letters.iter().flat_map(|letter| letter.text.chars()).flat_map(char::to_lowercase));
                let bare = word.trim_matches(|character: char| !character.is_alphabetic());
                if let Some(head) = head.take() {
                    cut.push((head, bare.to_owned()));
                } else if words.peek().is_none() && word.ends_with(is_hyphen) && !bare.is_empty() {
                    head = Some(bare.to_owned());
                } else if !usage.words.contains(bare) {
                    usage.words.insert(bare.to_owned());
                }
            }
        }
        let found = |joint: &str| {
            cut.iter().filter(|(head, tail)| usage.words.contains(&format!("{head}{joint}{tail}"))).count()
        };
        (usage.broken, usage.compounds) = (found(""), found("-"));
        usage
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
        let (head, tail, Usage { words, broken, compounds }) =
            (bare(head), bare(tail), self.usage.get_or_init(|| self.collect()));
        let is_compound = words.contains(&format!("{head}-{tail}"))
            || [&head, &tail].iter().any(|part| part.contains(['-', '/']))
            || [&head, &tail].iter().all(|part| part.len() > 2 && words.contains(*part))
            || (COMPOUNDING.contains(&head.as_str()) && tail.len() > 3)
            || (*broken == 0
                && (*compounds > 1 || [&head, &tail].iter().any(|part| part.len() > 4 && words.contains(*part))))
            || is_capitals;
        words.contains(&format!("{head}{tail}")) || !is_compound
    }
}

pub(super) fn is_hyphen(character: char) -> bool {
    matches!(character, '-' | '\u{AD}' | '\u{2010}')
}
