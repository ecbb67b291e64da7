//! Sets a Word document's proofing language and direction. Word refuses a file whose elements are out of order.

use crate::office::Visitor;
use crate::office::locale::{Locale, ScriptClass};
use crate::office::ooxml::insert_child;
use crate::xml::Node;

/// Properties that complex scripts ignore, and the ones that they obey instead.
pub(super) const TWINS: [(&str, &str); 3] = [("b", "bCs"), ("i", "iCs"), ("sz", "szCs")];

/// How an element says that it runs from right to left.
pub(super) struct Direction {
    /// The child that holds the flag; none if the element does so itself.
    settings: Option<&'static str>,
    flag: &'static str,
    /// What the schema puts before the flag.
    predecessors: &'static str,
}

pub(super) const PARAGRAPH: Direction = Direction {
    settings: Some("pPr"),
    flag: "bidi",
    predecessors: "pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd \
        tabs suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN",
};
const TABLE: Direction = Direction { settings: None, flag: "bidiVisual", predecessors: "tblStyle tblpPr tblOverlap" };
const SECTION: Direction = Direction {
    settings: None,
    flag: "bidi",
    predecessors: "headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders lnNumType \
        pgNumType cols formProt vAlign noEndnote titlePg textDirection",
};

impl Direction {
    pub(super) fn set(&self, node: Node, visitor: &mut Visitor) {
        let prefix = node.prefix();
        let settings = self.settings.map_or(Some(node), |name| node.child(name));
        let xml = || format!("<{prefix}{}/>", self.flag);
        match (settings, settings.and_then(|settings| settings.child(self.flag)), visitor.locale.is_right_to_left) {
            (_, Some(flag), true) => visitor.splice.replace(flag.span(), xml()),
            (_, Some(flag), false) => visitor.splice.delete(flag.span()),
            (Some(settings), None, true) => {
                insert_child(settings, &self.predecessors.split(' ').collect::<Vec<_>>(), xml(), visitor.splice);
            }
            (None, None, true) => {
                let name = self.settings.unwrap_or_default();
                insert_child(node, &[], format!("<{prefix}{name}>{}</{prefix}{name}>", xml()), visitor.splice);
            }
            (_, None, false) => {}
        }
    }
}

/// Updates an element if it holds a language or a direction.
pub(super) fn update(node: Node, visitor: &mut Visitor) {
    let parent = node.parent().map_or("", Node::local);
    match node.local() {
        "lang" | "themeFontLang" if !node.prefix().is_empty() => {
            for name in language_attributes(&visitor.locale) {
                node.set_attribute(visitor.splice, &format!("{}{name}", node.prefix()), &visitor.locale.tag);
            }
        }
        "tblPr" if parent == "tbl" => TABLE.set(node, visitor),
        "sectPr" => SECTION.set(node, visitor),
        "style" | "pPrDefault" if !visitor.locale.is_right_to_left => PARAGRAPH.set(node, visitor),
        "rPr" if visitor.locale.class == ScriptClass::Complex => {
            for (plain, twin) in TWINS {
                match (node.child(plain), node.child(twin)) {
                    (Some(plain), Some(old)) => visitor.splice.replace(old.span(), renamed(plain, twin)),
                    (Some(plain), None) => visitor.splice.insert(plain.span().end, renamed(plain, twin)),
                    (None, _) => {}
                }
            }
        }
        _ => {}
    }
}

/// The attributes of `lang` that name the target.
pub(super) fn language_attributes(locale: &Locale) -> impl Iterator<Item = &'static str> + use<> {
    let by_script = match locale.class {
        ScriptClass::Western => None,
        ScriptClass::EastAsian => Some("eastAsia"),
        ScriptClass::Complex => Some("bidi"),
    };
    ["val"].into_iter().chain(by_script)
}

/// A property with the same attributes under another name.
pub(super) fn renamed(property: Node, name: &str) -> String {
    let attributes = &property.raw()[1 + property.name().len()..property.start_tag().len()];
    format!("<{}{name}{}/>", property.prefix(), attributes.trim_end_matches(['/', '>']))
}
