//! Apple's string dictionaries: format strings, the plural rules of their variables, and width and device variants.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::PluralCategory;
use tolka_text::message::Syntax;

use super::content::{self, Commented};
use crate::Result;
use crate::pass::{Pass, Translated, replace_forms};
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;

const FORMAT_KEY: &str = "NSStringLocalizedFormatKey";
const RULE_KEY: &str = "NSStringFormatSpecTypeKey";
const VALUE_TYPE_KEY: &str = "NSStringFormatValueTypeKey";

struct Pair<'a> {
    name: Cow<'a, str>,
    key: Commented<'a>,
    value: Node<'a>,
}

impl Pair<'_> {
    fn span(&self) -> Range<usize> {
        self.key.span.start..self.value.span().end
    }
}

pub(super) fn walk(root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let dictionary = root.child("dict").ok_or_else(|| splice.error(root.span().start, "<plist> holds no <dict>"))?;
    pass.layout.group(&[""; 0], dictionary.span(), dictionary.content().end, "");
    for message in pairs(dictionary, splice)? {
        pass.layout.entry(&[&message.name], message.span());
        let unit = Unit { note: message.key.comment.as_deref(), syntax: Syntax::PRINTF, ..Unit::keyed(&message.name) };
        walk_value(message.value, &unit, splice, pass)?;
    }
    Ok(())
}

fn pairs<'a>(dictionary: Node<'a>, splice: &Splice) -> Result<Vec<Pair<'a>>> {
    let (mut elements, mut pairs) = (content::commented_elements(dictionary), Vec::new());
    while let Some(key) = elements.next() {
        match elements.next().filter(|value| key.node.local() == "key" && value.node.local() != "key") {
            Some(value) => pairs.push(Pair { name: key.node.text(), key, value: value.node }),
            None => return Err(splice.error(key.node.span().start, "a <dict> needs a <key> and then its value")),
        }
    }
    Ok(pairs)
}

fn walk_value(value: Node, unit: &Unit, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    match value.local() {
        "dict" => walk_dictionary(&pairs(value, splice)?, unit, splice, pass)?,
        "string" => {
            if let Some(translated) = offer(value, unit, splice, pass)? {
                value.set_content(splice, translated.value);
            }
        }
        _ => {}
    }
    Ok(())
}

fn walk_dictionary(pairs: &[Pair], unit: &Unit, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let text_of = |name: &str| pairs.iter().find(|pair| pair.name == name).map(|pair| pair.value.text());
    if text_of(RULE_KEY).is_some_and(|rule| rule == "NSStringPluralRuleType") {
        return walk_plural(pairs, unit, splice, pass);
    }
    // Where a variable is only a part of its sentence, it is translated with that in view. Its arguments are
    // counted over the whole sentence, so it cannot number them.
    let sentence = text_of(FORMAT_KEY).filter(|format| !is_one_variable(format)).map(|format| {
        let format = &format[..format.floor_char_boundary(LONGEST_CONTEXT)];
        format!("{} Part of the sentence \"{format}\".", unit.note.unwrap_or_default())
    });
    let variable = match &sentence {
        Some(note) => Unit { note: Some(note), syntax: Syntax::MESSAGE, ..*unit },
        None => *unit,
    };
    for pair in pairs.iter().filter(|pair| ![RULE_KEY, VALUE_TYPE_KEY].contains(&&*pair.name)) {
        if pair.name.starts_with("NSString") {
            walk_value(pair.value, unit, splice, pass)?;
        } else {
            let location = format!("{}, {}", unit.location, pair.name);
            walk_value(pair.value, &Unit { location: &location, ..variable }, splice, pass)?;
        }
    }
    Ok(())
}

/// In bytes. Each variable's note repeats the sentence.
const LONGEST_CONTEXT: usize = 300;

fn is_one_variable(format: &str) -> bool {
    format.strip_prefix("%#@").and_then(|rest| rest.strip_suffix('@')).is_some_and(|name| !name.contains('@'))
}

fn walk_plural(pairs: &[Pair], unit: &Unit, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let strings = pairs.iter().filter(|pair| pair.value.local() == "string");
    let (available, forms): (Vec<_>, Vec<_>) =
        strings.filter_map(|pair| Some((PluralCategory::from_name(&pair.name)?, pair))).unzip();
    let translated = pass.plural(unit, &available, |pass, unit, form| offer(forms[form].value, unit, splice, pass))?;
    let Some(translated) = translated else { return Ok(()) };
    let entries = translated.value.into_iter().map(|form| {
        let Pair { key, value, .. } = forms[form.source];
        let between = &splice.text()[key.node.span().end..value.span().start];
        format!("<key>{}</key>{between}<string>{}</string>", form.category, form.value)
    });
    let spans: Vec<_> = forms.iter().map(|pair| pair.key.node.span().start..pair.value.span().end).collect();
    replace_forms(splice, &spans, entries.collect(), "");
    Ok(())
}

fn offer(string: Node, unit: &Unit, splice: &Splice, pass: &mut Pass) -> Result<Option<Translated<String>>> {
    let inline = content::read(string);
    let translated = pass.inline(unit, &inline)?;
    Ok(translated.map(|translated| translated.map(|parts| content::write(string, &inline, &parts, splice))))
}
