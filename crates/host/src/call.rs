//! One call of a tool, through its rounds of questions and its task, to a text for the model.

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, GetTaskParams, InputRequest,
    InputRequests, InputResponses, JsonObject, Task, TaskPayload, UpdateTaskParams,
};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::questions;
use crate::server::{Failure, Server};

/// An older server waits within the call for the user's answer.
const CALL_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const POLL_TIMEOUT: Duration = Duration::from_secs(30);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);
const MOST_ROUNDS: usize = 20;
/// In milliseconds. The first look comes early, since many tasks are short.
const FIRST_POLL: u64 = 100;
const USUAL_POLL: u64 = 1000;
const LONGEST_POLL: u64 = 60_000;

impl Server {
    pub async fn call(&mut self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, Failure> {
        let mut call = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        for _ in 0..MOST_ROUNDS {
            match self.request(CALL_TIMEOUT, async |peer| peer.call_tool_once(call.clone()).await).await? {
                CallToolResponse::Complete(result) => return Ok(result),
                CallToolResponse::InputRequired(required) => {
                    call.request_state = required.request_state;
                    call.input_responses = None;
                    match required.input_requests {
                        Some(requests) => call.input_responses = Some(self.answer(requests).await?),
                        None => sleep(Duration::from_millis(USUAL_POLL)).await,
                    }
                }
                CallToolResponse::Task(created) => {
                    self.task = Some(created.task.task_id.clone());
                    let result = self.follow(created.task).await;
                    self.task = None;
                    return result;
                }
                _ => return Err("the result is of an unknown kind".to_owned().into()),
            }
        }
        Err(format!("the server still asked for input after {MOST_ROUNDS} rounds").into())
    }

    /// For a call that was dropped while it waited.
    pub async fn cancel_task(&mut self) {
        if let Some(id) = self.task.take() {
            let _ = self.request(CANCEL_TIMEOUT, async |peer| peer.cancel_task(CancelTaskParams::new(&id)).await).await;
        }
    }

    async fn follow(&mut self, task: Task) -> Result<CallToolResult, Failure> {
        let (id, mut shown, mut answered) = (&task.task_id, task.status_message, Vec::new());
        self.handler.note(shown.as_deref().unwrap_or("working"));
        let mut pause = FIRST_POLL;
        loop {
            sleep(Duration::from_millis(pause)).await;
            let state =
                self.request(POLL_TIMEOUT, async |peer| peer.get_task(GetTaskParams::new(id)).await).await?.task;
            pause = state.task.poll_interval_ms.unwrap_or(USUAL_POLL).clamp(FIRST_POLL, LONGEST_POLL);
            if let Some(message) = state.task.status_message.filter(|message| shown.as_ref() != Some(message)) {
                self.handler.note(shown.insert(message));
            }
            match state.payload {
                TaskPayload::Completed { result } => {
                    return serde_json::from_value(result.into())
                        .map_err(|error| format!("the result is malformed: {error}").into());
                }
                TaskPayload::Failed { error } => return Err(Value::from(error).to_string().into()),
                TaskPayload::Cancelled => return Err("the task was cancelled".to_owned().into()),
                TaskPayload::InputRequired { mut input_requests } => {
                    // A question may still be listed for a while after its answer.
                    input_requests.retain(|key, _| !answered.contains(key));
                    answered.extend(input_requests.keys().cloned());
                    let update = UpdateTaskParams::new(id, self.answer(input_requests).await?);
                    if !update.input_responses.is_empty() {
                        self.request(POLL_TIMEOUT, async |peer| peer.update_task(update.clone()).await).await?;
                    }
                }
                _ => {}
            }
        }
    }

    async fn answer(&self, requests: InputRequests) -> Result<InputResponses, Failure> {
        let mut responses = InputResponses::new();
        for (key, request) in requests {
            let InputRequest::Elicitation(request) = request else {
                return Err("the server asks for sampling or roots, which this host does not offer".to_owned().into());
            };
            responses.insert(key, json!(questions::put(&request.params, &self.handler).await));
        }
        Ok(responses)
    }
}

/// What a model that reads only text can use of a result.
pub(crate) fn result_text(result: &CallToolResult) -> String {
    let block_text = |block| {
        let block = json!(block);
        let text = block["text"].as_str().or(block["resource"]["text"].as_str());
        let about = [&block["type"], &block["uri"], &block["resource"]["uri"]].map(Value::as_str);
        text.map_or_else(|| format!("[{}]", Vec::from_iter(about.into_iter().flatten()).join(" ")), str::to_owned)
    };
    let has_text = result.content.iter().any(|block| block.as_text().is_some());
    let structured = result.structured_content.iter().filter(|_| !has_text).map(Value::to_string);
    structured.chain(result.content.iter().map(block_text)).collect::<Vec<_>>().join("\n")
}
