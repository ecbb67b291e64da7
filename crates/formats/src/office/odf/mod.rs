//! OpenDocument texts and presentations, and the parts of them that spreadsheets share.
//!
//! Elements are known by their local names.

mod markers;
mod styles;
mod text;
mod walker;

use std::collections::HashSet;

use super::locale::declare_proofing_language;
use super::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::{Error, Result};
pub(crate) use styles::Styles;
pub(crate) use text::Text;
pub(crate) use walker::Walker;

/// An embedded object: its folder in the package, and where it is shown.
pub(crate) type Object = (String, Place);

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    check_package(package, pass)?;
    let mut shared = styles::Shared::default();
    package.edit_xml("styles.xml", pass, |root, _, _| {
        shared = styles::Shared::read(root);
        Ok(())
    })?;
    let mut objects = Vec::new();
    for (part, place) in
        [("content.xml", Place::new("", "body")), ("styles.xml", Place::new("page styles", "page styles"))]
    {
        package.edit_xml(part, pass, |root, splice, pass| {
            if root.child("body").is_some_and(|body| body.child("spreadsheet").is_some()) {
                return Err(Error::invalid("it is a spreadsheet. Give the file's name the ending .ods."));
            }
            let styles = Styles::read(root);
            let mut walker = Walker::new(&styles).fitting_slides(shared.with(root));
            walker.walk(root, &mut Visitor::new(place, splice, pass))?;
            objects.append(&mut walker.objects);
            Ok(())
        })?;
    }
    walk_objects(objects, package, pass)?;
    declare_proofing_language(shared.language, pass);
    Ok(())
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

/// Translates the objects that are charts, and counts the others.
pub(crate) fn walk_objects(objects: Vec<Object>, package: &mut Package, pass: &mut Pass) -> Result<()> {
    let mut walked = HashSet::new();
    for (folder, place) in objects.into_iter().filter(|(folder, _)| walked.insert(folder.clone())) {
        let mut is_chart = false;
        package.edit_xml(&format!("{folder}/content.xml"), pass, |root, splice, pass| {
            is_chart = root.child("body").is_some_and(|body| body.child("chart").is_some());
            if !is_chart {
                return Ok(());
            }
            Walker::new(&Styles::read(root))
                .walk(root, &mut Visitor::new(place.within("chart", "charts"), splice, pass))
        })?;
        if !is_chart {
            pass.report.skip("embedded objects");
        }
    }
    Ok(())
}
