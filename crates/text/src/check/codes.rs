//! Checks that a translation has its source's codes, and no others.

use super::{Issue, IssueCode};
use crate::placeholder::{self, Shape};
use crate::{ByteSet, CodeKind, Content, Piece, Segment, has_words};

const BRACES: ByteSet = ByteSet::of(b"{}");

pub(super) fn errors(segment: &Segment, target: &Content, issues: &mut Vec<Issue>) {
    issues.extend(typed_placeholder(segment, target).or_else(|| stray_brace(segment, target)));
    if segment.codes.is_empty() && target.pieces().len() == target.texts().count() {
        return;
    }
    let mut report = |code, message: String| issues.push(Issue::new(code, message));
    let mut seen = vec![false; segment.codes.len()];
    let mut open = Vec::new();
    let mut last_ordered = 0;
    for piece in target.pieces() {
        match *piece {
            Piece::Text(_) => {}
            Piece::Close(number) if open.last() == Some(&number) => drop(open.pop()),
            Piece::Close(_) => {
                return report(IssueCode::CodeMisnested, format!("{piece} does not close the last open code"));
            }
            Piece::Open(number) | Piece::Code(number) => {
                let is_pair = matches!(piece, Piece::Open(_));
                let Some(code) = segment.code(number).filter(|code| (code.kind == CodeKind::Pair) == is_pair) else {
                    return report(IssueCode::CodeAdded, format!("{piece} is not in the source"));
                };
                if std::mem::replace(&mut seen[number - 1], true) {
                    return report(IssueCode::CodeAdded, format!("{piece} ({}) appears twice", code.label));
                }
                if code.ordered && std::mem::replace(&mut last_ordered, number) > number {
                    let message =
                        format!("{piece} ({}) is filled in by position, so it must keep its order", code.label);
                    return report(IssueCode::CodeReordered, message);
                }
                open.extend(is_pair.then_some(number));
            }
        }
    }
    if let Some(&number) = open.last() {
        return report(IssueCode::CodeMisnested, format!("{} is never closed", Piece::Open(number)));
    }
    let has_pairs = segment.codes.iter().any(|code| code.kind == CodeKind::Pair);
    let filled = has_pairs.then(|| [&segment.source, target].map(|content| filled_pairs(content, seen.len())));
    for (index, code) in segment.codes.iter().enumerate() {
        let piece = if code.kind == CodeKind::Pair { Piece::Open(index + 1) } else { Piece::Code(index + 1) };
        if !seen[index] && !code.optional {
            report(IssueCode::CodeLost, format!("{piece} ({}) is missing", code.label));
        } else if seen[index] && filled.as_ref().is_some_and(|[before, after]| before[index] && !after[index]) {
            report(IssueCode::CodeLost, format!("{piece} ({}) has lost its text", code.label));
        }
    }
}

/// For each code, whether it is a pair around something visible.
fn filled_pairs(content: &Content, codes: usize) -> Vec<bool> {
    let mut visible = 0;
    let mut opened_at = vec![0; codes + 1];
    let mut filled = vec![false; codes];
    for piece in content.pieces() {
        match *piece {
            Piece::Text(ref text) => visible += usize::from(!text.trim().is_empty()),
            Piece::Code(_) => visible += 1,
            Piece::Open(number) if number <= codes => opened_at[number] = visible,
            Piece::Close(number) if (1..=codes).contains(&number) => filled[number - 1] = visible > opened_at[number],
            Piece::Open(_) | Piece::Close(_) => {}
        }
    }
    filled
}

/// A variable or a tag that is typed as text would be live in the written file.
fn typed_placeholder(segment: &Segment, target: &Content) -> Option<Issue> {
    target.texts().find_map(|text| {
        let typed = placeholder::scan(text, false)
            .filter(|found| !matches!(found.shape, Shape::Address { .. } | Shape::Literal(_) | Shape::Entity))
            .map(|found| &text[found.range])
            .find(|typed| !segment.source.texts().any(|source| source.contains(typed)))?;
        Some(Issue::new(IssueCode::CodeAdded, format!("{typed} would be read as a placeholder or a tag")))
    })
}

/// Where braces mark arguments, as in ICU and .NET, a lone one makes the message invalid.
fn stray_brace(segment: &Segment, target: &Content) -> Option<Issue> {
    let has_brace = |content: &Content| content.texts().any(|text| BRACES.is_in(text));
    let has_arguments = segment.codes.iter().any(|code| code.label.starts_with('{'));
    (has_arguments && has_brace(target) && !has_brace(&segment.source))
        .then(|| Issue::new(IssueCode::CodeAdded, "a brace would be read as part of a placeholder"))
}

/// Placeholders that the source spreads over the sentence, and the translation lines up at one edge.
pub(super) fn bunched(segment: &Segment, target: &Content) -> Option<Issue> {
    if segment.codes.len() < 2 {
        return None;
    }
    // The sentence as runs of words (false) and runs of placeholders (true).
    let runs = |content: &Content| {
        let mut runs: Vec<bool> = Vec::new();
        for piece in content.pieces() {
            match piece {
                Piece::Text(text) if has_words(text) => runs.push(false),
                Piece::Code(number) if segment.code(*number).is_some_and(|c| c.kind.is_grammatical()) => {
                    runs.push(true)
                }
                _ => {}
            }
        }
        let placeholders = runs.iter().filter(|&&run| run).count();
        runs.dedup();
        (runs, placeholders)
    };
    let (source_runs, _) = runs(&segment.source);
    let (target_runs, placeholders) = runs(target);
    (source_runs.iter().filter(|&&run| run).count() > 1 && placeholders > 1 && target_runs.len() == 2)
        .then(|| Issue::new(IssueCode::CodesBunched, "the placeholders are all at one edge of the sentence"))
}
