//! Markdown and MDX: CommonMark with the extensions of GitHub and the common site generators.

mod anchors;
mod emphasis;
mod escape;

mod line;
mod link;
mod mask;
mod reader;
pub(super) mod script;
mod writer;

use std::collections::HashSet;

use pulldown_cmark::{BrokenLink, LinkType, Options, Parser};

use super::flow::Flow;
use super::front_matter;
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use mask::Mask;
use reader::Reader;
pub(super) use writer::write;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH);

/// Where a run stands, which decides what would be syntax in it.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    block: Block,
    is_mdx: bool,
    /// The labels of the file's link definitions, folded.
    labels: &'a HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Paragraph,
    /// One that starts with `#`.
    Heading,
    Cell,
    /// The title of an admonition, between double quotes.
    QuotedTitle,
}

impl Place<'_> {
    pub(super) fn is_cell(self) -> bool {
        self.block == Block::Cell
    }
}

fn fold_label(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().to_uppercase()
}

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    walk_dialect(splice, pass, false)
}

pub(super) fn walk_mdx(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    walk_dialect(splice, pass, true)
}

fn walk_dialect(splice: &mut Splice, pass: &mut Pass, is_mdx: bool) -> Result<()> {
    let body = front_matter::walk(splice, pass)?;
    // The parser finds the end of a fence or a table only at a line feed.
    let with_line_feeds = (splice.newline() == "\r").then(|| splice.text().replace('\r', "\n"));
    let (masked, islands) = Mask::apply(with_line_feeds.as_deref().unwrap_or(splice.text()), body, is_mdx)?;
    // What is plainly a reference may be defined in another file, so its label is never prose.
    let undefined = |link: BrokenLink| {
        let is_reference = link.link_type != LinkType::Shortcut || link.reference.starts_with(['`', '@']);
        is_reference.then(|| ("".into(), "".into()))
    };
    let parser = Parser::new_with_broken_link_callback(&masked, EXTENSIONS, Some(undefined));
    let (mut labels, mut definitions) = (HashSet::new(), Vec::new());
    for (label, definition) in parser.reference_definitions().iter() {
        labels.insert(fold_label(label));
        definitions.extend(definition.title.as_ref().map(|title| (definition.span.clone(), title.to_string())));
    }
    definitions.sort_by_key(|(span, _)| span.start);
    let place = Place { block: Block::Paragraph, is_mdx, labels: &labels };
    let mut reader = Reader::new(Flow::new(splice, pass), place, &masked, islands);
    parser.into_offset_iter().try_for_each(|(event, span)| reader.event(event, span))?;
    definitions.into_iter().try_for_each(|(span, title)| reader.link_title(span, &title))?;
    reader.anchors.restore(reader.flow.splice);
    Ok(())
}
