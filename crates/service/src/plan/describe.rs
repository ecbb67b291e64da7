//! Puts a measured and priced plan into words.

use std::collections::HashSet;

use tolka_engines::Quality;
use tolka_formats::{Basis, Report};

use super::measure::Measured;
use super::price::Quote;
use super::{Credits, LanguagePlan, Plan, PlanSettings, Totals};

/// More would crowd out the rest of the plan.
const KEPT_TERMS_SHOWN: usize = 50;

pub(super) fn describe(settings: &PlanSettings, measured: Measured, quote: Quote) -> Plan {
    let credits = |quality| quote.tiers.iter().find(|tier| tier.tier == quality).map(|tier| tier.credits);
    let remarks = |of: fn(&Report) -> &Vec<String>| distinct(measured.reports.iter().flat_map(of).cloned());
    let mut will_not_touch = skipped(&measured.reports);
    if measured.totals.already_translated > 0 {
        will_not_touch.push(format!("existing translations: {}", measured.totals.already_translated));
    }
    let glossaries =
        settings.glossaries.iter().filter(|name| measured.glossaries.iter().all(|used| used.name != **name));
    let glossaries = glossaries.map(|name| format!("There is no glossary named \"{name}\" for these languages."));
    let style_guide = settings.style_guide.iter().filter(|_| settings.style.is_empty());
    let style_guide = style_guide.map(|name| format!("There is no style guide named \"{name}\" for these languages."));
    let not_included = settings.asked.not_included.iter().cloned().chain(remarks(|report| &report.unmatched));
    let reused_words = quote.tiers.first().map_or(0, |tier| tier.reused_words);
    Plan {
        summary: summary(&measured),
        will_translate: measured.languages.iter().map(will_translate).collect(),
        will_not_touch,
        special_rules: special_rules(settings, &measured, &quote),
        assumptions: [source_language(&measured)]
            .into_iter()
            .chain(settings.asked.assumptions.iter().cloned())
            .chain(remarks(|report| &report.notes))
            .collect(),
        warnings: remarks(|report| &report.warnings),
        not_included: distinct(not_included.chain(glossaries).chain(style_guide).chain(quote.not_included)),
        credits: Credits { standard: credits(Quality::Standard), lite: credits(Quality::Lite) },
        engines: quote.tiers,
        glossaries: measured.glossaries,
        suggested_terms: measured.suggested_terms,
        source_language: measured.source_language,
        source_language_basis: measured.basis,
        languages: measured.languages,
        totals: Totals { reused_words, ..measured.totals },
        outputs: measured.outputs,
        preview: measured.preview,
    }
}

pub(super) fn source_language(measured: &Measured) -> String {
    let how = match measured.basis {
        Basis::Given => "as given",
        Basis::Declared => "as the file declares",
        Basis::Path => "going by the file's path",
        Basis::Detected => "as detected in the text",
        Basis::Assumed => "by default, since nothing shows the language",
    };
    format!("The source language is {}, {how}.", measured.source_language.name())
}

/// What the first language's walk passed over; the others pass over the same.
pub(super) fn skipped(reports: &[Report]) -> Vec<String> {
    let skipped = reports.iter().take(1).flat_map(|report| &report.skipped);
    skipped.map(|skipped| format!("{}: {}", skipped.what, skipped.count)).collect()
}

fn summary(measured: &Measured) -> String {
    let names: Vec<String> = measured.languages.iter().map(|language| language.target.name()).collect();
    if measured.totals.segments == 0 && measured.totals.already_translated > 0 {
        return format!("{} lacks nothing in {}, and stays as it is.", measured.file_name, names.join(", "));
    }
    format!(
        "Translate {} from {} into {}: {}.",
        measured.file_name,
        measured.source_language.name(),
        names.join(", "),
        size(measured.totals.words, measured.totals.segments)
    )
}

fn will_translate(language: &LanguagePlan) -> String {
    format!("{} into {}", size(language.words, language.segments), language.target.name())
}

fn size(words: u64, segments: u64) -> String {
    let ending = |count| if count == 1 { "" } else { "s" };
    format!("{words} word{} in {segments} segment{}", ending(words), ending(segments))
}

fn special_rules(settings: &PlanSettings, measured: &Measured, quote: &Quote) -> Vec<String> {
    let mut rules = settings.asked.select.describe();
    let keep = &settings.asked.keep;
    if !keep.is_empty() {
        let shown = keep.len().min(KEPT_TERMS_SHOWN);
        let more = if shown < keep.len() { format!(" and {} more", keep.len() - shown) } else { String::new() };
        rules.push(format!("Kept as they are: {}{more}.", keep[..shown].join(", ")));
    }
    if quote.is_guided {
        rules.extend(settings.style.first().map(|guide| format!("Follows the style guide \"{}\".", guide.name)));
        rules.extend(settings.asked.guidance.iter().map(|text| format!("Guidance: {text}")));
    }
    if measured.totals.reused_words > 0 {
        rules.push("Repeated segments are translated once, and their repeats are free.".to_owned());
    }
    if quote.tiers.iter().any(|tier| tier.memory_words > 0) {
        rules.push("Exact matches in the translation memory are reused, and free.".to_owned());
    }
    rules
}

fn distinct(sentences: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    sentences.filter(|sentence| seen.insert(sentence.clone())).collect()
}
