//! Keeps links to headings working. A renderer derives a heading's anchor from its words, so a translated heading
//! gets its old anchor as an element.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use crate::splice::Splice;

const PAGE_ENDINGS: [&str; 4] = [".md", ".mdx", ".html", "/"];

pub(super) struct Heading {
    /// Where its text starts in the file.
    pub(super) start: usize,
    pub(super) text: String,
    pub(super) is_title: bool,
    /// Its words changed, and it has no anchor of the author's.
    pub(super) loses_anchor: bool,
}

#[derive(Default)]
pub(super) struct Anchors {
    pub(super) headings: Vec<Heading>,
    /// The file is one page of a set, whose other pages may link to any of its sections.
    has_sibling_pages: bool,
}

impl Anchors {
    pub(super) fn note_link(&mut self, address: &str) {
        let (page, fragment) = address.split_once('#').unwrap_or((address, ""));
        let is_page = !fragment.is_empty() || PAGE_ENDINGS.iter().any(|ending| page.ends_with(ending));
        self.has_sibling_pages |= is_page && !page.is_empty() && !page.contains(':') && !page.starts_with("//");
    }

    pub(super) fn restore(&self, splice: &mut Splice) {
        if !self.headings.iter().any(|heading| heading.loses_anchor) {
            return;
        }
        let (linked, mut taken) = (names_after(splice.text(), "#"), names_after(splice.text(), " id=\""));
        taken.extend(names_after(splice.text(), " name=\""));
        let mut counts = HashMap::<String, usize>::new();
        for heading in &self.headings {
            let slug = slug(&heading.text);
            let earlier = *counts.entry(slug.clone()).and_modify(|count| *count += 1).or_default();
            let slug = if earlier == 0 { slug } else { format!("{slug}-{earlier}") };
            // GitHub keeps a hyphen for each space, and most site generators keep one for a row of them.
            let compact = slug.split('-').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
            let wanted = [&slug, &compact].into_iter().find(|name| linked.contains(*name));
            let wanted = wanted.or((self.has_sibling_pages && !heading.is_title).then_some(&slug));
            if let Some(name) = wanted.filter(|name| heading.loses_anchor && !name.is_empty() && !taken.contains(*name))
            {
                splice.insert(heading.start, format!("<a id=\"{name}\"></a>"));
            }
        }
    }
}

fn is_in_slug(character: char) -> bool {
    character.is_alphanumeric() || character == '-' || character == '_'
}

fn slug(heading: &str) -> String {
    heading.trim().to_lowercase().replace(' ', "-").replace(|character| !is_in_slug(character), "")
}

/// Searching the text finds links of every syntax: inline, by reference, in HTML and in shortcodes.
fn names_after(text: &str, prefix: &str) -> HashSet<String> {
    let names =
        text.split(prefix).skip(1).filter_map(|rest| rest.split(|next| !is_in_slug(next) && next != '%').next());
    names.map(|name| percent_decode_str(name).decode_utf8_lossy().to_lowercase()).collect()
}
