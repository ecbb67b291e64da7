//! Android's string resources: strings, string arrays and plurals.

mod value;

use tolka_text::PluralCategory;
use tolka_text::message::Syntax;

use super::content::{self, Commented};
use crate::Result;
use crate::pass::{Pass, Translated, replace_forms};
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;
use value::Value;

/// Every Android resource has a name, which other files with a `<resources>` root seldom give.
pub(super) fn is_resource_file(root: Node) -> bool {
    root.elements().next().is_none() || root.elements().any(|resource| resource.attribute("name").is_some())
}

pub(super) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    if let Some(locale) = root.attribute("tools:locale") {
        pass.declare_source(&locale);
        root.set_attribute(splice, "tools:locale", pass.target().base());
    }
    pass.layout.group(&[""; 0], root.span(), root.content().end, "");
    let is_all_locked = is_locked(root);
    for Commented { node, comment, span } in content::commented_elements(root) {
        let kind =
            if node.local() == "item" { node.attribute("type").unwrap_or_default() } else { node.local().into() };
        let is_text = matches!(&*kind, "string" | "string-array" | "array" | "plurals");
        let Some(name) = node.attribute("name").filter(|_| is_text) else { continue };
        // Resources of different kinds may share a name.
        match &*kind {
            "string" => pass.layout.entry(&[&name], span),
            "plurals" => pass.layout.entry(&[format!("plurals/{name}")], span),
            _ => pass.layout.entry(&[format!("array/{name}")], span),
        }
        pass.layout.describe(|entry| entry.is_source_only = true);
        if is_all_locked || is_locked(node) {
            pass.report.skip(LOCKED);
            continue;
        }
        let note = node.attribute("description").or(comment);
        let note = note.as_deref();
        let max_length = note.and_then(|note| content::length_limit(note, &["CHAR LIMIT", "CHAR_LIMIT"]));
        let unit = Unit { note, max_length, syntax: Syntax::PRINTF, ..Unit::keyed(&name) };
        match &*kind {
            "string" => walk_string(node, &unit, splice, pass)?,
            "plurals" => walk_plurals(node, &unit, splice, pass)?,
            "array" if node.elements().next().is_some() => pass.report.skip("typed arrays"),
            _ => {
                for (index, item) in node.children_named("item").enumerate() {
                    let location = format!("{name}, item {}", index + 1);
                    walk_string(item, &Unit { location: &location, ..unit }, splice, pass)?;
                }
            }
        }
    }
    Ok(())
}

const LOCKED: &str = "strings marked as not to be translated";

fn is_locked(node: Node) -> bool {
    node.attribute("translatable").is_some_and(|value| value == "false")
}

fn walk_string(node: Node, unit: &Unit, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let Some(translated) = offer(node, unit, splice, pass)? else { return Ok(()) };
    // A translation may bring percent signs into a string that is no format.
    if node.local() == "string" && is_refused_as_format(&translated.value) && !is_refused_as_format(&node.text()) {
        node.set_attribute(splice, "formatted", "false");
    }
    node.set_content(splice, translated.value);
    Ok(())
}

/// The resource compiler counts each lone `%` as an argument, and wants several arguments to have numbers.
fn is_refused_as_format(text: &str) -> bool {
    let arguments = || text.split("%%").flat_map(|piece| piece.split('%').skip(1));
    let is_numbered = |rest: &str| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with('$');
    memchr::memchr_iter(b'%', text.as_bytes()).nth(1).is_some()
        && arguments().count() > 1
        && !arguments().all(is_numbered)
}

fn walk_plurals(node: Node, unit: &Unit, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let (mut available, mut items) = (Vec::new(), Vec::new());
    for item in node.children_named("item") {
        let quantity = item.attribute_span("quantity");
        let category = quantity.clone().and_then(|span| PluralCategory::from_name(splice.text()[span].trim()));
        let Some((category, quantity)) = category.zip(quantity) else {
            return Err(splice.error(item.span().start, "the quantity must be zero, one, two, few, many or other"));
        };
        available.push(category);
        items.push((item, quantity));
    }
    if items.iter().any(|(item, _)| is_reference(*item)) {
        pass.report.skip(REFERENCES);
        return Ok(());
    }
    let translated = pass.plural(unit, &available, |pass, unit, form| offer(items[form].0, unit, splice, pass))?;
    let Some(translated) = translated else { return Ok(()) };
    let entries = translated.value.into_iter().map(|form| {
        let (item, quantity) = &items[form.source];
        let before = &splice.text()[item.span().start..quantity.start];
        let after = splice.text()[quantity.end..item.content().start].trim_end_matches(['/', '>']);
        format!("{before}{}{after}>{}</{}>", form.category, form.value, item.name())
    });
    let spans: Vec<_> = items.iter().map(|(item, _)| item.span()).collect();
    replace_forms(splice, &spans, entries.collect(), "");
    Ok(())
}

const REFERENCES: &str = "references to other resources";

fn is_reference(node: Node) -> bool {
    let first = node.children().find(|child| !child.is_blank_text());
    first.is_some_and(|first| first.raw().trim_ascii_start().starts_with(['@', '?']))
}

/// Answers with the element's new content.
fn offer(node: Node, unit: &Unit, splice: &Splice, pass: &mut Pass) -> Result<Option<Translated<String>>> {
    if is_reference(node) {
        pass.report.skip(REFERENCES);
        return Ok(None);
    }
    let value = Value::read(node);
    let syntax = Syntax { always_printf: value.hides_arguments, ..unit.syntax };
    let translated = pass.inline(&Unit { syntax, ..*unit }, &value.inline)?;
    Ok(translated.map(|translated| translated.map(|parts| value.write(&parts, splice))))
}
