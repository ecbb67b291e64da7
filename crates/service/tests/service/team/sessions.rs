//! Passwords and the sessions of browsers.

use std::time::Duration;

use futures_util::future::join_all;

use super::*;

#[tokio::test]
async fn a_session_lasts_until_its_sign_out_and_has_its_own_csrf_token() {
    let app = team().await;
    let secret = app.service.sign_in(" Owner@Example.com ", PASSWORD, None).await.unwrap().secret;
    let session = app.service.browser_session(&secret).await.unwrap();
    let other = app.service.browser_session(&cookie(&app, "owner").await).await.unwrap();
    assert_eq!(session.caller.actor, "owner@example.com");
    assert!(session.accepts(&session.csrf_token) && !session.accepts(&other.csrf_token) && !session.accepts(""));
    assert_eq!(code(app.service.authenticate_at(&secret, "/v1").await), Unauthorized);
    app.service.sign_out(&secret).await.unwrap();
    assert_eq!(code(app.service.browser_session(&secret).await), Unauthorized);

    let app = team_with(Lifetimes { browser_session: Duration::ZERO, ..Lifetimes::default() }).await;
    assert_eq!(code(app.service.browser_session(&cookie(&app, "owner").await).await), Unauthorized);
}

#[tokio::test]
async fn no_secret_is_stored() {
    let app = team().await;
    let link = app.ok("invite_user", json!({ "email": email("ada"), "role": "viewer" })).await["url"].to_string();
    let (cookie, access) = (cookie(&app, "owner").await, connect_app(&app.service, &email("owner"), "App").await);
    assert_eq!(code(app.service.sign_in("a misplaced password", "", None).await), Unauthorized);
    let stored = app.stored().await;
    assert!(stored.contains("$argon2id$"));
    for secret in [PASSWORD, "misplaced", &cookie[20..], &access[20..], &link[50..80]] {
        assert!(!stored.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn guesses_are_counted_across_nodes_and_tell_nothing_of_who_exists() {
    let app = team().await;
    join(&app, "viewer").await;
    let nodes = [app.service.clone(), node(app.service.settings().clone())];
    let mut answers = Vec::new();
    for address in [email("owner"), email("nobody")] {
        let guesses = join_all((0..14).map(|number| nodes[number % 2].sign_in(&address, "a guess", None))).await;
        let mut errors: Vec<Error> = guesses.into_iter().map(|guess| guess.err().unwrap()).collect();
        errors.retain(|error| error.code != RateLimited);
        answers.push(errors);
    }
    assert!(answers[0].len() == 10 && answers[0] == answers[1], "{answers:?}");
    assert_eq!(code(app.service.sign_in(&email("owner"), PASSWORD, None).await), RateLimited);
    cookie(&app, "viewer").await;
}

#[tokio::test]
async fn the_count_of_guesses_starts_again() {
    let app = team_with(Lifetimes { sign_in_attempts: Duration::ZERO, ..Lifetimes::default() }).await;
    for _ in 0..11 {
        assert_eq!(code(app.service.sign_in(&email("owner"), "a guess", None).await), Unauthorized);
    }
}

#[tokio::test]
async fn changing_the_password_takes_the_old_one_and_ends_the_other_sessions() {
    let app = team().await;
    let secret = cookie(&app, "owner").await;
    let session = app.service.browser_session(&secret).await.unwrap();
    for (current, new) in [("wrong", "a new password"), (PASSWORD, "short"), (PASSWORD, &"x".repeat(1001))] {
        assert_eq!(code(app.service.change_password(&session, current, new).await), InvalidArgument);
    }
    let renewed = app.service.change_password(&session, PASSWORD, "a new password").await.unwrap();
    app.service.browser_session(&renewed.secret).await.unwrap();
    assert_eq!(code(app.service.browser_session(&secret).await), Unauthorized);
    assert_eq!(code(app.service.sign_in(&email("owner"), PASSWORD, None).await), Unauthorized);
}

#[tokio::test]
async fn a_stranger_cannot_lock_out_a_browser_that_has_signed_in_before() {
    let (app, owner) = (team().await, email("owner"));
    join(&app, "viewer").await;
    let sign_in = async |password: &str, mark: Option<&str>| app.service.sign_in(&owner, password, mark).await;
    let first = sign_in(PASSWORD, None).await.unwrap();
    let viewers = app.service.sign_in(&email("viewer"), PASSWORD, None).await.unwrap().browser_mark;
    while code(sign_in("a guess", None).await) != RateLimited {}
    sign_in(PASSWORD, Some(&first.browser_mark)).await.unwrap();
    for mark in [None, Some(""), Some(&viewers)] {
        assert_eq!(code(sign_in(PASSWORD, mark).await), RateLimited);
    }
    let session = app.service.browser_session(&first.secret).await.unwrap();
    let mark = app.service.change_password(&session, PASSWORD, "a new password").await.unwrap().browser_mark;
    assert_eq!(code(sign_in("a new password", Some(&first.browser_mark)).await), RateLimited);
    for attempt in 0..11 {
        assert_eq!(code(sign_in("a guess", Some(&mark)).await), if attempt < 10 { Unauthorized } else { RateLimited });
    }
}
