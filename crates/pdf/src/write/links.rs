//! Moves links to where their words have gone.

use std::collections::BTreeMap;

use kurbo::Rect;
use lopdf::{Dictionary, Document, Object};

use crate::read::{Link, Page};

/// `places` has a group of the page's links for each place, in the order of reading.
pub(super) fn move_links(file: &mut Document, page: &Page, places: impl Iterator<Item = (usize, Rect)>) {
    let mut groups = BTreeMap::<usize, Vec<Rect>>::new();
    places.for_each(|(group, place)| groups.entry(group).or_default().push(place));
    for (group, places) in groups {
        let links: Vec<_> = page.links[group..].iter().take_while(|link| link.group == group).collect();
        for (index, link) in links.iter().enumerate() {
            // The last link takes all lines that are left, and links that are left share the last line.
            let first = index.min(places.len() - 1);
            let own = if index + 1 == links.len() { &places[first..] } else { &places[first..=first] };
            let Some(annotation) = annotation(file, page, link) else { continue };
            let numbers = |numbers: &[f64]| {
                numbers.iter().map(|number| Object::Real((number * 100.0).round() / 100.0)).collect::<Vec<_>>()
            };
            let Rect { x0, y0, x1, y1 } = own.iter().fold(own[0], |all, place| all.union(*place));
            annotation.set("Rect", numbers(&[x0, y0, x1, y1]));
            annotation.remove(b"QuadPoints");
            if own.len() > 1 {
                let corners = own.iter().flat_map(|&Rect { x0, y0, x1, y1 }| [x0, y1, x1, y1, x0, y0, x1, y0]);
                annotation.set("QuadPoints", numbers(&corners.collect::<Vec<_>>()));
            }
        }
    }
}

fn annotation<'a>(file: &'a mut Document, page: &Page, link: &Link) -> Option<&'a mut Dictionary> {
    if let Some(id) = link.id {
        return file.get_dictionary_mut(id).ok();
    }
    let list = match file.get_dictionary(page.id).ok()?.get(b"Annots").ok()? {
        &Object::Reference(id) => file.get_object_mut(id),
        _ => file.get_dictionary_mut(page.id).ok()?.get_mut(b"Annots"),
    };
    list.ok()?.as_array_mut().ok()?.get_mut(link.slot)?.as_dict_mut().ok()
}
