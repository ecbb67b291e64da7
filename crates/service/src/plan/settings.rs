//! What was asked for: the arguments that callers pass, and the typed value that they and an instruction add up to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_formats::{Options, Outline, Select};
use tolka_text::Language;

use crate::instruction::{self, Compiled, Reader};
use crate::operations::text::StyleGuide;
use crate::{Caller, Config, ErrorCode, Result, SegmentSet, Service};

pub(crate) const MAX_GUIDANCE_CHARACTERS: usize = 10_000;
const MAX_KEPT_TERMS: usize = 10_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlanArguments {
    /// What to do, in plain words: "Translate into German and French, and keep Acme unchanged".
    pub instruction: Option<String>,
    /// A tag or a name. Without it, Tolka finds the language and the plan says how.
    pub source_language: Option<String>,
    /// Tags or names, such as `de`, `pt-BR` or `French`.
    pub target_languages: Option<Vec<String>>,
    /// `local`, a configured one, `agent` (you translate, free), `human` or `pseudo` (a free test).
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
    /// `false` ignores the memory.
    pub reuse: Option<bool>,
    /// The parts of the file to translate. Without it, all of its text.
    pub select: Option<Select>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PlanSettings {
    /// The part that plain words can express, whether it came from them or from arguments.
    pub asked: Compiled,
    pub engine: Option<String>,
    pub glossaries: Vec<String>,
    pub style_guide: Option<String>,
    /// The style guides as they were when the plan was made.
    pub style: Vec<StyleGuide>,
    pub remember: Option<bool>,
    pub reuse: Option<bool>,
    /// A job's strings can change, so each set of them has a folder of its own among the batch's blobs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_folder: Option<String>,
}

impl PlanSettings {
    /// `outline` walks the file, so it is called only if there are words to read. A model may read them, so this blocks.
    pub fn updated(
        mut self,
        arguments: PlanArguments,
        refinement: Option<String>,
        outline: impl FnOnce() -> Result<Outline>,
        service: &Service,
        caller: &Caller,
    ) -> Result<Self> {
        arguments.check_sizes()?;
        let [instruction, refinement] =
            [&arguments.instruction, &refinement].map(|text| text.as_deref().filter(|text| !text.trim().is_empty()));
        let has_words = instruction.or(refinement).is_some();
        let outline = if has_words { outline()? } else { Outline::default() };
        let given = arguments.target_languages.iter().flatten().map(|name| Ok(Language::parse(name)?));
        let given = given.collect::<Result<Vec<_>>>()?;
        // The words are read knowing the targets, which "into column H" and "not French" refer to.
        if !given.is_empty() {
            self.asked.targets = given.clone();
        }
        let reader = Reader::new(service, caller, arguments.engine.as_deref().or(self.engine.as_deref()));
        if let Some(text) = instruction {
            let is_afresh = given.is_empty() && !instruction::compile(text, &outline).targets.is_empty();
            let targets = if is_afresh { Vec::new() } else { self.asked.targets };
            // A new instruction says afresh what to translate, but not where the text may go or stay.
            let asked = Compiled { source: self.asked.source, targets, ..Compiled::default() };
            let asked = reader.read(asked, text, &outline, given.is_empty());
            let Self { engine, remember, reuse, set_folder, .. } = self;
            self = Self { asked, engine, remember, reuse, set_folder, ..Self::default() };
        }
        if let Some(text) = refinement {
            self.asked = reader.read(self.asked, text, &outline, false);
        }
        if !given.is_empty() {
            confine_targets(&mut self.asked, given);
        }
        self.overruled_by(arguments, has_words)
    }

    /// An argument adds to what words in the same call asked for. Without such words, it replaces what was there.
    fn overruled_by(mut self, arguments: PlanArguments, has_words: bool) -> Result<Self> {
        let asked = &mut self.asked;
        for (list, given) in [
            (&mut asked.keep, arguments.keep),
            (&mut asked.guidance, arguments.custom_instructions.map(|text| vec![text])),
        ] {
            list.retain(|_| has_words || given.is_none());
            list.extend(given.iter().flatten().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()));
            remove_repeats(list);
        }
        match arguments.select {
            Some(select) if has_words => asked.select.overlay(select),
            Some(select) => asked.select = select,
            None => {}
        }
        asked.source = arguments.source_language.as_deref().map(Language::parse).transpose()?.or(asked.source.take());
        remove_repeats(&mut asked.targets);
        self.engine = arguments.engine.or(self.engine);
        self.glossaries = arguments.glossaries.unwrap_or(self.glossaries);
        self.style_guide = arguments.style_guide.or(self.style_guide);
        self.remember = arguments.remember.or(self.remember);
        self.reuse = arguments.reuse.or(self.reuse);
        Ok(self)
    }

    /// A set's maker has chosen its segments and their languages.
    pub(super) fn confine_to(&mut self, set: &SegmentSet) -> Result<()> {
        let (asked, languages) = (&mut self.asked, set.targets()?);
        if asked.targets.is_empty() {
            asked.targets = languages;
        } else {
            confine_targets(asked, languages);
        }
        if !std::mem::take(&mut asked.select).is_empty() {
            asked.not_included.push("The selection, because these segments were chosen one by one.".to_owned());
        }
        asked.source = Some(set.source_language.clone());
        Ok(())
    }

    /// What the key of the source's blob starts with.
    pub fn source_prefix(&self, batch_id: &str) -> String {
        self.set_folder.as_ref().map_or_else(|| batch_id.to_owned(), |folder| format!("{batch_id}/{folder}"))
    }

    /// Whether what is made under this engine enters the memory.
    pub fn remembers(&self, engine: &str) -> bool {
        self.remember != Some(false) && crate::memory::uses_memory(engine)
    }

    /// Extracting and merging must use the same options.
    pub fn options(&self, config: &Config) -> Options {
        let Compiled { source, select, .. } = &self.asked;
        Options { source: source.clone(), select: select.clone(), ..config.format_options() }
    }
}

impl PlanArguments {
    fn check_sizes(&self) -> Result<()> {
        if self.custom_instructions.as_ref().is_some_and(|text| text.chars().count() > MAX_GUIDANCE_CHARACTERS) {
            let message = format!("`custom_instructions` can have {MAX_GUIDANCE_CHARACTERS} characters. Shorten it.");
            return Err(ErrorCode::TooLarge.error(message));
        }
        if self.keep.as_ref().is_some_and(|terms| terms.len() > MAX_KEPT_TERMS) {
            return Err(ErrorCode::TooLarge.error(format!("A plan can keep {MAX_KEPT_TERMS} terms. Give fewer.")));
        }
        Ok(())
    }
}

/// Words can narrow the given targets, but neither add to them nor leave none.
fn confine_targets(asked: &mut Compiled, given: Vec<Language>) {
    for added in asked.targets.extract_if(.., |target| !given.contains(target)) {
        asked.not_included.push(format!("{} is in the instruction, but not among the target languages.", added.name()));
    }
    if asked.targets.is_empty() {
        asked.not_included.push("The instruction leaves out every target language, so all are kept.".to_owned());
        asked.targets = given;
    }
}

fn remove_repeats<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
}
