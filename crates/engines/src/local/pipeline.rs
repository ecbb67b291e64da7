//! Takes segments through one model: hide, split, translate, and put together again.
//!
//! A sentence that the model cannot get right is tried in halves. Where formatting finds no place in the
//! translation, the text between its marks is translated piece by piece.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::{Code, Content, Issue, Language, Segment, errors};

use super::align::Part;
use super::flat::{Flat, Mark};
use super::sentences::{Passage, Progress, Rendering, Translator};
use super::{project, split, typography, verbatim};
use crate::Error;
use crate::hidden::{hide, reveal};

const MOST_HALVINGS: usize = 4;

pub(super) fn translate(
    translator: &Translator,
    segments: &[Segment],
    progress: &Progress,
) -> Result<Vec<Result<Content, Issue>>, Error> {
    let mut drafts: Vec<Draft> = segments.iter().map(|segment| Draft::new(segment, translator)).collect();
    fill(translator, &mut drafts, progress)?;
    for _ in 0..MOST_HALVINGS {
        for draft in &mut drafts {
            draft.divide(|flat, slot| slot.has_failed().then(|| split::halves(&flat.atoms, slot.source.clone())));
        }
        fill(translator, &mut drafts, &|_, _| {})?;
    }
    for draft in &mut drafts {
        draft.target = draft.assemble().ok().filter(|target| !draft.has_misplaced_marks(target));
        if draft.target.is_none() {
            let has_failed = draft.slots.iter().any(Slot::has_failed);
            draft.divide(|flat, slot| {
                let places = inner_marks(flat, &slot.source).iter().map(|mark| mark.at);
                (slot.has_failed() == has_failed).then(|| split::divide(&flat.atoms, slot.source.clone(), places))
            });
        }
    }
    fill(translator, &mut drafts, &|_, _| {})?;
    Ok(drafts.into_iter().map(|mut draft| draft.target.take().map_or_else(|| draft.assemble(), Ok)).collect())
}

/// Translates every slot that is still empty, in one batch.
fn fill(translator: &Translator, drafts: &mut [Draft], progress: &Progress) -> Result<(), Error> {
    let (mut passages, mut empty) = (Vec::new(), Vec::new());
    for Draft { hidden, flat, slots, .. } in drafts {
        for slot in slots.iter_mut().filter(|slot| slot.rendering.is_none()) {
            let has_marks = !inner_marks(flat, &slot.source).is_empty();
            passages.push(Passage::new(hidden, &flat.atoms[slot.source.clone()], has_marks));
            empty.push(slot);
        }
    }
    for (slot, rendering) in empty.into_iter().zip(translator.translate(&passages, progress)?) {
        slot.rendering = Some(rendering);
    }
    Ok(())
}

fn inner_marks<'a>(flat: &'a Flat, range: &Range<usize>) -> &'a [Mark] {
    let marks = &flat.marks[flat.marks.partition_point(|mark| mark.at <= range.start)..];
    &marks[..marks.partition_point(|mark| mark.at < range.end)]
}

struct Draft<'a> {
    segment: &'a Segment,
    language: &'a Language,
    hidden: Cow<'a, Segment>,
    flat: Flat,
    slots: Vec<Slot>,
    target: Option<Content>,
}

/// A passage of the source, and what became of it.
struct Slot {
    source: Range<usize>,
    rendering: Option<Result<Rendering, Issue>>,
}

impl Slot {
    fn new(source: Range<usize>) -> Self {
        Self { source, rendering: None }
    }

    fn has_failed(&self) -> bool {
        matches!(self.rendering, Some(Err(_)))
    }
}

impl<'a> Draft<'a> {
    fn new(segment: &'a Segment, translator: &Translator<'a>) -> Self {
        let loaded = translator.loaded;
        let hidden = hide(segment, |text| {
            let found = verbatim::find(text, |word| loaded.model.unreadable(word));
            found.into_iter().map(|(at, kind)| (at.clone(), Code::new(kind, &text[at]))).collect()
        });
        let flat = Flat::new(&hidden);
        let slots = split::sentences(&flat.atoms, &hidden, &loaded.pair.from).into_iter().map(Slot::new).collect();
        Self { segment, language: &loaded.pair.to, hidden, flat, slots, target: None }
    }

    /// Puts empty slots in place of each one that `parts` cuts up.
    fn divide(&mut self, parts: impl Fn(&Flat, &Slot) -> Option<Vec<Range<usize>>>) {
        for slot in std::mem::take(&mut self.slots) {
            match parts(&self.flat, &slot).filter(|parts| !parts.is_empty() && parts[0] != slot.source) {
                Some(parts) => self.slots.extend(parts.into_iter().map(Slot::new)),
                None => self.slots.push(slot),
            }
        }
    }

    fn assemble(&self) -> Result<Content, Issue> {
        let mut target = Flat::default();
        let mut parts = Vec::new();
        let mut done = 0;
        for slot in &self.slots {
            let Some(rendering) = &slot.rendering else { continue };
            let rendering = rendering.as_ref().map_err(Issue::clone)?;
            target.atoms.extend(&self.flat.atoms[done..slot.source.start]);
            let start = target.atoms.len();
            target.atoms.extend(typography::space_before(
                &target.atoms,
                &self.flat.atoms[slot.source.clone()],
                self.language,
            ));
            let offset = target.atoms.len();
            target.atoms.extend(&rendering.atoms);
            target.atoms.extend(typography::space_after(self.flat.atoms.get(slot.source.end), self.language));
            let (source, attention) = (slot.source.clone(), &rendering.attention[..]);
            parts.push(Part { source, target: start..target.atoms.len(), offset, attention });
            done = slot.source.end;
        }
        target.atoms.extend(&self.flat.atoms[done..]);
        target.marks = project::marks(&self.hidden, &self.flat, &target.atoms, &parts);
        typography::adapt(&self.flat.atoms, &mut target, self.language);
        Ok(reveal(self.segment, &self.hidden, &target.to_content(&self.hidden)))
    }

    fn has_misplaced_marks(&self, target: &Content) -> bool {
        !self.flat.marks.is_empty() && !errors(self.segment, target).is_empty()
    }
}
