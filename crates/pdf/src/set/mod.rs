//! Sets translations in the place of their paragraphs: first into the free space around them, then smaller.

mod fit;
mod fonts;
mod room;
mod script;
mod shape;
mod stack;

use std::collections::BTreeSet;

use kurbo::Rect;
use parley::LayoutContext;

use crate::layout::{Block, Paragraph, Sheet, Span};
use crate::read::Face;
pub(crate) use fit::Fit;
pub use fonts::Fonts;
pub(crate) use room::Room;
use room::Surroundings;
use shape::Wording;
pub(crate) use shape::{Shaped, is_invisible};

/// A block to be set again, as its index in a paragraph with this translation.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub(crate) paragraph: &'a Paragraph,
    pub(crate) block: usize,
    pub(crate) translation: &'a [Span],
}

/// A block with its translation, broken into lines.
pub(crate) struct Piece<'a> {
    pub(crate) paragraph: &'a Paragraph,
    pub(crate) block: &'a Block,
    pub(crate) shaped: Shaped,
    pub(crate) room: Room,
    pub(crate) fit: Fit,
    /// The width of the original's letters beside that of the built-in ones, if it is set in those.
    relative_width: Option<f64>,
}

pub(crate) struct Typesetter<'a> {
    fonts: &'a mut Fonts,
    context: LayoutContext<usize>,
    relative_widths: Vec<Option<f64>>,
    /// Characters that no font has.
    pub(crate) missing: BTreeSet<char>,
}

impl<'a> Typesetter<'a> {
    pub(crate) fn new(fonts: &'a mut Fonts, faces: &[Face]) -> Self {
        let relative_widths =
            faces.iter().map(|face| fonts.script.is_built_in().then(|| fonts::relative_width(face))).collect();
        Self { fonts, context: LayoutContext::new(), relative_widths, missing: BTreeSet::new() }
    }

    /// `taken` is what the page's other sheets have been given, in the page's space. This sheet's share is added.
    pub(crate) fn set<'p>(&mut self, sheet: &'p Sheet, orders: &[Order<'p>], taken: &mut Vec<Rect>) -> Vec<Piece<'p>> {
        let around =
            Surroundings::new(sheet, orders.iter().map(|order| &order.paragraph.blocks[order.block]).collect(), taken);
        let mut rooms = around.rooms();
        let stacks = stack::stacks(&around, &rooms);
        if self.fonts.language.is_right_to_left() {
            stacks.iter().for_each(|stack| stack.mirror(&around, &mut rooms));
        }
        let piece = |(&Order { paragraph, block, translation }, room): (&Order<'p>, Room)| {
            let wording = Wording::new(translation, self.fonts, &mut self.missing);
            let (share, block) = (wording.shares(&paragraph.blocks).swap_remove(block), &paragraph.blocks[block]);
            let shaped = Shaped::new(&wording, share, paragraph, block.size, self.fonts, &mut self.context);
            Piece {
                paragraph,
                block,
                shaped,
                room,
                fit: Fit::default(),
                relative_width: self.relative_widths[paragraph.styles[0].face],
            }
        };
        let mut pieces: Vec<_> = orders.iter().zip(rooms).map(piece).collect();
        fit::fit(&mut pieces, &stacks, self.fonts.script.line_metrics(), sheet.bounds.y1);
        taken.extend(pieces.iter().map(|piece| sheet.frame.inverse().transform_rect_bbox(piece.area())));
        pieces
    }
}

impl Piece<'_> {
    /// What its lines may cover.
    fn area(&self) -> Rect {
        let (Fit { baseline, pitch, stretch, .. }, Block { rect, size, indents, .. }) = (self.fit, self.block);
        let growth = (f64::from(self.shaped.layout.width()) * stretch + indents.1 - rect.width()).max(0.0);
        let bottom = baseline + self.shaped.layout.len().saturating_sub(1) as f64 * pitch;
        Rect::new(
            (rect.x0 - growth).max(self.room.rect.x0),
            baseline - 0.8 * size,
            (rect.x1 + growth).min(self.room.rect.x1),
            bottom + 0.2 * size,
        )
    }
}
