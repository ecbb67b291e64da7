//! Adds, replaces and removes single entries of a keyed file, in that file's own style.

mod layout;

pub(crate) use layout::Layout;
