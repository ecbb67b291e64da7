//! `tolka.toml`: the languages, the files, and how they are translated.

use serde::Deserialize;
use tolka_service::{Error, ErrorCode, PlanArguments, Result};
use tolka_text::Language;

pub(super) const CONFIG_FILE: &str = "tolka.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    source: Named,
    targets: Option<Vec<Named>>,
    engine: Option<String>,
    keep: Option<Vec<String>>,
    glossaries: Option<Vec<String>>,
    style_guide: Option<String>,
    #[serde(default)]
    files: Vec<Section>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    source: String,
    target: Option<String>,
    #[serde(default)]
    exclude: Vec<String>,
    targets: Option<Vec<Named>>,
    engine: Option<String>,
    keep: Option<Vec<String>>,
    glossaries: Option<Vec<String>>,
    style_guide: Option<String>,
}

/// A language, and how the file spells it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Named {
    pub(super) language: Language,
    pub(super) typed: String,
}

impl TryFrom<String> for Named {
    type Error = tolka_text::UnknownLanguage;

    fn try_from(typed: String) -> std::result::Result<Self, Self::Error> {
        Ok(Self { language: Language::parse(&typed)?, typed })
    }
}

pub(super) struct Config {
    pub(super) source: Language,
    pub(super) rules: Vec<Rule>,
}

/// One `[[files]]`, with what it takes over from the top of the file.
pub(super) struct Rule {
    pub(super) source: String,
    /// `None` if the source also holds the translations.
    pub(super) target: Option<String>,
    pub(super) exclude: Vec<String>,
    pub(super) languages: Vec<Named>,
    pub(super) plan: PlanArguments,
}

impl Config {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let document: Document = toml::from_str(text).map_err(|error| {
            let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
            let line = before.matches('\n').count() + 1;
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            let cause = error.message().trim_end_matches(['.', '\n']);
            let message = format!("{CONFIG_FILE}, line {line}, column {column}: {cause}. Correct it and try again.");
            Error { line: Some(line), column: Some(column), ..ErrorCode::InvalidFile.error(message) }
        })?;
        if document.files.is_empty() {
            return Err(invalid("it names no files. Add a [[files]] section with a source and a target"));
        }
        let rules = document.files.iter().map(|section| document.rule(section)).collect::<Result<_>>()?;
        Ok(Self { source: document.source.language, rules })
    }
}

impl Document {
    fn rule(&self, section: &Section) -> Result<Rule> {
        let (source, mut languages) = (normal_path(&section.source), Vec::<Named>::new());
        for named in section.targets.as_ref().or(self.targets.as_ref()).into_iter().flatten() {
            if named.language != self.source.language && languages.iter().all(|known| known.language != named.language)
            {
                languages.push(named.clone());
            }
        }
        if languages.is_empty() {
            return Err(invalid(format!(
                "{source} has no target language. Name some, as in targets = [\"de\", \"fr\"]"
            )));
        }
        let both =
            |all: &Option<Vec<String>>, own: &Option<Vec<String>>| all.iter().chain(own).flatten().cloned().collect();
        let plan = PlanArguments {
            engine: section.engine.clone().or_else(|| self.engine.clone()),
            keep: Some(both(&self.keep, &section.keep)),
            glossaries: Some(both(&self.glossaries, &section.glossaries)),
            style_guide: section.style_guide.clone().or_else(|| self.style_guide.clone()),
            ..PlanArguments::default()
        };
        let exclude = section.exclude.iter().map(|path| normal_path(path)).collect();
        Ok(Rule { source, target: section.target.as_deref().map(normal_path), exclude, languages, plan })
    }
}

/// With slashes, and without empty or `.` parts.
pub(super) fn normal_path(path: &str) -> String {
    let names = path.trim().split(['/', '\\']).filter(|name| !["", "."].contains(name));
    [if path.trim().starts_with(['/', '\\']) { "/" } else { "" }, &names.collect::<Vec<_>>().join("/")].concat()
}

pub(super) fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidFile.error(format!("{CONFIG_FILE}: {cause}."))
}
