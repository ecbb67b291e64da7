//! Reads which sheets, columns, keys, files or texts are meant, and spells them as the file does.

use tolka_formats::{Axis, Outline};
use tolka_text::Language;

use super::cursor::Cursor;
use super::words::{ONLY, TEXTS, THE};

const LONGEST_KNOWN_NAME: usize = 10;
const LONGEST_UNKNOWN_NAME: usize = 3;
const UNDER: &str = "under|below|beneath|inside|within|in|unter|sous|bajo";
pub(super) const CALLED: &str = "called|named|titled|headed|labelled|labeled|:";

/// Ways to compare a text, with what goes before and after it in a glob, and then in a regular expression.
const COMPARISONS: [(&str, [&str; 4]); 4] = [
    (
        "starting with|beginning with|start with|starts with|begin with|begins with|prefixed with|with prefix|\
         with the prefix",
        ["", "*", "^", ""],
    ),
    ("ending with|ending in|end with|ends with|end in|ends in", ["*", "", "", "$"]),
    ("containing|contain|contains|mentioning|mention|mentions|with the word", ["*", "*", "", ""]),
    ("matching|match|matches", ["", "", "", ""]),
];

impl Cursor<'_> {
    /// A scope that says what kind of thing it names.
    pub(super) fn scope(&mut self) -> Option<(Axis, Vec<String>)> {
        let readings = [Self::comparison, Self::keys_under, Self::names_then_noun, Self::noun_then_names];
        readings.into_iter().find_map(|read| self.attempt(read))
    }

    /// A name on its own, which the file must have along one of `axes`.
    pub(super) fn known_scope(&mut self, axes: &[Axis]) -> Option<(Axis, Vec<String>)> {
        axes.iter().find_map(|&axis| Some((axis, vec![self.known_name(axis)?])))
    }

    /// "keys starting with menu", "cells that contain TBD".
    fn comparison(&mut self) -> Option<(Axis, Vec<String>)> {
        let is_key = self.eat("key|keys");
        // A comparison picks cells, not the rows around them.
        (is_key || (!self.sees("rows") && self.eat(TEXTS)) || self.eat("anything|everything")).then_some(())?;
        self.eat("that|which");
        let (_, affixes) = COMPARISONS.iter().find(|(words, _)| self.eat(words))?;
        self.eat("the word|the words|the pattern|the regex");
        let spell = |text: String| match affixes {
            [before, after, ..] if is_key => format!("{before}{text}{after}"),
            ["", "", ..] => text.strip_prefix('/').and_then(|text| text.strip_suffix('/')).unwrap_or(&text).to_owned(),
            [.., before, after] => format!("{before}{}{after}", escape_pattern(&text)),
        };
        let first = self.unknown_name()?;
        let texts = self.list(first, |ahead| ahead.unknown_name().filter(|text| ahead.ends_item(text)));
        Some((if is_key { Axis::Key } else { Axis::Pattern }, texts.into_iter().map(spell).collect()))
    }

    fn keys_under(&mut self) -> Option<(Axis, Vec<String>)> {
        let says_keys = self.eat("key|keys|schlüssel|nøgler|clés|claves");
        if !says_keys && !self.eat(TEXTS) {
            self.eat("everything|anything");
        }
        self.expect(if says_keys { UNDER } else { "under" })?;
        self.eat("the");
        let keys = self.names(Axis::Key)?;
        self.eat("key|keys|section|sections|namespace|group|prefix");
        Some((Axis::Key, keys))
    }

    /// "title and description columns".
    fn names_then_noun(&mut self) -> Option<(Axis, Vec<String>)> {
        [Axis::Column, Axis::Sheet, Axis::Key, Axis::File].into_iter().find_map(|axis| {
            self.attempt(|ahead| {
                let first = ahead.any_name(axis)?;
                let names = ahead.list(first, |ahead| ahead.any_name(axis)).concat();
                // In "German, description column" the list starts after the language.
                let names_language = |name: &String| Outline::language_of_heading(name).is_some();
                let is_one_list = names.iter().all(names_language) || !names_language(&names[0]);
                (is_one_list && ahead.noun()? == axis).then_some((axis, names))
            })
        })
    }

    /// "columns title and description".
    fn noun_then_names(&mut self) -> Option<(Axis, Vec<String>)> {
        // The noun may be part of the name, as in `Sheet 2`.
        let axis = { *self }.noun().filter(|axis| !axis.is_numbered())?;
        let whole = self.attempt(|ahead| {
            let start = *ahead;
            ahead.known_name(axis).filter(|_| start.up_to(*ahead).len() > 1 && ahead.is_at_boundary())
        });
        if let Some(name) = whole {
            return Some((axis, vec![name]));
        }
        self.noun();
        self.eat(CALLED);
        Some((axis, self.names(axis)?))
    }

    /// A list with nothing after it to show where it ends.
    pub(super) fn names(&mut self, axis: Axis) -> Option<Vec<String>> {
        let first = self.any_name(axis)?;
        let is_of_languages = Outline::language_of_heading(&first[0]).is_some();
        let next = |ahead: &mut Self| {
            let is_known = { *ahead }.known_name(axis).is_some();
            let is_language = { *ahead }.language(true).is_some();
            let names = ahead.any_name(axis)?;
            let fits = if is_language { is_of_languages } else { is_known || ahead.ends_item(&names[0]) };
            (fits && { *ahead }.noun().is_none()).then_some(names)
        };
        Some(self.list(first, next).concat())
    }

    /// Whether an unknown name that was just read is one more item, rather than the start of another clause.
    fn ends_item(self, name: &str) -> bool {
        let is_alike = !name.contains(' ') || name.starts_with(char::is_uppercase);
        is_alike && (self.is_at_boundary() || self.sees(ONLY) || self.sees("into|to|unchanged|too|please"))
    }

    fn any_name(&mut self, axis: Axis) -> Option<Vec<String>> {
        let by_position = |cursor: &mut Self| match axis {
            Axis::Column => cursor.letters(),
            Axis::Sheet => Some(vec![cursor.outline.sheets.get(cursor.number()?.checked_sub(1)?)?.clone()]),
            _ => None,
        };
        if let Some(name) = self.known_name(axis) {
            // "The description text column" is not the column `description`.
            return self.peek().is_none_or(|next| next.is_keyword() || self.is_at_boundary()).then(|| vec![name]);
        }
        self.attempt(by_position).or_else(|| {
            let start = *self;
            let name = self.attempt(|ahead| ahead.tag_as_name(axis)).or_else(|| self.unknown_name())?;
            // In "ditch Archive sheet" the first word is an unknown verb, and in "the price file" no member is meant.
            let mut tails = (1..start.up_to(*self).len()).map(|skipped| {
                let mut tail = start;
                tail.advance(skipped);
                tail
            });
            let hides_verb = tails.any(|mut tail| tail.known_name(axis).is_some());
            let is_possible = axis != Axis::File || !self.outline.files.is_empty();
            (!hides_verb && is_possible).then(|| vec![name])
        })
    }

    /// A column such as `de` or `en`, whose name is otherwise a word of the grammar.
    fn tag_as_name(&mut self, axis: Axis) -> Option<String> {
        let start = *self;
        self.language(true).filter(|_| {
            axis == Axis::Column && (self.is_at_boundary() || self.peek().is_some_and(|next| next.is_keyword()))
        })?;
        Some(self.words(start.up_to(*self)).to_owned())
    }

    pub(super) fn unknown_name(&mut self) -> Option<String> {
        let is_plain = |token: &&super::tokens::Token| !token.is_keyword() && !token.is_quoted();
        let length = match self.peek()?.is_quoted() {
            true => 1,
            false => self.rest().iter().take(LONGEST_UNKNOWN_NAME + 1).take_while(is_plain).count(),
        };
        let name = self.words(&self.rest()[..length]).to_owned();
        (1..=LONGEST_UNKNOWN_NAME).contains(&length).then(|| self.advance(length)).map(|()| name)
    }

    pub(super) fn known_name(&mut self, axis: Axis) -> Option<String> {
        let reach = self.rest().iter().take(LONGEST_KNOWN_NAME).take_while(|token| token.word != ",").count();
        (1..=reach).rev().find_map(|length| {
            let tokens = &self.rest()[..length];
            let is_tidy = !tokens[length - 1].word.starts_with(['-', '–']) && (length > 1 || !self.sees(THE));
            let name = is_tidy.then(|| look_up(self.outline, axis, self.words(tokens)))??;
            self.advance(length);
            Some(name)
        })
    }
}

fn look_up(outline: &Outline, axis: Axis, typed: &str) -> Option<String> {
    let find = |names: &[String], typed: &str| names.iter().find(|name| Outline::is_same_name(name, typed)).cloned();
    match axis {
        Axis::Sheet => find(&outline.sheets, typed),
        Axis::Column => find(&outline.columns, typed)
            .or_else(|| find(&outline.columns, typed.strip_suffix('s')?))
            .or_else(|| find(&outline.columns, &format!("{typed}s")).filter(|_| typed.len() > 3))
            .or_else(|| {
                // "The English column" is the one headed `en`.
                let language = Language::from_name(typed)?;
                let is_it = |(named, rest): (Language, &str)| rest.is_empty() && named.matches(&language);
                outline.columns.iter().find(|name| Outline::language_of_heading(name).is_some_and(is_it)).cloned()
            }),
        Axis::Key if !typed.contains(' ') => {
            let spelled = |ending: &str| {
                outline
                    .keys
                    .iter()
                    .find(|key| key.strip_suffix(ending).is_some_and(|stem| stem.eq_ignore_ascii_case(typed)))
            };
            let is_below = |key: &String| key.strip_suffix('*').is_some_and(|stem| typed.starts_with(stem));
            let top_level = [".*", "_*", ""].into_iter().find_map(spelled).cloned();
            top_level.or_else(|| outline.keys.iter().any(is_below).then(|| typed.to_owned()))
        }
        Axis::File => {
            let extension = format!(".{}", typed.trim_start_matches(['*', '.']).to_lowercase());
            let is_named = |path: &String| format!("/{path}/").contains(&format!("/{}/", typed.trim_matches('/')));
            let by_extension =
                || outline.files.iter().any(|path| path.ends_with(&extension)).then(|| format!("*{extension}"));
            outline.files.iter().any(is_named).then(|| typed.to_owned()).or_else(by_extension)
        }
        _ => None,
    }
}

fn escape_pattern(text: &str) -> String {
    let escape = |character| "\\.+*?()|[]{}^$".contains(character).then_some('\\').into_iter().chain([character]);
    text.chars().flat_map(escape).collect()
}
