//! Applies a selection during a walk, and remembers what it matched.

use super::filter::{Filter, Term};
use super::keys::TopKeys;
use super::{Axis, Outline, Select};
use crate::pass::Pass;
use crate::tables::Surveys;
use crate::unit::Unit;
use crate::{Report, Result};

pub(crate) struct Selector {
    pub(crate) outline: Outline,
    /// While a table is walked: whether it is a sheet of a workbook.
    in_table: Option<bool>,
    /// The archives within archives around the member being walked.
    pub(crate) archives: Vec<String>,
    /// A table had destination columns, so `only_empty` had a meaning.
    pub(crate) has_destinations: bool,
    pub(crate) surveys: Surveys,
    filters: Vec<Filter>,
    /// Only gathered while extracting.
    keys: Option<TopKeys>,
    is_empty: bool,
    asks_for_columns: bool,
    only_empty: Option<bool>,
    headings: Option<bool>,
}

impl Selector {
    pub(crate) fn new(select: &Select, outlines_keys: bool) -> Result<Self> {
        let lists = select.clone().into_lists().into_iter();
        Ok(Self {
            outline: Outline::default(),
            in_table: None,
            archives: Vec::new(),
            has_destinations: false,
            surveys: Surveys::default(),
            filters: lists
                .map(|(axis, included, excluded)| Filter::new(axis, included, excluded))
                .collect::<Result<_>>()?,
            keys: outlines_keys.then(TopKeys::default),
            is_empty: select.is_empty(),
            asks_for_columns: select.in_place == Some(false) || !select.destination_columns.is_empty(),
            only_empty: select.only_empty,
            headings: select.headings,
        })
    }

    fn filter(&mut self, axis: Axis) -> &mut Filter {
        &mut self.filters[axis as usize]
    }

    /// Whether only what is named along an axis is taken.
    pub(crate) fn narrows(&self, axis: Axis) -> bool {
        self.filters[axis as usize].is_narrowing()
    }

    /// Whether some cells of a workbook are taken and others left out.
    pub(crate) fn chooses_cells(&self) -> bool {
        [Axis::Sheet, Axis::Column, Axis::Row, Axis::Pattern]
            .iter()
            .any(|axis| !self.filters[*axis as usize].terms().is_empty())
    }

    /// Even an empty table has rows and columns to choose from.
    pub(crate) fn meet_table(&mut self) {
        [Axis::Column, Axis::Row].into_iter().for_each(|axis| self.filter(axis).has_meaning = true);
    }

    /// Whether the selection mentions a column by this heading.
    pub(crate) fn names_column(&self, heading: &str) -> bool {
        self.filters[Axis::Column as usize].terms().iter().any(|term| Outline::is_same_name(&term.text, heading))
    }

    pub(crate) fn admits(&mut self, unit: &Unit, text: &str) -> bool {
        if let Some((keys, key)) = self.keys.as_mut().zip(unit.key) {
            keys.add(key);
        }
        self.outline.slides = self.outline.slides.max(unit.slide.unwrap_or(0));
        if self.is_empty {
            return true;
        }
        let mut admits = self.filter(Axis::Pattern).admits(|term| term.is_found_in(text));
        if let Some(key) = unit.key {
            admits &= self.filter(Axis::Key).admits(|term| term.covers(key));
        }
        if let Some(slide) = unit.slide {
            for axis in [Axis::Slide, Axis::Page] {
                admits &= self.filter(axis).admits(|term| term.has_number(slide));
            }
        }
        // In an archive, keys narrow its keyed files and columns its tables. A text that has none of the things
        // that were asked for is not among them.
        let has = [
            (Axis::Key, unit.key.is_some()),
            (Axis::Slide, unit.slide.is_some()),
            (Axis::Page, unit.slide.is_some()),
            (Axis::Sheet, self.in_table == Some(true)),
            (Axis::Column, self.in_table.is_some()),
            (Axis::Row, self.in_table.is_some()),
        ];
        let mut asked = has.into_iter().filter(|(axis, _)| self.narrows(*axis)).peekable();
        admits && (asked.peek().is_none() || asked.any(|(_, has)| has))
    }

    pub(crate) fn admits_file(&mut self, name: &str) -> bool {
        let path = &self.archives.iter().flat_map(|archive| [archive, "/"]).chain([name]).collect::<String>();
        Outline::add(&mut self.outline.files, path);
        // A file or a folder may be named without the folders around it.
        let tails = || [path.as_str()].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        self.filter(Axis::File).admits(|term| tails().any(|tail| term.covers(tail)))
    }

    pub(crate) fn admits_sheet(&mut self, name: &str) -> bool {
        Outline::add(&mut self.outline.sheets, name);
        self.filter(Axis::Sheet).admits(|term| Outline::is_same_name(&term.text, name))
    }

    /// `is_named` tells whether a term of the selection means this column.
    pub(crate) fn admits_column(&mut self, is_named: impl Fn(&str) -> bool) -> bool {
        self.filter(Axis::Column).admits(|term: &Term| is_named(&term.text))
    }

    pub(crate) fn admits_row(&mut self, number: usize) -> bool {
        self.filter(Axis::Row).admits(|term| term.has_number(number))
    }

    /// Adds what matched nothing, and the outline, to the report.
    pub(crate) fn finish(self, report: &mut Report) {
        report.unmatched.extend(self.filters.iter().flat_map(Filter::unmatched));
        let has_table = self.filters[Axis::Column as usize].has_meaning;
        let without_meaning = [
            (self.asks_for_columns && !has_table, "This file is not a table, so it gets no destination columns."),
            (
                self.headings == Some(false) && !has_table,
                "This file is not a table, so it has no header row to leave out. Its headings are translated.",
            ),
            (
                self.only_empty == Some(true) && !self.has_destinations && !report.is_bilingual,
                "This file holds no translations beside its text, so \"only what is empty\" leaves nothing out.",
            ),
            (
                self.only_empty == Some(false) && !self.has_destinations && report.finished > 0,
                "The finished translations of this file are not replaced. Clear those that should be.",
            ),
        ];
        report
            .unmatched
            .extend(without_meaning.iter().filter(|(applies, _)| *applies).map(|(_, why)| (*why).to_owned()));
        report.outline = Outline { keys: self.keys.unwrap_or_default().names, ..self.outline };
    }
}

impl Pass<'_> {
    /// Walks a table, which has asked about its own sheet, rows and columns.
    pub(crate) fn within_table<T>(&mut self, is_sheet: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.selector.in_table = Some(is_sheet);
        let result = walk(self);
        self.selector.in_table = None;
        result
    }
}
