//! A project's files on their way to and from a remote server.

use serde_json::json;
use tolka_service::operations::ResultFormat;
use tolka_service::operations::projects::{GetProjectFile, ProjectDelivery};
use tolka_service::{Error, FileAccess, Operation, Reply, Result};

use super::Remote;

impl Remote {
    pub(super) async fn deliver_project_file(&self, files: &FileAccess, request: GetProjectFile) -> Result<Reply> {
        let (options, files) = (request.options(), files.clone());
        options.check(&files)?;
        let mut offer = self.send(&GetProjectFile { output_path: None, overwrite: None, ..request }).await?;
        if options.format != Some(ResultFormat::Content) {
            let contents = self.download_all(&offer.delivery).await?;
            let write = move || {
                let delivery = options.write(&files, None, &offer.filename, &offer.source_language, contents)?;
                Ok(ProjectDelivery { delivery, ..offer })
            };
            offer = tokio::task::spawn_blocking(write).await.unwrap_or_else(|_| Err(Error::panicked()))?;
        }
        Ok(Reply { links: GetProjectFile::links(&offer), value: json!(offer) })
    }
}
