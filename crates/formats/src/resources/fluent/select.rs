//! Expands a pattern's selectors into whole sentences, with the target's plural forms.

use tolka_text::{PluralCategory, PluralForm};

use super::parser::{Element, Pattern, Select, Variant};
use super::sentence::{Placed, Sentence, variable};
use crate::Result;
use crate::pass::Pass;
use crate::resources::forms;
use crate::unit::Unit;

const MOST_SENTENCES: usize = 512;
/// Up to this many, the sentences may repeat any amount of text.
const FEW_SENTENCES: usize = 16;
const MOST_REPEATED_BYTES: usize = 1 << 20;
const INDENT: usize = 4;

/// Whether its selectors multiply into few enough sentences. The variants of a lone selector do not multiply.
pub(super) fn is_expandable(pattern: &Pattern) -> bool {
    match &pattern.elements[..] {
        [Element::Select(select)] if !is_plural(select) => {
            select.variants.iter().all(|variant| is_expandable(&variant.pattern))
        }
        _ => most_sentences(pattern) <= (MOST_REPEATED_BYTES / pattern.span.len()).clamp(FEW_SENTENCES, MOST_SENTENCES),
    }
}

fn most_sentences(pattern: &Pattern) -> usize {
    let of_select = |select: &Select| {
        let counts: Vec<_> = select.variants.iter().map(|variant| most_sentences(&variant.pattern)).collect();
        let added = counts.iter().max().filter(|_| is_plural(select)).map_or(0, |most| most.saturating_mul(5));
        // Even a single variant nests the rest one level deeper.
        counts.into_iter().fold(added, usize::saturating_add).max(2)
    };
    let selects = pattern.elements.iter().filter_map(as_select);
    selects.map(of_select).fold(1, usize::saturating_mul)
}

fn as_select<'t, 'a>(element: &'t Element<'a>) -> Option<&'t Select<'a>> {
    if let Element::Select(select) = element { Some(select) } else { None }
}

fn is_plural(select: &Select) -> bool {
    let is_form = |variant: &Variant| PluralCategory::from_name(variant.key).is_some() || is_number(variant.key);
    variable(select.selector).is_some()
        && select.variants.iter().all(is_form)
        && select.variants.iter().any(|variant| variant.key == "other")
}

fn is_number(key: &str) -> bool {
    key.starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

pub(super) fn placed<'t, 'a>(pattern: &'t Pattern<'a>) -> impl Iterator<Item = Placed<'t, 'a>> {
    pattern.elements.iter().map(|element| (element, pattern.indent.unwrap_or(0)))
}

/// A variant of the translation.
struct Branch<'t, 'a> {
    key: &'a str,
    is_default: bool,
    form: Option<PluralForm>,
    source: &'t Variant<'a>,
}

pub(super) struct Expander<'e, 'p, 'a> {
    pub(super) pass: &'e mut Pass<'p>,
    pub(super) newline: &'static str,
    /// The selectors around the current sentence, each with the key of the source's variant and the target's.
    pub(super) chosen: Vec<(&'a str, &'a str, &'a str)>,
    pub(super) is_translated: bool,
}

impl<'a> Expander<'_, '_, 'a> {
    /// The translation of some elements. Any further lines of it get the `indent`.
    pub(super) fn write(
        &mut self,
        unit: &Unit,
        elements: &[Placed<'_, 'a>],
        counter: Option<&str>,
        indent: usize,
    ) -> Result<String> {
        let first = elements.iter().enumerate().find_map(|(at, (element, _))| Some((at, as_select(element)?)));
        let Some((at, select)) = first else { return self.sentence(unit, elements, counter, indent) };
        let with = |variant| {
            let (before, after) = (elements[..at].iter().copied(), elements[at + 1..].iter().copied());
            before.chain(placed(variant)).chain(after).collect::<Vec<_>>()
        };
        let earlier = self.chosen.iter().find(|(selector, ..)| *selector == select.selector);
        if let Some(same) = earlier.and_then(|(_, key, _)| select.variants.iter().find(|variant| variant.key == *key)) {
            return self.write(unit, &with(&same.pattern), counter, indent);
        }
        // A selector that has moved into another's variant is indented with it.
        let own_column = select.variants[0].column.max(2);
        let column = if self.chosen.is_empty() { own_column } else { own_column.max(indent) };
        let mut out = select.head.to_owned();
        for branch in self.branches(select, elements) {
            let form = branch.form.as_ref();
            let counter = form.map_or(counter, |_| variable(select.selector));
            self.chosen.push((select.selector, branch.source.key, branch.key));
            let unit = Unit { form: form.or(unit.form), ..*unit };
            let text = self.write(&unit, &with(&branch.source.pattern), counter, column + INDENT)?;
            self.chosen.pop();
            let lead = format!("{:>column$}", if branch.is_default { "*" } else { "" });
            out.extend([self.newline, &lead, "[", branch.key, "] ", &text]);
        }
        Ok([&out, self.newline, &" ".repeat(column - own_column), select.closing_indent, "}"].concat())
    }

    fn branches<'t>(&self, select: &'t Select<'a>, around: &[Placed]) -> Vec<Branch<'t, 'a>> {
        let same =
            |source: &'t Variant<'a>| Branch { key: source.key, is_default: source.is_default, form: None, source };
        if !is_plural(select) {
            return select.variants.iter().map(same).collect();
        }
        let mut branches: Vec<_> = select.variants.iter().filter(|variant| is_number(variant.key)).map(same).collect();
        let (available, sources): (Vec<_>, Vec<_>) = select
            .variants
            .iter()
            .filter_map(|variant| Some((PluralCategory::from_name(variant.key)?, variant)))
            .unzip();
        let within = select.variants.iter().flat_map(|variant| placed(&variant.pattern));
        let has_count = around.iter().copied().chain(within).any(
            |(element, _)| matches!(element, Element::Placeable(raw) if variable(raw) == variable(select.selector)),
        );
        let rules = self.pass.rules();
        let plurals = if select.selector.contains("\"ordinal\"") { &rules.ordinal } else { &rules.cardinal };
        let has_default = branches.iter().any(|branch| branch.is_default);
        for form in plurals.forms() {
            if form.single && branches.iter().any(|branch| branch.key == form.example) {
                continue;
            }
            branches.push(Branch {
                key: form.category.name(),
                is_default: !has_default && form.category == PluralCategory::Other,
                form: Some(form.clone()),
                source: sources[forms::source(self.pass, form, &available, has_count)],
            });
        }
        branches
    }

    fn sentence(&mut self, unit: &Unit, elements: &[Placed], counter: Option<&str>, indent: usize) -> Result<String> {
        let sentence = Sentence::new(elements, counter);
        // The innermost plural form is named by the unit's own `form`.
        let mut keys: Vec<_> = self.chosen.iter().map(|&(.., key)| key).collect();
        if let Some(at) = unit.form.and_then(|form| keys.iter().rposition(|&key| key == form.category.name())) {
            keys.remove(at);
        }
        let variant = keys.join(", ");
        let location = if keys.is_empty() { unit.location.into() } else { format!("{} [{variant}]", unit.location) };
        let unit = Unit { location: &location, disambiguation: Some(&variant), ..*unit };
        let translated = self.pass.inline(&unit, &sentence.inline)?;
        if !self.pass.is_merging() {
            return Ok(String::new());
        }
        self.is_translated |= translated.as_ref().is_some_and(|translated| translated.complete);
        let parts = translated.as_ref().map_or(&sentence.source, |translated| &translated.value);
        Ok(sentence.write(parts, &[self.newline, &" ".repeat(indent)].concat()))
    }
}
