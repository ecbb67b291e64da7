//! Decides whether translations go into columns of their own, and into which.

use std::collections::HashMap;

use tolka_text::Language;

use super::cell::{MOST_COLUMNS, column_index};
use super::header::names_notes;
use super::table::Column;
use crate::pass::Pass;
use crate::select::Outline;
use crate::splice::span_within;

const SOURCE_HEADINGS: [&str; 6] = ["source", "source text", "original", "text", "default", "value"];

pub(super) struct Route {
    pub(super) source: usize,
    pub(super) destination: usize,
    /// Set if the destination has no heading yet.
    pub(super) new_heading: Option<String>,
}

/// The columns that hold one text in several languages, such as `title`, `title_de` and `title_fr`.
#[derive(Default)]
struct Family {
    /// The one whose heading names no language.
    base: Option<usize>,
    members: Vec<(usize, Language)>,
}

/// `None` if the table is translated in place. The routes are in the order of their destinations, and new columns
/// start at `width`.
pub(super) fn find(columns: &[Column], width: usize, has_header: bool, pass: &mut Pass) -> Option<Vec<Route>> {
    let select = &pass.options().select;
    let is_asked_for = select.in_place == Some(false) || !select.destination_columns.is_empty();
    if select.in_place == Some(true) && !is_asked_for {
        return None;
    }
    let finder = Finder::new(columns, pass);
    let mut sources: Vec<_> = finder.families.values().filter_map(|family| finder.source_of(family)).collect();
    sources.sort_unstable();
    sources.dedup();
    if sources.is_empty() && !is_asked_for {
        return None;
    }
    if sources.is_empty() || !select.columns.is_empty() {
        let is_own_source = |at: &usize| {
            sources.contains(at) || finder.family_of(*at).is_none_or(|family| finder.source_of(family).is_none())
        };
        let chosen: Vec<_> = finder.candidates.iter().copied().filter(is_own_source).collect();
        let named = finder.named.iter().copied().min();
        // One column cannot take the translations of several.
        sources = match named {
            Some(destination) if select.columns.is_empty() => finder.nearest(destination).into_iter().collect(),

            _ => chosen,
        };
    }
    let mut routes: Vec<Route> = Vec::new();
    let mut free = (width..MOST_COLUMNS).filter(|at| !finder.named.contains(at));
    for &source in &sources {
        let language = Outline::language_of_heading(&columns[source].heading);
        language.iter().for_each(|(language, _)| pass.declare_source(language.tag()));
        let (position, heading) = finder.destination(source, sources.len() == 1, pass);
        let Some(destination) = position.or_else(|| free.next()).filter(|at| !sources.contains(at)) else { continue };
        let is_unheaded = has_header && columns.get(destination).is_none_or(|column| column.heading.is_empty());
        routes.push(Route { source, destination, new_heading: is_unheaded.then_some(heading) });
    }
    routes.sort_by_key(|route| route.destination);
    routes.dedup_by_key(|route| route.destination);
    pass.selector.has_destinations = true;
    pass.report.is_bilingual = true;
    pass.report.holds_all_languages = true;
    Some(routes)
}

pub(super) fn is_bare_language(heading: &str) -> bool {
    Outline::language_of_heading(heading).is_some_and(|(_, stem)| stem.is_empty())
}

/// A description is a note beside an app's strings, but in a catalogue it is the text itself.
fn is_comment(heading: &str) -> bool {
    names_notes(heading) && !heading.eq_ignore_ascii_case("description")
}

struct Finder<'c> {
    columns: &'c [Column],
    /// The destinations that the selection names.
    named: Vec<usize>,
    /// The chosen columns that are not named as a destination.
    candidates: Vec<usize>,
    /// By the part of their headings that is not a language, in lower case.
    families: HashMap<String, Family>,
    source_language: Language,
}

impl<'c> Finder<'c> {
    fn new(columns: &'c [Column], pass: &Pass) -> Self {
        let source_language = pass.options().source.clone().unwrap_or_else(Language::english);
        let mut finder =
            Self { columns, named: Vec::new(), candidates: Vec::new(), families: HashMap::new(), source_language };
        let names = &pass.options().select.destination_columns;
        let named: Vec<_> = names.values().filter_map(|name| finder.position(name)).collect();
        let is_destination = |at: &usize| {
            named.contains(at) || names.values().any(|name| columns[*at].heading.ends_with(&format!("_{name}")))
        };
        finder.candidates = (0..columns.len()).filter(|at| columns[*at].is_chosen && !is_destination(at)).collect();
        finder.named = named;
        let mut others = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            match Outline::language_of_heading(&column.heading) {
                Some((language, stem)) => {
                    finder.families.entry(stem.to_lowercase()).or_default().members.push((at, language))
                }
                None => others.push(at),
            }
        }
        for at in others.into_iter().filter(|&at| !columns[at].heading.is_empty()) {
            finder.families.entry(columns[at].heading.to_lowercase()).and_modify(|family| family.base = Some(at));
        }
        let first_bare = finder.families.get("").map(|family| family.members[0].0);
        let base = first_bare.and_then(|first| finder.nearest(first));
        finder.families.entry(String::new()).and_modify(|family| family.base = base);
        finder
    }

    fn is_candidate(&self, column: &usize) -> bool {
        self.candidates.binary_search(column).is_ok()
    }

    /// The text that a column headed only by a language most likely translates.
    fn nearest(&self, destination: usize) -> Option<usize> {
        let is_unmarked = |at: &&usize| Outline::language_of_heading(&self.columns[**at].heading).is_none();
        let likelihood = |at: &usize| {
            let heading = &self.columns[*at].heading;
            let is_source = SOURCE_HEADINGS.iter().any(|name| Outline::is_same_name(name, heading));
            (is_source, !is_comment(heading), *at < destination, std::cmp::Reverse(at.abs_diff(destination)))
        };
        self.candidates.iter().filter(is_unmarked).copied().max_by_key(likelihood)
    }

    /// `None` if the headings only look like languages, as `HR`, `weight_lb` and `English level` do.
    fn source_of(&self, family: &Family) -> Option<usize> {
        let filled = || family.members.iter().filter(|(at, _)| self.is_candidate(at));
        let in_source_language = filled().find(|(_, language)| language.base() == self.source_language.base());
        let base = family.base.filter(|base| self.is_candidate(base));
        let holds_translations = |(at, _): &(usize, Language)| self.columns[*at].is_text || self.columns[*at].is_empty;
        let is_plausible = match &family.members[..] {
            [(at, _)] => {
                let Column { heading, is_empty, .. } = &self.columns[*at];
                let is_bare = is_bare_language(heading);
                let is_abbreviation = heading.len() == 2 && !heading.contains(char::is_lowercase) && !is_empty;
                match in_source_language {
                    Some(_) => is_bare || base.is_some() || heading.contains(['_', '(', '[', '-', '.', ':']),
                    None => base.is_some() && !is_abbreviation && holds_translations(&family.members[0]),
                }
            }
            members => members.iter().any(holds_translations),
        };
        // Beside `fr` and `de`, a column of comments is not their source.
        let is_note = |base: &usize| is_comment(&self.columns[*base].heading) && filled().count() > 1;
        let first_filled = filled().map(|(at, _)| *at).next();
        let source = in_source_language.map(|(at, _)| *at).or(base.filter(|base| !is_note(base))).or(first_filled);
        source.filter(|_| is_plausible)
    }

    fn family_of(&self, column: usize) -> Option<&Family> {
        let heading = &self.columns[column].heading;
        match Outline::language_of_heading(heading) {
            Some((_, stem)) => self.families.get(&stem.to_lowercase()),
            None => self
                .families
                .get(&heading.to_lowercase())
                .or(self.families.get(""))
                .filter(|family| family.base == Some(column)),
        }
    }

    /// The column with this heading or, failing that, these capital letters.
    fn position(&self, name: &str) -> Option<usize> {
        let is_letters = name.len() <= 2 && !name.contains(char::is_lowercase) && !is_bare_language(name);
        let headed = self.columns.iter().position(|column| Outline::is_same_name(&column.heading, name));
        headed.or_else(|| column_index(name).filter(|_| is_letters))
    }

    /// The target's column for a source if there is one, and the heading that a new one would get.
    fn destination(&self, source: usize, is_only_source: bool, pass: &Pass) -> (Option<usize>, String) {
        let (target, own) = (pass.target(), &self.columns[source]);
        let names = &pass.options().select.destination_columns;
        let name = names
            .get(target)
            .or_else(|| names.iter().find(|(language, _)| language.matches(target)).map(|(_, name)| name));
        let family = self.family_of(source);
        let members = || family.into_iter().flat_map(|family| &family.members);
        let model = members().find(|(at, _)| *at == source).or_else(|| members().next());
        let heading = match model {
            Some((at, _)) => heading_like(&self.columns[*at].heading, target),
            None if is_only_source => heading_like("en", target),
            None => heading_like(&format!("{}_en", own.name), target),
        };
        if let Some(name) = name.filter(|name| is_only_source || !is_bare_language(name)) {
            let name = if is_only_source { name.clone() } else { format!("{}_{name}", own.name) };
            return self.position(&name).map_or((None, name), |at| (Some(at), heading));
        }
        let existing = members()
            .find(|(_, language)| language == target)
            .or_else(|| members().find(|(_, language)| language.matches(target)));
        // Beside `en`, a column `no` or `id` with text in it, or none, is a language after all.
        let by_tag = || {
            let at = self.position(target.tag()).filter(|at| *at > source && is_bare_language(&own.heading))?;
            self.columns.get(at).is_some_and(|column| column.is_text || column.is_empty).then_some(at)
        };
        (existing.map(|(at, _)| *at).or_else(by_tag), heading)
    }
}

/// A heading for `target` in the style of another: `title_de` after `title_en`, `German` after `English`.
fn heading_like(model: &str, target: &Language) -> String {
    let stem = Outline::language_of_heading(model).map(|(_, stem)| stem).filter(|stem| !stem.is_empty());
    let marked = match stem.map(|stem| span_within(model, stem)) {
        Some(stem) if stem.start == 0 => &model[stem.end..],
        Some(stem) => &model[..stem.start],
        None => model,
    };
    let spelled = marked.trim_matches(|character: char| !character.is_alphanumeric());
    let span = if stem.is_some() { span_within(model, spelled) } else { 0..model.len() };
    let with = |language: &str| [&model[..span.start], language, &model[span.end..]].concat();
    let tag = if spelled.contains('_') { target.with_underscores() } else { target.to_string() };
    let tagged = with(&if spelled.contains(char::is_lowercase) { tag } else { tag.to_uppercase() });
    let named = with(&target.name());
    let styles = if Language::from_tag(spelled).is_some() { [tagged, named] } else { [named, tagged] };
    let is_recognised =
        |heading: &&String| Outline::language_of_heading(heading).is_some_and(|(language, _)| language == *target);
    styles.iter().find(is_recognised).unwrap_or(&styles[0]).clone()
}
