//! `file_url`. The guard's verdicts are tested without a network, and fetching against servers that the test starts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tolka_service::ErrorCode::*;

use super::*;

/// The verdict on a URL whose host resolves to these addresses.
fn allows(allowed_hosts: &str, url: &str, addresses: &str) -> bool {
    let config: Config = toml::from_str(&format!("[file_url]\nallowed_hosts = [{allowed_hosts}]")).unwrap();
    config.file_url.check(&url.parse().unwrap(), addresses.split_whitespace().map(|text| text.parse().unwrap())).is_ok()
}

#[test]
fn only_public_addresses_pass() {
    let public = "1.2.3.4 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2600::1 2001:200::1 \
        ::ffff:1.2.3.4 64:ff9b::1.2.3.4";
    assert!(allows("", "https://files.example/a.txt", public));
    let special = "0.0.0.0 10.1.2.3 100.64.0.0 100.127.255.255 127.9.9.9 169.254.1.1 172.16.0.0 172.31.255.255 \
        192.0.0.1 192.0.2.1 192.168.0.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 \
        ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1::1 fc00::1 fe80::1 fec0::1 ff02::1";
    for address in special.split_whitespace() {
        assert!(!allows("", "https://files.example/a.txt", &format!("1.2.3.4 {address}")), "{address}");
    }
    for host in ["127.1", "0x7f.1", "2130706433", "0177.0.0.1", "127.0.0.1.", "[::1]", "[::ffff:7f00:1]"] {
        assert!(!allows("", &format!("https://{host}/a.txt"), ""), "{host}");
    }
}

#[test]
fn the_operator_allows_exactly_what_is_named() {
    for (hosts, url, expected) in [
        ("'Files.example'", "https://files.example:8443/a.txt", true),
        ("'files.example'", "http://files.example/a.txt", false),
        ("'files.example'", "https://files.example.other.example/a.txt", false),
        ("'files.example'", "https://me:word@files.example/a.txt", false),
        ("'files.example:443'", "https://files.example/a.txt", true),
        ("'files.example:443'", "https://files.example:8443/a.txt", false),
        ("'http://files.example:81'", "http://files.example:81/a.txt", true),
        ("'http://files.example'", "http://files.example:81/a.txt", false),
        ("'[fc00::1]'", "https://[fc00::1]:8443/a.txt", true),
        ("", "file:///a.txt", false),
    ] {
        assert_eq!(allows(hosts, url, "10.0.0.1"), expected, "{hosts} {url}");
    }
    assert!(!allows("", "http://files.example/a.txt", "1.2.3.4"));
    for host in ["*.example", "files.example/docs", "ftp://files.example", ""] {
        assert!(toml::from_str::<Config>(&format!("[file_url]\nallowed_hosts = ['{host}']")).is_err(), "{host}");
    }
}

/// Gives its port and the number of connections so far. `/to/URL` redirects there, and `/N/…` does so N times.
async fn file_server() -> (u16, Arc<AtomicUsize>) {
    let (listener, connections) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<AtomicUsize>::default());
    let found = (listener.local_addr().unwrap().port(), connections.clone());
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            connections.fetch_add(1, Ordering::SeqCst);
            let (mut lines, mut head) = (BufReader::new(&mut socket).lines(), String::new());
            while let Some(line) = lines.next_line().await.unwrap().filter(|line| !line.is_empty()) {
                head += &line;
            }
            let path = &head.split(' ').nth(1).unwrap()[1..];
            let answer = match path.split_once('/') {
                Some(("to", url)) => format!("302 Found\r\nLocation: {url}\r\n\r\n"),
                Some(("announced", _)) => "200 OK\r\nContent-Length: 101\r\n\r\n".to_owned(),
                Some(("short", _)) => "200 OK\r\nContent-Length: 20\r\n\r\nGood".to_owned(),
                Some(("private", _)) => "403 Forbidden\r\n\r\nSign in".to_owned(),
                Some(("0" | "endless", _)) | None => "200 OK\r\n\r\nGood day".to_owned(),
                Some((hops, name)) => {
                    format!("307 Moved\r\nLocation: /{}/{name}\r\n\r\n", hops.parse::<u8>().unwrap() - 1)
                }
            };
            socket.write_all(format!("HTTP/1.1 {answer}").as_bytes()).await.unwrap();
            while path.starts_with("endless") && socket.write_all(&[b'a'; 1000]).await.is_ok() {}
        }
    });
    found
}

#[tokio::test]
async fn a_file_is_fetched_within_the_limits() {
    let origin = format!("http://127.0.0.1:{}", file_server().await.0);
    let app = served(&format!("[limits]\ntext_bytes = 100\n[file_url]\nallowed_hosts = ['{origin}']")).await;
    for (path, filename, expected) in [
        ("5/caf%C3%A9.txt?v=1", None, "café.txt"),
        ("download", Some("b.md"), "b.md"),
        ("0/..%2Fa.txt", None, ".._a.txt"),
    ] {
        let create =
            json!({ "file_url": format!("{origin}/{path}"), "filename": filename, "target_languages": ["de"] });
        let batch = app.ok("create_translation", create).await;
        assert_eq!((&batch["file_name"], &batch["plan"]["totals"]["words"]), (&json!(expected), &json!(2)));
    }
    for (path, expected, words) in [
        ("6/a.txt", UrlNotAllowed, "more than 5 times"),
        ("announced/a.txt", TooLarge, "100 bytes"),
        ("endless/a.txt", TooLarge, "100 bytes"),
        ("short/a.txt", InvalidArgument, "cannot be fetched"),
        ("private/a.txt", InvalidArgument, "403"),
        ("download", UnsupportedFormat, "`filename`"),
    ] {
        app.refused("create_translation", json!({ "file_url": format!("{origin}/{path}") }), expected, words).await;
    }
}

#[tokio::test]
async fn a_private_address_is_not_connected_to_directly_by_name_or_by_a_redirect() {
    let ((allowed, _), (port, connections)) = (file_server().await, file_server().await);
    let app = served(&format!("[file_url]\nallowed_hosts = ['http://127.0.0.1:{allowed}']")).await;
    for origin in ["http://127.0.0.1", "https://127.0.0.1", "https://localhost"] {
        let url = format!("{origin}:{port}/a.txt");
        for url in [format!("http://127.0.0.1:{allowed}/to/{url}"), url] {
            app.refused("create_translation", json!({ "file_url": url }), UrlNotAllowed, "public HTTPS link").await;
        }
    }
    assert_eq!(connections.load(Ordering::SeqCst), 0);
}
