//! Excel and OpenDocument workbooks.

use serde_json::{Value, json};
use tolka_formats::{Error, Options};
use tolka_text::{Content, Segment};

use super::{extract_with, part, shout_into, texts};
use crate::support::*;

const SHOPS: [(&str, &str); 2] = [("shop.xlsx", "xlsx/shop.xlsx"), ("shop.ods", "ods/shop.ods")];

/// The fixture with other rows on its first sheet. A cell that starts with `=` is a formula.
fn workbook(path: &str, rows: &[&[&str]]) -> Vec<u8> {
    let is_xlsx = path.ends_with("xlsx");
    let cell = |text: &&str| match (text.strip_prefix('='), is_xlsx) {
        (Some(formula), true) => format!("<c><f>{formula}</f></c>"),
        (None, true) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
        (Some(formula), false) => format!("<table:table-cell table:formula='of:={formula}'/>"),
        (None, false) => {
            format!("<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>")
        }
    };
    let (name, row, end) = if is_xlsx {
        ("xl/worksheets/sheet1.xml", "row", "</sheetData>")
    } else {
        ("content.xml", "table:table-row", "</table:table>")
    };
    let rows: String =
        rows.iter().map(|cells| format!("<{row}>{}</{row}>", cells.iter().map(cell).collect::<String>())).collect();
    edited(path, name, |xml| {
        [&xml[..xml.find(&format!("<{row}")).unwrap()], &rows, &xml[xml.find(end).unwrap()..]].concat()
    })
}

fn edited(path: &str, name: &str, edit: impl Fn(&str) -> String) -> Vec<u8> {
    let mut parts = unpack(&fixture(path));
    let (_, bytes) = parts.iter_mut().find(|(entry, _)| entry == name).unwrap();
    *bytes = edit(str::from_utf8(bytes).unwrap()).into_bytes();
    pack(&parts)
}

/// Each text of a workbook, after its cell.
fn cells(name: &str, bytes: &[u8], select: Value) -> Vec<String> {
    let segments = extract_with(name, bytes, select).segments;
    segments.iter().map(|segment| format!("{} {}", segment.location, segment.source.plain())).collect()
}

#[test]
fn titles_headings_cells_and_comments_are_translated() {
    for (name, path) in SHOPS {
        let found = sources(name, fixture(path), "de");
        for text in
            ["Our spring range", "Title", "Boils water <g1>very quietly</g1> every time.", "Goes up after Easter."]
        {
            assert!(found.iter().any(|wire| wire == text), "{name}: {found:#?}");
        }
        assert_eq!(extract(name, fixture(path), "de").report.outline.sheets, ["Products", "KEEP Orders"]);
    }
    let found = sources("a.xlsx", fixture("xlsx/shop.xlsx"), "de");
    assert!(["Prices include delivery.", "Enter it in euros."].iter().all(|text| found.contains(&text.to_string())));
}

#[test]
fn a_validation_message_that_excel_would_refuse_keeps_its_source() {
    let titled = edited("xlsx/shop.xlsx", "xl/worksheets/sheet1.xml", |xml| xml.replace("prompt=", "promptTitle="));
    let longer = |segment: &Segment| {
        segment.context.max_length.map(|_| Content::from_text("Bitte geben Sie den Preis in Euro ein."))
    };
    let merged = translate_with("a.xlsx", titled, "de", &Options::default(), longer);
    assert!(part(&merged, "xl/worksheets/sheet1.xml").contains("Enter it in euros."));
}

#[test]
fn a_text_in_a_selected_and_an_unselected_cell_changes_only_in_one() {
    for (name, path) in SHOPS {
        let merged = shout_into(name, fixture(path), &["de"], json!({"columns": "title", "rows": "1-6"}));
        let found = cells(name, &merged, json!({}));
        for cell in [
            "Products!B3 Title",
            "Products!B4 BLUE KETTLE",
            "KEEP Orders!A2 Blue kettle",
            "Products!A1 Our spring range",
        ] {
            assert!(found.iter().any(|text| text == cell), "{name}: {found:#?}");
        }
        let skipping = texts(&extract_with(name, fixture(path), json!({"exclude_sheets": "products"})));
        assert!(skipping.len() <= 3 && skipping.contains(&"Blue kettle".to_owned()), "{skipping:?}");
    }
}

#[test]
fn a_shared_string_that_no_cell_needs_is_replaced() {
    let strings = part(&shout_into("a.xlsx", fixture("xlsx/shop.xlsx"), &["de"], json!({})), "xl/sharedStrings.xml");
    assert_eq!((strings.matches("<si>").count(), strings.matches("Blue kettle").count()), (12, 0));
}

#[test]
fn runs_of_equal_cells_split_only_where_they_come_to_differ() {
    let whole = part(&shout_into("a.ods", fixture("ods/shop.ods"), &["de"], json!({})), "content.xml");
    assert_eq!(whole.matches("COMING SOON").count(), 1);
    let merged = shout_into("a.ods", fixture("ods/shop.ods"), &["de"], json!({"columns": "C", "rows": "7"}));
    assert_eq!(
        cells("a.ods", &merged, json!({"rows": "6-7"})),
        ["Products!B6 Coming soon", "Products!C6 Coming soon", "Products!B7 Coming soon", "Products!C7 COMING SOON"]
    );
}

#[test]
fn destination_columns_are_created_and_filled_only_where_empty() {
    for (name, path) in SHOPS {
        let select = json!({"columns": "title", "in_place": false});
        let merged = shout_into(name, fixture(path), &["fr", "de"], select.clone());
        assert_eq!(texts(&extract_with(name, &merged, select)), [""; 0]);
        let found = cells(name, &merged, json!({"in_place": true, "columns": ["title", "fr", "de"], "rows": "4"}));
        assert_eq!(found, ["Products!B4 Blue kettle", "Products!E4 BLUE KETTLE", "Products!F4 BLUE KETTLE"]);

        let strings = workbook(
            path,
            &[&["key", "en", "de", "note"], &["a", "Save", "Sichern"], &["b", "Open", "", "Verb"], &["c", "Quit"]],
        );
        let merged = shout_into(name, strings, &["de"], json!({}));
        let found = cells(name, &merged, json!({"in_place": true, "columns": "de"}));
        assert_eq!(found, ["Products!C2 Sichern", "Products!C3 OPEN", "Products!C4 QUIT"]);
        assert!(cells(name, &merged, json!({"in_place": true})).contains(&"KEEP Orders!A2 Blue kettle".to_owned()));
    }
}

#[test]
fn the_plan_warns_when_a_formula_compares_translated_text() {
    for (name, path) in SHOPS {
        let compares = workbook(path, &[&["Paid", "=IF(Products!A1=\"Paid\",1,0)"]]);
        let warnings = extract(name, compares, "de").report.warnings;
        assert!(
            matches!(&warnings[..], [only] if only.starts_with("A formula in Products!B1 compares translated text: \"Paid\"")),
            "{warnings:?}"
        );
        let only_shows = workbook(path, &[&["Paid", "=IF(1=1,\"Paid\",0)"]]);
        assert_eq!(extract(name, only_shows, "de").report.warnings, [""; 0]);
    }
}

#[test]
fn a_heading_that_a_formula_looks_up_stays() {
    for (name, path) in SHOPS {
        let rows: [&[&str]; 3] =
            [&["Title", "Price"], &["Mug", "=MATCH(\"price\",A1:B1,0)"], &["Price", "=MATCH(A3,A1:B1,0)"]];
        let found = texts(&extract_with(name, workbook(path, &rows), json!({"sheets": "Products", "rows": "1-3"})));
        assert_eq!(found, ["Title", "Mug"]);
    }
}

#[test]
fn a_sheet_runs_from_the_right_in_arabic() {
    let arabic = shout_into("a.xlsx", fixture("xlsx/shop.xlsx"), &["ar"], json!({}));
    assert!(part(&arabic, "xl/worksheets/sheet1.xml").contains("rightToLeft=\"1\""));
    assert!(
        !part(&shout_into("a.xlsx", arabic, &["de"], json!({})), "xl/worksheets/sheet1.xml").contains("rightToLeft")
    );
}

#[test]
fn a_small_file_that_claims_a_billion_cells_is_refused() {
    let claim = |xml: &str| xml.replace("rows-repeated=\"2\"", "rows-repeated=\"1000000000\"");
    let refusal = try_extract("a.ods", edited("ods/shop.ods", "content.xml", claim), "de", &Options::default());
    assert!(matches!(refusal, Err(Error::TooLarge(_))));
}

#[test]
fn added_strings_leave_no_stale_count() {
    let counted =
        edited("xlsx/shop.xlsx", "xl/sharedStrings.xml", |xml| xml.replace("<sst ", "<sst uniqueCount=\"12\" "));
    let strings = part(&shout_into("a.xlsx", counted, &["de"], json!({"columns": "title"})), "xl/sharedStrings.xml");
    assert_eq!((strings.matches("<si>").count(), strings.contains("uniqueCount")), (14, false));
}
