//! Right-to-left text is drawn from the left like any other, and must be turned around to be read.

use super::letter::{Kind, Letter};

/// The letters in the order of reading, each with whether a space comes before it.
pub(super) fn in_reading_order(letters: &[Letter], is_right_to_left: bool) -> Vec<(&Letter, bool)> {
    let mut order: Vec<_> = (0..letters.len()).collect();
    if letters.iter().any(Letter::is_right_to_left) {
        // Spaces and punctuation have no direction of their own.
        let runs_leftward = |at: &usize| {
            let letter = &letters[*at];
            (letter.first().is_alphanumeric() || letter.kind != Kind::Text).then(|| letter.is_right_to_left())
        };
        let is_foreign = |at: &usize| runs_leftward(at) == Some(!is_right_to_left);
        if is_right_to_left {
            order.reverse();
        }
        for stretch in order.split_mut(|at| runs_leftward(at) == Some(is_right_to_left)) {
            if let (Some(first), Some(last)) =
                (stretch.iter().position(is_foreign), stretch.iter().rposition(is_foreign))
            {
                stretch[first..=last].reverse();
            }
        }
    }
    let is_spaced = |at: usize| match at.checked_sub(1).map(|before| (order[before], order[at])) {
        Some((one, next)) if one.abs_diff(next) == 1 => letters[one.max(next)].is_spaced,
        // Where the direction changes, the space is on the far side of the foreign words.
        Some((one, next)) => {
            let is_own =
                |at: usize| letters[at].first().is_alphabetic() && letters[at].is_right_to_left() == is_right_to_left;
            let own = if is_own(next) || !letters[next].first().is_alphanumeric() { next } else { one };
            letters[own + usize::from(own < one.max(next))].is_spaced
        }
        None => false,
    };
    (0..order.len()).map(|at| (&letters[order[at]], is_spaced(at))).collect()
}
