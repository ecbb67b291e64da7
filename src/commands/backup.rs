//! `tolka backup` and `tolka restore`. They work on this machine's database and blob store, for all workspaces.

use std::path::PathBuf;

use tolka_service::{ErrorCode, Result, Role, Service};

use super::Context;
use crate::console::{Exit, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the database and the stored files to one archive, even while the server runs
    Backup {
        file: PathBuf,
        /// Replace the archive if it exists
        #[arg(long)]
        force: bool,
    },
    /// Fill a new home, or a new PostgreSQL database and bucket, from a backup
    Restore { file: PathBuf },
}

impl Command {
    pub async fn run(self, Context { console, settings, workspace }: Context) -> Result<Exit> {
        if workspace.is_some() || std::env::var_os("TOLKA_URL").is_some_and(|url| !url.is_empty()) {
            let message = "A backup is of a whole server. Run this on it, without TOLKA_URL and --workspace.";
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        let service = Service::new(settings, Default::default(), Role::Server);
        let (verb, outcome) = match &self {
            Self::Backup { file, force } => ("Saved", service.back_up(file, *force).await),
            Self::Restore { file } => ("Restored", service.restore(file).await),
        };
        service.close().await;
        let report = outcome?;
        report
            .skipped
            .iter()
            .for_each(|key| say(format!("warning: {key} is damaged or still being written, and was left out.")));
        console.show(&report, || format!("{verb} the database and {} stored files.", report.files))
    }
}
