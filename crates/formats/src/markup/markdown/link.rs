//! Links and images: their text, their titles, and the labels that must still match a definition.

use std::mem;
use std::ops::Range;

use pulldown_cmark::LinkType;
use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::escape::escape_title;
use super::reader::Reader;
use crate::Result;
use crate::markup::run::{Code, Run, Spelling};
use crate::plain::wrap::single_spaced;
use crate::unit::Unit;

/// A link or an image whose end is still to come.
pub(super) struct Link {
    kind: LinkType,
    title: String,
    label: String,
    /// The run around an image or an opaque link, set aside while its own text is read.
    outer: Option<Run>,
}

/// Whether the text of a link is its address, or a name that something outside the file resolves.
fn is_opaque(kind: LinkType) -> bool {
    matches!(kind, LinkType::Autolink | LinkType::Email | LinkType::CollapsedUnknown | LinkType::ShortcutUnknown)
}

impl Reader<'_, '_, '_> {
    pub(super) fn start_link(&mut self, span: Range<usize>, kind: LinkType, title: &str, label: &str) {
        let opener = &self.source()[span.start..];
        let outer = (!opener.starts_with('[') || is_opaque(kind)).then(|| mem::take(&mut self.flow.run));
        self.links.push(Link { kind, title: title.to_owned(), label: label.to_owned(), outer });
        self.done = span.start + 1 + usize::from(opener.starts_with('!'));
        let code = Code::opener("link", Spelling::Bracket, true);
        self.flow.add(span.start..self.done, "", |run, span| run.open(span, None, code));
    }

    pub(super) fn end_link(&mut self, mut span: Range<usize>) -> Result<()> {
        let (Some(link), source) = (self.links.pop(), self.source()) else { return Ok(()) };
        // The parser leaves the `[]` of a collapsed reference out of its span.
        if matches!(link.kind, LinkType::Collapsed | LinkType::CollapsedUnknown)
            && source[span.end..].starts_with("[]")
            && !source[..span.end].ends_with("][]")
        {
            span.end += 2;
        }
        let tail = self.done.min(span.end)..span.end;
        self.done = span.end;
        let spelling = match link.kind {
            kind if is_opaque(kind) => {
                self.flow.run = link.outer.unwrap_or_default();
                let label = source[span.clone()].trim_matches(['<', '>']);
                self.flow.code(span, Code::quoting(Role::Alone(CodeKind::Word), label));
                return Ok(());
            }
            LinkType::Shortcut | LinkType::Collapsed => {
                // The parser's label is free of the marks of a quotation, but it is masked.
                let written = source[span.start..tail.start].split_once('[').map(|(_, label)| label);
                Spelling::Reference(format!(
                    "][{}]",
                    written.filter(|label| !label.contains(['\n', '\r'])).unwrap_or(&link.label)
                ))
            }
            _ => Spelling::Bracket,
        };
        if link.kind == LinkType::Inline && !link.title.is_empty() && !self.flow.elements.is_locked() {
            self.link_title(tail.start..tail.end - 1, &link.title)?;
        }
        self.flow.add(tail, "", |run, span| run.close(span, None, spelling));
        if let Some(outer) = link.outer {
            self.flow.flush_as("alt")?;
            self.flow.run = outer;
            self.flow.code(span, Code::new(Role::Alone(CodeKind::Anchor), "image"));
        }
        Ok(())
    }

    /// Translates the title that `span` ends with.
    pub(super) fn link_title(&mut self, span: Range<usize>, title: &str) -> Result<()> {
        let written = self.masked[span.clone()].trim_end();
        let Some(closer) = written.chars().next_back().filter(|closer| "\"')".contains(*closer)) else { return Ok(()) };
        let openers = written[..written.len() - 1].rmatch_indices(if closer == ')' { '(' } else { closer });
        let Some(opener) = openers.map(|(at, _)| at).find(|&at| !written[..at].ends_with('\\')) else { return Ok(()) };
        let span = span.start + opener + 1..span.start + written.len() - 1;
        if self.masked[span.clone()] != self.source()[span.clone()] {
            self.flow.skip("link titles with template tags or other marks");
            return Ok(());
        }
        let location = format!("line {}, title", self.flow.splice.line(span.start));
        let title = single_spaced(title);
        if let Some(translated) = self.flow.pass.text(&Unit::prose(&location), &title)? {
            self.flow.splice.replace(span, escape_title(&translated.value, closer, self.place));
        }
        Ok(())
    }
}
