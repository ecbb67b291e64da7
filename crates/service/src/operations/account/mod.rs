//! Credits, usage, events and feedback.

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 0] = [];
