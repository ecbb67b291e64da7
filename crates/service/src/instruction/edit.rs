//! What statements change in a plan.

use tolka_formats::{Axis, Outline};
use tolka_text::Language;

use super::words::{FORMAL, INFORMAL, is_among};
use super::{Compiled, Formality};

/// How something that is named relates to what the plan already has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Choose,
    Also,
    Only,
    Instead,
    Exclude,
}

pub(super) enum Edit {
    Source(Language),
    Targets(Mode, Vec<Language>),
    Scope(Mode, Axis, Vec<String>),
    Everything(Option<Axis>),
    Destination(Vec<String>),
    InPlace(bool),
    OnlyEmpty(bool),
    Headings(bool),
    /// Whether the term is to be kept, or no longer.
    Keep(bool, String),
    Guidance(Option<Formality>, String),
    Unclear(String),
}

pub(super) fn apply(mut plan: Compiled, edits: Vec<Edit>, outline: &Outline) -> Compiled {
    withdraw_what_is_replaced(&mut plan, &edits);
    if pairs_parts_with_languages(&edits) {
        let remark = "A plan has one selection for all its languages, so each part that is named is translated into \
                      each language. Make one plan for each language to keep them apart.";
        add(&mut plan.not_included, remark.to_owned());
    }
    let (mut named_targets, mut unassigned) = (Vec::new(), Vec::new());
    for edit in edits {
        match edit {
            Edit::Source(language) => plan.source = Some(language),
            Edit::Targets(Mode::Exclude, languages) => {
                // "Not Portuguese" covers Brazilian Portuguese.
                let covers =
                    |named: &Language, target: &Language| named.matches(target) || named.tag() == target.base();
                plan.targets.retain(|target| !languages.iter().any(|named| covers(named, target)));
            }
            Edit::Targets(_, languages) => {
                named_targets.extend(languages.iter().cloned());
                languages.into_iter().for_each(|language| add(&mut plan.targets, language));
            }
            Edit::Scope(mode, axis, names) => {
                names.into_iter().for_each(|name| choose(&mut plan, mode, axis, name, outline))
            }
            Edit::Everything(_) => {}
            Edit::Destination(names) => {
                plan.select.in_place = Some(false);
                for name in names {
                    match Language::parse(&name).ok().or_else(|| Some(Outline::language_of_heading(&name)?.0)) {
                        Some(language) => direct(&mut plan, language, name),
                        None => unassigned.push(name),
                    }
                }
            }
            Edit::InPlace(in_place) => {
                plan.select.in_place = Some(in_place);
                plan.select.destination_columns.retain(|_, _| !in_place);
            }
            Edit::OnlyEmpty(only_empty) => plan.select.only_empty = Some(only_empty),
            Edit::Headings(headings) => plan.select.headings = Some(headings),
            Edit::Keep(true, term) => add(&mut plan.keep, term),
            Edit::Keep(false, term) => plan.keep.retain(|kept| kept.to_lowercase() != term.to_lowercase()),
            Edit::Guidance(formality, words) => {
                plan.formality = formality.or(plan.formality);
                add(&mut plan.guidance, words);
            }
            Edit::Unclear(words) => add(&mut plan.not_included, not_understood(&words)),
        }
    }
    // Columns whose names tell no language go with the languages in order.
    let mut waiting = if named_targets.is_empty() { plan.targets.clone() } else { named_targets };
    waiting.retain(|language| plan.targets.contains(language));
    if waiting.len() == unassigned.len() {
        plan.select.destination_columns.extend(waiting.into_iter().zip(unassigned));
    } else {
        let remark =
            |name| format!("The column \"{name}\" is not used, since it is not clear which language goes into it.");
        plan.not_included.extend(unassigned.into_iter().map(remark));
    }
    plan.select.destination_columns.retain(|language, _| plan.targets.contains(language));
    plan
}

/// "Only" and "instead" replace what an earlier instruction said, never what the same one says.
fn withdraw_what_is_replaced(plan: &mut Compiled, edits: &[Edit]) {
    for edit in edits {
        match edit {
            Edit::Targets(mode @ (Mode::Only | Mode::Instead), languages) => {
                // "Brazilian Portuguese instead" replaces Portuguese, and leaves the other languages.
                let is_akin = |target: &Language| languages.iter().any(|language| language.base() == target.base());
                let replaces_kin = *mode == Mode::Instead && plan.targets.iter().any(is_akin);
                let names_replaced =
                    *mode == Mode::Instead && edits.iter().any(|edit| matches!(edit, Edit::Targets(Mode::Exclude, _)));
                plan.targets.retain(|target| names_replaced || (replaces_kin && !is_akin(target)));
            }
            Edit::Scope(Mode::Only | Mode::Instead, axis, _) => plan.select.lists(*axis).0.clear(),
            Edit::Everything(only) => {
                for axis in Axis::ALL.into_iter().filter(|axis| only.is_none_or(|only| only == *axis)) {
                    let (included, excluded) = plan.select.lists(axis);
                    included.clear();
                    excluded.clear();
                }
            }
            Edit::Guidance(formality, words) if formality.is_some() || is_about_formality(words) => {
                plan.formality = None;
                plan.guidance.retain(|earlier| !is_about_formality(earlier));
            }
            _ => {}
        }
    }
}

fn is_about_formality(guidance: &str) -> bool {
    let guidance = guidance.to_lowercase();
    guidance
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| is_among(word, FORMAL) || is_among(word, INFORMAL))
}

/// As in "the title into German and the description into French".
fn pairs_parts_with_languages(edits: &[Edit]) -> bool {
    let topic = |edit: &Edit| match edit {
        Edit::Targets(mode, _) if *mode != Mode::Exclude => Some(true),
        Edit::Scope(mode, ..) if *mode != Mode::Exclude => Some(false),
        _ => None,
    };
    let mut topics: Vec<_> = edits.iter().filter_map(topic).collect();
    topics.dedup();
    topics.len() >= 4
}

fn choose(plan: &mut Compiled, mode: Mode, axis: Axis, name: String, outline: &Outline) {
    let (included, excluded) = plan.select.lists(axis);
    if mode == Mode::Exclude {
        // An empty list would take everything, so the last name stays, beside its exclusion.
        if included.len() > 1 && included.contains(&name) {
            included.retain(|other| *other != name);
        } else {
            add(excluded, name);
        }
        return;
    }
    let was_excluded = excluded.contains(&name);
    excluded.retain(|other| *other != name);
    let is_addition = mode == Mode::Also || (mode == Mode::Choose && was_excluded);
    let may_stay_excluded =
        is_addition && !was_excluded && !excluded.is_empty() && !matches!(axis, Axis::Sheet | Axis::Column);
    let is_missing = match axis {
        Axis::Sheet => !outline.sheets.contains(&name),
        Axis::Column => outline.text_columns.is_empty(),
        Axis::Key => outline.keys.is_empty(),
        Axis::Slide | Axis::Page => outline.slides == 0,
        _ => false,
    };
    let remark = if may_stay_excluded {
        Some(format!(
            "The {} \"{name}\" is translated only where {} does not leave it out.",
            axis.noun(),
            excluded.join(", ")
        ))
    } else {
        (is_addition && included.is_empty() && is_missing)
            .then(|| format!("No {} matches \"{name}\", so it adds nothing.", axis.noun()))
    };
    if !is_addition || !included.is_empty() {
        add(included, name);
    } else if axis == Axis::Column && !is_missing && !outline.text_columns.contains(&name) {
        // With no list, the text columns are taken; to take one more, they must all be named.
        included.extend(outline.text_columns.iter().cloned().chain([name]));
    }
    plan.not_included.extend(remark);
}

/// A column `pt` takes the target `pt-BR`, and does not add a second Portuguese.
fn direct(plan: &mut Compiled, language: Language, column: String) {
    let language = plan
        .targets
        .iter()
        .find(|target| **target == language)
        .or_else(|| plan.targets.iter().find(|target| target.base() == language.tag()))
        .cloned()
        .unwrap_or(language);
    add(&mut plan.targets, language.clone());
    plan.select.destination_columns.insert(language, column);
}

pub(super) fn not_understood(words: &str) -> String {
    format!("\"{words}\" was not understood, and has no effect.")
}

pub(super) fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
