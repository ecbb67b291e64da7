//! XML of any vocabulary. Text with the elements inside it is one segment; code and data stay.

use tolka_text::message::Role;
use tolka_text::{CodeKind, Language, count_words, has_words};

use super::content;
use crate::Result;
use crate::inline::Inline;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::{Inlining, Kind, Node};

/// What the usual vocabularies (DocBook, DITA, XHTML, TEI, AppStream) mean by an element's name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// Its line breaks are only layout.
    Paragraph,
    /// Ends the sentence around it.
    Block,
    CodeBlock,
    Phrase,
    CodePhrase,
    Break,
    /// Text of its own, in the middle of a sentence that goes on around it.
    Aside,
    Unknown,
}

fn classify(node: Node) -> Class {
    match node.local() {
        "p" | "para" | "simpara" | "li" | "dd" | "td" | "note" | "shortdesc" | "summary" | "title" => Class::Paragraph,
        "ul" | "ol" | "dl" | "dt" | "div" | "table" | "tr" | "th" | "section" | "blockquote" | "figure" | "fig"
        | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "list" | "itemizedlist" | "orderedlist" | "variablelist"
        | "informaltable" | "simpletable" => Class::Block,
        "pre" | "source" | "programlisting" | "screen" | "codeblock" | "synopsis" | "script" | "style" => {
            Class::CodeBlock
        }
        "a" | "b" | "i" | "u" | "em" | "strong" | "span" | "sub" | "sup" | "emphasis" | "phrase" | "quote" | "hi"
        | "ph" | "xref" | "ulink" | "uicontrol" | "guilabel" => Class::Phrase,
        "code" | "tt" | "kbd" | "samp" | "var" | "filename" | "literal" | "command" | "option" | "varname"
        | "function" | "classname" | "envar" | "userinput" | "computeroutput" | "codeph" | "filepath" | "cmdname"
        | "apiname" | "math" => Class::CodePhrase,
        "br" | "lb" => Class::Break,
        "footnote" | "fn" | "indexterm" => Class::Aside,
        _ => Class::Unknown,
    }
}

/// The last word of an element's name that makes a single word in it a value for a program.
const DATA_NAMES: [&str; 32] = [
    "binary",
    "class",
    "code",
    "color",
    "currency",
    "date",
    "email",
    "encoding",
    "file",
    "format",
    "guid",
    "href",
    "icon",
    "id",
    "image",
    "key",
    "lang",
    "language",
    "license",
    "locale",
    "mediatype",
    "mode",
    "path",
    "ref",
    "scope",
    "sku",
    "slug",
    "status",
    "type",
    "uri",
    "url",
    "version",
];
/// AppStream's lists of fixed values.
const VALUE_LISTS: [&str; 7] =
    ["categories", "content_rating", "kudos", "provides", "recommends", "requires", "supports"];

/// Names for code in a manual, and for text in the screens of an app, a quiz or a list of films.
const CODE_IN_MANUALS: [&str; 6] = ["command", "function", "option", "screen", "source", "synopsis"];

pub(super) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let declared = root.attribute("lang");
    declared.iter().for_each(|tag| pass.declare_source(tag));
    let source = declared.and_then(|tag| Language::from_tag(&tag)).or_else(|| pass.options().source.clone());
    let is_appstream = matches!(root.local(), "component" | "components");
    let is_manual = root.descendants().any(is_plain_paragraph);
    let source = source.unwrap_or_else(Language::english);
    Walker { source, is_appstream, is_manual, splice, pass }.element(root, false)
}

struct Walker<'w, 's, 'p> {
    source: Language,
    is_appstream: bool,
    is_manual: bool,
    splice: &'w mut Splice<'s>,
    pass: &'w mut Pass<'p>,
}

impl Walker<'_, '_, '_> {
    /// Why an element stays as it is, with all that is in it.
    fn reason_to_keep(&self, node: Node) -> Option<&'static str> {
        let says = |name, value| node.attribute(name).is_some_and(|actual| actual == value);
        let language = node.attribute("lang").and_then(|tag| Language::from_tag(&tag));
        if says("translate", "no") || says("translatable", "no") || says("translatable", "false") {
            Some("elements marked as not to be translated")
        } else if language.is_some_and(|language| language.base() != self.source.base()) {
            Some("texts in other languages")
        } else if self.is_appstream && VALUE_LISTS.contains(&node.local()) {
            Some(DATA)
        } else if CODE_IN_MANUALS.contains(&node.local()) && (!self.is_manual || node.elements().any(is_known_block)) {
            None
        } else {
            matches!(classify(node), Class::CodeBlock | Class::CodePhrase).then_some("code elements")
        }
    }

    /// Counts what stays, and otherwise moves the element's language marker to the target.
    fn enter(&mut self, node: Node) -> bool {
        if let Some(reason) = self.reason_to_keep(node) {
            if has_words(&node.text()) {
                self.pass.report.skip(reason);
            }
            return false;
        }
        for (name, span) in node.attributes() {
            let value = &self.splice.text()[span.clone()];
            if matches!(name, "xml:lang" | "lang") && Language::from_tag(value).is_some() {
                self.splice.replace(span, self.pass.target().tag());
            } else if count_words(value) > 1 && has_words(value) && !value.contains(['/', ':']) {
                self.pass.report.skip("attribute values");
            }
        }
        true
    }

    fn element(&mut self, node: Node, preserves_space: bool) -> Result<()> {
        if !self.enter(node) {
            return Ok(());
        }
        let preserves_space = node.attribute("xml:space").map_or(preserves_space, |value| value == "preserve");
        let children: Vec<_> = node.children().collect();
        for run in children.chunk_by(|left, right| !is_block(*left) && !is_block(*right)) {
            if is_sentence(node, run) {
                self.sentence(node, run, preserves_space)?;
            } else {
                let mut elements = run.iter().filter(|child| child.kind() == Kind::Element);
                elements.try_for_each(|child| self.element(*child, preserves_space))?;
            }
        }
        Ok(())
    }

    fn sentence(&mut self, parent: Node, run: &[Node], preserves_space: bool) -> Result<()> {
        let (mut inline, mut asides) = (Inline::default(), Vec::new());
        run.iter().for_each(|node| inline.push_xml(*node, &mut |node| self.inlining(node, &mut asides)));
        let span = run[0].span().start..run[run.len() - 1].span().end;
        let line = self.splice.line(span.start);
        asides.into_iter().try_for_each(|aside| self.element(aside, preserves_space))?;
        let is_whole = span == parent.content();
        let is_leaf = is_whole && run.iter().all(|node| node.kind() != Kind::Element);
        if is_leaf && is_data(parent, inline.text().trim()) {
            self.pass.report.skip(DATA);
            return Ok(());
        }
        let is_prose = matches!(classify(parent), Class::Paragraph | Class::Block);
        if !preserves_space && (is_prose || content::is_wrapped(inline.text())) {
            inline.collapse_spaces();
        }
        let name = is_leaf.then(|| ["key", "name", "id"].iter().find_map(|name| parent.attribute(name))).flatten();
        let location = format!("<{}>, line {line}", parent.name());
        let unit = match &name {
            Some(name) if !is_prose => Unit::keyed(name),
            _ if is_plain_paragraph(parent) => Unit::prose(&location),
            _ => Unit { key: Some(parent.local()), ..Unit::prose(&location) },
        };
        if let Some(translated) = self.pass.inline(&unit, &inline)? {
            let write = |escape| inline.write(&translated.value, self.splice, escape);
            let xml = content::write_with(run.iter().copied(), write);
            self.splice.replace(span, xml);
        }
        Ok(())
    }

    fn inlining<'a>(&mut self, node: Node<'a>, asides: &mut Vec<Node<'a>>) -> Inlining {
        let whole = |kind| Inlining::Whole(Role::Alone(kind), node.name().to_owned().into());
        match classify(node) {
            Class::Break => whole(CodeKind::Break),
            class if class == Class::Aside || is_block(node) => {
                asides.push(node);
                whole(CodeKind::Anchor)
            }
            _ if !self.enter(node) => Inlining::Whole(Role::Alone(CodeKind::Word), node.text().into_owned().into()),
            // An empty element in a sentence is mostly a reference that stands for a name.
            _ if node.content().is_empty() => whole(CodeKind::Word),
            _ => Inlining::Pair(node.name().to_owned().into()),
        }
    }
}

const DATA: &str = "identifiers and other data";

fn is_plain_paragraph(node: Node) -> bool {
    matches!(node.local(), "p" | "para" | "simpara" | "li")
}

fn is_known_block(node: Node) -> bool {
    matches!(classify(node), Class::Paragraph | Class::Block | Class::CodeBlock)
}

fn is_block(node: Node) -> bool {
    is_known_block(node) || (classify(node) == Class::Unknown && node.elements().any(is_known_block))
}

/// Whether sibling nodes are running text, rather than the fields of a record.
fn is_sentence(parent: Node, run: &[Node]) -> bool {
    let mut elements = run.iter().filter(|node| node.kind() == Kind::Element);
    let is_phrase = |node: &Node| matches!(classify(*node), Class::Phrase | Class::CodePhrase | Class::Break);
    run.iter().any(|node| matches!(node.kind(), Kind::Text | Kind::CData) && !node.is_blank_text())
        || (matches!(classify(parent), Class::Paragraph | Class::Block)
            && elements.clone().count() > 1
            && elements.all(is_phrase))
}

/// Whether all the text of an element is an identifier or a value for a program.
fn is_data(element: Node, text: &str) -> bool {
    let name = element.local();
    if !has_words(text) || classify(element) != Class::Unknown {
        return false;
    }
    let last_word = name.rfind(|letter: char| letter.is_uppercase() || "_-.".contains(letter));
    let last_word = name[last_word.unwrap_or(0)..].trim_start_matches(['_', '-', '.']);
    let is_named_so =
        DATA_NAMES.iter().any(|data| data.eq_ignore_ascii_case(last_word) || data.eq_ignore_ascii_case(name));
    if !text.is_ascii() || text.contains(char::is_whitespace) {
        return name == "key" || name.ends_with("_license");
    }
    let inside = text.trim_matches(|character: char| !character.is_alphanumeric());
    let is_camel_case = inside.starts_with(char::is_lowercase) && inside.contains(char::is_uppercase);
    is_named_so
        || is_camel_case
        || matches!(text, "true" | "false" | "null")
        || inside.contains(|character: char| character.is_ascii_digit() || "._/\\:=@".contains(character))
}
