//! Keeps emphasis parsing after it has moved. Whether `*` or `_` opens or closes depends on its neighbours.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::writer::{Chunk, Form, neighbours};

/// Moves white space out of each pair, since `* word*` is no emphasis.
pub(super) fn tighten(chunks: Vec<Chunk>) -> Vec<Chunk> {
    let mut tight: Vec<Chunk> = Vec::with_capacity(chunks.len());
    let mut pending = String::new();
    for mut chunk in chunks {
        match chunk.form {
            Form::Delimiter { opens: false, .. } => {
                if let Some(last) = tight.last_mut().filter(|last| last.form == Form::Text) {
                    pending.insert_str(0, &last.text.split_off(last.text.trim_end().len()));
                }
                tight.push(chunk);
                continue;
            }
            Form::Text => {
                let openers = tight
                    .iter()
                    .rev()
                    .take_while(|last| matches!(last.form, Form::Delimiter { opens: true, .. }))
                    .count();
                if openers > 0 {
                    let openers = tight.split_off(tight.len() - openers);
                    let space: String = chunk.text.drain(..chunk.text.len() - chunk.text.trim_start().len()).collect();
                    Chunk::text(space).append_to(&mut tight);
                    tight.extend(openers);
                }
            }
            _ => {}
        }
        Chunk::text(std::mem::take(&mut pending)).append_to(&mut tight);
        chunk.append_to(&mut tight);
    }
    Chunk::text(pending).append_to(&mut tight);
    tight.retain(|chunk| !chunk.text.is_empty());
    tight
}

/// Turns `_` into `*` where it touches a word, as only that works there.
pub(super) fn prefer_asterisks(chunks: &mut [Chunk], edges: (char, char)) {
    let mut open = Vec::new();
    for index in 0..chunks.len() {
        match chunks[index].form {
            Form::Delimiter { opens: true, .. } => open.push(index),
            Form::Delimiter { opens: false, .. } => {
                let Some(opener) = open.pop() else { continue };
                if neighbours(chunks, opener, edges).0.is_alphanumeric()
                    || neighbours(chunks, index, edges).1.is_alphanumeric()
                {
                    for side in [opener, index] {
                        chunks[side].text = chunks[side].text.replace('_', "*");
                    }
                }
            }
            _ => {}
        }
    }
}

/// Whether the delimiters that `chunks` starts with, facing a letter, have punctuation on their inner side.
/// They then work only if that letter is written as a character reference, as in `**「注」**&#12391;す`.
pub(super) fn needs_reference<'a>(mut chunks: impl Iterator<Item = &'a Chunk>, opening: bool) -> bool {
    let is_facing = |chunk: &Chunk| matches!(chunk.form, Form::Delimiter { opens, .. } if opens == opening);
    let Some(first) = chunks.next().filter(|chunk| is_facing(chunk)) else { return false };
    let inner = chunks.find(|chunk| !is_facing(chunk) || chunk.text[..1] != first.text[..1]);
    let edge = inner.and_then(|inner| if opening { inner.text.chars().next() } else { inner.text.chars().next_back() });
    edge.is_some_and(|edge| !edge.is_alphanumeric())
}

/// Whether the emphasis in `sketch` opens and closes just as the delimiters of `chunks` mean it to.
pub(super) fn parses(sketch: &str, chunks: &[Chunk]) -> bool {
    let found = Parser::new_ext(sketch, Options::ENABLE_STRIKETHROUGH).filter_map(|event| match event {
        Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => Some(true),
        Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => Some(false),
        _ => None,
    });
    found.eq(chunks
        .iter()
        .filter_map(|chunk| if let Form::Delimiter { opens, .. } = chunk.form { Some(opens) } else { None }))
}
