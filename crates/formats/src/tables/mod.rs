//! Tables, workbooks and archives.
//!
//! Each table format reads its cells into a `Table`, which decides what is translated and where it goes, and then
//! writes the changes that it gets back.

mod archive;
mod cell;
mod csv;
mod formulas;
mod header;
mod ods;
mod routes;
mod table;
mod walk;
mod workbook;
mod xlsx;

use crate::Format;
use crate::registry::Walk;
pub(crate) use table::Surveys;

pub(crate) const FORMATS: &[Format] = &[
    Format { name: "csv", title: "Comma-separated table", extensions: &["csv"], walk: Walk::Text(csv::walk_csv) },
    Format { name: "tsv", title: "Tab-separated table", extensions: &["tsv", "tab"], walk: Walk::Text(csv::walk_tsv) },
    Format {
        name: "xlsx",
        title: "Excel workbook",
        extensions: &["xlsx", "xlsm", "xltx", "xltm"],
        walk: Walk::Package(xlsx::walk),
    },
    Format {
        name: "ods",
        title: "OpenDocument spreadsheet",
        extensions: &["ods", "ots"],
        walk: Walk::Package(ods::walk),
    },
    Format { name: "zip", title: "ZIP archive", extensions: &["zip"], walk: Walk::Package(archive::walk) },
];
