//! OpenDocument texts and presentations, and the parts of them that spreadsheets share.
//!
//! Elements are known by their local names.

mod markers;
mod styles;
mod text;
mod walker;

use std::collections::{HashSet, VecDeque};

use super::locale::declare_proofing_language;
use super::stylesheet::Stylesheet;
use super::visitor::{Repeats, set_text, visit_property};
use super::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::xml::Node;
use crate::{Error, Result};
pub(crate) use styles::Styles;
pub(crate) use text::Text;
pub(crate) use walker::Walker;

/// An embedded object: its folder in the package, and where it is shown.
pub(crate) type Object = (String, Place);

/// The bodies of embedded objects that are translated, what to call each, and what the plan counts it under.
const TRANSLATED_OBJECTS: [(&str, &str, &str); 4] = [
    ("chart", "chart", "charts"),
    ("text", "embedded document", "embedded objects"),
    ("presentation", "embedded presentation", "embedded objects"),
    ("drawing", "embedded drawing", "embedded objects"),
];

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    check_package(package, pass)?;
    let mut document = Document::open(String::new(), package, pass)?;
    let body = document.walk_content(package, pass, |body| (body != "spreadsheet").then(|| Place::new("", "body")))?;
    if body.is_none() {
        return Err(Error::invalid("it is no text document or presentation. Give the file's name its right ending."));
    }
    document.walk_rest(Place::new("page styles", "page styles"), package, pass)?;
    walk_objects(document.objects, package, pass)?;
    declare_proofing_language(document.language, pass);
    Ok(())
}

/// The file's own document, or one embedded in it.
#[derive(Default)]
struct Document {
    /// Empty, or with its closing slash.
    folder: String,
    common_styles: Stylesheet,
    language: Option<String>,
    objects: Vec<Object>,
    shown_by_fields: Repeats,
}

impl Document {
    fn open(folder: String, package: &mut Package, pass: &mut Pass) -> Result<Self> {
        let mut document = Self { folder, ..Self::default() };
        package.edit_xml(&format!("{}styles.xml", document.folder), pass, |root, _, _| {
            (document.common_styles, document.language) = (styles::common_styles(root), styles::default_language(root));
            Ok(())
        })?;
        Ok(document)
    }

    /// `place_of` is given the kind of body, and names its place if it is to be translated.
    fn walk_content(
        &mut self,
        package: &mut Package,
        pass: &mut Pass,
        place_of: impl Fn(&str) -> Option<Place>,
    ) -> Result<Option<Place>> {
        let mut place = None;
        package.edit_xml(&format!("{}content.xml", self.folder), pass, |root, splice, pass| {
            place = root.child("body").and_then(|body| place_of(body.elements().next()?.local()));
            place.clone().map_or(Ok(()), |place| self.walk_part(root, &mut Visitor::new(place, splice, pass)))
        })?;
        Ok(place)
    }

    fn walk_rest(&mut self, place: Place, package: &mut Package, pass: &mut Pass) -> Result<()> {
        package.edit_xml(&format!("{}styles.xml", self.folder), pass, |root, splice, pass| {
            self.walk_part(root, &mut Visitor::new(place, splice, pass))
        })?;
        // A field that shows a property is filled from it on opening.
        package.edit_xml(&format!("{}meta.xml", self.folder), pass, |root, splice, pass| {
            for property in root.child("meta").into_iter().flat_map(Node::elements) {
                match self.shown_by_fields.get(&*property.text()) {
                    Some(translation) => set_text(property, translation, splice),
                    None => visit_property(property, splice, pass),
                }
            }
            Ok(())
        })
    }

    fn walk_part(&mut self, root: Node, visitor: &mut Visitor) -> Result<()> {
        let styles = Styles::read_all(root, &self.common_styles);
        let mut walker = Walker::new(&styles);
        walker.walk(root, visitor)?;
        self.objects
            .extend(walker.objects.into_iter().map(|(folder, place)| (format!("{}{folder}", self.folder), place)));
        self.shown_by_fields.extend(visitor.repeats.drain());
        Ok(())
    }
}

/// Refuses a package that is encrypted, or is no OpenDocument file.
pub(crate) fn check_package(package: &mut Package, pass: &mut Pass) -> Result<()> {
    let mut is_encrypted = false;
    package.edit_xml("META-INF/manifest.xml", pass, |root, _, _| {
        is_encrypted = root.descendants().any(|node| node.local() == "encryption-data");
        Ok(())
    })?;
    if is_encrypted {
        return Err(Error::invalid("it has a password. Open it, and save it again without one."));
    }
    if !package.names().iter().any(|name| name == "content.xml") {
        return Err(Error::invalid(
            "it is a ZIP package with no OpenDocument file in it. Check the name's ending, or save it again.",
        ));
    }
    Ok(())
}

/// Translates embedded charts and documents, and counts the other objects.
pub(crate) fn walk_objects(objects: Vec<Object>, package: &mut Package, pass: &mut Pass) -> Result<()> {
    let (mut waiting, mut walked) = (VecDeque::from(objects), HashSet::new());
    while let Some((folder, outer)) = waiting.pop_front() {
        if !walked.insert(folder.clone()) {
            continue;
        }
        let mut document = Document::open(folder + "/", package, pass)?;
        let place = document.walk_content(package, pass, |body| {
            TRANSLATED_OBJECTS.iter().find(|(kind, ..)| *kind == body).map(|(_, name, part)| outer.within(name, part))
        })?;
        let Some(place) = place else {
            pass.report.skip("embedded objects");
            continue;
        };
        if place.part != "charts" {
            pass.report.note("An embedded document shows its old preview until it is opened with a double click.");
        }
        document.walk_rest(place, package, pass)?;
        waiting.extend(document.objects);
    }
    Ok(())
}
