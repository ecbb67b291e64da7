//! What a shape on a slide inherits from its layout and its master: its size, and its text's size and alignment.

use std::collections::HashMap;
use std::rc::Rc;

use super::{find, is_true, number, rich_text};
use crate::office::look::Look;
use crate::xml::Node;

pub(super) const UNITS_PER_POINT: f64 = 12_700.0;

#[derive(Clone, Default)]
pub(super) struct Frame {
    /// Width and height, in points.
    pub(super) size: Option<(f64, f64)>,
    pub(super) is_unwrapped: bool,
    levels: [Level; 9],
}

/// The settings of a paragraph, or of all paragraphs at one depth of an outline.
#[derive(Clone, Default)]
pub(super) struct Level {
    pub(super) look: Rc<Look<'static>>,
    pub(super) alignment: Alignment,
    pub(super) is_right_to_left: bool,
}

/// Unlike in Word, left and right do not change sides with the direction of the text.
#[derive(Clone, Copy, Default)]
pub(super) enum Alignment {
    #[default]
    Left,
    Right,
    Symmetric,
}

/// The placeholders of a master or a layout.
#[derive(Clone, Default)]
pub(crate) struct Template {
    by_index: HashMap<String, Frame>,
    by_kind: HashMap<String, Frame>,
    other: Frame,
}

impl Template {
    /// The template that a master or a layout makes, on top of this one.
    pub(crate) fn extended(&self, root: Node) -> Self {
        let mut base = self.clone();
        for (kind, style) in [("title", "titleStyle"), ("body", "bodyStyle")] {
            if let Some(style) = find(root, &["txStyles", style]) {
                base.by_kind.entry(kind.to_owned()).or_default().apply_levels(style);
            }
        }
        let mut extended = base.clone();
        for shape in root.descendants().filter(|node| node.local() == "sp") {
            let Some(placeholder) = placeholder(shape) else { continue };
            // Layouts match their master by kind alone.
            if let Some(index) = placeholder.attribute("idx").filter(|_| root.local() == "sldLayout") {
                extended.by_index.insert(index.into_owned(), base.frame(shape));
            }
            extended.by_kind.insert(kind(placeholder), base.frame(shape));
        }
        extended
    }

    pub(super) fn frame(&self, shape: Node) -> Frame {
        let inherited = placeholder(shape).and_then(|placeholder| {
            let by_index = placeholder.attribute("idx").and_then(|index| self.by_index.get(&*index));
            by_index.or_else(|| self.by_kind.get(&kind(placeholder)))
        });
        let mut frame = inherited.unwrap_or(&self.other).clone();
        if let Some(extent) = find(shape, &["txXfrm", "ext"]).or_else(|| find(shape, &["spPr", "xfrm", "ext"])) {
            let points = |axis| number(extent, axis).map(|units| units / UNITS_PER_POINT);
            frame.size = points("cx").zip(points("cy"));
        }
        if let Some(wrap) = find(shape, &["txBody", "bodyPr"]).and_then(|body| body.attribute("wrap")) {
            frame.is_unwrapped = wrap == "none";
        }
        find(shape, &["txBody", "lstStyle"]).into_iter().for_each(|style| frame.apply_levels(style));
        frame
    }
}

impl Frame {
    /// For the text of a table, a chart or a diagram, which is styled from elsewhere.
    pub(super) fn styled(alignment: Alignment) -> Self {
        let level = Level { alignment, look: Rc::new(Look::unknown()), is_right_to_left: false };
        Self { levels: std::array::from_fn(|_| level.clone()), ..Self::default() }
    }

    fn apply_levels(&mut self, style: Node) {
        for settings in style.elements() {
            let depth = settings.local().strip_prefix("lvl").and_then(|name| name.strip_suffix("pPr")?.parse().ok());
            if let Some(level) = depth.and_then(|depth: usize| self.levels.get_mut(depth.checked_sub(1)?)) {
                *level = level.with(settings);
            }
        }
    }

    pub(super) fn level_of(&self, paragraph: Node) -> Level {
        let Some(settings) = paragraph.child("pPr") else { return self.levels[0].clone() };
        let depth = number(settings, "lvl").unwrap_or_default() as usize;
        self.levels[depth.min(self.levels.len() - 1)].with(settings)
    }
}

impl Level {
    fn with(&self, settings: Node) -> Self {
        let alignment = match settings.attribute("algn").as_deref() {
            None => self.alignment,
            Some("l") => Alignment::Left,
            Some("r") => Alignment::Right,
            Some(_) => Alignment::Symmetric,
        };
        let is_right_to_left = settings.attribute("rtl").map_or(self.is_right_to_left, |_| is_true(settings, "rtl"));
        let mut look = self.look.clone();
        if let Some(defaults) = settings.child("defRPr") {
            Rc::make_mut(&mut look).apply(&rich_text::look(defaults).into_owned());
        }
        Self { look, alignment, is_right_to_left }
    }

    /// The size of text with these run properties.
    pub(super) fn points(&self, properties: Option<Node>) -> Option<f64> {
        let own = properties.and_then(|properties| number(properties, "sz"));
        own.or_else(|| self.look.get("sz")?.parse().ok()).map(|hundredths| hundredths / 100.0)
    }
}

pub(super) fn placeholder(shape: Node) -> Option<Node> {
    find(shape, &["nvSpPr", "nvPr", "ph"])
}

/// The kind of the master's placeholder that this one follows.
pub(super) fn kind(placeholder: Node) -> String {
    match placeholder.attribute("type").as_deref() {
        Some("title" | "ctrTitle") => "title",
        Some(kind @ ("dt" | "ftr" | "hdr" | "sldNum" | "sldImg")) => kind,
        _ => "body",
    }
    .to_owned()
}
