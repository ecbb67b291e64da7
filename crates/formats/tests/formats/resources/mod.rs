//! The files that apps keep their strings in.
