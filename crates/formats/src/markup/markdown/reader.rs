//! Turns the parser's events into runs.

use std::collections::VecDeque;
use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};
use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::anchors::{Anchors, Heading};
use super::link::Link;
use super::mask::{Island, Kind};
use super::{Block, Place};
use crate::Result;
use crate::markup::flow::Flow;
use crate::markup::html::escape::Quote;
use crate::markup::html::tag::Tag as HtmlTag;
use crate::markup::run::{Code, Spelling};
use crate::markup::write::Syntax;

pub(super) struct Reader<'f, 't, 'p> {
    pub(super) flow: Flow<'f, 't, 'p>,
    pub(super) anchors: Anchors,
    pub(super) place: Place<'f>,
    pub(super) masked: &'f str,
    pub(super) links: Vec<Link>,
    /// The end of the last piece of the run. The parser reports neither escapes nor the ends of links.
    pub(super) done: usize,
    islands: VecDeque<Island>,
    depth: usize,
    /// How many HTML elements were open when the paragraph began.
    outer_elements: usize,
    is_verbatim: bool,
    /// The block of HTML being read: its start, and its text with the marks of its containers blanked.
    html: (usize, String),
    /// The heading being read, and how many runs had new words before it.
    heading: Option<(Heading, usize)>,
}

impl<'f, 't, 'p> Reader<'f, 't, 'p> {
    pub(super) fn new(flow: Flow<'f, 't, 'p>, place: Place<'f>, masked: &'f str, islands: VecDeque<Island>) -> Self {
        let (anchors, links, html) = Default::default();
        Self {
            flow,
            anchors,
            place,
            masked,
            links,
            done: 0,
            islands,
            depth: 0,
            outer_elements: 0,
            is_verbatim: false,
            html,
            heading: None,
        }
    }

    pub(super) fn source(&self) -> &'t str {
        self.flow.splice.text()
    }

    pub(super) fn event(&mut self, event: Event, span: Range<usize>) -> Result<()> {
        self.note_in_heading(&event, &span);
        let raw = &self.source()[span.clone()];
        match event {
            Event::Start(tag) => {
                self.depth += 1;
                self.flow.pass.limits().check_nesting(self.depth)?;
                return self.start(tag, span);
            }
            Event::End(tag) => {
                self.depth -= 1;
                return self.end(tag, span);
            }
            Event::Html(_) => {
                let (start, html) = &mut self.html;
                html.extend(std::iter::repeat_n(' ', span.start.saturating_sub(*start + html.len())));
                html.push_str(raw);
            }
            Event::Text(_) if self.is_verbatim => {}
            Event::Text(text) => self.text(span.clone(), &text)?,
            Event::Code(_) => self.flow.code(span.clone(), Code::quoting(Role::Alone(CodeKind::Word), raw)),
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                self.flow.skip("formulas");
                self.flow.code(span.clone(), Code::quoting(Role::Alone(CodeKind::Word), raw));
            }
            Event::InlineHtml(_) => match HtmlTag::parse(raw, span.start) {
                Some(mut tag) => {
                    // In a quotation, the `>` of a second line would end the tag early.
                    tag.span = span.clone();
                    self.flow.tag(&tag)?;
                }
                None => self.flow.code(span.clone(), Code::new(Role::Alone(CodeKind::Anchor), "comment")),
            },
            Event::FootnoteReference(_) => {
                self.flow.code(span.clone(), Code::quoting(Role::Alone(CodeKind::Anchor), raw))
            }
            Event::SoftBreak | Event::HardBreak => self.line_break(span.clone()),
            Event::Rule | Event::TaskListMarker(_) => self.end_paragraph()?,
        }
        self.done = self.done.max(span.end);
        Ok(())
    }

    fn start(&mut self, tag: Tag, span: Range<usize>) -> Result<()> {
        let (label, element) = match tag {
            Tag::Emphasis => ("italic", "em"),
            Tag::Strong => ("bold", "strong"),
            Tag::Strikethrough => ("strikethrough", "del"),
            Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id } => {
                self.anchors.note_link(&dest_url);
                self.start_link(span, link_type, &title, &id);
                return Ok(());
            }
            block => return self.start_block(&block, span),
        };
        self.done = span.start + self.delimiter_length(element, &span);
        let code = Code::opener(label, Spelling::Emphasis(element), false);
        self.flow.add(span.start..self.done, "", |run, span| run.open(span, None, code));
        Ok(())
    }

    fn end(&mut self, tag: TagEnd, span: Range<usize>) -> Result<()> {
        let element = match tag {
            TagEnd::Emphasis => "em",
            TagEnd::Strong => "strong",
            TagEnd::Strikethrough => "del",
            TagEnd::Link | TagEnd::Image => return self.end_link(span),
            block => return self.end_block(block),
        };
        self.done = span.end;
        let delimiter = span.end - self.delimiter_length(element, &span)..span.end;
        self.flow.add(delimiter, "", |run, span| run.close(span, None, Spelling::Emphasis(element)));
        Ok(())
    }

    fn delimiter_length(&self, element: &str, span: &Range<usize>) -> usize {
        1 + usize::from(element == "strong" || self.masked[span.clone()].starts_with("~~"))
    }

    fn start_block(&mut self, tag: &Tag, span: Range<usize>) -> Result<()> {
        self.end_paragraph()?;
        self.done = span.start;
        self.drop_islands_before(span.start);
        match tag {
            Tag::CodeBlock(_) => {
                self.is_verbatim = true;
                self.flow.skip("code blocks");
            }
            Tag::HtmlBlock => (self.is_verbatim, self.html) = (true, (span.start, String::new())),
            Tag::TableCell => self.enter(Block::Cell),
            Tag::Heading { .. }
                if self.islands.front().is_some_and(|next| next.is_block && next.span.start < span.end) =>
            {
                while let Some(island) = self.islands.pop_front_if(|next| next.is_block && next.span.start < span.end) {
                    self.island(&island)?;
                }
                self.flow.flush()?;
                self.outer_elements = self.flow.elements.depth();
                self.enter(Block::Heading);
            }
            Tag::Heading { level, .. } => {
                let raw = &self.source()[span];
                let loses_anchor = !["{#", "{ #", "{: #", "{/* #", "[["].iter().any(|own| raw.contains(own));
                let heading = Heading {
                    start: usize::MAX,
                    text: String::new(),
                    is_title: *level == HeadingLevel::H1,
                    loses_anchor,
                };
                self.heading = Some((heading, self.flow.reworded));
                self.enter(if raw.starts_with('#') { Block::Heading } else { Block::Paragraph });
            }
            _ => {}
        }
        Ok(())
    }

    fn end_block(&mut self, tag: TagEnd) -> Result<()> {
        if tag == TagEnd::HtmlBlock {
            let (start, html) = std::mem::take(&mut self.html);
            self.flow.syntax = Syntax::Html(Quote::NONE);
            if self.flow.html(&html, start)?.is_some() {
                self.flow.skip("unfinished HTML tags");
            }
            self.outer_elements = self.flow.elements.depth();
        }
        self.end_paragraph()?;
        if let Some((mut heading, reworded)) = self.heading.take() {
            heading.loses_anchor &= self.flow.reworded > reworded;
            self.anchors.headings.push(heading);
        }
        Ok(())
    }

    /// Ends the run, and with it any element that was left open in it, such as the `<var>` of "replace <var>".
    fn end_paragraph(&mut self) -> Result<()> {
        self.flow.flush()?;
        if self.place.is_mdx {
            self.outer_elements = self.outer_elements.max(self.flow.elements.block_depth());
        }
        self.flow.elements.truncate(self.outer_elements);
        (self.outer_elements, self.is_verbatim) = (self.flow.elements.depth(), false);
        self.enter(Block::Paragraph);
        Ok(())
    }

    fn enter(&mut self, block: Block) {
        self.place.block = block;
        self.flow.syntax = Syntax::Markdown(self.place);
    }

    fn note_in_heading(&mut self, event: &Event, span: &Range<usize>) {
        let source = self.source();
        let Some((heading, _)) = &mut self.heading else { return };
        if heading.start == usize::MAX {
            heading.start = span.start - usize::from(source[..span.start].ends_with('\\'));
        }
        if let Event::Text(text) | Event::Code(text) = event {
            heading.text.push_str(text);
        }
    }

    fn drop_islands_before(&mut self, at: usize) {
        while self.islands.pop_front_if(|island| island.span.end <= at).is_some() {}
    }

    fn text(&mut self, span: Range<usize>, text: &str) -> Result<()> {
        let source = self.source();
        if self.masked[span.clone()] != *text {
            self.flow.add(span, text, |run, span| run.push_decoded(span, text));
            return Ok(());
        }
        let mut at = span.start.max(self.done);
        if self.done < span.start
            && source[..at].ends_with('\\')
            && text.starts_with(|first: char| first.is_ascii_punctuation())
        {
            self.flow.add(at - 1..at + 1, "", |run, span| run.push_decoded(span, &text[..1]));
            at += 1;
        }
        self.drop_islands_before(at);
        while let Some(island) = self.islands.pop_front_if(|island| island.span.start < span.end) {
            self.literal(at..island.span.start);
            self.island(&island)?;
            at = island.span.end;
        }
        self.literal(at..span.end);
        Ok(())
    }

    fn literal(&mut self, span: Range<usize>) {
        if !span.is_empty() {
            self.flow.literal(span.start, &self.source()[span]);
        }
    }

    fn island(&mut self, island: &Island) -> Result<()> {
        let (span, raw) = (island.span.clone(), &self.source()[island.span.clone()]);
        self.done = span.end;
        island.skipped.into_iter().for_each(|what| self.flow.skip(what));
        match island.kind {
            Kind::Tag => return HtmlTag::parse_jsx(raw, span.start).map_or(Ok(()), |tag| self.flow.tag(&tag)),
            Kind::Attributes if self.flow.run.attach(span.clone()) => {}
            Kind::Attributes => self.flow.code(span, Code::quoting(Role::Alone(CodeKind::Anchor), raw)),
            Kind::Divider => {
                if raw.starts_with('"') {
                    self.enter(Block::QuotedTitle);
                }
                self.end_paragraph()?;
            }
            Kind::Code(role) => self.flow.code(span, Code::quoting(role, raw)),
        }
        Ok(())
    }

    /// The file decides whether the break is hard, since masking moves white space to the ends of lines.
    fn line_break(&mut self, span: Range<usize>) {
        let span = self.done..span.end.max(self.done);
        let raw = &self.source()[span.clone()];
        if raw.starts_with("  ") || raw.contains('\\') {
            self.flow.code(span, Code::new(Role::Alone(CodeKind::Break), "line break"));
        } else {
            self.flow.add(span, "", |run, span| run.push_space(span));
        }
    }
}
