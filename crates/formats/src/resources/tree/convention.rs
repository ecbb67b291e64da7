//! Maps that are one message, whose other members describe it.

use tolka_text::PluralCategory;

use super::Entry;

/// What go-i18n and Hugo allow beside a message's forms.
const GO_FIELDS: [&str; 5] = ["id", "description", "hash", "leftdelim", "rightdelim"];

pub(super) enum Message<'t, 'a> {
    /// One member holds the text, as in Chrome's and FormatJS's files and the lists of go-i18n 1.
    Member(&'t Entry<'a>),
    /// The members that are named after plural categories hold it.
    Forms,
}

/// Whether every entry is a `message` with its fields. An ordinary map may have one too, beside a title or among other entries.
pub(super) fn is_chrome(root: &Entry) -> bool {
    let is_field = |member: &Entry| matches!(&*member.key, "message" | "description" | "placeholders");
    let has_message = |entry: &Entry| entry.text_of("message").is_some();
    let is_typical = |entry: &Entry| !entry.members().is_empty() && entry.members().iter().all(is_field);
    let mut entries = root.members().iter().filter(|entry| !is_metadata(&entry.key));
    entries.clone().all(|entry| has_message(entry) || is_typical(entry))
        && entries.any(|entry| has_message(entry) && is_typical(entry))
}

pub(super) fn message<'t, 'a>(entry: &'t Entry<'a>, is_chrome: bool) -> Option<Message<'t, 'a>> {
    entry.members().first()?;
    let member = (entry.get("message").filter(|_| is_chrome))
        .or_else(|| entry.get("defaultMessage").filter(|member| member.text().is_some() && is_formatjs(entry)))
        .or_else(|| listed_id(entry).and_then(|_| entry.get("translation")));
    member.map(Message::Member).or_else(|| has_only_forms(entry.members()).then_some(Message::Forms))
}

/// The key of a message that is an item of a list.
pub(super) fn listed_id<'t>(item: &'t Entry) -> Option<&'t str> {
    let has_text = item.get("translation").is_some() || item.get("defaultMessage").is_some();
    item.text_of("id").filter(|_| item.key.is_empty() && has_text)
}

fn is_formatjs(entry: &Entry) -> bool {
    let fields = ["id", "defaultMessage", "description", "file", "start", "end", "line", "col"];
    entry.members().iter().all(|member| fields.contains(&&*member.key))
}

pub(super) fn has_only_forms(members: &[Entry]) -> bool {
    let fits = |member: &Entry| {
        // `"description": "Description"` is a label like any other.
        let is_field = |text: &str| {
            GO_FIELDS.iter().any(|field| field.eq_ignore_ascii_case(&member.key) && !field.eq_ignore_ascii_case(text))
        };
        member.text().is_some_and(|text| PluralCategory::from_name(&member.key).is_some() || is_field(text))
    };
    members.iter().all(fits) && members.iter().any(|member| member.key == "other")
}

pub(super) fn is_metadata(key: &str) -> bool {
    key.starts_with('@') || matches!(key, "$schema" | "$comment" | "_comment" | "//")
}
