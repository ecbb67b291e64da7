//! Plain text, and the line breaking that other formats borrow from it.

mod txt;
pub(crate) mod wrap;

use crate::Format;
use crate::registry::Walk;

pub(crate) const FORMATS: &[Format] =
    &[Format { name: "txt", title: "Plain text", extensions: &["txt", "text"], walk: Walk::Text(txt::walk) }];
