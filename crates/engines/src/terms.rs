//! Terms to keep, and a glossary's terms. They become codes before an engine sees them, so every engine obeys them.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::glossary::{Term, TermFinder};
use tolka_text::{Code, CodeKind, Content, Piece, Segment};

use crate::Error;
use crate::hidden::{hide, reveal};

pub(crate) struct FixedTerms<'a> {
    /// Knows the terms to keep, and then the glossary's.
    finder: Option<TermFinder>,
    kept: usize,
    glossary: &'a [Term],
}

impl<'a> FixedTerms<'a> {
    pub(crate) fn new(keep: &[String], glossary: &'a [Term]) -> Result<Self, Error> {
        let terms = keep.iter().chain(glossary.iter().map(|term| &term.source));
        let finder = (keep.len() + glossary.len() > 0).then(|| TermFinder::new(terms)).transpose()?;
        Ok(Self { finder, kept: keep.len(), glossary })
    }

    /// The segment with a code for each term, labelled with what the translation will have in its place.
    pub(crate) fn hide<'s>(&self, segment: &'s Segment) -> Cow<'s, Segment> {
        let Some(finder) = &self.finder else { return Cow::Borrowed(segment) };
        hide(segment, |text| {
            let code = |(at, index): (Range<usize>, usize)| (at.clone(), self.code(&text[at], index));
            finder.find(text).into_iter().map(code).collect()
        })
    }

    fn code(&self, found: &str, index: usize) -> Code {
        let label = match index.checked_sub(self.kept).map(|index| &self.glossary[index]) {
            None => found.to_owned(),
            Some(term) if !found.contains(char::is_lowercase) && term.source.contains(char::is_lowercase) => {
                term.target.to_uppercase()
            }
            Some(term) => term.target.clone(),
        };
        Code::new(CodeKind::Word, label)
    }

    /// Turns a translation of `hidden` into one of `segment`. A glossary's word that opens it gets a capital.
    pub(crate) fn reveal(&self, segment: &Segment, hidden: &Segment, target: &Content) -> Content {
        let first = target.pieces().iter().find(|piece| !matches!(piece, Piece::Open(_)));
        let opens_with_capital = segment.source.texts().next().is_some_and(|text| text.starts_with(char::is_uppercase));
        let mut hidden = Cow::Borrowed(hidden);
        if let Some(&Piece::Code(number)) = first.filter(|_| opens_with_capital)
            && let Some(label) = hidden.code(number).filter(|_| number > segment.codes.len()).map(|code| &code.label)
            && !label.contains(char::is_uppercase)
            && self.glossary.iter().any(|term| term.target == *label)
        {
            let mut letters = label.chars();
            let capitalized = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
            hidden.to_mut().codes[number - 1].label = capitalized;
        }
        reveal(segment, &hidden, target)
    }
}
