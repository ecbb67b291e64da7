//! Reads positions: "rows 2 to 10", "the first three slides", "the last sheet", "columns B-D".

use tolka_formats::Axis;

use super::cursor::Cursor;

const CARDINALS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const ORDINALS: [&str; 5] = ["first|1st|top", "second|2nd", "third|3rd", "fourth|4th", "fifth|5th"];
const UP_TO: &str = "to|through|thru|until|up to|-|–|bis|til|à|a";
const ONWARDS: &str = "on|onward|onwards|and up|and after|and later|and below|to the end";

impl Cursor<'_> {
    /// A scope that is given by position. An exclusion's rows count from the top, and others from the header.
    pub(super) fn positions(&mut self, is_exclusion: bool) -> Option<(Axis, Vec<String>)> {
        self.attempt(Self::numbered).or_else(|| self.attempt(|ahead| ahead.counted(is_exclusion)))
    }

    fn numbered(&mut self) -> Option<(Axis, Vec<String>)> {
        let opens = ["from|starting at|starting from|starting with", "after", "up to|until", "before"];
        let opening = opens.iter().position(|words| self.eat(words));
        let axis = self.noun().filter(|axis| axis.is_numbered())?;
        self.eat("number|numbers|from|:");
        if self.eat("between") {
            let (first, (), last) = (self.number()?, self.expect("and")?, self.number()?);
            return Some((axis, vec![spell(first, Some(last))?]));
        }
        let (first, last) = self.range()?;
        let (first, last) = match opening.filter(|_| last == Some(first)) {
            Some(0) => (first, None),
            Some(1) => (first.checked_add(1)?, None),
            Some(2) => (1, last),
            Some(_) => (1, first.checked_sub(1)),
            None => (first, last),
        };
        let next = |ahead: &mut Self| ahead.range().and_then(|(first, last)| spell(first, last));
        Some((axis, self.list(spell(first, last)?, next)))
    }

    fn counted(&mut self, is_exclusion: bool) -> Option<(Axis, Vec<String>)> {
        let rank = ORDINALS.iter().position(|words| self.eat(words));
        rank.map(drop).or_else(|| self.expect("last|final"))?;
        let (count, axis) = (self.number().unwrap_or(1), self.noun()?);
        let total = match axis {
            Axis::Sheet => self.outline.sheets.len(),
            Axis::Slide | Axis::Page => self.outline.slides,
            _ => 0,
        };
        let above = if axis == Axis::Row && !is_exclusion { self.outline.header_row } else { 0 };
        let start = rank.map_or(total.checked_sub(count), |rank| Some(rank + above))?;
        let end = start.checked_add(count)?;
        let terms = match axis {
            Axis::Sheet => self.outline.sheets.get(start..end)?.to_vec(),
            Axis::Column => (start..end).map(letter).collect::<Option<_>>()?,
            Axis::Row | Axis::Slide | Axis::Page => vec![spell(start + 1, Some(end))?],
            _ => return None,
        };
        (!terms.is_empty()).then_some((axis, terms))
    }

    /// The columns of "B", "2", "B-D" or "B to D", as letters.
    pub(super) fn letters(&mut self) -> Option<Vec<String>> {
        let index = |text: &str| match text.to_ascii_uppercase().as_bytes() {
            [letter @ b'A'..=b'Z'] => Some(usize::from(letter - b'A')),
            _ => text.parse::<usize>().ok()?.checked_sub(1),
        };
        let (first, last) = self.take(|token| {
            let (first, last) = token.text.split_once(['-', '–', ':']).unwrap_or((token.text, token.text));
            index(first).zip(index(last))
        })?;
        let end = self.attempt(|ahead| ahead.expect(UP_TO).and_then(|()| ahead.take(|token| index(token.text))));
        (first..=end.unwrap_or(last)).map(letter).collect::<Option<Vec<_>>>().filter(|letters| !letters.is_empty())
    }

    pub(super) fn number(&mut self) -> Option<usize> {
        self.take(|token| {
            let spelled = || CARDINALS.iter().position(|word| *word == token.word).map(|at| at + 1);
            token.text.trim_start_matches('#').parse().ok().or_else(spelled)
        })
    }

    /// With no last number, it runs to the end.
    fn range(&mut self) -> Option<(usize, Option<usize>)> {
        let joined = self.take(|token| {
            let (first, last) = token.text.split_once(['-', '–', '+'])?;
            Some((first.parse().ok()?, if last.is_empty() { None } else { Some(last.parse().ok()?) }))
        });
        joined.or_else(|| {
            let first = self.number()?;
            let last = self.attempt(|ahead| {
                ahead.expect(UP_TO)?;
                ahead.noun();
                ahead.number()
            });
            let is_open = last.is_none()
                && self.attempt(|ahead| (ahead.eat(ONWARDS) && !ahead.sees("the|sheet|tab")).then_some(())).is_some();
            Some((first, (!is_open).then_some(last.unwrap_or(first))))
        })
    }
}

fn spell(first: usize, last: Option<usize>) -> Option<String> {
    (1..=last.unwrap_or(usize::MAX)).contains(&first).then(|| match last {
        Some(last) if last == first => first.to_string(),
        Some(last) => format!("{first}-{last}"),
        None => format!("{first}-"),
    })
}

fn letter(index: usize) -> Option<String> {
    ('A'..='Z').nth(index).map(String::from)
}
