//! The checks that every translation passes, wherever it came from.

mod codes;
mod wording;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Content, Language, Segment};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum IssueCode {
    CodeLost,
    CodeAdded,
    CodeMisnested,
    CodeReordered,
    Empty,
    CutOff,
    Runaway,
    Refusal,
    LeakedMask,
    InvalidCharacter,
    /// The engine gave no usable answer.
    NoTranslation,
    TermMissed,
    NumberChanged,
    TooLong,
    SameAsSource,
    CodesBunched,
}

impl IssueCode {
    /// An error would break the file or is no translation, and is never written. The rest need a human eye.
    pub fn is_error(self) -> bool {
        !matches!(
            self,
            Self::TermMissed | Self::NumberChanged | Self::TooLong | Self::SameAsSource | Self::CodesBunched
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    pub code: IssueCode,
    /// Says what is wrong well enough for a translator or a model to mend it.
    pub message: String,
}

impl Issue {
    pub fn new(code: IssueCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn is_error(&self) -> bool {
        self.code.is_error()
    }
}

/// The reasons why `target` must not be written.
pub fn errors(segment: &Segment, target: &Content) -> Vec<Issue> {
    let mut issues = Vec::new();
    codes::errors(segment, target, &mut issues);
    wording::errors(segment, target, &mut issues);
    issues
}

/// The errors or, if there are none, the warnings.
pub fn check(segment: &Segment, target: &Content, from: &Language, to: &Language) -> Vec<Issue> {
    let mut issues = errors(segment, target);
    if issues.is_empty() {
        issues.extend(codes::bunched(segment, target));
        wording::warnings(segment, target, from.base() == to.base(), &mut issues);
    }
    issues
}
