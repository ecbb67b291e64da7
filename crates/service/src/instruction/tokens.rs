//! Splits an instruction into words, quotations and punctuation.

use std::ops::Range;

use tolka_text::Language;

use super::words::{self, is_among};

const QUOTES: [(char, &str); 8] =
    [('"', "\"”"), ('“', "”\""), ('„', "“”\""), ('«', "»"), ('»', "«"), ('`', "`"), ('\'', "'’"), ('‘', "’'")];
const ABBREVIATIONS: &str = "inc.|ltd.|co.|corp.|dr.|st.|mr.|mrs.|e.g.|i.e.|etc.|u.s.";

pub(super) struct Token<'a> {
    /// Without quotation marks.
    pub(super) text: &'a str,
    /// What the grammar compares: in lower case, and empty for a quotation, which is never a word of the grammar.
    pub(super) word: String,
    pub(super) span: Range<usize>,
}

impl Token<'_> {
    pub(super) fn is_quoted(&self) -> bool {
        self.word.is_empty()
    }

    pub(super) fn is_punctuation(&self) -> bool {
        self.word.len() == 1 && ".;!?,:()".contains(&self.word)
    }

    pub(super) fn is_keyword(&self) -> bool {
        self.is_punctuation() || words::is_keyword(&self.word)
    }

    /// Whether it is written as names are.
    pub(super) fn stands_out(&self) -> bool {
        self.is_quoted() || self.text.contains(|letter: char| letter.is_uppercase() || letter.is_ascii_digit())
    }
}

pub(super) fn split(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(gap) = text[at..].find(|character: char| !character.is_whitespace()) {
        let starts_line = at == 0 || text[at..at + gap].contains('\n');
        at += gap;
        let rest = &text[at..];
        let bullet = bullet_length(rest).filter(|_| starts_line);
        // A line break ends a clause, unless the sentence is plainly only wrapped.
        let is_wrapped = |last: &Token| bullet.is_none() && last.is_keyword() && rest.starts_with(char::is_lowercase);
        if starts_line && tokens.last().is_some_and(|last| !last.is_punctuation() && !is_wrapped(last)) {
            tokens.push(Token { text: ",", word: ",".to_owned(), span: at..at });
        }
        if let Some(length) = bullet {
            at += length;
        } else if let Some((inner, length)) = quotation(rest) {
            tokens.push(Token { text: inner, word: String::new(), span: at..at + length });
            at += length;
        } else {
            let word = &rest[..word_length(rest)];
            tokens.push(Token { text: word, word: word.to_lowercase().replace('’', "'"), span: at..at + word.len() });
            at += word.len();
        }
    }
    tokens
}

fn bullet_length(line: &str) -> Option<usize> {
    let (mark, _) = line.split_once(' ')?;
    let is_counter = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (is_counter || is_among(mark, "-|*|•|–")).then_some(mark.len())
}

/// The quoted text, and the length with its marks.
fn quotation(text: &str) -> Option<(&str, usize)> {
    let (opening, closings) = QUOTES.iter().find(|(opening, _)| text.starts_with(*opening))?;
    let rest = &text[opening.len_utf8()..];
    let mut ends = rest.match_indices(|character| closings.contains(character));
    let (end, closing) = ends.find(|(end, closing)| !rest[end + closing.len()..].starts_with(char::is_alphanumeric))?;
    let inner = rest[..end].trim();
    (!inner.is_empty()).then_some((inner, opening.len_utf8() + end + closing.len()))
}

fn word_length(text: &str) -> usize {
    if let Some(mark) = ["->", "=>", "→", ",", ";", "(", ")", "¿", "¡"].iter().find(|mark| text.starts_with(**mark))
    {
        return mark.len();
    }
    let end = text.find(|character: char| character.is_whitespace() || ",;()→".contains(character));
    let word = &text[..end.unwrap_or(text.len())];
    let word = word.split_once("->").map_or(word, |(before, _)| before);
    if is_among(&word.to_lowercase(), ABBREVIATIONS) {
        return word.len();
    }
    let word = word.trim_end_matches(['.', '!', '?', ':']);
    let is_language = |name: &str| name.is_empty() || Language::parse(name).is_ok();
    if let Some(article) = ["l'", "l’", "L'", "L’"].iter().find(|article| word.starts_with(**article)) {
        article.len()
    } else if let Some(slash) = word.find(['/', '+']).filter(|_| word.split(['/', '+']).all(is_language)) {
        slash.max(1)
    } else {
        word.len().max(1)
    }
}
