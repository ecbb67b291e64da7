//! `tolka backup` and `tolka restore`. They work on this machine's database and blob store, for all workspaces.

use std::path::PathBuf;

use tolka_service::{ErrorCode, Result, Role, Service};

use super::Context;
use crate::console::{Exit, say};
use crate::progress;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the database and the stored files to one archive, even while the server runs
    Backup {
        /// The archive, a ZIP file
        file: PathBuf,
        /// Replace the archive if it exists
        #[arg(long)]
        force: bool,
    },
    /// Fill a new home, or a new PostgreSQL database and bucket, from a backup
    Restore {
        /// The archive, a ZIP file
        file: PathBuf,
    },
}

impl Command {
    pub async fn run(self, context: Context) -> Result<Exit> {
        if context.workspace.is_some() || context.server_url()?.is_some() {
            let message = "A backup is of a whole server. Run this on it, with an empty TOLKA_URL and no --workspace.";
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        let service = Service::new(context.settings, Default::default(), Role::Server);
        let (verb, outcome) = match &self {
            Self::Backup { file, force } => {
                ("Saved", progress::during("Backing up", service.back_up(file, *force)).await)
            }
            Self::Restore { file } => ("Restored", progress::during("Restoring", service.restore(file)).await),
        };
        service.close().await;
        let report = outcome?;
        report
            .skipped
            .iter()
            .for_each(|key| say(format!("warning: {key} is damaged or still being written, and was left out.")));
        context.console.show(&report, || format!("{verb} the database and {} stored files.", report.files))
    }
}
