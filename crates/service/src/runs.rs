//! What a command-line run needs besides the operations, to pick up its own batches after a crash.
//!
//! A run creates each batch under an idempotency key that the same command will use again, and holds a lock while it
//! lives. Whoever gets that lock knows that any earlier holder of the batches' leases is dead.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::PathBuf;

use tolka_store::account::DAY_MILLISECONDS;
use tolka_store::{BatchFilter, Caller, new_id};

use crate::disk::{create_private_folder, file_error};
use crate::operations::DeleteBatch;
use crate::{BatchView, Call, ErrorCode, FileAccess, Operation, Result, Service, Session, Surface};

/// After a week, nobody is coming back for a killed run.
const ABANDONED_AFTER_MILLISECONDS: i64 = 7 * DAY_MILLISECONDS;

/// The operating system releases it however the process ends.
pub struct RunLock {
    path: PathBuf,
    file: File,
    /// Leaves the token for the next holder, as a kill does.
    pub is_resumable: bool,
}

impl RunLock {
    /// A unique name for the run, which it inherits from a holder that did not finish.
    pub fn token(&mut self) -> Result<String> {
        let (mut token, failed) = (String::new(), |error| file_error("use", &self.path, &error));
        if self.file.read_to_string(&mut token).map_err(failed)? == 0 {
            token = new_id("run");
            self.file.write_all(token.as_bytes()).map_err(failed)?;
        }
        Ok(token)
    }
}

impl Drop for RunLock {
    fn drop(&mut self) {
        if !self.is_resumable {
            // A file that stays behind locks nothing.
            let _ = fs::remove_file(&self.path);
        }
    }
}

impl Service {
    pub fn lock_run(&self, run_key: u128) -> Result<RunLock> {
        create_private_folder(&self.settings().home)?;
        let path = self.settings().home.join(format!("run-{run_key:032x}.lock"));
        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.map_err(|error| file_error("create", &path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(RunLock { path, file, is_resumable: false }),
            Err(TryLockError::Error(error)) => Err(file_error("lock", &path, &error)),
            Err(TryLockError::WouldBlock) => {
                Err(ErrorCode::InvalidState
                    .error("The same command is already running. Wait for it, or stop it first."))
            }
        }
    }

    /// Frees the chunks that a killed run was working on.
    pub async fn take_over(&self, session: &Session, _lock: &RunLock, batch_id: &str) -> Result<()> {
        Ok(self.store().await?.revoke_leases(&session.caller, batch_id).await?)
    }

    /// Keeps a run's batch as an ordinary one.
    pub async fn save_batch(&self, session: &Session, batch_id: &str) -> Result<()> {
        Ok(self.store().await?.detach_batch(&session.caller, batch_id).await?)
    }

    /// Erases what an earlier run left under this idempotency key, if its state calls for that.
    pub async fn discard_run(
        &self,
        session: &Session,
        idempotency_key: &str,
        when: fn(&BatchView) -> bool,
    ) -> Result<()> {
        let earlier = self.store().await?.batch_by_key(&session.caller, idempotency_key).await?;
        if let Some(batch) = earlier.map(BatchView::new).transpose()?.filter(when) {
            self.erase_run(session, &batch.id).await?;
        }
        Ok(())
    }

    /// Erases a batch that has served its purpose, whatever scopes its maker has. The memory keeps its translations.
    pub async fn erase_run(&self, session: &Session, batch_id: &str) -> Result<()> {
        let delete = DeleteBatch { batch_id: batch_id.to_owned(), keep_memory: Some(true) };
        match delete.run(Call { service: self, session }).await {
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// Erases the batches that were only kept for a while, and those that have been at rest since before `idle_since`.
    pub(crate) async fn erase_expired_batches(&self, idle_since: Option<i64>) -> Result<()> {
        for batch in self.store().await?.expired_batches(idle_since).await? {
            let session = Session {
                caller: Caller::local(batch.workspace),
                surface: Surface::CommandLine,
                files: FileAccess::None,
            };
            self.erase_run(&session, &batch.id).await?;
        }
        Ok(())
    }

    /// Erases the batches of killed runs that were never resumed.
    pub async fn discard_abandoned_runs(&self, session: &Session) -> Result<()> {
        let created_before = Some(tolka_store::now() - ABANDONED_AFTER_MILLISECONDS);
        let filter = BatchFilter { attached: Some(true), created_before, ..BatchFilter::default() };
        for batch in self.store().await?.batches(&session.caller, filter, 100).await? {
            self.erase_run(session, &batch.id).await?;
        }
        self.erase_expired_batches(None).await
    }
}
