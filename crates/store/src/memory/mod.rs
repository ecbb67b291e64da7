//! The translation memory.
