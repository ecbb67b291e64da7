//! gettext catalogues and templates.

mod admit;
mod formula;
mod header;
mod parser;
mod plural;
mod string;

use tolka_text::message::Syntax;
use tolka_text::{Language, PluralCategory, PluralForm};

use super::access_key::AccessKeys;
use super::{comment, forms};
use crate::Result;
use crate::pass::{Pass, Translated};
use crate::splice::Splice;
use crate::unit::Unit;
pub(crate) use admit::admit_messages;
use header::{Change, Header};
use parser::Message;
use plural::PluralForms;
use string::Wrapping;

/// The printf dialects that understand `%2$s`, and those that do not.
const NUMBERED_PRINTF: [&str; 8] = ["c", "objc", "php", "java-printf", "awk", "perl", "tcl", "ruby"];
const UNNUMBERED_PRINTF: [&str; 4] = ["python", "javascript", "lua", "elisp"];

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let messages = parser::parse(splice)?;
    let header = Header(messages.iter().find(|message| message.is_header()));
    header.get("X-Source-Language").into_iter().for_each(|tag| pass.declare_source(tag));
    pass.report.is_bilingual = true;
    pass.layout.group(&[""; 0], 0..splice.text().len(), header.0.map_or(0, |header| header.span.end), "");
    memchr::memmem::find_iter(splice.text().as_bytes(), "\n#~ msgid ")
        .for_each(|_| pass.report.skip("obsolete entries"));

    let catalogue = Catalogue::new(splice, pass, header, &messages);
    let (kept_before, mut is_changed, mut untranslated) = (pass.kept.len(), false, Vec::new());
    for message in messages.iter().filter(|message| !message.is_header()) {
        match catalogue.offer(splice, pass, message)? {
            Some(translated) => {
                catalogue.write(splice, message, &translated.value, translated.flagged);
                is_changed = true;
            }
            None => untranslated.push(message),
        }
    }
    if pass.is_merging() && (is_changed || catalogue.change.is_retargeted || pass.kept.len() > kept_before) {
        header.update(splice, &catalogue.change, catalogue.wrapping);
        header.0.into_iter().for_each(|header| set_fuzzy(splice, header, false));
        for message in untranslated.into_iter().filter(|message| !catalogue.holds_forms(message)) {
            catalogue.write(splice, message, &vec![String::new(); catalogue.form_count(message)], false);
        }
    }
    Ok(())
}

struct Catalogue<'a> {
    change: Change<'a>,
    /// Its targets are in the source language, so a `msgid` may be a mere key to them.
    targets_source: bool,
    forms: Vec<PluralForm>,
    wrapping: Wrapping,
    access_keys: AccessKeys,
}

impl<'a> Catalogue<'a> {
    fn new(splice: &Splice, pass: &mut Pass<'a>, header: Header, messages: &[Message]) -> Self {
        let (target, language) = (pass.target(), header.get("Language").and_then(|tag| Language::parse(tag).ok()));
        // Whatever a repository's file says of itself, its place there decides.
        let is_template = pass.is_template();
        let names_target = pass.reads_entries()
            || (!is_template && language.as_ref().is_some_and(|language| language.matches(target)));
        let source = pass.options().source.clone().or(pass.declared_source.clone()).unwrap_or_else(Language::english);
        let is_translated = |message: &Message| !message.is_header() && !message.targets[0].text.is_empty();
        let has_plurals = messages.iter().any(|message| message.plural.is_some() && is_translated(message));
        let given_rule = pass.layout.habits.plural_rule.clone();
        let rule = given_rule.as_deref().or(header.get("Plural-Forms"));
        let is_in_use = given_rule.is_some() || (names_target && has_plurals);
        let PluralForms { new_header, forms } = PluralForms::choose(rule, is_in_use, &pass.rules().cardinal);
        pass.layout.habits.plural_rule = rule.filter(|_| new_header.is_none()).map(str::to_owned);
        match &language {
            _ if names_target || !messages.iter().any(is_translated) => {}
            Some(language) => pass.report.note(format!("The catalogue's {} texts are replaced.", language.name())),
            None => pass.report.note(format!(
                "The catalogue names no language, so its translations are taken to be {} and are kept.",
                target.name()
            )),
        }
        let is_retargeted = is_template || (language.is_some() && !names_target);
        let targets_source = match is_template {
            true => !pass.layout.is_in_place,
            false => is_retargeted && language.is_some_and(|language| language.base() == source.base()),
        };
        Self {
            change: Change {
                target,
                names_target,
                is_retargeted,
                plural_forms: new_header.map(str::to_owned).or(given_rule),
            },
            targets_source,
            forms,
            wrapping: Wrapping::of(messages, splice.newline()),
            access_keys: AccessKeys::of(splice.text()),
        }
    }

    fn form_count(&self, message: &Message) -> usize {
        if message.plural.is_some() { self.forms.len() } else { 1 }
    }

    /// Whether a message's targets, filled or not, are those of the target language.
    fn holds_forms(&self, message: &Message) -> bool {
        !self.change.is_retargeted && message.targets.len() == self.form_count(message)
    }

    /// The texts of all targets, if any is new and none is missing.
    fn offer(&self, splice: &Splice, pass: &mut Pass, message: &Message) -> Result<Option<Translated<Vec<String>>>> {
        let context = message.context.as_ref().map(|context| &*context.text);
        if pass.layout.is_wanted() {
            list(message, splice, pass);
        }
        let note = comment::note(message.comments("#."));
        let unit = Unit {
            syntax: self.syntax(message),
            note: Some(&note),
            disambiguation: context,
            max_length: message.flags.iter().find_map(|flag| flag.strip_prefix("max-length:")?.parse().ok()),
            ..Unit::keyed(&message.id.text)
        };
        let is_usable = self.holds_forms(message) && !message.has_flag("fuzzy") && !pass.ignores_targets();
        let held =
            |index: usize| message.targets.get(index).map(|t| &*t.text).filter(|text| is_usable && !text.is_empty());
        let is_finished = (0..self.form_count(message)).all(|index| held(index).is_some());
        pass.report.finished += usize::from(is_finished);
        let is_draft = pass.reads_entries() && !is_finished && message.targets.iter().any(|t| !t.text.is_empty());
        pass.layout.describe(|entry| (entry.is_draft, entry.is_source_only) = (is_draft, true));
        if (is_finished || is_draft) && pass.reads_targets() {
            for (target, form) in message.targets.iter().zip(&self.forms) {
                pass.text(&Unit { form: message.plural.as_ref().map(|_| form), ..unit }, &target.text)?;
            }
        }
        if is_finished || pass.reads_targets() {
            return Ok(None);
        }
        // GNOME and KDE ask for the translators' own names with these.
        let is_credit =
            message.id.text == "translator-credits" || context.is_some_and(|c| c.ends_with("OF TRANSLATORS"));
        if is_credit || message.has_flag("read-only") || comment::forbids_translation(&note) {
            pass.report.skip(comment::MARKED);
            return Ok(None);
        }
        let Some(plural) = &message.plural else {
            let translated = pass.text(&unit, self.source(message, &message.id.text, 0))?;
            return Ok(translated.filter(|translated| translated.complete).map(|text| text.map(|text| vec![text])));
        };
        let sources = [
            (PluralCategory::One, self.source(message, &message.id.text, 0)),
            (PluralCategory::Other, self.source(message, &plural.text, message.targets.len() - 1)),
        ];
        let missing = self.forms.iter().enumerate().filter(|&(index, _)| held(index).is_none());
        let missing: Vec<_> = missing.map(|(_, form)| form.clone()).collect();
        let complete = |forms: Vec<crate::pass::Form<String>>| {
            let mut new = forms.into_iter().map(|form| form.value);
            (0..self.forms.len()).filter_map(|index| held(index).map(str::to_owned).or_else(|| new.next())).collect()
        };
        Ok(forms::offer(pass, &unit, &missing, &sources)?
            .filter(|forms| forms.complete)
            .map(|forms| forms.map(complete)))
    }

    fn source<'m>(&self, message: &'m Message, id: &'m str, index: usize) -> &'m str {
        let is_key = || !id.contains(' ') && id.trim_matches(['.', '_']).contains(['.', '_']);
        let text = &message.targets[index].text;
        if self.targets_source && is_key() && !text.is_empty() { text } else { id }
    }

    fn syntax(&self, message: &Message) -> Syntax {
        let formats = message.flags.iter().filter_map(|flag| flag.strip_suffix("-format"));
        let is_any = |names: &[&str]| formats.clone().any(|format| names.contains(&format));
        Syntax {
            numbers_arguments: is_any(&NUMBERED_PRINTF) && !is_any(&UNNUMBERED_PRINTF),
            always_printf: is_any(&NUMBERED_PRINTF) || is_any(&UNNUMBERED_PRINTF),
            java_message_format: is_any(&["java"]),
            accelerator: if is_any(&["qt", "qt-plural"]) {
                Some('&')
            } else {
                self.access_keys.marker(&message.id.text)
            },
            ..Syntax::MESSAGE
        }
    }

    fn write(&self, splice: &mut Splice, message: &Message, texts: &[String], is_fuzzy: bool) {
        let wrapping = self.wrapping.for_message(message);
        let field = |(index, text): (usize, &String)| match message.plural {
            Some(_) => wrapping.field(&format!("msgstr[{index}]"), text, &message.id),
            None => wrapping.field("msgstr", text, &message.id),
        };
        let fields = texts.iter().enumerate().map(field).reduce(|all, next| all + splice.newline() + &next);
        splice.replace(message.targets_span(), fields.unwrap_or_default());
        set_fuzzy(splice, message, is_fuzzy);
    }
}

/// A new translation brings its flags, its plural source and its targets.
fn list(message: &Message, splice: &Splice, pass: &mut Pass) {
    pass.layout.entry(&[message.name()], message.span.clone());
    let flags = message.comments.iter().find(|comment| comment.starts_with("#,") || comment.starts_with("#|"));
    let start = message.first_letter();
    pass.layout.value(flags.map_or(start.start, |flags| splice.span_of(flags).start)..start.end);
    pass.layout.value(message.id.span.end..message.plural.as_ref().unwrap_or(&message.id).span.end);
    pass.layout.value(message.targets_span());
}

/// Also drops the earlier source (`#|`), which explained the target that is now gone.
fn set_fuzzy(splice: &mut Splice, message: &Message, is_fuzzy: bool) {
    let mut is_missing = is_fuzzy && !message.has_flag("fuzzy");
    for comment in message.comments.iter().filter(|comment| matches!(comment.as_bytes(), [_, b',' | b'|', ..])) {
        let span = splice.span_of(comment);
        let next_line = splice.text().len() - splice.text()[span.end..].trim_start().len();
        match comment.strip_prefix("#,") {
            Some(flags) if is_missing => {
                splice.replace(span, format!("#, fuzzy,{flags}"));
                is_missing = false;
            }
            Some(flags) if !is_fuzzy && flags.contains("fuzzy") => {
                let others: Vec<_> = flags.split(',').filter(|flag| flag.trim() != "fuzzy").collect();
                match others[..] {
                    [] => splice.delete(span.start..next_line),
                    _ => splice.replace(span, format!("#,{}", others.join(","))),
                }
            }
            _ if comment.starts_with("#|") => splice.delete(span.start..next_line),
            _ => {}
        }
    }
    if is_missing {
        splice.replace(message.first_letter(), ["#, fuzzy", splice.newline(), "m"].concat());
    }
}
