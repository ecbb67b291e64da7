//! The upload handshake: a secret that is good for one PUT, a body that streams to the blob store, and its use.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};
use tolka_store::access::{Upload, UploadState};
use tolka_store::{Caller, Scope, new_id, now};

use super::credentials::{UPLOAD_PREFIX, hash_secret, new_secret};
use super::input::{SizeLimit, check_file_name};
use super::{ReceivedFile, deadline};
use crate::view::show_time;
use crate::{Call, Effect, Error, ErrorCode, Operation, Result, Service, Session, Spec, Surface};

const LONGEST_TRANSFER: Duration = Duration::from_hours(1);
const LONGEST_SILENCE: Duration = Duration::from_mins(1);
/// A client whose connection broke may ask for its file while the last bytes are still being stored.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// A user or a key may have this many files of the largest size waiting to be used.
const QUOTA_IN_LARGEST_FILES: u64 = 4;
const START_AGAIN: &str = "Call create_upload_url again.";

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CreateUploadUrl {
    /// With its extension, which gives the format.
    pub filename: String,
    /// The file's exact size.
    pub size_bytes: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UploadTicket {
    pub upload_id: String,
    pub upload_url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    pub expires_at: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StoredUpload {
    pub upload_id: String,
    pub size_bytes: u64,
}

impl Operation for CreateUploadUrl {
    type Output = UploadTicket;

    const SPEC: Spec = Spec {
        name: "create_upload_url",
        title: "Prepare an upload",
        description: "Upload a file that you can read: PUT its exact bytes to `upload_url` with `headers`, once, \
            within 10 minutes. Then pass `upload_id` to create_translation within an hour, also if the PUT's reply was \
            lost. `headers` holds a secret: never show or log it, or follow a redirect with it. If you cannot read the \
            file or send a PUT, say so at once and offer the web app, `tolka translate` or an HTTPS link. Never \
            claim an upload that you did not make, or ask for an API key.",
        toolset: "files",
        scope: Scope::BatchesCreate,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: &[Surface::McpHttp, Surface::Rest],
    };

    async fn run(self, call: Call<'_>) -> Result<UploadTicket> {
        let settings = call.service.settings();
        check_file_name(&self.filename)?;
        SizeLimit::of_upload(&self.filename, &settings.config.limits)?.check(self.size_bytes)?;
        let upload = Upload {
            id: new_id("upl"),
            file_name: self.filename,
            size_bytes: self.size_bytes,
            state: UploadState::Awaited,
            expires_at: deadline(settings.lifetimes.upload_url),
        };
        let secret = new_secret(UPLOAD_PREFIX);
        call.service.add_upload(&call.session.caller, &upload, Some(&hash_secret(&secret))).await?;
        let headers =
            [("Authorization", format!("Bearer {secret}")), ("Content-Type", "application/octet-stream".into())];
        Ok(UploadTicket {
            upload_url: settings.link(&format!("uploads/{}", upload.id)),
            upload_id: upload.id,
            method: "PUT".to_owned(),
            headers: headers.map(|(name, value)| (name.to_owned(), value)).into(),
            expires_at: show_time(upload.expires_at),
        })
    }
}

impl Service {
    /// Takes the PUT. Any request with the right secret uses up the one attempt.
    pub async fn receive_upload<B: AsRef<[u8]> + Send + 'static, E: Display + Send + 'static>(
        &self,
        upload_id: &str,
        secret: &str,
        content_length: Option<u64>,
        body: impl Stream<Item = std::result::Result<B, E>> + Send + 'static,
    ) -> Result<StoredUpload> {
        let (service, upload_id, secret_hash) = (self.clone(), upload_id.to_owned(), hash_secret(secret));
        // A task of its own, so that a client who hangs up after the last byte still gets its file stored.
        let receiving = tokio::spawn(async move {
            let upload = service.begin_attempt(&upload_id, &secret_hash).await?;
            let announced = upload.size_bytes;
            let written = async {
                content_length.map_or(Ok(()), |length| check_exact(announced, length))?;
                let size = service.write_body(&upload_id, body, |size| check_exact(announced, size.max(announced)));
                check_exact(announced, size.await?).map(|()| announced)
            };
            service.end_attempt(upload, written.await).await
        });
        receiving.await.unwrap_or_else(|_| Err(Error::panicked()))
    }

    /// Keeps a file that came within a request, as an upload that its operation can then name.
    pub async fn stage_upload<B: AsRef<[u8]> + Send, E: Display + Send>(
        &self,
        session: &Session,
        filename: &str,
        body: impl Stream<Item = std::result::Result<B, E>> + Send,
    ) -> Result<StoredUpload> {
        if !session.caller.scopes.contains(&Scope::GlossariesWrite) {
            CreateUploadUrl::SPEC.admit(session)?;
        }
        check_file_name(filename)?;
        let limit = SizeLimit::of(filename, &self.settings().config.limits)?;
        let upload = Upload {
            id: new_id("upl"),
            file_name: filename.to_owned(),
            size_bytes: 0,
            state: UploadState::Arriving,
            expires_at: deadline(LONGEST_TRANSFER),
        };
        self.add_upload(&session.caller, &upload, None).await?;
        let written = self.write_body(&upload.id, body, |size| limit.check(size)).await;
        self.end_attempt(upload, written).await
    }

    /// The upload is added before it is counted, so that those that are announced together count too.
    async fn add_upload(&self, caller: &Caller, upload: &Upload, secret_hash: Option<&str>) -> Result<()> {
        let (store, limits) = (self.store().await?, &self.settings().config.limits);
        let largest = limits.unpacked_bytes.max(limits.package_bytes).max(limits.text_bytes);
        store.create_upload(caller, upload, secret_hash).await?;
        if store.pending_upload_bytes(caller).await? > largest.saturating_mul(QUOTA_IN_LARGEST_FILES) {
            store.mark_upload_erased(&upload.id).await?;
            let message = "Too much that you uploaded is still unused. Use it, or wait an hour for it to expire.";
            return Err(ErrorCode::TooLarge.error(message));
        }
        Ok(())
    }

    async fn begin_attempt(&self, upload_id: &str, secret_hash: &str) -> Result<Upload> {
        let store = self.store().await?;
        let found = store.upload_by_secret(upload_id, secret_hash).await?.ok_or_else(|| {
            let message = "This is not the upload's secret. Send the `headers` from create_upload_url, not an API key.";
            ErrorCode::Unauthorized.error(message)
        })?;
        let upload = Upload { state: UploadState::Arriving, expires_at: deadline(LONGEST_TRANSFER), ..found };
        if store.advance_upload(UploadState::Awaited, &upload).await? {
            Ok(upload)
        } else if found.expires_at <= now() {
            Err(expired())
        } else {
            Err(ErrorCode::InvalidState.error(
                "This upload has had its one PUT. Pass its `upload_id` to create_translation, which says if it arrived.",
            ))
        }
    }

    /// Gives the size. `check` sees the size so far before each piece is written.
    async fn write_body<B: AsRef<[u8]>, E: Display>(
        &self,
        upload_id: &str,
        body: impl Stream<Item = std::result::Result<B, E>>,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<u64> {
        let broken = |cause: &dyn Display| {
            ErrorCode::UploadIncomplete.error(format!("The file did not arrive whole ({cause}). Upload it anew."))
        };
        let (mut body, mut size) = (pin!(body), 0);
        let mut blob = self.blobs().create(&blob_key(upload_id)).await?;
        while let Some(piece) = timeout(LONGEST_SILENCE, body.next()).await.map_err(|_| broken(&"it stalled"))? {
            let piece = piece.map_err(|error| broken(&error))?;
            size += piece.as_ref().len() as u64;
            check(size)?;
            blob.write(piece.as_ref()).await?;
        }
        blob.finish().await?;
        Ok(size)
    }

    async fn end_attempt(&self, mut upload: Upload, written: Result<u64>) -> Result<StoredUpload> {
        upload.expires_at = deadline(self.settings().lifetimes.upload);
        (upload.state, upload.size_bytes) = match written {
            Ok(size) => (UploadState::Complete, size),
            Err(_) => (UploadState::Failed, upload.size_bytes),
        };
        let is_in_time = self.store().await?.advance_upload(UploadState::Arriving, &upload).await?;
        if is_in_time && written.is_ok() {
            return Ok(StoredUpload { upload_id: upload.id, size_bytes: upload.size_bytes });
        }
        self.blobs().delete_under(&upload.id).await?;
        Err(written.err().unwrap_or_else(expired))
    }

    pub(crate) async fn erase_upload(&self, upload_id: &str) -> Result<()> {
        self.blobs().delete_under(upload_id).await?;
        Ok(self.store().await?.mark_upload_erased(upload_id).await?)
    }
}

pub(super) async fn read(call: &Call<'_>, upload_id: &str) -> Result<ReceivedFile> {
    let upload = find(call, upload_id).await?;
    SizeLimit::of(&upload.file_name, &call.service.settings().config.limits)?.check(upload.size_bytes)?;
    call.service.make_room(upload.size_bytes).await?;
    let bytes = call.service.blobs().get(&blob_key(&upload.id)).await?;
    Ok(ReceivedFile { name: upload.file_name, bytes, is_on_disk: false })
}

/// An upload whose file has arrived whole.
pub(super) async fn find(call: &Call<'_>, upload_id: &str) -> Result<Upload> {
    let patience = Instant::now() + SETTLING_TIME;
    loop {
        let upload = call.store().await?.upload(&call.session.caller, upload_id).await?.ok_or_else(|| {
            ErrorCode::NotFound.error(format!("This user or key has no upload with that id. {START_AGAIN}"))
        })?;
        let lack = match upload.state {
            _ if upload.expires_at <= now() => return Err(expired()),
            UploadState::Erased => return Err(expired()),
            UploadState::Complete => return Ok(upload),
            UploadState::Arriving if Instant::now() < patience => {
                sleep(SETTLING_TIME / 40).await;
                continue;
            }
            UploadState::Arriving => "The file is still arriving. Repeat this call when the PUT has ended.".to_owned(),
            UploadState::Awaited => "No file has arrived. PUT it to `upload_url`, then repeat this call.".to_owned(),
            UploadState::Failed => format!("The PUT did not bring the whole file. {START_AGAIN}"),
        };
        return Err(ErrorCode::UploadIncomplete.error(lack));
    }
}

fn check_exact(announced: u64, size: u64) -> Result<()> {
    if size == announced {
        return Ok(());
    }
    let (code, than) =
        if size > announced { (ErrorCode::TooLarge, "more") } else { (ErrorCode::UploadIncomplete, "less") };
    Err(code.error(format!("The body holds {than} than the {announced} bytes of `size_bytes`. {START_AGAIN}")))
}

pub(super) fn blob_key(upload_id: &str) -> String {
    format!("{upload_id}/body")
}

fn expired() -> Error {
    ErrorCode::UploadExpired.error(format!("This upload has expired. {START_AGAIN}"))
}
