//! Reads what is to stay as it is: "keep Acme unchanged", "don't translate Acme", "Acme must not be translated".

use tolka_formats::Axis;
use tolka_text::Language;

use super::clauses::{Form, Statement, Topic};
use super::cursor::Cursor;
use super::edit::{Edit, Mode};
use super::objects::Object;
use super::request::edits_for;
use super::tokens::Token;
use super::words::{EXCEPT, FORMAL, INFORMAL, KEEP, NOT, STYLE, THE, UNCHANGED, is_among};

const LONGEST_TERM: usize = 8;

/// What no translation changes in any case.
const ALWAYS_KEPT: &str = "formatting|layout|structure|placeholders|variables|tags|html|html tags|markup|urls|\
    formulas|numbers|timings|timestamps|emoji|emojis|keys|code blocks";
/// Words for a kind of thing. The grammar cannot tell which words of a file are of that kind.
const KINDS: &str = "name|names|brand|brands|term|terms|word|words|title|titles|headings|acronyms|abbreviations|\
    nouns|trademarks|prices|dates|units|quotes|quotations|comments|notes|links|code|ids|skus|footnotes|tables|\
    captions|addresses|original|order|length|meaning|sentences|text|things";
const INTRODUCTIONS: &str = "word|words|term|terms|phrase|phrases|name|names|brand|brands|brand name|brand names|\
    product name|product names|company name";

enum Item {
    Object(Object),
    /// With whether it stands out as a name, rather than being any word.
    Term(String, bool),
    AlwaysKept,
}

impl Cursor<'_> {
    pub(super) fn keeping(&mut self) -> Option<Statement> {
        self.skip_fillers();
        self.eat("also");
        let form = if self.sees(EXCEPT) { Form::Exception } else { Form::Verb };
        let (is_kept, items) = [Self::keep, Self::do_not_translate, Self::subject_first]
            .into_iter()
            .find_map(|read| self.attempt(read))?;
        while self.eat_filler() || self.eat("too|as well|either|everywhere|throughout") {}
        let mode = if is_kept { Mode::Exclude } else { Mode::Also };
        let mut edits = Vec::new();
        for item in items {
            match item {
                Item::Object(object) => edits.extend(edits_for(mode, object)?),
                Item::Term(term, _) => edits.push(Edit::Keep(is_kept, term)),
                Item::AlwaysKept => is_kept.then_some(())?,
            }
        }
        Some(Statement { edits, form, mode, topics: vec![Topic::Parts] })
    }

    fn keep(&mut self) -> Option<(bool, Vec<Item>)> {
        let is_negated = self.eat(NOT);
        self.eat("need to");
        let is_leave = self.sees("leave|leaving");
        self.expect(KEEP)?;
        let is_announced = self.eat_unchanged();
        self.eat(":");
        let items = self.items()?;
        let is_left_out = is_leave && !items.iter().any(|item| matches!(item, Item::Term(..))) && self.eat("out");
        let is_explicit = is_announced || is_left_out || self.eat_unchanged();
        // "Keep the Archive sheet" may as well mean that it stays in the plan.
        let is_clear = |item: &Item| !matches!(item, Item::Object(Object::Scope(..)) | Item::Term(_, false));
        (is_explicit || items.iter().all(is_clear)).then_some((!is_negated, items))
    }

    fn do_not_translate(&mut self) -> Option<(bool, Vec<Item>)> {
        if !self.eat(EXCEPT) {
            (self.eat(NOT) || self.eat("without")).then_some(())?;
            self.expect(
                "translate|translating|localize|localise|change|changing|alter|altering|modify|touch|touching",
            )?;
        }
        self.eat(":");
        let items = self.items()?;
        items.iter().all(|item| !matches!(item, Item::Term(_, false))).then_some((true, items))
    }

    fn subject_first(&mut self) -> Option<(bool, Vec<Item>)> {
        let items = self.items()?;
        while self.eat("should|must|can|is|are|is to|are to|has to|have to|do|does|be") {}
        let is_denied = self.attempt(|ahead| {
            (ahead.eat(NOT) || ahead.eat("isn't|aren't|doesn't")).then_some(())?;
            while ahead.eat("to|be|need|get") {}
            ahead.expect("translated|translating|translation|changed|touched|übersetzen|oversættes")
        });
        if is_denied.is_none() {
            self.eat("stay|stays|remain|remains|kept|left");
            self.eat_unchanged().then_some(())?;
            self.eat("lassen");
        }
        Some((true, items))
    }

    fn eat_unchanged(&mut self) -> bool {
        self.attempt(|ahead| {
            ahead.eat("exactly|completely");
            ahead.expect(UNCHANGED).or_else(|| ahead.expect("in").and_then(|()| ahead.language(true)).map(drop))
        })
        .is_some()
    }

    fn items(&mut self) -> Option<Vec<Item>> {
        let first = self.item(false)?;
        let is_introduced = matches!(first, Item::Term(_, true)) && !self.rest().is_empty();
        Some(self.list(first, |ahead| {
            // Further on, a word that does not stand out is more likely the start of another clause.
            let is_closed = |ahead: &Self| ahead.is_at_boundary() || { *ahead }.eat_unchanged();
            let item = ahead.item(is_introduced)?;
            let is_request = ahead.sees("only|instead|into|to");
            (!is_request && (!matches!(item, Item::Term(_, false)) || is_closed(ahead))).then_some(item)
        }))
    }

    fn item(&mut self, follows_term: bool) -> Option<Item> {
        let object = self.attempt(Self::setting).or_else(|| self.attempt(|ahead| ahead.part(Mode::Exclude)));
        if let Some(object) = object {
            return Some(Item::Object(object));
        }
        while self.eat("all|any|original") || self.eat(THE) {}
        if !follows_term || self.peek().is_some_and(|token| !token.stands_out()) {
            let is_end = |ahead: &Self| ahead.peek().is_none_or(Token::is_keyword) || ahead.sees(UNCHANGED);
            let is_quoted = self.peek()?.is_quoted();
            let axes: &[Axis] = if self.peek()?.stands_out() { &[Axis::Column] } else { &[Axis::Column, Axis::Key] };
            if let Some((axis, names)) =
                self.attempt(|ahead| ahead.known_scope(axes).filter(|_| is_end(ahead) && !is_quoted))
            {
                return Some(Item::Object(Object::Scope(axis, names)));
            }
        }
        if self
            .attempt(|ahead| ahead.expect(ALWAYS_KEPT).filter(|()| ahead.peek().is_none_or(Token::is_keyword)))
            .is_some()
        {
            return Some(Item::AlwaysKept);
        }
        let introduced = self.attempt(|ahead| {
            ahead.expect(INTRODUCTIONS)?;
            ahead.eat(":");
            ahead.term()
        });
        introduced.map(|(term, _)| Item::Term(term, true)).or_else(|| {
            let is_language = self.peek().is_some_and(|token| Language::from_name(&token.word).is_some());
            let (term, stands_out) = self.term()?;
            (!is_language || term.contains(' ')).then_some(Item::Term(term, stands_out))
        })
    }

    fn term(&mut self) -> Option<(String, bool)> {
        let tokens = self.rest();
        let first = tokens.first().filter(|first| !first.is_keyword() || is_capitalised_name(tokens))?;
        let continues = |at: &usize| {
            let token = &tokens[*at];
            let links = is_among(&token.word, "of|&|de|the|for") && tokens.get(at + 1).is_some_and(Token::stands_out);
            let mut here = *self;
            here.advance(*at);
            let is_name =
                token.stands_out() && !token.is_punctuation() && !here.is_at_boundary() && !here.sees(UNCHANGED);
            !token.is_quoted()
                && (!token.is_keyword() || (first.stands_out() && (links || is_name)))
                && !here.sees(UNCHANGED)
        };
        let reach = if first.is_quoted() { 1 } else { tokens.len().min(LONGEST_TERM) };
        let term = &tokens[..1 + (1..reach).take_while(continues).count()];
        let stands_out = first.stands_out() && term[term.len() - 1].stands_out();
        let is_general = |token: &Token| [KINDS, STYLE, FORMAL, INFORMAL].iter().any(|set| is_among(&token.word, set));
        if (term.len() == 1 || !stands_out) && term.iter().any(is_general) {
            return None;
        }
        self.advance(term.len());
        Some((self.words(term).to_owned(), stands_out))
    }
}

/// A word of the grammar may start a name of several, as in "New Balance".
fn is_capitalised_name(tokens: &[Token]) -> bool {
    let is_capitalised = |token: &Token| token.stands_out() && token.text.contains(char::is_lowercase);
    let [first, second, ..] = tokens else { return false };
    is_among(&first.word, "new|first|last|page|file|sheet|key|tab|field|side|ark|plus")
        && is_capitalised(first)
        && is_capitalised(second)
        && !second.is_keyword()
}
