//! Turns a text of a file into segments, and their translations back into that text.
//!
//! A format hands over decoded text with its own inline markup set aside as [`Mark`]s. Everything that can be
//! embedded in any format is handled here: placeholders, HTML, ICU choices, escapes and accelerators.

mod accelerator;
mod escape;
mod expand;
mod icu;
mod leaf;
mod plain;
mod render;
mod token;

use std::borrow::Cow;

use crate::{CodeKind, Content, PluralForm, Plurals, Segment};
use leaf::Leaf;
use plain::Plain;

/// A text, and the format's own markup at offsets within it.
#[derive(Debug, Clone, Copy)]
pub struct Marked<'a> {
    pub text: &'a str,
    /// In order. Those that open and close are properly nested.
    pub marks: &'a [Mark],
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub at: usize,
    pub role: Role,
    /// What a translator is told that it stands for.
    pub label: Cow<'static, str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Open,
    Close,
    Alone(CodeKind),
    /// Like `Alone`, but those of one segment keep their order, as the two ends of a bookmark must.
    InOrder(CodeKind),
}

/// How the program that shows a text will read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Syntax {
    /// An app's string rather than a document's prose, so `%%`, `''` and `&amp;` may be escapes.
    pub is_message: bool,
    /// Its printf understands `%2$s`, so arguments that a translation reorders can be numbered.
    pub numbers_arguments: bool,
    /// It goes through printf even if it has no arguments, so a percent sign is always doubled.
    pub always_printf: bool,
    /// With a `{0}` it goes through Java's MessageFormat, which needs apostrophes doubled.
    pub java_message_format: bool,
    /// The character that marks a menu's access key, as in `&File`.
    pub accelerator: Option<char>,
}

impl Syntax {
    pub const PROSE: Self = Self {
        is_message: false,
        numbers_arguments: false,
        always_printf: false,
        java_message_format: false,
        accelerator: None,
    };
    pub const MESSAGE: Self = Self { is_message: true, ..Self::PROSE };
    /// C, Java, Android and Apple strings.
    pub const PRINTF: Self = Self { numbers_arguments: true, ..Self::MESSAGE };
}

/// A piece of a translated text, still to be escaped by the format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// The translator's words.
    Text(String),
    /// Taken from the source text: a placeholder, ICU syntax, the white space at an edge.
    Kept(String),
    /// An index into the marks.
    Mark(usize),
}

/// The target language's rules, which decide the branches of an ICU message.
pub struct Rules {
    pub cardinal: Plurals,
    pub ordinal: Plurals,
    /// The text is already in this language, so each of its branches stands for its own form.
    pub is_translation: bool,
}

impl Rules {
    pub fn new(language: &crate::Language) -> Self {
        Self { cardinal: Plurals::cardinal(language), ordinal: Plurals::ordinal(language), is_translation: false }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the ICU message is not valid")]
pub struct InvalidIcu;

/// A text as the sentences to translate and the syntax around them.
pub struct Message<'a> {
    /// A plain text has no steps.
    plain: Option<Plain<'a>>,
    steps: Vec<Step<'a>>,
}

enum Step<'a> {
    Syntax(String),
    Leaf(Box<Leaf<'a>>),
}

impl<'a> Message<'a> {
    /// `form` is the plural form that the whole text is translated into, if the format has its own plurals.
    pub fn parse(
        marked: Marked<'a>,
        syntax: Syntax,
        form: Option<&PluralForm>,
        rules: &Rules,
    ) -> Result<Self, InvalidIcu> {
        if Plain::fits(marked, syntax) {
            return Ok(Self { plain: Some(Plain::new(marked.text, form)), steps: Vec::new() });
        }
        let steps = match icu::parse(marked) {
            Ok(Some(nodes)) => expand::expand(marked, &nodes, syntax, form, rules),
            Err(invalid) if syntax.is_message => return Err(invalid),
            // Prose may well talk about ICU syntax.
            Ok(None) | Err(_) => vec![Step::Leaf(Leaf::whole(marked, syntax, form).into())],
        };
        Ok(Self { plain: None, steps })
    }

    /// The segments, whose id, location and context are the caller's to fill in. The branches of a choice
    /// come with a `disambiguation` that names them.
    pub fn segments_mut(&mut self) -> impl Iterator<Item = &mut Segment> {
        let leaves = self.steps.iter_mut().filter_map(|step| match step {
            Step::Leaf(leaf) if leaf.has_words => Some(&mut leaf.segment),
            _ => None,
        });
        self.plain.iter_mut().map(|plain| &mut plain.segment).chain(leaves)
    }

    pub fn into_segments(self) -> impl Iterator<Item = Segment> {
        let leaves = self.steps.into_iter().filter_map(|step| match step {
            Step::Leaf(leaf) if leaf.has_words => Some(leaf.segment),
            _ => None,
        });
        self.plain.map(|plain| plain.segment).into_iter().chain(leaves)
    }

    /// Writes the text with one target for each segment. A target must have passed the checks; a segment
    /// without one keeps its source.
    pub fn render(&self, targets: &[Option<&Content>]) -> Vec<Part> {
        let mut targets = targets.iter().copied();
        if let Some(plain) = &self.plain {
            return plain.render(targets.next().flatten());
        }
        let mut writer = render::Writer::default();
        for step in &self.steps {
            match step {
                Step::Syntax(syntax) => writer.keep(syntax),
                Step::Leaf(leaf) => writer.leaf(leaf, leaf.has_words.then(|| targets.next()).flatten().flatten()),
            }
        }
        writer.parts
    }
}
