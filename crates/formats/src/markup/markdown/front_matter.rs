//! The YAML or TOML at the top of a page.

use crate::Result;
use crate::pass::Pass;
use crate::splice::{Splice, lines};

/// Returns where the body starts.
pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<usize> {
    let mut lines = lines(splice.text());
    let Some(fence @ ("---" | "+++")) = lines.next().map(str::trim_end) else { return Ok(0) };
    let Some(closer) = lines.find(|line| line.trim_end() == fence) else { return Ok(0) };
    pass.report.skip("front matter fields");
    Ok(splice.span_of(closer).end)
}
