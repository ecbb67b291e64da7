//! The files that apps keep their strings in.

use crate::Format;

pub(crate) const FORMATS: &[Format] = &[];
