//! Feedback from assistants to the operator, stored without the secrets that may have slipped into it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;

use crate::operations::access::WITHOUT_MCP;
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

const LONGEST_FIELD: usize = 4000;
const REMOVED: &str = "[removed]";
/// Longer than any id of ours or word of prose.
const SHORTEST_RANDOM_SECRET: usize = 30;
const SECRET_PREFIXES: [&str; 8] =
    ["tolka_key_", "tolka_upload_", "tolka_refresh_", "sk-", "AIza", "AKIA", "ghp_", "eyJ"];
const SECRET_LABELS: [&str; 4] = ["key", "token", "secret", "password"];

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SendFeedback {
    /// What you were trying to do.
    pub situation: String,
    pub observed_problem: String,
    pub expected_solution: String,
    /// The tool that it concerns.
    pub related_action: Option<String>,
    pub ai_model: Option<String>,
    pub agent_harness: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub id: String,
}

impl Operation for SendFeedback {
    type Output = Receipt;

    const SPEC: Spec = Spec {
        name: "send_feedback",
        title: "Send feedback",
        description: "Tell this server's operator about a problem with Tolka. Include no keys, tokens, signed URLs or \
            whole files.",
        toolset: "files",
        scope: Scope::AccountRead,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(mut self, call: Call<'_>) -> Result<Receipt> {
        let required = [&mut self.situation, &mut self.observed_problem, &mut self.expected_solution];
        let optional = [&mut self.related_action, &mut self.ai_model, &mut self.agent_harness];
        for field in required.into_iter().chain(optional.into_iter().flatten()) {
            if field.chars().count() > LONGEST_FIELD {
                let message =
                    format!("Each field can have {LONGEST_FIELD} characters. Describe a file, do not paste it.");
                return Err(ErrorCode::TooLarge.error(message));
            }
            *field = without_secrets(field);
        }
        let id = call.store().await?.add_feedback(&call.session.caller, serde_json::to_string(&self)?).await?;
        Ok(Receipt { id })
    }
}

/// Errs on the side of removing: a report is still useful without one of its words.
fn without_secrets(text: &str) -> String {
    let is_separator = |character: char| character.is_whitespace() || "\"'`<>(){}[],;".contains(character);
    let is_label = |name: &str| SECRET_LABELS.iter().any(|label| name.to_ascii_lowercase().ends_with(label));
    let (mut clean, mut is_announced, mut follows_label) = (String::new(), false, false);
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let (name, value) = word.split_once(['=', ':']).unwrap_or((word, ""));
        let is_assignment = word.len() > name.len() && (is_label(name) || (name.is_empty() && follows_label));
        let is_secret =
            (is_announced && !word.is_empty()) || (is_assignment && !value.is_empty()) || looks_secret(word);
        clean.extend([if is_secret { REMOVED } else { word }, &piece[word.len()..]]);
        if !word.is_empty() {
            is_announced = word.eq_ignore_ascii_case("bearer") || (is_assignment && value.is_empty());
            follows_label = is_label(word);
        }
    }
    clean
}

fn looks_secret(word: &str) -> bool {
    let is_signed_url = word.contains("/downloads/") || (word.contains("://") && word.contains(['?', '@']));
    is_signed_url
        || word.split(|character: char| !character.is_ascii_alphanumeric() && !"_-+".contains(character)).any(|run| {
            let is_random =
                run.len() >= SHORTEST_RANDOM_SECRET && run.contains(|character: char| character.is_ascii_digit());
            is_random || SECRET_PREFIXES.iter().any(|prefix| run.starts_with(prefix) && run.len() > prefix.len() + 3)
        })
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListFeedback {
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FeedbackView {
    pub id: String,
    pub time: String,
    pub user: String,
    #[serde(flatten)]
    pub report: SendFeedback,
}

impl Operation for ListFeedback {
    type Output = Page<FeedbackView>;

    const SPEC: Spec = Spec {
        name: "list_feedback",
        title: "List feedback",
        description: "The feedback that was sent in this workspace, newest first.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<FeedbackView>> {
        let (before, limit) = (self.paging.cursor.as_deref(), self.paging.wanted() as u64);
        let views = call.store().await?.feedback(&call.session.caller, before, limit).await?.into_iter().map(|entry| {
            let (time, report) = (show_time(entry.created_at), serde_json::from_str(&entry.report)?);
            Ok((FeedbackView { id: entry.id.clone(), time, user: entry.actor, report }, entry.id))
        });
        Ok(self.paging.page(views.collect::<Result<_>>()?))
    }
}
