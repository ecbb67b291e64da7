//! EPUB books: the chapters as HTML, both kinds of navigation, and the title and language of the package.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use tolka_text::Language;

use super::flow::Flow;
use crate::package::Package;
use crate::pass::Pass;
use crate::plain::wrap::single_spaced;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::{Node, escape_attribute, escape_text};
use crate::{Error, Result, encoding};

const CONTAINER: &str = "META-INF/container.xml";
const ENCRYPTION: &str = "META-INF/encryption.xml";

struct Resource {
    path: String,
    is_chapter: bool,
}

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    let roots = listed_paths(package, pass, CONTAINER, "rootfile", "full-path")?;
    let encrypted = listed_paths(package, pass, ENCRYPTION, "CipherReference", "URI")?;
    let (encrypted, names): (HashSet<_>, HashSet<_>) =
        (HashSet::from_iter(encrypted), HashSet::from_iter(package.names()));
    if !roots.iter().any(|root| names.contains(root)) {
        return Err(Error::invalid(format_args!(
            "{CONTAINER} names no package document, so this is not an EPUB. Export the book again."
        )));
    }
    let mut seen = HashSet::new();
    for root in roots.iter().filter(|root| root.ends_with(".opf") || roots.len() == 1) {
        let mut resources = Vec::new();
        if seen.insert(root.clone()) {
            edit_xml(package, root, pass, |node, splice, pass| {
                resources = reading_order(node, root, pass);
                package_document(node, splice, pass)
            })?;
        }
        for resource in resources.iter().filter(|resource| seen.insert(resource.path.clone())) {
            if encrypted.contains(&resource.path) {
                return Err(Error::invalid("the book is protected by DRM. Translate a copy without it."));
            } else if !names.contains(&resource.path) {
                pass.report.warn(format!("The book lists {}, and does not contain it.", resource.path));
            } else if resource.is_chapter {
                chapter(package, &resource.path, pass)?;
            } else {
                edit_xml(package, &resource.path, pass, navigation)?;
            }
        }
    }
    Ok(())
}

fn edit_xml(
    package: &mut Package,
    name: &str,
    pass: &mut Pass,
    walk: impl FnOnce(Node, &mut Splice, &mut Pass) -> Result<()>,
) -> Result<()> {
    pass.within_member(name, |pass| package.edit_xml(name, pass, walk))
}

fn listed_paths(
    package: &mut Package,
    pass: &mut Pass,
    part: &str,
    element: &str,
    attribute: &str,
) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    package.edit_xml(part, pass, |root, _, _| {
        let listed = root.descendants().filter(|node| node.local() == element);
        paths.extend(listed.filter_map(|node| Some(resolve("", &node.attribute(attribute)?))));
        Ok(())
    })?;
    Ok(paths)
}

/// The entry that an address in the file `base` points to.
fn resolve(base: &str, address: &str) -> String {
    let address = percent_decode_str(address).decode_utf8_lossy();
    let mut path: Vec<_> = base.split('/').collect();
    path.pop();
    for step in address.split('/') {
        match step {
            ".." => drop(path.pop()),
            "." | "" => {}
            _ => path.push(step),
        }
    }
    path.join("/")
}

/// The resources with text: first those of the spine, in its order.
fn reading_order(package: Node, path: &str, pass: &mut Pass) -> Vec<Resource> {
    let children = |name: &str| package.child(name).into_iter().flat_map(Node::elements);
    let ranks: HashMap<_, _> = children("spine").filter_map(|item| item.attribute("idref")).zip(0..).collect();
    let mut items: Vec<_> = children("manifest").collect();
    items.sort_by_cached_key(|item| item.attribute("id").and_then(|id| ranks.get(&id).copied()).unwrap_or(usize::MAX));
    let mut resources = Vec::new();
    for item in items {
        let path = resolve(path, &item.attribute("href").unwrap_or_default());
        match &*item.attribute("media-type").unwrap_or_default() {
            "application/xhtml+xml" | "text/html" => resources.push(Resource { path, is_chapter: true }),
            "application/x-dtbncx+xml" => resources.push(Resource { path, is_chapter: false }),
            kind if kind.starts_with("image/") => pass.report.skip("pictures"),
            kind if kind.starts_with("audio/") || kind.starts_with("video/") => pass.report.skip("recordings"),
            _ => {}
        }
    }
    resources
}

fn package_document(package: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let target = pass.target();
    let language = package.descendants().find(|node| node.local() == "language");
    let source = language.and_then(|node| Language::from_tag(node.text().trim()));
    if let Some(language) = language {
        pass.declare_source(language.text().trim());
        language.set_content(splice, target.tag().to_owned());
    }
    mark_language(package, splice, pass);
    for node in package.descendants() {
        match node.local() {
            "title" | "description" | "subject" => translate_element(node, node.local(), splice, pass)?,
            "reference" => {
                let Some((span, title)) = node.attribute_span("title").zip(node.attribute("title")) else { continue };
                if let Some(translated) = pass.text(&Unit::prose("guide"), &title)? {
                    splice.replace(span, escape_attribute(&translated.value));
                }
            }
            "spine" => {
                const PROGRESSION: &str = "page-progression-direction";
                // EPUB 2 has no such attribute. A Japanese book may well turn from the right, and stays so in Japanese.
                let is_allowed = package.attribute("version").is_some_and(|version| !version.starts_with(['1', '2']));
                let is_new_language = source.as_ref().is_none_or(|source| source.base() != target.base());
                if is_new_language
                    && (node.attribute(PROGRESSION).is_some() || (is_allowed && target.is_right_to_left()))
                {
                    node.set_attribute(splice, PROGRESSION, target.direction());
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn mark_language(node: Node, splice: &mut Splice, pass: &Pass) {
    for (name, value) in [("xml:lang", pass.target().tag()), ("dir", pass.target().direction())] {
        if node.attribute_span(name).is_some() {
            node.set_attribute(splice, name, value);
        }
    }
}

/// The table of contents of EPUB 2.
fn navigation(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    mark_language(root, splice, pass);
    for label in root.descendants().filter(|node| matches!(node.local(), "docTitle" | "navLabel" | "navInfo")) {
        let is_page_number = label.parent().is_some_and(|parent| parent.local() == "pageTarget");
        if let Some(text) = label.child("text").filter(|_| !is_page_number) {
            mark_language(label, splice, pass);
            translate_element(text, "contents", splice, pass)?;
        }
    }
    Ok(())
}

fn translate_element(node: Node, location: &str, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    if node.elements().next().is_some() {
        pass.report.skip("metadata with markup");
        return Ok(());
    }
    let text = single_spaced(&node.text());
    if let Some(translated) = pass.text(&Unit::prose(location), &text)? {
        let mut escaped = String::new();
        escape_text(&splice.with_line_ends(&translated.value), &mut escaped);
        splice.replace(splice.span_of(splice.text()[node.content()].trim_ascii()), escaped);
        mark_language(node, splice, pass);
    }
    Ok(())
}

/// Chapters are read as forgivingly as HTML, since many books that readers open are not well-formed XML.
fn chapter(package: &mut Package, name: &str, pass: &mut Pass) -> Result<()> {
    let bytes = package.read(name)?.unwrap_or_default();
    let edited = pass.within_member(name, |pass| {
        encoding::edit_text(&bytes, true, pass, |splice, pass| Flow::new(splice, pass).page(0))
    });
    if let Some(edited) = edited.map_err(|error| error.within(name))? {
        package.replace(name, edited);
    }
    Ok(())
}
