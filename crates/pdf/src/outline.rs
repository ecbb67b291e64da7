//! The bookmarks of a document.

use foldhash::HashSet;
use lopdf::{Dictionary, Document, ObjectId};

use crate::objects::Objects;

pub struct Bookmark {
    pub title: String,
    pub(crate) id: ObjectId,
}

/// In the order in which a reader lists them.
pub(crate) fn bookmarks(file: &Document) -> Vec<Bookmark> {
    let link = |node: &Dictionary, key: &[u8]| node.get(key).and_then(|id| id.as_reference()).ok();
    let root = file.catalog().ok().and_then(|catalog| file.dictionary(catalog, b"Outlines"));
    let mut pending: Vec<_> = root.and_then(|root| link(root, b"First")).into_iter().collect();
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    while let Some(id) = pending.pop() {
        let Some(node) = file.get_dictionary(id).ok().filter(|_| seen.insert(id)) else { continue };
        if let Some(title) = file.entry(node, b"Title").and_then(|title| lopdf::decode_text_string(title).ok()) {
            found.push(Bookmark { title: title.trim_matches(['\0', '\u{FEFF}']).to_owned(), id });
        }
        pending.extend([link(node, b"Next"), link(node, b"First")].into_iter().flatten());
    }
    found
}
