//! Finds a repository's resource files, and writes a `tolka.toml` for them.

mod conventions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ignore::WalkBuilder;
use serde::Serialize;
use tolka_formats::{Limits, find_format};
use tolka_service::disk::write_all;
use tolka_service::{ErrorCode, Result};
use tolka_text::Language;

use super::config::CONFIG_FILE;
use super::paths::spellings;
use super::record::quoted;
use super::root::Root;
use conventions::Finder;

/// Other people's files and generated ones, which a repository without a `.gitignore` does not mark.
const FOREIGN_FOLDERS: [&str; 15] = [
    "node_modules",
    "vendor",
    "third_party",
    "Pods",
    "Carthage",
    "site-packages",
    "build",
    "dist",
    "target",
    "bin",
    "obj",
    "fixtures",
    "testdata",
    "test",
    "tests",
];

#[derive(Serialize)]
pub struct Proposal {
    pub source: Language,
    pub targets: BTreeSet<String>,
    pub files: Vec<Found>,
}

#[derive(Serialize)]
pub struct Found {
    pub source: String,
    pub target: Option<String>,
    /// The languages that it already has.
    pub languages: BTreeSet<String>,
}

/// Without `targets`, each file keeps the languages that it has.
pub fn init(
    folder: &Path,
    source: Language,
    targets: &[Language],
    overwrite: bool,
    limits: &Limits,
) -> Result<Proposal> {
    let root = Root::new(folder)?;
    let path = root.confine(CONFIG_FILE)?;
    if path.exists() && !overwrite {
        let message = format!("{CONFIG_FILE} already exists. Edit it, or add --force to write it afresh.");
        return Err(ErrorCode::PathNotAllowed.error(message));
    }
    let is_own =
        |entry: &ignore::DirEntry| entry.depth() == 0 || !FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name);
    let walk = WalkBuilder::new(&root.path).require_git(false).filter_entry(is_own).build().flatten();
    let files = walk.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let files: BTreeSet<_> =
        files.filter_map(|entry| root.relative(entry.path())).filter(|file| find_format(file).is_ok()).collect();
    let mut rules = BTreeMap::<_, BTreeSet<_>>::new();
    for Found { source: pattern, target, languages } in Finder::new(&root, &files, &source, limits).find() {
        let spelled_in = target.as_ref().unwrap_or(&pattern).clone();
        let named = languages.into_iter().filter_map(|tag| {
            let language = Language::from_tag(&tag).filter(|language| !language.matches(&source))?;
            Some(if spellings(&spelled_in, &language).contains(&tag) { language.to_string() } else { tag })
        });
        rules.entry((pattern, target)).or_default().extend(named);
    }
    if rules.is_empty() {
        return Err(ErrorCode::NothingToTranslate.error(format!(
            "No resource files in {} were found. Give their language with --from, or write {CONFIG_FILE} by hand.",
            source.name()
        )));
    }
    let files: Vec<_> =
        rules.into_iter().map(|((source, target), languages)| Found { source, target, languages }).collect();
    let found = files.iter().flat_map(|found| found.languages.iter().cloned()).filter(|_| targets.is_empty());
    let proposal = Proposal { source, targets: targets.iter().map(Language::to_string).chain(found).collect(), files };
    write_all(&[(path, proposal.spell(targets.is_empty()).as_bytes())], overwrite)?;
    Ok(proposal)
}

impl Proposal {
    fn spell(&self, keeps_languages: bool) -> String {
        let list = |tags: &BTreeSet<String>| tags.iter().map(|tag| quoted(tag)).collect::<Vec<_>>().join(", ");
        let mut text = format!(
            "# For `tolka sync` and `tolka check`. Optional, here and for each file: engine, keep, glossaries, style_guide.\n\
             source = {}\ntargets = [{}]\n",
            quoted(self.source.tag()),
            list(&self.targets)
        );
        for Found { source, target, languages } in &self.files {
            text.push_str(&format!("\n[[files]]\nsource = {}\n", quoted(source)));
            text.extend(target.iter().map(|target| format!("target = {}\n", quoted(target))));
            if keeps_languages && !languages.is_empty() && *languages != self.targets {
                text.push_str(&format!("targets = [{}]\n", list(languages)));
            }
        }
        text
    }
}
