//! App strings and documents in XML.

use crate::Format;

pub(crate) const FORMATS: &[Format] = &[];
