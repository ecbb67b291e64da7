//! Projects, their strings and their jobs.

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 0] = [];
