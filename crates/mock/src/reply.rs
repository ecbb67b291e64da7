//! What a script can answer, and its form in each protocol.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::Request;

/// A chat answer counts 100 tokens of input, 40 of them cached, and 10 of output.
#[derive(Debug, Clone)]
pub enum Reply {
    Text(String),
    /// Ends at the token limit.
    Cut(String),
    /// A tool's name and arguments.
    Call(String, Value),
    Status(u16, Value),
    /// Status 429, with this `Retry-After`.
    RetryAfter(&'static str),
}

impl Reply {
    pub(crate) fn render(self, request: &Request) -> Response {
        let id = format!("call_{}", request.number);
        // Each as OpenAI, Anthropic and Gemini have it.
        let (endings, [message, block, part]) = match self {
            Self::Status(status, body) => return (StatusCode::from_u16(status).unwrap(), Json(body)).into_response(),
            Self::RetryAfter(when) => return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", when)]).into_response(),
            Self::Text(text) => (["stop", "end_turn", "STOP"], said(&text)),
            Self::Cut(text) => (["length", "max_tokens", "MAX_TOKENS"], said(&text)),
            Self::Call(name, arguments) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let forms = [
                    json!({"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]}),
                    json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
                    json!({"functionCall": {"name": name, "args": arguments}}),
                ];
                (["tool_calls", "tool_use", "STOP"], forms)
            }
        };
        Json(if request.path.ends_with("/chat/completions") {
            json!({
                "choices": [{"message": message, "finish_reason": endings[0]}],
                "usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 40}, "completion_tokens": 10},
            })
        } else if request.path.ends_with("/messages") {
            json!({
                "content": [block],
                "stop_reason": endings[1],
                "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10},
            })
        } else {
            json!({
                "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": endings[2]}],
                "usageMetadata": {"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 10},
            })
        })
        .into_response()
    }
}

fn said(text: &str) -> [Value; 3] {
    [json!({"role": "assistant", "content": text}), json!({"type": "text", "text": text}), json!({"text": text})]
}
