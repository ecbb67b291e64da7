//! Reads and edits the objects of a file, following references on the way.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use foldhash::HashSet;
use kurbo::Rect;
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};

use crate::{Error, Result};

/// No real tree of pages is deeper, and a damaged one may be a circle.
const DEEPEST_TREE: usize = 64;

pub(crate) trait Objects {
    fn entry<'a>(&'a self, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Object>;

    fn resolved<'a>(&'a self, object: &'a Object) -> Option<&'a Object>;

    fn dictionary<'a>(&'a self, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
        self.entry(dictionary, key).and_then(dictionary_of)
    }

    fn name<'a>(&'a self, dictionary: &'a Dictionary, key: &[u8]) -> &'a [u8] {
        self.entry(dictionary, key).and_then(|name| name.as_name().ok()).unwrap_or_default()
    }

    fn number(&self, dictionary: &Dictionary, key: &[u8]) -> Option<f64> {
        self.entry(dictionary, key)?.as_float_f64().ok()
    }

    fn array<'a>(&'a self, dictionary: &'a Dictionary, key: &[u8]) -> &'a [Object] {
        self.entry(dictionary, key).and_then(|array| array.as_array().ok()).map_or(&[], Vec::as_slice)
    }

    fn numbers(&self, dictionary: &Dictionary, key: &[u8]) -> Vec<f64> {
        self.array(dictionary, key).iter().filter_map(|item| self.resolved(item)?.as_float_f64().ok()).collect()
    }

    fn rect(&self, dictionary: &Dictionary, key: &[u8]) -> Option<Rect> {
        let [x0, y0, x1, y1] = self.numbers(dictionary, key).try_into().ok()?;
        Some(Rect::new(x0, y0, x1, y1).abs())
    }
}

impl Objects for Document {
    fn entry<'a>(&'a self, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Object> {
        self.resolved(dictionary.as_hashmap().get(key)?)
    }

    fn resolved<'a>(&'a self, object: &'a Object) -> Option<&'a Object> {
        self.dereference(object).ok().map(|(_, object)| object)
    }
}

pub(crate) fn dictionary_of(object: &Object) -> Option<&Dictionary> {
    match object {
        Object::Dictionary(dictionary) | Object::Stream(Stream { dict: dictionary, .. }) => Some(dictionary),
        _ => None,
    }
}

pub(crate) fn dictionary_mut(file: &mut Document, id: ObjectId) -> Option<&mut Dictionary> {
    match file.get_object_mut(id).ok()? {
        Object::Dictionary(dictionary) | Object::Stream(Stream { dict: dictionary, .. }) => Some(dictionary),
        _ => None,
    }
}

/// The page, or the nearest node above it, that has a key.
pub(crate) fn heir<'a>(file: &'a Document, page: ObjectId, key: &[u8]) -> Option<(ObjectId, &'a Dictionary)> {
    let node = |id| Some((id, file.get_dictionary(id).ok()?));
    std::iter::successors(node(page), |(_, below)| node(below.get(b"Parent").ok()?.as_reference().ok()?))
        .take(DEEPEST_TREE)
        .find(|(_, node)| file.entry(node, key).is_some_and(|value| !value.is_null()))
}

/// The objects that `roots` lead to, other than through a key in `barred`.
pub(crate) fn reachable<'a>(file: &'a Document, mut roots: Vec<&'a Object>, barred: &[&[u8]]) -> HashSet<ObjectId> {
    let mut found = HashSet::default();
    while let Some(object) = roots.pop() {
        match object {
            Object::Reference(id) if found.insert(*id) => roots.extend(file.objects.get(id)),
            Object::Array(items) => roots.extend(items),
            other => {
                let entries = dictionary_of(other).into_iter().flatten();
                roots.extend(entries.filter(|(key, _)| !barred.contains(&key.as_slice())).map(|(_, value)| value));
            }
        }
    }
    found
}

/// Makes the dictionary under a key an object of its own, so that it can be named and edited by its id.
pub(crate) fn own_object(file: &mut Document, holder: ObjectId, key: &[u8]) -> ObjectId {
    let value = dictionary_mut(file, holder).and_then(|holder| holder.get(key).ok().cloned());
    let id = match value {
        Some(Object::Reference(id)) if file.get_dictionary(id).is_ok() => return id,
        Some(Object::Dictionary(inline)) => file.add_object(inline),
        _ => file.add_object(Dictionary::new()),
    };
    dictionary_mut(file, holder).into_iter().for_each(|holder| holder.set(key, id));
    id
}

/// Lists an object among the resources of a page or a form, and gives its name there.
pub(crate) fn add_resource(file: &mut Document, holder: ObjectId, kind: &str, object: ObjectId) -> String {
    let resources = own_object(file, holder, b"Resources");
    let list = own_object(file, resources, kind.as_bytes());
    let mut name = format!("T{}", object.0);
    if let Some(list) = dictionary_mut(file, list) {
        while list.get(name.as_bytes()).is_ok_and(|taken| *taken != Object::Reference(object)) {
            name.push('x');
        }
        list.set(name.as_str(), object);
    }
    name
}

pub(crate) fn compressed(mut dictionary: Dictionary, content: &[u8]) -> Stream {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    let packed = encoder.write_all(content).and_then(|()| encoder.finish()).expect("a vector takes any write");
    dictionary.remove(b"DecodeParms");
    dictionary.set("Filter", "FlateDecode");
    Stream::new(dictionary, packed)
}

/// What is left of the bytes that a file may unpack to.
pub(crate) struct Budget(pub(crate) usize);

impl Budget {
    pub(crate) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or(Error::TooLarge)?;
        Ok(())
    }

    pub(crate) fn unpack(&mut self, stream: &Stream) -> Result<Vec<u8>> {
        let content = stream.get_plain_content_with_limit(self.0.min(lopdf::DEFAULT_MAX_DECOMPRESSED_SIZE))?;
        self.spend(content.len())?;
        Ok(content)
    }
}
