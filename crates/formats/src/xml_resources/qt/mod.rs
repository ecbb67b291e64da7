//! Qt Linguist's translation sources.

mod numerus;

use std::borrow::Cow;

use tolka_text::message::{Role, Syntax};
use tolka_text::{CodeKind, Language, PluralCategory, PluralForm};

use super::bilingual::{Targets, is_same_in_any_language};
use super::content::break_before;
use crate::inline::Inline;
use crate::pass::{Pass, Translated};
use crate::splice::{Splice, lines};
use crate::unit::Unit;
use crate::xml::{Inlining, Node, escape_with_quotes};
use crate::{Error, Result};

const SYNTAX: Syntax = Syntax { accelerator: Some('&'), ..Syntax::MESSAGE };
/// How much of a message's source its location quotes, in bytes.
const QUOTED_BYTES: usize = 40;
/// The indent that Qt's tools give the forms within a translation.
const INDENT: &str = "    ";

pub(super) fn walk_file(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    if !["<?xml", "<!", "<TS"].iter().any(|start| splice.text().trim_start().starts_with(start)) {
        return Err(Error::UnsupportedFormat(
            "This .ts file is not a Qt Linguist file. If it is TypeScript, move its strings into a JSON file \
             and translate that."
                .to_owned(),
        ));
    }
    super::walk_root("TS", walk, splice, pass)
}

struct Catalog {
    targets: Targets,
    forms: Vec<PluralForm>,
    /// Those of the translations that the file holds.
    held_forms: Vec<PluralCategory>,
}

pub(super) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    pass.report.is_bilingual = true;
    let source = root.attribute("sourcelanguage").filter(|tag| !tag.is_empty());
    source.iter().for_each(|tag| pass.declare_source(tag));
    let tag = root.attribute("language").unwrap_or_default();
    let targets = Targets::new(Some(source.as_deref().unwrap_or("en")), Some(&tag), pass);
    targets.announce(&tag, pass);
    if targets != Targets::Wanted || tag.is_empty() {
        root.set_attribute(splice, "language", &pass.target().with_underscores());
    }
    let held_forms = numerus::forms(Language::from_tag(&tag).as_ref().unwrap_or(pass.target()));
    let held_forms = held_forms.iter().map(|form| form.category).collect();
    let catalog = Catalog { targets, forms: numerus::forms(pass.target()), held_forms };
    pass.layout.group(&[""; 0], root.span(), root.content().end, "");
    for context in root.children_named("context") {
        let name = context.child("name").map(Node::text).unwrap_or_default();
        pass.layout.group(&[&name], context.span(), context.content().end, "");
        for node in context.children_named("message") {
            catalog.walk_message(&name, &Message::new(node), splice, pass)?;
        }
    }
    Ok(())
}

struct Message<'a> {
    node: Node<'a>,
    source: Option<Node<'a>>,
    translation: Option<Node<'a>>,
    is_numerus: bool,
    /// The elements that hold the translation: itself, or its forms.
    held: Vec<Node<'a>>,
}

impl<'a> Message<'a> {
    fn new(node: Node<'a>) -> Self {
        let translation = node.child("translation");
        let is_numerus = node.attribute("numerus").is_some_and(|value| value == "yes");
        let held = match translation {
            Some(translation) if is_numerus => translation.children_named("numerusform").collect(),
            _ => translation.into_iter().collect(),
        };
        let source = node.child("source").filter(|source| !source.content().is_empty());
        Self { node, source, translation, is_numerus, held }
    }

    fn field(&self, name: &str) -> Option<Cow<'a, str>> {
        self.node.child(name).map(Node::text)
    }

    fn is_filled(&self) -> bool {
        !self.held.is_empty() && self.held.iter().all(|form| !text_holder(*form).content().is_empty())
    }

    /// Writes the translation, one text for each form.
    fn write(&self, texts: &[String], is_finished: bool, splice: &mut Splice) {
        let line = || break_before(self.translation.or(self.source).unwrap_or(self.node), splice);
        let forms = self.is_numerus.then(|| {
            let line = line();
            let deeper = if line.is_empty() { "" } else { INDENT };
            let form_line = self.held.first().map_or(format!("{line}{deeper}"), |form| break_before(*form, splice));
            texts.iter().map(|text| format!("{form_line}<numerusform>{text}</numerusform>")).collect::<String>() + &line
        });
        let start_tag = if is_finished { "<translation>" } else { "<translation type=\"unfinished\">" };
        let element = [start_tag, forms.as_ref().or(texts.first()).map_or("", |xml| xml), "</translation>"].concat();
        match self.translation {
            Some(translation) => splice.replace(translation.span(), element),
            None => {
                let element = line() + &element;
                splice.insert(splice.text()[..self.node.content().end].trim_end().len(), element);
            }
        }
    }
}

impl Catalog {
    fn walk_message(&self, context: &str, message: &Message, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
        let state = message.translation.and_then(|translation| translation.attribute("type"));
        if matches!(state.as_deref(), Some("vanished" | "obsolete")) {
            pass.report.skip("vanished and obsolete messages");
            return Ok(());
        }
        let comment = message.field("comment");
        let name = message.node.attribute("id").or_else(|| message.source.map(Node::text)).unwrap_or_default();
        let entry = comment.as_ref().map_or(Cow::Borrowed(&*name), |comment| format!("{name} ({comment})").into());
        pass.layout.entry(&[context, &entry], message.node.span());
        message.translation.iter().for_each(|translation| pass.layout.value(translation.span()));
        let key = [context, ".", &entry].concat();
        let quoted = lines(&name).next().map_or("", |line| &line[..line.floor_char_boundary(QUOTED_BYTES)]);
        let location = [context, if context.is_empty() { "" } else { ": " }, quoted].concat();
        let note = message.field("extracomment");
        let unit = Unit {
            location: &location,
            note: note.as_deref(),
            disambiguation: comment.as_deref(),
            syntax: SYNTAX,
            ..Unit::keyed(&key)
        };
        let has_all_forms = !message.is_numerus || message.held.len() >= self.held_forms.len();
        let is_filled = message.is_filled() && has_all_forms;
        if self.targets == Targets::Wanted && is_filled && state.is_none() && !pass.ignores_targets() {
            pass.report.finished += 1;
            if pass.reads_targets() {
                self.offer(message, &message.held, &unit, splice, pass)?;
            }
            return Ok(());
        }
        if pass.reads_entries() {
            pass.layout.describe(|entry| entry.is_draft = true);
            if is_filled {
                return self.offer(message, &message.held, &unit, splice, pass).map(drop);
            }
            message.held.iter().for_each(|form| pass.layout.hold(read(*form).marked()));
        }
        // A file in the source language spells out the singular and plural of "%n file(s)", and the text of an id.
        let has_better_source = self.targets == Targets::Original && (message.is_numerus || message.source.is_none());
        let originals = if has_better_source && is_filled { &message.held } else { message.source.as_slice() };
        if pass.reads_targets() || originals.is_empty() {
            return Ok(());
        }
        let count = if message.is_numerus { self.forms.len() } else { 1 };
        match self.offer(message, originals, &unit, splice, pass)? {
            Some(translated) if translated.complete => message.write(&translated.value, !translated.flagged, splice),
            _ if !pass.is_merging() => {}
            _ if is_same_in_any_language(&unit, &read(originals[0]), pass) => {
                let original = splice.text()[text_holder(originals[0]).content()].to_owned();
                message.write(&vec![original; count], true, splice);
            }
            _ if self.targets == Targets::Wanted && message.held.len() == count => {}
            _ => message.write(&vec![String::new(); count], false, splice),
        }
        Ok(())
    }

    /// Answers with the XML of each form.
    fn offer(
        &self,
        message: &Message,
        originals: &[Node],
        unit: &Unit,
        splice: &Splice,
        pass: &mut Pass,
    ) -> Result<Option<Translated<Vec<String>>>> {
        let offer_one = |pass: &mut Pass, unit: &Unit, index: usize| {
            let inline = read(originals[index]);
            // Qt's tools escape quotes too, and would change the line back on their next run.
            let write = |parts: Vec<_>| inline.write(&parts, splice, escape_with_quotes);
            Ok(pass.inline(unit, &inline)?.map(|translated| translated.map(write)))
        };
        if !message.is_numerus {
            return Ok(offer_one(pass, unit, 0)?.map(|translated| translated.map(|text| vec![text])));
        }
        let available = if originals.len() == 1 { &[PluralCategory::Other][..] } else { &self.held_forms };
        let translated = pass.plural_into(&self.forms, unit, available, offer_one)?;
        Ok(translated.map(|translated| translated.map(|forms| forms.into_iter().map(|form| form.value).collect())))
    }
}

/// The element with the text. Of several lengths, the longest comes first.
fn text_holder(node: Node) -> Node {
    node.child("lengthvariant").unwrap_or(node)
}

fn read(node: Node) -> Inline {
    let mut inline = Inline::default();
    for child in text_holder(node).children() {
        inline.push_xml(child, &mut |_| Inlining::Whole(Role::Alone(CodeKind::Break), "control character".into()));
    }
    inline
}
