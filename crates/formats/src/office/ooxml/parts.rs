//! Finds the parts of a package by content type and by relationship, since their names can be anything.

use std::collections::HashMap;

use crate::office::visitor::visit_property;
use crate::package::Package;
use crate::pass::Pass;
use crate::{Error, Result};

pub(crate) struct Parts {
    /// Entry names by their normal form, since part names ignore letter case and may be percent-encoded.
    names: HashMap<String, String>,
    /// Entry names with their content types.
    types: Vec<(String, String)>,
    /// The document, presentation or workbook.
    pub(crate) main: String,
}

pub(crate) struct Relationship {
    pub(crate) id: String,
    /// The last word of its type, which Transitional and Strict files share: `slide`, `chart`.
    pub(crate) kind: String,
    /// The entry's name in the package.
    pub(crate) target: String,
}

impl Parts {
    pub(crate) fn open(package: &mut Package, pass: &mut Pass) -> Result<Self> {
        let names = package.names().into_iter().map(|name| (normal_form(&name), name)).collect();
        let mut parts = Self { names, types: Vec::new(), main: String::new() };
        let mut types = Vec::new();
        package.edit_xml(parts.entry("[Content_Types].xml").unwrap_or_default(), pass, |root, _, _| {
            types.extend(root.elements().filter_map(|part| {
                let name = parts.entry(&resolve("", &part.attribute("PartName")?))?;
                Some((name.to_owned(), part.attribute("ContentType")?.into_owned()))
            }));
            Ok(())
        })?;
        parts.types = types;
        let mut main = parts.of_type(".main+xml").next().map(str::to_owned);
        for Relationship { kind, target, .. } in parts.relationships("", package, pass)? {
            match kind.as_str() {
                "officeDocument" => main = Some(target),
                "origin" => pass.report.warn("The file's digital signature will not be valid for the translation."),
                "core-properties" => package.edit_xml(&target, pass, |root, splice, pass| {
                    root.elements().for_each(|property| visit_property(property, splice, pass));
                    Ok(())
                })?,
                _ => {}
            }
        }
        parts.main = main.ok_or_else(|| {
            Error::invalid(
                "it is a ZIP package with no Office document in it. Check the name's ending, or save it again.",
            )
        })?;
        Ok(parts)
    }

    /// The entries whose content type has this ending, such as `.header+xml`.
    pub(crate) fn of_type(&self, ending: &str) -> impl Iterator<Item = &str> {
        self.types.iter().filter(move |(_, kind)| kind.ends_with(ending)).map(|(name, _)| name.as_str())
    }

    /// What a part refers to within the package.
    pub(crate) fn relationships(
        &self,
        part: &str,
        package: &mut Package,
        pass: &mut Pass,
    ) -> Result<Vec<Relationship>> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let mut found = Vec::new();
        package.edit_xml(
            self.entry(&format!("{folder}_rels/{file}.rels")).unwrap_or_default(),
            pass,
            |root, _, _| {
                let internal =
                    root.elements().filter(|node| node.attribute("TargetMode").is_none_or(|mode| mode != "External"));
                found.extend(internal.filter_map(|node| {
                    Some(Relationship {
                        id: node.attribute("Id")?.into_owned(),
                        kind: node.attribute("Type")?.rsplit('/').next()?.to_owned(),
                        target: self.entry(&resolve(folder, &node.attribute("Target")?))?.to_owned(),
                    })
                }));
                Ok(())
            },
        )?;
        Ok(found)
    }

    fn entry(&self, name: &str) -> Option<&str> {
        self.names.get(&normal_form(name)).map(String::as_str)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut path = Vec::new();
    let base = if target.starts_with('/') { "" } else { folder };
    for step in base.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    path.join("/")
}

fn normal_form(name: &str) -> String {
    let mut pieces = name.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).replace('\\', "/").to_ascii_lowercase()
}
