//! The one client of a server, over standard input and output or HTTP.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{
    ClientCapabilities, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationCapability,
    FormElicitationCapability, Implementation, ProgressNotificationParam, ProtocolVersion, Tool,
    UrlElicitationCapability,
};
use rmcp::service::{NotificationContext, RequestContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{AuthClient, StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{ClientHandler, ClientLifecycleMode, ClientServiceExt, ErrorData, Peer, RoleClient, ServiceError};
use tokio::time::timeout;
use tolka_llm::network::{client_for, root_cause};

use crate::oauth::Account;
use crate::{ServerConfig, User, questions};

/// Long enough for `npx` to fetch a server first.
const START_TIMEOUT: Duration = Duration::from_secs(60);
const LIST_TIMEOUT: Duration = Duration::from_secs(30);
/// For one request: the first, and one for a wider scope.
const MOST_SIGN_INS: usize = 2;

pub(crate) struct Server {
    config: ServerConfig,
    pub handler: Handler,
    /// `None` for a command, and for a server whose credential is among the headers.
    account: Option<Account>,
    connection: Option<RunningService<RoleClient, Handler>>,
    is_gone: bool,
    /// The task that is being waited for.
    pub task: Option<String>,
}

/// Why a request failed.
pub(crate) struct Failure {
    pub reason: String,
    /// The `WWW-Authenticate` header, if signing in could help.
    challenge: Option<String>,
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self { reason, challenge: None }
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        let reason = match &error {
            ServiceError::McpError(error) => error.message.to_string(),
            ServiceError::TransportClosed => "the connection is closed".to_owned(),
            error => root_cause(error),
        };
        Self { reason, challenge: error.auth_challenge().map(str::to_owned) }
    }
}

impl Server {
    /// It connects when it is first asked for something. Sign-ins are kept in `accounts`.
    pub fn new(config: ServerConfig, accounts: &Path, user: Arc<dyn User>) -> Self {
        let has_credential = config.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let account =
            config.url.as_ref().filter(|_| !has_credential).map(|url| Account::new(url, &config.oauth, accounts));
        let handler = Handler { name: config.name.clone(), user };
        Self { config, handler, account, connection: None, is_gone: false, task: None }
    }

    pub fn name(&self) -> &str {
        &self.config.name
    }

    pub fn instructions(&self) -> Option<String> {
        self.connection.as_ref()?.peer_info()?.instructions.clone()
    }

    /// The client keeps the list for as long as the server's `ttlMs` allows. A server that cannot list its tools is left
    /// out from then on.
    pub async fn tools(&mut self) -> Vec<Tool> {
        if self.is_gone {
            return Vec::new();
        }
        let list = async |peer: Peer<RoleClient>| {
            if peer.is_transport_closed() {
                return Err(ServiceError::TransportClosed);
            }
            let has_tools = peer.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
            if has_tools { peer.list_all_tools().await } else { Ok(Vec::new()) }
        };
        match self.request(LIST_TIMEOUT, list).await {
            Ok(tools) => tools,
            Err(Failure { reason, .. }) => {
                self.handler.user.note(&format!("Going on without the server {}: {reason}", self.name()));
                self.close().await;
                Vec::new()
            }
        }
    }

    /// Connects and signs in as needed.
    pub async fn request<T>(
        &mut self,
        limit: Duration,
        request: impl AsyncFn(Peer<RoleClient>) -> Result<T, ServiceError>,
    ) -> Result<T, Failure> {
        let mut sign_ins = 0;
        loop {
            let answer = async {
                let peer = self.peer().await?;
                Ok(timeout(limit, request(peer)).await.map_err(|_| no_answer(limit))??)
            };
            match (answer.await, &mut self.account) {
                (Err(Failure { challenge: Some(challenge), .. }), Some(account)) if sign_ins < MOST_SIGN_INS => {
                    account.sign_in(&challenge, &self.handler).await?;
                    self.connection = None;
                    sign_ins += 1;
                }
                (answer, _) => return answer,
            }
        }
    }

    pub async fn close(&mut self) {
        self.is_gone = true;
        if let Some(connection) = self.connection.take() {
            let _ = connection.cancel().await;
        }
    }

    async fn peer(&mut self) -> Result<Peer<RoleClient>, Failure> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None if self.is_gone => return Err(ServiceError::TransportClosed.into()),
            None => timeout(START_TIMEOUT, Box::pin(self.connect())).await.map_err(|_| no_answer(START_TIMEOUT))??,
        };
        Ok(self.connection.insert(connection).peer().clone())
    }

    async fn connect(&mut self) -> Result<RunningService<RoleClient, Handler>, Failure> {
        let preferred_versions = ProtocolVersion::KNOWN_VERSIONS.iter().rev().cloned().collect();
        let (handler, lifecycle) =
            (self.handler.clone(), ClientLifecycleMode::Auto { preferred_versions, legacy_version: None });
        let config = &self.config;
        let connected = if let Some(program) = &config.command {
            let cannot_start = |error| format!("{} cannot be started: {error}", program.display());
            let mut command = tokio::process::Command::new(program);
            for variable in &config.withheld {
                command.env_remove(variable);
            }
            command.args(&config.args).envs(&config.env).current_dir(config.cwd.as_deref().unwrap_or(Path::new(".")));
            handler.serve_with_lifecycle(TokioChildProcess::new(command).map_err(cannot_start)?, lifecycle).await
        } else {
            let url = Url::parse(config.url.as_deref().unwrap_or_default())
                .map_err(|error| format!("its url is wrong: {error}"))?;
            let client = client_for(&url).build().map_err(|error| root_cause(&error))?;
            let settings = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers(config)?);
            let manager = match &mut self.account {
                Some(account) => account.manager().await,
                None => None,
            };
            if let Some(manager) = manager {
                let transport = StreamableHttpClientTransport::with_client(AuthClient::new(client, manager), settings);
                handler.serve_with_lifecycle(transport, lifecycle).await
            } else {
                handler
                    .serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, settings), lifecycle)
                    .await
            }
        };
        connected.map_err(|error| Failure {
            reason: root_cause(&error),
            challenge: error.auth_challenge().map(str::to_owned),
        })
    }
}

fn headers(config: &ServerConfig) -> Result<HashMap<HeaderName, HeaderValue>, String> {
    let header = |(name, value): (&String, &String)| {
        name.parse().ok().zip(value.trim().parse().ok()).ok_or_else(|| format!("its header {name} is not valid"))
    };
    config.headers.iter().map(header).collect()
}

fn no_answer(limit: Duration) -> String {
    format!("it did not answer within {} s", limit.as_secs())
}

/// Takes what a server sends of its own accord to the user.
#[derive(Clone)]
pub(crate) struct Handler {
    pub name: String,
    pub user: Arc<dyn User>,
}

impl Handler {
    pub fn note(&self, message: &str) {
        self.user.note(&format!("  {}: {message}", self.name));
    }
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = ClientCapabilities::builder().enable_tasks().build();
        let elicitation = ElicitationCapability::new().with_form(FormElicitationCapability::new());
        capabilities.elicitation = Some(elicitation.with_url(UrlElicitationCapability::default()));
        ClientConfig::new(capabilities, Implementation::new("tolka", env!("CARGO_PKG_VERSION")))
    }

    /// Servers from before 2026-07-28 ask this way.
    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        Ok(questions::put(&request, self).await)
    }

    async fn on_progress(&self, progress: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        let share = progress
            .total
            .filter(|total| *total > 0.0)
            .map(|total| format!("{:.0}%", progress.progress / total * 100.0));
        if let Some(message) = progress.message.or(share) {
            self.note(&message);
        }
    }
}
