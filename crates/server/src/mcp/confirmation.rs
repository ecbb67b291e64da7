//! Asking the user before a call spends, erases, or accepts translations in their name.
//!
//! In version 2026-07-28 the question is the call's result, and the client calls again with the answer and our state.
//! The state holds the confirmation's binding. Its signature also covers the caller, the tool and the arguments, so
//! any node can check it and no other call can use it.

use std::collections::BTreeMap;
use std::time::Duration;

use rmcp::model::*;
use serde_json::json;
use tolka_service::{Error, ErrorCode, Result};

use super::{Context, Server, speaks};

const TIME_TO_ANSWER: Duration = Duration::from_secs(10 * 60);
const QUESTION: &str = "confirm";

pub(super) enum Consent {
    /// Given, not needed, or left to a client that cannot ask.
    Settled,
    Asked(InputRequiredResult),
}

impl Server {
    pub(super) async fn consent(&self, request: &CallToolRequestParams, context: &Context) -> Result<Consent> {
        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(QUESTION));
        let action = answer.and_then(|answer| answer["action"].as_str());
        if matches!(action, Some("decline" | "cancel")) {
            return Err(declined());
        }
        let answered_binding = match &request.request_state {
            Some(state) => Some(self.codec().await?.open_with(state, &self.subject(request)).map_err(bad_state)?),
            None => None,
        };
        let is_modern = speaks(context, ProtocolVersion::V_2026_07_28);
        let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        // An older client is asked by a request of ours, whose answer stateless HTTP could not bring back.
        let can_ask = elicitation.is_some_and(|modes| modes.supports_form()) && (is_modern || !self.is_http());
        if !can_ask && answered_binding.is_none() {
            return Ok(Consent::Settled);
        }

        let arguments = request.arguments.clone().unwrap_or_default();
        let Some(confirmation) = self.backend.confirmation(&self.session, &request.name, arguments).await? else {
            return Ok(Consent::Settled);
        };
        if action == Some("accept") && answered_binding.as_deref() == Some(confirmation.binding.as_bytes()) {
            return Ok(Consent::Settled);
        }
        if !can_ask {
            return Err(declined());
        }
        // The form has no fields: accepting it is the answer.
        let requested_schema = ElicitationSchema::new(BTreeMap::new());
        let form =
            ElicitRequestParams::FormElicitationParams { meta: None, message: confirmation.message, requested_schema };
        if !is_modern {
            return ask_directly(form, context).await;
        }
        let subject = self.subject(request);
        let options = SealOptions::new().associated_data(&subject).ttl(TIME_TO_ANSWER);
        let state = self.codec().await?.seal_with(confirmation.binding.as_bytes(), &options);
        let questions = BTreeMap::from([(QUESTION.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)))]);
        Ok(Consent::Asked(InputRequiredResult::new(Some(questions), Some(state))))
    }

    async fn codec(&self) -> Result<RequestStateCodec> {
        RequestStateCodec::try_new(self.backend.signing_key().await?)
            .map_err(|error| ErrorCode::Internal.error(format!("A confirmation cannot be signed: {error}.")))
    }

    fn subject(&self, request: &CallToolRequestParams) -> Vec<u8> {
        let caller = &self.session.caller;
        let mut subject = json!([caller.workspace, caller.actor, request.name, request.arguments]);
        subject.sort_all_objects();
        subject.to_string().into_bytes()
    }
}

async fn ask_directly(form: ElicitRequestParams, context: &Context) -> Result<Consent> {
    let answer = context.peer.create_elicitation_with_timeout(form, Some(TIME_TO_ANSWER));
    match context.ct.run_until_cancelled(answer).await {
        Some(Ok(answer)) if answer.action == ElicitationAction::Accept => Ok(Consent::Settled),
        _ => Err(declined()),
    }
}

fn declined() -> Error {
    ErrorCode::Declined.error("The user did not confirm, so nothing was done. Ask them what to do instead.")
}

fn bad_state(error: RequestStateError) -> Error {
    let cause = match error {
        RequestStateError::Expired => "The confirmation has expired",
        _ => "The `requestState` is not the one given for this call",
    };
    ErrorCode::InvalidArgument.error(format!("{cause}, so nothing was done. Call the tool afresh to be asked again."))
}
