//! API keys.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::Page;
use tolka_service::operations::access::{CreateKey, KeyView, ListKeys, RevokeKey};
use tolka_service::operations::team::describe_scope;
use tolka_service::{Result, Scope};

use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "keys.html")]
struct Keys<'a> {
    visit: &'a Visit,
    page: Page<KeyView>,
}

impl Keys<'_> {
    fn is_ticked(&self, scope: &Scope) -> bool {
        match self.visit.intent() {
            "create" => self.visit.form.holds("scopes", scope.name()),
            _ => *scope != Scope::Admin,
        }
    }
}

/// Something that is shown this once, so it is the answer to its form and has no address.
#[derive(Template)]
#[template(path = "secret.html")]
pub(super) struct Secret<'a> {
    pub title: &'a str,
    pub advice: &'a str,
    pub secret: &'a str,
    pub back: &'a str,
}

pub async fn show(visit: Visit) -> Result<Response> {
    let page = visit.call::<ListKeys>(json!({ "cursor": visit.query.get("cursor") })).await?;
    Ok(visit.page("API keys", &Keys { visit: &visit, page }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (form, name) = (&visit.form, visit.form.text("name").trim());
    match visit.intent() {
        "create" => {
            let created = visit.call::<CreateKey>(json!({ "name": name, "scopes": form.all("scopes") })).await?;
            let (title, advice) = ("Your new key", "Copy it now. Tolka keeps only its hash, and cannot show it again.");
            Ok(visit.page(title, &Secret { title, advice, secret: &created.key, back: "keys" }))
        }
        "revoke" => {
            visit.confirm(format!("Revoke the key “{name}”? Whatever uses it stops working at once."), "Revoke")?;
            visit.call::<RevokeKey>(json!({ "key_id": form.text("id") })).await?;
            visit.done_here("The key is revoked.")
        }
        _ => visit.unknown_intent(),
    }
}
