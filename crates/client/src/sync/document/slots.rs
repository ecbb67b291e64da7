//! Which of a translation's paragraphs and frames serve the source as it is now.

use std::collections::HashMap;

use tolka_formats::{Document, Paragraph, Translation, take_over};

use super::edits::Held;
use super::{describe, frame, text};
use crate::sync::pairing::pair_up;
use crate::sync::record::State;
use crate::sync::task::Task;

/// How far to look for the new wording of a paragraph among those that came in its place.
const MOST_CANDIDATES: usize = 16;

/// What one paragraph of the source gets from the translation.
#[derive(Clone, Default)]
pub(super) struct Slot {
    pub(super) held: Option<Held>,
    /// `held` was made for an earlier wording.
    pub(super) is_changed: bool,
    /// A frame that a person has edited.
    pub(super) frame: Option<String>,
}

pub(super) struct Rebuild<'a> {
    pub(super) task: &'a Task<'a>,
    pub(super) source: &'a Document<'a>,
    /// The translation's paragraphs.
    pub(super) target: &'a [Paragraph],
    pub(super) slots: Vec<Slot>,
    /// The source has changed, so the file is to be written.
    pub(super) is_due: bool,
    /// Writing it would lose something of a person's.
    pub(super) has_conflict: bool,
}

impl<'a> Rebuild<'a> {
    pub(super) fn new(task: &'a Task, source: &'a Document, target: &'a [Paragraph], held: &[Held]) -> Self {
        let paragraphs = &source.paragraphs;
        let old: Vec<_> = held.iter().map(|held| held.record.source).collect();
        let pairing = pair_up(&old, &Vec::from_iter(paragraphs.iter().map(text)));
        let slot = |index: usize, is_changed| Slot { held: Some(held[index].clone()), is_changed, frame: None };
        let slots = pairing.same.iter().map(|same| same.map(|index| slot(index, false)).unwrap_or_default()).collect();
        let is_due = !pairing.same.iter().flatten().is_sorted();
        let mut rebuild = Self { task, source, target, slots, is_due, has_conflict: false };
        let mut dropped = Vec::new();
        for (gone, come) in &pairing.replaced {
            let (kept, rest): (Vec<usize>, Vec<usize>) =
                gone.iter().partition(|&&index| gone.len() <= come.len() || held[index].record.is_protected());
            // With more gone than come, nothing says which of a person's paragraphs were reworded and which deleted.
            let is_unclear = kept.len() > come.len() && !come.is_empty();
            rebuild.has_conflict |=
                is_unclear || (kept.len() > come.len() && kept.iter().any(|&index| held[index].is_tangled));
            let mut free = &come[..];
            for (position, &index) in kept.iter().enumerate().filter(|_| kept.len() <= come.len()) {
                let length = held[index].spelling(target).text.chars().count();
                let distance = |at: &usize| paragraphs[free[*at]].spelling.text.chars().count().abs_diff(length);
                let likeliest =
                    (0..=(free.len() - (kept.len() - position)).min(MOST_CANDIDATES)).min_by_key(distance).unwrap_or(0);
                rebuild.slots[free[likeliest]] = slot(index, true);
                free = &free[likeliest + 1..];
            }
            dropped
                .extend(rest.iter().chain(kept.iter().filter(|_| kept.len() > come.len())).map(|&index| &held[index]));
        }
        rebuild.is_due |= !dropped.is_empty();
        rebuild.adopt_additions();
        rebuild.place_frames(&dropped);
        rebuild.is_due |= rebuild.slots.iter().any(Slot::is_open);
        rebuild
    }

    /// Paragraphs that were added in the same place to the source and, by hand, to the translation belong together.
    fn adopt_additions(&mut self) {
        let mut first_empty = 0;
        for at in 0..self.slots.len() {
            let Some(held) = &mut self.slots[at].held else { continue };
            let (added, empty) =
                (held.added_from..held.paragraphs.start, std::mem::replace(&mut first_empty, at + 1)..at);
            self.has_conflict |= held.paragraphs.is_empty() && !empty.is_empty();
            if added.len() != empty.len() || added.is_empty() {
                continue;
            }
            held.added_from = held.paragraphs.start;
            for (slot, own) in empty.zip(added) {
                let paragraph = &self.source.paragraphs[slot];
                let record = describe(paragraph, &paragraph.spelling).seeing(text(&self.target[own]));
                self.slots[slot].held =
                    Some(Held { record, paragraphs: own..own + 1, added_from: own, is_tangled: false });
            }
        }
    }

    /// A frame that a person has edited stays wherever the source still has the frame that it was made from.
    fn place_frames(&mut self, dropped: &[&Held]) {
        let mut homeless = dropped.iter().map(|&held| held.clone()).collect::<Vec<_>>();
        let mut free = HashMap::new();
        for (at, paragraph) in self.source.paragraphs.iter().enumerate() {
            match &self.slots[at].held {
                Some(held) if held.record.note == frame(&paragraph.spelling) => {
                    self.slots[at].frame = self.edited_frame(held)
                }
                other => {
                    homeless.extend(other.clone());
                    self.is_due = true;
                    free.extend(has_letters(&paragraph.spelling.frame).then(|| (frame(&paragraph.spelling), at)));
                }
            }
        }
        for held in homeless {
            match (self.edited_frame(&held), free.remove(&held.record.note)) {
                (edited @ Some(_), Some(at)) => self.slots[at].frame = edited,
                (edited, _) => {
                    self.has_conflict |= held.paragraphs.is_empty() || edited.is_some_and(|frame| has_letters(&frame))
                }
            }
        }
    }

    fn edited_frame(&self, held: &Held) -> Option<String> {
        let spelling = held.spelling(self.target);
        let is_edited = match self.source.is_spelled_out {
            true => frame(&spelling) != held.record.frame.unwrap_or(held.record.note),
            false => held.added_from < held.paragraphs.start,
        };
        is_edited.then_some(spelling.frame)
    }

    /// Where only words move, they must fit the source's codes.
    pub(super) fn check_words(&mut self) {
        for at in (0..self.slots.len() - 1).filter(|_| !self.source.is_spelled_out && self.is_due) {
            let slot = &self.slots[at];
            if slot.frame.is_some() || (!slot.is_open() && self.words(at).is_none()) {
                self.has_conflict |=
                    slot.frame.is_some() || slot.held.as_ref().is_some_and(|held| held.record.is_protected());
                self.slots[at] = Slot::default();
            }
        }
        self.has_conflict |=
            !self.source.is_spelled_out && self.is_due && self.slots.iter().any(|slot| slot.frame.is_some());
    }

    pub(super) fn words(&self, at: usize) -> Option<(String, Translation)> {
        let held = self.slots[at].held.as_ref().filter(|held| !held.is_tangled)?;
        let segment = self.source.paragraphs[at].segments.first()?;
        let content = take_over(segment, self.target[held.paragraphs.start].segments.first()?)?;
        Some((segment.id.clone(), Translation { content, flagged: false }))
    }

    pub(super) fn give_up_edits(&mut self) {
        let is_tangled = |slot: &Slot| slot.held.as_ref().is_some_and(|held| held.is_tangled);
        let gives_up_tangles = self.has_conflict || self.slots.iter().any(|slot| slot.is_stale() && is_tangled(slot));
        for slot in &mut self.slots {
            if gives_up_tangles && is_tangled(slot) {
                *slot = Slot::default();
            } else if slot.is_stale() {
                slot.held.iter_mut().for_each(|held| held.record.state = State::Redo);
            }
        }
        self.is_due = true;
    }
}

impl Slot {
    pub(super) fn is_stale(&self) -> bool {
        self.is_changed && self.held.as_ref().is_some_and(|held| held.record.is_protected())
    }

    /// Whether it is to be translated.
    pub(super) fn is_open(&self) -> bool {
        self.held.as_ref().is_none_or(|held| held.record.state == State::Redo || (self.is_changed && !self.is_stale()))
    }
}

/// Marks and white space alone are nobody's work.
fn has_letters(frame: &str) -> bool {
    frame.contains(char::is_alphabetic)
}
