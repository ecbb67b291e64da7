//! Chooses which of a file's texts are translated.

use globset::{Glob, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::unit::Unit;
use crate::{Error, Result};

/// What to translate. With nothing set, it is everything that the format holds for translation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Select {
    /// Keys, by glob, such as `checkout.*`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
}

/// What a file offers to choose from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {}

/// A selection ready to apply, which remembers what it matched.
pub(crate) struct Selector {
    keys: Vec<(GlobMatcher, bool)>,
}

impl Selector {
    pub(crate) fn new(select: &Select) -> Result<Self> {
        let compile = |key: &String| Glob::new(key).map(|glob| (glob.compile_matcher(), false));
        let keys = select.keys.iter().map(compile).collect::<std::result::Result<_, _>>();
        Ok(Self { keys: keys.map_err(|error| Error::InvalidArgument(format!("select.keys: {error}")))? })
    }

    pub(crate) fn admits(&mut self, unit: &Unit, _text: &str) -> bool {
        let mut admits = self.keys.is_empty();
        for (_, has_matched) in self.keys.iter_mut().filter(|(glob, _)| unit.key.is_some_and(|key| glob.is_match(key)))
        {
            (*has_matched, admits) = (true, true);
        }
        admits
    }

    /// Adds what matched nothing, and the outline, to the report.
    pub(crate) fn finish(self, report: &mut crate::Report) {
        let unmatched = self.keys.iter().filter(|(_, has_matched)| !has_matched);
        report.unmatched.extend(unmatched.map(|(glob, _)| format!("No key matches \"{}\".", glob.glob())));
    }
}
