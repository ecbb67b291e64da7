//! Members, and how a change to one reaches all that they hold.

use super::*;

async fn key_by(app: &App, session: &Session, scopes: Value) -> Result<String> {
    let created = app.call_as(session, "create_key", json!({ "name": "key", "scopes": scopes })).await?;
    Ok(created["key"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn a_lower_role_and_a_removal_reach_sessions_tokens_and_keys_on_every_node() {
    let (app, ada) = (team().await, email("ada"));
    let add = json!({ "email": ada, "role": "owner", "password": PASSWORD });
    app.ok("add_user", add.clone()).await;
    let (cookie, token) = (cookie(&app, "ada").await, connect_app(&app.service, &ada, "App").await);
    let key = key_by(&app, &signed_in(&app, "ada").await, json!(Scope::ALL)).await.unwrap();
    let grandchild =
        key_by(&app, &over_rest(app.service.authenticate(&key).await.unwrap()), Value::Null).await.unwrap();
    let other = node(app.service.settings().clone());
    let callers = async || {
        let mut callers = vec![other.browser_session(&cookie).await.map(|session| session.caller)];
        for bearer in [&token, &key, &grandchild] {
            callers.push(other.authenticate_at(bearer, "/v1").await);
        }
        callers.into_iter()
    };
    let may =
        |caller: Result<Caller>| caller.map(|caller| (caller.scopes.contains(&Scope::BatchesApprove), caller.projects));
    callers().await.for_each(|caller| assert_eq!(may(caller), Ok((true, None))));
    app.ok("update_user", json!({ "user_id": ada, "role": "viewer" })).await;
    callers().await.for_each(|caller| assert_eq!(may(caller), Ok((false, Some(Vec::new())))));
    app.ok("remove_user", json!({ "user_id": ada })).await;
    callers().await.for_each(|caller| assert_eq!(code(caller), Unauthorized));
    // A new account at the same address revives nothing.
    app.ok("add_user", add).await;
    callers().await.for_each(|caller| assert_eq!(code(caller), Unauthorized));
}

#[tokio::test]
async fn nobody_hands_out_more_than_they_have() {
    let app = team().await;
    join(&app, "viewer").await;
    let key = key_by(&app, &app.session, json!(["admin", "batches:read"])).await.unwrap();
    let narrow = over_rest(app.service.authenticate(&key).await.unwrap());
    let made = key_by(&app, &narrow, Value::Null).await.unwrap();
    assert_eq!(app.service.authenticate(&made).await.unwrap().scopes, [Scope::BatchesRead]);
    let first = app.call_as(&narrow, "create_workspace", json!({ "name": "mine" })).await.unwrap();
    assert_eq!(app.service.authenticate(first["key"].as_str().unwrap()).await.unwrap().scopes, narrow.caller.scopes);
    for (name, arguments) in [
        ("create_key", json!({ "name": "more", "scopes": ["batches:approve"] })),
        ("add_user", json!({ "email": email("ada"), "role": "owner", "password": PASSWORD })),
        ("invite_user", json!({ "email": email("ada"), "role": "manager" })),
        ("update_user", json!({ "user_id": email("viewer"), "role": "owner" })),
        ("reset_password", json!({ "user_id": email("owner") })),
    ] {
        assert_eq!(code(app.call_as(&narrow, name, arguments).await), InsufficientScope, "{name}");
    }
}

#[tokio::test]
async fn the_last_owner_stays() {
    let (app, owner) = (team().await, email("owner"));
    app.refused("remove_user", json!({ "user_id": owner }), InvalidState, "only owner").await;
    app.refused("update_user", json!({ "user_id": owner, "role": "manager" }), InvalidState, "only owner").await;
    assert_eq!(app.ok("update_user", json!({ "user_id": owner, "name": "Olu" })).await["name"], "Olu");
    app.ok("add_user", json!({ "email": email("heir"), "role": "owner", "password": PASSWORD })).await;
    let remove = async |name| app.call_as(&app.session, "remove_user", json!({ "user_id": email(name) })).await;
    let (one, other) = tokio::join!(remove("owner"), remove("heir"));
    assert!(one.is_ok() != other.is_ok());
}

#[tokio::test]
async fn what_a_user_does_is_shown_under_their_address() {
    let mut app = team().await;
    app.session = signed_in(&app, "owner").await;
    assert_eq!(app.get(&app.create(&["Hello"]).await).await["created_by"], "owner@example.com");
    let events = app.ok("list_events", json!({ "user": "owner@example.com" })).await;
    assert!(column(&events, "action").as_array().unwrap().contains(&json!("batch.created")));
}

#[tokio::test]
async fn a_member_reaches_their_own_apps_and_an_owner_all() {
    let app = team().await;
    join(&app, "viewer").await;
    connect_app(&app.service, &email("owner"), "Desk").await;
    let token = connect_app(&app.service, &email("viewer"), "Phone").await;
    let (owner, viewer) = (signed_in(&app, "owner").await, signed_in(&app, "viewer").await);
    let all = app.call_as(&owner, "list_connected_apps", json!({})).await.unwrap();
    assert_eq!(column(&all, "client_name"), json!(["Phone", "Desk"]));
    let own = app.call_as(&viewer, "list_connected_apps", json!({})).await.unwrap();
    assert_eq!(column(&own, "client_name"), json!(["Phone"]));
    let disconnect = async |index: usize| {
        app.call_as(&viewer, "disconnect_app", json!({ "app_id": all["data"][index]["id"] })).await
    };
    assert_eq!(code(disconnect(1).await), NotFound);
    disconnect(0).await.unwrap();
    assert_eq!(code(app.service.authenticate_at(&token, "/mcp").await), Unauthorized);
}
