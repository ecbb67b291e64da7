//! Blobs as objects in an S3 bucket. `None` stands for one that is missing or damaged.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, PutPayload, RetryConfig};

use super::{Source, checksum, verified};
use crate::{Error, Result};

/// The least that S3 takes as a part of an upload.
const PART_BYTES: usize = 5 << 20;
const PARTS_AT_ONCE: usize = 2;
/// A caller is waiting, and a worker tries again by itself.
const RETRY_FOR: Duration = Duration::from_secs(15);
const RETRIES: usize = 4;
/// The library's 30 seconds are too few for the largest file on a slow link.
const REQUEST_TIMEOUT: &str = "10m";
/// The ways to get credentials. With none, the library would go looking for a cloud's metadata service.
const CREDENTIALS: [AmazonS3ConfigKey; 5] = [
    AmazonS3ConfigKey::AccessKeyId,
    AmazonS3ConfigKey::WebIdentityTokenFile,
    AmazonS3ConfigKey::ContainerCredentialsRelativeUri,
    AmazonS3ConfigKey::ContainerCredentialsFullUri,
    AmazonS3ConfigKey::MetadataEndpoint,
];

#[derive(Clone)]
pub struct Bucket {
    builder: Arc<AmazonS3Builder>,
    /// Made on first use, since that reads the system's certificates.
    objects: Arc<OnceLock<std::result::Result<Arc<dyn ObjectStore>, String>>>,
    prefix: Path,
}

impl Bucket {
    /// `url` is `s3://bucket/prefix`. The rest comes from the `AWS_*` variables. An error names the next step.
    pub fn from_env(url: &str) -> std::result::Result<Self, String> {
        let location = url.strip_prefix("s3://").map(|rest| rest.split_once('/').unwrap_or((rest, "")));
        let location = location.and_then(|(name, prefix)| Some((name, Path::parse(prefix).ok()?)));
        let Some((name, prefix)) = location.filter(|(name, _)| !name.is_empty()) else {
            return Err("Set TOLKA_STORAGE_URL to s3://bucket/prefix, or unset it to keep files in the home.".into());
        };
        let builder = AmazonS3Builder::from_env().with_bucket_name(name);
        let is_set = |key| builder.get_config_value(key).is_some_and(|value| !value.is_empty());
        let is_half_role = is_set(&AmazonS3ConfigKey::WebIdentityTokenFile) != is_set(&AmazonS3ConfigKey::RoleArn)
            || is_set(&AmazonS3ConfigKey::ContainerCredentialsFullUri)
                != is_set(&AmazonS3ConfigKey::ContainerAuthorizationTokenFile);
        if !CREDENTIALS.iter().any(is_set) || (is_half_role && !is_set(&AmazonS3ConfigKey::AccessKeyId)) {
            return Err("TOLKA_STORAGE_URL needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.".into());
        }
        let endpoint = [AmazonS3ConfigKey::S3Endpoint, AmazonS3ConfigKey::Endpoint]
            .iter()
            .find_map(|key| builder.get_config_value(key));
        let builder = builder
            .with_allow_http(endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")))
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), REQUEST_TIMEOUT)
            .with_retry(RetryConfig { max_retries: RETRIES, retry_timeout: RETRY_FOR, ..RetryConfig::default() });
        Ok(Self { builder: Arc::new(builder), objects: Arc::default(), prefix })
    }

    fn objects(&self) -> Result<&Arc<dyn ObjectStore>> {
        let build =
            || Ok(Arc::new(AmazonS3Builder::clone(&self.builder).build().map_err(|error| error.to_string())?) as _);
        self.objects.get_or_init(build).as_ref().map_err(|error| Error::Bucket(error.clone()))
    }

    fn path(&self, key: &str) -> Path {
        self.prefix.parts().chain(Path::from(key).parts()).collect()
    }

    pub(super) async fn put(&self, key: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let payload = PutPayload::from([bytes.as_ref(), &checksum(bytes.as_ref())].concat());
        drop(bytes);
        self.objects()?.put(&self.path(key), payload).await?;
        Ok(())
    }

    pub(super) async fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let Some(object) = if_found(self.objects()?.get(&self.path(key)).await)? else { return Ok(None) };
        Ok(verified(object.bytes().await?.into()))
    }

    pub(super) fn create(&self, key: &str) -> Result<BufWriter> {
        Ok(BufWriter::with_capacity(self.objects()?.clone(), self.path(key), PART_BYTES)
            .with_max_concurrency(PARTS_AT_ONCE))
    }

    /// With its size.
    pub(super) async fn open(&self, key: &str) -> Result<Option<(Source, u64)>> {
        let Some(object) = if_found(self.objects()?.get(&self.path(key)).await)? else { return Ok(None) };
        let size = object.meta.size;
        Ok(Some((
            Source::Object(Box::pin(object.into_stream().map_err(std::io::Error::other).into_async_read())),
            size,
        )))
    }

    pub(super) async fn delete_under(&self, prefix: &str) -> Result<()> {
        let objects = self.objects()?;
        let found = objects.list(Some(&self.path(prefix))).map_ok(|object| object.location);
        let mut deletions = objects.delete_stream(found.boxed());
        while let Some(deletion) = deletions.next().await {
            if_found(deletion)?;
        }
        Ok(())
    }

    pub(super) async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let key = |path: Path| path.parts().skip(self.prefix.parts().count()).collect::<Path>().to_string();
        Ok(self.objects()?.list(Some(&self.path(prefix))).map_ok(|object| key(object.location)).try_collect().await?)
    }
}

fn if_found<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Bucket(error.to_string())
    }
}
