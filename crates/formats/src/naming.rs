//! Where each ecosystem puts a language in a path: `de.json`, `app_de.arb`, `values-de/strings.xml`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use tolka_text::Language;

/// Formats whose tools expect `name_pt_BR.ext`.
const UNDERSCORED: [&str; 5] = ["arb", "properties", "ts", "po", "pot"];
/// Formats that are kept in a folder for each language, as in `locales/en/app.json`.
const IN_LANGUAGE_FOLDERS: [&str; 10] = ["json", "yaml", "yml", "toml", "ftl", "po", "md", "mdx", "xlf", "xliff"];
/// Folders that hold one folder for each language. Elsewhere `it` or `hr` is more likely a department.
const LOCALE_FOLDERS: [&str; 10] =
    ["locale", "locales", "_locales", "i18n", "l10n", "lang", "langs", "languages", "translations", "messages"];

/// The usual path for the translation of `path`. It differs from `path`, so the source is never the output.
pub fn output_path(path: &Path, source: &Language, target: &Language) -> PathBuf {
    let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let kind = extension.to_lowercase();
    let tag = tag_in_path(path, target);
    let extension = if kind == "pot" { "po" } else { extension };
    let named = |stem: &str| path.with_file_name(format!("{stem}.{extension}"));
    // Only a bilingual file's name can be in another language than its source.
    let is_marker =
        |language: &Language| language.base() == source.base() || ["po", "ts", "xlf", "xliff"].contains(&&*kind);
    let conventional = if let Some((depth, _)) = language_folder(path, Some(source)) {
        let folder = path.ancestors().nth(depth).unwrap_or(path);
        let name = match folder.file_name().unwrap_or_default().to_string_lossy() {
            name if name.ends_with(".lproj") => format!("{target}.lproj"),
            name if name.starts_with("values") => format!("values-{}", target.android_qualifier()),
            _ => tag.clone(),
        };
        Some(folder.with_file_name(name).join(path.strip_prefix(folder).unwrap_or(path)))
    } else if let Some((at, _)) = language_in_stem(&stem).filter(|(_, language)| is_marker(language)) {
        Some(named(&format!("{}{tag}", &stem[..at])))
    } else {
        match kind.as_str() {
            "pot" => Some(named(&tag)),
            "arb" | "properties" | "ts" => Some(named(&format!("{stem}_{tag}"))),
            _ => None,
        }
    };
    conventional.filter(|output| output != path).unwrap_or_else(|| named(&format!("{stem}.{tag}")))
}

/// A language's tag as the tools that read a file like `path` spell it.
pub fn tag_in_path(path: &Path, language: &Language) -> String {
    let kind = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_underscored = UNDERSCORED.contains(&kind.as_str()) || path.iter().any(|folder| folder == "_locales");
    if is_underscored { language.with_underscores() } else { language.to_string() }
}

/// The language that a path names, where it leaves little doubt.
pub(crate) fn language_in_path(name: &str) -> Option<Language> {
    let path = Path::new(name);
    let stem = path.file_stem()?.to_str()?;
    let kind = path.extension()?.to_str()?.to_lowercase();
    // `report-hr.docx` and `read_it.txt` name no language; `guide.fr.md` and `app_fr.arb` do.
    let is_sure = |at: usize| at == 0 || stem[..at].ends_with('.') || UNDERSCORED.contains(&kind.as_str());
    let in_stem = language_in_stem(stem).filter(|(at, _)| is_sure(*at));
    in_stem.map(|(_, language)| language).or_else(|| language_folder(path, None)?.1)
}

/// A tag as it is written in paths: two small letters, then perhaps a script or a region.
fn path_tag(text: &str) -> Option<Language> {
    let base = text.split(['-', '_']).next()?;
    let rest = &text[base.len()..];
    let is_spelled_so = base.len() == 2 && base.bytes().all(|byte| byte.is_ascii_lowercase());
    (is_spelled_so && (rest.is_empty() || rest.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())))
        .then(|| Language::from_tag(text))?
}

/// The tag that ends a file's stem, and where it starts.
fn language_in_stem(stem: &str) -> Option<(usize, Language)> {
    let starts = [0].into_iter().chain(stem.match_indices(['.', '_', '-']).map(|(at, _)| at + 1));
    starts.into_iter().find_map(|at| Some((at, path_tag(&stem[at..])?)))
}

/// The folder that is named for a language: how many levels up it is, and the language if it names one.
/// A folder named for the known `source` counts wherever it is.
fn language_folder(path: &Path, source: Option<&Language>) -> Option<(usize, Option<Language>)> {
    let kind = path.extension()?.to_str()?.to_lowercase();
    let name_of = |folder: &Path| folder.file_name()?.to_str().map(str::to_owned);
    let parent = name_of(path.parent()?)?;
    if let Some(tag) = parent.strip_suffix(".lproj") {
        return Some((1, Language::from_tag(tag)));
    }
    if let Some(qualifier) = parent.strip_prefix("values").filter(|_| kind == "xml") {
        let language = qualifier.strip_prefix('-').and_then(Language::from_tag);
        return (qualifier.is_empty() || language.is_some()).then_some((1, language));
    }
    let mut folders = path.ancestors().enumerate().skip(1).take(3).filter(|_| IN_LANGUAGE_FOLDERS.contains(&&*kind));
    folders.find_map(|(depth, folder)| {
        let language = path_tag(&name_of(folder)?)?;
        let is_among_locales = folder.parent().and_then(name_of).is_some_and(|name| LOCALE_FOLDERS.contains(&&*name));
        (is_among_locales || source.is_some_and(|source| source.base() == language.base()))
            .then_some((depth, Some(language)))
    })
}
