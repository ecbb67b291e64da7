//! Credits, usage, events and feedback.
