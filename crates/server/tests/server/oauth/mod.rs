//! The OAuth server. The user's answer is given to the service; the web app's tests cover its page.

mod authorization;
mod clients;
mod discovery;
mod tokens;

use tolka_service::operations::team::{Authorization, BrowserSession, Consent};
use url::{Url, form_urlencoded};

use super::*;

const REDIRECT: &str = "https://app.example/back";
/// The example in appendix B of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// A site with a user who is signed in, and a registered client.
struct Flow {
    site: Site,
    user: BrowserSession,
    client_id: String,
}

impl Flow {
    async fn start() -> Self {
        Self::on(Site::start().await, "manager").await
    }

    async fn on(site: Site, role: &str) -> Self {
        site.operate("add_user", json!({ "email": "ada@example.com", "role": role, "password": "password" })).await;
        let secret = site.service.sign_in("ada@example.com", "password", None).await.unwrap().secret;
        let user = site.service.browser_session(&secret).await.unwrap();
        let mut flow = Self { site, user, client_id: String::new() };
        flow.become_client(json!({ "redirect_uris": [REDIRECT] })).await;
        flow
    }

    async fn register(&self, metadata: &Value) -> Answer {
        send(self.site.anonymous("POST /oauth/register").json(metadata)).await
    }

    async fn become_client(&mut self, metadata: Value) -> Value {
        let answer = self.register(&metadata).await;
        assert_eq!(answer.status, 201, "{answer:?}");
        self.client_id = text(&answer.json()["client_id"]).to_owned();
        answer.json()
    }

    /// A good authorization request with these changes.
    fn query(&self, changes: &Value) -> String {
        let request = json!({
            "response_type": "code", "client_id": self.client_id, "redirect_uri": REDIRECT, "state": "a b&c",
            "code_challenge": CHALLENGE, "code_challenge_method": "S256",
        });
        encode(request, changes)
    }

    async fn consent(&self, changes: &Value) -> tolka_service::Result<Consent> {
        match self.site.service.check_authorization(&self.user, &self.query(changes)).await? {
            Authorization::Ask(consent) => Ok(consent),
            Authorization::Redirect(address) => panic!("{changes} is sent to {address}"),
        }
    }

    /// The parameters with which the browser returns to the client.
    async fn decide(&self, changes: &Value, allow: bool) -> Value {
        let address = self.site.service.decide_authorization(&self.user, &self.query(changes), allow).await.unwrap();
        Url::parse(&address).unwrap().query_pairs().into_owned().collect()
    }

    fn form(&self, endpoint: &str, fields: Value, changes: &Value) -> RequestBuilder {
        let request = self.site.anonymous(&format!("POST /oauth/{endpoint}"));
        let mut fields = fields;
        fields["client_id"] = self.client_id.clone().into();
        request.header("content-type", "application/x-www-form-urlencoded").body(encode(fields, changes))
    }

    async fn exchange(&self, code: &Value, changes: &Value) -> Answer {
        let fields = json!({ "grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER });
        send(self.form("token", fields, changes)).await
    }

    async fn refresh(&self, tokens: &Value, changes: &Value) -> Answer {
        let fields = json!({ "grant_type": "refresh_token", "refresh_token": tokens["refresh_token"] });
        send(self.form("token", fields, changes)).await
    }

    async fn tokens(&self, changes: &Value) -> Value {
        self.exchange(&self.decide(changes, true).await["code"], &json!({})).await.ok()
    }

    async fn call(&self, tokens: &Value, tool: &str) -> Answer {
        let call = json!({ "name": tool, "arguments": {} });
        send(self.site.mcp_request(text(&tokens["access_token"]), &json!({}), "tools/call", call)).await
    }

    /// The statuses with which MCP and REST answer the access token.
    async fn statuses(&self, tokens: &Value) -> [u16; 2] {
        let rest = self.site.anonymous("GET /v1/account").bearer_auth(text(&tokens["access_token"]));
        [self.call(tokens, "get_account").await.status, send(rest).await.status]
    }
}

/// In `changes`, `null` leaves a field out and a list repeats it.
fn encode(mut fields: Value, changes: &Value) -> String {
    fields.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let mut form = form_urlencoded::Serializer::new(String::new());
    for (name, value) in fields.as_object().unwrap() {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        form.extend_pairs(values.iter().filter_map(Value::as_str).map(|value| (name, value)));
    }
    form.finish()
}

impl Answer {
    #[track_caller]
    fn oauth_error(&self, status: u16, error: &str) {
        assert!(self.status == status && self.json()["error"] == error, "expected {status} {error}: {self:?}");
    }

    fn challenge(&self) -> &str {
        self.headers["www-authenticate"].to_str().unwrap()
    }
}
