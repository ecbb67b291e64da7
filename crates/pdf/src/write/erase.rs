//! Takes glyphs and underlines out of the streams that drew them. Everything else keeps its bytes and its place.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use lopdf::{Document, ObjectId, Stream};

use super::operators::{push_code, push_number};
use crate::objects::{add_resource, compressed, own_object};
use crate::read::{Glyph, MarkedContent, Operation, Page, Show};

pub(super) struct Eraser<'a> {
    page: &'a Page,
    is_erased: Vec<bool>,
    /// For each stream, spans and what takes their place.
    edits: Vec<Vec<(Range<usize>, String)>>,
    /// The marked content whose place in the tree of tags a translation has taken.
    is_handed_on: Vec<bool>,
    /// For each glyph, the innermost marked content with such a place.
    tags: Vec<Option<usize>>,
}

/// A form may be used many times, with other text translated each time. So it is never edited, but copied.
#[derive(Default)]
pub(super) struct Forms {
    copies: HashMap<(ObjectId, Vec<u8>), ObjectId>,
    /// Those that some page goes on using as they are.
    pub(super) used: HashSet<ObjectId>,
}

impl Forms {
    /// The source text must not linger in forms that no page shows any more.
    pub(super) fn empty_replaced(&self, file: &mut Document) {
        for (id, _) in self.copies.keys().filter(|(id, _)| !self.used.contains(id)) {
            if let Ok(form) = file.get_object_mut(*id).and_then(|form| form.as_stream_mut()) {
                form.set_plain_content(Vec::new());
            }
        }
    }
}

impl<'a> Eraser<'a> {
    pub(super) fn new(page: &'a Page) -> Self {
        let mut tags = vec![None; page.glyphs.len()];
        for (at, mark) in
            page.marks.iter().enumerate().rev().filter(|(_, mark)| mark.id.is_some() && mark.operation.stream == 0)
        {
            tags[mark.glyphs.clone()].fill(Some(at));
        }
        let (is_erased, is_handed_on) = (vec![false; page.glyphs.len()], vec![false; page.marks.len()]);
        Self { page, is_erased, edits: vec![Vec::new(); page.streams.len()], is_handed_on, tags }
    }

    pub(super) fn erase(&mut self, glyphs: impl IntoIterator<Item = usize>) {
        glyphs.into_iter().for_each(|glyph| self.is_erased[glyph] = true);
    }

    pub(super) fn unpaint(&mut self, path: &Operation) {
        self.edits[path.stream].push((path.bytes.clone(), " n".to_owned()));
    }

    /// The tag of a glyph, for its translation to carry, if nothing else needs it.
    pub(super) fn hand_on_tag(&mut self, glyph: usize) -> Option<&'a MarkedContent> {
        let (at, page) = (self.tags[glyph].filter(|at| !self.is_handed_on[*at])?, self.page);
        self.is_handed_on[at] =
            page.marks[at].glyphs.clone().all(|glyph| self.is_erased[glyph] || page.glyphs[glyph].is_blank());
        self.is_handed_on[at].then(|| &page.marks[at])
    }

    /// Gives the page's content without what was erased, with the state that it began with restored at its end.
    pub(super) fn finish(mut self, file: &mut Document, forms: &mut Forms) -> Vec<u8> {
        let page = self.page;
        self.erase_hidden_copies();
        self.erase_spaces();
        for show in page.shows.iter().filter(|show| self.is_erased[show.glyphs.clone()].contains(&true)) {
            let rewritten = self.rewrite(show);
            self.edits[show.operation.stream].push((show.operation.bytes.clone(), rewritten));
        }
        for (mark, is_handed_on) in page.marks.iter().zip(self.is_handed_on) {
            if is_handed_on || (mark.has_actual_text && self.is_erased[mark.glyphs.clone()].contains(&true)) {
                let opening = match mark.id.filter(|_| !is_handed_on) {
                    Some(id) => format!(" /{} <</MCID {id}>> BDC", mark.tag),
                    None => " /Span BMC".to_owned(),
                };
                self.edits[mark.operation.stream].push((mark.operation.bytes.clone(), opening));
            }
        }
        for (at, stream) in page.streams.iter().enumerate().rev() {
            let Some((id, user)) = &stream.form else { continue };
            let original =
                file.get_object(*id).and_then(|form| form.as_stream()).ok().filter(|_| !self.edits[at].is_empty());
            let Some(Stream { dict: settings, .. }) = original else {
                forms.used.insert(*id);
                continue;
            };
            let (mut settings, content) = (settings.clone(), spliced(&stream.bytes, &mut self.edits[at]));
            // The forms inside it may just have been listed there.
            if settings.has(b"Resources") {
                settings.set("Resources", own_object(file, *id, b"Resources"));
            }
            let copy = *forms
                .copies
                .entry((*id, content))
                .or_insert_with_key(|(_, content)| file.add_object(compressed(settings, content)));
            let name = add_resource(file, page.streams[user.stream].resources, "XObject", copy);
            self.edits[user.stream].push((user.bytes.clone(), format!(" /{name} Do")));
        }
        let stream = &page.streams[0];
        self.edits[0].extend(stream.surplus.iter().map(|span| (span.clone(), String::new())));
        [b"q\n", &spliced(&stream.bytes, &mut self.edits[0])[..], b"\n", stream.closing.as_bytes(), b"Q\n"].concat()
    }

    /// A copy of a text may lie unseen in the same place, where a search would still find it.
    fn erase_hidden_copies(&mut self) {
        let Page { glyphs, shows, .. } = self.page;
        let place = |glyph: &'a Glyph| (&*glyph.text, glyph.origin.x.round() as i32, glyph.origin.y.round() as i32);
        let hidden =
            glyphs.iter().enumerate().filter(|(_, glyph)| !glyph.is_legible && !shows[glyph.show as usize].is_clip);
        let hidden: HashMap<_, _> = hidden.map(|(at, glyph)| (place(glyph), at)).collect();
        for (at, glyph) in glyphs.iter().enumerate().filter(|_| !hidden.is_empty()) {
            if let Some(copy) = hidden.get(&place(glyph)).filter(|_| self.is_erased[at]) {
                self.is_erased[*copy] = true;
            }
        }
    }

    /// A space goes with the word before it, or else with the one after it.
    fn erase_spaces(&mut self) {
        let mut start = 0;
        for run in self.page.glyphs.chunk_by(|one, next| one.is_blank() == next.is_blank()) {
            let end = start + run.len();
            if run[0].is_blank() {
                let neighbour = start.checked_sub(1).unwrap_or(end);
                let is_erased = self.is_erased.get(neighbour) == Some(&true);
                self.is_erased[start..end].fill(is_erased);
            }
            start = end;
        }
    }

    /// An erased glyph becomes a move of its width, so that what follows stays in its place.
    fn rewrite(&self, show: &Show) -> String {
        let (mut operator, mut distance) = (format!(" {}[", show.prelude), 0.0);
        for (glyph, is_erased) in self.page.glyphs[show.glyphs.clone()].iter().zip(&self.is_erased[show.glyphs.clone()])
        {
            distance += f64::from(glyph.kerning);
            if *is_erased {
                distance += f64::from(glyph.advance);
                continue;
            }
            if distance != 0.0 {
                push_number(&mut operator, std::mem::take(&mut distance));
            }
            operator.push('<');
            push_code(&mut operator, glyph.code.value, glyph.code.len);
            operator.push('>');
        }
        push_number(&mut operator, distance + f64::from(show.last_kerning));
        operator + "] TJ"
    }
}

fn spliced(bytes: &[u8], edits: &mut [(Range<usize>, String)]) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut result, mut at) = (Vec::with_capacity(bytes.len()), 0);
    for (span, replacement) in edits {
        if span.start >= at {
            result.extend_from_slice(&bytes[at..span.start]);
            result.extend_from_slice(replacement.as_bytes());
            at = span.end;
        }
    }
    result.extend_from_slice(&bytes[at..]);
    result
}
