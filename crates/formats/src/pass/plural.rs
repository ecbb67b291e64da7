//! Plural messages in a format's own convention: one segment for each form that the target needs.

use std::ops::Range;

use tolka_text::{PluralCategory, PluralForm};

use super::{Pass, Translated};
use crate::Result;
use crate::splice::Splice;
use crate::unit::Unit;

/// One form of a translated plural message.
pub(crate) struct Form<T> {
    pub(crate) category: PluralCategory,
    /// The source's form that it was translated from, as an index.
    pub(crate) source: usize,
    pub(crate) value: T,
}

impl Pass<'_> {
    /// Offers a message whose source has the `available` forms. For each form of the target, `offer` is given the
    /// unit and the index of the source form to pass on to `text` or `inline`.
    pub(crate) fn plural<T>(
        &mut self,
        unit: &Unit,
        available: &[PluralCategory],
        offer: impl FnMut(&mut Self, &Unit, usize) -> Result<Option<Translated<T>>>,
    ) -> Result<Option<Translated<Vec<Form<T>>>>> {
        self.plural_into(&self.rules.cardinal.forms_for(available), unit, available, offer)
    }

    /// Notes it if a translation that is being read back lacks a form that small whole numbers need.
    pub(crate) fn note_form(&mut self, form: &PluralForm, available: &[PluralCategory]) {
        let is_needed = || self.rules.cardinal.integer_forms().any(|needed| needed.category == form.category);
        if self.reads_targets() && !available.contains(&form.category) && is_needed() {
            self.layout.lack(form.category);
        }
    }

    /// Like [`Self::plural`], for a format with its own idea of the target's `forms`.
    pub(crate) fn plural_into<T>(
        &mut self,
        forms: &[PluralForm],
        unit: &Unit,
        available: &[PluralCategory],
        mut offer: impl FnMut(&mut Self, &Unit, usize) -> Result<Option<Translated<T>>>,
    ) -> Result<Option<Translated<Vec<Form<T>>>>> {
        let mut all = Translated { value: Vec::new(), flagged: false, complete: true, is_all_source: true };
        for form in forms.iter().filter(|_| !available.is_empty()) {
            // A translation that is being read back already has the target's forms.
            let own = available.iter().position(|&category| self.reads_targets() && category == form.category);
            let source = own.unwrap_or_else(|| form.source_among(available));
            let segments = self.segments.len();
            let answer = offer(self, &Unit { form: Some(form), ..*unit }, source)?;
            if self.segments.len() > segments {
                self.note_form(form, available);
            }
            if let Some(one) = answer {
                all.flagged |= one.flagged;
                all.complete &= one.complete;
                all.is_all_source &= one.is_all_source;
                all.value.push(Form { category: form.category, source, value: one.value });
            }
        }
        Ok((all.value.len() == forms.len() && !all.is_all_source).then_some(all))
    }
}

/// Puts the target's forms, each written out as a whole entry, in place of the source's entries at `spans`.
/// `separator` is what the syntax needs between two entries; the white space follows the file.
pub(crate) fn replace_forms(splice: &mut Splice, spans: &[Range<usize>], entries: Vec<String>, separator: &str) {
    let Some(last) = spans.len().min(entries.len()).checked_sub(1) else { return };
    let space =
        splice.indent_before(spans[last].start).map_or(" ".to_owned(), |indent| [splice.newline(), indent].concat());
    for span in &spans[last + 1..] {
        // A surplus entry takes the separator and the line break before it along, unless a comment is in the way.
        let before = splice.text()[..span.start].trim_end();
        let after = &splice.text()[span.end..];
        let surplus = match (before.strip_suffix(separator), after.trim_start().strip_prefix(separator)) {
            (Some(kept), _) => kept.len()..span.end,
            (None, Some(rest)) => before.len()..splice.text().len() - rest.len(),
            (None, None) => {
                let previous = spans.iter().map(|other| other.end).filter(|&end| end <= span.start).max().unwrap_or(0);
                let comma = splice.text()[previous..span.start].find(separator).map(|at| previous + at);
                comma.into_iter().for_each(|at| splice.delete(at..at + separator.len()));
                before.len()..span.end
            }
        };
        splice.delete(surplus);
    }
    let mut entries = entries.into_iter();
    spans[..last].iter().zip(&mut entries).for_each(|(span, entry)| splice.replace(span.clone(), entry));
    splice.replace(spans[last].clone(), entries.collect::<Vec<_>>().join(&[separator, &space].concat()));
}
