//! Chooses the style guides for a plan. The plan keeps a copy, so that an edit cannot change what was approved.

use tolka_engines::Guidance;
use tolka_store::Caller;
use tolka_text::Language;

use super::PlanSettings;
use super::terms::serves;
use crate::operations::glossaries::DEFAULT_NAME;
use crate::operations::text::StyleGuide;
use crate::{Result, Service};

/// Those of the named guide, or else of the default one, that serve a target language.
pub(super) async fn load(service: &Service, caller: &Caller, settings: &PlanSettings) -> Result<Vec<StyleGuide>> {
    let name = settings.style_guide.as_deref().unwrap_or(DEFAULT_NAME).trim();
    let guides = service.store().await?.style_guides(caller, Some(name)).await?.into_iter().map(StyleGuide::read);
    let mut guides = guides.collect::<Result<Vec<_>>>()?;
    guides.retain(|guide| settings.asked.targets.iter().any(|target| applies(guide, target)));
    Ok(guides)
}

fn applies(guide: &StyleGuide, target: &Language) -> bool {
    guide.language.as_ref().is_none_or(|language| serves(language, target))
}

impl PlanSettings {
    /// What holds for every chunk of a language. It goes from the general to the particular, which has the last word.
    pub fn guidance(&self, target: &Language) -> Guidance {
        let mut guides: Vec<_> = self.style.iter().filter(|guide| applies(guide, target)).collect();
        guides.sort_by_key(|guide| (guide.language.is_some(), guide.language.as_ref() == Some(target)));
        let texts = guides.iter().map(|guide| &guide.text).filter(|text| !text.is_empty());
        Guidance {
            keep: self.asked.keep.clone(),
            instructions: texts.chain(&self.asked.guidance).cloned().collect(),
            formality: self.asked.formality.or(guides.iter().rev().find_map(|guide| guide.formality)),
            ..Guidance::default()
        }
    }
}
