//! Users, their roles and sign-ins, and the apps that they connect.

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 0] = [];
