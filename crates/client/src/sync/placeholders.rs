//! Whether a translation that a file holds would break the program that shows it.

use std::collections::BTreeMap;

use tolka_formats::Entry;
use tolka_text::{Code, CodeKind};

/// What is wrong with `held` as a translation of `source`.
pub(super) fn fault(source: &Entry, held: &Entry) -> Option<String> {
    if held.is_invalid && !source.is_invalid {
        return Some("it is not a valid ICU message".to_owned());
    }
    if source.segments.is_empty() || held.segments.is_empty() {
        return None;
    }
    if let Some(category) = held.lacking_form {
        return Some(format!("it lacks the plural form \"{category}\""));
    }
    let (wanted, found) = (codes(source), codes(held));
    // A form may show the count though the source's form spells it out.
    let is_count = |name: &str| source.family.is_some() && name.to_lowercase().contains("count");
    let added =
        found.iter().find(|(name, code)| code.kind != CodeKind::Pair && !wanted.contains_key(*name) && !is_count(name));
    let lost = wanted.iter().find(|(name, code)| !code.optional && !found.contains_key(*name));
    match (lost, added) {
        (Some((_, lost)), _) if lost.kind == CodeKind::Pair => Some(format!("it lacks the tag {}", lost.label)),
        (Some((_, lost)), Some((_, added))) => Some(format!("it has {} in place of {}", added.label, lost.label)),
        (Some((_, lost)), None) => Some(format!("it lacks {}", lost.label)),
        (None, Some((_, added))) => Some(format!("{} is not in the source", added.label)),
        (None, None) => None,
    }
}

/// The variables and tags of all its segments, by a name that leaves out what a translator may change.
fn codes(entry: &Entry) -> BTreeMap<String, &Code> {
    let mut codes = BTreeMap::new();
    for segment in &entry.segments {
        let mut position = 0;
        for code in segment.codes.iter().filter(|code| code.kind == CodeKind::Pair || code.kind.is_grammatical()) {
            let Some(name) = name(&code.label, &mut position) else { continue };
            let known = codes.entry(name).or_insert(code);
            *known = if known.optional { code } else { known };
        }
    }
    codes
}

/// `position` counts the unnumbered printf arguments. Addresses and included messages have no name.
fn name(label: &str, position: &mut usize) -> Option<String> {
    let is_address = label.contains("://") || label.starts_with("www.") || (label.contains('@') && label.contains('.'));
    if label.starts_with("$t(") || (is_address && !label.starts_with(['<', '{', '%'])) {
        return None;
    }
    let is_flags = |flags: &str| flags.chars().all(|flag| flag.is_ascii_digit() || "$+-#.,'*hlzjtqL".contains(flag));
    let printf =
        label.strip_prefix('%').and_then(|rest| Some((rest.strip_suffix(is_conversion)?, rest.chars().last()?)));
    Some(match printf.filter(|(flags, _)| is_flags(flags)) {
        Some((flags, conversion)) => {
            let number = flags.split_once('$').and_then(|(number, _)| number.parse().ok()).unwrap_or_else(|| {
                *position += 1;
                *position
            });
            format!("%{number}${}", if "iu".contains(conversion) { 'd' } else { conversion })
        }
        None if label.starts_with('<') => label.split([' ', '>', '/']).next()?.to_lowercase(),
        None => label.split([',', ':']).next()?.trim_end_matches('}').split_whitespace().collect(),
    })
}

fn is_conversion(character: char) -> bool {
    character.is_ascii_alphabetic() || character == '@'
}
