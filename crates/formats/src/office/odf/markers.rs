//! Sets the language and the direction in an OpenDocument file's styles.

use crate::office::Visitor;
use crate::office::locale::ScriptClass;
use crate::office::ooxml::insert_child;
use crate::xml::Node;

/// What has a second setting for East Asian and a third for complex scripts.
const BY_SCRIPT: [&str; 3] = ["font-size", "font-style", "font-weight"];
const TURNED_FAMILIES: [&str; 4] = ["paragraph", "graphic", "presentation", "table"];

/// Updates an element if it holds a language or a direction.
pub(super) fn update(node: Node, visitor: &mut Visitor) {
    match node.local() {
        "text-properties" => set_language(node, visitor),
        "page-layout-properties" | "table-properties" | "section-properties" => set_direction(node, true, visitor),
        "paragraph-properties" => {
            set_direction(node, node.parent().is_some_and(is_root_style), visitor);
            mirror_alignment(node, visitor);
        }
        "style" | "default-style" if visitor.locale.is_right_to_left => add_direction(node, visitor),
        _ => {}
    }
}

/// A style that inherits from no other, and so must say the direction itself.
fn is_root_style(style: Node) -> bool {
    style.attribute_span("parent-style-name").is_none()
}

fn set_language(properties: Node, visitor: &mut Visitor) {
    let prefix = properties.prefix();
    let ending = match visitor.locale.class {
        ScriptClass::Western => "",
        ScriptClass::EastAsian => "-asian",
        ScriptClass::Complex => "-complex",
    };
    for name in BY_SCRIPT.iter().filter(|_| !ending.is_empty()) {
        if let Some(value) = properties.attribute(name) {
            properties.set_attribute(visitor.splice, &format!("{prefix}{name}{ending}"), &value);
        }
    }
    // `zxx` turns proofing off.
    let spelled = |ending: &str| {
        properties
            .attributes()
            .map(|(name, _)| name)
            .find(|name| name.strip_suffix(ending).is_some_and(|name| name.ends_with(":language")))
    };
    let is_proofed = |name: &&str| properties.attribute(name).is_some_and(|language| language != "zxx");
    let is_default = properties.parent().is_some_and(|style| style.local() == "default-style");
    let Some(existing) = spelled("").into_iter().chain(spelled(ending)).find(|name| is_default || is_proofed(name))
    else {
        return;
    };
    let prefix = if ending.is_empty() { existing.trim_end_matches("language") } else { prefix };
    let subtags: Vec<_> = visitor.locale.tag.split('-').collect();
    let with_length = |lengths: &[usize]| subtags[1..].iter().copied().find(|subtag| lengths.contains(&subtag.len()));
    let country = with_length(&[2, 3]).or(Some("none"));
    for (name, value) in [("language", Some(subtags[0])), ("script", with_length(&[4])), ("country", country)] {
        let name = format!("{prefix}{name}{ending}");
        match value {
            Some(value) => properties.set_attribute(visitor.splice, &name, value),
            None => properties.remove_attribute(visitor.splice, &name),
        }
    }
    properties.remove_attribute(visitor.splice, &format!("{}rfc-language-tag{ending}", properties.prefix()));
}

/// Vertical text stays vertical.
fn set_direction(properties: Node, must_say: bool, visitor: &mut Visitor) {
    let mode = match (properties.attribute("writing-mode").as_deref(), visitor.locale.is_right_to_left) {
        (Some("lr-tb" | "lr" | "page"), true) => "rl-tb",
        (None, true) if must_say => "rl-tb",
        (Some("rl-tb" | "rl"), false) => "lr-tb",
        _ => return,
    };
    properties.set_attribute(visitor.splice, &format!("{}writing-mode", properties.prefix()), mode);
}

/// LibreOffice takes `start` for the left whatever the direction, so the side is named.
fn mirror_alignment(properties: Node, visitor: &mut Visitor) {
    let was_right_to_left = properties.attribute("writing-mode").is_some_and(|mode| mode.starts_with("rl"));
    if was_right_to_left == visitor.locale.is_right_to_left {
        return;
    }
    match (properties.attribute_span("text-align"), properties.attribute("text-align").as_deref()) {
        (Some(span), Some("start" | "left")) if !was_right_to_left => visitor.splice.replace(span, "right"),
        (Some(span), Some("end" | "right")) => visitor.splice.replace(span, "left"),
        (None, _) if !was_right_to_left => {
            let name = properties.parent().and_then(alignment_attribute);
            name.into_iter().for_each(|name| properties.set_attribute(visitor.splice, &name, "right"));
        }
        _ => {}
    }
}

/// The attribute's name, if other styles get their alignment from this one. An automatic style gets its own from
/// the shape that it is used in.
fn alignment_attribute(style: Node) -> Option<String> {
    let section = style.parent().filter(|section| section.local() == "styles" && is_root_style(style))?;
    let root = section.parent()?;
    let (declaration, _) =
        root.attributes().find(|(_, uri)| root.slice(uri.clone()).contains(":xsl-fo-compatible:"))?;
    Some(format!("{}:text-align", declaration.strip_prefix("xmlns:")?))
}

fn add_direction(style: Node, visitor: &mut Visitor) {
    let family = style.attribute("family").unwrap_or_default();
    let name = if family == "table" { "table-properties" } else { "paragraph-properties" };
    if TURNED_FAMILIES.contains(&&*family) && is_root_style(style) && style.child(name).is_none() {
        let alignment = alignment_attribute(style).filter(|_| family != "table");
        let alignment = alignment.map(|name| format!(" {name}=\"right\"")).unwrap_or_default();
        let xml = format!("<{0}{name} {0}writing-mode=\"rl-tb\"{alignment}/>", style.prefix());
        insert_child(style, &["graphic-properties"], xml, visitor.splice);
    }
}
