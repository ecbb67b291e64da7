//! Gathers a document's text, tags and codes into runs, and has each run translated when its block ends.

use std::ops::Range;

use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::html::element::{Display, Elements, Treatment};
use super::html::escape::Quote;
use super::html::language::Languages;
use super::html::tag::Tag;
use super::run::{Code, Run, Spelling};
use super::write::{self, Syntax};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;

pub(crate) struct Flow<'f, 't, 'p> {
    pub(super) splice: &'f mut Splice<'t>,
    pub(super) pass: &'f mut Pass<'p>,
    pub(super) run: Run,
    /// How the current run is written.
    pub(super) syntax: Syntax<'f>,
    pub(super) elements: Elements,
    pub(super) languages: Languages,
    /// How many runs have new words so far.
    pub(super) reworded: usize,
}

impl<'f, 't, 'p> Flow<'f, 't, 'p> {
    pub(super) fn new(splice: &'f mut Splice<'t>, pass: &'f mut Pass<'p>) -> Self {
        let (languages, syntax) = (Languages::new(pass), Syntax::Html(Quote::NONE));
        Self { splice, pass, run: Run::default(), syntax, elements: Elements::default(), languages, reworded: 0 }
    }

    /// Adds to the run, unless this is inside an element that is not translated.
    pub(super) fn add(&mut self, span: Range<usize>, text: &str, add: impl FnOnce(&mut Run, Range<usize>)) {
        if self.elements.is_locked() { self.run.grow_whole(span, text) } else { add(&mut self.run, span) }
    }

    pub(super) fn literal(&mut self, at: usize, text: &str) {
        self.add(at..at + text.len(), text, |run, _| run.push_literal(at, text));
    }

    pub(super) fn code(&mut self, span: Range<usize>, code: Code) {
        self.add(span, "", |run, span| run.push_code(span, code));
    }

    /// Counts something that is not translated, unless it is inside something that was counted.
    pub(super) fn skip(&mut self, what: &str) {
        if !self.elements.is_locked() {
            self.pass.report.skip(what);
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.flush_as("")
    }

    pub(super) fn flush_as(&mut self, what: &str) -> Result<()> {
        for items in self.run.messages() {
            self.reworded += usize::from(write::translate(items, what, self.syntax, self.splice, self.pass)?);
        }
        self.run.clear();
        Ok(())
    }

    pub(super) fn tag(&mut self, tag: &Tag) -> Result<()> {
        if tag.is_end { self.end_tag(tag) } else { self.start_tag(tag) }
    }

    fn start_tag(&mut self, tag: &Tag) -> Result<()> {
        let (display, span) = (Display::of(&tag.name), tag.span.clone());
        self.elements.close_implied_by(&tag.name, display);
        let (treatment, was_locked) = (Treatment::of(tag), self.elements.is_locked());
        let is_empty = tag.is_self_closing || display.is_void();
        let is_locked = treatment.locks_content(was_locked);
        if display.is_block() {
            self.boundary(span.clone())?;
        }
        if let Some(what) = treatment.skipped().filter(|_| !is_empty) {
            self.skip(what);
        }
        self.mark_language(tag, is_locked);
        if !treatment.locks_attributes(was_locked) {
            self.attributes(tag)?;
        }
        match display {
            _ if display.is_block() => {}
            // Old pages and e-mails end a paragraph with two line breaks.
            Display::Void(CodeKind::Break, _)
                if self.run.ends_with_break() && !self.run.has_open_pair() && !is_locked =>
            {
                self.flush()?
            }
            Display::Void(kind, label) => self.code(span, Code::new(Role::Alone(kind), label)),
            _ if is_empty => {
                let kind = if display == Display::Other { CodeKind::Word } else { CodeKind::Anchor };
                self.code(span, Code::new(Role::Alone(kind), tag.name.to_string()));
            }
            _ if is_locked && was_locked => self.run.grow_whole(span, ""),
            _ if is_locked => self.run.start_whole(span, Role::Alone(treatment.kind())),
            _ => {
                let code =
                    Code::opener(display.label(&tag.name), Spelling::Source, !matches!(display, Display::Format(_)));
                self.run.open(span, Some(&tag.name), code);
            }
        }
        if !is_empty {
            self.elements.open(&tag.name, display, is_locked);
        }
        self.pass.limits().check_nesting(self.elements.depth())
    }

    fn end_tag(&mut self, tag: &Tag) -> Result<()> {
        let was_locked = self.elements.is_locked();
        self.elements.close(&tag.name);
        if Display::of(&tag.name).is_block() {
            return self.boundary(tag.span.clone());
        }
        if was_locked {
            self.run.grow_whole(tag.span.clone(), "");
            if !self.elements.is_locked() {
                self.run.finish_whole(&tag.name);
            }
        } else {
            self.run.close(tag.span.clone(), Some(&tag.name), Spelling::Source);
        }
        Ok(())
    }

    /// A block starts or ends, and with it the run, unless that would cut a code or Markdown's markup in two.
    fn boundary(&mut self, span: Range<usize>) -> Result<()> {
        if self.run.is_within_markdown_pair() || (self.run.is_growing() && self.elements.is_within_locked_inline()) {
            self.code(span, Code::new(Role::InOrder(CodeKind::Break), "block"));
            return Ok(());
        }
        self.flush()
    }
}
