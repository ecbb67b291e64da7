//! Joins the parts of a paragraph that breaks off at the foot of a column or a page.

use super::grouping::{Group, PROSE_WIDTH};
use super::letter::Kind;
use super::{Line, Sheet};
use crate::geometry::ratio;

/// Footnotes, page numbers, running heads and captions may come between the two parts.
const MOST_GROUPS_BETWEEN: usize = 60;
const MOST_CAPTIONS: usize = 3;
const MOST_PARTS: usize = 8;

pub(super) fn join(groups: Vec<Group>, sheets: &[Sheet], joins_pages: bool) -> Vec<Vec<Group>> {
    let sequels: Vec<_> = (0..groups.len()).map(|at| sequel(&groups, at, sheets, joins_pages)).collect();
    let mut groups: Vec<_> = groups.into_iter().map(Some).collect();
    let paragraph = |start: usize| {
        let parts = std::iter::successors(Some(start), |at| sequels[*at]).take(MOST_PARTS);
        parts.map_while(|at| groups[at].take()).collect::<Vec<_>>()
    };
    (0..sequels.len()).map(paragraph).filter(|parts| !parts.is_empty()).collect()
}

fn sequel(groups: &[Group], at: usize, sheets: &[Sheet], joins_pages: bool) -> Option<usize> {
    let (group, sheet) = (&groups[at], &sheets[groups[at].sheet]);
    let last = group.lines(sheets).next_back()?;
    if !(group.ends_chain && group.ends_full && last.width() > 0.7 * PROSE_WIDTH * last.size)
        || last.ends_sentence()
        || !last.leader.is_empty()
    {
        return None;
    }
    let is_alike =
        |line: &Line| ratio(line.size, last.size) < 1.03 && line.ends().0.look.is_serif == last.ends().1.look.is_serif;
    let mut passed = 0;
    for (index, next) in groups.iter().enumerate().skip(at + 1).take(MOST_GROUPS_BETWEEN) {
        let (other, first) = (&sheets[next.sheet], next.lines(sheets).next()?);
        if other.page > sheet.page + usize::from(joins_pages) {
            break;
        }
        if other.frame != sheet.frame || !is_alike(first) {
            continue;
        }
        let is_new_column = other.page > sheet.page || (first.x0 > last.x1 && first.y < last.y - 2.0 * last.size);
        let is_as_wide = first.width() < 1.2 * last.width() + 4.0 * last.size
            && (next.members.len() == 1 || first.width() > 0.75 * last.width());
        let start = first.ends().0.first();
        let is_running = passed == 0
            && group.members.len() > 1
            && next.members.len() > 1
            && !first.ends().0.look.is_bold
            && last.width() > PROSE_WIDTH * last.size;
        let reads_on = start.is_lowercase()
            || (is_running
                && first.ends().0.look == last.ends().1.look
                && (group.is_justified || other.page > sheet.page));
        let is_text = first.ends().0.kind == Kind::Text || last.ends().1.kind == Kind::Text;
        if is_new_column && is_as_wide && is_text && reads_on && first.marker.is_none() && !other.has_bullet(first) {
            return Some(index);
        }
        // A running head or a footer is one line. Anything longer in this type is a caption, or the text that comes next.
        if next.members.len() > 1 || first.ends_sentence() {
            passed += 1;
            let is_below = other.page == sheet.page && first.y > last.y && first.x0 < last.x1 && first.x1 > last.x0;
            if is_below || passed > MOST_CAPTIONS {
                break;
            }
        }
    }
    None
}
