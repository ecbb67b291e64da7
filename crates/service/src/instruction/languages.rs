//! Reads the name or the tag of a language, as it stands in a sentence.

use tolka_text::Language;

use super::cursor::Cursor;
use super::words::{self, is_among};

const LONGEST_NAME: usize = 5;

/// Tags that are also everyday words. They count only at the end of a phrase, and never on their own.
const EVERYDAY_WORDS: &str = "am|an|as|be|el|et|he|hi|id|is|it|la|my|ne|no|or|si|so|to";

/// Words that pick a regional or written form, and the subtag for each.
const QUALIFIERS: [(&str, &str); 13] = [
    (
        "BR",
        "brazilian|brazil|brasilianisch|brasilianische|brasilianisches|brasiliansk|brésilien|brésil|brasileño|brasil",
    ),
    ("PT", "portugal"),
    ("ES", "spain|castilian|españa|espagne"),
    ("MX", "mexican|mexico|mexikanische|mexikanisches|mexicansk|mexicain|mexique|mexicano|méxico"),
    ("419", "latin american|latin-american|latin america|latam|lateinamerikanische|latinoamericano"),
    ("US", "american|us|u.s.|usa|amerikanische|amerikanisches|amerikansk|américain|americano|estadounidense"),
    ("GB", "british|uk|britische|britisches|britisk|britannique|británico"),
    ("CA", "canadian|canada|quebec|kanadische|kanadisches|canadisk|canadien|québécois|canadiense|canadá"),
    ("AT", "austrian|austria|österreichische|österreichisches"),
    ("CH", "switzerland|schweizer|suisse"),
    ("BE", "belgian|belgium|belge"),
    ("Hans", "simplified|vereinfachte|vereinfachtes|forenklet|simplifié|simplificado"),
    ("Hant", "traditional|traditionelle|traditionelles|traditionelt|traditionnel|tradicional"),
];

/// German endings, and letters that people type without their accents.
const RESPELLINGS: [(&str, &str); 14] = [
    ("ischen", "isch"),
    ("ische", "isch"),
    ("utschen", "utsch"),
    ("utsche", "utsch"),
    ("oe", "ö"),
    ("ae", "ä"),
    ("ue", "ü"),
    ("zosisch", "zösisch"),
    ("cais", "çais"),
    ("anol", "añol"),
    ("eman", "emán"),
    ("gles", "glés"),
    ("ces", "cés"),
    ("gues", "gués"),
];

impl Cursor<'_> {
    /// `is_expected` says that a preposition or another language came before it.
    pub(super) fn language(&mut self, is_expected: bool) -> Option<Language> {
        let language = self.attempt(Self::qualified_name).or_else(|| self.name()).or_else(|| self.tag(is_expected))?;
        // In "Portuguese (pt-BR)" the tag is the more exact.
        let exact = self.attempt(|ahead| {
            ahead.expect("(")?;
            let exact = ahead.tag(true).filter(|exact| exact.base() == language.base())?;
            ahead.expect(")").map(|()| exact)
        });
        Some(exact.unwrap_or(language))
    }

    /// A list of languages, and the capitalised words within it that are none.
    pub(super) fn languages(&mut self, is_expected: bool) -> Option<(Vec<Language>, Vec<String>)> {
        let mut unknown = Vec::new();
        let mut item = |cursor: &mut Self, is_expected: bool| {
            let stranger = cursor.attempt(|ahead| {
                let is_known = { *ahead }.language(true).is_some();
                let word = ahead.take(|token| (token.stands_out() && !token.is_keyword()).then_some(token.text))?;
                ahead.separator().filter(|_| is_expected && !is_known).map(|_| word.to_owned())
            });
            let language = cursor.language(is_expected).filter(|_| { *cursor }.noun().is_none_or(is_document))?;
            unknown.extend(stranger);
            Some(language)
        };
        let first = self.attempt(|ahead| item(ahead, is_expected))?;
        let languages = self.list(first, |ahead| item(ahead, true));
        Some((languages, unknown))
    }

    fn name(&mut self) -> Option<Language> {
        let is_word = |token: &&super::tokens::Token| !token.is_punctuation() || is_among(&token.word, "(|)");
        let reach = self.rest().iter().take(LONGEST_NAME).take_while(is_word).count();
        (1..=reach).rev().find_map(|length| {
            let name = self.words(&self.rest()[..length]).to_lowercase();
            if name.starts_with('(') || name.contains('(') != name.contains(')') || name.ends_with('-') {
                return None;
            }
            let respell = |name: String, (typed, proper): &(&str, &str)| match Language::from_name(&name) {
                Some(_) => name,
                None => name.replace(typed, proper),
            };
            let mut singly = RESPELLINGS.iter().filter(|(typed, _)| name.contains(typed)).peekable();
            let language = Language::from_name(&singly.clone().fold(name.clone(), respell))
                .or_else(|| singly.find_map(|(typed, proper)| Language::from_name(&name.replace(typed, proper))))?;
            self.advance(length);
            Some(language)
        })
    }

    /// "Brazilian Portuguese" in any of the five languages, and "Spanish for Mexico".
    fn qualified_name(&mut self) -> Option<Language> {
        let qualifier = |cursor: &mut Self| QUALIFIERS.iter().find(|(_, words)| cursor.eat(words)).map(|(tag, _)| *tag);
        let before = qualifier(self);
        let language = self.name()?;
        let subtag = before.or_else(|| {
            let is_bracketed = self.eat("(");
            self.eat("for|for the|of|from|de|du");
            qualifier(self).filter(|_| !is_bracketed || self.eat(")"))
        })?;
        // "German for us" and "traditional German" name no form of German.
        Language::from_tag(&format!("{}-{subtag}", language.base())).filter(|form| Language::all().contains(form))
    }

    fn tag(&mut self, is_expected: bool) -> Option<Language> {
        self.attempt(|ahead| {
            // `in` is an old tag for Indonesian.
            let token = ahead.take(Some).filter(|token| token.word != "in")?;
            let language = Language::from_tag(token.text)?;
            let is_usual = token.text.split(['-', '_']).next()?.len() == 2 || Language::all().contains(&language);
            let is_tag = if is_among(&token.word, EVERYDAY_WORDS) {
                is_expected && (ahead.is_at_boundary() || ahead.sees("only|too|instead|please"))
            } else {
                // The prepositions of "de l'anglais" and "en français".
                !words::is_keyword(&token.word) || !(ahead.sees("l'") || { *ahead }.name().is_some())
            };
            (is_usual && is_tag).then_some(language)
        })
    }
}

/// "This French file" names a language, and "the French column" does not.
fn is_document(axis: tolka_formats::Axis) -> bool {
    !matches!(axis, tolka_formats::Axis::Column | tolka_formats::Axis::Sheet)
}
