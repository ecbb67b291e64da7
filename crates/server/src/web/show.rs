//! Numbers, times, states and languages as people read them. The templates call these.

use std::fmt::Display;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use tolka_service::catalogue::{self, LanguageEntry};
use tolka_service::{BatchView, SegmentSet};
use tolka_text::Language;

/// Offered without a click, before the rest.
const COMMON_LANGUAGES: [&str; 12] = ["ar", "de", "en", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "zh"];

/// Whether a choice is the one that a form or a query names.
pub(super) fn is_same(choice: impl Display, chosen: impl Display) -> bool {
    choice.to_string() == chosen.to_string()
}

/// A whole number with commas between its thousands.
pub(super) fn number(value: impl Display) -> String {
    let mut text = value.to_string();
    let digits = text.trim_start_matches('-').len();
    let end = text.len();
    (3..digits).step_by(3).for_each(|from_end| text.insert(end - from_end, ','));
    text
}

/// Such as "1 word" or "1,200 words".
pub(super) fn count(value: impl Display, noun: &str) -> String {
    let value = number(value);
    format!("{value} {noun}{}", if value == "1" { "" } else { "s" })
}

/// Rounded down, so that only a whole is 100%.
pub(super) fn percent(share: &f64) -> String {
    format!("{}%", (100.0 * share + 1e-9).floor())
}

pub(super) fn time(text: &str) -> String {
    text.parse::<Timestamp>().map_or_else(|_| text.to_owned(), |time| time.strftime("%-d %b %Y, %H:%M UTC").to_string())
}

pub(super) fn date(text: &str) -> String {
    let day = text.get(.."2026-05-31".len()).and_then(|day| day.parse::<Date>().ok());
    day.map_or_else(|| text.to_owned(), |day| day.strftime("%-d %b %Y").to_string())
}

pub(super) fn time_left(seconds: &u64) -> String {
    match seconds {
        ..60 => "less than a minute left".to_owned(),
        60..7200 => format!("about {} left", count((seconds + 30) / 60, "minute")),
        _ => format!("about {} left", count((seconds + 1800) / 3600, "hour")),
    }
}

/// The name that a state, a role or the like has on the wire.
pub(super) fn name(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

/// That name as words: `awaiting_approval` is "Awaiting approval".
pub(super) fn label(value: &impl Serialize) -> String {
    let mut words = name(value).replace(['_', '.'], " ");
    if let Some(first) = words.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    words
}

/// The strings of a job or a sync have no file of their own to download.
pub(super) fn has_file(batch: &BatchView) -> bool {
    SegmentSet::name_in(&batch.file_name).is_none()
}

/// A member by their address, and a key by the end of its id.
pub(super) fn actor(id: &str) -> String {
    match id.strip_prefix("key_").filter(|_| !id.contains('@')) {
        Some(key) => format!("API key …{}", key.get(key.len().saturating_sub(4)..).unwrap_or(key)),
        None if id == "local" => "Command line".to_owned(),
        None => id.to_owned(),
    }
}

pub(super) fn language(tag: &str) -> String {
    Language::from_tag(tag).map_or_else(|| tag.to_owned(), |language| language.name())
}

pub(super) fn language_list(tags: &[impl Display]) -> String {
    tags.iter().map(|tag| language(&tag.to_string())).collect::<Vec<_>>().join(", ")
}

/// The `dir` of a text in this language.
pub(super) fn direction(tag: &str) -> &'static str {
    Language::from_tag(tag).as_ref().map_or("auto", Language::direction)
}

/// By name.
pub(super) fn languages() -> &'static [LanguageEntry] {
    static LANGUAGES: LazyLock<Vec<LanguageEntry>> = LazyLock::new(|| {
        let mut languages = catalogue::languages();
        languages.sort_by(|one, other| one.name.cmp(&other.name));
        languages
    });
    &LANGUAGES
}

pub(super) struct Choice {
    pub tag: String,
    pub name: String,
    pub is_chosen: bool,
}

/// The languages to tick: first the common and the chosen ones, then the others.
pub(super) fn language_choices(chosen: &[impl Display]) -> (Vec<Choice>, Vec<Choice>) {
    let chosen: Vec<String> = chosen.iter().map(ToString::to_string).collect();
    let listed = languages().iter().map(|language| (language.tag, language.name.clone()));
    let unlisted = chosen.iter().filter(|tag| languages().iter().all(|language| language.tag != **tag));
    let all = listed.chain(unlisted.map(|tag| (tag.as_str(), language(tag))));
    all.map(|(tag, name)| Choice { tag: tag.to_owned(), name, is_chosen: chosen.iter().any(|other| other == tag) })
        .partition(|choice| choice.is_chosen || COMMON_LANGUAGES.contains(&choice.tag.as_str()))
}

pub(super) fn is_among(item: &str, items: &[impl AsRef<str>]) -> bool {
    items.iter().any(|other| other.as_ref() == item)
}
