//! Finds the choices of an ICU message: `plural`, `selectordinal` and `select`.
//!
//! Simple arguments such as `{name}` stay in the text, where the placeholder scanner finds them.

use std::ops::Range;

use super::{InvalidIcu, Marked};

/// Each level of plurals can multiply the branches by six.
const DEEPEST_NESTING: usize = 5;
const LONGEST_HEADER: usize = 120;

pub(super) enum Node<'a> {
    Text(Range<usize>),
    Choice(Choice<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChoiceKind {
    Plural,
    Ordinal,
    Select,
}

pub(super) struct Choice<'a> {
    /// `{n, plural, offset:1`
    pub(super) header: &'a str,
    pub(super) variable: &'a str,
    pub(super) kind: ChoiceKind,
    pub(super) has_offset: bool,
    pub(super) branches: Vec<Branch<'a>>,
    /// The closing brace, with the white space before it.
    pub(super) footer: &'a str,
}

pub(super) struct Branch<'a> {
    pub(super) space_before: &'a str,
    pub(super) selector: &'a str,
    pub(super) space_after: &'a str,
    pub(super) nodes: Vec<Node<'a>>,
}

/// Text and choices in turn, starting and ending with text; or `None` if the message has no choice.
pub(super) fn parse(marked: Marked<'_>) -> Result<Option<Vec<Node<'_>>>, InvalidIcu> {
    let mut braces = marked.text.match_indices('{');
    if !braces.any(|(at, _)| get_header(&marked.text[at..]).is_some()) {
        return Ok(None);
    }
    let mut parser = Parser { text: marked.text, at: 0, runs: Vec::new() };
    let nodes = parser.get_nodes(0)?;
    // The format's own markup cannot be kept in the middle of ICU syntax.
    let is_in_text = |at: usize| {
        let next = parser.runs.partition_point(|run| run.end < at);
        parser.runs.get(next).is_some_and(|run| run.start <= at)
    };
    if !marked.marks.iter().all(|mark| is_in_text(mark.at)) {
        return Err(InvalidIcu);
    }
    Ok((nodes.len() > 1).then_some(nodes))
}

/// The variable, the kind and the length of `{n, plural,`.
fn get_header(text: &str) -> Option<(&str, ChoiceKind, usize)> {
    let mut fields = text[1..text.floor_char_boundary(LONGEST_HEADER)].splitn(3, ',');
    let (variable, keyword, _) = (fields.next()?, fields.next()?, fields.next()?);
    let kind = match keyword.trim() {
        "plural" => ChoiceKind::Plural,
        "selectordinal" => ChoiceKind::Ordinal,
        "select" => ChoiceKind::Select,
        _ => return None,
    };
    let name = variable.trim();
    let is_name =
        !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || "_.-$".contains(character));
    is_name.then_some((name, kind, variable.len() + keyword.len() + 3))
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    runs: Vec<Range<usize>>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let skipped = &rest[..rest.find(|character| !test(character)).unwrap_or(rest.len())];
        self.at += skipped.len();
        skipped
    }

    fn expect(&mut self, brace: char) -> Result<(), InvalidIcu> {
        self.rest().starts_with(brace).then(|| self.at += 1).ok_or(InvalidIcu)
    }

    fn get_nodes(&mut self, depth: usize) -> Result<Vec<Node<'a>>, InvalidIcu> {
        let (mut nodes, mut start, mut open_arguments) = (Vec::new(), self.at, 0_usize);
        loop {
            self.skip_while(|character| !matches!(character, '{' | '}' | '\''));
            let header = self.rest().starts_with('{').then(|| get_header(self.rest())).flatten();
            let is_end = match self.rest().as_bytes().first() {
                None if open_arguments > 0 => return Err(InvalidIcu),
                None => true,
                Some(b'}') => open_arguments == 0 && depth > 0,
                Some(_) => false,
            };
            if is_end || (header.is_some() && open_arguments == 0) {
                self.runs.push(start..self.at);
                nodes.push(Node::Text(start..self.at));
                let Some(header) = header else { return Ok(nodes) };
                nodes.push(Node::Choice(self.get_choice(header, depth + 1)?));
                start = self.at;
                continue;
            }
            match self.rest().as_bytes()[0] {
                b'{' => open_arguments += 1,
                b'}' => open_arguments = open_arguments.saturating_sub(1),
                _ => {
                    self.at += quoted_length(self.rest()).unwrap_or(1 + usize::from(self.rest().starts_with("''"))) - 1
                }
            }
            self.at += 1;
        }
    }

    fn get_choice(&mut self, header: (&'a str, ChoiceKind, usize), depth: usize) -> Result<Choice<'a>, InvalidIcu> {
        if depth > DEEPEST_NESTING {
            return Err(InvalidIcu);
        }
        let (variable, kind, length) = header;
        let start = self.at;
        self.at += length;
        let mut has_offset = false;
        if let Some(offset) = self.rest().trim_start().strip_prefix("offset:") {
            self.at = self.text.len() - offset.trim_start().len();
            has_offset = self.skip_while(|character| character.is_ascii_digit()) != "0";
        }
        let header = &self.text[start..self.at];
        let mut branches = Vec::new();
        loop {
            let end_of_last = self.at;
            let space_before = self.skip_while(char::is_whitespace);
            if !branches.is_empty() && self.expect('}').is_ok() {
                return Ok(Choice {
                    header,
                    variable,
                    kind,
                    has_offset,
                    branches,
                    footer: &self.text[end_of_last..self.at],
                });
            }
            let selector = self.skip_while(|character| !character.is_whitespace() && !matches!(character, '{' | '}'));
            let space_after = self.skip_while(char::is_whitespace);
            if selector.is_empty() {
                return Err(InvalidIcu);
            }
            self.expect('{')?;
            let nodes = self.get_nodes(depth)?;
            self.expect('}')?;
            branches.push(Branch { space_before, selector, space_after, nodes });
        }
    }
}

/// The length of quoted syntax characters such as `'{'`. A quoted `'{name}'` is not matched: its braces balance,
/// and frameworks disagree on whether it is an argument.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('\'')?;
    let length = inside.bytes().take_while(|byte| b"{}#".contains(byte)).count();
    (length > 0 && inside[length..].starts_with('\'')).then_some(length + 2)
}
