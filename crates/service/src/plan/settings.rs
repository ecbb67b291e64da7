//! What was asked for: the arguments that callers pass, and the typed value that they and an instruction add up to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_formats::{Limits, Options, Select};
use tolka_text::Language;

use crate::{ErrorCode, Result};

const MAX_INSTRUCTION_CHARACTERS: usize = 10_000;
const MAX_KEPT_TERMS: usize = 10_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PlanArguments {
    /// What to do, in plain words: "Translate into German and French, and keep Acme unchanged".
    pub instruction: Option<String>,
    /// A tag or a name. Without it, Tolka finds the language and the plan says how.
    pub source_language: Option<String>,
    /// Tags or names, such as `de`, `pt-BR` or `French`.
    pub target_languages: Option<Vec<String>>,
    /// An engine for both qualities: `local`, `pseudo` (a free test that only accents the vowels) or a configured one.
    pub engine: Option<String>,
    /// Terms to leave as they are.
    pub keep: Option<Vec<String>>,
    /// Names of glossaries to apply.
    pub glossaries: Option<Vec<String>>,
    /// The name of a style guide to apply.
    pub style_guide: Option<String>,
    /// Guidance on tone or wording, for engines that can follow it.
    pub custom_instructions: Option<String>,
    /// `false` keeps the results out of the translation memory.
    pub remember: Option<bool>,
    /// The parts of the file to translate. Without it, all of its text.
    pub select: Option<Select>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PlanSettings {
    pub source_language: Option<Language>,
    pub target_languages: Vec<Language>,
    pub engine: Option<String>,
    pub keep: Vec<String>,
    pub glossaries: Vec<String>,
    pub style_guide: Option<String>,
    /// Guidance for the engine, in the user's words.
    pub custom_instructions: Vec<String>,
    pub remember: Option<bool>,
    pub select: Select,
    /// A sentence for each part of an instruction that could not be used.
    pub not_understood: Vec<String>,
}

impl PlanSettings {
    /// `follow` adjusts settings to a text in plain words. Explicit arguments come last, and so they win.
    pub fn updated(
        mut self,
        arguments: PlanArguments,
        refinement: Option<String>,
        follow: impl Fn(&str, &mut Self) -> Result<()>,
    ) -> Result<Self> {
        let [instruction, refinement] =
            [arguments.instruction, refinement].map(|text| text.filter(|text| !text.trim().is_empty()));
        let texts = [&instruction, &refinement, &arguments.custom_instructions];
        if texts.into_iter().flatten().any(|text| text.chars().count() > MAX_INSTRUCTION_CHARACTERS) {
            let message = format!("An instruction can have {MAX_INSTRUCTION_CHARACTERS} characters. Shorten it.");
            return Err(ErrorCode::TooLarge.error(message));
        }
        // An argument adds to what words in the same call asked for, and otherwise replaces what was there.
        let has_words = instruction.is_some() || refinement.is_some();
        let earlier_targets = self.target_languages.clone();
        if instruction.is_some() {
            // A new instruction says afresh what to translate, but not where the text may go or stay.
            let Self { source_language, engine, remember, .. } = self;
            self = Self { source_language, engine, remember, ..Self::default() };
        }
        for text in instruction.iter().chain(&refinement) {
            follow(text, &mut self)?;
        }
        if let Some(names) = arguments.target_languages.filter(|names| !names.is_empty()) {
            let targets = names.iter().map(|name| Ok(Language::parse(name)?)).collect::<Result<Vec<_>>>()?;
            let is_instructed = |language: &&Language| instruction.is_some() || !earlier_targets.contains(language);
            for overruled in self.target_languages.iter().filter(is_instructed).filter(|named| !targets.contains(named))
            {
                let name = overruled.name();
                self.not_understood.push(format!("{name} is in the instruction, but not among the target languages."));
            }
            self.target_languages = targets;
        } else if self.target_languages.is_empty() && instruction.is_some() {
            self.target_languages = earlier_targets;
        }
        if let Some(terms) = arguments.keep {
            let instructed = if has_words { self.keep } else { Vec::new() };
            let terms = terms.iter().map(|term| term.trim().to_owned()).filter(|term| !term.is_empty());
            self.keep = instructed.into_iter().chain(terms).collect();
        }
        if let Some(text) = arguments.custom_instructions {
            self.custom_instructions.retain(|_| has_words);
            self.custom_instructions.extend(Some(text).filter(|text| !text.trim().is_empty()));
        }
        match arguments.select {
            Some(select) if has_words => self.select.overlay(select),
            Some(select) => self.select = select,
            None => {}
        }
        let source_language = arguments.source_language.as_deref().map(Language::parse).transpose()?;
        self.source_language = source_language.or(self.source_language);
        self.engine = arguments.engine.or(self.engine);
        self.glossaries = arguments.glossaries.unwrap_or(self.glossaries);
        self.style_guide = arguments.style_guide.or(self.style_guide);
        self.remember = arguments.remember.or(self.remember);
        remove_repeats(&mut self.target_languages);
        remove_repeats(&mut self.keep);
        if self.keep.len() > MAX_KEPT_TERMS {
            return Err(ErrorCode::TooLarge.error(format!("A plan can keep {MAX_KEPT_TERMS} terms. Give fewer.")));
        }
        Ok(self)
    }

    /// Extracting and merging must use the same options.
    pub fn options(&self, limits: &Limits) -> Options {
        Options {
            source: self.source_language.clone(),
            select: self.select.clone(),
            limits: limits.clone(),
            ..Options::default()
        }
    }
}

fn remove_repeats<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
}
