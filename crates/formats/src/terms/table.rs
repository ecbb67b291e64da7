//! A glossary as a table: two columns, or a header that says which two.

use tolka_text::Language;
use tolka_text::glossary::Term;

use super::{Imported, distance};
use crate::pass::{Pass, TextRow as Row};
use crate::spreadsheet::unguard_formula;
use crate::{Error, File, Limits, Options, Result, find_format};

/// A header may stand below a title and a few notes.
const HEADER_REACH: usize = 20;
const ROLES: [&[&str]; 2] = [&["source", "term", "original"], &["target", "translation"]];

pub(super) fn read(file: File, languages: [&Language; 2], limits: &Limits) -> Result<Imported> {
    let format = find_format(file.name).ok().filter(|format| ["csv", "tsv", "xlsx", "ods"].contains(&format.name));
    let format = format.ok_or_else(|| {
        Error::UnsupportedFormat(format!("{} is not a glossary. Give a CSV, TSV, XLSX, ODS or TBX file.", file.name))
    })?;
    let options = Options { limits: limits.clone(), ..Options::default() };
    let mut pass = Pass::new(languages[1], &options, None)?;
    pass.tables = Some(Vec::new());
    format.run(file, &mut pass)?;
    let mut imported = Imported { terms: Vec::new(), incomplete: 0 };
    let tables = pass.tables.unwrap_or_default();
    // Where some sheets have a header, the others are notes.
    let headed: Vec<_> = tables.iter().filter_map(|rows| under_header(rows, languages)).collect();
    let bodies = match tables.iter().find(|rows| !rows.is_empty()) {
        Some(rows) if headed.is_empty() => {
            vec![without_header(rows, languages).map_err(|error| error.within(file.name))?]
        }
        _ => headed,
    };
    for (rows, columns) in bodies {
        for row in rows {
            match columns.map(|wanted| {
                row.iter().find(|(column, _)| *column == wanted).map(|(_, text)| unguard_formula(text).to_owned())
            }) {
                [Some(source), Some(target)] => imported.terms.push(Term { source, target }),
                [None, None] => {}
                _ => imported.incomplete += 1,
            }
        }
    }
    Ok(imported)
}

/// The rows below a header that names both columns, by language or by role.
fn under_header<'a>(rows: &'a [Row], languages: [&Language; 2]) -> Option<(&'a [Row], [usize; 2])> {
    rows.iter().take(HEADER_REACH).enumerate().find_map(|(index, row)| {
        let best = |side: usize, taken: Option<usize>| {
            let free = row.iter().filter(|(column, _)| Some(*column) != taken);
            free.filter_map(|(column, heading)| Some((rank(heading, languages[side], ROLES[side])?, *column))).min()
        };
        let (_, source) = best(0, None)?;
        let (_, target) = best(1, Some(source))?;
        Some((&rows[index + 1..], [source, target]))
    })
}

/// `German`, `de` and `Term (de)` fit better than `Target`.
fn rank(heading: &str, language: &Language, roles: &[&str]) -> Option<u8> {
    let in_brackets = heading.rsplit_once(['(', '[']).map(|(_, tag)| tag.trim_end_matches([')', ']']));
    distance(heading, language).or_else(|| distance(in_brackets?, language)).or_else(|| {
        let heading = heading.to_lowercase();
        let rest = roles.iter().find_map(|role| heading.strip_prefix(role))?.trim_start_matches([' ', '_', '-']);
        ["", "s", "term", "text", "string"].contains(&rest).then_some(2)
    })
}

fn without_header<'a>(rows: &'a [Row], [from, to]: [&Language; 2]) -> Result<(&'a [Row], [usize; 2])> {
    let body = &rows[rows.iter().position(|row| row.len() > 1).unwrap_or_default()..];
    match &body[0][..] {
        [(source, first), (target, second)]
            if body.iter().all(|row| row.len() <= 2)
                && (Language::parse(first).is_err() || Language::parse(second).is_err()) =>
        {
            Ok((body, [*source, *target]))
        }
        _ => Err(Error::invalid(format_args!(
            "no two columns are headed {from} and {to}. Add such a header, or keep only two columns."
        ))),
    }
}
