//! Links, form fields and comments: what lies over a page.

use kurbo::Rect;
use lopdf::{Dictionary, Document, Object, ObjectId};

use super::{Graphic, Page, Shape};
use crate::objects::Objects;

pub(crate) struct Link {
    pub(crate) area: Rect,
    /// Its place in the page's list of annotations.
    pub(crate) slot: usize,
    /// The first link of those in a row that lead to one place, as the lines of a wrapped link do.
    pub(crate) group: usize,
    pub(crate) id: Option<ObjectId>,
}

pub(super) fn read(file: &Document, page: &mut Page) {
    let Ok(node) = file.get_dictionary(page.id) else { return };
    let mut previous = None;
    for (slot, item) in file.array(node, b"Annots").iter().enumerate() {
        let Some(Object::Dictionary(annotation)) = file.resolved(item) else { continue };
        let Some(area) = file.rect(annotation, b"Rect") else { continue };
        match file.name(annotation, b"Subtype") {
            b"Link" => {
                let target = target(file, annotation);
                let group =
                    page.links.last().filter(|_| previous == target).map_or(page.links.len(), |last| last.group);
                page.links.push(Link { area, slot, group, id: item.as_reference().ok() });
                previous = target;
            }
            b"Widget" => {
                page.fields += 1;
                page.graphics.push(Graphic::new(area, Shape::Field));
            }
            b"Popup" => {}
            kind => {
                page.comments += usize::from(annotation.has(b"Contents"));
                if kind == b"FreeText" {
                    page.graphics.push(Graphic::new(area, Shape::Field));
                }
            }
        }
    }
}

fn target<'a>(file: &'a Document, link: &'a Dictionary) -> Option<&'a Object> {
    file.entry(link, b"A").or_else(|| file.entry(link, b"Dest"))
}
