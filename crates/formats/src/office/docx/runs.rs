//! The properties of a Word run: which of them a reader sees, and how a translated run is written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use super::markers::{TWINS, language_attributes, renamed};
use crate::office::flow::Run;
use crate::office::locale::{Locale, ScriptClass};
use crate::office::look::Look;
use crate::office::ooxml::{find, is_true, number};
use crate::office::stylesheet::{Inherited, Stylesheet};
use crate::xml::{Node, escape_text};

/// The children of `rPr` in the schema's order. Extensions follow these, and `rPrChange` comes last.
const ORDER: &str = "rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof \
    snapToGrid vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText vertAlign rtl \
    cs em lang eastAsianLayout specVanish oMath";
/// Proofing, language and revision marks, which a translated run gets afresh.
const MARKS: [&str; 5] = ["noProof", "lang", "rtl", "cs", "rPrChange"];
/// In twentieths of a point. Documents converted from PDF space each word a little differently.
const UNSEEN_SPACING: f64 = 15.0;

pub(super) fn read<'a>(node: Node<'a>, inherited: &Inherited, has_east_asian_text: bool) -> Run<'a> {
    let look = Rc::new(look(node, has_east_asian_text).without(inherited));
    Run { node, look, is_revised: revision(node).is_some() }
}

/// The paragraph styles of a `styles` part. The default one also goes by the empty name.
pub(super) fn stylesheet(root: Node) -> Stylesheet {
    let mut stylesheet = Stylesheet::default();
    let defaults = find(root, &["docDefaults", "rPrDefault"]);
    stylesheet.defaults = defaults.map(|defaults| look(defaults, true).into_owned()).unwrap_or_default();
    for style in root.elements().filter(|style| style.attribute("type").is_some_and(|kind| kind == "paragraph")) {
        let name = style.attribute("styleId").unwrap_or_default().into_owned();
        let parent = style.child("basedOn").and_then(|parent| parent.attribute("val"));
        if is_true(style, "default") {
            stylesheet.add(String::new(), Some(name.clone()), Look::default());
        }
        stylesheet.add(name, parent.map(Into::into), look(style, true));
    }
    stylesheet
}

/// `node` is a run or a style.
fn look(node: Node, has_east_asian_text: bool) -> Look {
    let mut look = Look::default();
    for (name, property) in formatting(node) {
        let value = match name {
            "kern" | "snapToGrid" => None,
            "spacing" if number(property, "val").is_some_and(|spacing| spacing.abs() <= UNSEEN_SPACING) => None,
            "w" if number(property, "val").is_some_and(|percent| (90.0..=110.0).contains(&percent)) => None,
            "rFonts" => {
                let font = |names: &[&str]| names.iter().find_map(|name| property.attribute(name));
                let east_asian = font(&["eastAsiaTheme", "eastAsia"]).filter(|_| has_east_asian_text);
                east_asian.into_iter().for_each(|font| look.set("eastAsia", font));
                font(&["asciiTheme", "ascii", "hAnsi"])
            }
            "color" => property.attribute("val"),
            "shd" if property.attribute("val").is_some_and(|pattern| pattern == "clear") => {
                property.attribute("fill").map(|fill| if fill == "auto" { "none".into() } else { fill })
            }
            _ if property.content().is_empty() && property.attributes().nth(1).is_none() => {
                Some(property.attribute("val").unwrap_or_default())
            }
            _ => Some(property.raw().into()),
        };
        value.into_iter().for_each(|value| look.set(name, value));
    }
    look
}

/// A run's come first, and looking no further matters when it has thousands of lines.
pub(super) fn properties(node: Node) -> Option<Node> {
    if node.local() == "r" { node.elements().next().filter(|first| first.local() == "rPr") } else { node.child("rPr") }
}

fn revision(run: Node) -> Option<Node> {
    properties(run)?.child("rPrChange")
}

/// The properties that format a run. In a complex script `bCs` does the work of `b`, and comes under that name.
fn formatting(run: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let properties = properties(run);
    let has = move |name| properties.and_then(|properties| properties.child(name));
    let is_on = |flag: Node| flag.attribute("val").is_none_or(|value| !matches!(&*value, "0" | "false" | "off"));
    let is_complex = has("rtl").or_else(|| has("cs")).is_some_and(is_on);
    properties.into_iter().flat_map(Node::elements).filter_map(move |property| {
        let name = property.local();
        match TWINS.iter().find(|(plain, twin)| name == *plain || name == *twin) {
            Some(&(plain, twin)) if name == twin => is_complex.then_some((plain, property)),
            Some(&(_, twin)) if is_complex && has(twin).is_some() => None,
            _ => (!MARKS.contains(&name)).then_some((name, property)),
        }
    })
}

pub(super) struct RunWriter<'a> {
    locale: &'a Locale,
    /// The runs whose tracked change of formatting has been written, since its id may be used only once.
    revisions: HashSet<usize>,
}

impl<'a> RunWriter<'a> {
    pub(super) fn new(locale: &'a Locale) -> Self {
        Self { locale, revisions: HashSet::new() }
    }

    /// Writes text with the formatting of `model`. Word wants each script in a run of its own.
    pub(super) fn write(&mut self, mut text: &str, model: Node, out: &mut String) {
        if self.locale.class != ScriptClass::Complex {
            return self.write_run(text, model, false, out);
        }
        while !text.is_empty() {
            let (complex, rest) = text.split_at(text.find(is_western).unwrap_or(text.len()));
            let western =
                &rest[..rest.find(|letter: char| letter.is_alphabetic() && !is_western(letter)).unwrap_or(rest.len())];
            let western = western.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            self.write_run(complex, model, true, out);
            self.write_run(western, model, false, out);
            text = &rest[western.len()..];
        }
    }

    fn write_run(&mut self, text: &str, model: Node, is_complex: bool, out: &mut String) {
        if text.is_empty() {
            return;
        }
        let prefix = model.prefix();
        // The start tag may declare the prefix.
        out.push_str(&model.raw()[..model.start_tag().len()]);
        out.extend(["<", prefix, "rPr>"]);
        self.write_properties(model, is_complex, out);
        out.extend(["</", prefix, "rPr>"]);
        for piece in text.split_inclusive(|character| element_for(character).is_some()) {
            let element = piece.chars().next_back().and_then(element_for);
            let words = piece.trim_end_matches(|character| element_for(character).is_some());
            if !words.is_empty() {
                out.extend(["<", prefix, "t xml:space=\"preserve\">"]);
                escape_text(words, out);
                out.extend(["</", prefix, "t>"]);
            }
            out.extend(element.into_iter().flat_map(|name| ["<", prefix, name, "/>"]));
        }
        out.extend(["</", prefix, "r>"]);
    }

    fn write_properties(&mut self, model: Node, is_complex: bool, out: &mut String) {
        let prefix = model.prefix();
        let mut properties: Vec<(&str, Cow<str>)> = Vec::new();
        for (name, property) in formatting(model) {
            match TWINS.iter().find(|(plain, _)| name == *plain) {
                Some(&(plain, twin)) => {
                    properties.extend([plain, twin].map(|name| (name, renamed(property, name).into())))
                }
                None => properties.push((if property.prefix() == prefix { name } else { "" }, property.raw().into())),
            }
        }
        if is_complex {
            let flag = if self.locale.is_right_to_left { "rtl" } else { "cs" };
            properties.push((flag, format!("<{prefix}{flag}/>").into()));
        }
        // Attributes need a prefix to be in the namespace.
        if !prefix.is_empty() {
            let tag = &self.locale.tag;
            let attributes: String =
                language_attributes(self.locale).map(|name| format!(" {prefix}{name}=\"{tag}\"")).collect();
            properties.push(("lang", format!("<{prefix}lang{attributes}/>").into()));
        }
        properties
            .sort_by_cached_key(|(name, _)| ORDER.split(' ').position(|known| known == *name).unwrap_or(usize::MAX));
        out.extend(properties.iter().map(|(_, xml)| &**xml));
        let revision = revision(model).filter(|_| self.revisions.insert(model.span().start));
        out.extend(revision.map(Node::raw));
    }
}

fn element_for(character: char) -> Option<&'static str> {
    match character {
        '\t' => Some("tab"),
        '\n' => Some("br"),
        '\u{2011}' => Some("noBreakHyphen"),
        _ => None,
    }
}

/// Latin, Greek, Cyrillic and Armenian letters.
fn is_western(letter: char) -> bool {
    letter.is_alphabetic() && matches!(letter, ..'\u{0590}' | '\u{1E00}'..'\u{2000}')
}
