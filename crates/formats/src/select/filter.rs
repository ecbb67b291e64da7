//! What is taken and left out along one axis, and which of its terms have matched.

use std::fmt::Display;
use std::ops::RangeInclusive;

use globset::{GlobBuilder, GlobMatcher};
use regex::{Regex, RegexBuilder};

use super::Axis;
use crate::{Error, Result};

pub(super) struct Filter {
    axis: Axis,
    terms: Vec<Term>,
    /// The file has such things at all.
    pub(super) has_meaning: bool,
}

pub(super) struct Term {
    pub(super) text: String,
    matcher: Matcher,
    is_exclusion: bool,
    has_matched: bool,
}

enum Matcher {
    Name,
    Glob(GlobMatcher),
    Numbers(Vec<RangeInclusive<usize>>),
    Pattern(Regex),
}

impl Filter {
    pub(super) fn new(axis: Axis, included: Vec<String>, excluded: Vec<String>) -> Result<Self> {
        let texts = included.into_iter().map(|text| (text, false)).chain(excluded.into_iter().map(|text| (text, true)));
        let term = |(text, is_exclusion): (String, bool)| {
            Ok(Term { matcher: Matcher::new(axis, &text)?, text, is_exclusion, has_matched: false })
        };
        Ok(Self { axis, terms: texts.map(term).collect::<Result<_>>()?, has_meaning: axis == Axis::Pattern })
    }

    /// Whether it takes only what it names.
    pub(super) fn is_narrowing(&self) -> bool {
        self.terms.first().is_some_and(|term| !term.is_exclusion)
    }

    pub(super) fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(super) fn admits(&mut self, matches: impl Fn(&Term) -> bool) -> bool {
        self.has_meaning = true;
        let mut admits = !self.is_narrowing();
        // The exclusions come last, and so have the last word.
        for term in self.terms.iter_mut().filter(|term| matches(term)) {
            (term.has_matched, admits) = (true, !term.is_exclusion);
        }
        admits
    }

    pub(super) fn unmatched(&self) -> impl Iterator<Item = String> {
        self.terms.iter().filter(|term| !term.has_matched).map(|Term { text, is_exclusion, .. }| {
            let (noun, effect) =
                (self.axis.noun(), if *is_exclusion { "leaves nothing out" } else { "selects nothing" });
            if self.has_meaning {
                format!("No {noun} matches \"{text}\", so it {effect}.")
            } else {
                format!("This file has no {noun}s to choose from, so {noun} \"{text}\" {effect}.")
            }
        })
    }
}

impl Matcher {
    fn new(axis: Axis, text: &str) -> Result<Self> {
        let invalid = |cause: &dyn Display| {
            Error::InvalidArgument(format!("\"{text}\" cannot select a {}: {cause}.", axis.noun()))
        };
        Ok(match axis {
            Axis::Key | Axis::File if text.contains(['*', '?', '{']) => {
                let glob =
                    GlobBuilder::new(text).case_insensitive(axis == Axis::File).allow_unclosed_class(true).build();
                Self::Glob(glob.map_err(|error| invalid(error.kind()))?.compile_matcher())
            }
            Axis::Row | Axis::Page | Axis::Slide => {
                let ranges = text.split(',').map(range).collect::<Option<_>>();
                Self::Numbers(ranges.ok_or_else(|| invalid(&"give a number from 1, or a range such as 2-10 or 20-"))?)
            }
            Axis::Pattern => {
                Self::Pattern(RegexBuilder::new(text).case_insensitive(true).build().map_err(|error| invalid(&error))?)
            }
            _ => Self::Name,
        })
    }
}

fn range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let first = first.trim().parse().ok()?;
    let last = if last.trim().is_empty() { usize::MAX } else { last.trim().parse().ok()? };
    (1..=last).contains(&first).then_some(first..=last)
}

impl Term {
    pub(super) fn has_number(&self, number: usize) -> bool {
        matches!(&self.matcher, Matcher::Numbers(ranges) if ranges.iter().any(|range| range.contains(&number)))
    }

    pub(super) fn is_found_in(&self, text: &str) -> bool {
        matches!(&self.matcher, Matcher::Pattern(pattern) if pattern.is_match(text))
    }

    /// Whether it names this key or path, or one that it lies under.
    pub(super) fn covers(&self, path: &str) -> bool {
        let (parent, is_glob_below) =
            self.text.strip_suffix(".*").map_or((&*self.text, false), |parent| (parent, true));
        let is_under = |rest: &str| rest.starts_with(['.', '[', '/']) || (rest.is_empty() && !is_glob_below);
        path.strip_prefix(parent.trim_end_matches('/')).is_some_and(is_under)
            || matches!(&self.matcher, Matcher::Glob(glob) if glob.is_match(path))
    }
}
