//! Which strings and languages a job takes.

use std::collections::HashSet;

use tolka_formats::Outline;
use tolka_store::projects::{Project, Slot, StringState};
use tolka_text::Language;

use super::documents::TranslationDocument;
use super::target_of;
use crate::{Error, ErrorCode, PlanArguments, Result, instruction};

/// Counts are of a string in one language.
#[derive(Default)]
pub(super) struct Choice {
    pub slots: Vec<Slot>,
    /// Also take what is translated.
    retranslate: bool,
    seen: HashSet<(String, String)>,
    translated: u64,
    busy: u64,
}

impl Choice {
    pub fn new(retranslate: bool) -> Self {
        Self { retranslate, ..Self::default() }
    }

    /// A string that was asked for by its id is translated anew, unless that would replace a person's work.
    pub fn offer(&mut self, slots: Vec<Slot>, is_named: bool) -> Result<()> {
        for slot in slots {
            if !self.seen.insert((slot.string_id.clone(), slot.language.clone())) {
                continue;
            }
            match &slot.open_job {
                Some(job) if is_named => {
                    return Err(ErrorCode::InvalidState.error(format!(
                        "The string {} is in the open job {job} for {}. Remove it there, or leave it out.",
                        slot.string_id, slot.language
                    )));
                }
                Some(_) => self.busy += 1,
                None if slot.translation.as_ref().is_some_and(|translation| translation.in_file) => {
                    self.translated += 1
                }
                None if self.retranslate
                    || matches!(slot.state(), StringState::Pending | StringState::Stale)
                    || (is_named && !TranslationDocument::is_by_person(&slot)?) =>
                {
                    self.slots.push(slot);
                }
                None => self.translated += 1,
            }
        }
        Ok(())
    }

    pub fn notes(&self) -> Vec<String> {
        let reasons = [(self.translated, "already translated"), (self.busy, "in another open job")];
        let reasons = reasons.into_iter().filter(|(count, _)| *count > 0);
        reasons.map(|(count, reason)| format!("Left out as {reason}: {count}, counted for each language.")).collect()
    }

    /// Why there is no job to make.
    pub fn refusal(&self) -> Error {
        match self {
            Self { busy: 1.., .. } => ErrorCode::InvalidState
                .error("The strings that need translating are in another open job. Finish or cancel that one first."),
            Self { translated: 1.., .. } => ErrorCode::NothingToTranslate.error(
                "These strings are translated. `retranslate` replaces translations, except those that the file holds.",
            ),
            _ => {
                ErrorCode::NothingToTranslate.error("No string was chosen. Add a file, or check the tags and `select`.")
            }
        }
    }
}

/// The languages that the arguments or else the instruction name. By default, all of the project's.
pub(super) fn languages(project: &Project, plan: &PlanArguments) -> Result<Vec<String>> {
    let source = plan.source_language.as_deref().map(Language::parse).transpose()?;
    if source.is_some_and(|source| source.tag() != project.source_language) {
        let message = format!("This project is written in {}. Leave out `source_language`.", project.source_language);
        return Err(ErrorCode::InvalidArgument.error(message));
    }
    let mut names = plan.target_languages.clone().unwrap_or_default();
    if let Some(text) = plan.instruction.as_deref().filter(|_| names.is_empty()) {
        names.extend(instruction::compile(text, &Outline::default()).targets.into_iter().map(String::from));
    }
    let named = names.iter().map(|name| target_of(project, name)).collect::<Result<Vec<_>>>()?;
    Ok(project.target_languages.iter().filter(|tag| named.is_empty() || named.contains(tag)).cloned().collect())
}
