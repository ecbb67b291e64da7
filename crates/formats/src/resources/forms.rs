//! Plural messages whose forms are plain strings.

use tolka_text::{PluralCategory, PluralForm};

use crate::Result;
use crate::pass::{Form, Pass, Translated};
use crate::unit::Unit;

/// Offers the `sources` of one message, for each of the target's `forms`.
pub(super) fn offer(
    pass: &mut Pass,
    unit: &Unit,
    forms: &[PluralForm],
    sources: &[(PluralCategory, &str)],
) -> Result<Option<Translated<Vec<Form<String>>>>> {
    let available: Vec<_> = sources.iter().map(|&(category, _)| category).collect();
    // Without a number in it, nothing would tell an engine to turn "albums" into a singular.
    let is_countless = !sources.iter().any(|(_, text)| has_placeholder(text));
    let singular = available.iter().position(|&category| is_countless && category == PluralCategory::One);
    let choose = |category, source| singular.filter(|_| category == Some(PluralCategory::One)).unwrap_or(source);
    let mut translated = pass.plural_into(forms, unit, &available, |pass, unit, source| {
        pass.text(unit, sources[choose(unit.form.map(|form| form.category), source)].1)
    })?;
    for form in translated.iter_mut().flat_map(|translated| &mut translated.value) {
        form.source = choose(Some(form.category), form.source);
    }
    Ok(translated)
}

pub(super) fn has_placeholder(text: &str) -> bool {
    text.contains(['{', '%', '$'])
}
