//! App strings and documents in XML.

mod android;
mod bilingual;
mod content;
mod general;
mod qt;
mod resx;
mod stringsdict;
mod xliff;

use crate::pass::Pass;
use crate::registry::Walk;
use crate::splice::Splice;
use crate::xml::{Document, Node};
use crate::{Format, Result, subtitles};

pub(crate) const FORMATS: &[Format] = &[
    Format {
        name: "xliff",
        title: "XLIFF 1.2 and 2.x",
        extensions: &["xliff", "xlf"],
        walk: Walk::DeclaredText(|splice, pass| walk_root("xliff", xliff::walk, splice, pass)),
    },
    Format { name: "ts", title: "Qt Linguist file", extensions: &["ts"], walk: Walk::DeclaredText(qt::walk_file) },
    Format {
        name: "xml",
        title: "Android resources and other XML",
        extensions: &["xml"],
        walk: Walk::DeclaredText(walk_any),
    },
    Format {
        name: "resx",
        title: ".NET resources",
        extensions: &["resx", "resw"],
        walk: Walk::DeclaredText(|splice, pass| walk_root("root", resx::walk, splice, pass)),
    },
    Format {
        name: "stringsdict",
        title: "Apple plural rules",
        extensions: &["stringsdict"],
        walk: Walk::DeclaredText(|splice, pass| walk_root("plist", stringsdict::walk, splice, pass)),
    },
];

type RootWalk = fn(Node, &mut Splice, &mut Pass) -> Result<()>;

/// Walks a document whose root element must have this name.
pub(crate) fn walk_root(name: &str, walk: RootWalk, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let document = Document::parse(splice.text(), pass.limits())?;
    walk(expect_root(&document, name, splice.text())?, splice, pass)
}

pub(crate) fn expect_root<'a>(document: &'a Document, name: &str, text: &str) -> Result<Node<'a>> {
    let root = document.root();
    if root.local() == name {
        return Ok(root);
    }
    let message = format_args!("the root element is <{}>, and this format needs <{name}>", root.name());
    Err(crate::Error::invalid_at(text, root.span().start, message))
}

/// Many formats are also saved as `.xml`, so the root element decides.
fn walk_any(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let document = Document::parse(splice.text(), pass.limits())?;
    let root = document.root();
    let walk: RootWalk = match root.local() {
        "resources" if android::is_resource_file(root) => android::walk,
        "root" if root.child("resheader").is_some() => resx::walk,
        "xliff" => xliff::walk,
        "TS" => qt::walk,
        "tt" => subtitles::ttml::walk,
        _ => general::walk,
    };
    walk(root, splice, pass)
}
