//! The four ways in which an operation can be given a file.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_formats::Limits;
use tolka_formats::memory::is_tmx;

use super::{fetch, uploads};
use crate::disk::{file_error, open_source};
use crate::operations::check_label;
use crate::service::blocking;
use crate::{Call, ErrorCode, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct FileInput {
    /// A file on this machine, absolute or relative to a root folder.
    pub file_path: Option<String>,
    /// The whole text of a text file.
    pub content: Option<String>,
    /// A public HTTPS link to the file.
    pub file_url: Option<String>,
    /// From create_upload_url, after the PUT.
    pub upload_id: Option<String>,
    /// The name for `content` or `file_url`. Its extension gives the format.
    pub filename: Option<String>,
}

pub struct ReceivedFile {
    /// An absolute path if the file is on this machine's disk.
    pub name: String,
    pub bytes: Vec<u8>,
    pub is_on_disk: bool,
}

impl FileInput {
    pub fn is_given(&self) -> bool {
        self.ways() > 0
    }

    fn ways(&self) -> usize {
        [&self.file_path, &self.content, &self.file_url, &self.upload_id].into_iter().flatten().count()
    }

    /// Refuses arguments that do not name one file.
    pub fn check(&self) -> Result<()> {
        let name = self.filename.as_deref();
        let fault = if self.ways() != 1 {
            "Give exactly one of `content`, `file_url`, `upload_id` and `file_path`."
        } else if self.upload_id.is_some() && name.is_some() {
            "An upload has its own name. Leave out `filename`."
        } else if self.file_path.as_ref().zip(name).is_some_and(|(path, name)| !Path::new(path).ends_with(name)) {
            "A `file_path` has its own name. Leave out `filename`."
        } else {
            return name.filter(|_| self.file_path.is_none()).map_or(Ok(()), check_file_name);
        };
        Err(ErrorCode::InvalidArgument.error(fault))
    }

    /// `default_name` is for content that comes without one.
    pub(crate) async fn read(self, call: &Call<'_>, default_name: &str) -> Result<ReceivedFile> {
        self.check()?;
        let config = &call.service.settings().config;
        match self {
            Self { file_path: Some(path), .. } => from_disk(call, path).await,
            Self { upload_id: Some(id), .. } => uploads::read(call, &id).await,
            Self { file_url: Some(url), filename, .. } => Box::pin(fetch::fetch(&url, filename, config)).await,
            Self { content, filename, .. } => {
                let name = filename.unwrap_or_else(|| default_name.to_owned());
                from_content(content.unwrap_or_default(), name, &config.limits)
            }
        }
    }

    /// The name and a stream, for a file that may be too large to hold. An upload is copied to a file without a name.
    pub(crate) async fn open(self, call: &Call<'_>, default_name: &str) -> Result<(String, File)> {
        self.check()?;
        if let Some(path) = &self.file_path {
            let path = call.session.files.resolve(Path::new(path))?;
            return Ok((path.to_string_lossy().into_owned(), open_source(&path)?.0));
        }
        let home = &call.service.settings().home;
        let failed = |error| file_error("use", home, &error);
        let mut file = tempfile::tempfile_in(home).map_err(failed)?;
        let name = if let Some(id) = &self.upload_id {
            let upload = uploads::find(call, id).await?;
            let mut blob = call.service.blobs().open(&uploads::blob_key(&upload.id)).await?;
            while let Some(piece) = blob.read().await? {
                file.write_all(&piece).map_err(failed)?;
            }
            upload.file_name
        } else {
            let received = self.read(call, default_name).await?;
            file.write_all(&received.bytes).map_err(failed)?;
            received.name
        };
        file.rewind().map_err(failed)?;
        Ok((name, file))
    }
}

async fn from_disk(call: &Call<'_>, path: String) -> Result<ReceivedFile> {
    let (files, limits) = (call.session.files.clone(), call.service.settings().config.limits.clone());
    blocking(move || {
        let path = files.resolve(Path::new(&path))?;
        let (_, size) = open_source(&path)?;
        SizeLimit::of(&path.to_string_lossy(), &limits)?.check(size)?;
        let read = std::fs::read(&path).and_then(|bytes| Ok((bytes, std::path::absolute(&path)?)));
        let (bytes, absolute) = read.map_err(|error| file_error("read", &path, &error))?;
        Ok(ReceivedFile { name: absolute.to_string_lossy().into_owned(), bytes, is_on_disk: true })
    })
    .await
}

fn from_content(content: String, name: String, limits: &Limits) -> Result<ReceivedFile> {
    if tolka_formats::find_format(&name).is_ok_and(|format| !format.is_text()) {
        let message = format!("{name} is not a text file. Give it as `file_path`, `upload_id` or `file_url`.");
        return Err(ErrorCode::InvalidArgument.error(message));
    }
    SizeLimit::of(&name, limits)?.check(content.len() as u64)?;
    Ok(ReceivedFile { name, bytes: content.into_bytes(), is_on_disk: false })
}

/// The name shapes the result's path, on whichever system that is written.
pub(crate) fn check_file_name(name: &str) -> Result<()> {
    check_label("filename", name)?;
    if name.split(['/', '\\']).any(|part| part == "..") {
        return Err(ErrorCode::InvalidArgument.error("Give `filename` without `..` in it."));
    }
    Ok(())
}

/// How large a file of some name may be.
pub(super) struct SizeLimit {
    name: String,
    bytes: u64,
}

impl SizeLimit {
    /// Refuses a name that is neither of a format that Tolka translates nor of a glossary or a memory.
    pub fn of(name: &str, limits: &Limits) -> Result<Self> {
        let is_termbase = Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tbx"));
        let bytes = if is_termbase {
            limits.text_bytes
        } else if is_tmx(name) || crate::SegmentSet::name_in(name).is_some() {
            limits.package_bytes
        } else {
            tolka_formats::find_format(name)?.max_bytes(limits)
        };
        Ok(Self { name: name.to_owned(), bytes })
    }

    /// TMX is read as a stream, so an upload of it may be larger than anything that is held in memory.
    pub fn of_upload(name: &str, limits: &Limits) -> Result<Self> {
        let limit = Self::of(name, limits)?;
        Ok(if is_tmx(name) { Self { bytes: limits.unpacked_bytes, ..limit } } else { limit })
    }

    pub fn check(&self, size: u64) -> Result<()> {
        let Self { name, bytes } = self;
        if size <= *bytes {
            return Ok(());
        }
        let limit = if bytes % (1 << 20) == 0 { format!("{} MiB", bytes >> 20) } else { format!("{bytes} bytes") };
        Err(ErrorCode::TooLarge.error(format!("{name} is over {limit}, the limit for this format. Split the file.")))
    }
}
