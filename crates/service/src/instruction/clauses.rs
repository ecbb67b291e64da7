//! Reads an instruction statement by statement, and sets aside the stretches that are none.

use super::cursor::Cursor;
use super::edit::{Edit, Mode};
use super::objects::Object;
use super::tokens::Token;
use super::words::{self, AND, BUT, CONDITION, FORMAL, INFORMAL, NOT, OR, PAUSE, REMARK, SENTENCE_END, STYLE};

pub(super) struct Statement {
    pub(super) edits: Vec<Edit>,
    pub(super) form: Form,
    pub(super) mode: Mode,
    pub(super) topics: Vec<Topic>,
}

/// How a statement starts. Without a verb of its own, it may depend on the words before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// "German", "the description column".
    Bare,
    /// "formal tone".
    Tone,
    /// "into German", "only the description column".
    Marked,
    /// "not German".
    Denial,
    /// "except the Archive sheet".
    Exception,
    Verb,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Languages,
    Parts,
}

impl Topic {
    pub(super) fn of(object: &Object) -> Option<Self> {
        match object {
            Object::Targets(_) => Some(Self::Languages),
            Object::Scope(..) | Object::Headings => Some(Self::Parts),
            _ => None,
        }
    }
}

/// What stands between two statements.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Joint {
    Nothing,
    Pause,
    Or,
    And,
    But,
    Sentence,
}

pub(super) fn read(mut cursor: Cursor) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut previous: Option<Statement> = None;
    loop {
        let before_joint = cursor;
        let joint = cursor.joint();
        if cursor.peek().is_none() {
            return edits;
        }
        let is_clear = |statement: &Statement| !statement.leans_on(previous.as_ref(), joint);
        previous = cursor.attempt(|ahead| ahead.complete_statement().filter(is_clear));
        if let Some(statement) = &mut previous {
            edits.append(&mut statement.edits);
        } else {
            cursor = if before_joint.sees(BUT) { before_joint } else { cursor };
            edits.push(cursor.stretch());
        }
    }
}

impl Statement {
    /// Whether a negation before it may reach this statement, so that it can be read both ways.
    fn leans_on(&self, before: Option<&Self>, joint: Joint) -> bool {
        let Some(before) = before.filter(|before| before.mode == Mode::Exclude) else {
            // After something that is wanted, "but" means "except".
            return joint == Joint::But
                && self.mode == Mode::Choose
                && self.form != Form::Verb
                && !self.topics.is_empty();
        };
        let is_alike = self.topics.iter().any(|topic| before.topics.contains(topic));
        let is_after_denial = before.form == Form::Denial;
        match (self.form, self.mode) {
            (Form::Exception, _) => true,
            (Form::Verb | Form::Tone, _) => joint == Joint::Or && self.mode != Mode::Exclude,
            (Form::Denial, _) => is_alike && !is_after_denial && joint != Joint::Sentence,
            (_, Mode::Only | Mode::Instead) => false,
            (_, Mode::Also) => is_alike && !is_after_denial && joint != Joint::But,
            _ => joint < Joint::But && (is_alike || (self.form == Form::Bare && !self.topics.is_empty())),
        }
    }
}

impl Cursor<'_> {
    /// Takes punctuation, conjunctions, and clauses that only are polite.
    fn joint(&mut self) -> Joint {
        let kinds = [
            (SENTENCE_END, Joint::Sentence),
            (BUT, Joint::But),
            (AND, Joint::And),
            (OR, Joint::Or),
            (PAUSE, Joint::Pause),
        ];
        let mut joint = Joint::Nothing;
        loop {
            if let Some((_, kind)) = kinds.iter().find(|(words, _)| self.eat(words)) {
                joint = if *kind > joint { *kind } else { joint };
            } else if self.attempt(Self::pleasantry).is_none() {
                return joint;
            }
        }
    }

    fn pleasantry(&mut self) -> Option<()> {
        let is_filler =
            self.eat_filler() || self.eat("yes|sorry|oh|wait|rules|instructions|also|and nothing else|nothing else");
        self.skip_fillers();
        (is_filler && self.is_at_boundary()).then_some(())
    }

    fn statement(&mut self) -> Option<Statement> {
        // Where two readings fit, the one that accounts for more words is right.
        let readings = [Self::request, Self::keeping, Self::tone, Self::overwriting, Self::swapping];
        let results = readings.into_iter().filter_map(|read| {
            let mut ahead = *self;
            read(&mut ahead).map(|statement| (statement, ahead))
        });
        let (statement, end) = results.min_by_key(|(_, end)| end.rest().len())?;
        *self = end;
        Some(statement)
    }

    /// A statement that the words after it cannot turn around.
    fn complete_statement(&mut self) -> Option<Statement> {
        let statement = self.statement()?;
        let mut end = *self;
        while !end.is_at_boundary() {
            end.advance(1);
        }
        let is_about_languages = statement.topics == [Topic::Languages] && statement.mode != Mode::Exclude;
        let is_complete = if self.is_at_boundary() {
            // "German: no".
            let mut ahead = *self;
            !(ahead.eat(PAUSE) && ahead.eat(NOT) && (ahead.eat("thanks|needed|necessary") || ahead.is_at_boundary()))
        } else if matches!(statement.edits[..], [Edit::Guidance(..)]) && self.sees("for|in|on") {
            false
        } else if let Some(next) = { *self }.statement().filter(|next| next.form != Form::Bare) {
            // No plan can leave out "the notes column into French" alone.
            let is_qualified = next.form == Form::Marked && next.mode == Mode::Choose;
            !is_qualified || statement.mode != Mode::Exclude || statement.form == Form::Exception
        } else if matches!(statement.form, Form::Bare | Form::Tone) {
            false
        } else if self.sees(CONDITION) {
            is_about_languages
        } else {
            let names_targets = statement.topics.contains(&Topic::Languages) && statement.mode != Mode::Exclude;
            self.sees(REMARK) || (names_targets && !has_negation(self.up_to(end)))
        };
        is_complete.then_some(statement)
    }

    /// Takes words that are no statement, up to one that plainly stands on its own.
    fn stretch(&mut self) -> Edit {
        let start = *self;
        let mut is_negation_open = false;
        self.advance(1);
        while self.peek().is_some() && !self.sees(SENTENCE_END) {
            let (mut ahead, so_far) = (*self, start.up_to(*self));
            let joint = ahead.joint();
            if joint == Joint::Nothing {
                self.advance(1);
                continue;
            }
            // "Do not, for now, translate into German".
            is_negation_open |= words::is_negative(&so_far[so_far.len() - 1].word);
            let stands_alone = |statement: Statement| match statement.form {
                Form::Verb => joint != Joint::Or,
                Form::Marked if statement.mode == Mode::Only => joint != Joint::Or,
                Form::Marked | Form::Tone => joint == Joint::Pause && !has_negation(so_far),
                Form::Bare | Form::Denial | Form::Exception => false,
            };
            if joint == Joint::Sentence
                || ahead.peek().is_none()
                || (!is_negation_open && { ahead }.complete_statement().is_some_and(stands_alone))
            {
                break;
            }
            *self = ahead;
        }
        let tokens = start.up_to(*self);
        let is_style = |token: &Token| {
            [STYLE, FORMAL, INFORMAL].iter().any(|set| words::is_among(&token.text.to_lowercase(), set))
        };
        let is_part = |token: &Token| words::NOUNS.iter().any(|(_, nouns)| words::is_among(&token.word, nouns));
        let words = self.words(tokens).to_owned();
        if tokens.iter().any(is_style) && !tokens.iter().any(is_part) {
            Edit::Guidance(None, words)
        } else {
            Edit::Unclear(words)
        }
    }

    /// "formal tone", "keep it informal", "use Sie".
    fn tone(&mut self) -> Option<Statement> {
        self.skip_fillers();
        let start = *self;
        let has_verb =
            self.eat("use|using|keep it|keep the tone|make it|make the tone|write|sound|address the reader as");
        while self.eat("in|with|a|an|the|tone|style|register|is|should be|:|more|mit|per|med|en|un|ton|tono") {}
        let formality = self.formality().or_else(|| {
            let quoted = self.take(|token| token.is_quoted().then(|| token.text.to_lowercase()))?;
            let forms = [(FORMAL, super::Formality::Formal), (INFORMAL, super::Formality::Informal)];
            forms.into_iter().find(|(set, _)| words::is_among(&quoted, set)).map(|(_, formality)| formality)
        })?;
        while self
            .eat("tone|tone of voice|style|register|language|address|form|voice|wording|ton|anrede|sie|du|vous|tu")
        {
        }
        let words = self.words(start.up_to(*self)).to_owned();
        while self.eat_filler() || self.eat("instead|throughout|only") {}
        Some(Statement::setting(Edit::Guidance(Some(formality), words), if has_verb { Form::Verb } else { Form::Tone }))
    }

    /// "overwrite existing translations", "don't overwrite anything", "replace the original text".
    fn overwriting(&mut self) -> Option<Statement> {
        self.skip_fillers();
        let is_negated = self.eat(NOT) || self.eat("without");
        let is_plain = self.sees("overwrite|overwriting|retranslate");
        self.expect("overwrite|overwriting|replace|replacing|retranslate|redo")?;
        let edit =
            if self.eat("the original|the originals|the original text|the source|the source text|the source column") {
                Edit::InPlace(!is_negated)
            } else {
                let is_existing =
                    self.attempt(|ahead| matches!(ahead.setting()?, Object::Translated).then_some(())).is_some();
                (is_existing
                    || self.eat("everything|anything|all|them|what is there|what's there")
                    || (is_plain && self.is_at_boundary()))
                .then_some(())?;
                Edit::OnlyEmpty(is_negated)
            };
        self.skip_fillers();
        Some(Statement::setting(edit, Form::Verb))
    }

    /// "replace German with French".
    fn swapping(&mut self) -> Option<Statement> {
        self.skip_fillers();
        self.expect("replace|swap|change|switch|switch from|change from")?;
        let (old, (), new) = (self.language(true)?, self.expect("with|by|for|to")?, self.language(true)?);
        let edits = vec![Edit::Targets(Mode::Exclude, vec![old]), Edit::Targets(Mode::Also, vec![new])];
        Some(Statement { edits, form: Form::Verb, mode: Mode::Also, topics: vec![Topic::Languages] })
    }
}

impl Statement {
    fn setting(edit: Edit, form: Form) -> Self {
        Self { edits: vec![edit], form, mode: Mode::Choose, topics: Vec::new() }
    }
}

fn has_negation(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| words::is_negative(&token.word))
}
