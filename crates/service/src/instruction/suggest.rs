//! Instructions to start from, drawn from what the file really holds.

use tolka_formats::Outline;

use super::compile;

/// Each one compiles without a remark.
pub fn suggest(outline: &Outline, format: &str) -> Vec<String> {
    let headed = outline.columns.iter().filter_map(|heading| Outline::language_of_heading(heading));
    let sources: Vec<_> = outline.text_columns.iter().filter_map(|name| Outline::language_of_heading(name)).collect();
    let mut others =
        headed.map(|(language, _)| language).filter(|other| sources.iter().all(|(source, _)| source != other));
    let language = others.next().map_or_else(|| "German".to_owned(), |language| language.name());

    let mut wishes = vec![format!("Translate into {language}")];
    if let Some(column) = outline.text_columns.last().filter(|_| sources.is_empty()).map(|name| quoted(name)) {
        wishes.push(format!("Translate only the {column} column into {language}"));
        wishes.push(format!("Translate the {column} column into new columns fr and de"));
    }
    if let [first, .., last] = &outline.sheets[..] {
        wishes.push(format!("Translate only the {} sheet into {language}", quoted(first)));
        wishes.push(format!("Translate into {language}, and skip the {} sheet", quoted(last)));
    }
    let mut groups = outline.keys.iter().filter_map(|key| key.strip_suffix(".*").or(key.strip_suffix("_*")));
    if let [first, ..] = &outline.keys[..] {
        wishes.push(match groups.next() {
            Some(group) => format!("Translate only keys under {} into {language}", quoted(group)),
            None => format!("Translate into {language}, and skip the key {}", quoted(first)),
        });
    }
    wishes.extend(
        groups.next_back().map(|group| format!("Translate into {language}, and skip keys under {}", quoted(group))),
    );
    if outline.slides > 2 {
        let parts = if format == "pdf" { "pages" } else { "slides" };
        wishes.push(format!("Translate only {parts} 1 to {} into {language}", outline.slides - 1));
    }
    if let [first, _, ..] = &outline.files[..] {
        wishes.push(format!("Translate only the file {} into {language}", quoted(first)));
    }
    wishes.push("Translate into French and Spanish".to_owned());
    wishes.retain(|wish| compile(wish, outline).not_included.is_empty());
    wishes
}

/// In quotation marks, unless it is one plain word. A name is the file's data, and must not read as a clause.
fn quoted(name: &str) -> String {
    let is_plain = name.chars().all(char::is_alphanumeric) && !super::words::is_keyword(&name.to_lowercase());
    if is_plain { name.to_owned() } else { format!("\"{}\"", name.replace(['"', '”'], "'")) }
}
