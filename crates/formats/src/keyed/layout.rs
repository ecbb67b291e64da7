//! Where the entries of a keyed file are. A keyed format reports them as it walks, translated or not.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Layout {
    /// Off unless entries are being edited, so that other walks pay nothing.
    pub(super) is_wanted: bool,
    pub(super) items: Vec<Item>,
}

pub(super) struct Item {
    pub(super) path: Vec<String>,
    pub(super) span: Range<usize>,
    pub(super) group: Option<Group>,
}

pub(super) struct Group {
    pub(super) end_of_body: usize,
    pub(super) separator: &'static str,
}

impl Layout {
    /// An entry: from its own comment or key to the end of its value, without the separator or line end after it.
    /// Plural forms that are siblings (`cup_one`, `cup_other`) are each reported under their common path.
    pub(crate) fn entry(&mut self, path: &[impl AsRef<str>], span: Range<usize>) {
        self.push(path, span, None);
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

    fn push(&mut self, path: &[impl AsRef<str>], span: Range<usize>, group: Option<Group>) {
        if self.is_wanted {
            self.items.push(Item { path: path.iter().map(|name| name.as_ref().to_owned()).collect(), span, group });
        }
    }
}
