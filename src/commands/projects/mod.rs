//! `tolka projects`, `tolka strings` and `tolka jobs`.

pub mod jobs;
pub mod manage;
pub mod strings;
