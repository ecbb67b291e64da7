//! Word-processor documents and presentations.

use crate::Format;

pub(crate) const FORMATS: &[Format] = &[];
