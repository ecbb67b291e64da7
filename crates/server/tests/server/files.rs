//! Uploads and signed links.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::*;

struct Ticket {
    id: Value,
    put: String,
    secret: String,
}

impl Site {
    /// For a text file of five bytes.
    async fn ticket(&self) -> Ticket {
        let ticket = self.data("POST /v1/uploads", json!({ "filename": "a.txt", "size_bytes": 5 })).await;
        let secret = text(&ticket["headers"]["Authorization"]).trim_start_matches("Bearer ").to_owned();
        Ticket { id: ticket["upload_id"].clone(), put: format!("PUT {}", text(&ticket["upload_url"])), secret }
    }

    async fn put(&self, ticket: &Ticket, secret: &str, body: &'static str) -> Answer {
        send(self.anonymous(&ticket.put).bearer_auth(secret).body(body)).await
    }

    async fn use_upload(&self, ticket: &Ticket, key: &str) -> Answer {
        send(self.anonymous("POST /v1/batches").bearer_auth(key).json(&json!({ "upload_id": ticket.id }))).await
    }

    async fn link(&self) -> String {
        let result = self.data(&format!("GET /v1/batches/{}/result", self.completed().await), json!({})).await;
        format!("GET {}", text(&result["download_url"]))
    }
}

#[tokio::test]
async fn an_upload_takes_one_put_with_its_own_secret_for_its_own_key() {
    let site = Site::start().await;
    let (ticket, other) = (site.ticket().await, site.ticket().await);
    for wrong in [site.key.as_str(), &other.secret, ""] {
        site.put(&ticket, wrong, "Hello").await.refused(401, "unauthorized");
    }
    for line in ["GET /v1/batches", "POST /mcp", "GET /metrics"] {
        send(site.anonymous(line).bearer_auth(&ticket.secret)).await.refused(401, "unauthorized");
    }
    site.use_upload(&ticket, &site.key).await.refused(400, "upload_incomplete");
    assert_eq!(site.put(&ticket, &ticket.secret, "Hello").await.ok()["data"]["size_bytes"], 5);
    site.put(&ticket, &ticket.secret, "Other").await.refused(409, "invalid_state");
    site.use_upload(&ticket, &site.new_key(Value::Null).await).await.refused(404, "not_found");
    assert_eq!(site.use_upload(&ticket, &site.key).await.ok()["data"]["file_name"], "a.txt");
}

#[tokio::test]
async fn a_wrong_size_is_refused_whether_or_not_it_is_announced() {
    let site = Site::start().await;
    for (body, status, code) in [("Hell", 400, "upload_incomplete"), ("Hello!", 413, "too_large")] {
        let chunked = futures_util::stream::iter([std::io::Result::Ok(body)]);
        for body in [reqwest::Body::from(body), reqwest::Body::wrap_stream(chunked)] {
            let ticket = site.ticket().await;
            send(site.anonymous(&ticket.put).bearer_auth(&ticket.secret).body(body)).await.refused(status, code);
            site.use_upload(&ticket, &site.key).await.refused(400, "upload_incomplete");
        }
    }
}

#[tokio::test]
async fn a_late_put_and_an_expired_link_are_refused() {
    let site = Site::with(|settings| {
        settings.lifetimes.upload_url = Duration::ZERO;
        settings.lifetimes.download_link = Duration::ZERO;
    })
    .await;
    let ticket = site.ticket().await;
    site.put(&ticket, &ticket.secret, "Hello").await.refused(410, "upload_expired");
    assert!(send(site.anonymous(&site.link().await)).await.refused(403, "unauthorized").text.contains("expired"));
}

#[tokio::test]
async fn a_lost_reply_to_the_put_is_recovered_by_using_the_upload() {
    let site = Site::start().await;
    let ticket = site.ticket().await;
    let mut connection = TcpStream::connect(site.url.trim_start_matches("http://")).await.unwrap();
    let head = format!(
        "PUT /uploads/{} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n\
         Content-Length: 5\r\nExpect: 100-continue\r\n\r\n",
        text(&ticket.id),
        ticket.secret
    );
    connection.write_all(head.as_bytes()).await.unwrap();
    connection.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).await.unwrap();
    connection.write_all(b"Hello").await.unwrap();
    drop(connection);
    let batch = site.use_upload(&ticket, &site.key).await.ok();
    assert_eq!(site.use_upload(&ticket, &site.key).await.ok()["data"]["id"], batch["data"]["id"]);
}

#[tokio::test]
async fn a_link_gives_an_attachment_unless_it_was_altered() {
    let site = Site::start().await;
    let link = site.link().await;
    let file = send(site.anonymous(&link)).await;
    assert_eq!(file.text, "«Hélló»");
    assert!(file.headers["content-disposition"].to_str().unwrap().starts_with("attachment; filename=\"a.de.txt\""));
    assert_eq!(file.headers["x-content-type-options"], "nosniff");
    for place in [link.rfind('/').unwrap() + 20, link.len() - 10] {
        let mut altered = link.clone();
        altered.replace_range(place..=place, if &link[place..=place] == "A" { "B" } else { "A" });
        send(site.anonymous(&altered)).await.refused(403, "unauthorized");
    }
}

#[tokio::test]
async fn the_memory_is_downloaded_as_one_tmx_file() {
    let site = Site::start().await;
    let tmx =
        "<tmx><tu><tuv xml:lang='en'><seg>Red door</seg></tuv><tuv xml:lang='de'><seg>Rote Tür</seg></tuv></tu></tmx>";
    site.data("POST /v1/memory/import", json!({ "content": tmx })).await;
    let search = "GET /v1/memory/search?text=Red+doors&source_language=en&target_language=de&min_score=0.8";
    let found = send(site.request(search)).await.ok();
    assert_eq!(found["data"][0]["target"], "Rote Tür");
    let file = send(site.request("GET /v1/memory/export?format=tmx&target_language=de")).await;
    assert!(file.text.contains("<seg>Rote Tür</seg>") && file.text.ends_with("</tmx>\n"), "{}", file.text);
    let delete = format!("DELETE /v1/memory/entries?ids={}", text(&found["data"][0]["id"]));
    assert_eq!(send(site.request(&delete)).await.ok()["data"]["deleted"], 1);
}
