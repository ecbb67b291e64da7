//! Finds the translations in a model's answer. Only what stands in a closed frame counts, so fences, explanations and
//! a text that was cut short are left behind.

use tolka_llm::{Answer, Ending};
use tolka_text::{Content, Issue, IssueCode};

use crate::Item;
use crate::remote::dispatch::Target;

/// What a frame adds to an answer.
pub(super) const FRAME_TOKENS: usize = 8;

/// Whether the text would look like a frame if a model wrote it back without its escapes.
pub(super) fn could_forge(source: &Content) -> bool {
    source.texts().any(|text| opening(text).is_some() || closings(text).next().is_some())
}

pub(super) fn read(answer: &Answer, items: &[Item]) -> Vec<Target> {
    // Some servers leave a model's reasoning, with its drafts, in front of the answer.
    let is_quoted = || items.iter().any(|item| item.segment.source.plain().contains("</think>"));
    let text = answer.text.rsplit_once("</think>").filter(|_| !is_quoted()).map_or(&*answer.text, |(_, text)| text);
    if let [item] = items
        && could_forge(&item.segment.source)
    {
        let inner = opening(text).and_then(|(_, _, rest)| Some(&rest[..closings(rest).last()?.0]));
        return vec![inner.filter(|_| answer.ending == Ending::Complete).map(|inner| target(item, inner))];
    }
    let mut targets: Vec<Target> = vec![None; items.len()];
    let mut next = opening(text);
    while let Some((_, id, rest)) = next {
        next = opening(rest);
        let closing = closings(next.map_or(rest, |(start, ..)| &rest[..start])).next();
        let Some((end, _)) = closing.filter(|(_, closed)| closed.is_none_or(|closed| closed == id)) else { continue };
        let Some(index) = id.checked_sub(1).filter(|index| *index < items.len()) else { continue };
        let found = target(&items[index], &rest[..end]);
        let conflicts = targets[index].as_ref().is_some_and(|earlier| *earlier != found);
        targets[index] = Some(if conflicts { Err(crate::repair::several_translations()) } else { found });
    }
    targets
}

/// The first `<t3>`: where it starts, its id, and what follows it. A model may repeat the hints in it.
fn opening(text: &str) -> Option<(usize, usize, &str)> {
    text.match_indices("<t").find_map(|(start, _)| {
        let (id, rest) = number(&text[start + 2..]);
        let rest =
            rest.strip_prefix('>').or_else(|| rest.strip_prefix(' ')?.split_once(['<', '>']).map(|(_, rest)| rest))?;
        text[..text.len() - rest.len()].ends_with('>').then_some((start, id?, rest))
    })
}

/// Where each `</t>` starts, and the id if it is written `</t3>`.
fn closings(text: &str) -> impl Iterator<Item = (usize, Option<usize>)> {
    text.match_indices("</t").filter_map(|(start, _)| {
        let (id, rest) = number(&text[start + 3..]);
        rest.starts_with('>').then_some((start, id))
    })
}

fn number(text: &str) -> (Option<usize>, &str) {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (digits.parse().ok(), rest)
}

fn target(item: &Item, written: &str) -> Result<Content, Issue> {
    let source = item.segment.source.to_wire();
    let mut written = written.trim();
    if !source.contains("```")
        && let Some(fenced) = written.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"))
    {
        written = fenced.split_once('\n').map_or(fenced, |(_, lines)| lines).trim();
    }
    let lines = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    if lines(written) > lines(&source) && (lines(&source) == 1 || written.contains("\n\n")) {
        return Err(Issue::new(IssueCode::Runaway, "the translation has lines that the source does not have"));
    }
    let (start, end) = (source.len() - source.trim_start().len(), source.trim_end().len());
    Ok(Content::from_wire(&format!("{}{written}{}", &source[..start], &source[end..])))
}
