//! Keeping a repository's translations in sync.
