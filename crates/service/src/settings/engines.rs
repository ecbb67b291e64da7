//! The `[engines.NAME]` tables of `config.toml`.

use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use serde::Deserialize;
use tolka_engines::{DeepL, Engines, Llm, Local};
use tolka_llm::{Key, Model, ModelSettings, Protocol, Provider, ProviderSettings};

use super::{LOCAL, Settings, invalid, variable};
use crate::Result;
use crate::network::server_url;

/// The built-in engines that promise not to send text anywhere, or not to charge for it.
const RESERVED_NAMES: [&str; 4] = ["local", "pseudo", "agent", "human"];
const DAILY_WORDS: u64 = 1_000_000;
const PARALLELISM: NonZeroU16 = NonZeroU16::new(4).unwrap();
const TIMEOUT_SECONDS: u32 = 300;
const RETRIES: u8 = 6;
const HOSTED_CONTEXT_TOKENS: u32 = 128_000;
/// Servers of one's own are usually started with a small context.
const OWN_CONTEXT_TOKENS: u32 = 8192;
const MAX_OUTPUT_TOKENS: u32 = 16_384;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Local,
    OpenAi,
    Anthropic,
    Gemini,
    DeepL,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EngineConfig {
    kind: Kind,
    base_url: Option<String>,
    /// For the local kind, a hub name or a folder. Without it, the catalogue chooses.
    model: Option<String>,
    api_key_env: Option<String>,
    parallelism: Option<NonZeroU16>,
    daily_words: Option<u64>,
    timeout_seconds: Option<NonZeroU32>,
    retries: Option<u8>,
    context_tokens: Option<NonZeroU32>,
    max_output_tokens: Option<NonZeroU32>,
    temperature: Option<f64>,
}

impl EngineConfig {
    pub(super) fn add_to(&self, engines: &mut Engines, name: &str, settings: &Settings) -> Result<()> {
        if RESERVED_NAMES.contains(&name) && (name, self.kind) != (LOCAL, Kind::Local) {
            return Err(fault(name, "That name is a built-in engine's. Choose another."));
        }
        match self.kind {
            Kind::Local => engines.add(self.local(name, settings)?),
            Kind::OpenAi => engines.add(self.llm(name, Protocol::OpenAi)?),
            Kind::Anthropic => engines.add(self.llm(name, Protocol::Anthropic)?),
            Kind::Gemini => engines.add(self.llm(name, Protocol::Gemini)?),
            Kind::DeepL => engines.add(self.deepl(name)?),
        }
        Ok(())
    }

    pub(super) fn key_variable(&self) -> Option<&str> {
        self.api_key_env.as_deref()
    }

    fn local(&self, name: &str, settings: &Settings) -> Result<Local> {
        if *self != (Self { model: self.model.clone(), ..Self::default() }) {
            return Err(fault(name, "The local kind takes only `model`."));
        }
        Ok(settings.local_engine(name, self.model.clone()))
    }

    fn llm(&self, name: &str, protocol: Protocol) -> Result<Llm> {
        let model = self.model.as_deref().map(str::trim).filter(|model| !model.is_empty());
        let model = model.ok_or_else(|| fault(name, "It needs `model`, with the provider's name for a model."))?;
        let (default_url, version) = match protocol {
            Protocol::OpenAi => ("https://api.openai.com", "v1"),
            Protocol::Anthropic => ("https://api.anthropic.com", "v1"),
            Protocol::Gemini => ("https://generativelanguage.googleapis.com", "v1beta"),
        };
        let mut provider = self.provider(name, default_url)?;
        if provider.base_url.path() == "/" {
            provider.base_url.set_path(&format!("{version}/"));
        }
        let is_own = protocol == Protocol::OpenAi && !provider.base_url.as_str().starts_with(default_url);
        let usual_context = if is_own { OWN_CONTEXT_TOKENS } else { HOSTED_CONTEXT_TOKENS };
        let (context_tokens, max_output_tokens) =
            match [self.context_tokens, self.max_output_tokens].map(|tokens| tokens.map(u32::from)) {
                [Some(context), Some(output)] => (context, output),
                [None, Some(output)] => (usual_context.max(output.saturating_mul(2)), output),
                [context, None] => {
                    let context = context.unwrap_or(usual_context);
                    (context, MAX_OUTPUT_TOKENS.min(context.div_ceil(2)))
                }
            };
        if max_output_tokens >= context_tokens {
            return Err(fault(name, "`context_tokens` must be above `max_output_tokens`, since it includes them."));
        }
        let (model, temperature) = (model.to_owned(), self.temperature);
        let settings = ModelSettings { protocol, model, context_tokens, max_output_tokens, temperature };
        Ok(Llm::new(Model::new(Provider::new(name, provider), settings), self.daily_words()))
    }

    fn deepl(&self, name: &str) -> Result<DeepL> {
        if self.model.is_some()
            || self.context_tokens.or(self.max_output_tokens).is_some()
            || self.temperature.is_some()
        {
            return Err(fault(name, "DeepL takes no `model`, `context_tokens`, `max_output_tokens` or `temperature`."));
        }
        let is_free = self.key().and_then(|key| key.secret).is_some_and(|secret| secret.trim().ends_with(":fx"));
        let mut provider =
            self.provider(name, if is_free { "https://api-free.deepl.com" } else { "https://api.deepl.com" })?;
        if let Some(path) = provider.base_url.path().strip_suffix("/v2/").map(|path| format!("{path}/")) {
            provider.base_url.set_path(&path);
        }
        Ok(DeepL::new(Provider::new(name, provider), self.daily_words()))
    }

    fn provider(&self, name: &str, default_url: &str) -> Result<ProviderSettings> {
        if self.base_url.is_none() && self.api_key_env.is_none() {
            return Err(fault(name, "It needs `api_key_env`, with the name of the variable that holds the key."));
        }
        let base_url = server_url("base_url", self.base_url.as_deref().unwrap_or(default_url)).map_err(|_| {
            fault(name, "`base_url` must be an address such as http://127.0.0.1:11434/v1, with no query.")
        })?;
        Ok(ProviderSettings {
            base_url,
            key: self.key(),
            parallelism: self.parallelism.unwrap_or(PARALLELISM),
            timeout: Duration::from_secs(self.timeout_seconds.map_or(TIMEOUT_SECONDS, u32::from).into()),
            retries: self.retries.unwrap_or(RETRIES).into(),
        })
    }

    /// An unset variable is no error until a request needs the key.
    fn key(&self) -> Option<Key> {
        self.api_key_env.as_ref().map(|name| Key { variable: name.clone(), secret: variable(name) })
    }

    /// 0 is no cap.
    fn daily_words(&self) -> Option<u64> {
        Some(self.daily_words.unwrap_or(DAILY_WORDS)).filter(|words| *words > 0)
    }
}

fn fault(name: &str, reason: &str) -> crate::Error {
    invalid(format!("Correct [engines.{name}] in config.toml. {reason}"))
}
