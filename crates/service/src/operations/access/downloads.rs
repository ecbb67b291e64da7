//! Signed links to a project's file or a batch's result, and the result as a stream: one file as it is, several in a ZIP.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures_util::stream::{BoxStream, try_unfold};
use hmac::Mac;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;
use tolka_store::{Batch, Caller, now};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::credentials::signature;
use crate::disk::file_error;
use crate::documents::{Analysis, ResultFile};
use crate::operations::GetBatchResultLink;
use crate::operations::projects::FileGrant;
use crate::operations::result::{chosen_files, name_of_all};
use crate::service::blocking;
use crate::{Error, ErrorCode, Operation, Placement, Result, Service, Session};

const PURPOSE: &str = "download links";
const PIECE_BYTES: usize = 1 << 16;

pub struct Download {
    /// Made from what a user wrote.
    pub file_name: String,
    pub size_bytes: u64,
    pub body: BoxStream<'static, Result<Vec<u8>>>,
}

/// What a link grants: a workspace, something in it, and until when.
type Grant = (String, Granted, i64);

#[derive(Serialize, Deserialize)]
pub(crate) enum Granted {
    /// A batch, and perhaps one language.
    Result(String, Option<String>),
    ProjectFile(FileGrant),
}

impl Service {
    pub(crate) async fn download_url(&self, batch: &Batch, language: Option<&str>, expires_at: i64) -> Result<String> {
        self.signed_link(&batch.workspace, Granted::Result(batch.id.clone(), language.map(str::to_owned)), expires_at)
            .await
    }

    pub(crate) async fn signed_link(&self, workspace: &str, granted: Granted, expires_at: i64) -> Result<String> {
        let grant: Grant = (workspace.to_owned(), granted, expires_at);
        let grant = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&grant)?);
        let proof = signature(&self.signing_key(PURPOSE).await?, &grant).finalize().into_bytes();
        Ok(self.settings().link(&format!("downloads/{grant}.{}", BASE64_URL_SAFE_NO_PAD.encode(proof))))
    }

    /// `token` is the last part of a link, and needs no key beside it.
    pub async fn open_download(&self, token: &str) -> Result<Download> {
        let refusal = |fault| ErrorCode::Unauthorized.error(format!("This link {fault}. Ask for the result again."));
        let grant = verified(token, &self.signing_key(PURPOSE).await?);
        let (workspace, granted, expires_at) = grant.ok_or_else(|| refusal("was altered or cut short"))?;
        if expires_at <= now() {
            return Err(refusal("has expired"));
        }
        match granted {
            Granted::Result(batch_id, language) => {
                self.open(&Caller::local(workspace), &batch_id, language.as_deref()).await
            }
            Granted::ProjectFile(file) => file.open(self, Caller::local(workspace)).await,
        }
    }

    /// The same as following the link that `get_batch_result_link` gives.
    pub async fn open_result(&self, session: &Session, batch_id: &str, language: Option<&str>) -> Result<Download> {
        GetBatchResultLink::SPEC.admit(session)?;
        self.open(&session.caller, batch_id, language).await
    }

    async fn open(&self, caller: &Caller, batch_id: &str, language: Option<&str>) -> Result<Download> {
        let batch = self.batch_with_files(caller, batch_id).await?;
        let files = chosen_files(&batch, language)?;
        let file_name = name_of_all(&batch, &files);
        if let [only] = files.as_slice() {
            let blob = self.blobs().open(&only.key).await?;
            let size_bytes = blob.remaining();
            let body = try_unfold(blob, async |mut blob| Ok(blob.read().await?.map(|piece| (piece, blob))));
            return Ok(Download { file_name, size_bytes, body: Box::pin(body) });
        }
        let (archive, size_bytes) = self.pack(&batch, files).await?;
        let body = try_unfold(tokio::fs::File::from_std(archive), async |mut archive| {
            let mut piece = Vec::with_capacity(PIECE_BYTES);
            let length = archive.read_buf(&mut piece).await.map_err(packing_failed)?;
            Ok((length > 0).then_some((piece, archive)))
        });
        Ok(Download { file_name, size_bytes, body: Box::pin(body) })
    }

    /// A ZIP in a file without a name, and its size. One result at a time is in memory.
    async fn pack(&self, batch: &Batch, files: Vec<ResultFile>) -> Result<(File, u64)> {
        let source = Path::new(batch.source_path.as_ref().unwrap_or(&batch.file_name));
        let source_language = serde_json::from_str::<Analysis>(&batch.plan)?.source_language;
        let placement = Placement { source, source_language: &source_language, requested: None };
        let home = &self.settings().home;
        let mut archive = ZipWriter::new(tempfile::tempfile_in(home).map_err(|error| file_error("use", home, &error))?);
        for file in files {
            let name = placement.distinct_part(&file.output.languages);
            let bytes = self.blobs().get(&file.key).await?;
            archive = blocking(move || {
                archive.start_file_from_path(name, SimpleFileOptions::default()).map_err(packing_failed)?;
                archive.write_all(&bytes).map_err(packing_failed)?;
                Ok(archive)
            })
            .await?;
        }
        blocking(move || {
            let mut file = archive.finish().map_err(packing_failed)?;
            let size = file.stream_position().map_err(packing_failed)?;
            file.rewind().map_err(packing_failed)?;
            Ok((file, size))
        })
        .await
    }
}

fn verified(token: &str, key: &[u8]) -> Option<Grant> {
    let (grant, proof) = token.split_once('.')?;
    signature(key, grant).verify_slice(&BASE64_URL_SAFE_NO_PAD.decode(proof).ok()?).ok()?;
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(grant).ok()?).ok()
}

fn packing_failed(error: impl Into<io::Error>) -> Error {
    let error = error.into();
    ErrorCode::Internal.error(format!("The ZIP cannot be made ({error}). Ask for one `language` at a time."))
}
