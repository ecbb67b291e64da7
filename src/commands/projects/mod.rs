//! `tolka projects`, `tolka strings` and `tolka jobs`.

mod jobs;
mod manage;
mod strings;

use tolka_service::Result;

use super::Context;
use crate::console::{Exit, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Manage projects, with their files and members
    Projects(manage::Arguments),
    /// List and tag a project's strings
    Strings(strings::Arguments),
    /// Plan, authorize and follow the translation of a project's strings
    Jobs(jobs::Arguments),
}

impl Command {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let console = context.console;
        let run = async |client: &_| match self {
            Self::Projects(arguments) => arguments.run(client, console).await,
            Self::Strings(arguments) => arguments.run(client, console).await,
            Self::Jobs(arguments) => arguments.run(client, console).await,
        };
        context.with_client(run).await
    }
}

/// An option that can be repeated, and was not given at all.
fn given(values: Vec<String>) -> Option<Vec<String>> {
    (!values.is_empty()).then_some(values)
}

fn say_notes(notes: &[String]) {
    notes.iter().for_each(|note| say(format!("note: {note}")));
}
