//! The YAML or TOML that site generators read at the top of a page.

use crate::pass::Pass;
use crate::resources::FrontMatter;
use crate::splice::{Splice, lines};
use crate::{Error, Result};

const PROSE_KEYS: [&str; 2] = ["title", "description"];

/// Returns where the body starts.
pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<usize> {
    let mut rest = lines(splice.text()).skip_while(|line| line.trim().is_empty()).peekable();
    let (syntax, ends, assigns) = match rest.next().map(str::trim_end) {
        Some("---") => (FrontMatter::Yaml, &["---", "..."][..], ':'),
        Some("+++") => (FrontMatter::Toml, &["+++"][..], '='),
        _ => return Ok(0),
    };
    let start = rest.peek().map_or(0, |line| splice.span_of(line).start);
    let Some(closer) = rest.find(|line| ends.contains(&line.trim_end())).map(|line| splice.span_of(line)) else {
        return Ok(0);
    };
    // Without a key, the two lines are rules around ordinary text.
    let first =
        lines(&splice.text()[start..closer.start]).find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    if first.is_some_and(|line| !line.contains(assigns) && !line.starts_with('[')) {
        return Ok(0);
    }
    match syntax.walk(splice, pass, start..closer.start, &PROSE_KEYS) {
        Err(Error::InvalidFile { position: Some(position), .. }) => {
            pass.report.skip("blocks of invalid front matter");
            pass.report.warn(format!("The front matter is not valid at line {}, and stays as it is.", position.line));
        }
        outcome => outcome?,
    }
    Ok(closer.end)
}
