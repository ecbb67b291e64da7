//! Workspaces, keys, uploads and signed links.
