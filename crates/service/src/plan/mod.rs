//! The plan: what a translation will do and cost, measured on the real file.

mod describe;
mod measure;
mod price;
mod recurring;
mod remainder;
mod reuse;
mod settings;
mod style;
mod terms;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_engines::Quality;
use tolka_formats::{Basis, File};
use tolka_store::{Batch, Planned};
use tolka_text::Language;

pub(crate) use price::{tier_name, words_per_credit};
pub use recurring::SuggestedTerm;
pub(crate) use remainder::{is_resumable, remainder};
pub use settings::PlanArguments;
pub(crate) use settings::{MAX_GUIDANCE_CHARACTERS, PlanSettings};

use crate::documents::{Analysis, source_key};
use crate::service::blocking;
use crate::{Call, ErrorCode, Output, Result, SegmentSet, Service, Session, instruction};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    pub summary: String,
    pub source_language: Language,
    /// How the source language was found: given, declared, path, detected or assumed.
    #[schemars(with = "String")]
    pub source_language_basis: Basis,
    pub will_translate: Vec<String>,
    pub will_not_touch: Vec<String>,
    pub special_rules: Vec<String>,
    pub assumptions: Vec<String>,
    /// What the translation may upset in the file.
    pub warnings: Vec<String>,
    /// Whatever was asked and will not happen.
    pub not_included: Vec<String>,
    pub engines: Vec<TierPlan>,
    pub glossaries: Vec<MatchedGlossary>,
    /// Terms that recur and are in no glossary. An LLM keeps to one rendering of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggested_terms: Vec<SuggestedTerm>,
    pub languages: Vec<LanguagePlan>,
    pub totals: Totals,
    pub credits: Credits,
    pub outputs: Vec<Output>,
    pub preview: Vec<PreviewItem>,
}

/// What one quality would use and cost.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TierPlan {
    pub tier: Quality,
    pub engine: String,
    /// Where the text is translated.
    pub host: String,
    /// Whether the text leaves this machine.
    pub remote: bool,
    pub models: Vec<String>,
    /// Free, because they repeat an earlier segment or are in the memory.
    pub reused_words: u64,
    /// Those of `reused_words` that are in the memory.
    pub memory_words: u64,
    pub credits: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MatchedGlossary {
    pub name: String,
    pub language_pair: String,
    pub terms_matched: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct LanguagePlan {
    pub source: Language,
    pub target: Language,
    pub segments: u64,
    pub words: u64,
}

/// Summed over the target languages.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Totals {
    pub segments: u64,
    pub words: u64,
    /// Those of `words` that cost nothing, as repeats or from the memory, at the first quality of `engines`.
    pub reused_words: u64,
    /// The files that are translated: 1, or the members of an archive.
    pub files: u64,
    /// Entries of a bilingual file that keep the translation they have.
    pub already_translated: u64,
    /// By column, sheet or part of the file.
    pub words_by_part: BTreeMap<String, u64>,
}

/// `null` for a quality whose engine cannot translate these languages.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Credits {
    pub standard: Option<u64>,
    pub lite: Option<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PreviewItem {
    pub location: String,
    pub source_text: String,
}

impl Plan {
    /// What approving at this quality would do, or why that cannot be done.
    pub fn tier(&self, quality: Quality) -> Result<&TierPlan> {
        if self.totals.segments + self.totals.already_translated == 0 {
            let reasons = self.not_included.iter().map(|reason| format!("{reason} ")).collect::<String>();
            let message = format!("The selection holds no text. {reasons}Widen it and try again.");
            return Err(ErrorCode::NothingToTranslate.error(message));
        }
        self.engines.iter().find(|tier| tier.tier == quality).ok_or_else(|| {
            let name = tier_name(quality);
            let reason = self.not_included.iter().find_map(|line| line.strip_prefix(&format!("The {name} quality. ")));
            let message =
                format!("{} The other quality is available.", reason.unwrap_or("This quality is not on offer."));
            ErrorCode::UnsupportedLanguage.error(message)
        })
    }
}

impl TierPlan {
    pub(crate) fn remote_host(&self) -> Option<String> {
        self.remote.then(|| self.host.clone())
    }
}

/// A file to translate.
#[derive(Clone)]
pub(crate) struct Source {
    /// Its path if it has one, since that can tell the language.
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
}

impl Source {
    pub fn is_segment_set(&self) -> bool {
        SegmentSet::name_in(&self.name).is_some()
    }

    pub fn file(&self) -> File<'_> {
        File { name: &self.name, bytes: &self.bytes }
    }
}

impl AsRef<[u8]> for Source {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Service {
    pub(crate) async fn source(&self, batch: &Batch) -> Result<Source> {
        let prefix = serde_json::from_str::<PlanSettings>(&batch.settings)?.source_prefix(&batch.id);
        let bytes = Arc::new(self.blobs().get(&source_key(&prefix)).await?);
        self.make_room(bytes.len() as u64).await?;
        Ok(Source { name: batch.source_path.as_ref().unwrap_or(&batch.file_name).clone(), bytes })
    }
}

/// Changes the `earlier` settings as the caller asks, and measures the result on the file.
pub(crate) async fn make(
    Call { service, session: Session { caller, .. } }: &Call<'_>,
    source: Source,
    earlier: PlanSettings,
    arguments: PlanArguments,
    refinement: Option<String>,
) -> Result<Planned> {
    service.make_room(source.bytes.len() as u64).await?;
    let (shared, outlined) = (Service::clone(service), source.clone());
    let outline = move || measure::outline(&outlined, &shared.settings().config);
    let (input, reading, asker) = (source.clone(), Service::clone(service), caller.clone());
    let (mut settings, set) = blocking(move || {
        let set = input.is_segment_set().then(|| SegmentSet::read(&input.bytes)).transpose()?;
        let mut settings = earlier.updated(arguments, refinement, &outline, &reading, &asker)?;
        set.iter().try_for_each(|set| settings.confine_to(set))?;
        Ok((settings, set))
    })
    .await?;
    settings.style = style::load(service, caller, &settings).await?;
    let (shared, glossaries) = (Service::clone(service), terms::load(service, caller, &settings).await?);
    let (settings, mut measured) = blocking(move || {
        let (config, chunk_words) = (&shared.settings().config, price::chunk_words(&shared, &settings)?);
        let measured = measure::measure(&source, set, &settings, &glossaries, config, chunk_words)?;
        Ok((settings, measured))
    })
    .await?;
    let mut chunks = None;
    let mut analysis = Analysis {
        format: measured.format.to_owned(),
        source_language: measured.source_language.clone(),
        plan: None,
        suggested_instructions: Vec::new(),
    };
    if !measured.languages.is_empty() {
        let mut quote = price::quote(service, &settings, &measured).await?;
        chunks = Some(reuse::apply(service, caller, &settings, &mut measured, &mut quote).await?);
        analysis.plan = Some(describe::describe(&settings, measured, quote));
    } else {
        analysis.suggested_instructions = instruction::suggest(&measured.reports[0].outline, measured.format);
    }
    Ok(Planned { settings: serde_json::to_string(&settings)?, plan: serde_json::to_string(&analysis)?, chunks })
}
