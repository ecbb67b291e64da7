//! A hub on the loopback address, which serves made-up models and breaks in the ways that it is told to.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tolka_engines::{Hub, Local, LocalSettings};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Default)]
pub struct State {
    /// By `owner/model/file`. A model with no files is refused.
    pub files: HashMap<String, Vec<u8>>,
    /// Answers every request with this status.
    pub status: Option<u16>,
    /// How many bytes of a `.bin` file each of the next connections sends before it closes.
    pub cuts: Vec<usize>,
    pub ignores_ranges: bool,
    pub corrupts: bool,
    /// The address that `.bin` files are redirected to, as the real hub sends large files to a CDN.
    pub storage: Option<String>,
    /// The method, path, range and credential of each request.
    pub requests: Vec<String>,
}

pub struct MockHub {
    pub endpoint: String,
    pub cache: TempDir,
    state: Arc<Mutex<State>>,
}

impl MockHub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        std::thread::spawn(move || listener.incoming().for_each(|stream| answer(stream.unwrap(), &shared)));
        Self { endpoint, cache: TempDir::new().unwrap(), state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn put(&self, name: &str, file: &str, content: impl AsRef<[u8]>) {
        self.state().files.insert(format!("{name}/{file}"), content.as_ref().to_vec());
    }

    /// Adds the files of a Marian model that cannot run, and returns its weights.
    pub fn add_model(&self, name: &str) -> Vec<u8> {
        let mut weights = vec![0; 100_000];
        fastrand::Rng::with_seed(1).fill(&mut weights);
        self.put(name, "config.json", r#"{"model_type": "marian"}"#);
        self.put(name, "source.spm", "pieces");
        self.put(name, "vocab.json", "{}");
        self.put(name, "pytorch_model.bin", &weights);
        weights
    }

    pub fn hub(&self) -> Hub {
        Hub { cache: self.cache.path().to_owned(), endpoint: self.endpoint.clone(), token: None, offline: false }
    }

    pub fn engine(&self) -> Local {
        engine(self.hub(), None)
    }
}

pub fn engine(hub: Hub, model: Option<&str>) -> Local {
    Local::new("local", LocalSettings { model: model.map(str::to_owned), threads: 2, hub })
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let lines = BufReader::new(&stream).lines().map(Result::unwrap);
    let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| lines.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let [method, path, ..] = lines[0].split(' ').collect::<Vec<_>>()[..] else { return };
    let mut state = state.lock().unwrap();
    let request = format!("{method} {path} {} {}", header("range: "), header("authorization: "));
    state.requests.push(request.trim_end().to_owned());

    let (name, rest) = path[1..].split_once("/resolve/").unwrap();
    let (revision, file) = rest.split_once('/').unwrap();
    let commit = if revision == "main" { COMMIT } else { revision };
    let is_served = state.files.keys().any(|key| key.starts_with(&format!("{name}/")));
    let content = state.files.get(&format!("{name}/{file}")).cloned();
    let is_large = file.ends_with(".bin");
    let (status, headers, mut body) = match (state.status, content) {
        (Some(status), _) => (status, String::new(), Vec::new()),
        (None, None) => (if is_served { 404 } else { 403 }, String::new(), Vec::new()),
        (None, Some(content)) => {
            let hash: String = Sha256::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
            let described = format!("x-repo-commit: {commit}\r\n");
            let offset = header("range: bytes=").trim_end_matches('-').parse().ok().filter(|_| !state.ignores_ranges);
            match state.storage.as_ref().filter(|_| is_large) {
                Some(storage) => {
                    let linked = format!("x-linked-etag: \"{hash}\"\r\nx-linked-size: {}\r\n", content.len());
                    (302, format!("{described}{linked}location: {storage}{path}\r\n"), Vec::new())
                }
                None => {
                    let body = content[offset.unwrap_or(0)..].to_vec();
                    (offset.map_or(200, |_| 206), format!("{described}etag: \"{hash}\"\r\n"), body)
                }
            }
        }
    };
    let head = format!("HTTP/1.1 {status} \r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n", body.len());
    if method == "HEAD" {
        body.clear();
    } else if is_large && !state.cuts.is_empty() {
        body.truncate(state.cuts.remove(0));
    } else if is_large && state.corrupts {
        body.reverse();
    }
    // The client may have gone.
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
}
