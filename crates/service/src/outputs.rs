//! The files that a batch makes, and where each is written.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf, is_separator};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_text::Language;

use crate::{ErrorCode, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    pub file_name: String,
    pub languages: Vec<Language>,
}

/// Works out the paths for one source file.
pub struct Placement<'a> {
    /// The source's path, or only its name if it never was on this disk.
    pub source: &'a Path,
    pub source_language: &'a Language,
    /// A file, which may hold `{lang}`, or a folder. `None` is the usual place beside the source.
    pub requested: Option<&'a str>,
}

impl Placement<'_> {
    /// One path for each output. `is_folder` says whether a requested path is an existing folder.
    pub fn paths(&self, outputs: &[Output], is_folder: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let path = |output: &Output| {
            let Some(requested) = self.requested else { return self.usual_path(&output.languages) };
            let path = with_languages(requested, &output.languages);
            if requested.ends_with(is_separator) || is_folder(&path) {
                path.join(self.distinct_part(&output.languages))
            } else {
                path
            }
        };
        let paths: Vec<PathBuf> = outputs.iter().map(path).collect();
        if paths.iter().collect::<HashSet<_>>().len() < paths.len() {
            let message = "Each language gets its own file. Put {lang} in the output path, or give a folder.";
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        Ok(paths)
    }

    pub(crate) fn output(&self, languages: Vec<Language>) -> Output {
        let file_name = self.usual_path(&languages).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Output { file_name, languages }
    }

    fn usual_path(&self, languages: &[Language]) -> PathBuf {
        if let [language] = languages {
            return tolka_formats::output_path(self.source, self.source_language, language);
        }
        let extension = self.source.extension().unwrap_or_default().to_string_lossy();
        self.source.with_extension(format!("{}.{extension}", joined(languages)))
    }

    /// The usual path from where it parts from the source's: `guide.de.md`, or `de.lproj/Main.strings`.
    pub(crate) fn distinct_part(&self, languages: &[Language]) -> PathBuf {
        let usual = self.usual_path(languages);
        let shared = usual.iter().zip(self.source).take_while(|(ours, theirs)| ours == theirs).count();
        usual.iter().skip(shared).collect()
    }
}

/// The end of a path that can tell its language, as `locales/en/app.json` does. The rest need not leave the machine.
pub fn telling_part(path: &Path) -> String {
    let names: Vec<_> = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let names: Vec<_> = names.iter().map(|name| name.as_os_str().to_string_lossy()).collect();
    let may_tell =
        |name: &str| name.ends_with(".lproj") || name.starts_with("values") || Language::from_tag(name).is_some();
    let file = names.len().saturating_sub(1);
    let folder = (file.saturating_sub(3)..file).find(|&folder| may_tell(&names[folder]));
    names[folder.map_or(file, |folder| folder.saturating_sub(1))..].join("/")
}

/// Fills in `{lang}`, in Android's spelling where it names a resource folder.
pub fn with_languages(path: &str, languages: &[Language]) -> PathBuf {
    let android = languages.first().map(Language::android_qualifier).unwrap_or_default();
    path.replace("values-{lang}", &format!("values-{android}")).replace("{lang}", &joined(languages)).into()
}

fn joined(languages: &[Language]) -> String {
    languages.iter().map(Language::tag).collect::<Vec<_>>().join("+")
}
