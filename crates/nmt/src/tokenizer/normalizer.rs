//! SentencePiece's normalisation, keeping track of where each byte came from.

use std::ops::Range;

/// Text with the model's replacements made, and one space before each word.
#[derive(Default)]
pub struct Normalized {
    pub text: String,
    /// For each byte, the range of the original that it came from; for a space, the empty range at the next word.
    origins: Vec<Range<usize>>,
}

impl Normalized {
    pub fn new(original: &str, character_map: &[u8]) -> Self {
        let mut normalized = Self::default();
        let mut position = 0;
        let mut starts_word = true;
        while let Some(character) = original[position..].chars().next() {
            let rest = &original[position..];
            let (length, replacement) = longest_replacement(character_map, rest)
                .unwrap_or((character.len_utf8(), &rest[..character.len_utf8()]));
            for character in replacement.chars() {
                if matches!(character, ' ' | super::WORD_START) {
                    starts_word = true;
                    continue;
                }
                if std::mem::take(&mut starts_word) {
                    normalized.push(' ', position..position);
                }
                normalized.push(character, position..position + length);
            }
            position += length;
        }
        normalized
    }

    /// The range of the original that gave these bytes, of which there is at least one.
    pub fn origin(&self, bytes: Range<usize>) -> Range<usize> {
        self.origins[bytes.start].start..self.origins[bytes.end - 1].end
    }

    fn push(&mut self, character: char, origin: Range<usize>) {
        self.text.push(character);
        self.origins.resize(self.text.len(), origin);
    }
}

/// The length of the longest start of `text` that the map replaces, and its replacement.
///
/// The map is a trie's size, the trie as a double array, and the replacements, each ended by a zero byte. A unit of
/// the trie holds a label in its low byte, a leaf flag in bit 8, and from bit 10 the offset of its children, which
/// bit 9 scales by 256. A leaf sets bit 31, and holds the position of its replacement.
fn longest_replacement<'a>(map: &'a [u8], text: &str) -> Option<(usize, &'a str)> {
    const LEAF: u32 = 1 << 31;
    let (size, rest) = map.split_first_chunk()?;
    let (trie, replacements) = rest.split_at_checked(u32::from_le_bytes(*size) as usize)?;
    let unit_at = |index: u32| trie.as_chunks().0.get(index as usize).copied().map(u32::from_le_bytes);
    let offset = |unit: u32| (unit >> 10) << (if unit & 0x200 == 0 { 0 } else { 8 });

    let mut children = offset(unit_at(0)?);
    let mut longest = None;
    for (index, label) in text.bytes().map(u32::from).enumerate() {
        let Some(unit) = unit_at(children ^ label).filter(|unit| unit & (LEAF | 0xff) == label) else { break };
        children ^= label ^ offset(unit);
        if unit & 0x100 != 0 && text.is_char_boundary(index + 1) {
            longest = Some((index + 1, unit_at(children)? & !LEAF));
        }
    }
    let (length, position) = longest?;
    let replacement = std::ffi::CStr::from_bytes_until_nul(replacements.get(position as usize..)?).ok()?;
    Some((length, replacement.to_str().ok()?))
}
