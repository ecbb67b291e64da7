//! Languages, segments, placeholders, plural forms and checks.
