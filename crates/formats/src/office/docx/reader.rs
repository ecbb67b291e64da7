//! Reads a Word paragraph: what is text, what is a code, and what is only a trace of editing.

use std::ops::Range;

use tolka_text::message::Role;
use tolka_text::{CodeKind, has_words, is_unspaced};

use super::field::{Field, FieldKind, Piece, find_fields, is_settings, markup, named, text_of};
use super::runs;
use crate::Report;
use crate::office::flow::{ANCHOR, BREAK, Flow, LINE_BREAK, Markup, Run, TAB, WORD, field_role};
use crate::office::look::Look;
use crate::office::ooxml::find;
use crate::office::paragraph::Paragraph;
use crate::office::stylesheet::{Inherited, Stylesheet};
use crate::office::visitor::has_whole_word;
use crate::xml::Node;

/// Half of a field that goes on in another paragraph or element.
const FIELD_MARK: Role = Role::InOrder(CodeKind::Anchor);
/// A link field deeper than this is one code, which bounds the nesting of codes.
const DEEPEST_FIELD: usize = 8;

pub(super) struct Reading<'a> {
    pub(super) paragraph: Paragraph<'a>,
    /// The runs, without the paragraph's settings.
    pub(super) span: Range<usize>,
    /// For each cross-reference, the `t` elements of the text that it shows.
    pub(super) references: Vec<Vec<Node<'a>>>,
}

pub(super) fn read<'a>(node: Node<'a>, stylesheet: &Stylesheet, report: &mut Report) -> Reading<'a> {
    let settings = node.elements().next().filter(|first| first.local() == "pPr");
    let mut pieces = Vec::new();
    flatten(node.elements().skip(settings.iter().count()), &mut pieces);
    let has_east_asian_text = !node.raw().is_ascii() && node.raw().chars().any(is_unspaced);
    let style = find(node, &["pPr", "pStyle"]).and_then(|style| style.attribute("val"));
    let (mut inherited, table_style) = (stylesheet.resolve([style.unwrap_or_default()]), Look::unknown());
    if node.parent().is_some_and(|parent| parent.local() == "tc") {
        inherited.0.insert(inherited.0.len() - 1, &table_style);
    }
    let (flow, references) = (Flow::default(), Vec::new());
    let mut reader = Reader { flow, references, inherited, report, has_east_asian_text, last_run: None };
    reader.read(&without_last_edit(pieces));
    let start = settings.map_or(node.content().start, |settings| settings.span().end);
    Reading { paragraph: Paragraph::new(reader.flow), span: start..node.content().end, references: reader.references }
}

/// A control that shows a date or a tick, unless it is still asking for one.
pub(super) fn is_computed_control(control: Node) -> bool {
    let has = |setting| find(control, &["sdtPr", setting]).is_some();
    (has("date") || has("checkbox") || has("citation")) && !has("showingPlcHdr")
}

/// Whether an element holds a part of a paragraph, rather than whole paragraphs or the inside of a run.
pub(super) fn has_runs(node: Node) -> bool {
    node.elements().any(|child| match child.local() {
        "r" => true,
        "hyperlink" | "ins" | "moveTo" | "smartTag" | "fldSimple" | "sdt" | "sdtContent" | "customXml" => {
            has_runs(child)
        }
        _ => false,
    })
}

fn flatten<'a>(nodes: impl Iterator<Item = Node<'a>>, pieces: &mut Vec<Piece<'a>>) {
    for node in nodes {
        let content = match node.local() {
            "r" => {
                flatten_run(node, pieces);
                continue;
            }
            "proofErr" => continue,
            "smartTag" => {
                flatten(contents(node), pieces);
                continue;
            }
            "sdt" if !is_computed_control(node) => node.child("sdtContent"),
            "fldSimple" if matches!(simple_field_kind(node), FieldKind::Translated(_)) => Some(node),
            "hyperlink" | "ins" | "moveTo" | "customXml" | "dir" | "bdo" => Some(node),
            _ => None,
        };
        let Some(content) = content.filter(|content| !content.content().is_empty()) else {
            pieces.push(Piece::Whole(node));
            continue;
        };
        // Word starts a new insertion whenever its author pauses.
        let is_same_insertion = |last: &mut Piece| {
            matches!(*last, Piece::Close(last) if last.local() == "ins" && last.name() == node.name()
                && last.attribute("author") == node.attribute("author"))
        };
        if pieces.pop_if(is_same_insertion).is_none() {
            pieces.push(Piece::Open(node));
        }
        flatten(contents(content), pieces);
        pieces.push(Piece::Close(node));
    }
}

/// Collected, so that `flatten` is called with one type of iterator however deep it goes.
fn contents(node: Node) -> std::vec::IntoIter<Node> {
    node.elements().filter(|child| !is_settings(*child)).collect::<Vec<_>>().into_iter()
}

fn flatten_run<'a>(run: Node<'a>, pieces: &mut Vec<Piece<'a>>) {
    for child in run.elements() {
        match child.local() {
            "rPr" | "lastRenderedPageBreak" | "softHyphen" => {}
            // The reading above the text says nothing about its translation.
            "ruby" => child.child("rubyBase").into_iter().for_each(|base| flatten(contents(base), pieces)),
            _ => pieces.push(Piece::InRun(run, child)),
        }
    }
}

/// Word bookmarks the place of the last edit. At the start of the paragraph it needs no code.
fn without_last_edit(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let id = pieces.iter().find_map(|piece| match piece {
        Piece::Whole(node) if node.local() == "bookmarkStart" && node.attribute("name")? == "_GoBack" => {
            node.attribute("id")
        }
        _ => None,
    });
    if id.is_some() {
        pieces.sort_by_key(|piece| {
            !matches!(piece, Piece::Whole(node) if node.local().starts_with("bookmark") && node.attribute("id") == id)
        });
    }
    pieces
}

fn simple_field_kind(field: Node) -> FieldKind {
    FieldKind::of(&field.attribute("instr").unwrap_or_default())
}

struct Reader<'a, 'r> {
    flow: Flow<'a>,
    references: Vec<Vec<Node<'a>>>,
    inherited: Inherited<'r>,
    report: &'r mut Report,
    has_east_asian_text: bool,
    last_run: Option<Run<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, pieces: &[Piece<'a>]) {
        let fields = find_fields(pieces);
        let (mut index, mut group_ends) = (0, Vec::new());
        while index < pieces.len() {
            let mut last = index;
            match fields.get(&index).copied().unwrap_or_default() {
                Field { separator, end: Some(end) } => {
                    let head = &pieces[index..=separator.unwrap_or(end)];
                    match (FieldKind::of(&text_of(&named(head, "instrText"))), separator) {
                        (FieldKind::Translated(label), Some(separator))
                            if self.flow.depth() < DEEPEST_FIELD
                                && has_words(&text_of(&named(&pieces[separator..end], "t"))) =>
                        {
                            self.flow.open(label, markup(head));
                            group_ends.push(end);
                            last = separator;
                        }
                        (kind, _) => {
                            let whole = &pieces[index..=end];
                            self.push_field(&kind, named(whole, "t"), markup(whole));
                            last = end;
                        }
                    }
                }
                Field { separator: Some(separator), end: None } => {
                    self.flow.push_code(FIELD_MARK, "field", markup(&pieces[index..=separator]));
                    last = separator;
                }
                _ if group_ends.pop_if(|end| *end == index).is_some() => {
                    self.flow.close(markup(&pieces[index..=index]))
                }
                _ => self.push(pieces[index]),
            }
            index = last + 1;
        }
    }

    fn push_field(&mut self, kind: &FieldKind, result: Vec<Node<'a>>, markup: Markup) {
        let shown = text_of(&result);
        match kind {
            FieldKind::Invisible => {
                self.report.skip("index and contents entries");
                return self.flow.push_marker("hidden field", markup);
            }
            FieldKind::CheckBox => return self.flow.push_code(ANCHOR, "check box", markup),
            FieldKind::Reference if has_whole_word(&shown) => self.references.push(result),
            _ if has_words(&shown) => self.report.skip("field results"),
            _ => {}
        }
        self.flow.push_code(field_role(&shown), "field", markup);
    }

    fn push(&mut self, piece: Piece<'a>) {
        match piece {
            Piece::InRun(run, child) => self.push_in_run(run, child),
            Piece::Whole(node) => self.push_whole(node),
            Piece::Close(_) => self.flow.close(markup(&[piece])),
            Piece::Open(node) => {
                let label = match node.local() {
                    "hyperlink" => "link",
                    "fldSimple" => "field",
                    "ins" | "moveTo" => "tracked insertion",
                    "dir" | "bdo" => "direction",
                    _ => "content control",
                };
                self.flow.open(label, markup(&[piece]));
            }
        }
    }

    fn push_in_run(&mut self, node: Node<'a>, child: Node<'a>) {
        let markup = || markup(&[Piece::InRun(node, child)]);
        let (role, label) = match child.local() {
            name @ ("t" | "noBreakHyphen") => {
                let run = self.last_run.take_if(|last| last.node == node);
                let run = self
                    .last_run
                    .insert(run.unwrap_or_else(|| runs::read(node, &self.inherited, self.has_east_asian_text)));
                if !run.look.is_symbolic() {
                    let text = if name == "t" { child.text() } else { "\u{2011}".into() };
                    return self
                        .flow
                        .push_text(if text.contains('\n') { text.replace('\n', " ").into() } else { text }, run);
                }
                (ANCHOR, "symbol")
            }
            "commentReference" => return self.flow.push_marker("comment", markup()),
            "tab" | "ptab" => (BREAK, TAB),
            "br" if child.attribute("type").is_some_and(|kind| kind != "textWrapping") => (BREAK, "page break"),
            "br" | "cr" => (BREAK, LINE_BREAK),
            "footnoteReference" | "endnoteReference" | "footnoteRef" | "endnoteRef" => (ANCHOR, "note mark"),
            "fldChar" | "instrText" => (FIELD_MARK, "field"),
            "sym" => (ANCHOR, "symbol"),
            "object" => (WORD, "object"),
            "pgNum" | "dayShort" | "dayLong" | "monthShort" | "monthLong" | "yearShort" | "yearLong" => (WORD, "field"),
            _ => (ANCHOR, "drawing"),
        };
        self.flow.push_code(role, label, markup());
    }

    fn push_whole(&mut self, node: Node<'a>) {
        let markup = vec![node.span()];
        match node.local() {
            "fldSimple" => {
                let result = node.descendants().filter(|descendant| descendant.local() == "t").collect();
                self.push_field(&simple_field_kind(node), result, markup);
            }
            "oMath" | "oMathPara" => self.flow.push_code(WORD, "formula", markup),
            "sdt" => self.flow.push_code(WORD, "content control", markup),
            "AlternateContent" if node.elements().any(has_runs) && has_words(&node.text()) => {
                self.flow.push_code(WORD, "alternative content", markup)
            }
            "del" | "moveFrom" => {
                self.report.skip("tracked deletions");
                self.flow.push_marker("tracked deletion", markup);
            }
            "commentRangeStart" | "commentRangeEnd" => self.flow.push_marker("comment", markup),
            _ => self.flow.push_marker("bookmark", markup),
        }
    }
}
