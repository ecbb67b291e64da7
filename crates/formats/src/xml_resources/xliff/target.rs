//! Fills the target of one source, and keeps its state in step.

use std::collections::HashMap;

use super::{Scope, inline};
use crate::Result;
use crate::inline::Inline;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;
use crate::xml_resources::bilingual::{Targets, is_same_in_any_language};
use crate::xml_resources::content;

/// A source and its target: a `<trans-unit>` in version 1.2, a `<segment>` in version 2.
pub(super) struct Slot<'a> {
    node: Node<'a>,
    source: Node<'a>,
    target: Option<Node<'a>>,
    targets: Targets,
    preserves_space: bool,
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Translated,
    NeedsReview,
    NeedsTranslation,
}

pub(super) fn segment_location(unit: &Unit, index: usize) -> String {
    format!("{}, segment {}", unit.location, index + 1)
}

/// The sentences that version 1.2 marks within a source or a target.
fn marked_segments(node: Node) -> Vec<Node> {
    let is_segment = |node: &Node| node.local() == "mrk" && node.attribute("mtype").is_some_and(|kind| kind == "seg");
    let mut segments: Vec<Node> = Vec::new();
    for segment in node.descendants().filter(is_segment) {
        segments.extend(segments.last().is_none_or(|last| last.span().end <= segment.span().start).then_some(segment));
    }
    segments
}

impl<'a> Slot<'a> {
    pub(super) fn new(node: Node<'a>, scope: Scope, pass: &Pass) -> Option<Self> {
        let (source, target) = (node.child("source")?, node.child("target"));
        let targets = match target.and_then(|target| target.attribute("xml:lang")) {
            Some(tag) if scope.targets == Targets::Wanted && tag != pass.target().tag() => {
                Targets::new(scope.source_language, Some(&tag), pass)
            }
            _ => scope.targets,
        };
        Some(Self { node, source, target, targets, preserves_space: scope.within(source).preserves_space })
    }

    fn is_second_version(&self) -> bool {
        self.node.local() != "trans-unit"
    }

    /// The target, if it is one that stays.
    fn accepted_target(&self) -> Option<Node<'a>> {
        let target = self.target.filter(|target| self.targets == Targets::Wanted && !target.is_blank())?;
        let state = if self.is_second_version() { self.node } else { target }.attribute("state");
        let needs_work = state.is_some_and(|state| state == "new" || state == "initial" || state.starts_with("needs"));
        (!needs_work).then_some(target)
    }

    /// The target, unless it is the copy of the source that tools put there to start from.
    fn draft(&self) -> Option<Node<'a>> {
        let marks = [self.target?.attribute("state"), self.node.attribute("subState")];
        let awaits_review = marks.iter().flatten().any(|mark| mark.contains("needs-review"));
        self.target.filter(|target| !target.is_blank() && (awaits_review || target.text() != self.source.text()))
    }

    pub(super) fn walk(&self, unit: &Unit, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
        let accepted = self.accepted_target().filter(|_| !pass.ignores_targets());
        let accepted_segments = accepted.map(marked_segments).unwrap_or_default();
        if let Some(target) = accepted.filter(|_| !accepted_segments.iter().any(|segment| segment.is_blank())) {
            pass.report.finished += 1;
            if pass.reads_targets() {
                self.translate(target, &[], unit, splice, pass)?;
            }
            return Ok(());
        }
        if pass.reads_entries()
            && let Some(draft) = self.draft()
        {
            pass.layout.describe(|entry| entry.is_draft = true);
            self.translate(draft, &[], unit, splice, pass)?;
        }
        let own_text = self.target.filter(|target| self.targets == Targets::Original && !target.is_blank());
        let original = own_text.or_else(|| self.node.child("seg-source")).unwrap_or(self.source);
        if pass.reads_targets() || (original.is_blank() && self.targets == Targets::Wanted) {
            return Ok(());
        }
        let translated = self.translate(original, &accepted_segments, unit, splice, pass)?;
        if !pass.is_merging() {
            return Ok(());
        }
        match (translated, self.target) {
            (Some((xml, state)), _) => self.write(xml, state, splice, pass),
            // The source may be only a key, so the target is all that says what there is to translate.
            (None, Some(target)) if own_text.is_some() => self.mark(target, State::NeedsTranslation, splice, pass),
            // Some programs would show an empty target, while all fall back from a missing one.
            (None, Some(target)) if self.targets != Targets::Wanted => {
                splice.delete(splice.text()[..target.span().start].trim_end().len()..target.span().end);
                self.mark_unit(State::NeedsTranslation, splice);
            }
            (None, _) => {}
        }
        Ok(())
    }

    /// Answers with the content of the target. Of marked segments, those that are `accepted` and filled stay.
    fn translate(
        &self,
        original: Node,
        accepted: &[Node],
        unit: &Unit,
        splice: &Splice,
        pass: &mut Pass,
    ) -> Result<Option<(String, State)>> {
        let segments = marked_segments(original);
        if segments.is_empty() {
            return self.offer(original, unit, splice, pass);
        }
        let filled = accepted.iter().filter(|segment| !segment.is_blank());
        let filled: HashMap<_, _> = filled.map(|segment| (segment.attribute("mid"), segment.content())).collect();
        let (mut xml, mut at) = (String::new(), original.content().start);
        let (mut worst, mut has_any) = (State::Translated, false);
        for (index, segment) in segments.into_iter().enumerate() {
            let location = segment_location(unit, index);
            let translated = match filled.get(&segment.attribute("mid")) {
                Some(content) => Some((splice.text()[content.clone()].to_owned(), State::Translated)),
                None => self.offer(segment, &Unit { location: &location, ..*unit }, splice, pass)?,
            };
            has_any |= translated.is_some();
            let (content, state) = translated.unwrap_or((String::new(), State::NeedsTranslation));
            worst = worst.max(state);
            xml.extend([&splice.text()[at..segment.content().start], &content]);
            at = segment.content().end;
        }
        Ok(has_any.then(|| (xml + &splice.text()[at..original.content().end], worst)))
    }

    fn offer(&self, node: Node, unit: &Unit, splice: &Splice, pass: &mut Pass) -> Result<Option<(String, State)>> {
        let inline = self.read(node, pass);
        Ok(match pass.inline(unit, &inline)? {
            Some(translated) if translated.complete => {
                let state = if translated.flagged { State::NeedsReview } else { State::Translated };
                Some((content::write(node, &inline, &translated.value, splice), state))
            }
            _ if pass.is_merging() && is_same_in_any_language(unit, &inline, pass) => {
                Some((splice.text()[node.content()].to_owned(), State::Translated))
            }
            _ => None,
        })
    }

    fn read(&self, node: Node, pass: &mut Pass) -> Inline {
        let subflows = node.descendants().filter(|node| node.local() == "sub");
        subflows.for_each(|_| pass.report.skip("texts within inline codes"));
        let mut inline = inline::read(node);
        if !self.preserves_space && content::is_wrapped(inline.text()) {
            inline.collapse_spaces();
        }
        inline
    }

    /// What stands between segments is not translated, and must not stay in another language either.
    pub(super) fn follow_source(&self, splice: &mut Splice, pass: &mut Pass) {
        if tolka_text::has_words(&self.source.text()) {
            pass.report.skip("texts marked as ignorable");
        }
        if let Some(target) = self.target.filter(|_| self.targets == Targets::Foreign) {
            target.set_content(splice, splice.text()[self.source.content()].to_owned());
            self.mark_language(target, splice, pass);
        }
    }

    fn write(&self, xml: String, state: State, splice: &mut Splice, pass: &Pass) {
        if let Some(target) = self.target {
            self.mark(target, state, splice, pass);
            return target.set_content(splice, xml);
        }
        let mut attributes = String::new();
        if self.source.attribute("xml:space").is_some_and(|value| value == "preserve") {
            attributes.push_str(" xml:space=\"preserve\"");
        }
        if !self.is_second_version() {
            attributes.extend([" state=\"", state.name(), "\""]);
        }
        let (line, prefix) = (content::break_before(self.source, splice), self.source.prefix());
        let after = self.node.child("seg-source").unwrap_or(self.source);
        splice.insert(
            after.span().end,
            [&line, "<", prefix, "target", &attributes, ">", &xml, "</", prefix, "target>"].concat(),
        );
        self.mark_unit(state, splice);
    }

    fn mark(&self, target: Node, state: State, splice: &mut Splice, pass: &Pass) {
        if !self.is_second_version() {
            target.remove_attribute(splice, "state-qualifier");
            if state != State::Translated || target.attribute("state").is_some() {
                target.set_attribute(splice, "state", state.name());
            }
        }
        self.mark_language(target, splice, pass);
        self.mark_unit(state, splice);
    }

    fn mark_language(&self, target: Node, splice: &mut Splice, pass: &Pass) {
        if self.targets != Targets::Wanted && target.attribute("xml:lang").is_some() {
            target.set_attribute(splice, "xml:lang", pass.target().tag());
        }
    }

    fn mark_unit(&self, state: State, splice: &mut Splice) {
        if !self.is_second_version() {
            return self.node.remove_attribute(splice, "approved");
        }
        // Version 2 has no state for a translation that needs review, other than not yet counting as one.
        self.node.set_attribute(splice, "state", if state == State::Translated { "translated" } else { "initial" });
        match state {
            State::NeedsReview => self.node.set_attribute(splice, "subState", "tolka:needs-review"),
            _ => self.node.remove_attribute(splice, "subState"),
        }
    }
}

impl State {
    /// As version 1.2 spells it.
    fn name(self) -> &'static str {
        match self {
            Self::Translated => "translated",
            Self::NeedsReview => "needs-review-translation",
            Self::NeedsTranslation => "needs-translation",
        }
    }
}
