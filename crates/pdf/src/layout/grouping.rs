//! Finds the paragraphs of a sheet: lines that lie under each other form a chain, which is cut wherever a line
//! does not carry on from the one above.

use kurbo::Rect;

use super::{Line, Obstacle, Sheet};
use crate::geometry::{is_near, ratio};
use crate::read::Shape;

/// The greatest distance between the baselines of double-spaced text, and of any other.
const DOUBLE_SPACING: f64 = 2.6;
const WIDE_SPACING: f64 = 1.75;
/// Lines at least this long are running text rather than cells or labels.
pub(crate) const PROSE_WIDTH: f64 = 14.0;
/// How far ends may differ and still be aligned. Punctuation may hang a little.
pub(super) const FLUSH: f64 = 0.3;

/// The lines of a paragraph within one column.
pub(super) struct Group {
    pub(super) sheet: usize,
    pub(super) members: Vec<usize>,
    /// Its last line is too full for another word.
    pub(super) ends_full: bool,
    /// No line of its kind follows right below.
    pub(super) ends_chain: bool,
    pub(super) is_justified: bool,
}

impl Group {
    pub(super) fn lines<'a>(&'a self, sheets: &'a [Sheet]) -> impl DoubleEndedIterator<Item = &'a Line> {
        self.members.iter().map(|at| &sheets[self.sheet].lines[*at])
    }

    pub(super) fn has_words(&self, sheets: &[Sheet]) -> bool {
        self.lines(sheets).any(Line::has_words)
    }
}

impl Sheet {
    /// Whether a bullet, a tick box or a number that is no part of the line stands just before it.
    pub(crate) fn has_bullet(&self, line: &Line) -> bool {
        let em = line.size;
        let before = Rect::new(line.x0 - 2.2 * em, line.y - 0.5 * em, line.x0 - 0.05 * em, line.y - 0.15 * em);
        self.obstacles.within(before).any(|(rect, obstacle)| {
            rect.x1 < line.x0 + 0.1 * em
                && match obstacle {
                    Obstacle::Graphic(Shape::Spot | Shape::Field) => {
                        rect.size().max_side() < 1.6 * em && rect.size().min_side() > 0.15 * em
                    }
                    Obstacle::Line(at) => self.lines[*at].letters.len() <= 3 && !self.lines[*at].has_words(),
                    Obstacle::Graphic(_) => false,
                }
        })
    }

    /// The free distance to the left and to the right of a line.
    fn clearance(&self, line: &Line) -> (f64, f64) {
        let mut free = (line.x0 - self.type_area.x0, self.type_area.x1 - line.x1);
        let row = Rect { x0: self.bounds.x0, x1: self.bounds.x1, ..line.rect() }.inflate(0.0, -0.1 * line.size);
        for (rect, _) in self.obstacles.within(row) {
            if rect.x1 <= line.x0 {
                free.0 = free.0.min(line.x0 - rect.x1);
            } else if rect.x0 >= line.x1 {
                free.1 = free.1.min(rect.x0 - line.x1);
            }
        }
        free
    }

    /// The line that this one could continue.
    fn line_above(&self, index: usize) -> Option<usize> {
        let line = &self.lines[index];
        let area = Rect::new(line.x0, line.y - DOUBLE_SPACING * line.size, line.x1, line.y - 0.8 * line.size);
        let lines = self.obstacles.within(area).filter_map(|(_, obstacle)| match obstacle {
            Obstacle::Line(at) if self.lines[*at].y < area.y1 && self.lines[*at].y > area.y0 => Some(*at),
            _ => None,
        });
        let nearness = |at: &usize| self.lines[*at].y + if at + 1 == index { 0.5 * line.size } else { 0.0 };
        // A short last line may end before the indented first line starts.
        let drawn_before = index.checked_sub(1).filter(|at| {
            let other = &self.lines[*at];
            (area.y0..area.y1).contains(&other.y) && (0.0..4.0 * line.size).contains(&(other.x0 - line.x0))
        });
        let at = lines.chain(drawn_before).max_by(|one, other| nearness(one).total_cmp(&nearness(other)))?;
        let above = &self.lines[at];
        let between = Rect::new(above.x0.max(line.x0), above.y, above.x1.min(line.x1), line.y - 0.6 * line.size);
        let is_rule = |(rect, obstacle): &(Rect, Obstacle)| {
            *obstacle == Obstacle::Graphic(Shape::Rule) && rect.intersect(between).width() > 0.5 * between.width()
        };
        (ratio(above.size, line.size) < 1.08 && !self.obstacles.within(between).any(is_rule)).then_some(at)
    }
}

/// In the order in which they were drawn, which is nearly always the order of reading.
pub(super) fn groups(index: usize, sheet: &Sheet) -> Vec<Group> {
    let (mut below, mut is_head) = (vec![None; sheet.lines.len()], vec![true; sheet.lines.len()]);
    for (at, is_head) in is_head.iter_mut().enumerate() {
        if let Some(above) = sheet.line_above(at).filter(|above| below[*above].is_none()) {
            (below[above], *is_head) = (Some(at), false);
        }
    }
    let mut groups = Vec::new();
    for head in (0..sheet.lines.len()).filter(|at| is_head[*at]) {
        let chain = Chain { sheet, members: std::iter::successors(Some(head), |at| below[*at]).collect() };
        let mut start = 0;
        for end in 1..=chain.members.len() {
            let ends_chain = end == chain.members.len();
            if ends_chain || !chain.carries_on(start, end) {
                let ends_full = chain.slack(end - 1) < 4.0 * chain.line(end - 1).size;
                let is_justified = end - start > 1 && (start..end - 1).all(|at| chain.is_flush_right(at));
                groups.push(Group {
                    sheet: index,
                    members: chain.members[start..end].to_vec(),
                    ends_full,
                    ends_chain,
                    is_justified,
                });
                start = end;
            }
        }
    }
    groups.sort_by_key(|group| group.members[0]);
    groups
}

struct Chain<'a> {
    sheet: &'a Sheet,
    members: Vec<usize>,
}

impl Chain<'_> {
    fn line(&self, at: usize) -> &Line {
        &self.sheet.lines[self.members[at]]
    }

    fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        at.saturating_sub(4)..(at + 5).min(self.members.len())
    }

    /// The distance from the baseline above.
    fn pitch(&self, at: usize) -> f64 {
        (self.line(at).y - self.line(at - 1).y) / self.line(at).size
    }

    fn is_flush_right(&self, at: usize) -> bool {
        let line = self.line(at);
        let level = |tolerance: f64| {
            self.around(at).filter(|other| is_near(self.line(*other).x1, line.x1, tolerance * line.size)).count()
        };
        self.slack(at) < FLUSH * line.size && (level(0.03) >= 2 || level(0.1) >= 3 || level(FLUSH) >= 4)
    }

    /// How much shorter a line is than its column, going by the lines around.
    fn slack(&self, at: usize) -> f64 {
        let line = self.line(at);
        let slack = |other: &Line| {
            let shares = |one, other| is_near(one, other, FLUSH * line.size);
            let is_indented = (line.x0 - other.x0).abs() < 4.0 * line.size && !line.is_right_to_left;
            let grows_leftward = shares(line.centre(), other.centre()) || (shares(line.x1, other.x1) && !is_indented);
            if grows_leftward { other.width() - line.width() } else { other.x1 - line.x1 }
        };
        // A line that is wider than both neighbours allow may run above or below a picture.
        let is_beside_picture =
            |slack: &f64| *slack > 4.0 * line.size && *slack > self.sheet.clearance(line).1 + line.size;
        self.around(at)
            .map(|other| slack(self.line(other)))
            .filter(|slack| !is_beside_picture(slack))
            .fold(0.0, f64::max)
    }

    /// Whether the line at `at` belongs to the paragraph that starts at `start`.
    fn carries_on(&self, start: usize, at: usize) -> bool {
        let (above, line, length) = (self.line(at - 1), self.line(at), at - start);
        let (em, ends_sentence, first) = (line.size, above.ends_sentence(), line.ends().0.first());
        let is_mid_sentence = !ends_sentence && first.is_lowercase();
        let is_prose = above.width() > PROSE_WIDTH * em;

        let starts_item =
            line.marker.is_some_and(|marker| marker.is_certain || ends_sentence || self.line(start).marker.is_some());
        if starts_item
            || first == '•'
            || !above.leader.is_empty()
            || (self.sheet.has_bullet(line)
                && (!(is_mid_sentence && is_prose) || self.sheet.has_bullet(self.line(start))))
        {
            return false;
        }
        let link = above.letters[above.letters.len() - 1].link;
        if link.is_some() && link == line.letters[0].link && is_prose {
            return true;
        }
        // Code and formulas go on from a sentence, or lead back into it, but are never strung together.
        let is_inline = |line: &Line| line.has_words() || (is_prose && !line.is_formula());
        if !(is_inline(line) || line.x0 < above.text_x0() + FLUSH * em)
            || !(above.has_words() || (length > 1 && is_inline(above)))
        {
            return false;
        }
        if !line.has_words()
            && (ends_sentence || !is_prose)
            && (line.is_code() || line.is_formula() || self.members[at] != self.members[at - 1] + 1)
        {
            return false;
        }
        // The rows of a table are drawn across, so the lines of a column do not follow each other.
        let is_next_drawn = self.members[at].abs_diff(self.members[at - 1]) == 1;
        let is_in_legend = is_mid_sentence && self.sheet.has_bullet(above);
        if !is_next_drawn
            && !is_in_legend
            && !(is_prose && (is_mid_sentence || (!ends_sentence && above.width() > 20.0 * em)))
        {
            return false;
        }
        let (pitch, tightest) =
            (self.pitch(at), self.around(at).filter(|at| *at > 0).map(|at| self.pitch(at)).fold(f64::MAX, f64::min));
        let usual = if length > 1 { self.pitch(at - 1) } else { tightest };
        if pitch > usual * if is_mid_sentence { 1.45 } else { 1.15 }
            || (pitch > WIDE_SPACING && length == 1 && (ends_sentence || !is_prose))
        {
            return false;
        }
        let is_uniform =
            |line: &Line| line.split_marker().1.iter().all(|letter| letter.look.is_bold == line.ends().1.look.is_bold);
        if above.ends().1.look.is_bold != line.ends().0.look.is_bold
            && !is_mid_sentence
            && (is_uniform(above) && length == 1 || ends_sentence)
        {
            return false;
        }
        let shares = |one, other| is_near(one, other, FLUSH * em);
        let is_centred = shares(above.centre(), line.centre());
        let is_flush_left = shares(above.x0, line.x0) || (length == 1 && shares(above.text_x0(), line.x0));
        let is_ragged_left = shares(above.x1, line.x1)
            && (length == 1 || !shares(self.line(at - 2).x0, above.x0) && length > 2 || line.is_right_to_left);
        let is_indent = length == 1
            && (above.x0 - line.x0).abs() < 6.0 * em
            && !(ends_sentence && self.returns_left(at) && !self.is_flush_right(at - 1));
        if !(is_flush_left || is_centred || is_ragged_left || is_indent || (is_mid_sentence && is_prose)) {
            return false;
        }

        let (needed, slack) = (line.first_word_width() + 0.3 * em, self.slack(at - 1));
        let (left, right) = self.sheet.clearance(above);
        let clearance = if is_flush_left {
            right
        } else if is_centred {
            2.0 * left.min(right)
        } else if is_ragged_left {
            left
        } else {
            right
        };
        let is_pressed = clearance < needed + 2.5 * em;
        // The lines of a label in a diagram are broken by hand.
        let is_label = is_centred && !is_flush_left && !is_prose && !ends_sentence && pitch < 1.35;
        if is_label && (is_mid_sentence || (left.max(right) < 4.0 * em && self.members.len() <= 3)) {
            true
        } else if is_mid_sentence {
            let has_several_words =
                above.letters.iter().any(|letter| letter.is_spaced) || above.ends().1.first() == '-';
            slack < needed + 0.3 * above.width() && (is_pressed || has_several_words)
        } else {
            let is_justified = self.is_flush_right(at - 1) && is_prose;
            let is_list = length == 1 && (ends_sentence || above.width() < 20.0 * em);
            slack
                < needed
                    + if ends_sentence {
                        0.0
                    } else {
                        0.05 * above.width() + if is_centred { 0.15 * above.width() } else { 0.0 }
                    }
                && (is_pressed || is_justified || !is_list)
                && !(ends_sentence && !is_justified && self.is_among_justified(at - 1))
        }
    }

    /// Whether a line is indented and the one after it is not.
    fn returns_left(&self, at: usize) -> bool {
        let em = self.line(at).size;
        self.line(at).x0 > self.line(at - 1).x0 + FLUSH * em
            && at + 1 < self.members.len()
            && self.line(at + 1).x0 < self.line(at).x0 - FLUSH * em
            && self.line(at - 1).marker.is_none()
    }

    fn is_among_justified(&self, at: usize) -> bool {
        self.around(at).filter(|other| self.is_flush_right(*other)).count() >= 3
    }
}
