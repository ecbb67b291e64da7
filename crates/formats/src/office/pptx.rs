//! PowerPoint presentations: each slide in its order with its charts, SmartArt, notes and comments, then the layouts.

use std::collections::{HashMap, HashSet};

use super::locale::declare_proofing_language;
use super::ooxml::{Drawing, Parts, Relationship, Template, find, update_chart_data};
use super::visitor::Repeats;
use super::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::{Error, Result};

/// The relationships that lead to more text of a slide, what to call each, and what the plan counts it under.
const ATTACHMENTS: [(&str, &str, &str); 7] = [
    ("chart", "chart", "charts"),
    ("chartEx", "chart", "charts"),
    ("chartUserShapes", "text box", "charts"),
    ("diagramData", "SmartArt", "SmartArt"),
    ("diagramDrawing", "SmartArt as drawn", "SmartArt"),
    ("notesSlide", "notes", "notes"),
    ("comments", "comments", "comments"),
];
const TEMPLATES: [(&str, &str); 4] = [
    (".slideMaster+xml", "slide master"),
    (".slideLayout+xml", "slide layout"),
    (".notesMaster+xml", "notes master"),
    (".handoutMaster+xml", "handout master"),
];

struct Presentation<'a, 'k, 'p> {
    parts: &'a Parts,
    package: &'a mut Package<'k>,
    pass: &'a mut Pass<'p>,
    templates: HashMap<String, Template>,
    walked: HashSet<String>,
}

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    let parts = Parts::open(package, pass)?;
    let (mut slide_ids, mut language) = (Vec::new(), None);
    package.edit_xml(&parts.main, pass, |root, splice, pass| {
        if root.local() != "presentation" {
            return Err(Error::invalid("it is not a PowerPoint presentation. Give the file's name its right ending."));
        }
        for slide in root.child("sldIdLst").into_iter().flat_map(|list| list.elements()) {
            let reference = slide.attributes().find(|(name, _)| name.ends_with(":id"));
            slide_ids.extend(reference.map(|(_, span)| splice.text()[span].to_owned()));
        }
        language = find(root, &["defaultTextStyle", "defPPr", "defRPr"])
            .and_then(|defaults| Some(defaults.attribute("lang")?.into_owned()));
        if pass.is_merging() && pass.target().is_right_to_left() {
            root.set_attribute(splice, "rtl", "1");
        } else if pass.is_merging() {
            root.remove_attribute(splice, "rtl");
        }
        Drawing::default().walk(root, &mut Visitor::new(Place::default(), splice, pass))
    })?;
    let relationships = parts.relationships(&parts.main, package, pass)?;
    let targets: HashMap<_, _> = relationships.iter().map(|found| (&found.id, &found.target)).collect();
    let walked = HashSet::from([parts.main.clone()]);
    let mut presentation = Presentation { parts: &parts, package, pass, templates: HashMap::new(), walked };
    for (index, slide) in slide_ids.iter().filter_map(|id| targets.get(id)).enumerate() {
        presentation.walk_part(slide, Place::slide(index + 1), false, 0)?;
    }
    for (content_type, name) in TEMPLATES {
        for (index, part) in parts.of_type(content_type).enumerate() {
            presentation.walk_part(part, Place::new(format!("{name} {}", index + 1), "layouts"), true, 0)?;
        }
    }
    declare_proofing_language(language, pass);
    Ok(())
}

impl Presentation<'_, '_, '_> {
    fn walk_part(&mut self, part: &str, place: Place, is_template: bool, depth: usize) -> Result<()> {
        self.pass.limits().check_nesting(depth)?;
        if !self.walked.insert(part.to_owned()) {
            return Ok(());
        }
        let relationships = self.parts.relationships(part, self.package, self.pass)?;
        let parent = ["slideLayout", "slideMaster"].into_iter().find_map(|kind| {
            // A master refers to its layouts too, but inherits nothing from them.
            target(&relationships, kind).filter(|_| !is_template || kind == "slideMaster")
        });
        parent.map(|parent| self.load_template(parent, true)).transpose()?;
        let template = parent.and_then(|parent| self.templates.get(parent));
        let shrinks = !matches!(place.part.as_str(), "notes" | "comments");
        let drawing = Drawing { template, is_template, shrinks, ..Drawing::default() };
        let mut labels = Repeats::new();
        self.package.edit_xml(part, self.pass, |root, splice, pass| {
            let mut visitor = Visitor::new(place.clone(), splice, pass);
            drawing.walk(root, &mut visitor)?;
            labels = visitor.repeats;
            // A slide that was left out keeps its language and its direction too.
            if !is_template && !visitor.has_translated {
                *splice = Splice::new(splice.text(), splice.was_legacy());
            }
            Ok(())
        })?;
        update_chart_data(part, &labels, &place, self.parts, self.package, self.pass)?;
        for (kind, name, counted_under) in ATTACHMENTS {
            for attachment in relationships.iter().filter(|relationship| relationship.kind == kind) {
                self.walk_part(&attachment.target, place.within(name, counted_under), false, depth + 1)?;
            }
        }
        Ok(())
    }

    fn load_template(&mut self, part: &str, may_have_master: bool) -> Result<()> {
        if self.templates.contains_key(part) {
            return Ok(());
        }
        let relationships = self.parts.relationships(part, self.package, self.pass)?;
        let master = target(&relationships, "slideMaster").filter(|_| may_have_master);
        master.map(|master| self.load_template(master, false)).transpose()?;
        let mut template = master.and_then(|master| self.templates.get(master)).cloned().unwrap_or_default();
        self.package.edit_xml(part, self.pass, |root, _, _| {
            template = template.extended(root);
            Ok(())
        })?;
        self.templates.insert(part.to_owned(), template);
        Ok(())
    }
}

fn target<'a>(relationships: &'a [Relationship], kind: &str) -> Option<&'a str> {
    relationships.iter().find(|relationship| relationship.kind == kind).map(|relationship| relationship.target.as_str())
}
