//! Glossaries.

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 0] = [];
