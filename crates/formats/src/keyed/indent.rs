//! The white space and comments around entries.

use crate::splice::lines;

/// One level of a file's indentation.
pub(super) fn unit(text: &str) -> &str {
    let indents = lines(text).filter(|line| !line.trim_start().starts_with(['*', '#'])).filter_map(|line| {
        let rest = line.trim_start_matches([' ', '\t']);
        (!rest.is_empty() && rest.len() < line.len()).then(|| &line[..line.len() - rest.len()])
    });
    indents.take(200).min_by_key(|indent| indent.len()).unwrap_or_default()
}

/// An indent, and the unit that deeper levels add to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Indent<'a> {
    pub(super) base: &'a str,
    pub(super) unit: &'a str,
}

/// Rewrites all lines but the first from one indentation to another, with `newline` between them.
pub(super) fn shift(text: &str, from: Indent, to: Indent, newline: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (index, line) in lines(text).enumerate() {
        out.push_str(if index > 0 { newline } else { "" });
        let Some(mut rest) = line.strip_prefix(from.base).filter(|_| index > 0 && !line.is_empty()) else {
            out.push_str(line);
            continue;
        };
        out.push_str(to.base);
        while let Some(deeper) = rest.strip_prefix(from.unit).filter(|_| !from.unit.is_empty() && !to.unit.is_empty()) {
            out.push_str(to.unit);
            rest = deeper;
        }
        out.push_str(rest);
    }
    out
}

/// The length of the comment that `text` starts with, in any keyed format's syntax.
pub(super) fn comment(text: &str) -> Option<usize> {
    let block = [("/*", "*/"), ("<!--", "-->")].into_iter().find(|(open, _)| text.starts_with(open));
    match block {
        Some((_, close)) => text.find(close).map(|at| at + close.len()),
        None => {
            (text.starts_with(['#', '!']) || text.starts_with("//")).then(|| lines(text).next().map_or(0, str::len))
        }
    }
}

/// An entry's text without the comments before it.
pub(super) fn after_comments(mut text: &str) -> &str {
    while let Some(length) = comment(text) {
        text = text[length..].trim_start();
    }
    text
}

/// The line breaks in the white space that ends at `at`.
pub(super) fn breaks_before(text: &str, at: usize) -> usize {
    text[text[..at].trim_end().len()..at].matches('\n').count()
}
