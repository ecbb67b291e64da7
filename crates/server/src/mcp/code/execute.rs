//! Running a script: its calls, its limits, and the confirmations that its calls need.

use std::time::Duration;

use rmcp::model::*;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use tolka_service::{Descriptor, Effect, Error, ErrorCode, Result};

use super::process::Process;
use super::sandbox::{Message, Script};
use crate::Arguments;
use crate::mcp::confirmation::Consent;
use crate::mcp::{Context, Server};

const MOST_CALLS: usize = 100;
const MOST_OUTPUT_BYTES: usize = 50_000;
const LONGEST_ERROR: usize = 2000;
/// Hosts give up on a call at about a minute.
const TOTAL_TIME: Duration = Duration::from_secs(55);

/// Why a script ends before its result.
enum Stop {
    Failed(Error),
    /// The client will run it again, with the user's answer.
    Asked(Box<InputRequiredResult>),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

struct Run<'a> {
    server: &'a Server,
    request: &'a CallToolRequestParams,
    context: &'a Context,
    /// What the caller would be offered outside Code Mode.
    tools: Vec<Tool>,
    deadline: Instant,
    calls: usize,
    logs: Vec<String>,
    output_bytes: usize,
    /// The calls that changed something, which a failure does not undo.
    changes: Vec<Value>,
    /// A script may have caught these, or never looked.
    refusals: Vec<Value>,
}

impl Server {
    pub(super) async fn execute(
        &self,
        code: &str,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> CallToolResponse {
        let (tools, deadline) = (self.tools(), Instant::now() + TOTAL_TIME);
        let (calls, logs, output_bytes, changes, refusals) = Default::default();
        let mut run =
            Run { server: self, request, context, tools, deadline, calls, logs, output_bytes, changes, refusals };
        let mut value = match run.until_result(code).await {
            Ok(result) if run.refusals.is_empty() => json!({ "result": result }),
            Ok(result) => json!({ "result": result, "refused_calls": run.refusals }),
            Err(Stop::Asked(question)) => return (*question).into(),
            Err(Stop::Failed(error)) => json!({ "error": error, "changes_made": run.changes }),
        };
        if !run.logs.is_empty() {
            value["logs"] = run.logs.into();
        }
        self.answer(value, context)
    }
}

impl Run<'_> {
    async fn until_result(&mut self, code: &str) -> std::result::Result<Value, Stop> {
        let mut process = Process::start().await?;
        let operations = self.tools.iter().map(|tool| tool.name.to_string()).collect();
        let mut answer = json!(Script { code: code.to_owned(), operations });
        loop {
            answer = match self.in_time(process.resume(&answer)).await?? {
                Message::Call { name, input } => match self.call(&name, input).await? {
                    Ok(value) => Value::from_iter([("value", value)]),
                    Err(error) => {
                        let known = Descriptor::named(&name).ok().map(|operation| operation.spec.name);
                        self.refusals.push(json!({ "operation": known, "code": error.code }));
                        error.to_json()
                    }
                },
                Message::Log(line) => {
                    self.count_output(line.len() + 1)?;
                    self.logs.push(line);
                    Value::Null
                }
                Message::Returned { value } => {
                    let value = value.unwrap_or_default();
                    self.count_output(value.to_string().len())?;
                    return Ok(value);
                }
                Message::Threw { message, code } => return Err(thrown(&message, code).into()),
                Message::OutOfMemory => {
                    let message = "The script ran out of memory at its limit of 64 MiB. Keep less at once.";
                    return Err(ErrorCode::TooLarge.error(message).into());
                }
            };
        }
    }

    /// The inner error is thrown into the script, which may go on.
    async fn call(&mut self, name: &str, input: Arguments) -> std::result::Result<Result<Value>, Stop> {
        self.calls += 1;
        if self.calls > MOST_CALLS {
            let message = format!("The script was stopped at its limit of {MOST_CALLS} calls. Split it up.");
            return Err(ErrorCode::TooLarge.error(message).into());
        }
        let backend = &self.server.backend;
        let session = backend.renew(&self.server.session).await?;
        let spec = match Descriptor::named(name)
            .and_then(|operation| operation.spec.admit(&session).map(|()| &operation.spec))
        {
            Ok(spec) if self.tools.iter().any(|tool| tool.name == name) => spec,
            Err(error) if error.code != ErrorCode::NotFound => return Ok(Err(error)),
            _ => {
                return Ok(
                    Err(ErrorCode::NotFound.error("There is no such operation here. Use `search` to find one.")),
                );
            }
        };
        if spec.may_ask(&input)
            && let Err(error) = self.confirm(spec.name, &input).await?
        {
            return Ok(Err(error));
        }
        let call = backend.call(&session, name, input);
        // Only a call that changes nothing is safe to drop half-way.
        let outcome = if spec.effect == Effect::ReadOnly { self.in_time(call).await? } else { call.await };
        let outcome = outcome.map(|reply| self.server.with_docs_link(reply.value));
        let is_change =
            spec.effect != Effect::ReadOnly && (spec.effect != Effect::WritesLocalFile || !self.server.is_http());
        if is_change && let Ok(value) = &outcome {
            self.changes.push(json!({ "operation": name, "id": value["id"] }));
        }
        Ok(outcome)
    }

    /// Asks as the plain tool would. The answer comes with a second run of the script, which is harmless only as long
    /// as the first has changed nothing.
    async fn confirm(&mut self, name: &'static str, input: &Arguments) -> std::result::Result<Result<()>, Stop> {
        let mut request = CallToolRequestParams::new(name).with_arguments(input.clone());
        if self.changes.is_empty() {
            request.input_responses.clone_from(&self.request.input_responses);
            request.request_state.clone_from(&self.request.request_state);
        }
        let asked = Instant::now();
        let consent = self.server.consent(&request, self.context).await;
        self.deadline += asked.elapsed();
        match consent {
            Ok(Consent::Settled) => Ok(Ok(())),
            Ok(Consent::Asked(question)) if self.changes.is_empty() => Err(Stop::Asked(Box::new(question))),
            Ok(Consent::Asked(_)) => Ok(Err(ErrorCode::InvalidState.error(
                "The user must confirm this call, so it was not made. Run a script in which it is the first change.",
            ))),
            // A script must not get around a "no", or ask until it hears a "yes".
            Err(error) if error.code == ErrorCode::Declined => Err(error.into()),
            Err(error) => Ok(Err(error)),
        }
    }

    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let late = || {
            let seconds = TOTAL_TIME.as_secs();
            ErrorCode::TooLarge
                .error(format!("The script was stopped at its time limit of {seconds} s. Wait in a later one."))
        };
        if Instant::now() >= self.deadline {
            return Err(late());
        }
        let work = self.server.stop.run_until_cancelled(timeout_at(self.deadline, work));
        let outcome = self.context.ct.run_until_cancelled(work).await.flatten();
        outcome.ok_or_else(|| ErrorCode::Declined.error("The script was cancelled."))?.map_err(|_| late())
    }

    fn count_output(&mut self, bytes: usize) -> Result<()> {
        self.output_bytes += bytes;
        if self.output_bytes > MOST_OUTPUT_BYTES {
            let message =
                format!("The script's output is over its limit of {MOST_OUTPUT_BYTES} bytes. Return and log less.");
            return Err(ErrorCode::TooLarge.error(message));
        }
        Ok(())
    }
}

/// An operation's refusal that the script did not catch keeps its code.
fn thrown(message: &str, code: Option<String>) -> Error {
    let message: String = message.chars().take(LONGEST_ERROR).collect();
    match serde_json::from_value::<ErrorCode>(code.into()) {
        Ok(code) => code.error(message),
        Err(_) => {
            ErrorCode::InvalidArgument.error(format!("The script failed: {message}. Correct it and run it again."))
        }
    }
}
