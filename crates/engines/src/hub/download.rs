//! Fetches a model's files from the hub into the cache. An interrupted file goes on where it stopped.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::{ACCEPT_ENCODING, LOCATION, RANGE};
use reqwest::{Client, Method, Response, StatusCode, Url, redirect};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use tolka_llm::network::root_cause;

use super::{Hub, WEIGHTS, cache_error, folder_name};
use crate::local::Architecture;
use crate::{Error, Progress, Report};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A mirror may be silent while it fetches a large file itself.
const READ_TIMEOUT: Duration = Duration::from_secs(300);
const LOCK_POLL: Duration = Duration::from_millis(200);
const MOST_REDIRECTS: usize = 8;
const SHA256_DIGITS: usize = 64;

pub(crate) enum Fault {
    /// This model is not to be had, for the reason given, but another may be.
    Refused(String),
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// One revision of a model on the hub.
pub(crate) struct Remote<'a> {
    hub: &'a Hub,
    client: Client,
    name: &'a str,
    /// The pinned revision or `main`, until the hub has named the commit.
    revision: String,
    is_pinned: bool,
}

struct RemoteFile {
    commit: String,
    /// The name of its blob. For a large file it is the SHA-256 of the content.
    hash: String,
    size: u64,
}

impl<'a> Remote<'a> {
    /// Asks the hub whether it serves the model.
    pub(crate) async fn open(hub: &'a Hub, name: &'a str, revision: Option<&str>) -> Result<Self, Fault> {
        if hub.offline {
            return Err(Fault::Failed(Error::Unavailable(format!(
                "The model {name} is not on this machine, and HF_HUB_OFFLINE forbids fetching it. Unset that \
                 variable, or copy the model into {}.",
                hub.cache.display()
            ))));
        }
        let client = Client::builder()
            .user_agent(concat!("tolka/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .build()
            .map_err(|error| network_fault(hub, name, &error))?;
        let mut remote =
            Self { hub, client, name, revision: revision.unwrap_or("main").to_owned(), is_pinned: revision.is_some() };
        remote.revision = remote.describe("config.json").await?.commit;
        Ok(remote)
    }

    /// Fetches all but the weights, and returns the model's folder.
    pub(crate) async fn fetch_description(&self, report: &Report) -> Result<PathBuf, Fault> {
        self.fetch("config.json", report).await?;
        let architecture = Architecture::read(&self.snapshot()).map_err(Fault::Refused)?;
        for file in architecture.tokenizer_files() {
            self.fetch(file, report).await?;
        }
        match self.fetch("tokenizer_config.json", report).await {
            Ok(()) | Err(Fault::Refused(_)) => Ok(self.snapshot()),
            Err(fault) => Err(fault),
        }
    }

    /// Fetches the whole model, and returns its folder.
    pub(crate) async fn fetch_all(&self, report: &Report) -> Result<PathBuf, Fault> {
        let folder = self.fetch_description(report).await?;
        let [preferred, other] = WEIGHTS;
        match self.fetch(preferred, report).await {
            Err(Fault::Refused(_)) => self.fetch(other, report).await?,
            result => result?,
        }
        if !self.is_pinned {
            let main = self.hub.repository(self.name).join("refs/main");
            in_cache(&main, |main| fs::write(main, &self.revision))?;
        }
        Ok(folder)
    }

    fn snapshot(&self) -> PathBuf {
        self.hub.repository(self.name).join("snapshots").join(&self.revision)
    }

    async fn fetch(&self, file: &str, report: &Report) -> Result<(), Fault> {
        let link = self.snapshot().join(file);
        if link.is_file() {
            return Ok(());
        }
        let remote = self.describe(file).await?;
        let locks = self.hub.cache.join(".locks").join(folder_name(self.name));
        let _lock = lock(&locks.join(format!("{}.lock", remote.hash))).await?;
        let blob = self.hub.repository(self.name).join("blobs").join(&remote.hash);
        if !blob.is_file() {
            let partial = blob.with_extension("incomplete");
            self.complete(file, &remote, &partial, report).await?;
            self.verify(file, &remote, &partial).await?;
            in_cache(&blob, |blob| fs::rename(&partial, blob))?;
        }
        if !link.is_file() {
            in_cache(&link, |link| link_to_blob(link, &remote.hash))?;
        }
        Ok(())
    }

    async fn describe(&self, file: &str) -> Result<RemoteFile, Fault> {
        let response = self.request(Method::HEAD, file, 0).await?;
        let header = |name| response.headers().get(name)?.to_str().ok();
        // These become file names.
        let hash = |name| {
            let value = header(name)?.trim_start_matches("W/").trim_matches('"');
            let is_hash = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            is_hash.then(|| value.to_owned())
        };
        let size = header("x-linked-size").or_else(|| header("content-length")).and_then(|size| size.parse().ok());
        match (hash("x-repo-commit"), hash("x-linked-etag").or_else(|| hash("etag")), size) {
            (Some(commit), Some(hash), Some(size)) => Ok(RemoteFile { commit, hash, size }),
            _ => Err(self.fault("its answer is not that of a model hub")),
        }
    }

    /// Appends what `partial` lacks, and reconnects for as long as each connection brings something.
    async fn complete(&self, file: &str, remote: &RemoteFile, partial: &Path, report: &Report) -> Result<(), Fault> {
        let written = |cause| cache_error(partial, cause);
        let output = in_cache(partial, |partial| File::options().append(true).create(true).open(partial))?;
        let mut done = output.metadata().map_err(written)?.len();
        let mut output = tokio::fs::File::from_std(output);
        while done < remote.size {
            let before = done;
            let mut response = self.request(Method::GET, file, done).await?;
            // A server that ignores the range sends the file from its start.
            let mut known = if response.status() == StatusCode::PARTIAL_CONTENT { 0 } else { done };
            let mut reason = "the connection closed early".to_owned();
            while let Some(chunk) = response.chunk().await.map_err(|error| reason = root_cause(&error)).ok().flatten() {
                let skipped = known.min(chunk.len() as u64);
                known -= skipped;
                output.write_all(&chunk[skipped as usize..]).await.map_err(written)?;
                done += chunk.len() as u64 - skipped;
                let (model, file) = (self.name.to_owned(), file.to_owned());
                report(Progress::Download { model, file, done, total: remote.size });
                if done > remote.size {
                    break;
                }
            }
            output.flush().await.map_err(written)?;
            if done == before {
                return Err(self.fault(&reason));
            }
        }
        Ok(())
    }

    async fn verify(&self, file: &str, remote: &RemoteFile, partial: &Path) -> Result<(), Fault> {
        let mut is_whole = fs::metadata(partial).is_ok_and(|metadata| metadata.len() == remote.size);
        if is_whole && remote.hash.len() == SHA256_DIGITS {
            let path = partial.to_owned();
            let hash = crate::local::blocking(move || sha256(&path)).await?;
            is_whole = hash.map_err(|cause| cache_error(partial, cause))? == remote.hash;
        }
        if !is_whole {
            in_cache(partial, |partial| fs::remove_file(partial))?;
            return Err(self.fault(&format!("{file} arrived damaged")));
        }
        Ok(())
    }

    /// Follows redirects, but for `HEAD` only within the hub, whose own answer describes the file.
    async fn request(&self, method: Method, file: &str, offset: u64) -> Result<Response, Fault> {
        let endpoint = self.hub.endpoint.trim_end_matches('/');
        let address = format!("{endpoint}/{}/resolve/{}/{file}", self.name, self.revision);
        let mut url = Url::parse(&address).map_err(|error| network_fault(self.hub, self.name, &error))?;
        let hub = url.origin();
        for _ in 0..MOST_REDIRECTS {
            let mut request = self.client.request(method.clone(), url.clone()).header(ACCEPT_ENCODING, "identity");
            if let Some(token) = self.hub.token.as_ref().filter(|_| url.origin() == hub) {
                request = request.bearer_auth(token);
            }
            if offset > 0 {
                request = request.header(RANGE, format!("bytes={offset}-"));
            }
            let response = request.send().await.map_err(|error| network_fault(self.hub, self.name, &error))?;
            let status = response.status();
            let next = response.headers().get(LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok());
            let describes_file = method == Method::HEAD && response.headers().contains_key("x-linked-size");
            match (status.as_u16(), next) {
                (300..=399, Some(next)) if !describes_file => url = next,
                (200..=399, _) => return Ok(response),
                (401 | 403 | 404 | 410 | 451, _) if url.origin() == hub => {
                    return Err(Fault::Refused(format!("the hub answered {status}")));
                }
                _ => return Err(self.fault(&format!("it answered {status}"))),
            }
        }
        Err(self.fault("it redirects without end"))
    }

    fn fault(&self, reason: &str) -> Fault {
        network_fault(self.hub, self.name, &io::Error::other(reason))
    }
}

fn network_fault(hub: &Hub, name: &str, error: &(dyn std::error::Error + 'static)) -> Fault {
    // The origin leaves out any password in the address.
    let host =
        Url::parse(&hub.endpoint).map_or_else(|_| "the hub".to_owned(), |url| url.origin().ascii_serialization());
    Fault::Failed(Error::Unavailable(format!(
        "Cannot fetch the model {name} from {host}: {}. Check the network connection and HF_ENDPOINT, then try \
         again: a download goes on where it stopped.",
        root_cause(error)
    )))
}

/// Changes a file of the cache, after making its folder.
pub(crate) fn in_cache<T>(path: &Path, change: impl FnOnce(&Path) -> io::Result<T>) -> Result<T, Error> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| change(path)).map_err(|cause| cache_error(path, cause))
}

/// Waits for any other process that fetches the same file. It polls, so that the wait can be cancelled.
async fn lock(path: &Path) -> Result<File, Error> {
    let file = in_cache(path, |path| File::create(path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            Err(TryLockError::Error(cause)) => return Err(cache_error(path, cause)),
        }
    }
}

fn link_to_blob(link: &Path, hash: &str) -> io::Result<()> {
    let blob = Path::new("../../blobs").join(hash);
    if link.is_symlink() {
        fs::remove_file(link)?;
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(blob, link);
    #[cfg(not(unix))]
    return fs::hard_link(link.with_file_name(blob), link);
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            length => hasher.update(&buffer[..length]),
        }
    }
}
