//! Adds, replaces and removes single entries of a keyed file, in that file's own style.
//!
//! No format has a writer for this. An entry is moved over from a donor, the source file after a merge, which
//! already has the right escapes and plural forms; only its indents and line ends are adapted.

mod arrange;
mod entries;
mod indent;
mod layout;
mod tree;

use std::collections::{HashMap, HashSet};

use tolka_text::Language;

use crate::encoding::{decode, edit_text};
use crate::pass::Pass;
use crate::splice::Splice;
use crate::{Error, File, Limits, Result, Side, Translations, find_format, resources};
use arrange::{Arranger, Donor};
pub use entries::{Entries, Entry, Habits, Key, Template, read_entries};
pub(crate) use layout::Layout;

#[derive(Default)]
pub struct EntryChanges<'a> {
    /// Taken from the donor. A new entry goes after the one that it follows there.
    pub put: &'a [Key],
    pub remove: &'a [Key],
}

/// Gives `file` with the changes made. It and the `donor` are both in `language`.
pub fn edit_entries(
    file: File,
    donor: File,
    language: &Language,
    changes: &EntryChanges,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let format = find_format(file.name)?;
    let (old, new) = (read_entries(file, language, limits)?, read_entries(donor, language, limits)?);
    if let Some(key) = changes.put.iter().find(|key| !new.tree.has_entry(key)) {
        return Err(Error::InvalidArgument(format!("{} has no entry {}.", donor.name, key.join("."))));
    }
    let put: HashSet<&[String]> = changes.put.iter().map(Vec::as_slice).collect();
    let remove: HashSet<&[String]> = changes.remove.iter().map(Vec::as_slice).collect();
    let staying = old.list.iter().filter(|entry| !remove.contains(&*entry.key) && !put.contains(&*entry.key));
    let expected = contents(staying.chain(new.list.iter().filter(|entry| put.contains(&*entry.key))));
    let donor_text = decode(donor.bytes, format.declares_encoding())?.text;
    let (options, translations) = (entries::options(Side::Target, limits), Translations::default());
    let edit = |bytes: &[u8], walk: &dyn Fn(&mut Splice, &mut Pass) -> Result<()>| {
        let mut pass = Pass::new(language, &options, Some(&translations))?;
        pass.layout = Layout::wanted();
        Ok(edit_text(bytes, format.declares_encoding(), &mut pass, walk)?.unwrap_or_else(|| bytes.to_vec()))
    };
    // Indents within a value of several lines may be part of its text, and then they must stay.
    for reindents in [true, false] {
        let donor = Donor::new(&donor_text, &new.tree, &put, reindents);
        let edited: Result<_> = edit(file.bytes, &|splice, _| {
            Arranger { tree: &old.tree, donor: Some(&donor) }.apply(splice, &|key| remove.contains(key));
            Ok(())
        });
        let mut bytes = edited?;
        if format.name == "po" && !put.is_empty() {
            bytes = edit(&bytes, &|splice, pass| resources::admit_messages(splice, pass, &old.habits, &put))?;
        }
        if let Ok(result) = read_entries(File { name: file.name, bytes: &bytes }, language, limits)
            && contents(result.list.iter()) == expected
        {
            return Ok(bytes);
        }
    }
    Err(Error::invalid("its layout is too unlike the source's to edit in place. Give it the source's structure.")
        .within(file.name))
}

fn contents<'a>(entries: impl Iterator<Item = &'a Entry>) -> HashMap<&'a Key, &'a str> {
    entries.map(|entry| (&entry.key, &*entry.content)).collect()
}
