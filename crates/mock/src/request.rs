//! What the provider was sent, whatever the protocol.

use axum::http::HeaderMap;
use serde_json::{Value, json};

use crate::Reply;

#[derive(Debug, Clone)]
pub struct Request {
    /// From 0, in the order of arrival.
    pub number: usize,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Request {
    pub fn system(&self) -> &str {
        self.first_text(&["/system/0/text", "/systemInstruction/parts/0/text", "/messages/0/content"])
    }

    /// The last message: what the user said, or the result of a tool.
    pub fn last(&self) -> &str {
        let last =
            self.body.get("contents").unwrap_or(&self.body["messages"]).as_array().map_or(0, Vec::len).max(1) - 1;
        let (message, content) = (format!("/messages/{last}/content"), format!("/contents/{last}/parts/0"));
        let (result, response) =
            (format!("{message}/0/content"), format!("{content}/functionResponse/response/content"));
        self.first_text(&[&message, &format!("{message}/0/text"), &result, &format!("{content}/text"), &response])
    }

    /// The id and the wire form of each text to translate.
    pub fn items(&self) -> Vec<(usize, String)> {
        if let Some(texts) = self.body["text"].as_array() {
            return texts.iter().map(|text| text.as_str().unwrap().to_owned()).enumerate().collect();
        }
        let item = |frame: &str| {
            let (head, text) = frame.rsplit_once("<t")?.1.split_once('>')?;
            Some((head.split(' ').next()?.parse().ok()?, text.to_owned()))
        };
        self.last().split("</t>").filter_map(item).collect()
    }

    /// Answers every item with its [`translation`].
    pub fn translate(&self) -> Reply {
        self.answer(translation)
    }

    /// Answers every item with what `translate` makes of it.
    pub fn answer(&self, translate: impl Fn(&str) -> String) -> Reply {
        let items = self.items().into_iter().map(|(id, text)| (id, translate(&text)));
        if self.path.ends_with("/v2/translate") {
            let translations: Vec<Value> = items.map(|(_, text)| json!({"text": text})).collect();
            return Reply::Status(200, json!({"translations": translations}));
        }
        Reply::Text(frames(items))
    }

    fn first_text(&self, pointers: &[&str]) -> &str {
        pointers.iter().find_map(|pointer| self.body.pointer(pointer)?.as_str()).unwrap_or_default()
    }
}

/// A chat model's answer with these items.
pub fn frames(items: impl IntoIterator<Item = (usize, String)>) -> String {
    items.into_iter().map(|(id, text)| format!("<t{id}>{text}</t>\n")).collect()
}

/// The text in capitals, with its codes and entities as they are.
pub fn translation(wire: &str) -> String {
    let mut is_markup = false;
    let convert = |character: char| {
        is_markup = matches!(character, '<' | '&') || (is_markup && !matches!(character, '>' | ';'));
        if is_markup { character } else { character.to_ascii_uppercase() }
    };
    wire.chars().map(convert).collect()
}
