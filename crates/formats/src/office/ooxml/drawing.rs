//! Walks DrawingML: slides, text boxes, tables, charts, SmartArt and alternative text.

use tolka_text::has_words;

use super::shrink::{TableHeight, fit_shape};
use super::template::{Alignment, Frame, Level, Template, kind, placeholder};
use super::{RichText, insert_child, is_true};
use crate::Result;
use crate::office::Visitor;
use crate::office::fit::{DEFAULT_POINTS, Growth};
use crate::office::stylesheet::Inherited;
use crate::xml::Node;

/// What holds the labels that a chart has copied from its data.
const LABEL_LISTS: [&str; 6] = ["strCache", "strLit", "multiLvlStrCache", "strDim", "txData", "tx"];

#[derive(Default)]
pub(crate) struct Drawing<'t> {
    pub(crate) template: Option<&'t Template>,
    /// A master or a layout, whose placeholders only prompt the author.
    pub(crate) is_template: bool,
    /// Text that outgrows its shape is made smaller.
    pub(crate) shrinks: bool,
    /// A workbook's charts take their labels from its cells.
    pub(crate) keeps_chart_labels: bool,
}

impl Drawing<'_> {
    /// Translates all within `node`.
    pub(crate) fn walk(&self, node: Node, visitor: &mut Visitor) -> Result<()> {
        if self.visit(node, visitor)? {
            return Ok(());
        }
        node.elements().try_for_each(|child| self.walk(child, visitor))
    }

    /// Handles one element, and tells whether that covered all within it.
    pub(crate) fn visit(&self, node: Node, visitor: &mut Visitor) -> Result<bool> {
        let parent = node.parent().unwrap_or(node);
        match node.local() {
            "txBody" => return self.shape_text(node, parent, visitor).map(|()| true),
            "rich" | "txPr" | "t" if node.child("p").is_some() => {
                return self.paragraphs(node, &Frame::styled(Alignment::Symmetric), visitor).map(|_| true);
            }
            "tbl" if parent.local() == "graphicData" => return self.table(node, visitor).map(|()| true),
            "docPr" | "cNvPr" => {
                visitor.translate_attribute(node, "title", "alt text title")?;
                visitor.translate_attribute(node, "descr", "alt text")?;
            }
            "hlinkClick" => visitor.translate_attribute(node, "tooltip", "link tip")?,
            "v" | "pt" if !self.keeps_chart_labels && is_chart_label(node) => {
                visitor.translate_repeat(node, "label")?;
            }
            "text" if parent.local() == "cm" => visitor.translate_content(node, "text")?,
            "pic" | "imagedata" => count(node, "pictures", visitor),
            "oleObj" | "OLEObject" | "objectEmbed" | "altChunk" => count(node, "embedded objects", visitor),
            "externalData" => count(node, "workbooks behind charts, apart from the labels", visitor),
            "oMath" if parent.local() != "rPr" => {
                count(node, "formulas", visitor);
                return Ok(true);
            }
            "defRPr" if visitor.pass.is_merging() => set_language(node, visitor),
            _ => {}
        }
        Ok(false)
    }

    fn shape_text(&self, body: Node, shape: Node, visitor: &mut Visitor) -> Result<()> {
        let is_prompt = |placeholder| !matches!(kind(placeholder).as_str(), "ftr" | "hdr");
        if self.is_template && placeholder(shape).is_some_and(is_prompt) {
            visitor.pass.report.skip("prompts in slide layouts");
            return Ok(());
        }
        let frame = self.template.unwrap_or(&Template::default()).frame(shape);
        let paragraphs = self.paragraphs(body, &frame, visitor)?;
        if self.shrinks && has_changed(&paragraphs) {
            fit_shape(shape, &frame, &paragraphs, visitor);
        }
        Ok(())
    }

    fn table(&self, table: Node, visitor: &mut Visitor) -> Result<()> {
        let (frame, mut height, mut is_translated) = (Frame::styled(Alignment::Left), TableHeight::new(table), false);
        for row in table.elements().filter(|row| row.local() == "tr") {
            let mut cells = Vec::new();
            for cell in row.elements().filter(|cell| cell.local() == "tc") {
                let paragraphs = cell.child("txBody").map(|body| self.paragraphs(body, &frame, visitor));
                cells.push((cell, paragraphs.transpose()?.unwrap_or_default()));
            }
            is_translated |= cells.iter().any(|(_, paragraphs)| has_changed(paragraphs));
            height.add_row(row, &cells);
        }
        let is_right_to_left = table.child("tblPr").is_some_and(|settings| is_true(settings, "rtl"));
        if is_translated && is_right_to_left != visitor.locale.is_right_to_left {
            set_direction(table, "tblPr", None, visitor);
        }
        if self.shrinks {
            height.check(table, visitor);
        }
        Ok(())
    }

    /// While merging, gives each paragraph before and after.
    fn paragraphs(&self, body: Node, frame: &Frame, visitor: &mut Visitor) -> Result<Vec<Growth>> {
        let mut growths = Vec::new();

        for node in body.elements().filter(|node| node.local() == "p") {
            let level = frame.level_of(node);
            let text = RichText::read_inheriting(node, Some(&Inherited(vec![&level.look])));
            let parts = visitor.offer(&text.paragraph)?;
            node.elements().try_for_each(|child| self.walk(child, visitor))?;
            if !visitor.pass.is_merging() {
                continue;
            }
            let before = text.paragraph.shown();
            let after = parts.as_ref().map_or_else(|| before.clone(), |parts| text.paragraph.shown_as(parts));
            let properties = text.paragraph.main.and_then(|run| run.child("rPr")).or_else(|| node.child("endParaRPr"));
            let points = level.points(properties).unwrap_or(DEFAULT_POINTS);
            growths.push(Growth { before, after, points });
            // Numbers and blank lines follow the text around them.
            if parts.is_some() || !has_words(text.text()) {
                turn(node, &level, visitor);
                node.elements().for_each(|child| set_language(child.child("rPr").unwrap_or(child), visitor));
            }
            if let Some(parts) = parts {
                let xml = text.write(&parts, &visitor.locale.tag, visitor.splice);
                visitor.splice.replace(text.span(), xml);
            }
        }
        Ok(growths)
    }
}

fn has_changed(paragraphs: &[Growth]) -> bool {
    paragraphs.iter().any(|paragraph| paragraph.before != paragraph.after)
}

fn set_language(properties: Node, visitor: &mut Visitor) {
    if let Some(span) = properties.attribute_span("lang") {
        visitor.splice.replace(span, &visitor.locale.tag);
    }
}

/// Gives a paragraph the target's direction, and moves it to the other side if that is a change.
fn turn(paragraph: Node, level: &Level, visitor: &mut Visitor) {
    if level.is_right_to_left != visitor.locale.is_right_to_left {
        let alignment = match level.alignment {
            Alignment::Left if visitor.locale.is_right_to_left => Some("r"),
            Alignment::Right => Some("l"),
            Alignment::Left | Alignment::Symmetric => None,
        };
        set_direction(paragraph, "pPr", alignment, visitor);
    }
}

/// `settings` names the first child of `node`, which is made if it is missing.
fn set_direction(node: Node, settings: &str, alignment: Option<&str>, visitor: &mut Visitor) {
    let direction = ("rtl", if visitor.locale.is_right_to_left { "1" } else { "0" });
    let attributes = alignment.map(|alignment| ("algn", alignment)).into_iter().chain([direction]);
    match node.child(settings) {
        Some(settings) => attributes.for_each(|(name, value)| settings.set_attribute(visitor.splice, name, value)),
        None => {
            let attributes: String = attributes.map(|(name, value)| format!(" {name}=\"{value}\"")).collect();
            insert_child(node, &[], format!("<{}{settings}{attributes}/>", node.prefix()), visitor.splice);
        }
    }
}

fn is_chart_label(node: Node) -> bool {
    let list = node.ancestors().find(|ancestor| !matches!(ancestor.local(), "pt" | "lvl"));
    node.elements().next().is_none() && list.is_some_and(|list| LABEL_LISTS.contains(&list.local()))
}

/// A fallback is a second copy of something, for older programs.
fn count(node: Node, what: &str, visitor: &mut Visitor) {
    if !node.ancestors().any(|ancestor| ancestor.local() == "Fallback") {
        visitor.pass.report.skip(what);
    }
}
