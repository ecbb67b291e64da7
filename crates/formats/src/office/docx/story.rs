//! Walks a WordprocessingML part: its paragraphs, the text boxes within those, and the text in attributes.

use tolka_text::message::{Part, Role};
use tolka_text::{CodeKind, has_words};

use super::field::text_of;
use super::reader::Reading;
use super::runs::RunWriter;
use super::{markers, reader};
use crate::Result;
use crate::inline::Inline;
use crate::office::Visitor;
use crate::office::ooxml::Drawing;
use crate::office::stylesheet::Stylesheet;
use crate::office::visitor::has_whole_word;
use crate::unit::Unit;
use crate::xml::{Node, escape_attribute, escape_text};

pub(super) fn walk(node: Node, stylesheet: &Stylesheet, visitor: &mut Visitor) -> Result<()> {
    match node.local() {
        "p" => return paragraph(node, stylesheet, visitor),
        // Each reader shows one of these in the paragraph around them, so each is translated by itself.
        "Choice" | "Fallback" if reader::has_runs(node) => return paragraph(node, stylesheet, visitor),
        // What was there before a tracked change is a record, and stays as it was.
        "del" | "moveFrom" | "rPrChange" | "pPrChange" | "tblPrChange" | "sectPrChange" => return Ok(()),
        "sdt" if reader::is_computed_control(node) => return Ok(()),
        "hyperlink" => visitor.translate_attribute(node, "tooltip", "link tip")?,
        "listItem" => visitor.translate_attribute(node, "displayText", "list choice")?,
        "listEntry" => visitor.translate_attribute(node, "val", "list choice")?,
        "tblCaption" | "tblDescription" => visitor.translate_attribute(node, "val", "table alt text")?,
        "textpath" => visitor.translate_attribute(node, "string", "WordArt")?,
        "shape" => visitor.translate_attribute(node, "alt", "alt text")?,
        "lvlText" => list_label(node, visitor)?,
        _ if Drawing::default().visit(node, visitor)? => return Ok(()),
        _ if visitor.pass.is_merging() => markers::update(node, visitor),
        _ => {}
    }
    node.elements().try_for_each(|child| walk(child, stylesheet, visitor))
}

fn paragraph(node: Node, stylesheet: &Stylesheet, visitor: &mut Visitor) -> Result<()> {
    let Reading { paragraph, span, references } = reader::read(node, stylesheet, &mut visitor.pass.report);
    let parts = visitor.offer(&paragraph)?;
    // A text box is edited first, so that its code takes the translation along.
    node.elements().try_for_each(|child| walk(child, stylesheet, visitor))?;
    references.iter().try_for_each(|result| reference(result, visitor))?;
    let is_marked = parts.is_some() || (visitor.pass.is_merging() && !has_words(paragraph.inline.text()));
    if is_marked && node.local() == "p" {
        markers::PARAGRAPH.set(node, visitor);
    }
    if let Some(parts) = parts {
        let mut writer = RunWriter::new(&visitor.locale);
        let xml = paragraph.write(&parts, visitor.splice, |text, model, out| writer.write(text, model, out));
        visitor.splice.replace(span, xml);
    }
    Ok(())
}

/// Word shows a cross-reference's old text until the fields are updated, so that is translated by itself.
fn reference(result: &[Node], visitor: &mut Visitor) -> Result<()> {
    let Some(mut text) = visitor.offer_text(&text_of(result), "cross-reference")? else { return Ok(()) };
    for node in result {
        let mut xml = format!("<{} xml:space=\"preserve\">", node.name());
        escape_text(&std::mem::take(&mut text), &mut xml);
        visitor.splice.replace(node.span(), format!("{xml}</{}>", node.name()));
    }
    Ok(())
}

/// The words before a list's numbers, as in `Chapter %1`.
fn list_label(node: Node, visitor: &mut Visitor) -> Result<()> {
    let (Some(label), Some(span)) = (node.attribute("val"), node.attribute_span("val")) else { return Ok(()) };
    if !label.contains('%') || !has_whole_word(&label) {
        return Ok(());
    }
    let (mut inline, mut rest) = (Inline::default(), &*label);
    while let Some(at) = rest.as_bytes().windows(2).position(|pair| pair[0] == b'%' && pair[1].is_ascii_digit()) {
        inline.push_text(&rest[..at]);
        inline.push_mark(Role::Alone(CodeKind::Number), "number", &rest[at..at + 2]);
        rest = &rest[at + 2..];
    }
    inline.push_text(rest);
    let unit = Unit { part: Some("numbering"), ..Unit::prose("list label") };
    if let Some(translated) = visitor.pass.inline(&unit, &inline)? {
        let pieces = translated.value.iter().map(|part| match part {
            Part::Text(text) | Part::Kept(text) => text.as_str(),
            Part::Mark(mark) => inline.payload(*mark),
        });
        visitor.splice.replace(span, escape_attribute(&pieces.collect::<String>()));
    }
    Ok(())
}
