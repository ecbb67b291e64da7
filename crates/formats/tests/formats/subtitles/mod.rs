//! Subtitles.

mod formats;
mod sentences;
