//! JSON, with comments and trailing commas, and Flutter's ARB on top of it.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use tolka_text::Language;

use super::comment;
use super::tree::{self, Collection, Entry, Quote, Scalar, Value, double_quoted};
use crate::pass::Pass;
use crate::splice::Splice;
use crate::{Error, Limits, Result};

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let root = parse(splice.text(), pass.limits())?;
    let quote: Quote = |_, _, text| double_quoted(text);
    let root = match root.members() {
        [only] if is_language_root(only, pass) => tree::enter_language(only, splice, pass, quote),
        _ => &root,
    };
    tree::walk(splice, pass, &[root], quote)
}

/// Tags that are also words, and so may be a file's only section.
const WORDS: [&str; 16] =
    ["ai", "am", "an", "as", "be", "ga", "hr", "id", "io", "is", "it", "my", "no", "or", "os", "to"];

/// Whether everything is kept under the language's tag, as vue-i18n and i18n-js allow.
fn is_language_root(entry: &Entry, pass: &Pass) -> bool {
    let is_expected = pass.reads_targets() && entry.key == pass.target().tag();
    matches!(entry.value, Value::Map(_))
        && tree::is_language_tag(&entry.key)
        && (is_expected
            || (!WORDS.contains(&&*entry.key)
                && Language::from_tag(&entry.key).is_some_and(|language| language.is_listed())))
}

pub(super) fn parse<'a>(text: &'a str, limits: &Limits) -> Result<Entry<'a>> {
    let strict = ScannerOptions {
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let mut parser = Parser { scanner: Scanner::new(text, &strict), text, limits };
    let Some(first) = parser.next()? else { return Ok(Entry::unnamed(0..0, Value::Other)) };
    let root = parser.value(Some(first), 1)?;
    match parser.next()? {
        Some(_) => Err(parser.error("there is more after the end of the JSON value")),
        None => Ok(root),
    }
}

struct Parser<'a, 'l> {
    scanner: Scanner<'a>,
    text: &'a str,
    limits: &'l Limits,
}

impl<'a> Parser<'a, '_> {
    #[inline]
    fn next(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => return Err(Error::invalid_at(self.text, error.range().start, error.kind())),
            }
        }
    }

    fn span(&self) -> Range<usize> {
        self.scanner.token_start()..self.scanner.token_end()
    }

    fn error(&self, message: &str) -> Error {
        let message = if self.span().is_empty() { "the file ends before the JSON is complete" } else { message };
        Error::invalid_at(self.text, self.span().start, message)
    }

    fn value(&mut self, first: Option<Token<'a>>, depth: usize) -> Result<Entry<'a>> {
        let start = self.span().start;
        let value = match first {
            Some(Token::String(text)) => Value::Text(Scalar::new(text, self.span())),
            Some(Token::Number(_) | Token::Boolean(_) | Token::Null) => Value::Other,
            Some(Token::OpenBrace) => Value::Map(self.collection(Token::CloseBrace, depth)?),
            Some(Token::OpenBracket) => Value::List(self.collection(Token::CloseBracket, depth)?),
            _ => return Err(self.error("a value is expected here, such as a string in double quotes")),
        };
        Ok(Entry::unnamed(start..self.span().end, value))
    }

    fn collection(&mut self, close: Token<'a>, depth: usize) -> Result<Collection<'a>> {
        self.limits.check_nesting(depth)?;
        let mut collection = Collection { entries: Vec::new(), body: Some(self.span().end), separator: "," };
        loop {
            let floor = self.span().end;
            let mut entry = match self.next()? {
                Some(token) if token == close => return Ok(collection),
                token if close == Token::CloseBracket => self.value(token, depth + 1)?,
                Some(Token::String(key)) => {
                    let key_span = self.span();
                    if !matches!(self.next()?, Some(Token::Colon)) {
                        return Err(self.error("a colon is expected after the key"));
                    }
                    let first = self.next()?;
                    self.value(first, depth + 1)?.named(key, key_span)
                }
                _ => return Err(self.error("a key in double quotes is expected here")),
            };
            if !self.text[floor..entry.span.start].trim_ascii_start().is_empty() {
                entry.outer.start = comment::start_above(self.text, floor, entry.span.start, &["//", "/*"]);
            }
            collection.entries.push(entry);
            match self.next()? {
                Some(Token::Comma) => {}
                Some(token) if token == close => return Ok(collection),
                _ => return Err(self.error(&format!("a comma or {} is expected here", close.as_str()))),
            }
        }
    }
}
