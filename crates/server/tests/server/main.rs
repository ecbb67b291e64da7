//! Tests against a server on a loopback port, with a throwaway home. It translates only when a test tells it to.

mod confirmation;
mod files;
mod guards;
mod mcp;
mod oauth;
mod projects;
mod rest;
mod web;

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tolka_server::http::Server;
use tolka_service::{Caller, FileAccess, Role, Service, Session, Settings, Surface, Worker};

const MODERN: &str = "2026-07-28";

struct Site {
    url: String,
    /// It has every scope but `admin`.
    key: String,
    service: Service,
    client: Client,
    stop: CancellationToken,
    home: TempDir,
}

#[derive(Debug)]
struct Answer {
    status: u16,
    headers: HeaderMap,
    text: String,
}

impl Site {
    async fn start() -> Self {
        Self::with(|_| {}).await
    }

    async fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut settings = Settings { rate_limit: 0, ..Settings::in_home(home.path()).unwrap() };
        adjust(&mut settings);
        let stop = CancellationToken::new();
        let (service, url) = serve(settings, stop.clone()).await;
        let client = Client::builder().no_proxy().build().unwrap();
        let mut site = Self { url, key: String::new(), service, client, stop, home };
        site.key = site.new_key(Value::Null).await;
        site
    }

    /// Goes on with another node on the same home, which shares no memory with the first.
    async fn change_node(&mut self) {
        (self.service, self.url) = serve(Settings::in_home(self.home.path()).unwrap(), self.stop.clone()).await;
    }

    /// As the operator, on the server's own command line.
    async fn operate(&self, name: &str, arguments: Value) -> Value {
        let session =
            Session { caller: Caller::local("default"), surface: Surface::CommandLine, files: FileAccess::None };
        self.service.call_json(&session, name, serde_json::from_value(arguments).unwrap()).await.unwrap().value
    }

    async fn new_key(&self, scopes: Value) -> String {
        text(&self.operate("create_key", json!({ "name": "test", "scopes": scopes })).await["key"]).to_owned()
    }

    /// `line` is a method and a path, or a method and a whole address.
    fn anonymous(&self, line: &str) -> RequestBuilder {
        let (method, path) = line.split_once(' ').unwrap();
        let base = if path.starts_with('/') { self.url.as_str() } else { "" };
        self.client.request(method.parse().unwrap(), format!("{base}{path}"))
    }

    fn request(&self, line: &str) -> RequestBuilder {
        self.anonymous(line).bearer_auth(&self.key)
    }

    async fn data(&self, line: &str, body: Value) -> Value {
        send(self.request(line).json(&body)).await.ok()["data"].take()
    }

    fn mcp_request(&self, key: &str, capabilities: &Value, method: &str, mut params: Value) -> RequestBuilder {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
        let mut request = self.anonymous("POST /mcp").bearer_auth(key).header("mcp-method", method);
        if let Some(name) = ["name", "uri", "taskId"].iter().find_map(|field| params[field].as_str()) {
            request = request.header("mcp-name", name);
        }
        rpc(request, MODERN, method, params)
    }

    /// The whole JSON-RPC response.
    async fn mcp(&self, capabilities: &Value, method: &str, params: Value) -> Value {
        send(self.mcp_request(&self.key, capabilities, method, params)).await.json()
    }

    /// A batch for the pseudo engine that awaits approval. Gives its id.
    async fn create(&self) -> String {
        let file = json!({ "content": "Hello", "filename": "a.txt", "target_languages": ["de"], "engine": "pseudo" });
        text(&self.data("POST /v1/batches", file).await["id"]).to_owned()
    }

    async fn approve(&self, id: &str) {
        self.data(&format!("POST /v1/batches/{id}/approve"), json!({ "expected_plan_revision": 1 })).await;
    }

    async fn work(&self, id: &str) {
        Worker::new(self.service.clone(), self.stop.clone()).run_batch(id).await.unwrap();
    }

    async fn completed(&self) -> String {
        let id = self.create().await;
        self.approve(&id).await;
        self.work(&id).await;
        id
    }

    async fn status(&self, id: &str) -> Value {
        send(self.request(&format!("GET /v1/batches/{id}"))).await.json()["data"]["status"].clone()
    }
}

async fn serve(mut settings: Settings, stop: CancellationToken) -> (Service, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    settings.public_url.get_or_insert(url.clone());
    let engines = settings.engines().unwrap();
    let service = Service::new(settings, engines, Role::Server);
    tokio::spawn(Server::new(service.clone(), stop).await.unwrap().serve(listener));
    (service, url)
}

fn rpc(request: RequestBuilder, version: &str, method: &str, params: Value) -> RequestBuilder {
    let request =
        request.header("accept", "application/json, text/event-stream").header("mcp-protocol-version", version);
    request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

async fn send(request: RequestBuilder) -> Answer {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Answer { status, headers, text: String::from_utf8(response.bytes().await.unwrap().into()).unwrap() }
}

impl Answer {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.text).expect(&self.text)
    }

    #[track_caller]
    fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        self.json()
    }

    #[track_caller]
    fn refused(&self, status: u16, code: &str) -> &Self {
        assert!(self.status == status && self.json()["error"]["code"] == code, "expected {status} {code}: {self:?}");
        self
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
