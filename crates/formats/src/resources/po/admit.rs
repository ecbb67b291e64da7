//! What the rest of a catalogue needs, once messages have been added to it, to stay valid.

use std::collections::HashSet;

use super::header::{Change, Header};
use super::parser::{self, Message};
use super::plural::PluralForms;
use super::string::Wrapping;
use crate::pass::Pass;
use crate::splice::{Splice, lines};
use crate::{Habits, Result};

/// `habits` are those that the catalogue had before the `added` messages came.
pub(crate) fn admit_messages(
    splice: &mut Splice,
    pass: &mut Pass,
    habits: &Habits,
    added: &HashSet<&[String]>,
) -> Result<()> {
    let messages = parser::parse(splice)?;
    let is_added = |message: &Message| added.contains(&[message.name().into_owned()][..]);
    let header = Header(messages.iter().find(|message| message.is_header()));
    let lacks_rule = habits.plural_rule.is_none();
    if header.0.is_none()
        || (lacks_rule && messages.iter().any(|message| message.plural.is_some() && is_added(message)))
    {
        let plural_forms = PluralForms::choose(None, false, &pass.rules().cardinal).new_header.map(str::to_owned);
        let names_target = header.get("Language").is_some();
        let change = Change { target: pass.target(), names_target, is_retargeted: false, plural_forms };
        header.update(splice, &change, Wrapping::of(&messages, splice.newline()));
    }
    // gettext refuses a message that is also there as an obsolete one, which therefore becomes a plain comment.
    let all_lines: Vec<_> = lines(splice.text()).collect();
    for obsolete in all_lines.split(|line| !line.starts_with("#~")).filter(|block| !block.is_empty()) {
        let fields = obsolete.iter().filter(|line| !line.starts_with("#~|"));
        let revived: String = fields.flat_map(|line| [&line[2..], "\n"]).collect();
        if parser::parse(&Splice::new(&revived, false)).is_ok_and(|messages| messages.iter().any(is_added)) {
            obsolete.iter().for_each(|line| splice.replace(splice.span_of(&line[..2]), "# "));
        }
    }
    Ok(())
}
