//! Writes translations into the pages of a file.

mod draw;
mod embed;
mod erase;
mod links;
mod operators;

use std::collections::BTreeSet;

use kurbo::{Affine, Rect};
use lopdf::{Dictionary, Document};

use crate::layout::Sheet;
use crate::objects::{compressed, dictionary_mut};
use crate::read::{Face, Page};
use crate::set::{Order, Piece, Typesetter};
use crate::{Fonts, Result};
use draw::Painter;
use embed::Subset;
use erase::{Eraser, Forms};
use operators::Operators;

pub(crate) struct Writer<'a> {
    file: &'a mut Document,
    faces: &'a [Face],
    typesetter: Typesetter<'a>,
    is_right_to_left: bool,
    subsets: Vec<Subset>,
    forms: Forms,
    has_unread_pages: bool,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(file: &'a mut Document, faces: &'a [Face], fonts: &'a mut Fonts) -> Self {
        let (is_right_to_left, typesetter) = (fonts.language().is_right_to_left(), Typesetter::new(fonts, faces));
        Self {
            file,
            faces,
            typesetter,
            is_right_to_left,
            subsets: Vec::new(),
            forms: Forms::default(),
            has_unread_pages: false,
        }
    }

    /// Must be called for every page. Gives whether some text overflows, and the characters that no font has.
    pub(crate) fn page(
        &mut self,
        index: usize,
        page: &Page,
        sheets: &[(&Sheet, Vec<Order>)],
    ) -> (bool, BTreeSet<char>) {
        self.has_unread_pages |= page.is_damaged;
        if sheets.is_empty() {
            self.forms.used.extend(page.streams.iter().filter_map(|stream| Some(stream.form.as_ref()?.0)));
            return (false, BTreeSet::new());
        }
        let (mut eraser, mut taken) = (Eraser::new(page), Vec::new());
        let mut sheets: Vec<_> =
            sheets.iter().map(|(sheet, orders)| (*sheet, self.typesetter.set(sheet, orders, &mut taken))).collect();
        // A watermark goes under the text.
        sheets.sort_by_key(|(sheet, _)| !sheet.is_askew);
        for (sheet, pieces) in &sheets {
            for line in pieces.iter().flat_map(|piece| &piece.block.lines).map(|line| &sheet.lines[*line]) {
                eraser.erase(line.letters.iter().map(|letter| letter.glyph).chain(line.twins.iter().copied()));
                line.bands.iter().for_each(|band| eraser.unpaint(&band.operation));
            }
        }
        let mut painter = Painter {
            operators: Operators::new(self.file, page.streams[0].resources),
            subsets: &mut self.subsets,
            faces: self.faces,
            is_right_to_left: self.is_right_to_left,
            links: Vec::new(),
            to_page: Affine::IDENTITY,
        };
        for (sheet, pieces) in &sheets {
            painter.to_page = sheet.frame.inverse();
            pieces.iter().for_each(|piece| replace(piece, sheet, &mut painter, &mut eraser));
        }
        let (new, places) = (painter.operators.content, painter.links);
        links::move_links(
            self.file,
            page,
            places.into_iter().filter(|((on, _), _)| *on == index).map(|((_, group), place)| (group, place)),
        );
        let mut content = eraser.finish(self.file, &mut self.forms);
        content.extend_from_slice(new.as_bytes());
        let content = self.file.add_object(compressed(Dictionary::new(), &content));
        if let Some(node) = dictionary_mut(self.file, page.id) {
            node.set("Contents", content);
            // The thumbnail shows the source, and so does an editor's private copy of the page.
            node.remove(b"Thumb");
            node.remove(b"PieceInfo");
        }
        let overflows = sheets.iter().flat_map(|(_, pieces)| pieces).any(|piece| piece.fit.overflows);
        (overflows, std::mem::take(&mut self.typesetter.missing))
    }

    pub(crate) fn finish(self) -> Result<()> {
        if !self.has_unread_pages {
            self.forms.empty_replaced(self.file);
        }
        self.subsets.iter().try_for_each(|subset| subset.embed(self.file))
    }
}

/// Draws a translation under the tag of its source, and clears the leader dots that it has grown over.
fn replace(piece: &Piece, sheet: &Sheet, painter: &mut Painter, eraser: &mut Eraser) {
    let lines = || piece.block.lines.iter().map(|line| &sheet.lines[*line]);
    let tag = lines().next().and_then(|first| eraser.hand_on_tag(first.letters[first.letters.len() / 2].glyph));
    if let Some((tag, id)) = tag.and_then(|mark| Some((&mark.tag, mark.id?))) {
        painter.operators.push(&[], &format!("/{tag} <</MCID {id}>> BDC"));
    }
    let areas = painter.piece(piece);
    if tag.is_some() {
        painter.operators.push(&[], "EMC");
    }
    for line in lines() {
        let is_covered = |x0: f64, x1: f64| {
            let dot = Rect::new(x0 - 0.3 * line.size, line.y - 0.3 * line.size, x1, line.y);
            areas.iter().any(|area| area.overlaps(dot))
        };
        eraser.erase(line.leader.iter().filter(|dot| is_covered(dot.x0, dot.x1)).map(|dot| dot.glyph));
    }
}
