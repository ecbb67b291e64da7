//! One walk over a file for one target language: it collects segments, or answers with their translations.

mod plural;

use std::ops::Range;

use foldhash::{HashSet, HashSetExt};
use tolka_text::message::{Marked, Message, Part, Rules};
use tolka_text::{Content, Language, Segment, errors, has_words};

use crate::inline::Inline;
use crate::keyed::Layout;
use crate::select::Selector;
use crate::unit::Unit;
use crate::{Kept, Limits, Options, Report, Result, Side, Translations};
pub(crate) use plural::{Form, replace_forms};

/// What a format gets back while merging.
pub(crate) struct Translated<T> {
    pub(crate) value: T,
    /// A check wants a person to look at it, so a bilingual file marks it for review.
    pub(crate) flagged: bool,
    /// False if a branch or a form of it kept its source text, so a bilingual file leaves the target empty.
    pub(crate) complete: bool,
    is_all_source: bool,
}

impl<T> Translated<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Translated<U> {
        let Self { value, flagged, complete, is_all_source } = self;
        Translated { value: convert(value), flagged, complete, is_all_source }
    }
}

/// The cells of a table's row that are not empty, each with its column.
pub(crate) type TextRow = Vec<(usize, String)>;

pub(crate) struct Pass<'a> {
    pub(crate) report: Report,
    pub(crate) selector: Selector,
    pub(crate) layout: Layout,
    /// The source language that the file itself names.
    pub(crate) declared_source: Option<Language>,
    /// The bytes and the entries of all packages opened so far, nested ones included.
    pub(crate) unpacked: (u64, usize),
    /// If set, each table adds its cells here.
    pub(crate) tables: Option<Vec<Vec<TextRow>>>,
    /// If set, a merge of a text file leaves its edits here instead of making them.
    pub(crate) edits: Option<Vec<(Range<usize>, String)>>,
    pub(crate) segments: Vec<Segment>,
    pub(crate) kept: Vec<Kept>,
    /// Past this many segments, the rest are only counted, in `uncollected`.
    pub(crate) collects_at_most: usize,
    pub(crate) uncollected: usize,
    target: &'a Language,
    options: &'a Options,
    translations: Option<&'a Translations>,
    rules: Rules,
    identities: HashSet<u64>,
    /// Those of the text at hand. It is kept only for its memory.
    targets: Vec<Option<&'a Content>>,
    /// How many segments had a translation.
    answered: usize,
    /// The archive member being walked.
    member: Option<String>,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(
        target: &'a Language,
        options: &'a Options,
        translations: Option<&'a Translations>,
    ) -> Result<Self> {
        Ok(Self {
            report: Report::default(),
            selector: Selector::new(&options.select, translations.is_none())?,
            layout: Layout::default(),
            declared_source: None,
            unpacked: (0, 0),
            tables: None,
            edits: None,
            segments: Vec::new(),
            kept: Vec::new(),
            collects_at_most: usize::MAX,
            uncollected: 0,
            target,
            options,
            translations,
            rules: Rules { is_translation: options.side == Side::Target, ..Rules::new(target) },
            identities: HashSet::with_capacity(translations.map_or(0, Translations::len)),
            targets: Vec::new(),
            answered: 0,
            member: None,
        })
    }

    /// Makes room for so many segments. Room that stays unused is never touched, while growing copies them all.
    pub(crate) fn reserve(&mut self, segments: usize) {
        self.segments.reserve(segments);
        self.identities.reserve(segments);
    }

    pub(crate) fn target(&self) -> &'a Language {
        self.target
    }

    pub(crate) fn options(&self) -> &'a Options {
        self.options
    }

    pub(crate) fn limits(&self) -> &'a Limits {
        &self.options.limits
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn is_merging(&self) -> bool {
        self.translations.is_some()
    }

    /// Whether a bilingual format should offer the translations that it holds, rather than the sources that lack one.
    pub(crate) fn reads_targets(&self) -> bool {
        self.options.side == Side::Target
    }

    /// Whether a bilingual format should act as if it held no translations.
    pub(crate) fn ignores_targets(&self) -> bool {
        self.options.side == Side::AllSources
    }

    /// Whether the file is a source that is walked entry by entry, as the pattern for a translation.
    pub(crate) fn is_template(&self) -> bool {
        self.layout.is_wanted() && self.ignores_targets()
    }

    /// Whether the file is a translation that is walked entry by entry, so its unfinished targets count too.
    pub(crate) fn reads_entries(&self) -> bool {
        self.layout.is_wanted() && self.reads_targets()
    }

    /// Takes a tag that the file gives as its source language. The first known one counts.
    pub(crate) fn declare_source(&mut self, tag: &str) {
        self.declared_source = self.declared_source.take().or_else(|| Language::from_tag(tag));
    }

    /// Walks a member of an archive, whose name then leads its segments' locations.
    pub(crate) fn within_member<T>(&mut self, name: &str, walk: impl FnOnce(&mut Self) -> T) -> T {
        let path = self.member.as_ref().map_or_else(|| name.to_owned(), |outer| format!("{outer}/{name}"));
        let outer = self.member.replace(path);
        let result = walk(self);
        self.member = outer;
        result
    }

    /// Offers a text without markup of the format's own. `None` means: leave it as it is.
    pub(crate) fn text(&mut self, unit: &Unit, text: &str) -> Result<Option<Translated<String>>> {
        let translated = self.offer(unit, Marked { text, marks: &[] })?;
        Ok(translated.map(|translated| translated.map(join_parts)))
    }

    /// Offers a text with markup. `None` means: leave it as it is.
    pub(crate) fn inline<T>(&mut self, unit: &Unit, inline: &Inline<T>) -> Result<Option<Translated<Vec<Part>>>> {
        self.offer(unit, inline.marked())
    }

    fn offer(&mut self, unit: &Unit, marked: Marked) -> Result<Option<Translated<Vec<Part>>>> {
        self.layout.hold(marked);
        if unit.form.is_none() && !has_words(marked.text) {
            return Ok(None);
        }
        if !self.selector.admits(unit, marked.text) {
            self.report.skip("texts outside the selection");
            return Ok(None);
        }
        let Ok(mut message) = Message::parse(marked, unit.syntax, unit.form, &self.rules) else {
            self.report.skip("messages with invalid ICU syntax");
            self.layout.describe(|entry| entry.is_invalid = true);
            self.report.warn(format!("{} is not a valid ICU message, and stays as it is.", unit.location));
            return Ok(None);
        };
        if self.segments.len() >= self.collects_at_most {
            self.uncollected += message.segments_mut().count();
            return self.limits().check_segments(self.segments.len() + self.uncollected).map(|()| None);
        }
        message.segments_mut().try_for_each(|segment| self.identify(unit, segment))?;
        let Some(translations) = self.translations else {
            message.into_segments().for_each(|segment| self.segments.push(segment));
            return Ok(None);
        };
        let mut flagged = false;
        self.targets.clear();
        message.segments_mut().for_each(|segment| {
            let target = self.checked_target(translations, segment, &mut flagged);
            self.targets.push(target);
        });
        let targets = &self.targets;
        let is_all_source = targets.iter().all(Option::is_none);
        // A plural form is needed even untranslated, if another form of its message is translated.
        Ok((!is_all_source || unit.form.is_some()).then(|| Translated {
            value: message.render(targets),
            flagged,
            complete: targets.iter().all(Option::is_some),
            is_all_source,
        }))
    }

    fn identify(&mut self, unit: &Unit, segment: &mut Segment) -> Result<()> {
        self.limits().check_segments(self.identities.len() + 1)?;
        self.layout.claim_segment();
        let branch = segment.context.disambiguation.take();
        let variant = branch.as_deref().or(unit.form.map(|form| form.category.name()));
        segment.location = match variant {
            Some(variant) => [unit.location, " [", variant, "]"].concat(),
            None => unit.location.to_owned(),
        };
        if let Some(member) = &self.member {
            segment.location = [member, ": ", &segment.location].concat();
        }
        let owned = |text: Option<&str>| text.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        let context = &mut segment.context;
        context.disambiguation = match (owned(unit.disambiguation), branch) {
            (Some(own), Some(branch)) => Some(format!("{own}, {branch}")),
            (own, branch) => own.or(branch),
        };
        // The rest is for translators, whose work is done when merging.
        if !self.is_merging() {
            context.key = unit.key.map(str::to_owned);
            context.note = owned(unit.note);
            context.speaker = owned(unit.speaker);
            context.max_length = unit.max_length;
            context.part = owned(self.member.as_deref().or(unit.part));
        }
        // Equal texts at one location, as under a repeated key, are told apart by their rank in the file.
        let mut identity = segment.identity();
        while !self.identities.insert(identity) {
            identity = identity.wrapping_add(self.identities.len() as u64);
        }
        let digits: [u8; 16] = std::array::from_fn(|at| b"0123456789abcdef"[(identity >> (60 - 4 * at)) as usize & 15]);
        segment.id = str::from_utf8(&digits).unwrap_or_default().to_owned();
        Ok(())
    }

    /// Nothing unchecked is written, whoever the caller is.
    fn checked_target(
        &mut self,
        translations: &'a Translations,
        segment: &Segment,
        flagged: &mut bool,
    ) -> Option<&'a Content> {
        let translation = translations.get(&segment.id);
        self.answered += usize::from(translation.is_some());
        let issues = translation.map(|translation| errors(segment, &translation.content)).unwrap_or_default();
        let Some(translation) = translation.filter(|_| issues.is_empty()) else {
            let (language, id, location) = (self.target.clone(), segment.id.clone(), segment.location.clone());
            self.kept.push(Kept { language, id, location, issues });
            return None;
        };
        *flagged |= translation.flagged;
        Some(&translation.content)
    }

    /// One of the translations' ids that no segment of the file had.
    pub(crate) fn unknown_id(&self) -> Option<&'a String> {
        let is_known = |id: &str| {
            u64::from_str_radix(id, 16).is_ok_and(|n| self.identities.contains(&n) && format!("{n:016x}") == id)
        };
        self.translations
            .filter(|translations| translations.len() > self.answered)?
            .keys()
            .filter(|id| !is_known(id))
            .min()
    }
}

fn join_parts(parts: Vec<Part>) -> String {
    let mut joined = String::new();
    for part in parts {
        match part {
            Part::Text(text) | Part::Kept(text) if joined.is_empty() => joined = text,
            Part::Text(text) | Part::Kept(text) => joined.push_str(&text),
            Part::Mark(_) => {}
        }
    }
    joined
}
