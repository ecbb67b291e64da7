//! Colours, kept in a form in which they can be compared and used again.

use std::rc::Rc;

use lopdf::{Document, Object, ObjectId};

use crate::objects::{Objects, dictionary_of};

#[derive(Debug, PartialEq)]
pub(crate) enum Color {
    /// Grey, RGB or CMYK, by the number of components.
    Device(Vec<f64>),
    /// A spot colour, or one from a palette.
    Special(Rc<Object>, Vec<f64>),
    Pattern(Object),
}

#[derive(Debug, Clone)]
pub(crate) struct Paint {
    pub(crate) color: Rc<Color>,
    pub(crate) alpha: f64,
    /// The optional content that it belongs to.
    pub(crate) layer: Option<ObjectId>,
}

impl Paint {
    pub(super) fn is_faint(&self) -> bool {
        self.alpha < 0.6 || self.color.rgb().is_some_and(|rgb| rgb.iter().all(|part| *part > 0.74))
    }
}

impl Color {
    fn rgb(&self) -> Option<[f64; 3]> {
        let Self::Device(components) = self else { return None };
        match components[..] {
            [grey] => Some([grey; 3]),
            [red, green, blue] => Some([red, green, blue]),
            [cyan, magenta, yellow, black] => Some([cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black))),
            _ => None,
        }
    }

    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        match (self.rgb(), other.rgb()) {
            (Some(one), Some(other)) => one.iter().zip(other).all(|(one, other)| (one - other).abs() < 0.1),
            _ => self == other,
        }
    }

    pub(super) fn is_white(&self) -> bool {
        self.rgb().is_some_and(|rgb| rgb.iter().all(|part| *part > 0.99))
    }
}

/// Whether a colour space's components mean something else than those of a device.
pub(super) fn is_special(file: &Document, space: &Object) -> bool {
    let family = file.resolved(space).and_then(|space| space.as_array().ok()?.first()?.as_name().ok());
    matches!(family, Some(b"Separation" | b"DeviceN" | b"Indexed" | b"Lab"))
}

/// Whether optional content is switched off when the document opens.
pub(super) fn is_hidden(file: &Document, layer: ObjectId) -> bool {
    let settings =
        file.catalog().ok().and_then(|catalog| file.dictionary(file.dictionary(catalog, b"OCProperties")?, b"D"));
    let Some(settings) = settings else { return false };
    let is_off = |group: &Object| match file.name(settings, b"BaseState") {
        b"OFF" => !file.array(settings, b"ON").contains(group),
        _ => file.array(settings, b"OFF").contains(group),
    };
    let membership = file.get_object(layer).ok().and_then(dictionary_of).filter(|layer| layer.has(b"OCGs"));
    match membership.map(|membership| (file.array(membership, b"OCGs"), membership.get(b"OCGs"))) {
        Some(([], Ok(only))) => is_off(only),
        Some((groups, _)) => groups.iter().all(is_off),
        None => is_off(&Object::Reference(layer)),
    }
}
