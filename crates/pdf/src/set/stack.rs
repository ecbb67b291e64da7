//! Blocks that lie under each other with nothing between them share their height, so that one that grows can use
//! what the next one leaves.

use kurbo::Rect;

use super::room::{Room, Surroundings};
use crate::geometry::Grid;
use crate::layout::{Alignment, Obstacle};
use crate::read::Shape;

/// In ems. Blocks that are farther apart have nothing to do with each other.
const WIDEST_GAP: f64 = 4.0;
const MOST_BLOCKS: usize = 100;

pub(super) struct Stack {
    /// From top to bottom.
    pub(super) members: Vec<usize>,
    /// Around all rooms, and the free space above and below.
    pub(super) rect: Rect,
}

pub(super) fn stacks(around: &Surroundings, rooms: &[Room]) -> Vec<Stack> {
    let bounds = around.sheet.bounds;
    let claims = Grid::new(bounds, rooms.iter().enumerate().map(|(at, room)| (room.rect, at)).collect());
    let mut order: Vec<_> = (0..rooms.len()).collect();
    order.sort_by(|one, other| rooms[*one].rect.y0.total_cmp(&rooms[*other].rect.y0));
    let (mut stacks, mut is_stacked) = (Vec::new(), vec![false; rooms.len()]);
    for head in order {
        if std::mem::replace(&mut is_stacked[head], true) {
            continue;
        }
        let mut stack = Stack { members: vec![head], rect: rooms[head].rect };
        while let Some(next) = stack.next(around, rooms, &claims).filter(|next| !is_stacked[*next]) {
            is_stacked[next] = true;
            stack.members.push(next);
            stack.rect = stack.rect.union(rooms[next].rect);
        }
        stacks.push(stack);
    }
    let claims = Grid::new(bounds, stacks.iter().enumerate().map(|(at, stack)| (stack.rect, at)).collect());
    stacks
        .iter_mut()
        .filter(|_| !around.sheet.is_askew)
        .for_each(|stack| stack.spread(around, &claims, rooms[stack.members[0]].is_cell));
    stacks
}

impl Stack {
    fn next(&self, around: &Surroundings, rooms: &[Room], claims: &Grid<usize>) -> Option<usize> {
        let last = *self.members.last().filter(|_| self.members.len() < MOST_BLOCKS)?;
        let (rect, em) = (rooms[last].rect, around.blocks[last].size);
        let below = claims.within(Rect { y0: rect.y1 - 0.3 * em, y1: rect.y1 + WIDEST_GAP * em, ..rect });
        let below = below.filter(|(other, _)| other.y0 > rect.y1 - 0.3 * em && other.y1 > rect.y1);
        let &(other, next) = below.min_by(|one, other| one.0.y0.total_cmp(&other.0.y0))?;
        let (grown, is_member) = (self.rect.union(other), |at: usize| at == next || self.members.contains(&at));
        let added = Rect { y0: if grown.width() > self.rect.width() + 0.1 * em { grown.y0 } else { rect.y0 }, ..grown }
            .inflate(-0.1 * em, -0.1 * em);
        let is_in_the_way = |(other, obstacle): &(Rect, Obstacle)| match around.owner(*obstacle) {
            Some(owner) => !is_member(owner),
            None => !is_member_backdrop(
                *other,
                *obstacle,
                self.members.iter().chain([&next]).map(|at| around.blocks[*at].rect),
            ),
        };
        let is_clear = !around.within(added).any(is_in_the_way) && claims.within(added).all(|(_, at)| is_member(*at));
        (is_clear && !rooms[next].is_pinned).then_some(next)
    }

    /// For text in the other direction: what was indented from the left is now indented from the right.
    pub(super) fn mirror(&self, around: &Surroundings, rooms: &mut [Room]) {
        let is_flowing = |at: &usize| {
            rooms[*at].is_in_flow && matches!(rooms[*at].alignment, Alignment::Left | Alignment::Justified)
        };
        let flowing: Vec<_> = self.members.iter().copied().filter(is_flowing).collect();
        let Some(all) = flowing.iter().map(|at| rooms[*at].rect).reduce(|all, room| all.union(room)) else { return };
        for at in flowing {
            let room = &mut rooms[at];
            // A single line has no right side of its own.
            let x1 = if around.blocks[at].lines.len() == 1 { all.x1 } else { room.rect.x1 };
            room.sides = (all.x0 + all.x1 - x1, all.x0 + all.x1 - room.rect.x0);
            (room.rect.x0, room.rect.x1) = room.sides;
        }
    }

    /// Takes the free space below, and that up to the top of a cell.
    fn spread(&mut self, around: &Surroundings, claims: &Grid<usize>, is_cell: bool) {
        // A cell of a few lines needs all that it can get. A larger box keeps a margin.
        let is_tight = is_cell && self.rect.height() < 4.0 * around.blocks[self.members[0]].size;
        let (rect, em) = (self.rect, around.blocks[self.members[self.members.len() - 1]].size);
        let below = Rect { y0: rect.y1 - 0.3 * em, y1: around.sheet.bounds.y1, ..rect }.inflate(-0.1 * em, 0.0);
        let graphics = around
            .within(below)
            .map(|(other, obstacle)| (*other, matches!(obstacle, Obstacle::Graphic(Shape::Rule | Shape::Edge))));
        let to_margin = around.sheet.type_area.y1 - rect.y1;
        let free = graphics
            .chain(claims.within(below).map(|(other, _)| (*other, false)))
            .filter(|(other, _)| other.y1 > rect.y1 + 0.01 * em || other.y0 >= below.y0)
            .map(|(other, is_border)| {
                let gap = other.y0 - rect.y1;
                // Some of the space that parts two paragraphs must stay.
                gap - if is_border {
                    (0.6 * gap).min(if is_tight { 0.2 * em } else { 0.8 * em })
                } else {
                    (0.6 * gap).clamp(0.2 * em, 0.8 * em)
                }
            })
            .fold(to_margin.max(if is_tight { em.min(below.y1 - rect.y1) } else { 0.0 }), f64::min);
        self.rect.y1 += free.clamp(0.0, if around.sheet.is_on_picture { 1.3 * em } else { f64::MAX });

        let above = Rect { y0: rect.y0 - 2.0 * em, y1: rect.y0 - 0.01 * em, ..rect }.inflate(-0.1 * em, 0.0);
        let nearest = around.within(above).max_by(|one, other| one.0.y1.total_cmp(&other.0.y1));
        if let Some((border, Obstacle::Graphic(Shape::Rule | Shape::Edge))) =
            nearest.filter(|(other, _)| is_tight && other.width() >= above.width())
        {
            self.rect.y0 = rect.y0.min((border.y1 + 0.25 * em).max(around.sheet.bounds.y0 + 0.5 * em));
        }
    }
}

/// Text that lay on a drawing may go on lying there.
fn is_member_backdrop(rect: Rect, obstacle: Obstacle, mut members: impl Iterator<Item = Rect>) -> bool {
    obstacle == Obstacle::Graphic(Shape::Curve) && members.any(|member| member.overlaps(rect))
}
