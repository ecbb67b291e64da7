//! Projects, their strings and their jobs.
