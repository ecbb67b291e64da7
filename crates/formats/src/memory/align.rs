//! Gives a translation that was read on its own the code numbers of its source.

use std::collections::{HashMap, VecDeque};

use tolka_text::{Code, CodeKind, Content, Segment, errors};

/// `None` if the codes do not correspond, or the translation has another error.
pub(super) fn align(source: &Segment, target: &Segment) -> Option<Content> {
    let numbers = source_numbers(&source.codes, &target.codes)?;
    let content = target.source.renumbered(|number| numbers.get(number.wrapping_sub(1)).copied().unwrap_or(0));
    errors(source, &content).is_empty().then_some(content)
}

/// Codes correspond by what they stand for, and equal ones in their order.
fn source_numbers(source: &[Code], target: &[Code]) -> Option<Vec<usize>> {
    let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (number, name) in (1..).zip(names(source)) {
        free.entry(name).or_default().push_back(number);
    }
    let found: Vec<_> = names(target).map(|name| free.get_mut(&name)?.pop_front()).collect();
    // Where one code is left on each side, as with a link to a translated page, there is no doubt.
    let left: Vec<_> = free.into_values().flatten().collect();
    let last = left.first().copied().filter(|_| left.len() == 1 && found.iter().filter(|n| n.is_none()).count() == 1);
    found.into_iter().map(|number| number.or(last)).collect()
}

/// A printf argument is named by its position, since a translation may write the second `%s` as `%2$s`.
fn names(codes: &[Code]) -> impl Iterator<Item = (bool, String)> {
    let mut position = 0;
    codes.iter().map(move |code| {
        let conversion = code.label.strip_prefix('%').filter(|rest| {
            !rest.starts_with(['{', '(', '<', '#']) && rest.ends_with(|last: char| last.is_alphabetic() || last == '@')
        });
        let name = match conversion.map(|rest| rest.split_once('$')) {
            Some(Some((number, _))) => format!("%{number}$"),
            Some(None) => {
                position += 1;
                format!("%{position}$")
            }
            None => code.label.replace(' ', ""),
        };
        (code.kind == CodeKind::Pair, name)
    })
}
