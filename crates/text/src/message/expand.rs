//! Rebuilds an ICU message for the target language: its plural forms, and a whole sentence in each branch.
//!
//! `You have {n, plural, one {# key} other {# keys}}.` becomes a choice between whole sentences, because the
//! words around a choice change with it in most languages.

use std::ops::Range;

use super::icu::{Branch, Choice, ChoiceKind, Node};
use super::leaf::Leaf;
use super::{Marked, Rules, Step, Syntax};
use crate::{PluralCategory, PluralForm};

/// Choices side by side multiply. Past this many sentences, the text between them is translated in pieces.
const MOST_SENTENCES: usize = 64;

/// A stretch of the source, with the choices that enclosed it there.
#[derive(Clone)]
pub(super) struct Run<'n, 'a> {
    pub(super) range: Range<usize>,
    pub(super) parent: Option<&'n Choice<'a>>,
    /// The choice whose number a `#` stands for.
    pub(super) counter: Option<&'n Choice<'a>>,
}

/// The branches that enclose a sentence in the output.
#[derive(Clone, Default)]
pub(super) struct Path<'n, 'a> {
    pub(super) label: String,
    pub(super) parent: Option<&'n Choice<'a>>,
    pub(super) counter: Option<&'n Choice<'a>>,
    pub(super) form: Option<PluralForm>,
}

#[derive(Clone, Copy)]
struct Item<'n, 'a> {
    node: &'n Node<'a>,
    parent: Option<&'n Choice<'a>>,
    counter: Option<&'n Choice<'a>>,
}

pub(super) fn expand<'a>(
    marked: Marked<'a>,
    nodes: &[Node<'a>],
    syntax: Syntax,
    form: Option<&PluralForm>,
    rules: &Rules,
) -> Vec<Step<'a>> {
    let mut expander = Expander { marked, syntax, rules, steps: Vec::new() };
    let items: Vec<_> = nodes.iter().map(|node| Item { node, parent: None, counter: None }).collect();
    expander.sequence(&items, &Path { form: form.cloned(), ..Path::default() });
    expander.steps
}

struct Expander<'r, 'a> {
    marked: Marked<'a>,
    syntax: Syntax,
    rules: &'r Rules,
    steps: Vec<Step<'a>>,
}

struct TargetBranch<'n, 'a> {
    selector: &'a str,
    source: &'n Branch<'a>,
    form: Option<PluralForm>,
}

impl<'a> Expander<'_, 'a> {
    fn sequence<'n>(&mut self, items: &[Item<'n, 'a>], path: &Path<'n, 'a>) {
        let choices: Vec<_> =
            items.iter().enumerate().filter_map(|(at, item)| Some((at, choice_of(item.node)?))).collect();
        let Some(&(first, choice)) = choices.first() else { return self.sentence(items, path) };
        let sentences = choices.iter().fold(1, |total: usize, (_, choice)| total.saturating_mul(self.count(choice)));
        // A number with an offset can only be written as `#`, which a further choice would capture.
        let hides_offset = |item: &Item| item.counter.is_some_and(|counter| counter.has_offset);
        let loses_offset =
            items.iter().any(hides_offset) || (choices.len() > 1 && choices.iter().any(|(_, c)| has_offset(c)));
        if sentences <= MOST_SENTENCES && !loses_offset {
            return self.choice(items, first, choice, path);
        }
        for item in items {
            match choice_of(item.node) {
                Some(choice) => self.choice(&[*item], 0, choice, path),
                None => self.sentence(&[*item], path),
            }
        }
    }

    /// Writes the choice at `at`, with the other items moved into each of its branches.
    fn choice<'n>(&mut self, items: &[Item<'n, 'a>], at: usize, choice: &'n Choice<'a>, path: &Path<'n, 'a>) {
        self.steps.push(Step::Syntax(choice.header.to_owned()));
        let counts = Some(choice).filter(|choice| choice.kind != ChoiceKind::Select);
        for (index, TargetBranch { selector, source, form }) in self.branches(choice).into_iter().enumerate() {
            let layout = &choice.branches[index.min(choice.branches.len() - 1)];
            self.steps.push(Step::Syntax(format!("{}{selector}{}{{", layout.space_before, layout.space_after)));
            let counter = counts.or(items[at].counter);
            let inside = source.nodes.iter().map(|node| Item { node, parent: Some(choice), counter });
            let items: Vec<_> =
                items[..at].iter().copied().chain(inside).chain(items[at + 1..].iter().copied()).collect();
            let separator = if path.label.is_empty() { "" } else { ", " };
            let label = format!("{}{separator}{}: {selector}", path.label, choice.variable);
            let form = form.or_else(|| path.form.clone());
            self.sequence(&items, &Path { label, parent: Some(choice), counter: counts.or(path.counter), form });
            self.steps.push(Step::Syntax("}".to_owned()));
        }
        self.steps.push(Step::Syntax(choice.footer.to_owned()));
    }

    fn sentence<'n>(&mut self, items: &[Item<'n, 'a>], path: &Path<'n, 'a>) {
        let runs = items.iter().filter_map(|item| match item.node {
            Node::Text(range) => Some(Run { range: range.clone(), parent: item.parent, counter: item.counter }),
            Node::Choice(_) => None,
        });
        self.steps.push(Step::Leaf(Leaf::branch(self.marked, &runs.collect::<Vec<_>>(), self.syntax, path).into()));
    }

    fn branches<'n>(&self, choice: &'n Choice<'a>) -> Vec<TargetBranch<'n, 'a>> {
        let unchanged = |source: &'n Branch<'a>, form| TargetBranch { selector: source.selector, source, form };
        let plurals = match choice.kind {
            ChoiceKind::Select => return choice.branches.iter().map(|source| unchanged(source, None)).collect(),
            ChoiceKind::Plural => &self.rules.cardinal,
            ChoiceKind::Ordinal => &self.rules.ordinal,
        };
        let (mut branches, mut sources, mut categories) = (Vec::new(), Vec::new(), Vec::new());
        for source in &choice.branches {
            if let Some(category) = PluralCategory::from_name(source.selector) {
                sources.push(source);
                categories.push(category);
            } else {
                let number = source.selector.trim_start_matches('=').parse().ok();
                branches.push(unchanged(source, number.map(|n| PluralForm::covering(plurals.category(n), &[n]))));
            }
        }
        for form in plurals.forms_for(&categories) {
            let is_exact = |branch: &TargetBranch| branch.form.as_ref() == Some(&form);
            let is_covered =
                !choice.has_offset && !categories.contains(&form.category) && branches.iter().any(is_exact);
            let own = categories.iter().position(|&category| self.rules.is_translation && category == form.category);
            let source = sources.get(own.unwrap_or_else(|| form.source_among(&categories)));
            if let Some(source) = source.filter(|_| !is_covered) {
                branches.push(TargetBranch { selector: form.category.name(), source, form: Some(form) });
            }
        }
        branches
    }

    /// How many sentences a choice stands for, counted only as far as the limit.
    fn count(&self, choice: &Choice<'a>) -> usize {
        let mut total = 0_usize;
        for branch in self.branches(choice) {
            let nested = branch.source.nodes.iter().filter_map(choice_of);
            total =
                total.saturating_add(nested.fold(1, |product: usize, inner| product.saturating_mul(self.count(inner))));
            if total > MOST_SENTENCES {
                break;
            }
        }
        total
    }
}

fn choice_of<'n, 'a>(node: &'n Node<'a>) -> Option<&'n Choice<'a>> {
    match node {
        Node::Choice(choice) => Some(choice),
        Node::Text(_) => None,
    }
}

fn has_offset(choice: &Choice) -> bool {
    choice.has_offset || choice.branches.iter().flat_map(|branch| &branch.nodes).filter_map(choice_of).any(has_offset)
}
