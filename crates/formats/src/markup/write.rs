//! Offers a run for translation, and writes the answer back in the syntax of its place.

use std::ops::Range;

use tolka_text::message::Part;

use super::html::escape::{Quote, escape};
use super::markdown::{self, Place};
use super::run::{Content, Item, Spelling};
use crate::Result;
use crate::inline::Inline;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;

#[derive(Clone, Copy)]
pub(crate) enum Syntax<'a> {
    Html(Quote),
    Markdown(Place<'a>),
}

/// Returns whether the words changed in more than their case. `what` names an attribute in the location.
pub(super) fn translate(
    items: &[Item],
    what: &str,
    syntax: Syntax,
    splice: &mut Splice,
    pass: &mut Pass,
) -> Result<bool> {
    let Some(first_word) = items.iter().find(|item| item.has_words()) else { return Ok(false) };
    let mut inline = Inline::default();
    for (index, item) in items.iter().enumerate() {
        match &item.content {
            Content::Text(text) => inline.push_text(text),
            Content::Space => inline.push_text(" "),
            Content::Code(code) => inline.push_mark(code.role, code.label.clone(), index),
        }
    }
    let location =
        format!("line {}{}{what}", splice.line(first_word.span.start), if what.is_empty() { "" } else { ", " });
    let Some(translated) = pass.inline(&Unit::prose(&location), &inline)? else { return Ok(false) };
    let pieces: Vec<_> = (translated.value.iter())
        .map(|part| match part {
            Part::Text(text) => Piece::Text(text),
            Part::Kept(text) => Piece::Kept(text),
            Part::Mark(mark) => Piece::Code(&items[*inline.payload(*mark)]),
        })
        .collect();
    let is_reworded =
        pieces.iter().filter_map(Piece::text).collect::<String>().to_lowercase() != inline.text().to_lowercase();
    let (items, pieces) = without_unchanged_edges(items, &pieces);
    let span = items[0].span.start..items[items.len() - 1].span.end;
    let mut text = match syntax {
        Syntax::Html(quote) => write_html(pieces, quote, &span, splice),
        Syntax::Markdown(place) => markdown::write(pieces, items, place, splice),
    };
    if splice.text()[span.clone()].contains("&nbsp;") {
        text = text.replace('\u{A0}', "&nbsp;");
    }
    splice.replace(span, text);
    Ok(is_reworded)
}

/// A part of a translation, with its mark looked up.
pub(crate) enum Piece<'a> {
    Text(&'a str),
    Kept(&'a str),
    Code(&'a Item),
}

impl Piece<'_> {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Kept(text) => Some(text),
            Self::Code(_) => None,
        }
    }
}

/// Leaves out the tags and white space around the words, so that their layout stays as it is.
fn without_unchanged_edges<'a>(items: &'a [Item], pieces: &'a [Piece]) -> (&'a [Item], &'a [Piece<'a>]) {
    let is_same = |(item, piece): &(&Item, &Piece)| match piece {
        Piece::Kept(" ") => item.is_space(),
        Piece::Code(code) => std::ptr::eq(*code, *item) && item.code().is_some_and(|c| c.spelling == Spelling::Source),
        _ => false,
    };
    let start = items.iter().zip(pieces).take_while(is_same).count();
    let (items, pieces) = (&items[start..], &pieces[start..]);
    let end = items.iter().rev().zip(pieces.iter().rev()).take_while(is_same).count();
    (&items[..items.len() - end], &pieces[..pieces.len() - end])
}

fn write_html(pieces: &[Piece], quote: Quote, span: &Range<usize>, splice: &Splice) -> String {
    let mut out = String::with_capacity(span.len() * 3 / 2);
    for piece in pieces {
        match piece {
            Piece::Text(text) | Piece::Kept(text) => escape(text, quote, &mut out),
            Piece::Code(item) => splice.copy(item.span.clone(), &mut out),
        }
    }
    out
}
