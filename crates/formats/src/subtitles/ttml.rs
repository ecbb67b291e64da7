//! Timed Text (TTML, DFXP, IMSC, EBU-TT): each paragraph is a cue.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::escape::unescape;
use tolka_text::{CodeKind, Language, has_words};

use super::cue::{self, Cue, Dialect, Kind, Token};
use super::sentence;
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::xml::{self, Node, escape_text};

const DEFAULT_FRAME_RATE: f64 = 30.0;

pub(crate) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let source = root.attribute("xml:lang").unwrap_or_default();
    pass.declare_source(&source);
    root.set_attribute(splice, "xml:lang", pass.target().tag());
    let head = root.child("head").into_iter().flat_map(Node::descendants);
    head.filter(|node| matches!(node.local(), "title" | "desc" | "copyright") && has_words(&node.text()))
        .for_each(|_| pass.report.skip("metadata texts"));
    let Some(body) = root.child("body") else { return Ok(()) };
    set_direction(root, body, splice, pass);
    let rate = |name| root.attribute(name).and_then(|rate| rate.parse().ok());
    let frame_rate = rate("frameRate");
    let mut reader = Reader {
        text: splice.text(),
        frame_rate: frame_rate.unwrap_or(DEFAULT_FRAME_RATE),
        tick_rate: rate("tickRate").or(frame_rate).unwrap_or(1.0),
        cues: Vec::new(),
    };
    reader.division(body, Scope::default().within(root, splice.text()));
    // A file may leave its language to its divisions, and quote another language within them.
    let mut source = Language::from_tag(&source);
    for node in [body].into_iter().chain(body.descendants()) {
        let language = node.attribute("xml:lang").and_then(|tag| Language::from_tag(&tag));
        let Some(language) = language else { continue };
        pass.declare_source(language.tag());
        if node.local() != "span" || source.get_or_insert_with(|| language.clone()).base() == language.base() {
            source.get_or_insert(language);
            node.set_attribute(splice, "xml:lang", pass.target().tag());
        }
    }
    let line_break = format!("<{}br/>", body.prefix());
    sentence::translate(
        &reader.cues,
        &Dialect { decode, escape: escape_text, line_break: Some(&line_break) },
        splice,
        pass,
    )
}

/// Paragraphs inherit their direction from the body.
fn set_direction(root: Node, body: Node, splice: &mut Splice, pass: &Pass) {
    let direction = pass.target().direction();
    if body.attribute("direction").as_deref().unwrap_or("ltr") == direction {
        return;
    }
    let text = splice.text();
    let mut styling = root.attributes().filter(|(_, value)| text[value.clone()].contains("#styl"));
    let prefix = styling.find_map(|(name, _)| name.strip_prefix("xmlns:").filter(|prefix| *prefix != "itts"));
    if prefix.is_none() {
        body.set_attribute(splice, "xmlns:tts", "http://www.w3.org/ns/ttml#styling");
    }
    body.set_attribute(splice, &format!("{}:direction", prefix.unwrap_or("tts")), direction);
}

/// What an element inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    style: &'a str,
    region: &'a str,
    agent: Option<&'a str>,
    preserves_space: bool,
}

impl<'a> Scope<'a> {
    fn within(self, node: Node, text: &'a str) -> Self {
        let raw = |name| node.attribute_span(name).map(|span| &text[span]);
        Self {
            style: raw("style").unwrap_or(self.style),
            region: raw("region").unwrap_or(self.region),
            agent: raw("agent").or(self.agent),
            preserves_space: raw("xml:space").map_or(self.preserves_space, |value| value == "preserve"),
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    frame_rate: f64,
    tick_rate: f64,
    cues: Vec<Cue<'a>>,
}

impl<'a> Reader<'a> {
    fn division(&mut self, node: Node<'a>, scope: Scope<'a>) {
        let scope = scope.within(node, self.text);
        if node.local() != "p" {
            let children = node.elements().filter(|child| matches!(child.local(), "div" | "p"));
            return children.for_each(|child| self.division(child, scope));
        }
        let mut tokens = Vec::new();
        self.push_tokens(node, scope, &mut tokens);
        let time = self.time(node).or_else(|| self.time(node.parent()?));
        self.cues.push(Cue { tokens, time, track: [scope.style, scope.region], speaker: scope.agent, is_sign: false });
    }

    fn push_tokens(&self, parent: Node<'a>, scope: Scope<'a>, tokens: &mut Vec<Token<'a>>) {
        for node in parent.children() {
            let is_reading_aid =
                || node.attribute("ruby").is_some_and(|role| role.starts_with("text") || role == "delimiter");
            let kind = match (node.kind(), node.local()) {
                (xml::Kind::Text, _) if scope.preserves_space => {
                    tokens.extend(cue::tokenize(node.raw(), b"\r\n", cue::line_end));
                    continue;
                }
                (_, "span") if !node.content().is_empty() && !is_reading_aid() => {
                    tokens.push(Token { raw: &self.text[node.start_tag()], kind: Kind::Open("span") });
                    self.push_tokens(node, scope.within(node, self.text), tokens);
                    tokens.push(Token { raw: &self.text[node.end_tag()], kind: Kind::Close("span") });
                    continue;
                }
                (xml::Kind::Text | xml::Kind::CData, _) => Kind::Text,
                (xml::Kind::Entity, _) => Kind::Tag(CodeKind::Word),
                (_, "br") => Kind::LineBreak,
                _ => Kind::Tag(CodeKind::Anchor),
            };
            tokens.push(Token { raw: node.raw(), kind });
        }
    }

    fn time(&self, node: Node) -> Option<Range<f64>> {
        let read = |name| self.seconds(&node.attribute(name)?);
        let begin = read("begin")?;
        Some(begin..read("end").or_else(|| Some(begin + read("dur")?))?)
    }

    fn seconds(&self, expression: &str) -> Option<f64> {
        let (frame, tick) = (self.frame_rate.recip(), self.tick_rate.recip());
        let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("f", frame), ("t", tick)];
        let offset = |(unit, length): (&str, f64)| Some(expression.strip_suffix(unit)?.parse::<f64>().ok()? * length);
        cue::seconds(expression).or_else(|| units.into_iter().find_map(offset))
    }
}

fn decode(raw: &str) -> Cow<'_, str> {
    match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.into(),
        None => unescape(raw).unwrap_or(raw.into()),
    }
}
