//! Keys and workspaces.

use tolka_service::ErrorCode::*;

use super::*;
use crate::app::column;

#[tokio::test]
async fn a_key_has_all_scopes_but_admin_unless_told_otherwise() {
    let app = served("").await;
    assert_eq!(
        app.session.caller.scopes,
        Scope::ALL.iter().copied().filter(|scope| *scope != Scope::Admin).collect::<Vec<_>>()
    );
    app.refused("create_key", json!({ "name": "more" }), InsufficientScope, "admin").await;
    let reader = new_key(&app, json!({ "name": "reader", "scopes": ["batches:read", "batches:read"] })).await;
    assert_eq!(session_for(&app, reader["key"].as_str().unwrap()).await.caller.scopes, [Scope::BatchesRead]);
    for arguments in
        [json!({ "name": " " }), json!({ "name": "a", "scopes": [] }), json!({ "name": "a", "scopes": ["x"] })]
    {
        assert_eq!(code(app.call_as(&operator(), "create_key", arguments).await), InvalidArgument);
    }
    for surface in [Surface::McpHttp, Surface::McpStdio] {
        assert_eq!(code(app.call_as(&Session { surface, ..operator() }, "list_keys", json!({})).await), NotFound);
    }
}

#[tokio::test]
async fn a_secret_is_neither_stored_nor_listed() {
    let app = served("").await;
    let key = new_key(&app, json!({ "name": "second" })).await["key"].as_str().unwrap().to_owned();
    let list = app.call_as(&operator(), "list_keys", json!({})).await.unwrap();
    assert_eq!(column(&list, "name"), json!(["second", "first"]));
    let stored = app.stored().await;
    assert!(stored.contains("second") && !stored.contains(&key[20..]) && !list.to_string().contains(&key[20..]));
    for wrong in ["", "tolka_key_", &key[..key.len() - 1], &format!("{key}0")] {
        assert_eq!(code(app.service.authenticate(wrong).await), Unauthorized);
    }
}

#[tokio::test]
async fn a_revoked_key_stops_on_every_node() {
    let app = served("").await;
    let (created, other) = (new_key(&app, json!({ "name": "leaked" })).await, node(&app, Lifetimes::default()));
    let key = created["key"].as_str().unwrap();
    assert_eq!(other.authenticate(key).await.unwrap().actor, created["id"]);
    let revoked = app.call_as(&operator(), "revoke_key", json!({ "key_id": created["id"] })).await.unwrap();
    assert!(revoked["revoked_at"].is_string());
    assert_eq!(code(other.authenticate(key).await), Unauthorized);
}

#[tokio::test]
async fn a_key_stays_within_its_workspace() {
    let app = served("").await;
    app.create(&["A private matter."]).await;
    let admin = Session { surface: Surface::Rest, ..operator() };
    let created = app.call_as(&admin, "create_workspace", json!({ "name": "legal" })).await.unwrap();
    assert_eq!(code(app.call_as(&admin, "create_workspace", json!({ "name": "legal" })).await), InvalidState);
    let legal = session_for(&app, created["key"].as_str().unwrap()).await;
    for (session, list, names) in [
        (&legal, "list_batches", json!([])),
        (&legal, "list_keys", json!(["first key"])),
        (&legal, "list_workspaces", json!(["legal"])),
        (&admin, "list_workspaces", json!(["default"])),
        (&operator(), "list_workspaces", json!(["default", "legal"])),
    ] {
        assert_eq!(column(&app.call_as(session, list, json!({})).await.unwrap(), "name"), names);
    }
    assert_eq!(code(app.call_as(&legal, "revoke_key", json!({ "key_id": app.session.caller.actor })).await), NotFound);
}
