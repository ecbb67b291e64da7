//! HTML pages, XHTML and templates. Markdown and EPUB share this code for their HTML.
//!
//! The scanner is Tolka's own because a template is not HTML until it is filled in: a standard tokenizer ends
//! `href="{{ url("home") }}"` at the second quote, and `<?php if ($a > 1) ?>` at the first `>`.

pub(super) mod attributes;
pub(super) mod element;
pub(super) mod escape;
pub(super) mod language;
pub(super) mod tag;

use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::flow::Flow;
use super::front_matter;
use super::run::Code;
use super::template::{Template, end_of};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use escape::{Fragment, fragments};
use tag::Tag;

/// Elements in which a `<` starts no tag.
const RAW_TEXT: [&str; 5] = ["script", "style", "textarea", "xmp", "title"];

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let body = front_matter::walk(splice, pass)?;
    let mut flow = Flow::new(splice, pass);
    flow.page(body)?;
    flow.declare_encoding(body);
    Ok(())
}

impl Flow<'_, '_, '_> {
    /// Reads the file as HTML from `start` on.
    pub(super) fn page(&mut self, start: usize) -> Result<()> {
        match self.html(&self.splice.text()[start..], start)? {
            Some(at) => Err(self.splice.error(at, "this tag or comment is never closed")),
            None => self.flush(),
        }
    }

    /// Reads HTML that stands at `base` in the file. If it breaks off inside a tag or a comment, says where that starts.
    pub(super) fn html(&mut self, html: &str, base: usize) -> Result<Option<usize>> {
        let (mut done, mut at) = (0, 0);
        while let Some(found) = memchr::memchr2(b'<', b'{', &html.as_bytes()[at..]) {
            at += found;
            let (rest, template) = (&html[at..], Template::at_start_of(&html[at..]));
            if template.is_none() && !Tag::starts(rest) && !rest.starts_with("<!") {
                at += 1;
                continue;
            }
            self.html_text(&html[done..at], base + done);
            let length = match template {
                Some(template) => Some(self.template(rest, base + at, &template)?),
                None if rest.starts_with("<!") => self.declaration(rest, base + at),
                None => Tag::parse(rest, base + at).map(|tag| self.element(rest, &tag)).transpose()?,
            };
            let Some(length) = length else { return Ok(Some(base + at)) };
            at += length;
            done = at;
        }
        self.html_text(&html[done..], base + done);
        Ok(None)
    }

    fn html_text(&mut self, text: &str, at: usize) {
        for (span, fragment) in fragments(text, at) {
            match fragment {
                Fragment::Literal(text) => self.literal(span.start, text),
                Fragment::Decoded(text) => self.add(span, &text, |run, span| run.push_decoded(span, &text)),
                Fragment::Code(role, text) => self.code(span, Code::quoting(role, text)),
            }
        }
    }

    fn template(&mut self, rest: &str, at: usize, template: &Template) -> Result<usize> {
        let (tag, after) = rest.split_at(template.length);
        if !tag.starts_with("<?xml") {
            self.skip("template tags");
        }
        let ends_line = after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        let is_alone = !template.is_value() && ends_line && self.splice.indent_before(at).is_some();
        if is_alone && !self.run.has_open_pair() && !self.elements.is_locked() {
            self.flush()?;
        } else {
            self.code(at..at + tag.len(), Code::quoting(template.role, tag));
        }
        Ok(tag.len())
    }

    /// A comment, a document type or a CDATA section.
    fn declaration(&mut self, rest: &str, at: usize) -> Option<usize> {
        let through = |end: &str| end_of(rest, 2, end, rest.len());
        let length = if rest.starts_with("<!--") {
            self.skip("comments");
            through("-->")?
        } else if rest.starts_with("<![CDATA[") {
            self.skip("CDATA sections");
            through("]]>")?
        } else {
            let end = through(">")?;
            let is_doctype = rest.get(2..9).is_some_and(|name| name.eq_ignore_ascii_case("doctype"));
            let end = if is_doctype && rest[..end].contains('[') { through("]>")? } else { end };
            if is_doctype {
                self.languages.charset_goes_after(at + end);
            }
            end
        };
        self.code(at..at + length, Code::new(Role::Alone(CodeKind::Anchor), "comment"));
        Some(length)
    }

    /// Takes a tag, and after it any raw text. Returns the length of both.
    fn element(&mut self, rest: &str, tag: &Tag) -> Result<usize> {
        self.tag(tag)?;
        let content = &rest[tag.span.len()..];
        if tag.is_end || tag.is_self_closing || !RAW_TEXT.contains(&&*tag.name) {
            return Ok(tag.span.len());
        }
        let is_end = |at: &usize| {
            content.get(at + 2..at + 2 + tag.name.len()).is_some_and(|name| name.eq_ignore_ascii_case(&tag.name))
        };
        let length = memchr::memmem::find_iter(content.as_bytes(), "</").find(is_end).unwrap_or(content.len());
        if self.elements.is_locked() {
            self.run.grow_whole(tag.span.end..tag.span.end + length, "");
        } else {
            self.html_text(&content[..length], tag.span.end);
        }
        Ok(tag.span.len() + length)
    }
}
