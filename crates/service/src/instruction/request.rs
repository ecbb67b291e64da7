//! Reads a request: words that say whether something is wanted, and then what it is.

use tolka_formats::Axis;

use super::clauses::{Form, Statement, Topic};
use super::cursor::Cursor;
use super::edit::{Edit, Mode};
use super::objects::Object;
use super::words::{ALSO, BUT, EXCEPT, INSTEAD, INTO, NOT, ONLY, SKIP, TRANSLATE, UNCHANGED};

/// The words before a request's first object.
#[derive(Default)]
struct Lead {
    negations: usize,
    skips: bool,
    excepts: bool,
    has_verb: bool,
    marker: Option<Mode>,
}

impl Lead {
    fn mode(&self) -> Option<Mode> {
        match (self.negations, self.skips || self.excepts, self.marker) {
            (0, false, marker) => Some(marker.unwrap_or(Mode::Choose)),
            (0, true, _) | (1, false, None | Some(Mode::Also)) => Some(Mode::Exclude),
            // "Don't skip it".
            (1, true, None) if !self.excepts => Some(Mode::Also),
            _ => None,
        }
    }
}

impl Cursor<'_> {
    pub(super) fn request(&mut self) -> Option<Statement> {
        let lead = self.lead()?;
        let mode = lead.mode()?;
        let form = match lead {
            Lead { excepts: true, .. } => Form::Exception,
            Lead { has_verb: true, .. } | Lead { skips: true, .. } => Form::Verb,
            Lead { negations: 1.., .. } => Form::Denial,
            Lead { marker: None, .. } if !self.sees(INTO) && !self.sees("from|put|write") => Form::Bare,
            _ => Form::Marked,
        };
        let objects = if mode == Mode::Exclude { self.refused(form, None)? } else { self.wanted(mode, lead.has_verb)? };
        let topics = objects.iter().filter_map(|(_, object)| Topic::of(object)).collect();
        let has_languages = objects.iter().any(|(_, object)| matches!(object, Object::Targets(_) | Object::Source(_)));
        let mode = objects.first().map_or(mode, |(first, _)| *first);
        let mut edits = Vec::new();
        for (mode, object) in objects {
            // "Everything into French too" keeps an earlier selection.
            if !(has_languages && matches!(object, Object::Everything(None))) {
                edits.extend(edits_for(mode, object)?);
            }
        }
        Some(Statement { edits, form, mode, topics })
    }

    fn lead(&mut self) -> Option<Lead> {
        let mut lead = Lead::default();
        // French negates twice, and with "ne … que" not at all.
        let needs_pas = self.eat("ne");
        while !self.starts_column_name() {
            if let Some(marker) = self.marker() {
                lead.marker = Some(marker);
            } else if self.eat(NOT) {
                lead.negations += 1;
            } else if self.eat(SKIP) {
                lead.skips = true;
            } else if self.eat(EXCEPT) {
                lead.excepts = true;
            } else if self.eat(TRANSLATE) {
                lead.has_verb = true;
            } else if self.attempt(Self::fill).is_some() {
                return (lead.negations == 0 && !lead.skips).then_some(Lead { has_verb: true, ..lead });
            } else if !self.eat_filler() && !self.eat(":") {
                break;
            }
        }
        (!needs_pas || lead.negations == 1).then_some(lead)
    }

    fn fill(&mut self) -> Option<()> {
        self.expect("fill|fill in|filling|filling in")?;
        let mut ahead = *self;
        ahead.eat(ONLY);
        matches!(ahead.setting()?, Object::Untranslated(_)).then_some(())
    }

    /// Whether a word of the grammar is here the name of a column, as in "translation column".
    fn starts_column_name(mut self) -> bool {
        !self.sees(NOT) && self.known_name(Axis::Column).is_some() && self.sees("column")
    }

    fn marker(&mut self) -> Option<Mode> {
        if self.sees("instead of|rather than") {
            return None;
        }
        let markers = [(ALSO, Mode::Also), (ONLY, Mode::Only), (INSTEAD, Mode::Instead)];
        markers.into_iter().find(|(words, _)| self.eat(words)).map(|(_, mode)| mode)
    }

    /// The objects of a positive request. "Only" and its like belong to the object next to them.
    fn wanted(&mut self, mut pending: Mode, has_verb: bool) -> Option<Vec<(Mode, Object)>> {
        let mut objects: Vec<(Mode, Object)> = Vec::new();
        loop {
            let last = objects.last().map(|(mode, object)| (*mode, Topic::of(object)));
            if let Some(found) = self.objects(pending, None) {
                objects.extend(found.into_iter().map(|object| (pending, object)));
                pending = Mode::Choose;
            } else if let Some(marker) = self.attempt(|ahead| ahead.inner_marker(last.is_some())) {
                let topic = objects.iter().rev().find_map(|(_, object)| Topic::of(object));
                let mut ahead = *self;
                let next = ahead.objects(marker, None).and_then(|found| Topic::of(&found[0]));
                if topic.is_none() || (topic == Some(Topic::Languages) && next.is_some()) {
                    pending = marker;
                } else {
                    let marked = objects.iter_mut().filter(|(_, object)| Topic::of(object) == topic);
                    marked.for_each(|(mode, _)| *mode = marker);
                }
            } else if let Some((mode, Some(topic))) = last
                && let Some(found) = self.attempt(|ahead| ahead.next_in_list(mode, topic))
            {
                objects.extend(found.into_iter().map(|object| (mode, object)));
            } else if let Some((_, Object::Everything(axis))) = objects.first()
                && let Some(exceptions) = self.attempt(|ahead| ahead.exceptions(*axis, Mode::Exclude))
            {
                objects.extend(exceptions.into_iter().map(|object| (Mode::Exclude, object)));
            } else if let Some(replaced) = self.attempt(|ahead| {
                ahead.expect("instead of|rather than|in place of|statt|anstatt|i stedet for|au lieu de|en lugar de")?;
                ahead.objects(Mode::Exclude, None)
            }) {
                objects.extend(replaced.into_iter().map(|object| (Mode::Exclude, object)));
            } else if self.eat_filler() || self.eat("translated|übersetzen|übersetzt|oversættes") {
                continue;
            } else if has_verb
                && last.is_none()
                && let Some(description) = self.attempt(Self::description)
            {
                objects.push((Mode::Choose, description));
                pending = Mode::Choose;
            } else {
                return (!objects.is_empty()).then_some(objects);
            }
        }
    }

    /// A marker within a request, as opposed to one that starts the next.
    fn inner_marker(&mut self, follows_object: bool) -> Option<Mode> {
        if follows_object && self.sees("add|include|including|not only|not just|nothing but|nothing except") {
            return None;
        }
        self.attempt(|ahead| (ahead.eat(",") && ahead.sees("too|instead|as well")).then_some(()));
        self.marker().filter(|_| !self.sees(TRANSLATE) && !self.sees(SKIP))
    }

    fn next_in_list(&mut self, mode: Mode, topic: Topic) -> Option<Vec<Object>> {
        self.separator()?;
        let found = self.objects(mode, None).filter(|found| Topic::of(&found[0]) == Some(topic))?;
        // In "the title column, and the notes column should stay unchanged" another statement has begun.
        let is_subject = self.sees("is|are|should|must|can|stay|stays|remain|remains") || self.sees(UNCHANGED);
        (!is_subject && !self.sees(NOT)).then_some(found)
    }

    /// What follows "everything" in "everything but the Archive sheet".
    fn exceptions(&mut self, axis: Option<Axis>, mode: Mode) -> Option<Vec<Object>> {
        self.eat(",");
        (self.eat(EXCEPT) || self.eat(BUT)).then_some(())?;
        if self.eat(NOT) && mode != Mode::Exclude {
            return None;
        }
        let objects = self.refused(Form::Exception, axis)?.into_iter().map(|(_, object)| object);
        Some(objects.collect::<Vec<_>>())
            .filter(|found| found.iter().all(|object| Topic::of(object) == Some(Topic::Parts)))
    }

    /// The objects of a negative request. They must be a plain list: "the notes column into French" or "the notes
    /// column of the Archive sheet" is a combination, which no selection can leave out.
    fn refused(&mut self, form: Form, expected: Option<Axis>) -> Option<Vec<(Mode, Object)>> {
        self.attempt(|ahead| matches!(ahead.objects(Mode::Exclude, None)?[..], [Object::Document]).then_some(()));
        let start = *self;
        let mut objects = self.objects(Mode::Exclude, expected)?;
        if let [Object::Everything(axis)] = objects[..]
            && let Some(wanted) = self.attempt(|ahead| ahead.exceptions(axis, Mode::Only))
        {
            return Some(wanted.into_iter().map(|object| (Mode::Only, object)).collect());
        }
        while let Some(found) = self.attempt(|ahead| {
            let is_joined = ahead.separator()?;
            let is_added = ahead.eat("also");
            let has_preposition = ahead.sees(INTO) || ahead.sees("from");
            let found = ahead.objects(Mode::Exclude, expected)?;
            let is_alike = Topic::of(&found[0]) == Topic::of(objects.last()?);
            let is_own_request = ahead.sees(ONLY) || ahead.sees(INSTEAD) || (is_added && form == Form::Denial);
            let is_list = is_alike || (is_joined && !has_preposition && !is_added && !ahead.sees(ALSO));
            let has_targets = ahead.sees("into|to") && { *ahead }.objects(Mode::Choose, None).is_some();
            (is_list && !is_own_request && (!has_targets || form == Form::Exception)).then_some(found)
        }) {
            objects.extend(found);
        }
        // "Not German, French" may refuse one language or both.
        let last_separator =
            start.up_to(*self).iter().rfind(|token| super::words::is_among(&token.word, ",|and|or|nor"));
        if form == Form::Denial && last_separator.is_some_and(|token| token.word == ",") {
            return None;
        }
        while self.eat_filler() || self.eat("too|as well|either|übersetzen|entirely|completely") {}
        let is_combined = form != Form::Exception && { *self }.objects(Mode::Exclude, None).is_some();
        (!is_combined).then(|| objects.into_iter().map(|object| (Mode::Exclude, object)).collect())
    }
}

/// `None` if a plan cannot say it.
pub(super) fn edits_for(mode: Mode, object: Object) -> Option<Vec<Edit>> {
    let is_wanted = mode != Mode::Exclude;
    Some(vec![match object {
        Object::Targets(languages) => Edit::Targets(mode, languages),
        Object::Scope(axis, names) => Edit::Scope(mode, axis, names),
        Object::InPlace => Edit::InPlace(is_wanted),
        Object::Headings if mode != Mode::Only => Edit::Headings(is_wanted),
        Object::Translated if mode != Mode::Only => Edit::OnlyEmpty(!is_wanted),
        Object::Destination(names) if is_wanted => Edit::Destination(names),
        Object::Destination(names) if names.is_empty() => Edit::InPlace(true),
        Object::Untranslated(_) if is_wanted => Edit::OnlyEmpty(true),
        // Empty cells are skipped in any case.
        Object::Untranslated(true) => return Some(Vec::new()),
        Object::Document if mode == Mode::Choose => return Some(Vec::new()),
        Object::Source(language) if is_wanted => Edit::Source(language),
        Object::Everything(axis) if is_wanted => Edit::Everything(axis),
        Object::Tone(formality, words) if is_wanted => Edit::Guidance(Some(formality), words),
        Object::Unclear(words) => Edit::Unclear(words),
        _ => return None,
    }])
}
