//! Adds, replaces and removes single entries of a keyed file, in that file's own style.
//!
//! No format has a writer for this. An entry is moved over from a donor, the source file after a merge, which
//! already has the right escapes and plural forms; only its indents and line ends are adapted.

mod arrange;
mod indent;
mod layout;
mod tree;

use std::collections::HashSet;

use tolka_text::{Language, Segment};

use crate::encoding::{decode, edit_text};
use crate::pass::Pass;
use crate::registry::Walk;
use crate::{Error, File, Limits, Options, Result, Side, find_format};
use arrange::{Arranger, Donor};
pub(crate) use layout::Layout;
use tree::Tree;

/// The path to an entry. All forms of a plural message share one.
pub type Key = Vec<String>;

#[derive(Default)]
pub struct EntryChanges<'a> {
    /// Taken from the donor. A new entry goes after the one that it follows there.
    pub put: &'a [Key],
    pub remove: &'a [Key],
}

/// The keys of a file in `language`, in order. A format without keys has none.
pub fn entry_keys(file: File, language: &Language, limits: &Limits) -> Result<Vec<Key>> {
    Ok(Reading::new(file, language, limits)?.tree.entries().map(<[String]>::to_vec).collect())
}

/// Gives `file` with the changes made. It and the `donor` are both in `language`.
pub fn edit_entries(
    file: File,
    donor: File,
    language: &Language,
    changes: &EntryChanges,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let (old, new) = (Reading::new(file, language, limits)?, Reading::new(donor, language, limits)?);
    if let Some(key) = changes.put.iter().find(|key| !new.tree.has_entry(key)) {
        return Err(Error::InvalidArgument(format!("{} has no entry {}.", donor.name, key.join("."))));
    }
    let put: HashSet<&[String]> = changes.put.iter().map(Vec::as_slice).collect();
    let remove: HashSet<&[String]> = changes.remove.iter().map(Vec::as_slice).collect();
    let expected: HashSet<_> =
        old.tree.entries().filter(|key| !remove.contains(key)).chain(put.iter().copied()).collect();
    let known: HashSet<_> = old.segments.iter().chain(&new.segments).map(|segment| &segment.source).collect();
    let (donor_text, options) = (decode(donor.bytes, old.is_declared)?.text, Options::default());
    // Indents within a value of several lines may be part of its text, and then they must stay.
    for reindents in [true, false] {
        let donor = Donor::new(&donor_text, &new.tree, &put, reindents);
        let edited = edit_text(
            file.bytes,
            old.is_declared,
            &mut Pass::new(language, &options, Some(&Default::default()))?,
            |splice, _| {
                let arranger = Arranger { tree: &old.tree, donor: Some(&donor), keeps_comments: !old.is_bilingual };
                arranger.apply(splice, &|key| remove.contains(key));
                Ok(())
            },
        );
        let bytes = edited?.unwrap_or_else(|| file.bytes.to_vec());
        if let Ok(result) = Reading::new(File { name: file.name, bytes: &bytes }, language, limits)
            && result.tree.entries().collect::<HashSet<_>>() == expected
            && result.segments.iter().all(|segment| known.contains(&segment.source))
        {
            return Ok(bytes);
        }
    }
    Err(Error::invalid("its layout is too unlike the source's to edit in place. Give it the source's structure.")
        .within(file.name))
}

struct Reading {
    tree: Tree,
    segments: Vec<Segment>,
    is_declared: bool,
    is_bilingual: bool,
}

impl Reading {
    fn new(file: File, language: &Language, limits: &Limits) -> Result<Self> {
        let format = find_format(file.name)?;
        let options = Options { side: Side::Target, limits: limits.clone(), ..Options::default() };
        let mut pass = Pass::new(language, &options, None)?;
        pass.layout.is_wanted = format.is_text();
        format.run(file, &mut pass)?;
        Ok(Self {
            tree: Tree::new(pass.layout.items),
            segments: pass.segments,
            is_declared: matches!(format.walk, Walk::DeclaredText(_)),
            is_bilingual: pass.report.is_bilingual,
        })
    }
}
