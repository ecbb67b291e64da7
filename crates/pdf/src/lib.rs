//! Paragraphs out of a PDF, and back into it.
