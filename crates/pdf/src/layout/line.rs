//! A line of a paragraph, a heading or a cell, and what can be told from its text.

use kurbo::Rect;
use tolka_text::is_unspaced;

use super::Band;
use super::letter::{Kind, Letter};
use super::marker::{self, Marker};
use crate::geometry::median;

/// How far letters reach above and below the baseline.
pub(crate) const ASCENT: f64 = 0.76;
pub(crate) const DESCENT: f64 = 0.22;
const SHORTEST_LEADER: usize = 4;

pub(crate) struct Line {
    /// From left to right, and never empty.
    pub(crate) letters: Vec<Letter>,
    /// The dots that lead to a page number, or the blank that follows a label.
    pub(crate) leader: Vec<Letter>,
    /// Glyphs that repeat its letters, as a shadow or to look bold.
    pub(crate) twins: Vec<usize>,
    pub(crate) bands: Vec<Band>,
    pub(super) marker: Option<Marker>,
    pub(super) is_right_to_left: bool,
    pub(crate) x0: f64,
    pub(crate) x1: f64,
    pub(crate) y: f64,
    pub(crate) size: f64,
}

impl Line {
    pub(super) fn new(letters: Vec<Letter>, twins: Vec<usize>) -> Self {
        let mut line = Self {
            letters,
            leader: Vec::new(),
            twins,
            bands: Vec::new(),
            marker: None,
            is_right_to_left: false,
            x0: 0.0,
            x1: 0.0,
            y: 0.0,
            size: 0.0,
        };
        line.measure();
        line
    }

    pub(super) fn measure(&mut self) {
        let sizes = |only_words: bool| {
            median(
                self.letters
                    .iter()
                    .filter(|letter| !only_words || letter.is_alphabetic())
                    .map(|letter| letter.size)
                    .collect(),
            )
        };
        let usual = sizes(true).or_else(|| sizes(false)).unwrap_or(1.0);
        // Small capitals and indices may outnumber the letters of full size.
        let start = self.letters.iter().find(|letter| letter.is_alphabetic());
        let is_capitals = self.letters.iter().all(|letter| !letter.first().is_lowercase());
        self.size =
            start.filter(|start| is_capitals && start.size < 1.5 * usual).map_or(usual, |start| start.size.max(usual));
        let baselines = self.letters.iter().filter(|letter| letter.size >= usual).map(|letter| letter.y);
        self.y = median(baselines.collect()).unwrap_or(0.0);
        self.x0 = self.letters.iter().map(|letter| letter.x0).fold(f64::INFINITY, f64::min);
        self.x1 = self.letters.iter().map(|letter| letter.x1).fold(self.x0, f64::max);
    }

    /// Finds the words, the list marker and the leader. Gives what follows the leader.
    pub(super) fn parse(&mut self) -> Option<Self> {
        let gap = |pair: &[Letter]| (pair[1].x0 - pair[0].x1) / pair[0].size.max(pair[1].size);
        let in_words =
            self.letters.windows(2).filter(|pair| !pair[1].is_spaced && pair.iter().all(Letter::is_alphabetic));
        let gaps: Vec<_> = in_words.map(gap).collect();
        let tracking = median(gaps.clone()).filter(|_| gaps.len() >= 3).unwrap_or(0.0).clamp(0.0, 0.6);
        let mut reach = f64::NEG_INFINITY;
        for at in 1..self.letters.len() {
            reach = reach.max(self.letters[at - 1].x1);
            let is_between_ideographs = self.letters[at - 1..=at].iter().any(|letter| is_unspaced(letter.first()));
            let letter = &mut self.letters[at];
            let least = if letter.is_spaced {
                0.05
            } else if is_between_ideographs {
                0.7
            } else {
                tracking + 0.14
            };
            letter.is_spaced = (letter.x0 - reach) / letter.size.max(self.size) > least;
        }
        self.letters[0].is_spaced = false;
        let rest = self.split_leader();
        let count = |wanted: fn(&Letter) -> bool| self.letters.iter().filter(|letter| wanted(letter)).count();
        let backward = count(Letter::is_right_to_left);
        self.is_right_to_left = backward > 0 && 3 * backward > count(Letter::is_alphabetic);
        self.letters.shrink_to_fit();
        self.marker = marker::find(&self.letters).filter(|_| !self.is_right_to_left);
        self.measure();
        rest
    }

    fn split_leader(&mut self) -> Option<Self> {
        let end = self.letters.iter().rposition(Letter::is_filler)? + 1;
        let start = self.letters[..end].iter().rposition(|letter| !letter.is_filler())? + 1;
        let is_long =
            end - start >= SHORTEST_LEADER && self.letters[end - 1].x1 - self.letters[start].x0 > 1.5 * self.size;
        if !is_long || self.letters.len() - end > 6 {
            return None;
        }
        let rest = self.letters.split_off(end);
        self.leader = self.letters.split_off(start);
        (!rest.is_empty()).then(|| Self::new(rest, Vec::new()))
    }

    pub(crate) fn rect(&self) -> Rect {
        Rect::new(self.x0, self.y - ASCENT * self.size, self.x1, self.y + DESCENT * self.size)
    }

    /// With its leader.
    pub(crate) fn extent(&self) -> Rect {
        Rect { x1: self.leader.last().map_or(self.x1, |last| last.x1), ..self.rect() }
    }

    pub(crate) fn width(&self) -> f64 {
        self.x1 - self.x0
    }

    pub(crate) fn centre(&self) -> f64 {
        self.x0.midpoint(self.x1)
    }

    /// Its list marker, and the rest.
    pub(super) fn split_marker(&self) -> (&[Letter], &[Letter]) {
        self.letters.split_at(self.marker.map_or(0, |marker| marker.letters))
    }

    /// Where its text starts, after any list marker.
    pub(crate) fn text_x0(&self) -> f64 {
        self.marker.map_or(self.x0, |marker| self.letters[marker.letters].x0)
    }

    /// The first and the last letter that a reader meets, but for footnote marks and closing quotes.
    pub(super) fn ends(&self) -> (&Letter, &Letter) {
        let counts = |letter: &&Letter| {
            letter.kind != Kind::Script && !letter.text.is_empty() && !"\"'”’“‘»«()[]」".contains(letter.first())
        };
        let first = self.letters.iter().find(counts).unwrap_or(&self.letters[0]);
        let last = self.letters.iter().rfind(counts).unwrap_or(first);
        if self.is_right_to_left { (last, first) } else { (first, last) }
    }

    pub(super) fn ends_sentence(&self) -> bool {
        ".!?:。！？：؟।".contains(self.ends().1.first())
    }

    pub(super) fn first_word_width(&self) -> f64 {
        let is_one_word = |one: &Letter, next: &Letter| !next.is_spaced && !is_unspaced(one.first());
        let mut words = self.letters.chunk_by(is_one_word);
        let word = if self.is_right_to_left { words.next_back() } else { words.next() };
        word.map_or(0.0, |word| word[word.len() - 1].x1 - word[0].x0)
    }

    fn share(&self, kinds: &[Kind]) -> f64 {
        self.letters.iter().filter(|letter| kinds.contains(&letter.kind)).count() as f64 / self.letters.len() as f64
    }

    fn longest_word(&self) -> usize {
        let words =
            self.split_marker().1.chunk_by(|one, next| !next.is_spaced && one.is_alphabetic() == next.is_alphabetic());
        let length = |word: &[Letter]| {
            word.iter().map(|letter| letter.text.chars().count() * (1 + usize::from(is_unspaced(letter.first())))).sum()
        };
        words.filter(|word| word[0].is_alphabetic()).map(length).max().unwrap_or(0)
    }

    pub(super) fn is_code(&self) -> bool {
        self.share(&[Kind::Code]) > 0.6 && self.longest_word() < 2
    }

    /// Words as short as `sin` and `max` belong to the mathematics around them.
    pub(super) fn is_formula(&self) -> bool {
        self.share(&[Kind::Formula]) > 0.0
            && self.share(&[Kind::Formula, Kind::Script]) > 0.25
            && self.longest_word() < 4
    }

    pub(super) fn has_words(&self) -> bool {
        self.longest_word() >= 2 && !self.is_formula() && self.share(&[Kind::Symbol]) < 0.5
    }
}
