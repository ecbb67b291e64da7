//! The tags of template languages and site generators: Jinja, Liquid, Handlebars, Go, Hugo, ERB and PHP.

use memchr::memmem;
use tolka_text::CodeKind;
use tolka_text::message::Role;

/// The search for an end is bounded, so that a file full of unclosed tags stays quick.
const LONGEST_TAG: usize = 4096;
const LONGEST_BODY: usize = 65_536;

/// Tags around something other than prose.
const CODE_WRAPPERS: [&str; 12] = [
    "highlight",
    "code",
    "codeblock",
    "comment",
    "mermaid",
    "math",
    "katex",
    "chart",
    "echarts",
    "schema",
    "javascript",
    "stylesheet",
];
const KEYWORDS: [&str; 22] = [
    "if",
    "elif",
    "elsif",
    "else",
    "elseif",
    "unless",
    "for",
    "foreach",
    "range",
    "with",
    "case",
    "when",
    "block",
    "define",
    "depend",
    "set",
    "assign",
    "capture",
    "raw",
    "plural",
    "blocktrans",
    "blocktranslate",
];

pub(super) struct Template {
    pub(super) length: usize,
    pub(super) role: Role,
}

impl Template {
    /// The tag that `text` starts with.
    #[inline]
    pub(super) fn at_start_of(text: &str) -> Option<Self> {
        let close = match text.as_bytes() {
            [b'{', b'{', b'{', ..] => "}}}",
            [b'{', b'{', b'!', b'-', b'-', ..] => "--}}",
            [b'{', b'{', ..] => "}}",
            [b'{', b'%', ..] => "%}",
            [b'{', b'#', b' ' | b'-' | b'\r' | b'\n', ..] => "#}",
            [b'<', b'%', ..] => "%>",
            [b'<', b'?', ..] => "?>",
            _ => return None,
        };
        // PHP may be long, and need not be closed.
        let length = match text.starts_with("<?php") {
            true => end_of(text, 2, close, text.len()).unwrap_or(text.len()),
            false => end_of(text, 2, close, LONGEST_TAG)?,
        };
        let tag = &text[..length];
        if close == "}}" && (tag.contains("\n\n") || tag.contains("\n\r\n")) {
            return None;
        }
        let inside = tag[2..].trim_start_matches("php").trim_start_matches(['-', '~', ' ', '\t', '\r', '\n']);
        let is_shortcode = close == "}}" && inside.starts_with(['<', '%']);
        let inside = if is_shortcode { inside[1..].trim_start() } else { inside };
        let name = &inside[..inside.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(inside.len())];
        if let Some(length) = (is_shortcode || close == "%}").then(|| end_of_code(text, length, name)).flatten() {
            return Some(Self { length, role: Role::Alone(CodeKind::Word) });
        }
        let is_output = tag.starts_with("<%-") || inside.starts_with('=') || name == "echo";
        let is_control = KEYWORDS.contains(&name)
            || name == "end"
            || (close == "%}" && name.starts_with("end"))
            || (!is_shortcode && inside.starts_with(['#', '/', '^']))
            || (tag.starts_with('<') && !is_output);
        let role = if close == "#}" || inside.starts_with('!') || inside.starts_with("/*") {
            Role::Alone(CodeKind::Anchor)
        } else if is_control {
            Role::InOrder(CodeKind::Break)
        } else if is_shortcode || close == "%}" {
            // It may be one half of a pair.
            Role::InOrder(if inside.starts_with('/') { CodeKind::Anchor } else { CodeKind::Word })
        } else {
            Role::Alone(CodeKind::Word)
        };
        Some(Self { length, role })
    }

    /// Whether it only prints a value, and so belongs to its sentence even on a line of its own.
    pub(super) fn is_value(&self) -> bool {
        self.role == Role::Alone(CodeKind::Word)
    }
}

/// The offset after the first `needle` from `from` on, if it is within reach.
pub(super) fn end_of(text: &str, from: usize, needle: &str, reach: usize) -> Option<usize> {
    let window = text.as_bytes().get(from..text.len().min(from + reach))?;
    memmem::find(window, needle.as_bytes()).map(|at| from + at + needle.len())
}

/// The end of the tag that closes a wrapper of code: `{{< /name >}}`, `{% endname %}` or Zola's `{% end %}`.
fn end_of_code(text: &str, from: usize, name: &str) -> Option<usize> {
    if !CODE_WRAPPERS.contains(&name) {
        return None;
    }
    let (open, close, end) = if text.starts_with("{%") { ("{%", "%}", "end") } else { ("{{", "}}", "/") };
    let body = &text[from..text.floor_char_boundary(from + LONGEST_BODY)];
    for at in memmem::find_iter(body.as_bytes(), open).map(|at| from + at + open.len()) {
        let inside = text[at..].trim_start_matches(['<', '%', '-', ' ']);
        // Another of its kind shows that this one stood alone.
        if inside.starts_with(name) {
            return None;
        }
        if inside.strip_prefix(end).is_some_and(|rest| rest.trim_start().starts_with(name) || rest.starts_with(" %")) {
            return end_of(text, at, close, LONGEST_TAG);
        }
    }
    None
}
