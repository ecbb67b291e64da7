//! Which of a source's plural forms each of the target's is translated from.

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
    let has_count = sources.iter().any(|(_, text)| has_placeholder(text));
    let mut chosen = Vec::new();
    let mut translated = pass.plural_into(forms, unit, &available, |pass, unit, usual| {
        let source = unit.form.map_or(usual, |form| source(pass, form, &available, has_count));
        chosen.push(source);
        pass.text(unit, sources[source].1)
    })?;
    let forms = translated.iter_mut().flat_map(|translated| &mut translated.value);
    forms.zip(chosen).for_each(|(form, source)| form.source = source);
    Ok(translated)
}

/// An index into `available`. Without a count in the text, nothing would tell an engine to make "albums" singular.
pub(super) fn source(pass: &Pass, form: &PluralForm, available: &[PluralCategory], has_count: bool) -> usize {
    let takes_own = pass.reads_targets() || (!has_count && form.category == PluralCategory::One);
    let own = available.iter().position(|&category| takes_own && category == form.category);
    own.unwrap_or_else(|| form.source_among(available))
}

pub(super) fn has_placeholder(text: &str) -> bool {
    text.contains(['{', '%', '$'])
}
