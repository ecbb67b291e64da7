//! Turns a flow into one text with as few codes as its formatting needs, and a translation back into runs.

use std::collections::HashMap;

use tolka_text::CodeKind;
use tolka_text::message::{Part, Role};

use super::flow::{BREAK, Flow, Item, LINE_BREAK, Markup, Run};
use super::look::Look;
use crate::inline::Inline;
use crate::splice::Splice;
use crate::xml::Node;

pub(super) struct Paragraph<'a> {
    pub(super) inline: Inline<Payload<'a>>,
    /// The run with the main formatting, which is no code. There is none if the paragraph has no text.
    pub(super) main: Option<Node<'a>>,
}

pub(super) enum Payload<'a> {
    Markup(Markup),
    Tab,
    /// With the run whose formatting holds inside.
    Open(Markup, Node<'a>),
    Close(Markup),
}

impl<'a> Paragraph<'a> {
    pub(super) fn new(flow: Flow<'a>) -> Self {
        let items = flow.into_items();
        let main = main_run(&items).or_else(|| first_run(&items));
        let mut paragraph = Self { inline: Inline::default(), main: main.map(|run| run.node) };
        if let Some(main) = main {
            paragraph.push_formatted(&items, main);
        }
        paragraph
    }

    /// Puts a pair of codes around each stretch that does not look like `main`.
    fn push_formatted(&mut self, items: &[Item<'a>], main: &Run<'a>) {
        let (mut open, mut pushed) = (Vec::<&Run>::new(), 0);
        for (index, item) in items.iter().enumerate() {
            let Item::Text(text, run) = item else { continue };
            let mut around = [run, main].into_iter().chain(open.last().copied());
            if text.trim().is_empty() && !around.any(|run| run.look.is_seen_on_blanks()) {
                continue;
            }
            while let Some(&last) = open.last()
                && last.look != run.look
                && !(open.len() == 1 && run.look != main.look && is_nested(run, last, &items[index..]))
            {
                open.pop();
                self.inline.push_mark(Role::Close, "", Payload::Close(Markup::new()));
            }
            let around = open.last().copied().unwrap_or(main);
            items[pushed..index].iter().for_each(|item| self.push(item, around));
            if run.look != around.look {
                self.inline.push_mark(
                    Role::Open,
                    run.look.describe(&around.look),
                    Payload::Open(Markup::new(), run.node),
                );
                open.push(run);
            }
            self.push(item, run);
            pushed = index + 1;
        }
        open.iter().for_each(|_| self.inline.push_mark(Role::Close, "", Payload::Close(Markup::new())));
        items[pushed..].iter().for_each(|item| self.push(item, main));
    }

    fn push(&mut self, item: &Item<'a>, around: &Run<'a>) {
        match item {
            Item::Text(text, _) => {
                for (index, column) in text.split('\t').enumerate() {
                    if index > 0 {
                        self.inline.push_mark(BREAK, "tab", Payload::Tab);
                    }
                    self.inline.push_text(column);
                }
            }
            Item::Code(code) => self.inline.push_mark(code.role, code.label, Payload::Markup(code.markup.clone())),
            Item::Group(group) => {
                let main = main_run(&group.items).unwrap_or(around);
                self.inline.push_mark(Role::Open, group.label, Payload::Open(group.opening.clone(), main.node));
                self.push_formatted(&group.items, main);
                self.inline.push_mark(Role::Close, "", Payload::Close(group.closing.clone()));
            }
        }
    }

    /// `write_run` is given each stretch of text, unescaped, with the run whose formatting it takes.
    pub(super) fn write(
        &self,
        parts: &[Part],
        splice: &Splice,
        mut write_run: impl FnMut(&str, Node<'a>, &mut String),
    ) -> String {
        let (mut out, mut text, mut open) = (String::new(), String::new(), Vec::new());
        let mut flush = |text: &mut String, open: &[Node<'a>], out: &mut String| {
            if let Some(run) = open.last().copied().or(self.main).filter(|_| !text.is_empty()) {
                write_run(text, run, out);
            }
            text.clear();
        };
        for part in parts {
            let payload = match part {
                Part::Mark(mark) => self.inline.payload(*mark),
                Part::Text(words) | Part::Kept(words) => {
                    text.push_str(words);
                    continue;
                }
            };
            let (Payload::Markup(markup) | Payload::Open(markup, _) | Payload::Close(markup)) = payload else {
                text.push('\t');
                continue;
            };
            flush(&mut text, &open, &mut out);
            markup.iter().for_each(|span| splice.copy(span.clone(), &mut out));
            match payload {
                Payload::Open(_, run) => open.push(*run),
                Payload::Close(_) => drop(open.pop()),
                Payload::Markup(_) | Payload::Tab => {}
            }
        }
        flush(&mut text, &open, &mut out);
        out
    }

    /// The source as it is seen, with `\n` for line breaks.
    pub(super) fn shown(&self) -> String {
        let marked = self.inline.marked();
        let (mut shown, mut at) = (String::new(), 0);
        for (index, mark) in marked.marks.iter().enumerate() {
            shown.extend([&marked.text[at..mark.at], self.shown_mark(index)]);
            at = mark.at;
        }
        shown + &marked.text[at..]
    }

    /// A translation as it is seen.
    pub(super) fn shown_as(&self, parts: &[Part]) -> String {
        let shown = parts.iter().map(|part| match part {
            Part::Text(text) | Part::Kept(text) => text.as_str(),
            Part::Mark(mark) => self.shown_mark(*mark),
        });
        shown.collect()
    }

    fn shown_mark(&self, index: usize) -> &'static str {
        let mark = &self.inline.marked().marks[index];
        match mark.role {
            Role::Alone(CodeKind::Break) if mark.label == LINE_BREAK => "\n",
            Role::Alone(CodeKind::Break) => "\t",
            _ => "",
        }
    }
}

fn texts<'i, 'a>(items: &'i [Item<'a>]) -> impl Iterator<Item = (&'i str, &'i Run<'a>)> {
    items.iter().filter_map(|item| match item {
        Item::Text(text, run) => Some((&**text, run)),
        _ => None,
    })
}

/// A run with the look that most letters have; of two such looks, the plainer.
fn main_run<'i, 'a>(items: &'i [Item<'a>]) -> Option<&'i Run<'a>> {
    let mut letters: HashMap<&Look, usize> = HashMap::new();
    for (text, run) in texts(items) {
        *letters.entry(&run.look).or_default() += text.chars().filter(|letter| letter.is_alphanumeric()).count();
    }
    let rank = |run: &Run<'a>| (letters[&*run.look], *run.look == Look::default(), !run.is_revised);
    texts(items).map(|(_, run)| run).min_by_key(|run| std::cmp::Reverse(rank(run)))
}

fn first_run<'i, 'a>(items: &'i [Item<'a>]) -> Option<&'i Run<'a>> {
    items.iter().find_map(|item| match item {
        Item::Text(_, run) => Some(run),
        Item::Group(group) => first_run(&group.items),
        Item::Code(_) => None,
    })
}

/// Whether `run` only adds to the formatting of `outer`, which goes on after it: a bold word in an italic phrase.
fn is_nested<'a>(run: &Run<'a>, outer: &Run<'a>, rest: &[Item<'a>]) -> bool {
    let mut others = texts(rest).filter(|(text, other)| other.look != run.look && !text.trim().is_empty());
    run.look.extends(&outer.look) && others.next().is_some_and(|(_, next)| next.look == outer.look)
}
