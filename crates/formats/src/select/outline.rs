//! What a file offers to choose from, and how people name those things.

use serde::{Deserialize, Serialize};
use tolka_text::Language;

/// Enough to resolve an instruction against, and a file cannot make a list longer.
pub(super) const MOST_NAMES: usize = 500;
pub(super) const LONGEST_NAME: usize = 120;

/// Language tags that, as a heading or its ending, are far more often a word or an abbreviation.
const FALSE_FRIENDS: [&str; 25] = [
    "id", "no", "to", "in", "is", "as", "be", "or", "an", "am", "my", "so", "cc", "co", "os", "pm", "kg", "mg", "ml",
    "ms", "na", "st", "ts", "ip", "sh",
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The members of an archive that can be translated.
    pub files: Vec<String>,
    /// The top-level keys, each as it is selected: `title`, `checkout.*`, `menu_*`.
    pub keys: Vec<String>,
    pub sheets: Vec<String>,
    /// The headings of all tables.
    pub columns: Vec<String>,
    /// The columns that are translated if none is selected, by heading or else by letter.
    pub text_columns: Vec<String>,
    /// The number of the first table's header row; 0 if there is none.
    pub header_row: usize,
    /// The number of the last slide with text.
    pub slides: usize,
}

impl Outline {
    /// Whether two spellings name the same sheet or column, as `Product name` and `product_name` do.
    pub fn is_same_name(one: &str, other: &str) -> bool {
        fn folded(name: &str) -> impl Iterator<Item = char> {
            name.chars()
                .filter(|letter| !letter.is_whitespace() && !"_-".contains(*letter))
                .flat_map(char::to_lowercase)
        }
        folded(one).eq(folded(other))
    }

    /// The language that a heading names, and the rest of it: `de`, `German (de)`, `title_de`, `Title (German)`.
    pub fn language_of_heading(heading: &str) -> Option<(Language, &str)> {
        let is_separator = |character: char| " _-.:/()[]".contains(character);
        let heading = Some(heading.trim()).filter(|heading| heading.len() <= LONGEST_NAME)?;
        if let Some(language) = named_language(heading) {
            return Some((language, ""));
        }
        let cuts = || heading.match_indices(is_separator).map(|(at, _)| heading.split_at(at));
        let trailing = cuts().map(|(rest, name)| (name, rest));
        // A tag in front is rare, and `de facto` and `La Paz` are not; so there it needs more than a space after it.
        let leading = cuts().rev().filter(|(name, rest)| name.len() > 3 || !rest.starts_with(' '));
        trailing.chain(leading).find_map(|(name, rest)| {
            let (name, rest) = (name.trim_matches(is_separator), rest.trim_matches(is_separator));
            // In `German (de)` each half vouches for the other.
            let doubled = Language::from_name(rest).zip(Language::from_tag(name));
            match doubled.filter(|(by_name, by_tag)| by_name.base() == by_tag.base()) {
                Some((_, by_tag)) => Some((by_tag, "")),
                None => Some((named_language(name)?, rest)),
            }
        })
    }

    pub(crate) fn add(names: &mut Vec<String>, name: &str) {
        let is_usable = names.len() < MOST_NAMES && (1..=LONGEST_NAME).contains(&name.len());
        if is_usable && !names.iter().rev().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
}

fn named_language(text: &str) -> Option<Language> {
    let is_tag = text.split(['-', '_']).next()?.len() == 2;
    if is_tag && let Some(language) = Language::from_tag(text) {
        return (!FALSE_FRIENDS.contains(&text.to_lowercase().as_str())).then_some(language);
    }
    (text.chars().count() > 3 || !text.is_ascii()).then(|| Language::from_name(text))?
}
