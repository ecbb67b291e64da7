//! Xcode's string catalogues, which hold every language.

mod localization;
mod style;

use std::collections::BTreeSet;

use tolka_text::Language;
use tolka_text::message::Syntax;

use super::json;
use super::tree::{Entry, Value};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use localization::{Builder, is_begun, is_finished};
use style::{Json, Style};

const LOCALIZATIONS: &str = "localizations";

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let file = splice.text();
    let root = json::parse(file, pass.limits())?;
    let (Some(source_tag), Some(strings)) = (root.text_of("sourceLanguage"), root.get("strings")) else {
        return Err(splice.error(root.span.start, "a string catalogue needs \"sourceLanguage\" and \"strings\""));
    };
    pass.declare_source(source_tag);
    (pass.report.is_bilingual, pass.report.holds_all_languages) = (true, true);
    let (tag, style) = (target_tag(strings, source_tag, pass.target()), Style::of(strings, splice));
    let no_source = Entry::unnamed(0..0, Value::Other);
    list_group(pass, &[], strings, splice)?;
    for string in strings.members() {
        list(pass, string, &tag, splice)?;
        if pass.is_template() {
            pass.layout.begin(&[&string.key, LOCALIZATIONS, &tag], string.span.start);
            pass.layout.describe(|entry| entry.is_source_only = true);
        }
        let localizations = string.get(LOCALIZATIONS);
        let [source, held] = [source_tag, &tag].map(|tag| localizations?.get(tag));
        let held = held.filter(|_| !pass.ignores_targets());
        if string.get("shouldTranslate").is_some_and(|flag| file[flag.span.clone()].ends_with("false")) {
            pass.report.skip(super::comment::MARKED);
            continue;
        }
        if string.text_of("extractionState") == Some("stale") {
            pass.report.skip("stale strings");
            continue;
        }
        let is_finished = tag == source_tag || held.is_some_and(is_finished);
        pass.report.finished += usize::from(is_finished);
        let (source, held) = match (pass.reads_targets(), is_finished) {
            (true, true) => (held, None),
            (true, false) if pass.reads_entries() && held.is_some_and(is_begun) => {
                pass.layout.describe(|entry| entry.is_draft = true);
                (held, None)
            }
            (false, false) => (source, held),
            _ => continue,
        };
        let unit = Unit { note: string.text_of("comment"), syntax: Syntax::PRINTF, ..Unit::keyed(&string.key) };
        let kept_before = pass.kept.len();
        let mut builder = Builder { pass, file, is_translated: false };
        let localization = builder.localization(&unit, source.unwrap_or(&no_source), held)?;
        if builder.is_translated && pass.kept.len() == kept_before {
            match localizations {
                Some(localizations) => style.set(splice, localizations, 4, &tag, localization),
                None => style.set(splice, string, 3, LOCALIZATIONS, Json::map([(&tag, localization)])),
            }
        }
    }
    Ok(())
}

/// The catalogue's own name for the target, if it has one, or else Xcode's.
fn target_tag(strings: &Entry, source_tag: &str, target: &Language) -> String {
    let localizations = strings.members().iter().filter_map(|string| string.get(LOCALIZATIONS));
    let tags: BTreeSet<_> = localizations.flat_map(Entry::members).map(|localization| &*localization.key).collect();
    let serves = |tag: &&str| *tag != source_tag && Language::from_tag(tag).is_some_and(|known| known.matches(target));
    match tags.get(target.tag()).copied().or_else(|| tags.iter().copied().find(serves)) {
        Some(tag) => tag.to_owned(),
        None if matches!(target.tag(), "zh" | "zh-CN" | "zh-TW") => format!("zh-{}", target.likely_script()),
        None => target.tag().to_owned(),
    }
}

/// Only the target's localization is an entry. All around it is listed as groups without entries, which stay.
fn list(pass: &mut Pass, string: &Entry, tag: &str, splice: &Splice) -> Result<()> {
    list_group(pass, &[&string.key], string, splice)?;
    for field in string.members() {
        if field.key != LOCALIZATIONS {
            pass.layout.group(&[&string.key, &field.key], field.outer.clone(), field.span.end, ",");
            continue;
        }
        list_group(pass, &[&string.key, LOCALIZATIONS], field, splice)?;
        for localization in field.members() {
            let (path, span) = ([&string.key, LOCALIZATIONS, &localization.key], localization.outer.clone());
            if localization.key == tag {
                pass.layout.entry(&path, span);
            } else {
                pass.layout.group(&path, span, localization.span.end, ",");
            }
        }
    }
    Ok(())
}

fn list_group(pass: &mut Pass, path: &[&str], entry: &Entry, splice: &Splice) -> Result<()> {
    let Value::Map(map) = &entry.value else {
        return Err(splice.error(entry.span.start, format_args!("the value of \"{}\" must be an object", entry.key)));
    };
    pass.layout.group(path, entry.outer.clone(), map.body.unwrap_or(entry.span.end), map.separator);
    Ok(())
}
