//! Reads and writes the runs of a DrawingML paragraph (`a:p`) or a SpreadsheetML string (`si`, `is`, `text`).

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use tolka_text::message::Part;

use crate::Result;
use crate::office::flow::{BREAK, Flow, LINE_BREAK, Run, TAB, WORD};
use crate::office::look::Look;
use crate::office::paragraph::Paragraph;
use crate::office::stylesheet::Inherited;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::{Node, escape_text};

/// Proofing marks, editing state, and settings that come with a script rather than with formatting.
const UNSEEN: [&str; 14] = [
    "lang", "altLang", "dirty", "err", "noProof", "smtClean", "smtId", "kumimoji", "kern", "rtl", "ea", "cs", "sym",
    "charset",
];
/// What a translated DrawingML run does not inherit.
const STALE: [&str; 5] = ["lang", "altLang", "err", "noProof", "rtl"];

pub(crate) struct RichText<'a> {
    pub(super) paragraph: Paragraph<'a>,
    span: Range<usize>,
}

impl<'a> RichText<'a> {
    /// Reads a SpreadsheetML string.
    pub(crate) fn read(container: Node<'a>) -> Self {
        Self::read_inheriting(container, None)
    }

    pub(super) fn read_inheriting(container: Node<'a>, inherited: Option<&Inherited>) -> Self {
        let run = |node: Node<'a>| {
            let mut look = node.child("rPr").map(look).unwrap_or_default();
            if let Some(inherited) = inherited {
                look = look.without(inherited);
            }
            Run { node, look: Rc::new(look), is_revised: false }
        };
        let (mut flow, mut span) = (Flow::default(), container.content());
        let is_drawing = container.local() == "p";
        for child in container.elements() {
            match (child.local(), child.child("t")) {
                ("pPr", _) => span.start = child.span().end,
                ("endParaRPr" | "phoneticPr", _) => {
                    span.end = child.span().start;
                    break;
                }
                // The reading of Japanese text says nothing about its translation.
                ("rPh", _) | ("r", None) => {}
                ("t", _) => flow.push_text(decode(child.text()), &run(child)),
                ("r", Some(text)) => match run(child) {
                    run if run.look.is_symbolic() => flow.push_code(WORD, "symbol", vec![child.span()]),
                    run => flow.push_text(if is_drawing { text.text() } else { decode(text.text()) }, &run),
                },
                ("br", _) => flow.push_code(BREAK, LINE_BREAK, vec![child.span()]),
                ("fld", _) => flow.push_code(WORD, "field", vec![child.span()]),
                _ => flow.push_code(WORD, "formula", vec![child.span()]),
            }
        }
        Self { paragraph: Paragraph::new(flow), span }
    }

    /// Without its formatting.
    pub(crate) fn text(&self) -> &str {
        self.paragraph.inline.text()
    }

    /// What a translation replaces: the runs, without the settings around them.
    pub(crate) fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Offers a SpreadsheetML string. While merging, gives the XML of its translated runs.
    pub(crate) fn translate(&self, unit: &Unit, splice: &Splice, pass: &mut Pass) -> Result<Option<String>> {
        let Some(translated) = pass.inline(unit, &self.paragraph.inline)? else { return Ok(None) };
        // A bare `t` can only stand alone.
        let is_bare = self.paragraph.inline.marked().marks.iter().all(|mark| mark.label == TAB);
        Ok(Some(self.paragraph.write(&translated.value, splice, |text, run, out| {
            let (prefix, is_run) = (run.prefix(), run.local() == "r" || !is_bare);
            if is_run {
                out.extend(["<", prefix, "r>", run.child("rPr").map_or("", Node::raw)]);
            }
            write_sheet_text(prefix, text, out);
            if is_run {
                out.extend(["</", prefix, "r>"]);
            }
        })))
    }

    /// Writes DrawingML runs in the language `tag`.
    pub(super) fn write(&self, parts: &[Part], tag: &str, splice: &Splice) -> String {
        self.paragraph.write(parts, splice, |text, run, out| {
            let (prefix, properties) = (run.prefix(), drawing_properties(run, tag, splice));
            for (index, line) in text.split('\n').enumerate() {
                if index > 0 {
                    out.extend(["<", prefix, "br>", &properties, "</", prefix, "br>"]);
                }
                if !line.is_empty() {
                    out.extend(["<", prefix, "r>", &properties, "<", prefix, "t>"]);
                    escape_text(line, out);
                    out.extend(["</", prefix, "t></", prefix, "r>"]);
                }
            }
        })
    }
}

pub(super) fn look(properties: Node) -> Look {
    let mut look = Look::default();
    for (name, span) in properties.attributes().filter(|(name, _)| !UNSEEN.contains(name)) {
        look.set(name, properties.slice(span).into());
    }
    for property in properties.elements().filter(|property| !UNSEEN.contains(&property.local())) {
        let is_off = matches!(property.local(), "effectLst" | "uLnTx" | "uFillTx" | "ln")
            && property.elements().all(|setting| setting.local() == "noFill");
        let value = property.attribute("typeface").or_else(|| property.attribute("val"));
        look.set(property.local(), value.unwrap_or(if is_off { "none" } else { property.raw() }.into()));
    }
    look
}

fn drawing_properties(run: Node, tag: &str, splice: &Splice) -> String {
    let (prefix, mut children) = (run.prefix(), String::new());
    let mut xml = format!("<{prefix}rPr lang=\"{tag}\"");
    if let Some(properties) = run.child("rPr") {
        for (name, value) in properties.attributes().filter(|(name, _)| !STALE.contains(name)) {
            xml.extend([" ", &splice.text()[splice.span_of(name).start..=value.end]]);
        }
        let kept = properties.elements().filter(|property| !STALE.contains(&property.local()));
        kept.for_each(|property| splice.copy(property.span(), &mut children));
    }
    if children.is_empty() { xml + "/>" } else { format!("{xml}>{children}</{prefix}rPr>") }
}

pub(super) fn write_sheet_text(prefix: &str, text: &str, out: &mut String) {
    out.extend(["<", prefix, "t xml:space=\"preserve\">"]);
    escape_text(&encode(text), out);
    out.extend(["</", prefix, "t>"]);
}

/// The character that `_x000A_` at the start of `text` stands for.
fn escaped_character(text: &str) -> Option<char> {
    let digits = text.strip_prefix("_x")?.get(..5)?.strip_suffix('_')?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// Resolves SpreadsheetML's own escapes. A carriage return comes with a line feed, and no other control is text.
fn decode(text: Cow<str>) -> Cow<str> {
    if !text.contains("_x") {
        return text;
    }
    let (mut decoded, mut rest) = (String::new(), &*text);
    while let Some(at) = rest.find("_x") {
        decoded.push_str(&rest[..at]);
        let escaped = escaped_character(&rest[at..]);
        decoded.extend(escaped.or(Some('_')).filter(|c| matches!(c, '\n' | '\t' | ' '..='\u{FFFD}' | '\u{10000}'..)));
        rest = &rest[at + if escaped.is_some() { "_x0000_".len() } else { 1 }..];
    }
    (decoded + rest).into()
}

fn encode(text: &str) -> String {
    let (mut encoded, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices("_x").filter(|(at, _)| escaped_character(&text[*at..]).is_some()) {
        encoded.extend([&text[copied..at], "_x005F"]);
        copied = at;
    }
    encoded + &text[copied..]
}
