//! The entries of a file, arranged by the groups that hold them.

use std::collections::HashMap;
use std::ops::Range;

use super::layout::{Group, Item};

pub(super) struct Tree {
    /// In the file's order.
    items: Vec<Item>,
    by_path: HashMap<Vec<String>, Vec<usize>>,
    children: Vec<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    tree: &'a Tree,
    pub(super) index: usize,
}

impl Tree {
    pub(super) fn new(mut items: Vec<Item>) -> Self {
        items.sort_by_key(|item| (!item.path.is_empty(), item.span.start, item.path.len()));
        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        let mut children = vec![Vec::new(); items.len()];
        for (index, item) in items.iter().enumerate() {
            let group_at =
                |depth| by_path.get(&item.path[..depth])?.iter().rfind(|&&at: &&usize| items[at].group.is_some());
            if let Some(&parent) = (0..item.path.len()).rev().find_map(group_at) {
                children[parent].push(index);
            }
            by_path.entry(item.path.clone()).or_default().push(index);
        }
        Self { items, by_path, children }
    }

    /// All that the file has under one path: the parts of a dotted key, or a repeated key.
    pub(super) fn find(&self, path: &[String]) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.by_path.get(path).into_iter().flatten().map(|&index| Node { tree: self, index })
    }

    pub(super) fn has_entry(&self, path: &[String]) -> bool {
        self.find(path).any(|node| node.group().is_none())
    }
}

impl<'a> Node<'a> {
    pub(super) fn path(self) -> &'a [String] {
        &self.tree.items[self.index].path
    }

    pub(super) fn span(self) -> Range<usize> {
        self.tree.items[self.index].span.clone()
    }

    pub(super) fn values(self) -> &'a [Range<usize>] {
        &self.tree.items[self.index].values
    }

    pub(super) fn group(self) -> Option<&'a Group> {
        self.tree.items[self.index].group.as_ref()
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.tree.children[self.index].iter().map(move |&index| Self { index, ..self })
    }
}
