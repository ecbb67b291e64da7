//! What can go wrong in the store.

use std::io;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The data was written by a newer release of Tolka. Upgrade Tolka, or use another database.")]
    NewerDatabase,
    #[error(
        "The quote is {needed} credits and the balance is {balance}, so nothing was spent. Ask the operator for a grant, or translate less."
    )]
    InsufficientCredits { needed: u64, balance: u64 },
    #[error("Cannot prepare the database ({0}). Check TOLKA_HOME or TOLKA_DATABASE_URL, and that the disk has room.")]
    Migration(sqlx::migrate::MigrateError),
    #[error("The database failed ({0}). Check TOLKA_HOME or TOLKA_DATABASE_URL, and that the disk has room.")]
    Database(#[from] sqlx::Error),
    #[error(
        "The stored file {0} is missing or damaged, as a power cut can leave it. Delete its batch and translate again."
    )]
    DamagedBlob(String),
    #[error("The blob store failed ({0}). Check TOLKA_STORAGE_URL and the AWS_* variables.")]
    Bucket(String),
    #[error("The database is in use already. Restore into a new TOLKA_HOME, or a new PostgreSQL database.")]
    NotEmpty,
    #[error("The backup cannot be read or written ({0}). Check the file, and that the disk has room.")]
    Dump(#[from] io::Error),
    #[error("Cannot use {} ({source}). Check its permissions and that the disk has room.", path.display())]
    File { path: PathBuf, source: io::Error },
}
