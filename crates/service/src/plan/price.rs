//! The engine, the models and the price for each quality.

use tolka_engines::{Description, Pair, Quality};
use tolka_formats::Basis;
use tolka_text::add_new;

use super::measure::Measured;
use super::{PlanSettings, TierPlan};
use crate::waiting::translator;
use crate::{Error, ErrorCode, Result, Service};

const TIERS: [Quality; 2] = [Quality::Standard, Quality::Lite];

#[derive(Default)]
pub(super) struct Quote {
    pub tiers: Vec<TierPlan>,
    /// For each of the tiers, the models for each language.
    pub models: Vec<Vec<Vec<String>>>,
    /// What the engines cannot do.
    pub not_included: Vec<String>,
    /// Whether any of them follows guidance.
    pub is_guided: bool,
}

pub(crate) fn tier_name(tier: Quality) -> &'static str {
    match tier {
        Quality::Standard => "standard",
        Quality::Lite => "lite",
    }
}

/// 0 means free.
pub(crate) fn words_per_credit(engine: &Description, tier: Quality) -> u64 {
    match tier {
        _ if engine.is_free => 0,
        Quality::Standard => 1,
        Quality::Lite => 3,
    }
}

/// Chunks are cut before the quality is chosen, so they are large enough for either engine.
pub(super) fn chunk_words(service: &Service, settings: &PlanSettings) -> Result<u64> {
    TIERS.into_iter().try_fold(1, |largest, tier| Ok(largest.max(engine(service, settings, tier)?.chunk_words as u64)))
}

/// Fails if neither quality can translate all the languages now. The prices follow once the reuse is known.
pub(super) async fn quote(service: &Service, settings: &PlanSettings, measured: &Measured) -> Result<Quote> {
    let (mut quote, mut refusal) = (Quote::default(), None);
    for tier in TIERS {
        let engine = engine(service, settings, tier)?;
        let models = match quote.tiers.iter().position(|other| other.engine == engine.name) {
            Some(other) => Ok(quote.models[other].clone()),
            None => models(service, &engine.name, measured).await,
        };
        let models = match models {
            Err(error) if matches!(error.code, ErrorCode::UnsupportedLanguage | ErrorCode::EngineUnavailable) => {
                quote.not_included.push(format!("The {} quality. {error}", tier_name(tier)));
                refusal = refusal.or(Some(error));
                continue;
            }
            models => models?,
        };
        quote.is_guided |= engine.follows.instructions;
        quote.not_included.extend(unfollowed(settings, engine));
        let mut distinct = Vec::new();
        add_new(&mut distinct, models.concat());
        quote.models.push(models);
        quote.tiers.push(TierPlan {
            tier,
            engine: engine.name.clone(),
            host: engine.host.as_deref().or(translator(&engine.name)).unwrap_or("this machine").to_owned(),
            remote: engine.is_remote(),
            models: distinct,
            reused_words: 0,
            memory_words: 0,
            credits: 0,
        });
    }
    refusal.filter(|_| quote.tiers.is_empty()).map_or(Ok(quote), Err)
}

fn unfollowed(settings: &PlanSettings, engine: &Description) -> Vec<String> {
    let Description { name, follows, .. } = engine;
    let reason = |has_formality: bool| match follows.formality && has_formality {
        true => format!("the {name} engine follows only the formality."),
        false => format!("the {name} engine cannot follow guidance."),
    };
    let guides = settings.style.iter().filter(|guide| !(guide.text.is_empty() && follows.formality));
    let guides =
        guides.map(|guide| format!("The style guide \"{}\": {}", guide.name, reason(guide.formality.is_some())));
    let asked = settings.asked.guidance.iter();
    let asked = asked.map(|text| format!("\"{text}\": {}", reason(settings.asked.formality.is_some())));
    guides.chain(asked).filter(|_| !follows.instructions).collect()
}

pub(super) fn engine<'a>(service: &'a Service, settings: &PlanSettings, tier: Quality) -> Result<&'a Description> {
    let name = settings.engine.as_deref().unwrap_or(service.settings().config.tiers.engine(tier));
    Ok(service.engines().get(name)?.description())
}

async fn models(service: &Service, engine: &str, measured: &Measured) -> Result<Vec<Vec<String>>> {
    let mut all = vec![Vec::new(); measured.languages.len()];
    for (models, language) in all.iter_mut().zip(&measured.languages).filter(|(_, language)| language.segments > 0) {
        let pair = Pair { from: language.source.clone(), to: language.target.clone() };
        *models = service.engines().models(engine, &pair).await.map_err(|error| explained(error.into(), measured))?;
    }
    Ok(all)
}

/// An unexpected pair is often a wrong guess at the source language.
fn explained(mut error: Error, measured: &Measured) -> Error {
    if error.code == ErrorCode::UnsupportedLanguage && measured.basis != Basis::Given {
        let found = super::describe::source_language(measured);
        error.message = format!("{} {found} If that is wrong, give the source language.", error.message);
    }
    error
}
