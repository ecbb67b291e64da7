//! Where the entries of a keyed file are, and what they hold. A keyed format reports them as it walks.

use std::collections::HashMap;
use std::ops::Range;

use tolka_text::PluralCategory;
use tolka_text::message::Marked;

use super::{Entry, Habits, Key};

#[derive(Default)]
pub(crate) struct Layout {
    /// Off unless entries are being read or edited, so that other walks pay nothing.
    pub(super) is_wanted: bool,
    pub(super) items: Vec<Item>,
    /// Each with the offset at which it starts.
    pub(super) entries: Vec<(usize, Entry)>,
    /// For each segment of the walk, the index of its entry.
    pub(super) owners: Vec<Option<usize>>,
    /// A target file reports its own, and a source is walked with its target's.
    pub(crate) habits: Habits,
    /// The source that is walked is also the translation.
    pub(crate) is_in_place: bool,
    by_key: HashMap<Key, usize>,
    current: Option<usize>,
}

pub(super) struct Item {
    pub(super) path: Vec<String>,
    pub(super) span: Range<usize>,
    /// The parts of a bilingual entry that a new translation replaces, its text last. The rest holds people's remarks.
    pub(super) values: Vec<Range<usize>>,
    pub(super) group: Option<Group>,
}

pub(super) struct Group {
    pub(super) end_of_body: usize,
    pub(super) separator: &'static str,
}

impl Layout {
    pub(super) fn wanted() -> Self {
        Self { is_wanted: true, ..Self::default() }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// An entry: from its own comment or key to the end of its value, without the separator or line end after it.
    /// The texts that are offered from now on are its own.
    pub(crate) fn entry(&mut self, path: &[impl AsRef<str>], span: Range<usize>) {
        self.begin(path, span.start);
        self.push(path, span, None);
    }

    /// An entry that a translation of the file will have, whether or not the file has it.
    pub(crate) fn begin(&mut self, path: &[impl AsRef<str>], at: usize) {
        if self.is_wanted {
            self.current = Some(*self.by_key.entry(owned(path)).or_insert_with(|| {
                self.entries.push((at, Entry { key: owned(path), ..Entry::default() }));
                self.entries.len() - 1
            }));
        }
    }

    /// Something that holds entries, spanned like one. The file's outermost group has the empty path.
    /// `end_of_body` is where a first entry would go, and `separator` is what must stand between two.
    pub(crate) fn group(
        &mut self,
        path: &[impl AsRef<str>],
        span: Range<usize>,
        end_of_body: usize,
        separator: &'static str,
    ) {
        self.push(path, span, Some(Group { end_of_body, separator }));
    }

    /// Names a part of the entry just reported that a new translation replaces, rather than all of it.
    pub(crate) fn value(&mut self, span: Range<usize>) {
        if let Some(item) = self.items.last_mut() {
            item.values.push(span);
        }
    }

    /// A value of the current entry, whether or not it has words to translate.
    pub(crate) fn hold(&mut self, marked: Marked) {
        self.describe(|entry| {
            entry.content.extend(marked.text.split('\r').chain(marked.marks.iter().map(|mark| &*mark.label)));
            entry.content.push('\n');
        });
    }

    pub(crate) fn claim_segment(&mut self) {
        self.owners.extend(self.is_wanted.then_some(self.current));
    }

    pub(crate) fn lack(&mut self, category: PluralCategory) {
        self.describe(|entry| entry.lacking_form = Some(category));
    }

    /// Says something about the current entry.
    pub(crate) fn describe(&mut self, change: impl FnOnce(&mut Entry)) {
        if let Some(current) = self.current {
            change(&mut self.entries[current].1);
        }
    }

    fn push(&mut self, path: &[impl AsRef<str>], span: Range<usize>, group: Option<Group>) {
        if self.is_wanted {
            self.items.push(Item { path: owned(path), span, values: Vec::new(), group });
        }
    }
}

fn owned(path: &[impl AsRef<str>]) -> Key {
    path.iter().map(|name| name.as_ref().to_owned()).collect()
}
