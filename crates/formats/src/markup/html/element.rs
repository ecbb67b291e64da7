//! What each element means for translation, and which elements are open.

use std::borrow::Cow;

use tolka_text::CodeKind;

use super::tag::Tag;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Display {
    Block,
    /// A block with no content.
    Rule,
    Void(CodeKind, &'static str),
    Format(&'static str),
    /// A link, a button, a custom element or a component.
    Other,
}

impl Display {
    pub(crate) fn of(name: &str) -> Self {
        match name {
            "address" | "article" | "aside" | "audio" | "blockquote" | "body" | "canvas" | "caption" | "center"
            | "colgroup" | "datalist" | "dd" | "details" | "dialog" | "dir" | "div" | "dl" | "dt" | "fieldset"
            | "figcaption" | "figure" | "footer" | "form" | "frameset" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6"
            | "head" | "header" | "hgroup" | "html" | "iframe" | "legend" | "li" | "main" | "menu" | "nav"
            | "noframes" | "noscript" | "ol" | "optgroup" | "option" | "p" | "pre" | "search" | "section"
            | "select" | "summary" | "table" | "tbody" | "td" | "template" | "textarea" | "tfoot" | "th" | "thead"
            | "title" | "tr" | "ul" | "video" | "xmp" => Self::Block,
            "base" | "col" | "frame" | "hr" | "link" | "meta" => Self::Rule,
            "br" => Self::Void(CodeKind::Break, "line break"),
            "img" => Self::Void(CodeKind::Anchor, "image"),
            "input" => Self::Void(CodeKind::Anchor, "input field"),
            "area" | "embed" | "param" | "source" | "track" | "wbr" => Self::Void(CodeKind::Anchor, "tag"),
            "b" | "strong" => Self::Format("bold"),
            "i" | "em" | "cite" | "dfn" => Self::Format("italic"),
            "u" | "ins" => Self::Format("underline"),
            "s" | "del" | "strike" => Self::Format("strikethrough"),
            "sub" => Self::Format("subscript"),
            "sup" => Self::Format("superscript"),
            "abbr" | "acronym" => Self::Format("abbreviation"),
            "q" => Self::Format("quotation"),
            "bdi" | "bdo" | "big" | "data" | "font" | "mark" | "nobr" | "rb" | "ruby" | "small" | "span" | "time" => {
                Self::Format("formatting")
            }
            _ => Self::Other,
        }
    }

    pub(crate) fn is_block(self) -> bool {
        matches!(self, Self::Block | Self::Rule)
    }

    pub(crate) fn is_void(self) -> bool {
        matches!(self, Self::Rule | Self::Void(..))
    }

    pub(crate) fn label(self, name: &str) -> Cow<'static, str> {
        match self {
            Self::Format(label) => label.into(),
            _ if name == "a" => "link".into(),
            _ => name.to_owned().into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Treatment {
    /// As its parent.
    Inherit,
    Translate,
    /// The author has marked it as not to be translated.
    Protect,
    /// Its content is not prose: what the plan calls such elements, and their part in a sentence.
    Keep(&'static str, CodeKind),
}

impl Treatment {
    pub(crate) fn of(tag: &Tag) -> Self {
        let classes = tag.value("class").or(tag.value("className")).unwrap_or_default();
        let has_class = |wanted: &str| classes.split_ascii_whitespace().any(|class| class == wanted);
        // On the root, the mark is there to turn off the browser's own translation.
        let is_root = tag.name == "html";
        // A link in a language menu names its language in that language.
        let is_language_choice = tag.value("hreflang").is_some_and(|language| tag.has("lang", &[language]));
        match &*tag.name {
            "script" | "style" => Self::Keep("scripts and styles", CodeKind::Anchor),
            _ if !is_root && (tag.has("translate", &["no"]) || has_class("notranslate")) => Self::Protect,
            _ if is_language_choice => Self::Protect,
            _ if tag.has("translate", &["yes", ""]) => Self::Translate,
            "pre" | "xmp" | "CodeBlock" | "FileTree" | "Mermaid" => Self::Keep("code blocks", CodeKind::Word),
            "code" | "kbd" | "samp" | "tt" | "var" | "Code" => Self::Keep("pieces of inline code", CodeKind::Word),
            "math" | "m:math" | "mml:math" => Self::Keep("formulas", CodeKind::Word),
            "span" | "div" if has_class("math") || has_class("katex") => Self::Keep("formulas", CodeKind::Word),
            "svg" | "svg:svg" => Self::Keep("drawings", CodeKind::Anchor),
            "rt" | "rp" => Self::Keep("ruby annotations", CodeKind::Anchor),
            "textarea" => Self::Keep("values of text fields", CodeKind::Anchor),
            _ => Self::Inherit,
        }
    }

    pub(crate) fn locks_content(self, is_parent_locked: bool) -> bool {
        matches!(self, Self::Keep(..)) || self.locks_attributes(is_parent_locked)
    }

    pub(crate) fn locks_attributes(self, is_parent_locked: bool) -> bool {
        match self {
            Self::Inherit | Self::Keep(..) => is_parent_locked,
            Self::Translate => false,
            Self::Protect => true,
        }
    }

    pub(crate) fn skipped(self) -> Option<&'static str> {
        match self {
            Self::Inherit | Self::Translate => None,
            Self::Protect => Some("elements marked as not to be translated"),
            Self::Keep(what, _) => Some(what),
        }
    }

    pub(crate) fn kind(self) -> CodeKind {
        if let Self::Keep(_, kind) = self { kind } else { CodeKind::Word }
    }
}

struct Open {
    name: String,
    is_block: bool,
    is_locked: bool,
}

/// The open blocks, and the open inline elements that decide whether text is translated. Old pages leave
/// thousands of other inline elements open.
#[derive(Default)]
pub(crate) struct Elements(Vec<Open>);

impl Elements {
    pub(crate) fn depth(&self) -> usize {
        self.0.len()
    }

    /// The depth of the innermost block.
    pub(crate) fn block_depth(&self) -> usize {
        self.0.iter().rposition(|open| open.is_block).map_or(0, |index| index + 1)
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.0.last().is_some_and(|open| open.is_locked)
    }

    pub(crate) fn is_within_locked_inline(&self) -> bool {
        self.0.iter().rev().take_while(|open| open.is_locked).any(|open| !open.is_block)
    }

    pub(crate) fn open(&mut self, name: &str, display: Display, is_locked: bool) {
        if display.is_block() || is_locked != self.is_locked() || self.0.iter().any(|open| open.name == name) {
            self.0.push(Open { name: name.to_owned(), is_block: display.is_block(), is_locked });
        }
    }

    pub(crate) fn close(&mut self, name: &str) {
        let is_heading = |name: &str| matches!(name.as_bytes(), [b'h', b'1'..=b'6']);
        let ends = |open: &Open| {
            open.name == name || (is_heading(name) && is_heading(&open.name)) || (name == "ruby" && open.name == "rt")
        };
        self.truncate(self.0.iter().rposition(ends).unwrap_or(self.0.len()));
    }

    pub(crate) fn truncate(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    /// Closes the elements whose end tag HTML lets an author leave out before this start tag.
    pub(crate) fn close_implied_by(&mut self, name: &str, display: Display) {
        if display.is_block() && self.0.iter().rfind(|open| open.is_block).is_some_and(|open| open.name == "p") {
            let is_phrasing = matches!(name, "audio" | "video" | "canvas" | "iframe" | "select" | "textarea" | "title");
            if !is_phrasing && !matches!(name, "noscript" | "template" | "link" | "meta" | "datalist") {
                self.close("p");
            }
        }
        let (ended, scope): (&[&str], &[&str]) = match name {
            "li" => (&["li"], &["ul", "ol", "menu"]),
            "dt" | "dd" => (&["dt", "dd"], &["dl"]),
            "td" | "th" => (&["td", "th"], &["tr", "table"]),
            "tr" => (&["tr", "td", "th", "caption", "colgroup"], &["table"]),
            "thead" | "tbody" | "tfoot" => (&["thead", "tbody", "tfoot", "tr", "caption", "colgroup"], &["table"]),
            "option" => (&["option"], &["select", "datalist"]),
            "optgroup" => (&["option", "optgroup"], &["select"]),
            "rt" | "rp" => (&["rt", "rp"], &[]),
            "body" => (&["head"], &[]),
            _ => return,
        };
        let start = self.0.iter().rposition(|open| scope.contains(&&*open.name)).map_or(0, |scope| scope + 1);
        if let Some(offset) = self.0[start..].iter().position(|open| ended.contains(&&*open.name)) {
            self.truncate(start + offset);
        }
    }
}
