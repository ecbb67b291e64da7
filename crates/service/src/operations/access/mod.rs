//! Workspaces, keys, uploads and signed links.

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 0] = [];
