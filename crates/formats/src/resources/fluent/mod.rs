//! Mozilla's Fluent.

mod parser;
mod select;
mod sentence;

use super::comment;
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use parser::{Fault, Message, Parser};
use select::Expander;

/// The indent of a value's further lines where the source has none to follow.
const INDENT: usize = 4;

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let text = splice.text();
    if let Some(at) = text.find('\r').filter(|_| splice.newline() == "\r") {
        return Err(splice.error(at, "Fluent does not allow a lone carriage return as a line end; use LF or CRLF"));
    }
    pass.layout.group(&[""; 0], 0..text.len(), text.len(), "");
    let (mut floor, mut first_fault) = (0, None);
    for message in Parser::new(text, pass.limits()) {
        match message {
            Ok(message) => {
                // `##` starts the comment of a section, which belongs to no message.
                let start = comment::start_above(text, floor, message.span.start, &["# "]);
                floor = message.span.end;
                pass.layout.entry(&[message.name], start..floor);
                offer(splice, pass, &message, &comment::note([&text[start..message.span.start]]))?;
            }
            Err(Fault::Syntax { at, expected }) => {
                let line = splice.line(at);
                first_fault.get_or_insert((at, expected));
                pass.report.skip("entries that are not valid Fluent");
                pass.report.warn(format!("In line {line}, {expected} is expected. That entry stays as it is."));
            }
            Err(Fault::Refusal(error)) => return Err(error),
        }
    }
    match first_fault.filter(|_| floor == 0) {
        Some((at, expected)) => Err(splice.error(at, format_args!("{expected} is expected here"))),
        None => Ok(()),
    }
}

fn offer(splice: &mut Splice, pass: &mut Pass, message: &Message, note: &str) -> Result<()> {
    if message.name.starts_with('-') || comment::forbids_translation(note) {
        pass.report.skip(if message.name.starts_with('-') { "terms" } else { comment::MARKED });
        return Ok(());
    }
    for (attribute, pattern) in &message.patterns {
        let key = [message.name, if attribute.is_empty() { "" } else { "." }, attribute].concat();
        if is_setting(&key, attribute, &splice.text()[pattern.span.clone()]) {
            pass.report.skip("access keys, shortcuts and styles");
            continue;
        }
        if !select::is_expandable(pattern) {
            pass.report.skip("messages with too many selectors");
            continue;
        }
        let indent =
            pattern.indent.filter(|&indent| indent > 0).unwrap_or(INDENT * (1 + usize::from(key != message.name)));
        let mut expander = Expander { pass, newline: splice.newline(), chosen: Vec::new(), is_translated: false };
        let unit = Unit { note: Some(note), ..Unit::keyed(&key) };
        let translation = expander.write(&unit, &select::placed(pattern).collect::<Vec<_>>(), None, indent)?;
        if expander.is_translated {
            splice.replace(pattern.span.clone(), translation);
        }
    }
    Ok(())
}

fn is_setting(key: &str, attribute: &str, value: &str) -> bool {
    matches!(attribute, "style" | "key" | "keycode" | "commandkey" | "modifiers")
        || attribute.to_ascii_lowercase().contains("accesskey")
        || (value.chars().nth(1).is_none() && key.to_ascii_lowercase().ends_with("key"))
}
