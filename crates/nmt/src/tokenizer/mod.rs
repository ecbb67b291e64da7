//! Text to token ids and back, with each token's byte range.
//!
//! Its tables live in the packed file and are used in place, so loading costs nothing.

mod model_file;
mod normalizer;
mod pieces;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use self::model_file::{Kind, ModelFile};
use self::normalizer::Normalized;
use self::pieces::{Entry, Strings, Unigram};
use crate::config::{Config, Family};
use crate::error::read_file;
use crate::packed::{Section, Sections};
use crate::{Error, Sentence};

/// Stands for a space in a model's files; our tables hold a plain space.
const WORD_START: char = '▁';
const UNKNOWN: &str = "<unk>";

pub struct Token {
    pub id: u32,
    pub range: Range<usize>,
}

/// A sentence as the encoder reads it.
pub struct Source {
    /// The prefix, the text and the end token.
    pub ids: Vec<u32>,
    /// Where the text's tokens are in it.
    pub ranges: Vec<Range<usize>>,
    pub align: bool,
}

impl Source {
    /// The text's positions among `ids`.
    pub fn text_tokens(&self) -> Range<usize> {
        let end = self.ids.len() - 1;
        end - self.ranges.len()..end
    }
}

pub struct Tokenizer {
    character_map: Section<u8>,
    unigram: Unigram,
    texts: Strings,
    unknown: u32,
    end: u32,
}

#[derive(Default)]
struct Tables {
    character_map: Vec<u8>,
    entries: Vec<Entry>,
    texts: Vec<String>,
}

impl Tokenizer {
    pub fn files(config: &Config) -> &'static [&'static str] {
        match config.family {
            Family::T5 { .. } => &["spiece.model"],
            Family::Marian => &["source.spm", "vocab.json"],
        }
    }

    pub fn new(sections: &mut Sections, folder: &Path, config: &Config) -> Result<Self, Error> {
        let tables = sections.prepare(|_| Tables::read(folder, config))?;
        let character_map = sections.next(&tables.character_map)?;
        let unigram = Unigram::new(sections, tables.entries)?;
        let texts = Strings::new(sections, tables.texts.iter().map(String::as_str))?;
        let unknown = texts.position(UNKNOWN).unwrap_or_default();
        Ok(Self { character_map, unigram, texts, unknown, end: config.end_token })
    }

    pub fn unknown(&self) -> u32 {
        self.unknown
    }

    /// False for padding, language tags and ids that stand for nothing, which must never be written.
    pub fn is_writable(&self, id: u32) -> bool {
        let text = self.texts.get(id as usize);
        id == self.end || !(matches!(text, b"" | b"<pad>" | b"<s>") || is_language_tag(text))
    }

    pub fn encode(&self, text: &str) -> Vec<Token> {
        let normalized = Normalized::new(text, &self.character_map);
        // Marian's vocabulary also holds the target language's pieces, so it may know what the source's model does not.
        let borrowed = |text| self.texts.position(text).filter(|&id| id != self.end && self.is_writable(id));
        let token = |(bytes, id): (Range<usize>, Option<u32>)| Token {
            id: id.or_else(|| borrowed(&normalized.text[bytes.clone()])).unwrap_or(self.unknown),
            range: normalized.origin(bytes),
        };
        self.unigram.split(&normalized.text).into_iter().map(token).collect()
    }

    pub fn source(&self, sentence: &Sentence) -> Result<Source, Error> {
        let prefix = sentence.prefix.trim();
        let mut ids: Vec<u32> = if is_language_tag(prefix.as_bytes()) {
            let id = self.texts.position(prefix).ok_or_else(|| Error::Unsupported(format!("it has no token {prefix}")));
            vec![id?]
        } else {
            self.encode(prefix).iter().map(|token| token.id).collect()
        };
        let tokens = self.encode(sentence.text);
        ids.extend(tokens.iter().map(|token| token.id).chain([self.end]));
        Ok(Source { ids, ranges: tokens.into_iter().map(|token| token.range).collect(), align: sentence.align })
    }

    /// The text of `ids`, with single spaces between its words, and each token's range in it.
    pub fn decode(&self, ids: &[u32]) -> (String, Vec<Range<usize>>) {
        let (mut text, mut ranges) = (String::new(), Vec::new());
        let mut starts_word = false;
        for &id in ids {
            let bytes = if id == self.unknown { "\u{FFFD}".as_bytes() } else { self.texts.get(id as usize) };
            let piece = String::from_utf8_lossy(bytes);
            let letters = piece.trim_start_matches(' ');
            starts_word |= letters.len() < piece.len();
            if !letters.is_empty() && std::mem::take(&mut starts_word) && !text.is_empty() {
                text.push(' ');
            }
            ranges.push(text.len()..text.len() + letters.len());
            text.push_str(letters);
        }
        (text, ranges)
    }
}

impl Tables {
    fn read(folder: &Path, config: &Config) -> Result<Self, Error> {
        let files = Tokenizer::files(config);
        let model = ModelFile::read(&folder.join(files[0]))?;
        let ids_path = folder.join(files[files.len() - 1]);
        let ids: HashMap<String, u32> = match config.family {
            Family::T5 { .. } => model.pieces.iter().map(|piece| piece.text.clone()).zip(0..).collect(),
            Family::Marian => {
                serde_json::from_slice(&read_file(&ids_path)?).map_err(|error| Error::malformed(&ids_path, error))?
            }
        };
        let unknown = *ids.get(UNKNOWN).ok_or_else(|| Error::malformed(&ids_path, "it has no unknown token"))?;

        let mut texts = vec![String::new(); config.vocabulary];
        for (text, &id) in &ids {
            let outside = || Error::malformed(&ids_path, "it has more tokens than the model");
            *texts.get_mut(id as usize).ok_or_else(outside)? = text.replace(WORD_START, " ");
        }
        let pieces = model.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Normal | Kind::UserDefined));
        let entries = pieces.map(|piece| Entry {
            text: piece.text.replace(WORD_START, " "),
            score: if piece.kind == Kind::UserDefined { 0.0 } else { piece.score },
            id: ids.get(&piece.text).copied().unwrap_or(unknown),
        });
        Ok(Self { entries: entries.collect(), character_map: model.character_map, texts })
    }
}

fn is_language_tag(text: &[u8]) -> bool {
    text.starts_with(b">>") && text.ends_with(b"<<")
}
