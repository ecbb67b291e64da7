//! Reads the things that a request can be about: languages, parts of the file, and where translations go.

use tolka_formats::Axis;
use tolka_text::Language;

use super::Formality;
use super::cursor::Cursor;
use super::edit::Mode;
use super::names::CALLED;
use super::words::{DOCUMENT, EVERYTHING, FORMAL, FROM, INFORMAL, INTO, TEXTS, THE, is_among};

const NEW: &str = "new|separate|extra|additional|own|neue|neuen|eigene|nye|ny|nouvelle|nouvelles|nueva|nuevas";
const LONGEST_DESCRIPTION: usize = 6;

pub(super) enum Object {
    Source(Language),
    Targets(Vec<Language>),
    Scope(Axis, Vec<String>),
    /// Columns for the translations, with their names if any are given.
    Destination(Vec<String>),
    InPlace,
    Headings,
    /// Cells or entries without a translation, and whether they were called empty rather than missing.
    Untranslated(bool),
    Translated,
    Everything(Option<Axis>),
    Document,
    Tone(Formality, String),
    Unclear(String),
}

impl Cursor<'_> {
    /// Reads one object, with any that are woven into it, as the tone is in "into formal German".
    pub(super) fn objects(&mut self, mode: Mode, expected: Option<Axis>) -> Option<Vec<Object>> {
        let one = |object: Object| vec![object];
        (self.attempt(Self::setting).or_else(|| self.attempt(Self::destination)).map(one))
            .or_else(|| self.attempt(|ahead| ahead.part(mode)).map(one))
            .or_else(|| self.attempt(Self::source).map(|language| one(Object::Source(language))))
            .or_else(|| self.attempt(Self::targets))
            .or_else(|| self.attempt(|ahead| ahead.whole(mode)).map(one))
            .or_else(|| self.attempt(|ahead| ahead.bare_name(expected)).map(one))
            .or_else(|| self.attempt(|ahead| ahead.whole(Mode::Choose)).map(one))
    }

    pub(super) fn setting(&mut self) -> Option<Object> {
        if self.eat("in place|in-place|in the same column|in the same columns|in the same cells") {
            return Some(Object::InPlace);
        }
        self.eat("all|any");
        self.eat(THE);
        if self
            .eat("header|headers|heading|headings|header row|header line|column names|column headers|column headings")
        {
            return { *self }.noun().is_none().then_some(Object::Headings);
        }
        let has_noun = self.eat(TEXTS) || self.eat("keys|what|what's|where|if|when");
        while has_noun && self.eat("that|which|is|are|still|it|they|it's") {}
        let object = if self.eat("empty|blank|leere|leeren|tomme|vides|vacías") {
            Object::Untranslated(true)
        } else if self.eat("missing|untranslated|gaps|blanks|not yet translated|not translated yet|fehlende") {
            Object::Untranslated(false)
        } else {
            self.expect("existing|filled|already filled|already translated|already there|finished")?;
            Object::Translated
        };
        if !has_noun && !self.eat(TEXTS) {
            self.eat("keys");
        }
        // "The Existing sheet" is a name.
        { *self }.noun().is_none().then_some(object)
    }

    /// "into new columns fr and de", "in a separate column", "into the German column".
    fn destination(&mut self) -> Option<Object> {
        let is_put = self.eat("put|putting|write|writing|save|store|place");
        while is_put && self.eat("it|them|the|each|translation|translations|result|results|output|language") {}
        let is_directed = self.eat("into|to|->|→|til") || (self.eat("in|as|with|i|dans|en") && is_put);
        self.eat("a|an|one|two|three|the|its|their|eine|une|de|una");
        let is_new = self.eat(NEW);
        let names = self.attempt(|ahead| ahead.scope().filter(|(axis, _)| *axis == Axis::Column));
        if let Some((_, names)) = names {
            return (is_directed || is_new).then_some(Object::Destination(names));
        }
        self.noun().filter(|axis| *axis == Axis::Column)?;
        let is_for_each = self.eat("per language|for each language|for every language|each");
        self.eat("next to it|next to the original|beside it");
        let is_for_languages = self.sees("for") && { *self }.targets().is_some();
        let is_cut_short = self.sees(CALLED);
        ((is_new || is_for_each || is_for_languages) && !is_cut_short).then(|| Object::Destination(Vec::new()))
    }

    /// A part of the file, with any preposition before it.
    pub(super) fn part(&mut self, mode: Mode) -> Option<Object> {
        let read = |cursor: &mut Self| {
            let scope = cursor.positions(mode == Mode::Exclude).or_else(|| cursor.scope());
            scope.map(|(axis, names)| Object::Scope(axis, names))
        };
        // Each word that is passed over could also be the first of a name.
        let leads = [EVERYTHING, THE, "text|texts|content|contents|cells|values|strings", "in|on|of|from|for", THE];
        self.attempt(read).or_else(|| leads.iter().find_map(|lead| self.eat(lead).then(|| self.attempt(read))?))
    }

    fn source(&mut self) -> Option<Language> {
        let is_followed_by_target = |cursor: Self| cursor.sees("into|to|->|=>|→|ins|til|vers|al|nach");
        let stated = self.attempt(|ahead| {
            ahead.expect(FROM).or_else(|| ahead.expect("is in|is written in|written in|is"))?;
            ahead.eat("is|is in|:|the|original|the original");
            ahead.language(true)
        });
        // "English to German", "the text in French into German", "this French file".
        stated.or_else(|| {
            let is_described = self.eat("this|these|my|our|in") || self.eat("the");
            let language = self.language(false)?;
            let is_document = is_described && self.eat(DOCUMENT) && !self.is_at_boundary();
            (is_document || (is_followed_by_target(*self) && { *self }.targets().is_some())).then_some(language)
        })
    }

    fn targets(&mut self) -> Option<Vec<Object>> {
        let read = |cursor: &mut Self, is_expected: bool| {
            while cursor.eat("is|are|:|both|either") {}
            cursor.eat("a|an|the");
            let start = *cursor;
            let tone = cursor.formality().map(|tone| Object::Tone(tone, cursor.words(start.up_to(*cursor)).to_owned()));
            let (languages, unknown) = cursor.languages(is_expected)?;
            cursor.eat("version|versions|translation|translations|copy|language|languages");
            let others = tone.into_iter().chain(unknown.into_iter().map(Object::Unclear));
            Some([Object::Targets(languages)].into_iter().chain(others).collect())
        };
        let after_preposition = self.attempt(|ahead| {
            ahead.attempt(|ahead| (ahead.eat("the") && ahead.sees("target|language|languages")).then_some(()));
            ahead.expect(INTO).and_then(|()| read(ahead, true))
        });
        after_preposition.or_else(|| (!self.sees("is|are|:")).then(|| read(self, false))?)
    }

    pub(super) fn formality(&mut self) -> Option<Formality> {
        self.eat(FORMAL).then_some(Formality::Formal).or_else(|| self.eat(INFORMAL).then_some(Formality::Informal))
    }

    /// "everything", "all sheets", "this file". After "only" or "skip", a column called `text` comes first.
    fn whole(&mut self, mode: Mode) -> Option<Object> {
        let all_of_a_kind = self.attempt(|ahead| {
            ahead.expect("all|all the|all of the|every|each|any|all other|the other")?;
            ahead.eat("text");
            ahead.noun().map(|axis| Object::Everything(Some(axis)))
        });
        if all_of_a_kind.is_some() || self.eat(EVERYTHING) {
            self.eat(TEXTS);
            return all_of_a_kind.or(Some(Object::Everything(None)));
        }
        self.eat("of|in");
        let has_article = self.eat(THE);
        let is_whole = self.eat("whole|entire|full|complete");
        // One word may describe it, as in "the product catalogue".
        let is_document = self.attempt(|ahead| {
            if has_article && !ahead.sees(DOCUMENT) {
                ahead.take(|token| (!token.is_keyword()).then_some(()))?;
            }
            ahead.expect(DOCUMENT)
        });
        while is_document.is_some() && self.eat(DOCUMENT) {}
        let is_file_name = |text: &str| tolka_formats::find_format(text).is_ok() && self.outline.files.is_empty();
        let is_named = self.peek().is_some_and(|token| is_file_name(token.text));
        self.advance(usize::from(is_named));
        let is_pronoun =
            has_article && (self.is_at_boundary() || self.sees(INTO) || self.sees(FROM) || self.sees("is"));
        let object = if is_whole { Object::Everything(None) } else { Object::Document };
        (is_whole || mode == Mode::Choose).then_some(object).filter(|_| is_document.is_some() || is_named || is_pronoun)
    }

    fn bare_name(&mut self, expected: Option<Axis>) -> Option<Object> {
        self.eat("in|on|of|from");
        self.eat(THE);
        let (axis, names) = match expected {
            Some(axis) if axis.is_numbered() => return None,
            Some(axis) => (axis, self.names(axis)?),
            None => self.known_scope(&[Axis::Column, Axis::Sheet, Axis::Key, Axis::File])?,
        };
        Some(Object::Scope(axis, names))
    }

    /// The words between "translate" and its languages, where they name nothing that can be selected.
    pub(super) fn description(&mut self) -> Option<Object> {
        let start = *self;
        self.eat(THE);
        for _ in 0..LONGEST_DESCRIPTION {
            let is_harmless = |word: &str| !super::words::is_negative(word) && !is_among(word, "but|instead|rather");
            self.take(|token| (!token.is_punctuation() && is_harmless(&token.word)).then_some(()))?;
            if (self.sees("into|to|ins|til|en|al") && { *self }.targets().is_some())
                || (self.sees("from") && { *self }.source().is_some())
            {
                return Some(Object::Unclear(self.words(start.up_to(*self)).to_owned()));
            }
        }
        None
    }
}
