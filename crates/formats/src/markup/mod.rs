//! Documents written in a markup language.

use crate::Format;

pub(crate) const FORMATS: &[Format] = &[];
