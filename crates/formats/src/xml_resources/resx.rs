//! .NET resources: the values that are strings, without typed data and the designer's own entries.

use std::borrow::Cow;

use tolka_text::has_words;
use tolka_text::message::{Marked, Syntax};

use super::content::{self, Commented};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;

const SYNTAX: Syntax = Syntax { accelerator: Some('&'), ..Syntax::MESSAGE };

/// Properties of Windows Forms controls that are strings, but are read by the program.
const TECHNICAL_PROPERTIES: [&str; 8] = [
    "CustomFormat",
    "DefaultExt",
    "HelpKeyword",
    "HelpNamespace",
    "ImageKey",
    "ImageLocation",
    "Mask",
    "SelectedImageKey",
];

pub(super) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    pass.layout.group(&[""; 0], root.span(), root.content().end, "");
    for Commented { node: data, comment, span } in content::commented_elements(root) {
        let Some(name) = (data.local() == "data").then(|| data.attribute("name")).flatten() else { continue };
        pass.layout.entry(&[&name], span);
        pass.layout.describe(|entry| entry.is_source_only = true);
        let value = data.child("value").or_else(|| data.elements().next().is_none().then_some(data));
        let Some((value, text)) = value.map(|value| (value, value.text())) else { continue };
        pass.layout.hold(Marked { text: &text, marks: &[] });
        if !has_words(&text) {
            continue;
        }
        let note = data.child("comment").map(Node::text).or(comment);
        let is_property = |property: &&str| name.strip_suffix(property).is_some_and(|owner| owner.ends_with('.'));
        if !is_string(data) {
            pass.report.skip("typed and binary values");
        } else if name.starts_with(">>") || TECHNICAL_PROPERTIES.iter().any(is_property) {
            pass.report.skip("designer entries");
        } else if note.as_ref().is_some_and(|note| note.contains("{Locked}")) {
            pass.report.skip("strings marked as not to be translated");
        } else {
            translate(value, &name, note, splice, pass)?;
        }
    }
    Ok(())
}

fn is_string(data: Node) -> bool {
    let is_string_type = |name: Cow<str>| name.split(',').next() == Some("System.String");
    data.attribute("mimetype").is_none() && data.attribute("type").is_none_or(is_string_type)
}

fn translate(value: Node, name: &str, note: Option<Cow<str>>, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let note = note.as_deref();
    let max_length = note.and_then(|note| content::length_limit(note, &["{MaxLength"]));
    let inline = content::read(value);
    if let Some(translated) = pass.inline(&Unit { note, max_length, syntax: SYNTAX, ..Unit::keyed(name) }, &inline)? {
        value.set_content(splice, content::write(value, &inline, &translated.value, splice));
    }
    Ok(())
}
