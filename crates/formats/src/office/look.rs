//! The formatting of a run that a reader can see. Runs with equal looks are one stretch of text.

use std::borrow::Cow;
use std::ops::Range;

use super::stylesheet::Inherited;
use crate::xml::Node;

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
/// What text has anyway, unless its style says otherwise.
const USUAL: [&str; 8] = ["auto", "baseline", "000000", "#000000", "+mn-lt", "0% 100%", "continuous", "font-color"];
const FONT_PROPERTIES: [&str; 4] = ["rFonts", "rFont", "latin", "font-name"];
const SYMBOL_FONTS: [&str; 3] = ["Wingdings", "Webdings", "Symbol"];

/// No format has so many, and a file must not be able to make a look slow.
const MOST_PROPERTIES: usize = 100;

/// The property that holds the name of a character style.
pub(super) const STYLE: &str = "rStyle";

/// Properties and their values, sorted by name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Look<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Look<'a> {
    /// For text in a table, a chart or a diagram, whose own style may well make it bold or white.
    pub(super) fn unknown() -> Self {
        Self(["b", "color", "i"].into_iter().map(|name| (name.into(), "?".into())).collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.position(name).ok().map(|at| &*self.0[at].1)
    }

    pub(super) fn set(&mut self, name: impl Into<Cow<'a, str>>, value: Cow<'a, str>) {
        let (name, value) = (name.into(), if matches!(&*value, "1" | "true" | "on") { "".into() } else { value });
        match self.position(&name) {
            Ok(at) => self.0[at].1 = value,
            Err(at) if self.0.len() < MOST_PROPERTIES => self.0.insert(at, (name, value)),
            Err(_) => {}
        }
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&name, |(name, _)| name)
    }

    /// Lays other formatting over this.
    pub(super) fn apply(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, value)| self.set(name.clone(), value.clone()));
    }

    /// Forgets the settings that change nothing. Pasted text is full of them.
    pub(super) fn without(mut self, inherited: &Inherited) -> Self {
        let is_idle = |value: &str| SWITCHED_OFF.contains(&value) || USUAL.contains(&value);
        // A character style comes in between, and may have said otherwise.
        if self.get(STYLE).is_none() {
            self.0.retain(|(name, value)| match inherited.get(name) {
                Some(inherited) => inherited != value && !(is_idle(inherited) && is_idle(value)),
                None => !is_idle(value),
            });
        }
        self
    }

    pub(super) fn into_owned(self) -> Look<'static> {
        Look(self.0.into_iter().map(|(name, value)| (name.into_owned().into(), value.into_owned().into())).collect())
    }

    pub(super) fn is_plain(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn is_link(&self) -> bool {
        self.get("hlinkClick").is_some()
    }

    /// Whether this is `outer` and more, as bold italic is to italic.
    pub(super) fn extends(&self, outer: &Self) -> bool {
        !outer.0.is_empty() && outer.0.iter().all(|property| self.0.binary_search(property).is_ok())
    }

    pub(super) fn is_seen_on_blanks(&self) -> bool {
        let is_seen = |name: &str| label(name).is_some_and(|label| SEEN_ON_BLANKS.contains(&label));
        self.0.iter().any(|(name, value)| is_seen(name) && !SWITCHED_OFF.contains(&&**value))
    }

    /// Whether its letters are drawn as symbols, so that a `J` is a smiling face.
    pub(super) fn is_symbolic(&self) -> bool {
        let mut fonts = self.0.iter().filter(|(name, _)| FONT_PROPERTIES.contains(&&**name));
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
                None => (*name == STYLE)
                    .then(|| format!("style {}", value.replace("_20_", " ").replace("_5f_", "_")).into()),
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

impl<'a> Node<'a> {
    /// The text of a span within this node.
    pub(super) fn slice(self, span: Range<usize>) -> &'a str {
        &self.raw()[span.start - self.span().start..span.end - self.span().start]
    }
}
