//! The upload handshake.

use std::io;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::oneshot;
use tolka_service::ErrorCode::*;

use super::*;

const TEXT: &str = "Good day";

struct Ticket {
    id: String,
    secret: String,
}

impl Ticket {
    async fn new(app: &App) -> Self {
        let ticket = app.ok("create_upload_url", json!({ "filename": "a.txt", "size_bytes": TEXT.len() })).await;
        let id = ticket["upload_id"].as_str().unwrap().to_owned();
        assert_eq!([&ticket["upload_url"], &ticket["method"]], [format!("{PUBLIC_URL}/uploads/{id}").as_str(), "PUT"]);
        Self { id, secret: ticket["headers"]["Authorization"].as_str().unwrap().replace("Bearer ", "") }
    }

    async fn sent(app: &App) -> Self {
        let ticket = Self::new(app).await;
        ticket.put(app, None, &["Good ", "day"]).await.unwrap();
        ticket
    }

    /// An empty piece breaks the connection.
    async fn put(&self, app: &App, length: Option<u64>, pieces: &[&'static str]) -> Result<StoredUpload> {
        let pieces = pieces.iter().map(|&piece| if piece.is_empty() { Err("connection reset") } else { Ok(piece) });
        app.service.receive_upload(&self.id, &self.secret, length, stream::iter(pieces.collect::<Vec<_>>())).await
    }

    fn request(&self) -> Value {
        json!({ "upload_id": self.id, "instruction": "into German", "source_language": "en" })
    }
}

#[tokio::test]
async fn an_upload_makes_one_batch_however_often_it_is_named() {
    let app = served("").await;
    let ticket = Ticket::sent(&app).await;
    let batches = join_all((0..8).map(|_| app.ok("create_translation", ticket.request()))).await;
    let id = &batches[0]["id"];
    assert!(batches.iter().all(|batch| batch["id"] == *id && batch["notes"].is_null()));
    assert_eq!(json!(blob_owners(&app)), json!([id]));

    node(&app, Lifetimes { remains: Duration::ZERO, ..Lifetimes::default() }).clean_up().await.unwrap();
    let other = app.ok("create_translation", json!({ "upload_id": ticket.id, "instruction": "into French" })).await;
    assert_eq!((&other["id"], &other["plan"]), (id, &batches[0]["plan"]));
    assert!(other["notes"][0].as_str().unwrap().contains("not applied. To change the plan, call plan_translation"));
    app.translate(id).await;
    assert_eq!(app.content(id).await, "«Góód dáy»");
}

#[tokio::test]
async fn there_is_one_attempt_of_exactly_the_size() {
    let app = served("").await;
    for (length, pieces, expected) in [
        (None, &["Good"][..], UploadIncomplete),
        (None, &["Good day", "!"], TooLarge),
        (Some(4), &["Good day"], UploadIncomplete),
        (Some(9), &["Good day"], TooLarge),
        (Some(8), &["Good", ""], UploadIncomplete),
    ] {
        let ticket = Ticket::new(&app).await;
        assert_eq!(code(ticket.put(&app, length, pieces).await), expected, "{pieces:?}");
        assert_eq!(code(ticket.put(&app, None, &[TEXT]).await), InvalidState);
        app.refused("create_translation", ticket.request(), UploadIncomplete, "create_upload_url").await;
        assert!(blob_owners(&app).is_empty());
    }
    let ticket = Ticket::new(&app).await;
    app.refused("create_translation", ticket.request(), UploadIncomplete, "PUT it").await;
    let attempts = join_all((0..8).map(|_| ticket.put(&app, Some(8), &[TEXT]))).await;
    assert_eq!(attempts.iter().flatten().count(), 1);
    app.ok("create_translation", ticket.request()).await;
    assert_eq!(code(ticket.put(&app, None, &[TEXT]).await), InvalidState);
}

#[tokio::test]
async fn the_secret_is_for_its_upload_alone_and_the_upload_for_its_key() {
    let app = served("").await;
    let (ticket, another) = (Ticket::new(&app).await, Ticket::new(&app).await);
    let key = new_key(&app, json!({ "name": "colleague" })).await["key"].as_str().unwrap().to_owned();
    for secret in [key.clone(), another.secret, String::new()] {
        assert_eq!(code(Ticket { id: ticket.id.clone(), secret }.put(&app, None, &[TEXT]).await), Unauthorized);
    }
    assert_eq!(code(app.service.authenticate(&ticket.secret).await), Unauthorized);
    assert_eq!(code(app.service.open_download(&ticket.secret).await), Unauthorized);
    ticket.put(&app, None, &[TEXT]).await.unwrap();

    let colleague = session_for(&app, &key).await;
    for _ in ["before it is a batch", "and after"] {
        assert_eq!(code(app.call_as(&colleague, "create_translation", ticket.request()).await), NotFound);
        let named = json!({ "upload_id": ticket.id, "filename": "b.txt" });
        app.refused("create_translation", named, InvalidArgument, "Leave out `filename`").await;
        app.ok("create_translation", ticket.request()).await;
    }
}

#[tokio::test]
async fn what_comes_late_is_refused_and_cleaned_up() {
    let mut app = served("").await;
    let fresh = Ticket::sent(&app).await;
    app.service = node(&app, Lifetimes { upload_url: Duration::ZERO, ..Lifetimes::default() });
    assert_eq!(code(Ticket::new(&app).await.put(&app, None, &[TEXT]).await), UploadExpired);

    app.service = node(&app, Lifetimes { upload: Duration::ZERO, ..Lifetimes::default() });
    let stale = Ticket::sent(&app).await;
    app.refused("create_translation", stale.request(), UploadExpired, "create_upload_url").await;
    app.service.clean_up().await.unwrap();
    assert_eq!(blob_owners(&app), [fresh.id.as_str()]);
    app.refused("create_translation", stale.request(), UploadExpired, "create_upload_url").await;

    node(&app, Lifetimes { remains: Duration::ZERO, ..Lifetimes::default() }).clean_up().await.unwrap();
    app.refused("create_translation", stale.request(), NotFound, "create_upload_url").await;
    app.ok("create_translation", fresh.request()).await;
}

#[tokio::test]
async fn a_put_whose_caller_hung_up_is_recovered_by_creating_the_translation() {
    let app = served("").await;
    let ticket = Ticket::new(&app).await;
    let ((begin, begun), (finish, rest)) = (oneshot::channel(), oneshot::channel());
    let body = stream::once(async {
        begin.send(()).unwrap();
        rest.await
    });
    assert!(app.service.receive_upload(&ticket.id, &ticket.secret, None, body).now_or_never().is_none());
    begun.await.unwrap();
    finish.send(TEXT).unwrap();
    assert_eq!(app.ok("create_translation", ticket.request()).await["plan"]["totals"]["words"], 2);
}

#[tokio::test]
async fn a_mistake_in_the_plan_does_not_cost_the_upload() {
    let app = served("").await;
    let ticket = Ticket::sent(&app).await;
    app.refused(
        "create_translation",
        json!({ "upload_id": ticket.id, "target_languages": ["zz9"] }),
        UnsupportedLanguage,
        "",
    )
    .await;
    app.ok("create_translation", ticket.request()).await;
}

#[tokio::test]
async fn a_file_is_refused_by_its_name_and_size_before_it_is_sent() {
    let app = served("[limits]\ntext_bytes = 100").await;
    for (filename, size, expected) in [
        ("a.txt", 101, TooLarge),
        ("a.TBX", 101, TooLarge),
        ("a.docx", u64::MAX, TooLarge),
        ("a.exe", 1, UnsupportedFormat),
        ("../a.txt", 1, InvalidArgument),
        ("..\\a.txt", 1, InvalidArgument),
        ("a\r\n.txt", 1, InvalidArgument),
    ] {
        app.refused("create_upload_url", json!({ "filename": filename, "size_bytes": size }), expected, "").await;
    }
    let endless = || stream::repeat(TEXT).map(io::Result::Ok);
    assert_eq!(code(app.service.stage_upload(&app.session, "a.txt", endless()).await), TooLarge);
    let reader =
        Session { caller: Caller { scopes: vec![Scope::BatchesRead], ..operator().caller }, ..app.session.clone() };
    assert_eq!(code(app.service.stage_upload(&reader, "a.txt", endless().take(1)).await), InsufficientScope);
    assert!(blob_owners(&app).is_empty());
    let staged = app.service.stage_upload(&app.session, "a.txt", endless().take(2)).await.unwrap();
    assert_eq!(app.ok("create_translation", json!({ "upload_id": staged.upload_id })).await["file_name"], "a.txt");
}

#[tokio::test]
async fn only_the_blobs_of_a_batch_that_was_cut_short_are_orphans() {
    let app = served("").await;
    let home = &app.service.settings().home;
    let (kept, orphan) = (app.create(&[TEXT]).await, app.create(&[TEXT]).await);
    std::fs::create_dir(home.join("blobs/bat_of_another_database")).unwrap();
    let store = tolka_store::Store::open(&app.service.settings().database(), 1).await.unwrap();
    for id in [&kept, &orphan] {
        store.mark_loose(id.as_str().unwrap()).await.unwrap();
    }
    store.delete_batch(&app.session.caller, orphan.as_str().unwrap()).await.unwrap();
    app.service.clean_up().await.unwrap();
    assert_eq!(blob_owners(&app).len(), 3);
    node(&app, Lifetimes { remains: Duration::ZERO, ..Lifetimes::default() }).clean_up().await.unwrap();
    let mut left = blob_owners(&app);
    left.sort();
    assert_eq!(json!(left), json!([kept, "bat_of_another_database"]));
}

#[tokio::test]
async fn unused_uploads_have_a_quota_for_each_key() {
    let app = served("[limits]\ntext_bytes = 8\npackage_bytes = 8\nunpacked_bytes = 8").await;
    let (first, announcement) = (Ticket::sent(&app).await, json!({ "filename": "a.txt", "size_bytes": 8 }));
    join_all((0..3).map(|_| Ticket::new(&app))).await;
    app.refused("create_upload_url", announcement.clone(), TooLarge, "still unused").await;
    app.call_as(&Session { surface: Surface::Rest, ..operator() }, "create_upload_url", announcement).await.unwrap();
    app.ok("create_translation", first.request()).await;
    Ticket::new(&app).await;

    let stage = async || app.service.stage_upload(&app.session, "a.txt", stream::iter([io::Result::Ok(TEXT)])).await;
    stage().await.unwrap();
    assert_eq!(code(stage().await), TooLarge);
}
