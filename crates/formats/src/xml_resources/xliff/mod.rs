//! XLIFF 1.2 and 2.x: the files, groups and units of a document, and what each unit tells a translator.

mod inline;
mod target;

use std::borrow::Cow;

use tolka_text::message::Syntax;
use tolka_text::{PluralCategory, PluralForm};

use super::bilingual::Targets;
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;
use target::Slot;

/// Files that Xcode exports, whose printf understands numbered arguments.
const APPLE_ORIGINALS: [&str; 3] = [".strings", ".stringsdict", ".xcstrings"];

/// What a unit inherits from the elements around it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    targets: Targets,
    source_language: Option<&'a str>,
    /// The name of the `<file>`, in a document that has several.
    part: Option<&'a str>,
    /// The names of the file and the groups around it.
    path: &'a [&'a str],
    syntax: Syntax,
    is_locked: bool,
    preserves_space: bool,
}

impl Scope<'_> {
    fn within(self, node: Node) -> Self {
        Self {
            is_locked: node.attribute("translate").map_or(self.is_locked, |value| value == "no"),
            preserves_space: node.attribute("xml:space").map_or(self.preserves_space, |value| value == "preserve"),
            ..self
        }
    }
}

pub(super) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    pass.report.is_bilingual = true;
    let is_second_version = root.attribute("version").is_some_and(|version| version.starts_with('2'));
    let has_several_files = root.children_named("file").nth(1).is_some();
    let shared = is_second_version.then(|| retarget(root, ["srcLang", "trgLang"], splice, pass));
    // A lone file of version 1.2 has only its `original` for a name, which may differ from language to language.
    let names_files = has_several_files || is_second_version;
    if names_files {
        pass.layout.group(&[""; 0], root.span(), root.content().end, "");
    }
    for file in root.children_named("file") {
        let (source_language, targets) =
            shared.clone().unwrap_or_else(|| retarget(file, ["source-language", "target-language"], splice, pass));
        let id = file.attribute("id");
        let name = file.attribute("original").or(id.clone()).unwrap_or_default();
        let is_from_xcode = APPLE_ORIGINALS.iter().any(|extension| name.ends_with(extension));
        let path = names_files.then(|| id.as_deref().unwrap_or(&name));
        let scope = Scope {
            targets,
            source_language: source_language.as_deref(),
            part: has_several_files.then_some(&name),
            path: path.as_slice(),
            syntax: if is_from_xcode { Syntax::PRINTF } else { Syntax::MESSAGE },
            is_locked: false,
            preserves_space: false,
        };
        let body = file.child("body").unwrap_or(file);
        pass.layout.group(scope.path, file.span(), body.content().end, "");
        walk_group(body, scope.within(root).within(file), splice, pass)?;
    }
    Ok(())
}

/// Reads the two language attributes of an element, and sets the second to the target.
fn retarget<'a>(
    node: Node<'a>,
    [source_name, target_name]: [&str; 2],
    splice: &mut Splice,
    pass: &mut Pass,
) -> (Option<Cow<'a, str>>, Targets) {
    let (source, target) = (node.attribute(source_name), node.attribute(target_name).unwrap_or_default());
    source.iter().for_each(|tag| pass.declare_source(tag));
    let targets = Targets::new(source.as_deref(), Some(&target), pass);
    targets.announce(&target, pass);
    if targets != Targets::Wanted || target.is_empty() {
        node.set_attribute(splice, target_name, pass.target().tag());
    }
    (source, targets)
}

fn walk_group(group: Node, scope: Scope, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    for node in group.elements() {
        match node.local() {
            "group" => {
                let name = name_of(node);
                let path = [scope.path, &[&name]].concat();
                pass.layout.group(&path, node.span(), node.content().end, "");
                walk_group(node, Scope { path: &path, ..scope.within(node) }, splice, pass)?;
            }
            "trans-unit" | "unit" => walk_unit(node, scope.within(node), splice, pass)?,
            "bin-unit" => pass.report.skip("binary units"),
            _ => {}
        }
    }
    Ok(())
}

fn name_of(node: Node) -> Cow<str> {
    ["resname", "name", "id"].iter().find_map(|name| node.attribute(name)).unwrap_or_default()
}

fn walk_unit(node: Node, scope: Scope, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let key = name_of(node);
    if pass.layout.is_wanted() {
        pass.layout.entry(&[scope.path, &[&key]].concat(), node.span());
        let is_text =
            |child: &Node| matches!(child.local(), "source" | "seg-source" | "target" | "segment" | "ignorable");
        let texts = node.elements().filter(is_text).map(|child| child.span());
        texts.reduce(|first, last| first.start..last.end).into_iter().for_each(|span| pass.layout.value(span));
    }
    if scope.is_locked {
        pass.report.skip("units marked as not to be translated");
        return Ok(());
    }
    let (note, meaning) = notes(node);
    let form = xcode_form(&key, pass);
    let unit = Unit {
        note: Some(&note),
        disambiguation: meaning.as_deref(),
        max_length: max_length(node),
        part: scope.part,
        syntax: scope.syntax,
        form: form.as_ref(),
        ..Unit::keyed(&key)
    };
    if node.local() == "trans-unit" {
        return Slot::new(node, scope, pass).map_or(Ok(()), |slot| slot.walk(&unit, splice, pass));
    }
    let is_segmented = node.children_named("segment").nth(1).is_some();
    for (index, segment) in node.children_named("segment").enumerate() {
        let Some(slot) = Slot::new(segment, scope, pass) else { continue };
        let location = is_segmented.then(|| target::segment_location(&unit, index));
        slot.walk(&Unit { location: location.as_deref().unwrap_or(&key), ..unit }, splice, pass)?;
    }
    for ignorable in node.children_named("ignorable") {
        Slot::new(ignorable, scope, pass).into_iter().for_each(|slot| slot.follow_source(splice, pass));
    }
    Ok(())
}

/// A unit's notes, and apart from them the meaning that Angular gives to tell equal texts apart.
fn notes(unit: Node) -> (Cow<str>, Option<Cow<str>>) {
    let (mut notes, mut meaning) = (Cow::Borrowed(""), None);
    for note in unit.child("notes").unwrap_or(unit).children_named("note") {
        match note.attribute("from").or_else(|| note.attribute("category")).as_deref() {
            Some("meaning") => meaning = Some(note.text()),
            // A line number would make each use of a text a segment of its own.
            Some("location") => {}
            _ if notes.is_empty() => notes = note.text(),
            _ => notes = notes + "\n" + note.text(),
        }
    }
    (notes, meaning)
}

fn max_length(unit: Node) -> Option<usize> {
    let counts_characters = unit.attribute("size-unit").is_some_and(|size_unit| size_unit == "char");
    let limit = unit.attribute(if counts_characters { "maxwidth" } else { "sizeRestriction" })?;
    limit.rsplit(',').next()?.parse().ok()
}

/// Xcode exports each plural form as a unit, with an id such as `cups|==|plural.few` or `/cups:dict/few:dict/:string`.
fn xcode_form(id: &str, pass: &Pass) -> Option<PluralForm> {
    memchr::memchr2(b':', b'|', id.as_bytes())?;
    let name = match id.strip_suffix(":dict/:string") {
        Some(path) => path.rsplit_once('/')?.1,
        None => id.split_once("|==|")?.1.rsplit_once("plural.")?.1,
    };
    let category = PluralCategory::from_name(name)?;
    pass.rules().cardinal.forms().iter().find(|form| form.category == category).cloned()
}
