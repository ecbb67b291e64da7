//! Users, their roles, links and sign-ins. The server's tests cover OAuth.

mod links;
mod roles;
mod sessions;
mod users;

use serde_json::{Value, json};
use tolka_service::ErrorCode::*;
use tolka_service::operations::access::Lifetimes;
use tolka_service::operations::team::*;
use tolka_service::*;

use crate::app::{App, column};

pub const PASSWORD: &str = "correct horse";

/// An app whose session is the operator's, with `owner@example.com` in it.
async fn team_with(lifetimes: Lifetimes) -> App {
    let mut app = unowned(lifetimes);
    join(&app, "owner").await;
    app.session.surface = Surface::Rest;
    app
}

async fn team() -> App {
    team_with(Lifetimes::default()).await
}

fn unowned(lifetimes: Lifetimes) -> App {
    let mut app = App::with_config("[tiers]\nstandard = 'pseudo'\nlite = 'pseudo'");
    let public_url = Some("https://tolka.example".to_owned());
    app.service = node(Settings { public_url, lifetimes, ..app.service.settings().clone() });
    app.session.surface = Surface::CommandLine;
    app
}

fn node(settings: Settings) -> Service {
    let engines = settings.engines().unwrap();
    Service::new(settings, engines, Role::Server)
}

/// Adds `ROLE@example.com`.
async fn join(app: &App, role: &str) {
    app.ok("add_user", json!({ "email": email(role), "role": role, "password": PASSWORD })).await;
}

fn email(name: &str) -> String {
    format!("{name}@example.com")
}

async fn cookie(app: &App, name: &str) -> String {
    app.service.sign_in(&email(name), PASSWORD, None).await.unwrap().secret
}

async fn signed_in(app: &App, name: &str) -> Session {
    over_rest(app.service.browser_session(&cookie(app, name).await).await.unwrap().caller)
}

fn over_rest(caller: Caller) -> Session {
    Session { caller, surface: Surface::Rest, files: FileAccess::None }
}

/// Lets the user allow an app. Gives its access token.
pub async fn connect_app(service: &Service, email: &str, name: &str) -> String {
    let metadata = json!({ "client_name": name, "redirect_uris": ["http://127.0.0.1/back"] });
    let registration = service.register_client(serde_json::from_value(metadata).unwrap()).await.unwrap();
    let client = format!("client_id={}", registration.metadata.client_id.unwrap());
    let session = service.browser_session(&service.sign_in(email, PASSWORD, None).await.unwrap().secret).await.unwrap();
    let query =
        format!("{client}&response_type=code&code_challenge_method=S256&code_challenge={}", code_challenge("v"));
    let address = service.decide_authorization(&session, &query, true).await.unwrap();
    let form = format!("{client}&grant_type=authorization_code&code_verifier=v&{}", address.split_once('?').unwrap().1);
    service.issue_tokens(&Parameters::parse(form.as_bytes())).await.unwrap().access_token
}

#[track_caller]
fn code<T>(outcome: Result<T>) -> ErrorCode {
    outcome.err().expect("it should be refused").code
}
