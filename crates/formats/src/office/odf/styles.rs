//! What the styles of an OpenDocument file say about how its text looks.

use std::collections::HashMap;

use super::text::is_paragraph;
use crate::office::look::{Look, STYLE};
use crate::office::stylesheet::{Inherited, Stylesheet};
use crate::xml::Node;

/// Revision ids, languages, and settings that go with a script or a font rather than with formatting.
const UNSEEN_ENDINGS: [&str; 9] =
    ["rsid", "language", "country", "script", "-asian", "-complex", "-kerning", "-pitch", "-generic"];
const POINTS_PER_UNIT: [(&str, f64); 6] =
    [("pt", 1.0), ("cm", 72.0 / 2.54), ("mm", 7.2 / 2.54), ("in", 72.0), ("pc", 12.0), ("px", 0.75)];
/// The settings of a shape that make the program fit its text by itself.
pub(super) const FITTING: [&str; 2] = ["shrink-to-fit", "fit-to-size"];

/// The styles that one part can use.
pub(crate) struct Styles<'a> {
    /// Its automatic character styles. Two of them with different names often look the same.
    spans: HashMap<String, Look<'a>>,
    stylesheet: Option<Stylesheet>,
}

impl<'a> Styles<'a> {
    pub(crate) fn read(root: Node<'a>) -> Self {
        let spans = styles_in(root, "automatic-styles").filter(is_for_spans).filter_map(|style| {
            let mut look = look(style);
            style.attribute("parent-style-name").into_iter().for_each(|parent| look.set(STYLE, parent));
            Some((style.attribute("name")?.into_owned(), look))
        });
        Self { spans: spans.collect(), stylesheet: None }
    }

    /// With the styles of paragraphs and shapes too, on top of the file's `common` ones.
    pub(super) fn read_all(root: Node<'a>, common: &Stylesheet) -> Self {
        let mut stylesheet = common.clone();
        add_styles(root, "automatic-styles", &mut stylesheet);
        Self { stylesheet: Some(stylesheet), ..Self::read(root) }
    }

    /// Lays the formatting of a `span` over that around it.
    pub(super) fn apply(&self, span: Node<'a>, look: &mut Look<'a>) {
        let Some(name) = span.attribute("style-name").or_else(|| span.attribute("class-names")) else { return };
        match self.spans.get(&*name) {
            Some(automatic) => look.apply(automatic),
            None => look.set(STYLE, name),
        }
    }

    /// What a paragraph or a shape has from its own style and from those of the shapes around it.
    pub(super) fn inherited(&self, node: Node) -> Option<Inherited<'_>> {
        let stylesheet = self.stylesheet.as_ref()?;
        let around = node.ancestors().take_while(|ancestor| !is_paragraph(*ancestor));
        Some(stylesheet.resolve([node].into_iter().chain(around).filter_map(|node| node.attribute("style-name"))))
    }

    /// The size in points of the text in `run`, which is `paragraph` or a span in it.
    pub(super) fn text_size(&self, paragraph: Node, run: Node<'a>) -> Option<f64> {
        let mut look = Look::default();
        self.apply(run, &mut look);
        look.get("font-size").and_then(points).or_else(|| points(self.inherited(paragraph)?.get("font-size")?))
    }
}

/// The common styles of `styles.xml`.
pub(super) fn common_styles(root: Node) -> Stylesheet {
    let mut stylesheet = Stylesheet::default();
    // The defaults for paragraphs come after those for shapes, and win.
    default_styles(root).for_each(|style| stylesheet.defaults.apply(&look(style).into_owned()));
    add_styles(root, "styles", &mut stylesheet);
    stylesheet
}

pub(super) fn default_language(root: Node) -> Option<String> {
    default_styles(root).filter_map(|style| style.child("text-properties")).find_map(|properties| {
        let country = properties.attribute("country").filter(|country| country != "none");
        let language = properties.attribute("language")?;
        Some(country.map_or_else(|| language.to_string(), |country| format!("{language}-{country}")))
    })
}

fn styles_in<'a>(root: Node<'a>, section: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    root.child(section).into_iter().flat_map(Node::elements)
}

fn default_styles(root: Node) -> impl Iterator<Item = Node> {
    styles_in(root, "styles").filter(|style| style.local() == "default-style")
}

fn is_for_spans(style: &Node) -> bool {
    style.attribute("family").is_some_and(|family| family == "text")
}

fn add_styles(root: Node, section: &str, stylesheet: &mut Stylesheet) {
    for style in styles_in(root, section).filter(|style| style.local() == "style" && !is_for_spans(style)) {
        let Some(name) = style.attribute("name") else { continue };
        let mut look = look(style);
        for setting in FITTING {
            let value = style.child("graphic-properties").and_then(|properties| properties.attribute(setting));
            value.into_iter().for_each(|value| look.set(setting, value));
        }
        stylesheet.add(name.into_owned(), style.attribute("parent-style-name").map(Into::into), look);
    }
}

fn look(style: Node) -> Look {
    let mut look = Look::default();
    let Some(properties) = style.child("text-properties") else { return look };
    for (name, span) in properties.attributes() {
        if !UNSEEN_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            look.set(name.rsplit(':').next().unwrap_or(name), properties.slice(span).into());
        }
    }
    look
}

/// A length such as `2.5cm`, in points.
pub(super) fn points(length: &str) -> Option<f64> {
    POINTS_PER_UNIT.iter().find_map(|(unit, points)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * points))
}
