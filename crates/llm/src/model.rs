//! A chat model behind a provider, in one of three protocols.

use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatResponse, ReasoningEffort, StopReason, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, Headers, ModelIden, ServiceTarget, webc};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::fault::Kind;
use crate::{Error, Fault, Provider, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    /// Chat completions, which Ollama, llama.cpp and vLLM also speak.
    OpenAi,
    Anthropic,
    Gemini,
}

#[derive(Debug, Clone)]
pub struct ModelSettings {
    pub protocol: Protocol,
    pub model: String,
    /// For the prompt and the answer together.
    pub context_tokens: u32,
    pub max_output_tokens: u32,
    /// Without it, the provider chooses. Reasoning models accept no other.
    pub temperature: Option<f64>,
}

pub struct Model {
    provider: Provider,
    settings: ModelSettings,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// At the token limit.
    Cut,
    /// By the provider's content filter.
    Stopped,
}

#[derive(Debug, Clone)]
pub struct Answer {
    /// Without the model's reasoning.
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub ending: Ending,
    pub tokens: Tokens,
    /// As it came, since providers want their signed reasoning back.
    message: ChatMessage,
}

/// What has been said so far.
#[derive(Debug, Clone)]
pub struct Conversation(Vec<ChatMessage>);

impl Conversation {
    /// `system` is marked for the provider's cache, so it should be the same from one request to the next.
    pub fn new(system: &str) -> Self {
        Self(vec![ChatMessage::system(system).with_options(CacheControl::Ephemeral)])
    }

    pub fn say(&mut self, text: &str) {
        self.0.push(ChatMessage::user(text));
    }

    pub fn hear(&mut self, answer: &Answer) {
        // Providers refuse a conversation that holds an empty message.
        if !answer.text.is_empty() || !answer.calls.is_empty() {
            self.0.push(answer.message.clone());
        }
    }

    /// Gives the results of all the calls in the last answer.
    pub fn report(&mut self, results: Vec<(ToolCall, String)>) {
        let responses =
            results.into_iter().map(|(call, text)| ToolResponse::new(call.id, text).with_fn_name(call.name));
        self.0.push(responses.collect::<Vec<_>>().into());
    }
}

impl Model {
    pub fn new(provider: Provider, settings: ModelSettings) -> Self {
        Self { provider, settings }
    }

    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    pub fn settings(&self) -> &ModelSettings {
        &self.settings
    }

    /// One question with no tools.
    pub async fn ask(&self, system: &str, question: &str) -> Result<Answer, Error> {
        let mut conversation = Conversation::new(system);
        conversation.say(question);
        self.chat(&conversation, &[]).await
    }

    pub async fn chat(&self, conversation: &Conversation, tools: &[Tool]) -> Result<Answer, Error> {
        let mut request = ChatRequest::new(conversation.0.clone());
        for Tool { name, description, input_schema } in tools.iter().cloned() {
            request = request
                .append_tool(genai::chat::Tool::new(name).with_description(description).with_schema(input_schema));
        }
        let (request, options) = (&request, &self.options());
        let send = |http, key| async move {
            let client = Client::builder().with_reqwest(http).build().map_err(fault)?;
            // Boxed, since this future is large.
            answer(Box::pin(client.exec_chat(self.target(key), request.clone(), Some(options))).await.map_err(fault)?)
        };
        self.provider.call(send).await
    }

    fn options(&self) -> ChatOptions {
        ChatOptions {
            max_tokens: Some(self.settings.max_output_tokens),
            temperature: self.settings.temperature,
            capture_raw_body: Some(true),
            normalize_reasoning_content: Some(true),
            // This protocol sends no budget. Without one, the library would take the end of a name such as
            // `mistral-medium` for an effort, and cut it off.
            reasoning_effort: (self.settings.protocol == Protocol::OpenAi).then_some(ReasoningEffort::Budget(0)),
            ..ChatOptions::default()
        }
    }

    /// Spelled out in full, so that the library neither guesses a provider nor looks for a key in the environment.
    fn target(&self, key: Option<String>) -> ServiceTarget {
        let base_url = self.provider.base_url().as_str();
        let adapter = match self.settings.protocol {
            Protocol::OpenAi => AdapterKind::OpenAI,
            Protocol::Anthropic => AdapterKind::Anthropic,
            Protocol::Gemini => AdapterKind::Gemini,
        };
        let auth = match key {
            None if adapter == AdapterKind::OpenAI => {
                AuthData::RequestOverride { url: format!("{base_url}chat/completions"), headers: Headers::default() }
            }
            key => AuthData::Key(key.unwrap_or_default()),
        };
        let model = ModelIden::new(adapter, self.settings.model.clone());
        ServiceTarget { endpoint: Endpoint::from_owned(base_url), auth, model }
    }
}

fn answer(response: ChatResponse) -> Result<Answer, Fault> {
    let ChatResponse { content, stop_reason, usage, captured_raw_body, .. } = response;
    if content.is_empty() && stop_reason.is_none() {
        return Err(fault_in(&captured_raw_body.unwrap_or_default()));
    }
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| u64::try_from(tokens).ok()).unwrap_or(0);
    let reasoning = usage.completion_tokens_details.and_then(|details| details.reasoning_tokens);
    let calls = content.tool_calls().into_iter().cloned();
    Ok(Answer {
        text: content.texts().concat(),
        calls: calls
            .map(|call| ToolCall { id: call.call_id, name: call.fn_name, arguments: call.fn_arguments })
            .collect(),
        ending: match stop_reason {
            Some(StopReason::MaxTokens(_)) => Ending::Cut,
            Some(StopReason::ContentFilter(_)) => Ending::Stopped,
            _ => Ending::Complete,
        },
        tokens: Tokens {
            input: count(usage.prompt_tokens),
            cached_input: count(usage.prompt_tokens_details.and_then(|details| details.cached_tokens)),
            output: count(usage.completion_tokens.or(reasoning)),
        },
        message: ChatMessage::assistant(content),
    })
}

fn fault(error: genai::Error) -> Fault {
    match error {
        genai::Error::WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => error.into(),
        genai::Error::WebModelCall {
            webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, ..
        } => Fault::from_status(status.as_u16(), &headers, &body),
        genai::Error::ChatResponseGeneration { response_body, .. } => fault_in(&response_body),
        _ => Fault::unreadable(),
    }
}

/// Reads a successful response that holds no answer. Gemini blocks a prompt that way, and gateways pass on errors.
fn fault_in(body: &Value) -> Fault {
    if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
        return Fault::new(Kind::Objection, reason);
    }
    let status = body["error"]["code"].as_u64().and_then(|code| u16::try_from(code).ok());
    status.map_or_else(Fault::unreadable, |status| Fault::from_status(status, &HeaderMap::new(), &body.to_string()))
}
