//! What the styles of an OpenDocument file say about how its text looks, and about the room that it has.

use std::collections::HashMap;

use crate::office::look::{Look, STYLE};
use crate::xml::Node;

/// Revision ids, languages, and the settings that repeat another for a class of script.
const UNSEEN_ENDINGS: [&str; 6] = ["rsid", "language", "country", "script", "-asian", "-complex"];
const POINTS_PER_UNIT: [(&str, f64); 6] =
    [("pt", 1.0), ("cm", 72.0 / 2.54), ("mm", 7.2 / 2.54), ("in", 72.0), ("pc", 12.0), ("px", 0.75)];
/// Styles can name each other as parents in a ring.
const DEEPEST_INHERITANCE: usize = 16;

/// The automatic character styles of one part. Two of them with different names often look the same.
pub(crate) struct Styles<'a>(HashMap<String, Look<'a>>);

impl<'a> Styles<'a> {
    pub(crate) fn read(root: Node<'a>) -> Self {
        let styles = root.child("automatic-styles").into_iter().flat_map(Node::elements);
        let character_styles = styles.filter(|style| style.attribute("family").is_some_and(|family| family == "text"));
        Self(character_styles.filter_map(|style| Some((style.attribute("name")?.into_owned(), look(style)))).collect())
    }

    /// Lays the formatting of a `span` over that around it.
    pub(super) fn apply(&self, span: Node<'a>, look: &mut Look<'a>) {
        let Some(name) = span.attribute("style-name").or_else(|| span.attribute("class-names")) else { return };
        match self.0.get(&*name) {
            Some(automatic) => look.apply(automatic),
            None => look.set(STYLE, name),
        }
    }
}

fn look(style: Node) -> Look {
    let mut look = Look::default();
    style.attribute("parent-style-name").into_iter().for_each(|parent| look.set(STYLE, parent));
    let Some(properties) = style.child("text-properties") else { return look };
    for (name, span) in properties.attributes() {
        if !UNSEEN_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            let start = properties.span().start;
            let value = &properties.raw()[span.start - start..span.end - start];
            look.set(name.rsplit(':').next().unwrap_or(name), value.into());
        }
    }
    look
}

/// What the styles of `styles.xml` mean for the other parts.
#[derive(Default, Clone)]
pub(super) struct Shared {
    pub(super) language: Option<String>,
    sizing: HashMap<String, Sizing>,
}

#[derive(Clone)]
struct Sizing {
    parent: Option<String>,
    points: Option<f64>,
    shrinks: Option<bool>,
}

impl Shared {
    pub(super) fn read(root: Node) -> Self {
        let styles = root.child("styles").into_iter().flat_map(Node::elements);
        let defaults = styles.filter(|style| style.local() == "default-style");
        let language = defaults.filter_map(|style| style.child("text-properties")).find_map(|properties| {
            let country = properties.attribute("country").filter(|country| country != "none");
            let language = properties.attribute("language")?;
            Some(country.map_or_else(|| language.to_string(), |country| format!("{language}-{country}")))
        });
        let mut shared = Self { language, sizing: HashMap::new() };
        shared.add(root.child("styles"));
        shared
    }

    /// These styles, and the automatic ones of a part.
    pub(super) fn with(&self, root: Node) -> Self {
        let mut all = self.clone();
        all.add(root.child("automatic-styles"));
        all
    }

    fn add(&mut self, styles: Option<Node>) {
        for style in styles.into_iter().flat_map(Node::elements) {
            let Some(name) = style.attribute("name").filter(|_| style.local() == "style") else { continue };
            let fitting = style.child("graphic-properties").and_then(|properties| {
                let settings =
                    ["shrink-to-fit", "fit-to-size"].into_iter().filter_map(|name| properties.attribute(name));
                settings.map(|setting| setting != "false").reduce(|one, other| one || other)
            });
            let sizing = Sizing {
                parent: style.attribute("parent-style-name").map(Into::into),
                points: style.child("text-properties").and_then(|properties| points(properties, "font-size")),
                shrinks: fitting,
            };
            self.sizing.insert(name.into_owned(), sizing);
        }
    }

    fn lineage(&self, node: Node) -> impl Iterator<Item = &Sizing> {
        let own = node.attribute("style-name").and_then(|name| self.sizing.get(&*name));
        std::iter::successors(own, |style| self.sizing.get(style.parent.as_ref()?)).take(DEEPEST_INHERITANCE)
    }

    /// The size of the text in a span, a paragraph or a shape.
    pub(super) fn text_size(&self, node: Node) -> Option<f64> {
        [node].into_iter().chain(node.ancestors()).flat_map(|node| self.lineage(node)).find_map(|style| style.points)
    }

    /// Whether the program fits the text to the shape by itself.
    pub(super) fn shrinks(&self, shape: Node) -> bool {
        self.lineage(shape).find_map(|style| style.shrinks).unwrap_or_default()
    }
}

/// A length, in points.
pub(super) fn points(node: Node, attribute: &str) -> Option<f64> {
    let length = node.attribute(attribute)?;
    POINTS_PER_UNIT.iter().find_map(|(unit, points)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * points))
}
