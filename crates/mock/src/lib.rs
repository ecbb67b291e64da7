//! A scripted provider on the loopback interface, for tests. It speaks the protocols of OpenAI, Anthropic, Gemini and
//! DeepL, and tells them apart by the path.

mod reply;
mod request;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::{Json, Router};
use serde_json::Value;
use tokio::sync::oneshot;

pub use reply::Reply;
pub use request::{Request, frames, translation};

/// Serves until it is dropped.
pub struct Provider {
    /// With its port.
    pub host: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

struct Shared {
    script: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    open: AtomicUsize,
    most_open: AtomicUsize,
}

impl Provider {
    /// `script` runs on a thread of its own for each request, so it may block.
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let shared = Arc::new(Shared {
            script: Box::new(script),
            requests: Mutex::default(),
            open: 0.into(),
            most_open: 0.into(),
        });
        let router = Router::new().fallback(answer).with_state(shared.clone());
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                tokio::spawn(axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).into_future());
                let _ = stopped.await;
            });
        });
        Self { host, shared, _stop: stop }
    }

    /// Answers every item with its [`translation`].
    pub fn translating() -> Self {
        Self::start(Request::translate)
    }

    /// A `config.toml` whose engine `house`, of this kind, serves both tiers. Further settings can be appended.
    pub fn config(&self, kind: &str) -> String {
        let model = if kind == "deepl" { "" } else { "model = \"scripted\"\n" };
        let engine = format!("[engines.house]\nkind = \"{kind}\"\nbase_url = \"http://{}\"\n{model}", self.host);
        format!("[tiers]\nstandard = \"house\"\nlite = \"house\"\n{engine}")
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// The texts of each request so far.
    pub fn texts(&self) -> Vec<Vec<String>> {
        self.requests().iter().map(|request| request.items().into_iter().map(|(_, text)| text).collect()).collect()
    }

    /// The most requests that were open at once.
    pub fn most_open(&self) -> usize {
        self.shared.most_open.load(Ordering::SeqCst)
    }
}

async fn answer(State(shared): State<Arc<Shared>>, uri: Uri, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    let request = {
        let mut requests = shared.requests.lock().unwrap();
        let request = Request { number: requests.len(), path: uri.path().to_owned(), headers, body };
        requests.push(request.clone());
        request
    };
    let respond = move || {
        shared.most_open.fetch_max(shared.open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        let reply = (shared.script)(&request);
        shared.open.fetch_sub(1, Ordering::SeqCst);
        reply.render(&request)
    };
    tokio::task::spawn_blocking(respond).await.unwrap()
}
