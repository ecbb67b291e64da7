//! Reads and writes an OpenDocument paragraph or heading.

use std::rc::Rc;

use tolka_text::has_words;
use tolka_text::message::{Part, Role};

use super::Styles;
use crate::office::flow::{ANCHOR, BREAK, Flow, LINE_BREAK, Markup, Run, TAB, WORD, field_role};
use crate::office::paragraph::Paragraph;
use crate::office::stylesheet::Inherited;
use crate::office::visitor::has_whole_word;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::{Kind, Node, escape_text};
use crate::{Report, Result};

/// A longer stretch of spaces is kept as it is written, so that a small file cannot ask for a huge text.
const MOST_SPACES: usize = 16;

pub(crate) struct Text<'a> {
    node: Node<'a>,
    pub(super) paragraph: Paragraph<'a>,
}

impl<'a> Text<'a> {
    pub(crate) fn read(node: Node<'a>, styles: &Styles<'a>, report: &mut Report) -> Self {
        let (flow, inherited) = (Flow::default(), node.elements().next().and_then(|_| styles.inherited(node)));
        let mut reader = Reader { flow, styles, inherited, report, prefix: node.prefix(), is_after_space: true };
        reader.read(node, &Run { node, look: Rc::default(), is_revised: false });
        Self { node, paragraph: Paragraph::new(reader.flow) }
    }

    /// Without its formatting.
    pub(crate) fn text(&self) -> &str {
        self.paragraph.inline.text()
    }

    /// Offers the paragraph. While merging, gives the XML of its translated content.
    pub(crate) fn translate(&self, unit: &Unit, splice: &Splice, pass: &mut Pass) -> Result<Option<String>> {
        Ok(pass.inline(unit, &self.paragraph.inline)?.map(|translated| self.write(&translated.value, splice)))
    }

    pub(super) fn write(&self, parts: &[Part], splice: &Splice) -> String {
        let (prefix, mut is_after_space) = (self.node.prefix(), true);
        self.paragraph.write(parts, splice, |text, run, out| {
            let spans = spans_around(run);
            spans.iter().rev().for_each(|span| splice.copy(span.start_tag(), out));
            for piece in text.split_inclusive([' ', '\t', '\n']) {
                let word = piece.trim_end_matches([' ', '\t', '\n']);
                escape_text(word, out);
                match &piece[word.len()..] {
                    // A reader would drop a bare space here.
                    " " if word.is_empty() && is_after_space => out.extend(["<", prefix, "s/>"]),
                    "\t" => out.extend(["<", prefix, "tab/>"]),
                    "\n" => out.extend(["<", prefix, "line-break/>"]),
                    space => out.push_str(space),
                }
                is_after_space = word.len() < piece.len();
            }
            spans.iter().for_each(|span| splice.copy(span.end_tag(), out));
        })
    }
}

/// The spans that format what is in `parent`, from the innermost.
fn spans_around(parent: Node) -> Vec<Node> {
    let within_paragraph = [parent].into_iter().chain(parent.ancestors()).take_while(|node| !is_paragraph(*node));
    within_paragraph.filter(|node| node.local() == "span").collect()
}

/// A field that shows words of the document's own. It is one code, and those words are a segment by themselves.
pub(super) fn shows_prose(field: Node) -> bool {
    let is_prose = match field.local() {
        "title" | "subject" | "description" | "user-defined" | "chapter" | "placeholder" | "text-input" => true,
        "bookmark-ref" | "reference-ref" | "sequence-ref" => true,
        "variable-set" => {
            field.attribute("value-type").is_some_and(|kind| kind == "string") && field.attributes().count() == 2
        }
        _ => false,
    };
    let is_in_text = |parent: Node| is_paragraph(parent) || matches!(parent.local(), "span" | "a");
    is_prose
        && field.parent().is_some_and(is_in_text)
        && field.elements().next().is_none()
        && has_whole_word(&field.text())
}

fn is_drawing(node: Node) -> bool {
    node.elements().next().is_some() || node.attribute_span("anchor-type").is_some()
}

pub(super) fn is_paragraph(node: Node) -> bool {
    matches!(node.local(), "p" | "h")
}

struct Reader<'a, 'r> {
    flow: Flow<'a>,
    styles: &'r Styles<'a>,
    inherited: Option<Inherited<'r>>,
    report: &'r mut Report,
    /// Tells a text link from a link around a frame, and a field from a shape.
    prefix: &'a str,
    is_after_space: bool,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, parent: Node<'a>, run: &Run<'a>) {
        for node in parent.children() {
            match node.kind() {
                Kind::Text | Kind::CData if run.look.is_symbolic() => self.push_code(node, ANCHOR, "symbol", run),
                Kind::Text | Kind::CData => self.push_text(node, run),
                Kind::Element => self.push_element(node, run),
                Kind::Entity => self.push_code(node, WORD, "entity", run),
                Kind::Comment | Kind::Instruction => {}
            }
        }
    }

    /// White space collapses, as in HTML. Soft hyphens belong to the source's words.
    fn push_text(&mut self, node: Node<'a>, run: &Run<'a>) {
        let mut text = String::with_capacity(node.span().len());
        for character in node.text().chars().filter(|character| *character != '\u{AD}') {
            let is_space = character.is_ascii_whitespace();
            if !(is_space && self.is_after_space) {
                text.push(if is_space { ' ' } else { character });
            }
            self.is_after_space = is_space;
        }
        self.flow.push_text(text.into(), run);
    }

    fn push_element(&mut self, node: Node<'a>, run: &Run<'a>) {
        let (role, label) = match node.local() {
            "annotation" | "annotation-end" => return self.flow.push_marker("comment", vec![node.span()]),
            "content-control" | "meta" => return self.push_group(node, "content control", run),
            "list-item" => return self.flow.push_marker("list choice", vec![node.span()]),
            _ if node.prefix() != self.prefix && is_drawing(node) => (ANCHOR, "drawing"),
            "span" => {
                let mut look = (*run.look).clone();
                self.styles.apply(node, &mut look);
                if let Some(inherited) = &self.inherited {
                    look = look.without(inherited);
                }
                return self.read(node, &Run { node, look: Rc::new(look), is_revised: false });
            }
            "a" => return self.push_group(node, "link", run),
            // The reading above the text says nothing about its translation.
            "ruby" => return node.child("ruby-base").into_iter().for_each(|base| self.read(base, run)),
            "soft-page-break" => return,
            "s" => match node.attribute("c").map_or(Ok(1), |count| count.parse()) {
                Ok(count @ ..=MOST_SPACES) => {
                    self.is_after_space = false;
                    return self.flow.push_text(" ".repeat(count).into(), run);
                }
                _ => (BREAK, "spaces"),
            },
            "tab" => (BREAK, TAB),
            "line-break" => (BREAK, LINE_BREAK),
            "note" => (ANCHOR, "note mark"),
            "number" => (ANCHOR, "number"),
            "change" | "change-start" | "change-end" => {
                return self.flow.push_marker("tracked change", vec![node.span()]);
            }
            name if ["mark", "mark-start", "mark-end"].iter().any(|ending| name.ends_with(ending))
                && node.content().is_empty() =>
            {
                if node.attribute_span("string-value").is_some() {
                    self.report.skip("index and contents entries");
                }
                return self.flow.push_marker("bookmark", vec![node.span()]);
            }
            _ => (self.field_role(node), "field"),
        };
        self.push_code(node, role, label, run);
    }

    fn push_group(&mut self, node: Node<'a>, label: &'static str, run: &Run<'a>) {
        self.flow.open(label, vec![node.start_tag()]);
        self.read(node, run);
        self.flow.close(vec![node.end_tag()]);
    }

    fn field_role(&mut self, field: Node) -> Role {
        let result = field.text();
        if has_words(&result) && !shows_prose(field) {
            self.report.skip("field results");
        }
        field_role(&result)
    }

    fn push_code(&mut self, node: Node<'a>, role: Role, label: &'static str, run: &Run<'a>) {
        let spans = spans_around(run.node);
        let starts = spans.iter().rev().map(|span| span.start_tag());
        let markup: Markup = starts.chain([node.span()]).chain(spans.iter().map(|span| span.end_tag())).collect();
        self.flow.push_code(role, label, markup);
        self.is_after_space = false;
    }
}
