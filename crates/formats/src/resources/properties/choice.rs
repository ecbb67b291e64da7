//! MessageFormat's `{0,choice,0#no files|1#one file|1<{0} files}`. The words around a choice move into its
//! branches, so that each is a whole sentence.

use tolka_text::message::Syntax;

use crate::Result;
use crate::pass::Pass;
use crate::unit::Unit;

const MOST_BRANCHES: usize = 16;

pub(super) struct Choice<'a> {
    /// `{0,choice,`
    head: &'a str,
    /// A limit such as `1<`, and its sentence without MessageFormat's quotes.
    branches: Vec<(&'a str, String)>,
}

impl<'a> Choice<'a> {
    pub(super) fn parse(message: &'a str, pass: &mut Pass) -> Option<Self> {
        let mut keywords = message.match_indices("choice").filter_map(|(at, keyword)| {
            let argument = message[..at].trim_end().strip_suffix(',')?.trim_end();
            let before = argument.trim_end_matches(|digit: char| digit.is_ascii_digit()).strip_suffix('{')?;
            let body = message[at + keyword.len()..].trim_start().strip_prefix(',')?;
            Some((before, body))
        });
        let (before, body) = keywords.next()?;
        let head = &message[before.len()..message.len() - body.len()];
        let branches = keywords.next().is_none().then(|| branches(before, body)).flatten();
        if branches.is_none() {
            pass.report.skip("MessageFormat choices that are nested, repeated or hold quoted braces");
        }
        Some(Self { head, branches: branches? })
    }

    pub(super) fn offer(&self, pass: &mut Pass, unit: &Unit) -> Result<Option<String>> {
        let (mut written, mut is_translated) = (Vec::new(), false);
        for (limit, source) in &self.branches {
            let location = format!("{} [{}]", unit.location, limit.trim());
            let translated = pass.text(&Unit { location: &location, syntax: Syntax::MESSAGE, ..*unit }, source)?;
            is_translated |= translated.is_some();
            written.push([*limit, &quote(translated.as_ref().map_or(source, |translated| &translated.value))].concat());
        }
        Ok(is_translated.then(|| format!("{}{}}}", self.head, written.join("|"))))
    }
}

fn branches<'a>(before: &str, body: &'a str) -> Option<Vec<(&'a str, String)>> {
    let (mut raw, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0_usize, false);
    let (end, _) = body.char_indices().find(|&(at, character)| {
        match character {
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '|' if depth == 0 => raw.push(&body[std::mem::replace(&mut start, at + 1)..at]),
            '{' => depth += 1,
            '}' if depth == 0 => return true,
            '}' => depth -= 1,
            _ => {}
        }
        false
    })?;
    raw.push(&body[start..end]);
    let (before, after) = (unquote(before)?, unquote(&body[end + 1..])?);
    let branch = |raw: &&'a str| {
        let (limit, text) = raw.split_at(raw.match_indices(['#', '<', '≤']).map(|(at, sign)| at + sign.len()).next()?);
        // A branch with an argument goes through MessageFormat once more.
        let text = unquote(text)?;
        let text = if text.contains('{') { unquote(&text)? } else { text };
        Some((limit, [&*before, &text, &after].concat()))
    };
    (raw.len() <= MOST_BRANCHES).then(|| raw.iter().map(branch).collect())?
}

/// Removes one level of quotes. A quoted brace could not be told from an argument.
fn unquote(text: &str) -> Option<String> {
    let (mut plain, mut is_quoted, mut characters) = (String::new(), false, text.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '\'' if characters.next_if_eq(&'\'').is_none() => is_quoted = !is_quoted,
            '{' | '}' if is_quoted => return None,
            _ => plain.push(character),
        }
    }
    (!is_quoted).then_some(plain)
}

fn quote(text: &str) -> String {
    let apostrophe = if text.contains('{') { "''''" } else { "''" };
    let (mut quoted, mut is_quoted) = (String::new(), false);
    for character in text.chars() {
        // A quote stays open over a run of signs and apostrophes, since `''` within it is an apostrophe too.
        if character != '\'' && is_quoted != "|#<≤".contains(character) {
            is_quoted = !is_quoted;
            quoted.push('\'');
        }
        if character == '\'' { quoted.push_str(apostrophe) } else { quoted.push(character) }
    }
    quoted + if is_quoted { "'" } else { "" }
}
