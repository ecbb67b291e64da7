//! Turns a TMX unit into the segments that a file with the same text would give, each with its translation.

use std::collections::HashMap;
use std::rc::Rc;

use tolka_text::message::{Mark, Marked, Message, Role, Rules, Syntax};
use tolka_text::{CodeKind, Language, PluralCategory, PluralForm, Segment};

use super::align::align;
use super::{Aligned, CONTEXT, KEY, NOTE, PLURAL};

/// A real file has a few dozen tags at most.
const MOST_CACHED_TAGS: usize = 1000;

#[derive(Default)]
pub(super) struct Unit {
    /// A tag, or `*all*`.
    pub source: Option<String>,
    pub properties: Vec<(String, String)>,
    pub variants: Vec<Variant>,
}

#[derive(Default)]
pub(super) struct Variant {
    pub language: String,
    pub text: String,
    pub markup: Vec<Markup>,
}

pub(super) struct Markup {
    pub at: usize,
    pub role: Role,
    /// The same for the two halves of a pair.
    pub partner: String,
    /// The same for a code and its counterpart in another language.
    pub link: Option<String>,
    pub label: String,
}

impl Default for Markup {
    fn default() -> Self {
        Self { at: 0, role: Role::Alone(CodeKind::Anchor), partner: String::new(), link: None, label: String::new() }
    }
}

/// A language with its plural rules, for a source that is to be translated into it and for a text that is in it.
struct Known {
    language: Language,
    for_source: Rules,
    for_target: Rules,
}

pub(super) struct Aligner {
    from: Option<Language>,
    to: Option<Language>,
    /// Reading a tag takes longer than reading a unit.
    tags: HashMap<String, Option<Rc<Known>>>,
}

impl Aligner {
    pub(super) fn new((from, to): (Option<Language>, Option<Language>)) -> Self {
        Self { from, to, tags: HashMap::new() }
    }

    pub(super) fn align(&mut self, unit: &Unit) -> Vec<Aligned> {
        let declared = unit.source.as_ref().and_then(|tag| self.known(tag));
        let mut variants: Vec<_> =
            unit.variants.iter().filter_map(|variant| Some((self.known(&variant.language)?, variant))).collect();
        let wanted = self.from.as_ref().or(declared.as_ref().map(|known| &known.language));
        let candidates = (0..variants.len())
            .filter(|&index| wanted.is_none_or(|wanted| wanted.base() == variants[index].0.language.base()));
        let Some(index) = candidates.min_by_key(|&index| Some(&variants[index].0.language) != wanted) else {
            return Vec::new();
        };
        let (from, source) = variants.remove(index);
        let labels: HashMap<_, _> =
            source.markup.iter().filter_map(|markup| Some((linked(markup.link.as_ref()?), &markup.label))).collect();
        let mut aligned = Vec::new();
        for (to, target) in variants {
            if to.language == from.language || self.to.as_ref().is_some_and(|wanted| !covers(wanted, &to.language)) {
                continue;
            }
            // Some tools number the codes of one side only.
            let is_linked = [source, target].iter().all(|side| side.markup.iter().any(|markup| markup.link.is_some()));
            // The branches of an ICU message are segments of their own.
            let mut translations: HashMap<_, _> = (segments(target, is_linked, &to.for_target).into_iter())
                .map(|segment| (segment.context.disambiguation.clone(), segment))
                .collect();
            for mut segment in segments(source, is_linked, &to.for_source) {
                let Some(translation) = translations.remove(&segment.context.disambiguation) else { continue };
                unit.describe(&mut segment);
                let Some(target) = align(&segment, &translation) else { continue };
                for code in &mut segment.codes {
                    labels.get(&code.label).into_iter().for_each(|label| code.label.clone_from(label));
                }
                aligned.push(Aligned { from: from.language.clone(), to: to.language.clone(), segment, target });
            }
        }
        aligned
    }

    fn known(&mut self, tag: &str) -> Option<Rc<Known>> {
        if let Some(known) = self.tags.get(tag) {
            return known.clone();
        }
        let known = Language::from_tag(tag).map(|language| {
            let for_target = Rules { is_translation: true, ..Rules::new(&language) };
            Rc::new(Known { for_source: Rules::new(&language), for_target, language })
        });
        if self.tags.len() < MOST_CACHED_TAGS {
            self.tags.insert(tag.to_owned(), known.clone());
        }
        known
    }
}

fn covers(wanted: &Language, found: &Language) -> bool {
    wanted.base() == found.base() && (wanted.tag() == wanted.base() || wanted.matches(found))
}

impl Unit {
    fn describe(&self, segment: &mut Segment) {
        for (name, value) in &self.properties {
            match name.as_str() {
                NOTE => segment.context.note = Some(value.clone()),
                CONTEXT => segment.context.disambiguation = Some(value.clone()),
                KEY => segment.context.key = Some(value.clone()),
                PLURAL => {
                    segment.plural = PluralCategory::from_name(value).map(|form| PluralForm::covering(form, &[]));
                    // TMX does not say which code is the count. A segment that reuses the translation knows.
                    segment.codes.iter_mut().for_each(|code| code.optional = code.kind != CodeKind::Pair);
                }
                _ => {}
            }
        }
    }
}

/// TMX lets pairs overlap. Those that do, and halves without a partner, become codes of their own.
fn segments(variant: &Variant, is_linked: bool, rules: &Rules) -> Vec<Segment> {
    let (mut marks, mut open) = (Vec::<Mark>::new(), Vec::<usize>::new());
    for (index, Markup { at, role, partner, link, label }) in variant.markup.iter().enumerate() {
        let mut settled = Role::Alone(CodeKind::Anchor);
        match role {
            Role::Open => open.push(index),
            Role::Close => {
                if let Some(opener) = open.pop_if(|opener| variant.markup[*opener].partner == *partner) {
                    (marks[opener].role, settled) = (Role::Open, Role::Close);
                }
            }
            alone => settled = *alone,
        }
        let label = link.as_ref().filter(|_| is_linked).map_or_else(|| label.clone(), |link| linked(link));
        marks.push(Mark { at: *at, role: settled, label: label.into() });
    }
    let message = Message::parse(Marked { text: &variant.text, marks: &marks }, Syntax::PROSE, None, rules);
    message.into_iter().flat_map(Message::into_segments).collect()
}

/// While the two sides are aligned, this is the label of a code that the file links to its counterpart.
fn linked(link: &str) -> String {
    format!("\0{link}")
}
