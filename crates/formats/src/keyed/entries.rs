//! Reads a keyed file entry by entry: a translation for what it holds, and a source for what a translation needs.

use tolka_text::{Language, PluralCategory, Segment};

use super::indent::after_comments;
use super::layout::Layout;
use super::tree::Tree;
use crate::encoding::decode;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::{File, Limits, Options, Report, Result, Side, Translations, find_format};

/// The path to an entry.
pub type Key = Vec<String>;

/// What is added, replaced or removed as one. In JSON, YAML and TOML, each plural form is an entry.
#[derive(Debug, Default)]
pub struct Entry {
    pub key: Key,
    pub line: usize,
    pub segments: Vec<Segment>,
    /// All that it says, without the file's quotes and escapes. It is white space if a translation is lacking.
    pub content: String,
    /// The plural message that it is a form of.
    pub family: Option<Key>,
    /// A form that the language needs and a translated plural message does not have.
    pub lacking_form: Option<PluralCategory>,
    /// Its translation is marked as unfinished, as gettext's `fuzzy` does.
    pub is_draft: bool,
    /// Without segments it has no place in a translation: it is metadata, or the platform takes the source's.
    pub is_source_only: bool,
    /// It is a pattern for dates or numbers, which a framework may know better for the language.
    pub is_regional: bool,
    /// It is not a valid ICU message.
    pub is_invalid: bool,
}

/// What a new entry must follow to fit into an existing translation.
#[derive(Debug, Clone, Default)]
pub struct Habits {
    /// A gettext catalogue's `Plural-Forms`, if it serves the language.
    pub(crate) plural_rule: Option<String>,
    /// Whether a properties file spells all beyond ASCII as `\uXXXX`.
    pub(crate) escapes_unicode: Option<bool>,
}

pub struct Entries {
    /// In the file's order.
    pub list: Vec<Entry>,
    /// False for a document, whose texts have no keys.
    pub is_keyed: bool,
    pub habits: Habits,
    pub report: Report,
    pub(super) tree: Tree,
}

/// The entries of a file that is in `language`.
pub fn read_entries(file: File, language: &Language, limits: &Limits) -> Result<Entries> {
    read(file, Pass::new(language, &options(Side::Target, limits), None)?, Layout::wanted())
}

/// A source file, as the pattern for its translation into one language. Every text in it is offered.
pub struct Template<'a> {
    pub file: File<'a>,
    pub language: &'a Language,
    pub limits: &'a Limits,
    /// Those of the translation that exists.
    pub habits: Habits,
    /// The file is also the translation, so its targets are not in the source language.
    pub is_in_place: bool,
}

impl Template<'_> {
    /// The entries that the translation should have, with the segments to translate for each.
    pub fn entries(&self) -> Result<Entries> {
        read(self.file, Pass::new(self.language, &options(Side::AllSources, self.limits), None)?, self.layout())
    }

    /// The file with these translations, as a donor for [`super::edit_entries`].
    pub fn fill(&self, translations: &Translations) -> Result<Vec<u8>> {
        let options = options(Side::AllSources, self.limits);
        let mut pass = Pass::new(self.language, &options, Some(translations))?;
        pass.layout = self.layout();
        Ok(find_format(self.file.name)?.run(self.file, &mut pass)?.unwrap_or_else(|| self.file.bytes.to_vec()))
    }

    fn layout(&self) -> Layout {
        let mut layout = Layout::wanted();
        (layout.habits, layout.is_in_place) = (self.habits.clone(), self.is_in_place);
        layout
    }
}

pub(super) fn options(side: Side, limits: &Limits) -> Options {
    Options { side, limits: limits.clone(), ..Options::default() }
}

fn read(file: File, mut pass: Pass, layout: Layout) -> Result<Entries> {
    let format = find_format(file.name)?;
    pass.layout = layout;
    format.run(file, &mut pass)?;
    let Pass { layout: Layout { items, mut entries, owners, habits, .. }, segments, report, .. } = pass;
    let roots = items.iter().filter(|item| item.path.is_empty()).count();
    let is_keyed = roots == 1 && owners.iter().all(Option::is_some);
    for (segment, owner) in segments.into_iter().zip(owners).filter_map(|(segment, owner)| Some((segment, owner?))) {
        entries[owner].1.segments.push(segment);
    }
    let tree = Tree::new(items);
    if !entries.is_empty() {
        let text = decode(file.bytes, format.declares_encoding())?.text;
        let splice = Splice::new(&text, false);
        for (start, entry) in &mut entries {
            let raw = tree.find(&entry.key).next().map(|node| after_comments(&text[node.span()]));
            entry.line = splice.line(raw.map_or(*start, |raw| splice.span_of(raw).start));
            // A value that no walk decodes, such as a reference, is known by its spelling.
            if let Some(raw) = raw.filter(|_| entry.content.is_empty() && !report.is_bilingual) {
                entry.content = raw.split_whitespace().collect();
            }
        }
    }
    Ok(Entries { list: entries.into_iter().map(|(_, entry)| entry).collect(), is_keyed, habits, report, tree })
}
