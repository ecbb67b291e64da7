//! The pages, each with the template of its name.

pub(super) mod account;
pub(super) mod assistants;
pub(super) mod batch;
pub(super) mod consent;
pub(super) mod entrance;
pub(super) mod events;
pub(super) mod glossaries;
pub(super) mod history;
pub(super) mod jobs;
pub(super) mod keys;
pub(super) mod manual;
pub(super) mod members;
pub(super) mod memory;
mod plan;
pub(super) mod projects;
pub(super) mod review;
pub(super) mod strings;
pub(super) mod style_guides;
pub(super) mod text;
pub(super) mod upload;
pub(super) mod usage;
