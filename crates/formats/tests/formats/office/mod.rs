//! Word-processor documents and presentations.
