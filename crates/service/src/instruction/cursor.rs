//! A position in an instruction. It is `Copy`, so trying a reading and going back costs nothing.

use tolka_formats::{Axis, Outline};

use super::tokens::Token;
use super::words::{AND, BUT, FILLER, NOUNS, OR, PAUSE, SENTENCE_END};

/// Longer lists belong in the typed arguments, and the bound keeps backtracking cheap.
const LONGEST_LIST: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) outline: &'a Outline,
    text: &'a str,
    /// Those still to be read.
    tokens: &'a [Token<'a>],
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, tokens: &'a [Token<'a>], outline: &'a Outline) -> Self {
        Self { outline, text, tokens }
    }

    pub(super) fn rest(self) -> &'a [Token<'a>] {
        self.tokens
    }

    pub(super) fn peek(self) -> Option<&'a Token<'a>> {
        self.tokens.first()
    }

    pub(super) fn advance(&mut self, count: usize) {
        self.tokens = &self.tokens[count..];
    }

    /// Takes the next token if `read` makes something of it.
    pub(super) fn take<T>(&mut self, read: impl FnOnce(&'a Token<'a>) -> Option<T>) -> Option<T> {
        read(self.peek()?).inspect(|_| self.advance(1))
    }

    /// Stays where it was if `read` fails.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Takes the longest of the `|`-separated phrases that comes next.
    pub(super) fn eat(&mut self, phrases: &str) -> bool {
        let Some(first) = self.peek() else { return false };
        let matches = |phrase: &&str| {
            let mut words = phrase.split(' ').enumerate();
            words.all(|(at, word)| self.tokens.get(at).is_some_and(|token| token.word == word))
        };
        let candidates = phrases.split('|').filter(|phrase| phrase.starts_with(&first.word)).filter(matches);
        candidates.map(|phrase| phrase.split(' ').count()).max().inspect(|&length| self.advance(length)).is_some()
    }

    pub(super) fn expect(&mut self, phrases: &str) -> Option<()> {
        self.eat(phrases).then_some(())
    }

    pub(super) fn sees(mut self, phrases: &str) -> bool {
        self.eat(phrases)
    }

    /// Takes a word such as `column` or `slides`.
    pub(super) fn noun(&mut self) -> Option<Axis> {
        NOUNS.iter().find(|(_, nouns)| self.eat(nouns)).map(|(axis, _)| *axis)
    }

    /// Takes a word that changes nothing, unless it is the name in "the it column".
    pub(super) fn eat_filler(&mut self) -> bool {
        self.attempt(|ahead| (ahead.eat(FILLER) && { *ahead }.noun() != Some(Axis::Column)).then_some(())).is_some()
    }

    pub(super) fn skip_fillers(&mut self) {
        while self.eat_filler() {}
    }

    pub(super) fn is_at_boundary(self) -> bool {
        self.tokens.is_empty() || [SENTENCE_END, PAUSE, AND, OR, BUT].iter().any(|set| self.sees(set))
    }

    /// Takes what stands between two items of a list, and tells whether that was more than a comma.
    pub(super) fn separator(&mut self) -> Option<bool> {
        let has_comma = self.eat(",");
        let has_word = self.eat(AND) || self.eat(OR);
        (has_comma || has_word).then_some(has_word)
    }

    /// Reads `first`, and after each separator `next`, for as long as that works.
    pub(super) fn list<T>(&mut self, first: T, mut next: impl FnMut(&mut Self) -> Option<T>) -> Vec<T> {
        let others = std::iter::from_fn(|| self.attempt(|ahead| ahead.separator().and_then(|_| next(ahead))));
        [first].into_iter().chain(others).take(LONGEST_LIST).collect()
    }

    /// The tokens from here up to `end`.
    pub(super) fn up_to(self, end: Self) -> &'a [Token<'a>] {
        &self.tokens[..self.tokens.len() - end.tokens.len()]
    }

    /// The user's own words for some tokens.
    pub(super) fn words(self, tokens: &'a [Token<'a>]) -> &'a str {
        match tokens {
            [] => "",
            [only] => only.text,
            [first, .., last] => self.text[first.span.start..last.span.end].trim(),
        }
    }
}
