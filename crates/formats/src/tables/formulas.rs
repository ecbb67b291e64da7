//! What a workbook's formulas, validations and filters say about the text in its cells.

use std::collections::HashMap;

use tolka_text::has_words;

use crate::Report;

/// Functions that find a cell or a column by its text. `LOOKUP(` also covers `VLOOKUP(` and its like.
const LOOKUPS: [&str; 9] =
    ["LOOKUP(", "MATCH(", "INDIRECT(", "GETPIVOTDATA(", "DSUM(", "DGET(", "DCOUNT", "DAVERAGE(", "DMAX("];
const COMPARISONS: [&str; 8] = ["NTIF", "UMIF", "AGEIF", "IFS(", "SEARCH(", "FIND(", "EXACT(", "SWITCH("];
/// No formula spells out a longer text.
const LONGEST_LITERAL: usize = 1024;

#[derive(Default)]
pub(super) struct Formulas {
    /// By the text in lower case, since spreadsheets compare without regard to it.
    compared: HashMap<String, Comparison>,
    /// Some formula matches cells against each other.
    pub(super) has_lookups: bool,
    pub(super) has_indirect_references: bool,
}

struct Comparison {
    /// "A formula in Summary!B2".
    by: String,
    is_lookup: bool,
}

impl Formulas {
    /// Reads a cell's formula.
    pub(super) fn read(&mut self, formula: &str, place: impl Fn() -> String, report: &mut Report) {
        let is_lookup = LOOKUPS.iter().any(|name| formula.contains(name));
        let is_comparing = is_lookup || COMPARISONS.iter().any(|name| formula.contains(name));
        self.has_lookups |= is_comparing;
        self.has_indirect_references |= is_lookup && formula.contains("INDIRECT(");
        let mut holds_text = false;
        for (before, literal, after) in literals(formula).filter(|(_, literal, _)| has_words(literal)) {
            holds_text = true;
            if is_comparing || before.ends_with(['=', '>']) || after.starts_with(['=', '<']) {
                self.add(&literal, is_lookup, || format!("A formula in {}", place()));
            }
        }
        if holds_text {
            report.skip("formulas with text");
        }
    }

    /// Reads a condition, all of whose texts are compared. A validation's list is one text with commas.
    pub(super) fn read_condition(&mut self, condition: &str, by: impl Fn() -> String) {
        for (_, literal, _) in literals(condition) {
            literal.split(',').chain([&*literal]).for_each(|text| self.add(text, false, &by));
        }
    }

    pub(super) fn add(&mut self, literal: &str, is_lookup: bool, by: impl FnOnce() -> String) {
        // A criterion may have an operator and wildcards, as in `<>Paid*`.
        let text = literal.trim_matches(['<', '>', '=', '*', ' ']).to_lowercase();
        self.compared.entry(text).or_insert_with(|| Comparison { by: by(), is_lookup }).is_lookup |= is_lookup;
    }

    fn comparison(&self, text: &str) -> Option<&Comparison> {
        (!self.compared.is_empty() && text.len() <= LONGEST_LITERAL)
            .then(|| self.compared.get(&text.trim().to_lowercase()))?
    }

    /// Whether a formula finds a column by this heading.
    pub(super) fn looks_up(&self, heading: &str) -> bool {
        self.comparison(heading).is_some_and(|comparison| comparison.is_lookup)
    }

    /// Warns if a cell that is being translated has a text that something compares.
    pub(super) fn warn_about(&self, text: &str, report: &mut Report) {
        if let Some(Comparison { by, .. }) = self.comparison(text) {
            let text = text.trim();
            report.warn(format!(
                "{by} compares translated text: \"{text}\" will no longer match. Update it afterwards, or leave that \
                 text's column out."
            ));
        }
    }
}

/// Each text in quotation marks, with the formula before and after it.
fn literals(formula: &str) -> impl Iterator<Item = (&str, String, &str)> {
    let mut rest = formula;
    std::iter::from_fn(move || {
        let (before, quoted) = rest.split_once('"')?;
        let end = super::csv::closing_quote(quoted)?;
        rest = &quoted[end + 1..];
        Some((before.trim_end(), quoted[..end].replace("\"\"", "\""), rest.trim_start()))
    })
}
