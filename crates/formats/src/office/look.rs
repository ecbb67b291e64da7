//! The formatting of a run that a reader can see. Runs with equal looks are one stretch of text.

use std::borrow::Cow;

/// Property names in WordprocessingML, DrawingML, SpreadsheetML and OpenDocument, and what a translator is told.
const LABELS: [(&[&str], &str); 12] = [
    (&["hlinkClick"], "link"),
    (&["b", "font-weight"], "bold"),
    (&["i", "font-style"], "italic"),
    (&["u", "text-underline-style"], "underline"),
    (&["strike", "dstrike", "text-line-through-style"], "strikethrough"),
    (&["vertAlign", "baseline", "position", "text-position"], "raised or lowered"),
    (&["caps", "smallCaps", "cap", "font-variant", "text-transform"], "capitals"),
    (&["highlight", "shd", "background-color"], "highlight"),
    (&["color", "solidFill"], "colour"),
    (&["rFonts", "rFont", "latin", "font-name", "font-family"], "font"),
    (&["sz", "font-size"], "size"),
    (&["vanish", "display"], "hidden"),
];
const SEEN_ON_BLANKS: [&str; 4] = ["link", "underline", "strikethrough", "highlight"];
const SWITCHED_OFF: [&str; 7] = ["0", "false", "off", "none", "normal", "noStrike", "transparent"];
const FONT_PROPERTIES: [&str; 4] = ["rFonts", "rFont", "latin", "font-name"];
const SYMBOL_FONTS: [&str; 3] = ["Wingdings", "Webdings", "Symbol"];

/// The property that holds the name of a character style.
pub(super) const STYLE: &str = "rStyle";

/// Properties and their values, sorted by name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Look<'a>(Vec<(&'a str, Cow<'a, str>)>);

impl<'a> Look<'a> {
    pub(super) fn set(&mut self, name: &'a str, value: Cow<'a, str>) {
        let value = if matches!(&*value, "1" | "true" | "on") { "".into() } else { value };
        match self.0.binary_search_by_key(&name, |(name, _)| name) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => self.0.insert(at, (name, value)),
        }
    }

    /// Lays an inner span's formatting over this.
    pub(super) fn apply(&mut self, inner: &Self) {
        inner.0.iter().for_each(|(name, value)| self.set(name, value.clone()));
    }

    /// Whether this is `outer` and more, as bold italic is to italic.
    pub(super) fn extends(&self, outer: &Self) -> bool {
        !outer.0.is_empty() && outer.0.iter().all(|property| self.0.binary_search(property).is_ok())
    }

    pub(super) fn is_seen_on_blanks(&self) -> bool {
        let is_seen = |name| label(name).is_some_and(|label| SEEN_ON_BLANKS.contains(&label));
        self.0.iter().any(|(name, value)| is_seen(name) && !SWITCHED_OFF.contains(&&**value))
    }

    /// Whether its letters are drawn as symbols, so that a `J` is a smiling face.
    pub(super) fn is_symbolic(&self) -> bool {
        let mut fonts = self.0.iter().filter(|(name, _)| FONT_PROPERTIES.contains(name));
        fonts.any(|(_, font)| SYMBOL_FONTS.iter().any(|symbols| font.starts_with(symbols)))
    }

    /// How it stands out from the text around it: "bold, italic".
    pub(super) fn describe(&self, around: &Self) -> String {
        let added = self.0.iter().filter(|property| around.0.binary_search(property).is_err());
        let mut labels: Vec<Cow<str>> = Vec::new();
        for (name, value) in added {
            labels.extend(match label(name) {
                Some(label) if SWITCHED_OFF.contains(&&**value) => Some(format!("no {label}").into()),
                Some(label) => Some(label.into()),
                None => (*name == STYLE).then(|| format!("style {value}").into()),
            });
        }
        labels.dedup();
        match labels.is_empty() {
            true if self.0.is_empty() || around.extends(self) => "plain".to_owned(),
            true => "formatting".to_owned(),
            false => labels.join(", "),
        }
    }
}

fn label(property: &str) -> Option<&'static str> {
    LABELS.iter().find(|(names, _)| names.contains(&property)).map(|(_, label)| *label)
}
