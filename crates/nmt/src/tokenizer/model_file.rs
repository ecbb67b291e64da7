//! The few fields that we need of a SentencePiece model file, which is a protocol buffer.

use std::path::Path;

use crate::Error;
use crate::error::read_file;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Normal,
    Unknown,
    /// Always one token where it occurs in the text.
    UserDefined,
    /// Never found in text, such as `</s>`.
    Control,
}

pub struct Piece {
    pub text: String,
    pub score: f32,
    pub kind: Kind,
}

#[derive(Default)]
pub struct ModelFile {
    pub pieces: Vec<Piece>,
    pub character_map: Vec<u8>,
    /// Set if the model is not a unigram model with the default handling of spaces and unknown characters.
    is_unusual: bool,
}

enum Value<'a> {
    Integer(u64),
    Bytes(&'a [u8]),
}

impl ModelFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let model = Self::parse(&read_file(path)?).filter(|model| !model.pieces.is_empty());
        let model = model.ok_or_else(|| Error::malformed(path, "it is not a SentencePiece model"))?;
        if model.is_unusual {
            return Err(Error::Unsupported("its tokenizer is not a plain SentencePiece unigram model".into()));
        }
        Ok(model)
    }

    /// Field numbers are those of `sentencepiece_model.proto`.
    fn parse(bytes: &[u8]) -> Option<Self> {
        const PIECE: u64 = 1;
        const TRAINER: u64 = 2;
        const NORMALIZER: u64 = 3;
        let mut model = Self::default();
        for (part, value) in fields(bytes)? {
            let Value::Bytes(message) = value else { continue };
            if part == PIECE {
                model.pieces.push(piece(message)?);
            } else if part == TRAINER || part == NORMALIZER {
                for (field, value) in fields(message)? {
                    match (part, field, value) {
                        (NORMALIZER, 2, Value::Bytes(map)) => model.character_map = map.to_vec(),
                        // The model type; spaces as suffixes or byte fallback; the three switches for spaces.
                        (TRAINER, 3, Value::Integer(2..))
                        | (TRAINER, 24 | 35, Value::Integer(1))
                        | (NORMALIZER, 3..=5, Value::Integer(0)) => model.is_unusual = true,
                        _ => {}
                    }
                }
            }
        }
        Some(model)
    }
}

fn piece(message: &[u8]) -> Option<Piece> {
    let mut piece = Piece { text: String::new(), score: 0.0, kind: Kind::Normal };
    for field in fields(message)? {
        match field {
            (1, Value::Bytes(text)) => piece.text = str::from_utf8(text).ok()?.to_owned(),
            (2, Value::Bytes(score)) => piece.score = f32::from_le_bytes(score.try_into().ok()?),
            (3, Value::Integer(1)) => piece.kind = Kind::Normal,
            (3, Value::Integer(2)) => piece.kind = Kind::Unknown,
            (3, Value::Integer(4)) => piece.kind = Kind::UserDefined,
            (3, Value::Integer(_)) => piece.kind = Kind::Control,
            _ => {}
        }
    }
    (!piece.text.is_empty() && piece.score.is_finite()).then_some(piece)
}

fn fields(mut message: &[u8]) -> Option<Vec<(u64, Value<'_>)>> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        let tag = varint(&mut message)?;
        let value = match tag & 7 {
            0 => Value::Integer(varint(&mut message)?),
            1 => Value::Bytes(message.split_off(..8)?),
            2 => {
                let length = varint(&mut message)?.try_into().ok()?;
                Value::Bytes(message.split_off(..length)?)
            }
            5 => Value::Bytes(message.split_off(..4)?),
            _ => return None,
        };
        fields.push((tag >> 3, value));
    }
    Some(fields)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
