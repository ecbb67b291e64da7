//! Tables and workbooks.

use crate::Format;

pub(crate) const FORMATS: &[Format] = &[];
