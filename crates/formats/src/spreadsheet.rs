//! Keeps a spreadsheet from running a text in a CSV file as a formula, by the apostrophe that marks a cell as text.

/// Whether a spreadsheet would run a cell with this text. Some skip white space before the sign.
pub(crate) fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// The text, with an apostrophe before it if it would be run.
pub fn guard_formula(text: String) -> String {
    if is_formula(&text) { format!("'{text}") } else { text }
}

/// Undoes [`guard_formula`].
pub(crate) fn unguard_formula(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}
