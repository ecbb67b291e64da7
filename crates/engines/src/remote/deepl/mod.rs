//! Translation by DeepL's API. Codes travel as XML tags.

mod languages;

use async_trait::async_trait;
use reqwest::header::AUTHORIZATION;
use serde::Deserialize;
use serde_json::json;
use tolka_llm::{Fault, Provider};
use tolka_text::{CodeKind, Content, Issue, Piece};

use super::dispatch::{self, Sender, Sent, WHOLE_REQUEST};
use crate::{Attempt, Description, Engine, Error, Follows, Formality, Item, Job, Pair, Report, Tokens};

const MODEL: &str = "deepl";
const CHUNK_WORDS: usize = 2000;
const TEXTS_IN_A_REQUEST: usize = 50;
/// A request may have 128 KiB. The rest is for the context and the options.
const TEXT_BYTES_IN_A_REQUEST: usize = 112 * 1024;
/// In characters.
const LONGEST_CONTEXT: usize = 1000;
/// A request has one context, so a text needs one of its own to get its note. Longer texts explain themselves.
const MOST_WORDS_THAT_NEED_A_NOTE: usize = 2;

pub struct DeepL {
    description: Description,
    provider: Provider,
}

impl DeepL {
    pub fn new(provider: Provider, daily_words: Option<u64>) -> Self {
        let follows = Follows { formality: true, ..Follows::default() };
        let description = Description { attempts: 2, ..super::describe(&provider, daily_words, follows, CHUNK_WORDS) };
        Self { description, provider }
    }

    fn languages(&self, pair: &Pair) -> Result<(String, String), Error> {
        languages::source(&pair.from).zip(languages::target(&pair.to)).ok_or_else(|| Error::UnsupportedLanguage {
            engine: self.description.name.clone(),
            pair: Box::new(pair.clone()),
            others: Vec::new(),
        })
    }
}

#[async_trait]
impl Engine for DeepL {
    fn description(&self) -> &Description {
        &self.description
    }

    async fn models(&self, pair: &Pair) -> Result<Vec<String>, Error> {
        self.languages(pair).map(|_| vec![MODEL.to_owned()])
    }

    async fn attempt(&self, job: &Job, items: &[Item<'_>], _: &Report) -> Result<Attempt, Error> {
        let session = Session { provider: &self.provider, job, languages: self.languages(&job.pair)? };
        // DeepL cannot be told what was wrong, so asking again about a warning would buy the same answer.
        let items: Vec<Item> = items.iter().filter(|item| item.issues.iter().all(Issue::is_error)).copied().collect();
        Ok(Attempt { models: vec![MODEL.to_owned()], ..dispatch::attempt(&session, &job.pair.from, &items).await })
    }
}

struct Session<'a> {
    provider: &'a Provider,
    job: &'a Job,
    languages: (String, String),
}

#[derive(Deserialize)]
struct Response {
    translations: Vec<Translation>,
}

#[derive(Deserialize)]
struct Translation {
    text: String,
}

#[async_trait]
impl Sender for Session<'_> {
    fn provider(&self) -> &Provider {
        self.provider
    }

    fn share(&self, item: &Item) -> usize {
        let bytes = json!(text(item)).to_string().len() + 1;
        let least = if note(item).is_some() { WHOLE_REQUEST } else { WHOLE_REQUEST / TEXTS_IN_A_REQUEST };
        least.max(bytes * WHOLE_REQUEST / TEXT_BYTES_IN_A_REQUEST + 1)
    }

    async fn send(&self, items: &[Item<'_>]) -> Result<Sent, tolka_llm::Error> {
        let guidance = &self.job.guidance;
        let mut body = json!({
            "text": items.iter().map(text).collect::<Vec<_>>(),
            "source_lang": self.languages.0,
            "target_lang": self.languages.1,
            "tag_handling": "xml",
            "tag_handling_version": "v2",
            // Or a pair of tags could be taken for the bounds of a sentence.
            "outline_detection": false,
        });
        if let Some(formality) = guidance.formality {
            // Plain `more` and `less` fail for languages that have no such distinction.
            body["formality"] = json!(if formality == Formality::Formal { "prefer_more" } else { "prefer_less" });
        }
        if let Some(context) = items.first().and_then(note).or(guidance.preceding.as_deref()) {
            body["context"] = json!(String::from_iter(context.chars().take(LONGEST_CONTEXT)));
        }
        let (url, body) = (&format!("{}v2/translate", self.provider.base_url()), &body);
        let request = |client: reqwest::Client, key: Option<String>| async move {
            let authorization = format!("DeepL-Auth-Key {}", key.unwrap_or_default());
            let response = client.post(url).header(AUTHORIZATION, authorization).json(body).send().await?;
            let (status, headers) = (response.status(), response.headers().clone());
            let body = response.text().await?;
            if !status.is_success() {
                return Err(Fault::from_status(status.as_u16(), &headers, &body));
            }
            serde_json::from_str::<Response>(&body).map_err(|_| Fault::unreadable())
        };
        let translations = self.provider.call(request).await?.translations;
        // Translations have no ids, only their order, which says nothing once one is missing.
        let mut targets = vec![None; items.len()];
        if translations.len() == items.len() {
            targets = items.iter().zip(translations).map(|(item, found)| Some(Ok(target(item, found.text)))).collect();
        }
        Ok(Sent { targets, is_cut: false, tokens: Tokens::default() })
    }
}

fn note<'a>(item: &Item<'a>) -> Option<&'a str> {
    let context = &item.segment.context;
    let note = context.note.as_deref().or(context.disambiguation.as_deref());
    note.filter(|_| item.segment.words() <= MOST_WORDS_THAT_NEED_A_NOTE)
}

/// The count of a plural message, and the tag with a number of its form that shows DeepL which form to write.
/// A second try goes without it.
fn sample(item: &Item) -> Option<(String, String)> {
    let number = item.segment.codes.iter().position(|code| code.kind == CodeKind::Count)? + 1;
    let example = &item.segment.plural.as_ref().filter(|_| item.issues.is_empty())?.example;
    Some((Piece::Code(number).to_string(), format!("<x{number}>{example}</x{number}>")))
}

fn text(item: &Item) -> String {
    let wire = item.segment.source.to_wire();
    sample(item).map(|(code, sample)| wire.replace(&code, &sample)).unwrap_or(wire)
}

fn target(item: &Item, mut text: String) -> Content {
    if let Some((code, sample)) = sample(item) {
        text = text.replace(&sample, &code).replace(&sample.replace('.', ","), &code);
    }
    // To XML, an empty pair of tags is the same as a standalone one.
    let mut written = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some((before, after)) = rest.split_once("></x") {
        written.extend([before, "/>"]);
        rest = after.split_once('>').map_or("", |(_, rest)| rest);
    }
    Content::from_wire(&(written + rest))
}
