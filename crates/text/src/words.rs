//! Word counts, which are what credits are charged for.

/// Whether a text holds anything to translate.
#[inline]
pub fn has_words(text: &str) -> bool {
    text.chars().any(is_letter)
}

/// The same as `char::is_alphabetic`, whose search takes some 300 instructions for anything but ASCII.
#[inline]
pub fn is_letter(character: char) -> bool {
    if character.is_ascii() { character.is_ascii_alphabetic() } else { is_letter_beyond_ascii(character) }
}

/// The same as `char::is_alphanumeric`.
#[inline]
pub fn is_letter_or_digit(character: char) -> bool {
    is_letter(character) || character.is_numeric()
}

fn is_letter_beyond_ascii(character: char) -> bool {
    match character {
        '×'
        | '÷'
        | '\u{A0}'
        | '«'
        | '»'
        | '\u{2000}'..='\u{206F}'
        | '\u{2190}'..='\u{23FF}'
        | '\u{2500}'..='\u{2BFF}' => false,
        'À'..='ʯ' | 'Σ'..='ϵ' | 'Ѐ'..='ҁ' | '\u{5D0}'..='\u{5EA}' | '\u{620}'..='\u{657}' | 'Ḁ'..='ỿ' => true,
        'ぁ'..='ゖ' | 'ァ'..='ヺ' | '\u{4E00}'..='\u{9FFF}' | '가'..='힣' => true,
        _ => character.is_alphabetic(),
    }
}

/// Chinese and Japanese characters, which are written without spaces and count as a word each.
pub fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{3005}' | '\u{3041}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}'
    )
}

/// Thai, Lao, Burmese and Khmer put spaces between phrases, not words.
fn is_spaced_by_phrase(character: char) -> bool {
    matches!(character, '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
}

/// The usual length of a word in the scripts that are spaced by phrase.
const PHRASE_CHARACTERS_PER_WORD: usize = 5;

/// Counts runs between spaces that hold a letter or a digit.
pub fn count_words(text: &str) -> usize {
    let mut counter = WordCounter::default();
    counter.feed(text);
    counter.words
}

/// Counts a text that arrives in pieces, so that a word with a bold half is one word.
#[derive(Default)]
pub(crate) struct WordCounter {
    pub(crate) words: usize,
    length: usize,
}

impl WordCounter {
    pub(crate) fn feed(&mut self, text: &str) {
        for character in text.chars() {
            if character.is_ascii_alphanumeric() {
                self.words += usize::from(self.length == 0);
                self.length += 1;
            } else if character.is_whitespace() {
                self.length = 0;
            } else if is_unspaced(character) {
                self.words += 1;
                self.length = 0;
            } else if is_letter_or_digit(character) {
                if self.length >= PHRASE_CHARACTERS_PER_WORD && is_spaced_by_phrase(character) {
                    self.length = 0;
                }
                self.words += usize::from(self.length == 0);
                self.length += 1;
            }
        }
    }
}
