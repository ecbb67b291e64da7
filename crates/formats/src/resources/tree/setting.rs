//! Strings that a program reads rather than shows: language markers, symbols, patterns and paths.

use tolka_text::{ByteSet, Language, is_letter};

use super::{Entry, Quote, Scalar};
use crate::pass::Pass;
use crate::splice::Splice;

pub(super) const PATTERNS: &str = "date and number patterns";

const LANGUAGE_KEYS: [&str; 7] =
    ["lang", "language", "locale", "languageCode", "language_code", "culture", "cultureName"];

/// The ends of Rails' own keys whose words it looks up.
const RAILS_SETTINGS: [&str; 5] = ["date.order.0", "date.order.1", "date.order.2", ".round_mode", "_encoding"];

/// The words of the date that Go's layouts are written with.
const GO_LAYOUT_WORDS: [&str; 8] = ["Jan", "January", "Mon", "Monday", "MST", "PM", "pm", "T"];

/// The letters that stand for no field of a date. Moment's ordinal day is `Do`.
const NO_FIELD: ByteSet = ByteSet::of(b"bcefgijklnpqrtuvwxBCFGIJKLNOPQRUVWX");
/// Go's layouts and strftime's each have one of these.
const LAYOUT_SIGNS: ByteSet = ByteSet::of(b"6%");
const IDENTIFIER_SIGNS: ByteSet = ByteSet::of(b":#/.");
const NO_IDENTIFIER: ByteSet = ByteSet::of(b":#/._-").and(b'0'..=b'9').and(b'A'..=b'Z').and(b'a'..=b'z').inverted();

/// Whether a key or a value is a language tag. Many short words are one too, such as `nav` and `app`.
pub(in crate::resources) fn is_language_tag(text: &str) -> bool {
    let base = text.split(['-', '_']).next().unwrap_or(text);
    matches!(base.len(), 2 | 3)
        && base.bytes().all(|byte| byte.is_ascii_lowercase())
        && Language::from_tag(text).is_some_and(|known| base.len() == 2 || (known.base() == base && known.is_listed()))
}

/// A language's tag, with underscores if `model` has them.
fn spelled_like(model: &str, language: &Language) -> String {
    if model.contains('_') { language.with_underscores() } else { language.tag().to_owned() }
}

/// Makes the tag that a file keeps everything under the target's. It is no part of any key.
pub(in crate::resources) fn enter_language<'t, 'a>(
    root: &'t Entry<'a>,
    splice: &mut Splice,
    pass: &mut Pass,
    quote: Quote,
) -> &'t Entry<'a> {
    pass.declare_source(&root.key);
    // Unquoted, Norwegian's `no` would be read as false.
    Scalar::new(root.key.clone(), root.key_span.clone()).replace(
        splice,
        &spelled_like(&root.key, pass.target()),
        quote,
    );
    root
}

/// If a top-level entry gives the file's language or direction, makes it the target's and answers true.
pub(in crate::resources) fn follow_target(entry: &Entry, splice: &mut Splice, pass: &mut Pass, quote: Quote) -> bool {
    let Some(scalar) = entry.scalar() else { return false };
    let target = pass.target();
    let value = match (&*entry.key, &*scalar.text) {
        ("dir" | "direction", "ltr" | "rtl") => target.direction().to_owned(),
        ("@@locale", _) => target.with_underscores(),
        (key, tag) if LANGUAGE_KEYS.contains(&key) && is_language_tag(tag) => spelled_like(tag, target),
        _ => return false,
    };
    pass.declare_source(&scalar.text);
    scalar.replace(splice, &value, quote);
    true
}

/// What the plan calls a value that must stay as it is.
pub(in crate::resources) fn setting_kind(key: &str, text: &str) -> Option<&'static str> {
    if is_date_pattern(text) {
        return Some(PATTERNS);
    }
    if text.len() == 1 && ["mnemonic", "accesskey"].iter().any(|end| key.to_ascii_lowercase().ends_with(end)) {
        return Some("access keys");
    }
    let is_key = |setting: &str| key.as_bytes().last() == setting.as_bytes().last() && key.ends_with(setting);
    (is_identifier(text) || RAILS_SETTINGS.into_iter().any(|setting| is_key(setting) && is_setting(setting, text)))
        .then_some("symbols, paths and settings")
}

fn is_setting(key: &str, text: &str) -> bool {
    !text.contains(' ') && (key != "_encoding" || text.contains(|character: char| character.is_ascii_digit()))
}

fn is_date_pattern(text: &str) -> bool {
    let words = || text.split(|character| !is_letter(character)).filter(|word| !word.is_empty());
    let is_field = |word: &str| {
        word == "Do" || word.bytes().all(|byte| b"yYMdDEHhmsSaAZzT".contains(&byte) && byte == word.as_bytes()[0])
    };
    let is_strftime = || {
        let is_literal = |rest: &str| !rest.contains(|character| is_letter(character) && character != 'T');
        let is_conversion = |part: &str| {
            part.trim_start_matches('-').strip_prefix(|first: char| first.is_ascii_alphabetic()).is_some_and(is_literal)
        };
        text.split_once('%')
            .is_some_and(|(lead, rest)| is_literal(lead) && rest.contains('%') && rest.split('%').all(is_conversion))
    };
    let is_go_layout = || words().all(|word| GO_LAYOUT_WORDS.contains(&word)) && text.contains("2006");
    (!NO_FIELD.is_in(text) && words().all(is_field) && words().any(|word| word.len() > 1) && words().count() > 1)
        || (LAYOUT_SIGNS.is_in(text) && (is_go_layout() || is_strftime()))
}

/// A boolean, a Ruby symbol, a colour, a path or a version.
fn is_identifier(text: &str) -> bool {
    if NO_IDENTIFIER.is_in(text) || !IDENTIFIER_SIGNS.is_in(text) {
        return matches!(text, "true" | "false");
    }
    let is_symbol = text.strip_prefix(':').is_some_and(|name| !name.is_empty());
    let is_colour = text
        .strip_prefix('#')
        .is_some_and(|digits| matches!(digits.len(), 3 | 6 | 8) && digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| matches!(extension.len(), 2..=4));
    let is_path = (text.contains('/') && has_extension) || (text.starts_with(['/', '.']) && text[1..].contains('/'));
    let is_version = text.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
        && text.trim_end_matches('.').matches('.').count() > 1;
    is_symbol || is_colour || is_path || is_version
}
