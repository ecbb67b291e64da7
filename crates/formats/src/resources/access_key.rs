//! Finds the marker of a menu's access key, as in `&File` and `_Open`, in formats that do not say whether they have one.

const LONGEST_LABEL: usize = 80;

#[derive(Clone, Copy)]
pub(super) struct AccessKeys {
    /// An underscore is more often part of a name, so the file must have clear cases.
    has_underscores: bool,
}

impl AccessKeys {
    pub(super) fn of(file: &str) -> Self {
        let bytes = file.as_bytes();
        let is_clear = |&at: &usize| match bytes.get(at.saturating_sub(1)..at + 3) {
            Some([b'"' | b' ' | b'=', b'_', first, second]) => {
                first.is_ascii_uppercase() && second.is_ascii_lowercase()
            }
            _ => false,
        };
        Self { has_underscores: memchr::memchr_iter(b'_', bytes).filter(is_clear).nth(1).is_some() }
    }

    pub(super) fn marker(self, text: &str) -> Option<char> {
        memchr::memchr2(b'&', b'_', text.as_bytes())?;
        let around = |marker: char| {
            let (before, after) = text.split_once(marker).filter(|_| text.len() <= LONGEST_LABEL)?;
            (after.starts_with(char::is_alphabetic) && !after.contains(marker)).then_some((before, after))
        };
        if let Some((before, after)) = around('&') {
            let is_abbreviation = before.ends_with(char::is_uppercase) && after.starts_with(char::is_uppercase);
            let is_syntax = after.trim_start_matches(char::is_alphanumeric).starts_with([';', '=']);
            return (!is_abbreviation && !is_syntax).then_some('&');
        }
        let (before, _) = around('_').filter(|_| self.has_underscores)?;
        let word = before.rsplit(' ').next().unwrap_or(before);
        let is_in_word = word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase);
        let opens_dialog = text.starts_with(char::is_uppercase) && (text.ends_with('…') || text.ends_with("..."));
        (word.is_empty() || is_in_word || opens_dialog).then_some('_')
    }
}
