//! Handing over a finished batch's files.

use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Batch, Scope, Status};
use tolka_text::Language;

use super::access::deadline;
use crate::documents::{Analysis, ResultFile, Results};
use crate::service::blocking;
use crate::view::show_time;
use crate::{Call, Effect, ErrorCode, FileAccess, FileLink, Operation, Output, Placement, Result, Spec, Surface, disk};

const MAX_CONTENT_BYTES: u64 = 2_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResultFormat {
    #[default]
    Link,
    Content,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetBatchResultLink {
    pub batch_id: String,
    /// By default a link or a path. `content` is for text under 2 MB.
    pub format: Option<ResultFormat>,
    /// Only the file for this language.
    pub language: Option<String>,
    /// A file, which may hold `{lang}`, or a folder. By default the file goes beside its source.
    pub output_path: Option<String>,
    /// Replace a file that exists. Ask the user first.
    pub overwrite: Option<bool>,
}

/// With one file, its fields are here too. With several, `download_url` leads to a ZIP of them.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Delivery {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub batch_id: String,
    pub files: Vec<DeliveredFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download_url: Option<String>,
    /// When the links stop working.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeliveredFile {
    pub file_name: String,
    pub languages: Vec<Language>,
    pub size_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// Here only if there are several files, as is `content`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

impl Operation for GetBatchResultLink {
    type Output = Delivery;

    const SPEC: Spec = Spec {
        name: "get_batch_result_link",
        title: "Get the translated file",
        description: "Get a completed batch's files. Over HTTP, give the user `download_url`, which lasts 30 minutes \
            and is a ZIP for several. Over stdio, they are written to disk. Ask for `content` only to read a short \
            text: hosts cut long results.",
        toolset: "files",
        scope: Scope::BatchesRead,
        effect: Effect::WritesLocalFile,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Delivery> {
        self.check(&call.session.files)?;
        let batch = call.service.batch_with_files(&call.session.caller, &self.batch_id).await?;
        let files = chosen_files(&batch, self.language.as_deref())?;
        if self.format == Some(ResultFormat::Content) {
            return as_content(&call, batch, files).await;
        }
        if matches!(call.session.files, FileAccess::None) {
            return as_links(&call, batch, files).await;
        }
        let mut contents = Vec::new();
        for file in files {
            contents.push((file.output, call.service.blobs().get(&file.key).await?));
        }
        let (access, language) =
            (call.session.files.clone(), serde_json::from_str::<Analysis>(&batch.plan)?.source_language);
        blocking(move || self.write(&access, batch.source_path.as_deref(), &batch.file_name, &language, contents)).await
    }

    fn links(delivery: &Delivery) -> Vec<FileLink> {
        let link = |file: &DeliveredFile| FileLink {
            batch_id: delivery.batch_id.clone(),
            language: file.languages[0].to_string(),
            file_name: file.file_name.clone(),
            size_bytes: file.size_bytes,
            path: file.path.clone(),
        };
        delivery.files.iter().map(link).collect()
    }
}

impl GetBatchResultLink {
    /// Refuses arguments that contradict each other, or the caller's reach.
    pub fn check(&self, access: &FileAccess) -> Result<()> {
        match &self.output_path {
            Some(path) if matches!(access, FileAccess::None) => access.resolve(Path::new(path)).map(drop),
            Some(_) if self.format == Some(ResultFormat::Content) => {
                Err(ErrorCode::InvalidArgument.error("`content` writes no file. Leave out `format` or `output_path`."))
            }
            _ => Ok(()),
        }
    }

    /// Writes a batch's files to this machine's disk, wherever they were translated.
    pub fn write(
        self,
        access: &FileAccess,
        source_path: Option<&str>,
        file_name: &str,
        source_language: &Language,
        contents: Vec<(Output, Vec<u8>)>,
    ) -> Result<Delivery> {
        // A name that another machine gave must not lead out of the folder.
        let name: PathBuf =
            Path::new(file_name).components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let placement = Placement {
            source: source_path.map_or(name.as_path(), Path::new),
            source_language,
            // What never was on this disk has no place on it to be beside.
            requested: self.output_path.as_deref().or(source_path.is_none().then_some("./")),
        };
        let (outputs, contents): (Vec<_>, Vec<_>) = contents.into_iter().unzip();
        let paths = placement.paths(&outputs, |path| access.resolve(path).is_ok_and(|path| path.is_dir()))?;
        let paths = paths.iter().map(|path| access.resolve(path)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = paths.into_iter().zip(contents.iter().map(Vec::as_slice)).collect();
        disk::write_all(&files, self.overwrite.unwrap_or(false))?;
        let written = outputs.into_iter().zip(files).map(|(output, (path, bytes))| DeliveredFile {
            file_name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            path: Some(path),
            ..DeliveredFile::new(output, bytes.len() as u64)
        });
        Ok(Delivery::new(self.batch_id, written.collect()))
    }
}

impl Delivery {
    pub(super) fn new(batch_id: String, mut files: Vec<DeliveredFile>) -> Self {
        let [only] = files.as_mut_slice() else { return Self { batch_id, files, ..Self::default() } };
        let (file_name, path, content) = (Some(only.file_name.clone()), only.path.clone(), only.content.take());
        Self { batch_id, files, file_name, path, content, ..Self::default() }
    }
}

impl DeliveredFile {
    pub(super) fn new(Output { file_name, languages }: Output, size_bytes: u64) -> Self {
        Self { file_name, languages, size_bytes, path: None, download_url: None, content: None }
    }
}

/// The batch's files, or the one that holds this language.
pub(super) fn chosen_files(batch: &Batch, language: Option<&str>) -> Result<Vec<ResultFile>> {
    let Some(results) = batch.results.as_deref().filter(|_| batch.status == Status::Completed) else {
        let message = format!("This batch is {}, so it has no file. get_batch says what to do.", batch.status.name());
        return Err(ErrorCode::InvalidState.error(message));
    };
    let files = serde_json::from_str::<Results>(results)?.files;
    let Some(language) = language.map(Language::parse).transpose()? else { return Ok(files) };
    let held: Vec<String> = files.iter().flat_map(|file| &file.output.languages).map(Language::to_string).collect();
    let file = files.into_iter().find(|file| file.output.languages.contains(&language)).ok_or_else(|| {
        ErrorCode::NotFound.error(format!("This batch has no file for {language}. Ask for: {}.", held.join(", ")))
    })?;
    Ok(vec![file])
}

/// The name of the one file, or of the ZIP that holds several.
pub(super) fn name_of_all(batch: &Batch, files: &[ResultFile]) -> String {
    match files {
        [only] => only.output.file_name.clone(),
        _ => format!("{}.translations.zip", Path::new(&batch.file_name).file_stem().unwrap_or_default().display()),
    }
}

async fn as_links(call: &Call<'_>, batch: Batch, files: Vec<ResultFile>) -> Result<Delivery> {
    let (service, file_name) = (call.service, name_of_all(&batch, &files));
    let expires_at = deadline(service.settings().lifetimes.download_link);
    let mut linked = Vec::new();
    for ResultFile { output, key } in files {
        let language = output.languages.first().map(Language::tag);
        let download_url = Some(service.download_url(&batch, language, expires_at).await?);
        let size_bytes = service.blobs().open(&key).await?.remaining();
        linked.push(DeliveredFile { download_url, ..DeliveredFile::new(output, size_bytes) });
    }
    let download_url = match linked.as_mut_slice() {
        [only] => only.download_url.take(),
        _ => Some(service.download_url(&batch, None, expires_at).await?),
    };
    let (file_name, expires_at) = (Some(file_name), Some(show_time(expires_at)));
    Ok(Delivery { file_name, download_url, expires_at, ..Delivery::new(batch.id, linked) })
}

async fn as_content(call: &Call<'_>, batch: Batch, files: Vec<ResultFile>) -> Result<Delivery> {
    let (blobs, mut read, mut total) = (call.service.blobs(), Vec::new(), 0);
    for ResultFile { output, key } in files {
        let size_bytes = blobs.open(&key).await?.remaining();
        total += size_bytes;
        check_content_size(total)?;
        let content = Some(as_text(&output.file_name, blobs.get(&key).await?)?);
        read.push(DeliveredFile { content, ..DeliveredFile::new(output, size_bytes) });
    }
    Ok(Delivery::new(batch.id, read))
}

pub(super) fn check_content_size(bytes: u64) -> Result<()> {
    if bytes >= MAX_CONTENT_BYTES {
        return Err(ErrorCode::TooLarge.error("The result is over 2 MB. Leave out `format` to get the file."));
    }
    Ok(())
}

pub(super) fn as_text(file_name: &str, bytes: Vec<u8>) -> Result<String> {
    let is_text = tolka_formats::find_format(file_name)?.is_text();
    String::from_utf8(bytes).ok().filter(|_| is_text).ok_or_else(|| {
        ErrorCode::InvalidArgument.error(format!("{file_name} is not UTF-8 text. Leave out `format` to get the file."))
    })
}
