//! The table of shared strings. Cells that share one may be translated differently, or only some of them.

use std::borrow::Cow;
use std::collections::HashMap;

use super::read::{Origin, Storage};
use crate::Result;
use crate::office::ooxml::RichText;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::tables::cell::Cell;
use crate::tables::walk::Change;
use crate::unit::Unit;
use crate::xml::{Node, escape_text};

pub(super) struct SharedStrings<'a> {
    root: Option<Node<'a>>,
    pub(super) items: Vec<(Node<'a>, Cow<'a, str>)>,
}

impl<'a> SharedStrings<'a> {
    pub(super) fn read(root: Option<Node<'a>>) -> Self {
        let items = root.into_iter().flat_map(Node::elements).filter(|item| item.local() == "si");
        Self { root, items: items.map(|item| (item, plain_text(item))).collect() }
    }

    /// Offers a cell. While merging, gives the XML that goes where its text is stored.
    pub(super) fn translate(
        &self,
        cell: &Cell<Origin>,
        unit: &Unit,
        sheet: &Splice,
        shared: &Splice,
        pass: &mut Pass,
    ) -> Result<Option<String>> {
        match cell.origin.storage {
            Storage::Shared(index) => RichText::read(self.items[index as usize].0).translate(unit, shared, pass),
            Storage::Inline => {
                cell.origin.node.child("is").map_or(Ok(None), |text| RichText::read(text).translate(unit, sheet, pass))
            }
            Storage::Plain => {
                Ok(pass.text(unit, &cell.text)?.map(|text| text_element(cell.origin.node.prefix(), &text.value)))
            }
        }
    }
}

/// The text of an `si` or an `is`. Nearly all are one bare `t`, which need not be copied.
pub(super) fn plain_text(item: Node) -> Cow<str> {
    let mut children = item.elements();
    match (children.next(), children.next()) {
        (Some(only), None) if only.local() == "t" && !only.raw().contains("_x") => only.text(),
        _ => RichText::read(item).text().to_owned().into(),
    }
}

pub(super) fn text_element(prefix: &str, text: &str) -> String {
    let mut xml = format!("<{prefix}t xml:space=\"preserve\">");
    escape_text(text, &mut xml);
    xml + "</" + prefix + "t>"
}

/// The translated strings. One takes its source's place if no cell needs that any longer, and is appended otherwise.
pub(super) struct Additions<'s, 'a> {
    strings: &'s SharedStrings<'a>,
    /// How many cells keep each string as it is.
    uses: Vec<u32>,
    /// By the source's index and the translation's XML.
    indexes: HashMap<(u32, String), usize>,
    appended: usize,
}

impl<'s, 'a> Additions<'s, 'a> {
    pub(super) fn new(strings: &'s SharedStrings<'a>, uses: Vec<u32>) -> Self {
        Self { strings, uses, indexes: HashMap::new(), appended: 0 }
    }

    /// Takes note of the cells that are replaced. All sheets must be released before any is stored.
    pub(super) fn release(&mut self, changes: &[Change<Node, Origin, String>]) {
        for replaced in changes.iter().filter_map(|change| change.row.cell(change.column)) {
            if let Storage::Shared(index) = replaced.origin.storage {
                self.uses[index as usize] -= 1;
            }
        }
    }

    /// The index for a translation of the string at `source`.
    pub(super) fn store(&mut self, source: u32, xml: String) -> usize {
        *self.indexes.entry((source, xml)).or_insert_with(|| {
            if std::mem::replace(&mut self.uses[source as usize], 1) == 0 {
                return source as usize;
            }
            self.appended += 1;
            self.strings.items.len() + self.appended - 1
        })
    }

    pub(super) fn write(self, splice: &mut Splice) {
        let Some((root, (last, _))) = self.strings.root.zip(self.strings.items.last()) else { return };
        let mut translations: Vec<_> = self.indexes.into_iter().map(|((_, xml), index)| (index, xml)).collect();
        translations.sort_unstable_by_key(|(index, _)| *index);
        let mut appended = String::new();
        for (index, xml) in translations {
            match self.strings.items.get(index) {
                Some((item, _)) => {
                    let settings =
                        item.child("phoneticPr").map_or(item.content().end, |settings| settings.span().start);
                    splice.replace(item.content().start..settings, xml);
                }
                None => appended.extend(["<", last.name(), ">", &xml, "</", last.name(), ">"]),
            }
        }
        if self.appended > 0 {
            let line_start = splice.indent_before(last.span().start).map(|indent| [splice.newline(), indent].concat());
            splice.insert(last.span().end, line_start.unwrap_or_default() + &appended);
            // Both counts are optional, and only hints.
            root.remove_attribute(splice, "count");
            root.remove_attribute(splice, "uniqueCount");
        }
    }
}
