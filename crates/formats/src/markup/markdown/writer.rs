//! Writes a translated run as Markdown, wrapped as its source was.

use std::ops::Range;

use tolka_text::is_unspaced;
use tolka_text::message::Role;

use super::escape::{Surroundings, escape};
use super::{Block, Place, emphasis};
use crate::markup::html::escape::reference;
use crate::markup::run::{Item, Spelling};
use crate::markup::write::Piece;
use crate::plain::wrap::width;
use crate::splice::{Splice, lines};

const WRAP_WIDTHS: Range<usize> = 72..100;

pub(super) struct Chunk {
    pub(super) text: String,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Still to be escaped.
    Text,
    Markup,
    /// A URL outside a link, which renderers make one of.
    Address,
    Delimiter {
        opens: bool,
        element: &'static str,
    },
}

impl Chunk {
    pub(super) fn text(text: String) -> Self {
        Self { text, form: Form::Text }
    }

    pub(super) fn append_to(self, chunks: &mut Vec<Self>) {
        match chunks.last_mut() {
            Some(last) if last.form == Form::Text && self.form == Form::Text => last.text.push_str(&self.text),
            _ => chunks.extend((!self.text.is_empty()).then_some(self)),
        }
    }
}

/// The characters before and after a chunk. `edges` are those around the whole run.
pub(super) fn neighbours(chunks: &[Chunk], index: usize, edges: (char, char)) -> (char, char) {
    let before = chunks[..index].last().and_then(|chunk| chunk.text.chars().next_back());
    (before.unwrap_or(edges.0), chunks.get(index + 1).and_then(|chunk| chunk.text.chars().next()).unwrap_or(edges.1))
}

/// The Markdown for `pieces`, which take the place of `items`.
pub(crate) fn write(pieces: &[Piece], items: &[Item], place: Place, splice: &Splice) -> String {
    let (source, span) = (splice.text(), items[0].span.start..items[items.len() - 1].span.end);
    let edges =
        (source[..span.start].chars().next_back().unwrap_or('\n'), source[span.end..].chars().next().unwrap_or('\n'));
    let mut chunks = emphasis::tighten(chunks(pieces, place, splice));
    emphasis::prefer_asterisks(&mut chunks, edges);
    let mut draft = Draft::of(&chunks, place, edges);
    if draft.has_emphasis && !emphasis::parses(&draft.sketch, &chunks) {
        for chunk in &mut chunks {
            if let Form::Delimiter { opens, element } = chunk.form {
                *chunk = Chunk { text: format!("<{}{element}>", if opens { "" } else { "/" }), form: Form::Markup };
            }
        }
        draft = Draft::of(&chunks, place, edges);
    }
    let mut spaces = items.iter().filter(|item| item.is_space()).map(|item| &source[item.span.clone()]);
    match spaces.find_map(|space| Some(&space[space.find(['\r', '\n'])?..])) {
        Some(line_break) => draft.wrapped(line_break, lines(&source[span]).map(width).max().unwrap_or_default()),
        None => draft.text,
    }
}

fn chunks(pieces: &[Piece], place: Place, splice: &Splice) -> Vec<Chunk> {
    let (mut chunks, mut link_depth) = (Vec::with_capacity(pieces.len()), 0_isize);
    for piece in pieces {
        let chunk = match piece {
            Piece::Kept(text) if link_depth == 0 && is_plain_address(text) => {
                Chunk { text: (*text).to_owned(), form: Form::Address }
            }
            Piece::Text(text) | Piece::Kept(text) => Chunk::text(text.replace(['\n', '\r'], " ")),
            Piece::Code(item) => {
                let (mut text, mut form) = (String::new(), Form::Markup);
                splice.copy(item.span.clone(), &mut text);
                if let Some(code) = item.code() {
                    let step = isize::from(code.role == Role::Open) - isize::from(code.role == Role::Close);
                    link_depth += if code.stands_apart { step } else { 0 };
                    match &code.spelling {
                        Spelling::Emphasis(element) if step != 0 => form = Form::Delimiter { opens: step > 0, element },
                        Spelling::Reference(end) => text.clone_from(end),
                        _ => {}
                    }
                }
                Chunk { text, form }
            }
        };
        chunk.append_to(&mut chunks);
    }
    // At the start of a line, a comment would turn the whole line into HTML.
    for index in 1..chunks.len() {
        let starts_line = index == 1 || chunks[index - 2].text.contains('\n');
        if starts_line && chunks[index - 1].text.starts_with("<!--") && chunks[index].form == Form::Text {
            chunks.swap(index - 1, index);
        }
    }
    // A bare address would take in the words that touch it.
    for index in 0..chunks.len() {
        let (before, after) = neighbours(&chunks, index, (' ', ' '));
        let is_touched =
            before.is_alphanumeric() || after.is_alphanumeric() || "。、，（）「」：；！？،؛؟।".contains(after);
        if let Chunk { text, form: Form::Address } = &mut chunks[index]
            && is_touched
        {
            *text = if place.is_mdx { format!("[{text}]({text})") } else { format!("<{text}>") };
        }
    }
    chunks
}

fn is_plain_address(text: &str) -> bool {
    (text.starts_with("https://") || text.starts_with("http://"))
        && !text.contains(['*', '{', '['])
        && !text.contains("/_")
}

struct Draft {
    text: String,
    /// The same with all markup but the emphasis reduced to its edges, for the parser to judge out of context.
    sketch: String,
    has_emphasis: bool,
    /// The spaces at which a line may break.
    breaks: Vec<usize>,
}

impl Draft {
    fn of(chunks: &[Chunk], place: Place, edges: (char, char)) -> Self {
        let has_emphasis = chunks.iter().any(|chunk| matches!(chunk.form, Form::Delimiter { .. }));
        let mut draft =
            Self { text: String::new(), sketch: format!("a{}", likeness(edges.0)), has_emphasis, breaks: Vec::new() };
        let whole: String = chunks.iter().map(|chunk| &*chunk.text).collect();
        let closes_formula = |(at, _): (usize, &str)| {
            !whole[..at].ends_with(char::is_whitespace)
                && !whole[at + 1..].starts_with(|next: char| next.is_ascii_digit())
        };
        let (pairs_dollars, pairs_tildes) =
            (whole.match_indices('$').skip(1).any(closes_formula), whole.matches('~').count() > 1);
        let mut starts_line = place.block == Block::Paragraph && (edges.0.is_whitespace() || edges.0 == '>');
        for (index, chunk) in chunks.iter().enumerate() {
            let start = draft.text.len();
            if chunk.form == Form::Text {
                let (before, after) = neighbours(chunks, index, edges);
                draft.push_text(
                    chunks,
                    index,
                    Surroundings { place, before, after, starts_line, pairs_dollars, pairs_tildes },
                );
            } else {
                draft.text.push_str(&chunk.text);
            }
            starts_line = chunk.text.trim_end_matches([' ', '\t', '>']).ends_with(['\n', '\r']);
            match chunk.form {
                _ if !has_emphasis => {}
                Form::Text | Form::Delimiter { .. } => draft.sketch.push_str(&draft.text[start..]),
                _ if starts_line => draft.sketch.push_str("  "),
                _ => {
                    draft.sketch.extend(chunk.text.chars().take(1).chain(chunk.text.chars().next_back()).map(likeness))
                }
            }
        }
        draft.sketch.push(likeness(edges.1));
        draft
    }

    fn push_text(&mut self, chunks: &[Chunk], index: usize, mut around: Surroundings) {
        let mut text = &*chunks[index].text;
        if around.starts_line {
            text = text.trim_ascii_start();
        }
        if index + 1 == chunks.len() && around.after.is_whitespace() {
            text = text.trim_ascii_end();
        }
        let first = text.chars().next().filter(|first| first.is_alphanumeric());
        if let Some(first) = first.filter(|_| emphasis::needs_reference(chunks[..index].iter().rev(), false)) {
            self.text.push_str(&reference(first));
            (text, around.before) = (&text[first.len_utf8()..], ';');
        }
        let last = text.chars().next_back().filter(|last| last.is_alphanumeric());
        let last = last.filter(|_| emphasis::needs_reference(chunks[index + 1..].iter(), true));
        if let Some(last) = last {
            (text, around.after) = (&text[..text.len() - last.len_utf8()], '&');
        }
        let start = self.text.len();
        escape(text, &around, &mut self.text);
        self.text.extend(last.map(reference));
        let spaces = memchr::memchr_iter(b' ', &self.text.as_bytes()[start..]).map(|at| start + at);
        self.breaks.extend(spaces.filter(|&at| may_break(&self.text[..at], &self.text[at + 1..])));
    }

    /// `line_break` is the line end with the indent and the quotation marks of the next line.
    fn wrapped(self, line_break: &str, source_width: usize) -> String {
        let indent = width(line_break.trim_start_matches(['\r', '\n']));
        let columns = source_width.clamp(WRAP_WIDTHS.start, WRAP_WIDTHS.end);
        let (mut out, mut at, mut used) = (String::with_capacity(self.text.len() * 9 / 8), 0, indent);
        for end in self.breaks.iter().copied().chain([self.text.len()]) {
            let mut words = &self.text[at..end];
            if at > 0 && used + lines(words).next().map_or(0, width) > columns {
                out.push_str(line_break);
                (words, used) = (&words[1..], indent);
            }
            out.push_str(words);
            used = words.rfind('\n').map_or(used + width(words), |newline| width(&words[newline + 1..]));
            at = end;
        }
        out
    }
}

/// A line that starts with a letter starts no block. Chinese and Japanese would lose or gain a space.
fn may_break(before: &str, after: &str) -> bool {
    after.starts_with(|first: char| first.is_alphabetic() && !is_unspaced(first))
        && !after.starts_with("import")
        && !after.starts_with("export")
        && before.ends_with(|last: char| !" \t\\>}".contains(last))
}

/// A character that is to emphasis what this one is, and no syntax itself.
fn likeness(character: char) -> char {
    match character {
        _ if character.is_whitespace() => ' ',
        _ if character.is_ascii_punctuation() => ',',
        _ => character,
    }
}
