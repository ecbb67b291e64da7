//! Why a PDF cannot be translated.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("The PDF needs a password. Open it, save a copy without the password, and translate that.")]
    Password,
    #[error("The file is not a readable PDF: {0}. Export or download it again.")]
    Damaged(String),
    #[error("The PDF unpacks to more than the limit. Split it into parts.")]
    TooLarge,
    #[error(
        "A PDF in {language} needs a font for its script ({script}), and none was found. Install the package \
         {package}, or put such a font into a folder listed under [fonts] in config.toml."
    )]
    MissingFont { language: String, script: &'static str, package: &'static str },
    #[error("The font {0} cannot be embedded in a PDF. Remove or replace it.")]
    UnusableFont(String),
}

impl From<lopdf::Error> for Error {
    fn from(error: lopdf::Error) -> Self {
        match error {
            lopdf::Error::Decompress(lopdf::DecompressError::MemoryLimitExceeded { .. }) => Self::TooLarge,
            lopdf::Error::Decryption(_) => Self::Password,
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// The parsers of files and fonts are other people's, and a file must not be able to bring the process down.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::Damaged("its structure is broken".to_owned())))
}
