//! The operations of a remote server, with this machine's files: `file_path` is uploaded, and results are written here.

mod connection;
mod login;
mod projects;
mod sign_in;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tolka_service::disk::{file_error, open_source};
use tolka_service::operations::access::{CreateUploadUrl, FileInput, ListWorkspaces, UploadTicket, Workspace};
use tolka_service::operations::projects::{AddProjectFile, GetProjectFile};
use tolka_service::operations::*;
use tolka_service::*;

use self::connection::{Connection, unreadable};
pub use self::login::Login;
pub use self::sign_in::SignIn;

type Arguments = Map<String, Value>;

#[derive(Clone)]
pub struct Remote {
    connection: Connection,
    /// For what concerns this machine alone.
    pub(crate) local: Service,
    /// The path that each batch's file was uploaded from, so that its result can go beside it.
    sources: Arc<Mutex<HashMap<String, String>>>,
}

impl Remote {
    /// Asks the server nothing, unless there is a `workspace` that the credential must belong to. Without a key, it
    /// uses the home's [`Login`].
    pub async fn new(url: &str, key: &str, settings: Settings, workspace: Option<&str>) -> Result<Self> {
        let connection = Connection::new(url, key, &settings.home)?;
        let local = Service::new(settings, Default::default(), Role::Command);
        let remote = Self { connection, local, sources: Arc::default() };
        let Some(name) = workspace else { return Ok(remote) };
        let own: Page<Workspace> = remote.send(&ListWorkspaces::default()).await?;
        if !own.data.iter().any(|workspace| workspace.name == name) {
            let message = format!(
                "This is not a key of \"{name}\", nor a login to it. Use one that is, or leave out --workspace."
            );
            return Err(ErrorCode::NotFound.error(message));
        }
        Ok(remote)
    }

    /// Known only to those who can make any call with this credential.
    pub fn secret(&self) -> &str {
        self.connection.secret()
    }

    /// As [`Service::call_json`]. The session gives the surface and the files; the server checks the scopes.
    pub async fn call_json(&self, session: &Session, name: &str, mut arguments: Arguments) -> Result<Reply> {
        let operation = Descriptor::named(name)?;
        operation.admit(session, &mut arguments)?;
        if !operation.spec.surfaces.contains(&Surface::Rest) {
            return self.local.call_json(session, name, arguments).await;
        }
        if name == GetBatchResultLink::SPEC.name {
            let delivery = self.deliver(&session.files, read(&arguments)?).await?;
            return Ok(Reply { links: GetBatchResultLink::links(&delivery), value: json!(delivery) });
        }
        if name == GetProjectFile::SPEC.name {
            return self.deliver_project_file(&session.files, read(&arguments)?).await;
        }
        if name == AddProjectFile::SPEC.name {
            // The upload does not carry the path that names the file.
            arguments.insert("name".to_owned(), read::<AddProjectFile>(&arguments)?.given_name().into());
        }
        if name == SubmitTranslations::SPEC.name && session.surface.is_mcp() {
            arguments.insert("by_assistant".to_owned(), true.into());
        }
        if let Some(Value::Object(second)) = arguments.get_mut("source_file") {
            self.upload_file(&session.files, second).await?;
        }
        let source = self.upload_file(&session.files, &mut arguments).await?;
        let value: Value = self.connection.post(&operation.spec, "", &arguments).await?;
        if let Some((id, source)) = value["id"].as_str().zip(source) {
            self.sources.lock().unwrap_or_else(PoisonError::into_inner).insert(id.to_owned(), source);
        }
        Ok(Reply { value, links: Vec::new() })
    }

    /// As [`Service::confirmation_json`].
    pub async fn confirmation_json(
        &self,
        session: &Session,
        name: &str,
        mut arguments: Arguments,
    ) -> Result<Option<Confirmation>> {
        let operation = Descriptor::named(name)?;
        operation.admit(session, &mut arguments)?;
        if !operation.spec.may_ask(&arguments) {
            return Ok(None);
        }
        self.upload_file(&session.files, &mut arguments).await?;
        self.connection.post(&operation.spec, "/confirmation", &arguments).await
    }

    pub(crate) async fn call<O>(&self, session: &Session, input: O) -> Result<O::Output>
    where
        O: Operation<Output: DeserializeOwned> + Serialize,
    {
        let reply = self.call_json(session, O::SPEC.name, serde_json::from_value(json!(input))?).await?;
        serde_json::from_value(reply.value).map_err(unreadable)
    }

    async fn send<O: Operation<Output: DeserializeOwned> + Serialize>(&self, input: &O) -> Result<O::Output> {
        self.connection.post(&O::SPEC, "", input).await
    }

    /// Replaces a `file_path` among the arguments with an `upload_id`, and gives the absolute path.
    async fn upload_file(&self, files: &FileAccess, arguments: &mut Arguments) -> Result<Option<String>> {
        let input: FileInput = read(arguments)?;
        let Some(path) = &input.file_path else { return Ok(None) };
        input.check()?;
        let path = files.resolve(Path::new(path))?;
        let (_, size_bytes) = open_source(&path)?;
        let path = std::path::absolute(&path).map_err(|error| file_error("read", &path, &error))?;
        let ticket: UploadTicket = self.send(&CreateUploadUrl { filename: telling_part(&path), size_bytes }).await?;
        self.connection.upload(&ticket, &path).await?;
        arguments.retain(|name, _| name != "file_path" && name != "filename");
        arguments.insert("upload_id".to_owned(), ticket.upload_id.into());
        Ok(Some(path.to_string_lossy().into_owned()))
    }

    async fn download_all(&self, offer: &Delivery) -> Result<Vec<(Output, Vec<u8>)>> {
        let mut contents = Vec::new();
        for DeliveredFile { file_name, languages, download_url, .. } in &offer.files {
            let link = download_url.as_deref().or(offer.download_url.as_deref()).unwrap_or_default();
            let output = Output { file_name: file_name.clone(), languages: languages.clone() };
            contents.push((output, self.connection.download(link).await?));
        }
        Ok(contents)
    }

    async fn deliver(&self, files: &FileAccess, request: GetBatchResultLink) -> Result<Delivery> {
        request.check(files)?;
        let offer = self.send(&GetBatchResultLink { output_path: None, overwrite: None, ..request.clone() }).await?;
        if request.format == Some(ResultFormat::Content) {
            return Ok(offer);
        }
        let contents = self.download_all(&offer).await?;
        let batch = self.send(&GetBatch { batch_id: request.batch_id.clone(), wait_seconds: None }).await?;
        let plan = batch.plan.ok_or_else(|| unreadable("a finished batch has no plan"))?;
        let source = self.sources.lock().unwrap_or_else(PoisonError::into_inner).get(&batch.id).cloned();
        let files = files.clone();
        let write = move || request.write(&files, source.as_deref(), &batch.file_name, &plan.source_language, contents);
        tokio::task::spawn_blocking(write).await.unwrap_or_else(|_| Err(Error::panicked()))
    }
}

fn read<T: DeserializeOwned>(arguments: &Arguments) -> Result<T> {
    T::deserialize(arguments).map_err(|error| {
        ErrorCode::InvalidArgument.error(format!("The arguments are not valid: {error}. See the tool's schema."))
    })
}
