//! Which files a rule of `tolka.toml` means, and where their translations are.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;
use tolka_formats::{find_format, tag_in_path};
use tolka_service::Result;
use tolka_text::Language;

use super::config::{Config, Named, Rule, invalid, normal_path};
use super::lock::heading;
use super::root::{Root, check_spelling};

pub(super) const LANGUAGE: &str = "{lang}";
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// Codes that Android and Java kept after the standard changed them.
const OLDER_CODES: [(&str, &str); 3] = [("he", "iw"), ("id", "in"), ("yi", "ji")];

/// A source file and its translation into one language.
pub(super) struct Pair {
    pub(super) source: String,
    /// The source itself, if that also holds the translations.
    pub(super) target: String,
    pub(super) language: Language,
    /// Its rule names one file for all languages.
    pub(super) is_shared: bool,
    /// The index of its rule.
    pub(super) rule: usize,
    /// Its section in the lock.
    pub(super) heading: String,
}

/// Those of one target file are next to each other.
pub(super) fn pairs(root: &Root, config: &Config) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for (index, rule) in config.rules.iter().enumerate() {
        let sources = sources(root, rule)?;
        for named in &rule.languages {
            let tag = spelling(root, &sources, named);
            for (source, pattern) in &sources {
                let (target, language) = (pattern.replace(LANGUAGE, &tag), named.language.clone());
                check_spelling(&target)?;
                let heading = heading(&target, &language);
                let source = if rule.target.is_some() { source } else { &target }.clone();
                pairs.push(Pair {
                    source,
                    target,
                    language,
                    is_shared: !pattern.contains(LANGUAGE) && rule.target.is_none(),
                    rule: index,
                    heading,
                });
            }
        }
    }
    pairs.sort_unstable_by(|first, second| first.heading.cmp(&second.heading));
    let sources: HashSet<_> = pairs.iter().map(|pair| &pair.source).collect();
    let has_target = |pair: &Pair| config.rules[pair.rule].target.is_some();
    let is_shared =
        |two: &&[Pair]| two[0].target == two[1].target && (has_target(&two[0]) || two[0].heading == two[1].heading);
    if let Some([first, second]) = pairs.windows(2).find(is_shared) {
        return Err(invalid(format!(
            "{} in {} and {} in {} would both go to {}. Tell them apart with {{lang}}, {{name}} or {{dir}}",
            first.source, first.language, second.source, second.language, first.target
        )));
    }
    match pairs.iter().find(|pair| has_target(pair) && sources.contains(&pair.target)) {
        Some(pair) => Err(invalid(format!("{} is both a source and a translation. Narrow or exclude it", pair.target))),
        None => Ok(pairs),
    }
}

/// Each source, with its target's path in which only `{lang}` is left to fill in.
fn sources(root: &Root, rule: &Rule) -> Result<Vec<(String, String)>> {
    check_spelling(&rule.source)?;
    if rule.source.contains(LANGUAGE) && rule.target.is_none() {
        return Ok(vec![(rule.source.clone(), rule.source.clone())]);
    }
    let (folder, files) = matching(root, &rule.source)?;
    let excluded = rule.exclude.iter().map(|pattern| matcher(pattern)).collect::<Result<Vec<_>>>()?;
    let mut sources = Vec::new();
    for source in files {
        let target =
            rule.target.as_ref().map_or(Ok(source.clone()), |target| fill(target, &source, folder, &rule.source))?;
        sources.push((source, target));
    }
    // A pattern such as `docs/**/*.md` also matches the translations, those of languages no longer wanted included.
    let patterns: HashMap<_, _> = sources.iter().map(|(source, target)| (target.clone(), source.clone())).collect();
    sources.retain(|(source, _)| {
        !excluded.iter().any(|pattern| Path::new(source).ancestors().any(|path| pattern.is_match(path)))
            && !is_translation(source, &patterns)
    });
    if sources.is_empty() {
        return Err(invalid(format!("no file that Tolka translates matches {}. Correct that source", rule.source)));
    }
    for (source, target) in &sources {
        if find_format(source)?.name != find_format(target)?.name {
            return Err(invalid(format!("{target} is not in the format of {source}. Give it the same ending")));
        }
    }
    Ok(sources)
}

/// Whether the target pattern of another source gives this path for some language.
fn is_translation(path: &str, sources_by_pattern: &HashMap<String, String>) -> bool {
    splits(path).any(|(pattern, tag)| {
        sources_by_pattern.get(&pattern).is_some_and(|source| source != path) && Language::from_tag(tag).is_some()
    })
}

/// Each part of a path that could be a language's tag, with the pattern that has `{lang}` in its place.
pub(super) fn splits(path: &str) -> impl Iterator<Item = (String, &str)> {
    let edges = || path.match_indices(['/', '.', '_', '-']).map(|(at, _)| at);
    [0].into_iter().chain(edges().map(|at| at + 1)).flat_map(move |start| {
        let ends = edges().skip_while(move |&end| end <= start).take(3);
        let tags = ends.map(move |end| (end, &path[start..end])).filter(|(_, tag)| !tag.contains(['/', '.']));
        tags.map(move |(end, tag)| ([&path[..start], LANGUAGE, &path[end..]].concat(), tag))
    })
}

/// The folder at which a pattern starts, and the files that it matches.
fn matching<'a>(root: &Root, pattern: &'a str) -> Result<(&'a str, Vec<String>)> {
    // Web frameworks have folders with names such as `[locale]`.
    let is_literal = |path: &&str| !path.contains(WILDCARDS) || root.path.join(path).exists();
    let folder = pattern.rmatch_indices('/').map(|(at, _)| &pattern[..at]).find(is_literal).unwrap_or_default();
    if is_literal(&pattern) {
        return Ok((folder, root.path.join(pattern).is_file().then(|| pattern.to_owned()).into_iter().collect()));
    }
    let (start, rest) = (root.path.join(folder), pattern[folder.len()..].trim_start_matches('/'));
    let (matcher, is_deep) = (matcher(rest)?, rest.contains("**"));
    let depth = (!is_deep).then(|| rest.matches('/').count() + 1);
    let walk = WalkBuilder::new(&start).standard_filters(is_deep).hidden(true).max_depth(depth).build();
    let paths = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let paths = paths.filter(|entry| entry.path().strip_prefix(&start).is_ok_and(|path| matcher.is_match(path)));
    let mut files: Vec<_> = paths.filter_map(|entry| root.relative(entry.path())).collect();
    files.retain(|file| find_format(file).is_ok());
    files.sort();
    Ok((folder, files))
}

fn matcher(pattern: &str) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    Ok(glob.map_err(|error| invalid(format!("{pattern} is not a valid pattern: {}", error.kind())))?.compile_matcher())
}

/// Fills in all of a target but its language. `start` is the folder at which the source's `pattern` starts.
fn fill(target: &str, source: &str, start: &str, pattern: &str) -> Result<String> {
    let (folder, file) = source.rsplit_once('/').unwrap_or(("", source));
    let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    // Of `devise.en.yml`, which `*.en.yml` matches, the name is `devise`.
    let ending = pattern.rsplit('/').next().and_then(|file| file.strip_prefix('*')).filter(|ending| !ending.is_empty());
    let name = ending.and_then(|ending| file.strip_suffix(ending)).unwrap_or(name);
    let mut pieces = target.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (variable, rest) = piece.split_once('}').unwrap_or_default();
        let value = match variable {
            "lang" => LANGUAGE,
            "name" => name,
            "ext" => extension,
            "dir" => Some(if filled.is_empty() { folder } else { &folder[start.len()..] })
                .filter(|folder| !folder.is_empty())
                .unwrap_or("."),
            _ => return Err(invalid(format!("{target} may only hold {{lang}}, {{dir}}, {{name}} and {{ext}}"))),
        };
        filled.extend([value, rest]);
    }
    Ok(normal_path(&filled))
}

/// The platform's spelling of a language, unless the repository already has another.
fn spelling(root: &Root, sources: &[(String, String)], named: &Named) -> String {
    let mut spellings = spellings(sources.first().map_or("", |(_, pattern)| pattern), &named.language);
    let is_another_tag = !spellings.contains(&named.typed) && Language::from_tag(&named.typed).is_some();
    spellings.extend(is_another_tag.then(|| named.typed.clone()));
    let is_used =
        |tag: &String| sources.iter().any(|(_, pattern)| root.path.join(pattern.replace(LANGUAGE, tag)).exists());
    let used = spellings.iter().position(|tag| spellings.len() == 1 || is_used(tag));
    spellings.swap_remove(used.unwrap_or_default())
}

/// The ways in which paths of this pattern may spell a language, the platform's first.
pub(super) fn spellings(pattern: &str, language: &Language) -> Vec<String> {
    let is_android = pattern.contains("values-{lang}");
    let usual = if is_android { language.android_qualifier() } else { tag_in_path(Path::new(pattern), language) };
    let older = OLDER_CODES.iter().find(|(code, _)| *code == language.base());
    let older = older.map(|(code, older)| usual.replacen(code, older, 1));
    let others = [language.to_string(), language.with_underscores(), language.tag().to_lowercase()];
    let mut spellings = vec![usual];
    for other in others.into_iter().filter(|_| !is_android).chain(older) {
        if !spellings.contains(&other) {
            spellings.push(other);
        }
    }
    spellings
}
