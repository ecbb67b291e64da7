//! The service's tests. They call operations through the registry, as a JSON surface does, on a real home.

mod access;
mod account;
mod app;
mod files;
mod flow;
mod glossaries;
mod instruction;
mod memory;
mod planning;
mod projects;
mod registry;
mod settings;
mod submissions;
mod team;
mod text;
mod worker;
