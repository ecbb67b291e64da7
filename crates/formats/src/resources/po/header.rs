//! The header entry, which names a catalogue's language, plural rule and character set.

use std::collections::HashMap;

use tolka_text::Language;

use super::parser::Message;
use super::string::{Wrapping, unescape};
use crate::splice::Splice;

#[derive(Clone, Copy)]
pub(super) struct Header<'m, 'a>(pub(super) Option<&'m Message<'a>>);

impl<'m> Header<'m, '_> {
    fn lines(self) -> impl Iterator<Item = &'m str> {
        self.0.into_iter().flat_map(|message| message.targets[0].text.split_inclusive('\n'))
    }

    pub(super) fn get(self, name: &str) -> Option<&'m str> {
        self.lines().find_map(|line| value_of(line, name)).filter(|value| !value.is_empty())
    }

    /// Makes it the header of a catalogue in the target language, as `msginit` would.
    pub(super) fn update(self, splice: &mut Splice, change: &Change, wrapping: Wrapping) {
        let mut lines: Vec<String> = self.lines().map(|line| format!("{}\n", line.trim_end_matches('\n'))).collect();
        for (name, value) in self.new_fields(change) {
            let line = format!("{name}: {value}\n");
            match lines.iter_mut().find(|line| value_of(line, name).is_some()) {
                Some(old) => *old = line,
                None => lines.push(line),
            }
        }
        let newline = splice.newline();
        let spellings = self.spellings(newline);
        let spell = |line: &String| spellings.get(line).cloned().unwrap_or_else(|| wrapping.lines(line));
        let field = format!("msgstr \"\"{}", lines.iter().map(spell).collect::<String>());
        match self.0 {
            Some(message) => splice.replace(message.targets_span(), field),
            None => splice.insert(0, format!("msgid \"\"{newline}{field}{newline}{newline}")),
        }
    }

    fn new_fields(self, change: &Change) -> Vec<(&'static str, String)> {
        let lacks = |name, template: &str| self.get(name).is_none_or(|value| value.contains(template));
        let is_foreign = |name, template| change.is_retargeted || lacks(name, template);
        let is_unicode = self.get("Content-Type").is_some_and(|value| value.to_ascii_lowercase().contains("utf-8"));
        let created = self.get("POT-Creation-Date").filter(|_| lacks("PO-Revision-Date", "YEAR-"));
        let language = locale_name(change.target);
        let fields = [
            ("PO-Revision-Date", created),
            ("Last-Translator", is_foreign("Last-Translator", "FULL NAME").then_some("Automatically generated")),
            ("Language-Team", is_foreign("Language-Team", "LL@li.org").then_some("none")),
            ("Language", (!change.names_target).then_some(&*language)),
            ("MIME-Version", self.get("MIME-Version").is_none().then_some("1.0")),
            ("Content-Type", (!is_unicode).then_some("text/plain; charset=UTF-8")),
            ("Content-Transfer-Encoding", lacks("Content-Transfer-Encoding", "ENCODING").then_some("8bit")),
            ("Plural-Forms", change.plural_forms.as_deref()),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned()))).collect()
    }

    /// How the file spells each line, so that those that do not change keep their breaks.
    fn spellings(self, newline: &str) -> HashMap<String, String> {
        let fields = self.0.iter().map(|message| &message.targets[0]);
        let pieces =
            Vec::from_iter(fields.flat_map(|field| field.earlier_pieces.iter().copied().chain([field.last_piece])));
        let spell = |line: &[&str]| {
            line.iter().filter(|piece| !piece.is_empty()).flat_map(|piece| [newline, "\"", piece, "\""]).collect()
        };
        let lines = pieces.split_inclusive(|piece| piece.ends_with("\\n"));
        lines.map(|line| (unescape(line, "").into_owned(), spell(line))).collect()
    }
}

pub(super) struct Change<'a> {
    pub(super) target: &'a Language,
    pub(super) names_target: bool,
    pub(super) is_retargeted: bool,
    pub(super) plural_forms: Option<String>,
}

fn value_of<'l>(line: &'l str, name: &str) -> Option<&'l str> {
    line.split_once(':').filter(|(field, _)| field.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

fn locale_name(language: &Language) -> String {
    match (language.script(), language.region()) {
        (Some("Latn"), None) => format!("{}@latin", language.base()),
        _ => language.with_underscores(),
    }
}
