//! Finds what the memory has for a plan, and lowers each quality's price by it.

use tolka_engines::Pair;
use tolka_store::{Caller, NewChunk};

use super::PlanSettings;
use super::measure::Measured;
use super::price::{self, Quote};
use crate::documents::Sources;
use crate::memory::{Reader, engine_recipe, uses_memory};
use crate::service::blocking;
use crate::waiting::is_waiting_engine;
use crate::{Result, Service};

/// Gives the chunks as they are stored.
pub(super) async fn apply(
    service: &Service,
    caller: &Caller,
    settings: &PlanSettings,
    measured: &mut Measured,
    quote: &mut Quote,
) -> Result<Vec<NewChunk>> {
    let mut stored = Vec::new();
    for (number, (language, chunks)) in measured.languages.iter().zip(std::mem::take(&mut measured.chunks)).enumerate()
    {
        let pair = Pair { from: language.source.clone(), to: language.target.clone() };
        let (guidance, mut readers) = (settings.guidance(&pair.to), Vec::new());
        for (tier, models) in quote.tiers.iter().zip(&quote.models).filter(|(tier, _)| uses_memory(&tier.engine)) {
            let (quality, engine) = (tier.tier, price::engine(service, settings, tier.tier)?);
            let recipe = engine_recipe(engine, &models[number], quality, &pair, &guidance);
            readers.push(Reader { quality, recipe, takes_sentences: !is_waiting_engine(&engine.name) });
        }
        let (mut chunks, words): (Vec<Sources>, Vec<u64>) = chunks.into_iter().unzip();
        let recipes: Vec<_> = readers.iter().map(|reader| (reader.quality, reader.recipe)).collect();
        chunks.iter_mut().for_each(|chunk| chunk.recipes.clone_from(&recipes));
        if settings.reuse != Some(false) {
            chunks = service.find_reuse(caller, (pair, &guidance.keep), readers, chunks).await?;
        }
        let (tag, mut tiers) = (language.target.to_string(), std::mem::take(&mut quote.tiers));
        let finish = move || {
            for (chunk, reuse) in chunks.iter().flat_map(|chunk| chunk.reuse.iter().map(move |reuse| (chunk, reuse))) {
                let saved = chunk.segments[reuse.index].words() as u64 - reuse.open_words();
                tiers.iter_mut().filter(|tier| reuse.serves(tier.tier)).for_each(|tier| tier.memory_words += saved);
            }
            let chunks = chunks.into_iter().zip(words).map(|(sources, words)| {
                Ok(NewChunk { language: tag.clone(), words, segments: serde_json::to_string(&sources)? })
            });
            Ok((tiers, chunks.collect::<Result<Vec<_>>>()?))
        };
        let (tiers, chunks) = blocking(finish).await?;
        quote.tiers = tiers;
        stored.extend(chunks);
    }
    for tier in &mut quote.tiers {
        tier.reused_words = measured.totals.reused_words + tier.memory_words;
        tier.credits = match price::words_per_credit(price::engine(service, settings, tier.tier)?, tier.tier) {
            0 => 0,
            rate => (measured.totals.words - tier.reused_words).div_ceil(rate),
        };
    }
    Ok(stored)
}
