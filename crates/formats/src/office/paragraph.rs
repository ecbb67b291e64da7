//! Turns a flow into one text with as few codes as its formatting needs, and a translation back into runs.

use std::cmp::Reverse;
use std::collections::HashMap;

use tolka_text::CodeKind;
use tolka_text::message::{Part, Role};

use super::flow::{BREAK, Flow, Item, LINE_BREAK, Markup, Run, TAB};
use super::look::Look;
use crate::inline::Inline;
use crate::splice::{Splice, span_within};
use crate::xml::Node;

/// How much more a letter counts towards the main look if it has no formatting of its own.
const PLAIN_WEIGHT: usize = 3;

/// In runs. It keeps the time linear.
const FARTHEST_LOOK_AHEAD: usize = 64;

pub(super) struct Paragraph<'a> {
    pub(super) inline: Inline<Payload<'a>>,
    /// The run with the main formatting, which is no code. There is none if the paragraph has no text.
    pub(super) main: Option<Node<'a>>,
}

pub(super) enum Payload<'a> {
    Markup(Markup),
    Tab,
    /// Text that stays as it is, and its run.
    Aside(String, Node<'a>),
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
        // The white space at the end of a run waits, so that a pair can close before it.
        let (mut open, mut pushed, mut waiting) = (Vec::<&Run>::new(), 0, "");
        for (index, item) in items.iter().enumerate() {
            let Item::Text(text, run) = item else { continue };
            let mut around = [run, main].into_iter().chain(open.last().copied());
            let words = if text == " " || !around.any(|run| run.look.is_seen_on_blanks()) { text.trim() } else { text };
            if words.is_empty() {
                continue;
            }
            while let Some(&last) = open.last()
                && last.look != run.look
                && !(open.len() == 1 && run.look != main.look && is_nested(run, last, &items[index..]))
            {
                open.pop();
                self.close();
            }
            let (around, span) = (open.last().copied().unwrap_or(main), span_within(text, words));
            self.push_text(waiting);
            items[pushed..index].iter().for_each(|item| self.push(item, around));
            self.push_text(&text[..span.start]);
            if run.look != around.look {
                let payload = Payload::Open(Markup::new(), run.node);
                self.inline.push_mark(Role::Open, run.look.describe(&around.look), payload);
                open.push(run);
            }
            self.push_text(words);
            (pushed, waiting) = (index + 1, &text[span.end..]);
        }
        open.iter().for_each(|_| self.close());
        self.push_text(waiting);
        items[pushed..].iter().for_each(|item| self.push(item, main));
    }

    fn close(&mut self) {
        self.inline.push_mark(Role::Close, "", Payload::Close(Markup::new()));
    }

    fn push_text(&mut self, text: &str) {
        for (index, column) in text.split('\t').enumerate() {
            if index > 0 {
                self.inline.push_mark(BREAK, TAB, Payload::Tab);
            }
            self.inline.push_text(column);
        }
    }

    fn push(&mut self, item: &Item<'a>, around: &Run<'a>) {
        match item {
            Item::Text(text, _) => self.push_text(text),
            Item::Aside(text, run) => {
                let payload = Payload::Aside(text.to_string(), run.node);
                self.inline.push_mark(Role::InOrder(CodeKind::Anchor), "number", payload);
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

    /// About the most bytes that [`Self::write`] copies. Each code and each stretch of text repeats a run's properties.
    pub(super) fn copied_bytes(&self) -> usize {
        let head = |run: Node| {
            let properties = run.elements().next().filter(|first| first.local() == "rPr");
            run.start_tag().len() + properties.map_or(0, |properties| properties.span().len())
        };
        let (mut markup_bytes, mut longest_head) = (0, self.main.map_or(0, head));
        for payload in self.inline.payloads() {
            if let Payload::Markup(markup) | Payload::Open(markup, _) | Payload::Close(markup) = payload {
                markup_bytes += markup.iter().map(|span| span.len()).sum::<usize>();
            }
            if let Payload::Open(_, run) | Payload::Aside(_, run) = payload {
                longest_head = longest_head.max(head(*run));
            }
        }
        markup_bytes + longest_head * (self.inline.payloads().len() + 1)
    }

    /// `write_run` is given each stretch of text, unescaped, with the run whose formatting it takes.
    pub(super) fn write(
        &self,
        parts: &[Part],
        splice: &Splice,
        mut write_run: impl FnMut(&str, Node<'a>, &mut String),
    ) -> String {
        let (mut out, mut text, mut open) = (String::new(), String::new(), Vec::new());
        let mut flush = |text: &mut String, run: Option<Node<'a>>, out: &mut String| {
            if let Some(run) = run.or(self.main).filter(|_| !text.is_empty()) {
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
            if !matches!(payload, Payload::Tab) {
                flush(&mut text, open.last().copied(), &mut out);
            }
            match payload {
                Payload::Tab => text.push('\t'),
                Payload::Aside(aside, run) => flush(&mut aside.clone(), Some(*run), &mut out),
                Payload::Open(_, run) => open.push(*run),
                Payload::Close(_) => drop(open.pop()),
                Payload::Markup(_) => {}
            }
            if let Payload::Markup(markup) | Payload::Open(markup, _) | Payload::Close(markup) = payload {
                markup.iter().for_each(|span| splice.copy(span.clone(), &mut out));
            }
        }
        flush(&mut text, open.last().copied(), &mut out);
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

/// A run with the look that most letters have. Words that a translation adds get this look, so plain text is
/// favoured, and a link is the last resort.
fn main_run<'i, 'a>(items: &'i [Item<'a>]) -> Option<&'i Run<'a>> {
    let mut ranks: HashMap<&Look, (usize, &Run)> = HashMap::new();
    for (text, run) in texts(items) {
        let (weight, model) = ranks.entry(&run.look).or_insert((0, run));
        let letters = text.chars().filter(|letter| letter.is_alphanumeric()).count();
        *weight += letters * if run.look.is_plain() { PLAIN_WEIGHT } else { 1 };
        if model.is_revised && !run.is_revised {
            *model = run;
        }
    }
    let rank = |(weight, run): &(usize, &Run)| (!run.look.is_link(), *weight, Reverse(run.node.span().start));
    ranks.into_values().max_by_key(rank).map(|(_, run)| run)
}

fn first_run<'i, 'a>(items: &'i [Item<'a>]) -> Option<&'i Run<'a>> {
    items.iter().find_map(|item| match item {
        Item::Text(_, run) => Some(run),
        Item::Group(group) => first_run(&group.items),
        Item::Aside(..) | Item::Code(_) => None,
    })
}

/// Whether `run` only adds to the formatting of `outer`, which goes on after it: a bold word in an italic phrase.
fn is_nested<'a>(run: &Run<'a>, outer: &Run<'a>, rest: &[Item<'a>]) -> bool {
    let mut others =
        texts(rest).take(FARTHEST_LOOK_AHEAD).filter(|(text, other)| other.look != run.look && !text.trim().is_empty());
    run.look.extends(&outer.look) && others.next().is_some_and(|(_, next)| next.look == outer.look)
}
