//! Pseudo-localisation, which shows what gets translated without a model: `Save` becomes `«Sávé»`.

use async_trait::async_trait;
use tolka_text::{Content, Piece};

use crate::{Attempt, Description, Engine, Error, Follows, Item, Job, Pair, Reply, Report};

pub struct Pseudo {
    description: Description,
}

impl Default for Pseudo {
    fn default() -> Self {
        let description = Description {
            name: "pseudo".to_owned(),
            host: None,
            is_free: true,
            follows: Follows::default(),
            chunk_words: 50_000,
            attempts: 1,
            parallelism: 4,
            daily_words: None,
        };
        Self { description }
    }
}

#[async_trait]
impl Engine for Pseudo {
    fn description(&self) -> &Description {
        &self.description
    }

    async fn models(&self, _: &Pair) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    async fn attempt(&self, _: &Job, items: &[Item<'_>], _: &Report) -> Result<Attempt, Error> {
        let replies = items.iter().map(|item| Reply { id: item.id, target: Ok(disguise(&item.segment.source)) });
        Ok(Attempt { replies: replies.collect(), ..Attempt::default() })
    }
}

fn disguise(source: &Content) -> Content {
    let mut target = Content::default();
    let mut text = String::from('«');
    for piece in source.pieces() {
        if let Piece::Text(plain) = piece {
            text.reserve(plain.len() * 3 / 2 + '»'.len_utf8());
            text.extend(plain.chars().map(accented));
        } else {
            target.push(Piece::Text(std::mem::take(&mut text)));
            target.push(piece.clone());
        }
    }
    text.push('»');
    target.push(Piece::Text(text));
    target
}

fn accented(character: char) -> char {
    match character {
        'a' => 'á',
        'e' => 'é',
        'i' => 'í',
        'o' => 'ó',
        'u' => 'ú',
        'A' => 'Á',
        'E' => 'É',
        'I' => 'Í',
        'O' => 'Ó',
        'U' => 'Ú',
        other => other,
    }
}
