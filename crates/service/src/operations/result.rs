//! Handing over a finished batch's files.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Batch, Scope, Status};
use tolka_text::Language;

use crate::documents::{Analysis, ResultFile, Results};
use crate::service::blocking;
use crate::{Call, Effect, ErrorCode, FileAccess, FileLink, Operation, Output, Placement, Result, Spec, Surface, disk};

const MAX_CONTENT_BYTES: usize = 2_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResultFormat {
    #[default]
    Link,
    Content,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct GetBatchResultLink {
    pub batch_id: String,
    /// `link` (the default) writes the file and gives its path. `content` returns a text file under 2 MB instead.
    pub format: Option<ResultFormat>,
    /// Only the file for this language.
    pub language: Option<String>,
    /// A file, which may hold `{lang}`, or a folder. By default the file goes beside its source.
    pub output_path: Option<String>,
    /// Replace a file that exists. Ask the user first.
    pub overwrite: Option<bool>,
}

/// With one file, its fields are here too.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Delivery {
    pub batch_id: String,
    pub files: Vec<DeliveredFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DeliveredFile {
    pub file_name: String,
    pub languages: Vec<Language>,
    pub size_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// Here only if there are several files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

impl Operation for GetBatchResultLink {
    type Output = Delivery;

    const SPEC: Spec = Spec {
        name: "get_batch_result_link",
        title: "Get the translated file",
        description: "Get the result of a completed batch. The file is written beside its source, or to \
            `output_path`, and its `path` is returned; nothing is replaced without `overwrite`. There is one file for \
            each language, unless the format holds them all. Ask for `content` only if you need to read a short text: \
            hosts cut long results, and the file is always whole.",
        toolset: "files",
        scope: Scope::BatchesRead,
        effect: Effect::WritesLocalFile,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Delivery> {
        let batch = call.batch(&self.batch_id).await?;
        let (mut outputs, mut contents) = (Vec::new(), Vec::new());
        for file in self.chosen_files(&batch)? {
            contents.push(call.service.blobs().get(&file.key).await?);
            outputs.push(file.output);
        }
        let access = call.session.files.clone();
        blocking(move || self.deliver(&batch, &access, outputs, contents)).await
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
    fn chosen_files(&self, batch: &Batch) -> Result<Vec<ResultFile>> {
        let Some(results) = batch.results.as_deref().filter(|_| batch.status == Status::Completed) else {
            let message =
                format!("This batch is {}, so it has no file. get_batch says what to do.", batch.status.name());
            return Err(ErrorCode::InvalidState.error(message));
        };
        let files = serde_json::from_str::<Results>(results)?.files;
        let Some(language) = self.language.as_deref().map(Language::parse).transpose()? else { return Ok(files) };
        let held: Vec<String> = files.iter().flat_map(|file| &file.output.languages).map(Language::to_string).collect();
        let file = files.into_iter().find(|file| file.output.languages.contains(&language)).ok_or_else(|| {
            ErrorCode::NotFound.error(format!("This batch has no file for {language}. Ask for: {}.", held.join(", ")))
        })?;
        Ok(vec![file])
    }

    fn deliver(
        self,
        batch: &Batch,
        access: &FileAccess,
        outputs: Vec<Output>,
        contents: Vec<Vec<u8>>,
    ) -> Result<Delivery> {
        let wants_content = self.format == Some(ResultFormat::Content);
        if wants_content && self.output_path.is_some() {
            return Err(
                ErrorCode::InvalidArgument.error("`content` writes no file. Leave out `format` or `output_path`.")
            );
        }
        if wants_content && contents.iter().map(Vec::len).sum::<usize>() >= MAX_CONTENT_BYTES {
            return Err(ErrorCode::TooLarge.error("The result is over 2 MB. Leave out `format` to get the file."));
        }
        let mut paths =
            if wants_content { Vec::new() } else { self.write(batch, access, &outputs, &contents)? }.into_iter();
        let files = outputs.into_iter().zip(contents).map(|(Output { file_name, languages }, bytes)| {
            let (size_bytes, path) = (bytes.len() as u64, paths.next());
            let written_name =
                path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
            let content = wants_content.then(|| as_text(&file_name, bytes)).transpose()?;
            Ok(DeliveredFile { file_name: written_name.unwrap_or(file_name), languages, size_bytes, path, content })
        });
        let mut files = files.collect::<Result<Vec<_>>>()?;
        let (file_name, path, content) = match files.as_mut_slice() {
            [only] => (Some(only.file_name.clone()), only.path.clone(), only.content.take()),
            _ => (None, None, None),
        };
        Ok(Delivery { batch_id: self.batch_id, files, file_name, path, content })
    }

    fn write(
        &self,
        batch: &Batch,
        access: &FileAccess,
        outputs: &[Output],
        contents: &[Vec<u8>],
    ) -> Result<Vec<PathBuf>> {
        let placement = Placement {
            source: Path::new(batch.source_path.as_ref().unwrap_or(&batch.file_name)),
            source_language: &serde_json::from_str::<Analysis>(&batch.plan)?.source_language,
            // Content has no place on the disk to be beside.
            requested: self.output_path.as_deref().or(batch.source_path.is_none().then_some("./")),
        };
        let paths = placement.paths(outputs, |path| access.resolve(path).is_ok_and(|path| path.is_dir()))?;
        let paths = paths.iter().map(|path| access.resolve(path)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = paths.iter().cloned().zip(contents.iter().map(Vec::as_slice)).collect();
        disk::write_all(&files, self.overwrite.unwrap_or(false))?;
        Ok(paths)
    }
}

fn as_text(file_name: &str, bytes: Vec<u8>) -> Result<String> {
    let is_text = tolka_formats::find_format(file_name)?.is_text();
    String::from_utf8(bytes).ok().filter(|_| is_text).ok_or_else(|| {
        ErrorCode::InvalidArgument.error(format!("{file_name} is not UTF-8 text. Leave out `format` to get the file."))
    })
}
