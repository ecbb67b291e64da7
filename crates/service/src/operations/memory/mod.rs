//! The translation memory.

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 0] = [];
