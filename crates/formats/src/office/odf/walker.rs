//! Walks the XML of an OpenDocument part: paragraphs wherever they are, alternative text, slides and styles.

use super::styles::{FITTING, points};
use super::text::{is_paragraph, shows_prose};
use super::{Object, Styles, Text, markers};
use crate::Result;
use crate::office::fit::{DEFAULT_POINTS, Growth, Room, overflow_warning};
use crate::office::visitor::has_whole_word;
use crate::office::{Place, Visitor};
use crate::xml::Node;

/// The placeholders of a master page that only prompt the author.
const PROMPTS: [&str; 4] = ["title", "subtitle", "outline", "notes"];
/// The usual padding of a shape on both sides together, in points: across, and down.
const PADDING: (f64, f64) = (14.2, 7.1);

pub(crate) struct Walker<'a, 's> {
    styles: &'s Styles<'a>,
    /// The embedded objects met so far, for `walk_objects`.
    pub(crate) objects: Vec<Object>,
    slides: usize,
    /// The paragraphs of the shape being walked, on a slide.
    growths: Vec<Growth>,
}

impl<'a, 's> Walker<'a, 's> {
    pub(crate) fn new(styles: &'s Styles<'a>) -> Self {
        Self { styles, objects: Vec::new(), slides: 0, growths: Vec::new() }
    }

    /// Translates all within `node`, and gives the styles there the target's language and direction.
    pub(crate) fn walk(&mut self, node: Node<'a>, visitor: &mut Visitor) -> Result<()> {
        let parent = node.parent().unwrap_or(node);
        match node.local() {
            _ if is_paragraph(node) => return self.paragraph(node, visitor),
            // A presentation that is embedded in another file has no slide numbers of its own.
            "page" if parent.local() == "presentation" && visitor.place.name.is_empty() => {
                self.slides += 1;
                return self.walk_in(Place::slide(self.slides), node, visitor);
            }
            "notes" if visitor.place.slide.is_some() => {
                return self.walk_in(visitor.place.within("notes", "notes"), node, visitor);
            }
            "deletion" => {
                visitor.pass.report.skip("tracked deletions");
                return Ok(());
            }
            "table-cell" if is_computed(node) => return Ok(()),
            "frame" if is_prompt(node) => {
                visitor.pass.report.skip("prompts in slide layouts");
                return Ok(());
            }
            "frame" | "custom-shape" | "rect" | "ellipse" if visitor.place.part == "slides" => {
                return self.shape(node, visitor);
            }
            _ if shows_prose(node) => visitor.translate_repeat(node, "field")?,
            "title" | "desc" if node.elements().next().is_none() && parent.prefix() != node.prefix() => {
                visitor.translate_content(node, "alt text")?;
            }
            "header-decl" | "footer-decl" => visitor.translate_content(node, "slide footer")?,
            "button" | "checkbox" | "radio" | "fixed-text" => {
                visitor.translate_attribute(node, "label", "form label")?
            }
            "index-title-template" => visitor.translate_content(node, "index title")?,
            "outline-level-style" | "list-level-style-number" if is_word(node, "num-prefix") => {
                visitor.translate_attribute(node, "num-prefix", "list label")?;
            }
            // After an object, an image is only its preview.
            "image" if parent.elements().next() == Some(node) => visitor.pass.report.skip("pictures"),
            "object-ole" => visitor.pass.report.skip("embedded objects"),
            "object" => self.objects.extend(node.attribute("href").map(|folder| {
                (folder.trim_start_matches(['#', '.', '/']).trim_end_matches('/').to_owned(), visitor.place.clone())
            })),
            _ if visitor.pass.is_merging() => markers::update(node, visitor),
            _ => {}
        }
        self.walk_children(node, visitor)
    }

    fn walk_children(&mut self, node: Node<'a>, visitor: &mut Visitor) -> Result<()> {
        node.elements().try_for_each(|child| self.walk(child, visitor))
    }

    fn walk_in(&mut self, place: Place, node: Node<'a>, visitor: &mut Visitor) -> Result<()> {
        let outer = (std::mem::replace(&mut visitor.place, place), std::mem::take(&mut visitor.paragraphs));
        self.walk_children(node, visitor)?;
        (visitor.place, visitor.paragraphs) = outer;
        Ok(())
    }

    fn paragraph(&mut self, node: Node<'a>, visitor: &mut Visitor) -> Result<()> {
        let text = Text::read(node, self.styles, &mut visitor.pass.report);
        let parts = visitor.offer(&text.paragraph)?;
        // A note or a frame is edited first, so that its code takes the translation along.
        self.walk_children(node, visitor)?;
        if visitor.pass.is_merging() && visitor.place.part == "slides" {
            let before = text.paragraph.shown();
            let after = parts.as_ref().map_or_else(|| before.clone(), |parts| text.paragraph.shown_as(parts));
            let points = self.styles.text_size(node, text.paragraph.main.unwrap_or(node)).unwrap_or(DEFAULT_POINTS);
            self.growths.push(Growth { before, after, points });
        }
        if let Some(parts) = parts {
            let xml = text.write(&parts, visitor.splice);
            node.set_content(visitor.splice, xml);
        }
        Ok(())
    }

    fn shape(&mut self, shape: Node<'a>, visitor: &mut Visitor) -> Result<()> {
        self.growths.clear();
        self.walk_children(shape, visitor)?;
        let length = |name| points(&shape.attribute(name)?);
        let Some((width, height)) = length("width").zip(length("height")) else { return Ok(()) };
        let room = Room { width: width - PADDING.0, height: height - PADDING.1, wraps: true };
        let shrinks = self.styles.inherited(shape).is_some_and(|style| {
            FITTING.iter().any(|setting| style.get(setting).is_some_and(|value| value != "false"))
        });
        if !shrinks && room.scale_to_fit(&self.growths, 1.0) != Some(1.0) {
            let name = shape.attribute("name").map(|name| format!("\"{name}\""));
            let name = name.or_else(|| shape.attribute("class").map(|class| format!("the {class}")));
            visitor.pass.report.warn(overflow_warning(&visitor.place.locate(name.as_deref().unwrap_or("a shape"))));
        }
        Ok(())
    }
}

/// A cell whose text only shows its value.
fn is_computed(cell: Node) -> bool {
    cell.attribute_span("formula").is_some() || cell.attribute("value-type").is_some_and(|kind| kind != "string")
}

fn is_prompt(frame: Node) -> bool {
    frame.attribute("class").is_some_and(|class| PROMPTS.contains(&&*class))
        && frame.ancestors().any(|ancestor| ancestor.local() == "master-page")
}

fn is_word(node: Node, attribute: &str) -> bool {
    node.attribute(attribute).is_some_and(|text| has_whole_word(&text))
}
