//! Plain text. Hard-wrapped lines join into paragraphs; blank lines, indents and list marks stay.

use super::wrap;
use crate::Result;
use crate::pass::Pass;
use crate::splice::{Splice, lines};
use crate::unit::Unit;

/// Lines outside these widths were not broken by a margin: they are an address, a poem, or whole paragraphs.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 40..=132;
/// Hand-wrapped text is ragged, so a line counts as full a little short of the margin.
const RAGGEDNESS: usize = 12;
const USUAL_WIDTH: usize = 72;

struct Line<'a> {
    /// The indent and any list or quotation mark.
    lead: &'a str,
    text: &'a str,
    width: usize,
}

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let lines: Vec<_> = lines(splice.text()).map(Line::new).collect();
    for block in lines.split(|line| !line.text.contains(char::is_alphanumeric)) {
        let margin = block.iter().map(|line| line.width).max().unwrap_or_default();
        for paragraph in block.chunk_by(|line, next| line.runs_into(next, margin)) {
            translate(paragraph, margin, splice, pass)?;
        }
    }
    Ok(())
}

fn translate(paragraph: &[Line], margin: usize, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let (first, last) = (&paragraph[0], &paragraph[paragraph.len() - 1]);
    let span = splice.span_of(first.text).start..splice.span_of(last.text).end;
    let mut text = String::with_capacity(span.len());
    paragraph.iter().for_each(|line| wrap::join_line(&mut text, line.text));
    let Some(translated) = pass.text(&Unit::prose(&format!("line {}", splice.line(span.start))), &text)? else {
        return Ok(());
    };
    let text = translated.value.replace('\n', " ");
    if paragraph.len() == 1 {
        splice.replace(span, text);
    } else {
        let columns = margin.max(USUAL_WIDTH).saturating_sub(wrap::width(last.lead));
        let may_start_line =
            |rest: &str| mark_length(rest) == 0 && rest.starts_with(|first: char| first.is_alphanumeric());
        splice.replace(span, wrap::fill(&text, columns, may_start_line).join(&[splice.newline(), last.lead].concat()));
    }
    Ok(())
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Self {
        let line = line.trim_end();
        let unquoted = line.trim_start_matches(|character: char| character.is_whitespace() || character == '>');
        let text = unquoted[mark_length(unquoted)..].trim_start();
        Self { lead: &line[..line.len() - text.len()], text, width: wrap::width(line) }
    }

    /// Whether the line ends only because the next word did not fit.
    fn runs_into(&self, next: &Self, margin: usize) -> bool {
        let quotes = |line: &Self| line.lead.bytes().filter(|&byte| byte == b'>').count();
        let is_list_item = next.lead.contains(|character: char| !character.is_whitespace() && character != '>');
        if is_list_item || quotes(self) != quotes(next) || !WRAP_WIDTHS.contains(&margin) {
            return false;
        }
        let next_word = wrap::words(next.text).next().map_or(0, wrap::width);
        let is_full = self.width + next_word + RAGGEDNESS > margin;
        let ends_sentence = self.text.ends_with(['.', '!', '?', ':', '。']);
        if next.text.starts_with(char::is_lowercase) && !ends_sentence {
            return is_full || self.width >= *WRAP_WIDTHS.start();
        }
        // One sentence on each line is a list, even if the lines are alike in length.
        is_full
            && self.width >= USUAL_WIDTH - RAGGEDNESS
            && (!ends_sentence || self.width + next_word > margin.max(USUAL_WIDTH))
    }
}

/// The length of a leading `-`, `•`, `##`, `1.`, `2.3)` or `(a)`, with the space after it.
fn mark_length(text: &str) -> usize {
    let Some(end) = text.bytes().take(10).position(|byte| byte == b' ' || byte == b'\t') else { return 0 };
    let mark = &text[..end];
    let is_bullet = !mark.is_empty() && mark.chars().all(|character| "-*+•·–#=".contains(character));
    let is_counter =
        mark.strip_suffix(['.', ')']).map(|counter| counter.trim_start_matches('(')).is_some_and(|counter| {
            let is_number = counter
                .split('.')
                .all(|part| (1..=3).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit()));
            is_number
                || (mark.ends_with(')') && (counter.len() == 1 || counter.chars().all(|letter| "ivx".contains(letter))))
        });
    if is_bullet || is_counter { end + 1 } else { 0 }
}
