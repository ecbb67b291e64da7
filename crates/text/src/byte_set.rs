//! Searches a text for any of a set of bytes, which is how most texts are found to need no closer look.

use std::ops::RangeInclusive;

/// A table with a place for each byte. On texts as short as messages, it beats both patterns and vector code.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        let (mut table, mut index) = ([false; 256], 0);
        while index < bytes.len() {
            table[bytes[index] as usize] = true;
            index += 1;
        }
        Self(table)
    }

    pub const fn and(mut self, range: RangeInclusive<u8>) -> Self {
        let mut byte = *range.start() as usize;
        while byte <= *range.end() as usize {
            self.0[byte] = true;
            byte += 1;
        }
        self
    }

    pub const fn and_controls(self) -> Self {
        self.and(0..=0x1F)
    }

    pub const fn inverted(mut self) -> Self {
        let mut byte = 0;
        while byte < self.0.len() {
            self.0[byte] = !self.0[byte];
            byte += 1;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// The offset of the first of these bytes.
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        // One branch for eight bytes.
        let is_clear = |chunk: &&[u8; 8]| !chunk.iter().fold(false, |found, &byte| found | self.has(byte));
        let clear = 8 * bytes.as_chunks().0.iter().take_while(is_clear).count();
        Some(clear + bytes[clear..].iter().position(|&byte| self.has(byte))?)
    }

    #[inline]
    pub fn is_in(&self, text: &str) -> bool {
        self.find(text.as_bytes()).is_some()
    }

    /// Splits a text before the first of these bytes, or else at its end. The byte must be one that starts a character.
    #[inline]
    pub fn split<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        text.split_at(self.find(text.as_bytes()).unwrap_or(text.len()))
    }

    pub fn count(&self, text: &str) -> usize {
        text.bytes().map(|byte| usize::from(self.has(byte))).sum()
    }

    /// Appends a text, leaving each character that starts with one of these bytes to `write`.
    pub fn escape(&self, mut text: &str, out: &mut String, mut write: impl FnMut(char, &mut String)) {
        loop {
            let (plain, rest) = self.split(text);
            out.push_str(plain);
            let mut characters = rest.chars();
            let Some(character) = characters.next() else { return };
            write(character, out);
            text = characters.as_str();
        }
    }
}
