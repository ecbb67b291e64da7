//! Glossaries.
