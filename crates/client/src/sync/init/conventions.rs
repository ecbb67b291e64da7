//! Where each ecosystem keeps its source strings and their translations.

use std::collections::{BTreeSet, HashMap, HashSet};

use tolka_formats::{File, Limits, Options, Side, extract, find_format};
use tolka_text::Language;

use super::Found;
use crate::sync::config::normal_path;
use crate::sync::paths::{LANGUAGE, splits};
use crate::sync::root::Root;

/// Formats that also hold settings and data, so that a language in the path is not proof enough.
const GENERAL: [&str; 4] = ["json", "yaml", "toml", "properties"];
const SPECIAL: [&str; 10] = ["arb", "ftl", "md", "mdx", "po", "resx", "strings", "stringsdict", "ts", "xliff"];
const BILINGUAL: [&str; 2] = ["po", "ts"];
/// Parts of the names of folders and files that hold an app's strings.
const TELLING: [&str; 8] = ["locale", "i18n", "l10n", "lang", "translation", "message", "strings", "label"];
const DOCUSAURUS: &str = "i18n/{lang}/docusaurus-plugin-content-docs/current";

pub(super) struct Finder<'a> {
    root: &'a Root,
    files: &'a BTreeSet<String>,
    source: &'a Language,
    options: Options,
    /// The languages that each pattern has files for, as they spell them.
    tags: HashMap<String, BTreeSet<String>>,
}

/// A path's folder with its slash, its name and its extension.
fn parts(path: &str) -> (&str, &str, &str) {
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
    let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    (folder, name, extension)
}

fn format_of(path: &str) -> &'static str {
    find_format(path).map_or("", |format| format.name)
}

/// Stricter than the standard, by which most short words are a language.
fn language(tag: &str) -> Option<Language> {
    Language::from_tag(tag)
        .filter(|_| tag.starts_with(|first: char| first.is_ascii_lowercase()))
        .filter(Language::is_listed)
}

impl<'a> Finder<'a> {
    pub(super) fn new(root: &'a Root, files: &'a BTreeSet<String>, source: &'a Language, limits: &Limits) -> Self {
        let mut tags = HashMap::<_, BTreeSet<_>>::new();
        for (pattern, tag) in files.iter().flat_map(|file| splits(file)).filter(|(_, tag)| language(tag).is_some()) {
            tags.entry(pattern).or_default().insert(tag.to_owned());
        }
        let options = Options { side: Side::AllSources, limits: limits.clone(), ..Options::default() };
        Self { root, files, source, options, tags }
    }

    pub(super) fn find(&self) -> Vec<Found> {
        let mut found = Vec::new();
        // The target patterns that have a source.
        let mut served = HashSet::new();
        let ways = [Self::template, Self::without_language, Self::in_source_language, Self::own_source];
        for way in ways {
            for (file, (pattern, rule)) in self.files.iter().filter_map(|file| Some((file, way(self, file)?))) {
                if !served.contains(&pattern) && self.has_text(file) {
                    served.insert(pattern);
                    found.push(rule);
                }
            }
        }
        if found.iter().all(|rule| !format_of(&rule.source).starts_with("md")) {
            found.extend(["md", "mdx"].into_iter().filter_map(|extension| self.manual(extension)));
        }
        found
    }

    fn has_text(&self, name: &str) -> bool {
        let Ok(Some(bytes)) = self.root.read(name, &self.options.limits) else { return false };
        // A catalogue offers nothing in its own language, and hardly one is written in Zulu.
        let other = Language::from_tag("zu").unwrap_or_else(Language::english);
        extract(File { name, bytes: &bytes }, &other, &self.options).is_ok_and(|found| !found.segments.is_empty())
    }

    fn languages(&self, pattern: &str) -> BTreeSet<String> {
        self.tags.get(pattern).cloned().unwrap_or_default()
    }

    fn rule(&self, source: &str, pattern: String) -> (String, Found) {
        let languages = self.languages(&pattern);
        (pattern.clone(), Found { source: source.to_owned(), target: Some(pattern), languages })
    }

    /// A gettext template, with its catalogues beside it, below it or, as Phoenix and Rails have it, one folder up.
    fn template(&self, file: &str) -> Option<(String, Found)> {
        let (folder, name, "pot") = parts(file) else { return None };
        let above = parts(folder.trim_end_matches('/')).0;
        let layouts = |folder| {
            ["{lang}/LC_MESSAGES/@.po", "{lang}/@.po", "@.{lang}.po", "@-{lang}.po", "@_{lang}.po", "{lang}.po"]
                .map(|layout| format!("{folder}{}", layout.replace('@', name)))
        };
        let used = layouts(folder).into_iter().chain(layouts(above)).find(|pattern| self.tags.contains_key(pattern));
        let [nested, .., flat] = layouts(folder);
        Some(self.rule(file, used.unwrap_or(if folder.ends_with("po/") { flat } else { nested })))
    }

    /// Android, Apple, .NET and Java keep the source in a file that names no language.
    fn without_language(&self, file: &str) -> Option<(String, Found)> {
        let (folder, name, extension) = parts(file);
        let is_translation = |separator: char| {
            let mut suffixes = name.match_indices(separator).map(|(at, _)| &name[at + 1..]);
            suffixes.any(|suffix| language(suffix).is_some())
        };
        let pattern = match format_of(file) {
            "xcstrings" => return Some((file.to_owned(), self.catalogue(file))),
            "xml" => format!("{}values-{LANGUAGE}/{name}.{extension}", folder.strip_suffix("values/")?),
            "strings" | "stringsdict" => {
                format!("{}{LANGUAGE}.lproj/{name}.{extension}", folder.strip_suffix("Base.lproj/")?)
            }
            "resx" if extension == "resx" && !is_translation('.') => format!("{folder}{name}.{LANGUAGE}.resx"),
            "properties" if !is_translation('_') => format!("{folder}{name}_{LANGUAGE}.properties"),
            "xliff" if !is_translation('.') => format!("{folder}{name}.{LANGUAGE}.{extension}"),
            _ => return None,
        };
        let is_sure = match format_of(file) {
            "properties" | "xliff" => self.is_likely(&pattern, 0),
            // Xcode prefers the development language's own folder.
            "strings" | "stringsdict" => !self.languages(&pattern).contains(self.source.tag()),
            _ => true,
        };
        is_sure.then(|| self.rule(file, pattern))
    }

    fn is_likely(&self, pattern: &str, known_languages: usize) -> bool {
        self.languages(pattern).len() > known_languages
            || TELLING.iter().any(|word| pattern.replace(LANGUAGE, "").to_lowercase().contains(word))
    }

    fn catalogue(&self, file: &str) -> Found {
        let bytes = self.root.read(file, &self.options.limits).ok().flatten().unwrap_or_default();
        let catalogue: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let strings = catalogue["strings"].as_object().into_iter().flat_map(|strings| strings.values());
        let languages = strings.filter_map(|string| string["localizations"].as_object()).flat_map(|all| all.keys());
        Found { source: file.to_owned(), target: None, languages: languages.cloned().collect() }
    }

    /// A file whose path names the source language. Its neighbours, also those to come, share its rule.
    fn in_source_language(&self, file: &str) -> Option<(String, Found)> {
        let (pattern, tag) =
            self.split(file).filter(|(_, tag)| language(tag).is_some_and(|own| own.matches(self.source)))?;
        let (format, (folder, name, extension)) = (format_of(file), parts(&pattern));
        let has_better = tag != self.source.tag() && self.languages(&pattern).contains(self.source.tag());
        if has_better || !(SPECIAL.contains(&format) || (GENERAL.contains(&format) && self.is_likely(&pattern, 1))) {
            return None;
        }
        let (source, target) = match folder.find(LANGUAGE).and_then(|at| Some(at + folder[at..].find('/')? + 1)) {
            Some(end) if format != "po" => {
                let has_subfolders = |file: &String| parts(file).0.len() > end && parts(file).2 == extension;
                let own = folder[..end].replace(LANGUAGE, tag);
                let below = self.files.range(own.clone()..).take_while(|file| file.starts_with(&own));
                match below.map(|file| file.replacen(&own, &folder[..end], 1)).any(|file| has_subfolders(&file)) {
                    true => {
                        (format!("{own}**/*.{extension}"), format!("{}{{dir}}/{{name}}.{extension}", &folder[..end]))
                    }
                    false => (format!("{own}*.{extension}"), format!("{folder}{{name}}.{extension}")),
                }
            }
            None if name.ends_with(".{lang}") && format != "po" => {
                (format!("{folder}*.{tag}.{extension}"), format!("{folder}{{name}}.{LANGUAGE}.{extension}"))
            }
            _ => return Some(self.rule(file, pattern)),
        };
        let languages = self.languages(&pattern);
        Some((pattern, Found { source, target: Some(target), languages }))
    }

    /// The part of a path that names its language: the one that most languages share, or else the longest.
    fn split<'f>(&self, file: &'f str) -> Option<(String, &'f str)> {
        let fit = |(pattern, tag): &(String, &str)| (self.languages(pattern).len(), tag.len());
        splits(file).filter(|(_, tag)| language(tag).is_some()).max_by_key(fit)
    }

    /// Django's and Qt's tools put the source texts straight into each language's file.
    fn own_source(&self, file: &str) -> Option<(String, Found)> {
        let (pattern, _) = self.split(file).filter(|_| BILINGUAL.contains(&format_of(file)))?;
        let languages = self.languages(&pattern);
        Some((pattern.clone(), Found { source: pattern, target: None, languages }))
    }

    /// A `docs` folder whose pages name no language.
    fn manual(&self, extension: &str) -> Option<Found> {
        let is_page = |file: &&String| file.starts_with("docs/") && parts(file).2 == extension;
        let pages: Vec<_> = self.files.iter().filter(is_page).map(|file| parts(&file["docs/".len()..])).collect();
        let is_docusaurus =
            ["js", "ts"].iter().any(|end| self.root.path.join(format!("docusaurus.config.{end}")).exists());
        let mut layouts = vec!["docs/{lang}/{dir}/{name}".to_owned(), "docs/{dir}/{name}.{lang}".to_owned()];
        layouts.extend(is_docusaurus.then(|| format!("{DOCUSAURUS}/{{dir}}/{{name}}")));
        let found = layouts.into_iter().map(|layout| {
            let target = format!("{layout}.{extension}");
            let of_page = |(folder, name, _): &(&str, &str, &str)| {
                self.languages(&normal_path(&target.replace("{dir}", folder).replace("{name}", name)))
            };
            let languages = pages.iter().flat_map(of_page).collect();
            Found { source: format!("docs/**/*.{extension}"), target: Some(target), languages }
        });
        found.max_by_key(|found| found.languages.len()).filter(|_| !pages.is_empty())
    }
}
