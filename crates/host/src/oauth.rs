//! Signing in to a server with OAuth, in the user's browser, and keeping the tokens for the next chat.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use axum::Router;
use axum::http::Uri;
use axum::routing::get;
use futures_util::FutureExt;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore, OAuthClientConfig,
    StoredCredentials,
};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use xxhash_rust::xxh3::xxh3_128;

use crate::config::OAuthConfig;
use crate::server::Handler;

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(5 * 60);
const CALLBACK: &str = "/callback";

pub(crate) struct Account {
    url: String,
    config: OAuthConfig,
    file: TokenFile,
    /// From a sign-in, until the next connection takes it.
    fresh: Option<AuthorizationManager>,
    /// What was granted so far, which a wider grant must keep.
    scopes: Vec<String>,
}

impl Account {
    pub fn new(url: &str, config: &OAuthConfig, folder: &Path) -> Self {
        let file = TokenFile(folder.join(format!("{:032x}.json", xxh3_128(url.as_bytes()))));
        Self { url: url.to_owned(), config: config.clone(), file, fresh: None, scopes: Vec::new() }
    }

    /// What holds the tokens, if there are any that still serve.
    pub async fn manager(&mut self) -> Option<AuthorizationManager> {
        let manager = match self.fresh.take() {
            Some(manager) => manager,
            None if self.file.0.exists() => self.restore().await.ok()?,
            None => return None,
        };
        self.scopes = manager.get_current_scopes().await;
        Some(manager)
    }

    pub async fn sign_in(&mut self, challenge: &str, handler: &Handler) -> Result<(), String> {
        let signed_in = Box::pin(self.authorize(challenge, handler)).await;
        self.fresh = Some(signed_in.map_err(|error| format!("signing in failed: {error}"))?);
        Ok(())
    }

    async fn new_manager(&self) -> Result<AuthorizationManager, AuthError> {
        let mut manager = if self.config.allow_private_addresses {
            AuthorizationManager::new_allowing_private_addresses(&self.url).await?
        } else {
            AuthorizationManager::new(&self.url).await?
        };
        manager.set_credential_store(self.file.clone());
        Ok(manager)
    }

    async fn restore(&self) -> Result<AuthorizationManager, AuthError> {
        let mut manager = self.new_manager().await?;
        manager.initialize_from_store().await?;
        if let Some((id, secret)) = self.config.client_id.as_ref().zip(self.config.client_secret.as_ref()) {
            manager.configure_client(OAuthClientConfig::new(id, &self.url).with_client_secret(secret))?;
        }
        manager.get_access_token().await?;
        Ok(manager)
    }

    async fn authorize(
        &self,
        challenge: &str,
        handler: &Handler,
    ) -> Result<AuthorizationManager, Box<dyn std::error::Error>> {
        let mut manager = self.new_manager().await?;
        manager.set_metadata(manager.resolve_metadata_from_challenge(Some(challenge)).await?.metadata);
        let listener = TcpListener::bind(("127.0.0.1", self.config.callback_port)).await?;
        let redirect = format!("http://{}{CALLBACK}", listener.local_addr()?);
        let mut request =
            AuthorizationRequest::new(&redirect).with_client_name("tolka chat").with_application_type("native");
        request.scopes = manager.select_initial_scopes(&[]).await;
        request.scopes.retain(|scope| !self.scopes.contains(scope));
        request.scopes.extend(self.scopes.iter().cloned());
        request.client_id.clone_from(&self.config.client_id);
        request.client_secret.clone_from(&self.config.client_secret);
        request.client_metadata_url.clone_from(&self.config.client_metadata_url);
        let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)?;
        handler.user.note(&format!("The server {} asks you to sign in.", handler.name));
        handler.user.browse(session.get_authorization_url());
        let query =
            timeout(TIME_TO_SIGN_IN, callback(listener)).await.map_err(|_| "the browser did not come back in time")?;
        session.handle_callback_url(&format!("{redirect}?{}", query?)).await?;
        Ok(session.auth_manager)
    }
}

/// Waits for the browser, and gives the query that it brings.
async fn callback(listener: TcpListener) -> std::io::Result<String> {
    let ((sender, mut queries), (stop, stopped)) = (mpsc::channel(1), oneshot::channel::<()>());
    let receive = async move |uri: Uri| {
        let _ = sender.try_send(uri.query().unwrap_or_default().to_owned());
        "You can close this page and return to the terminal."
    };
    let serving = axum::serve(listener, Router::new().route(CALLBACK, get(receive)));
    // On a task of its own, so that the page is still sent after this function has returned.
    tokio::spawn(serving.with_graceful_shutdown(stopped.map(drop)).into_future());
    let query = queries.recv().await;
    drop(stop);
    query.ok_or_else(|| std::io::ErrorKind::ConnectionAborted.into())
}

#[derive(Clone)]
struct TokenFile(PathBuf);

impl TokenFile {
    /// A temporary file is readable by its owner alone, and stays so when it takes its name.
    fn write(&self, credentials: &StoredCredentials) -> std::io::Result<()> {
        let folder = self.0.parent().unwrap_or(&self.0);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(credentials)?)?;
        file.persist(&self.0).map(drop).map_err(|error| error.error)
    }
}

#[async_trait]
impl CredentialStore for TokenFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(std::fs::read(&self.0).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.write(&credentials)
            .map_err(|error| AuthError::InternalError(format!("{} cannot be written: {error}", self.0.display())))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        let _ = std::fs::remove_file(&self.0);
        Ok(())
    }
}
