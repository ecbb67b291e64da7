//! Selections, and what is said about those that match nothing.

use serde_json::{Value, json};
use tolka_formats::Error;

use super::{extract_with, selecting, texts};
use crate::support::*;

const TABLE: &str = "sku,Product name,description\nK1,Mug,Holds tea\nK2,Towel,Dries cups\nK3,Kettle,Boils water\n";
const STRINGS: &str = "key,en\ncheckout.pay,Pay\ncheckout.legal.terms,Terms\ncheckouts,Tills\nmenu_open,Open\n";

#[track_caller]
fn check(file: &str, select: Value, expected: &[&str]) {
    let extraction = extract_with("a.csv", file, select);
    assert_eq!(texts(&extraction), expected);
    assert_eq!(extraction.report.unmatched, [""; 0]);
}

#[test]
fn columns_rows_and_patterns() {
    check(TABLE, json!({"columns": ["product_name"]}), &["Mug", "Towel", "Kettle"]);
    check(TABLE, json!({"columns": "C", "rows": "3-"}), &["Dries cups", "Boils water"]);
    check(TABLE, json!({"exclude_columns": "description", "exclude_rows": [2, 4]}), &["Towel"]);
    check(TABLE, json!({"patterns": "^(mug|boils)"}), &["Mug", "Boils water"]);
    check(TABLE, json!({"rows": "2,3", "exclude_patterns": " "}), &["Mug", "Towel"]);
}

#[test]
fn keys() {
    check(STRINGS, json!({"keys": "checkout"}), &["Pay", "Terms"]);
    check(STRINGS, json!({"keys": "checkout.*", "exclude_keys": "checkout.legal"}), &["Pay"]);
    check(STRINGS, json!({"exclude_keys": ["*.terms", "menu_*"]}), &["Pay", "Tills"]);
    assert_eq!(extract("a.csv", STRINGS, "de").report.outline.keys, ["checkout.*", "checkouts", "menu_*"]);
}

#[test]
fn what_matches_nothing_is_reported() {
    for (name, file, select, segments, remark) in [
        ("a.csv", TABLE, json!({"columns": "colour"}), 0, "No column matches \"colour\", so it selects nothing."),
        ("a.csv", TABLE, json!({"exclude_rows": "9"}), 6, "No row matches \"9\", so it leaves nothing out."),
        ("a.csv", STRINGS, json!({"exclude_keys": "cart"}), 4, "No key matches \"cart\", so it leaves nothing out."),
        ("a.csv", TABLE, json!({"sheets": "Archive"}), 0, "This file has no sheets to choose from"),
        ("a.csv", TABLE, json!({"only_empty": true}), 6, "\"only what is empty\" leaves nothing out"),
        ("a.txt", "Hello", json!({"pages": "2"}), 0, "This file has no pages to choose from"),
        ("a.txt", "Hello", json!({"in_place": false}), 1, "no destination columns"),
    ] {
        let extraction = extract_with(name, file, select);
        assert_eq!(extraction.segments.len(), segments, "{remark}");
        assert!(matches!(&extraction.report.unmatched[..], [only] if only.contains(remark)), "{:?}", extraction.report);
    }
}

#[test]
fn a_malformed_selection_is_refused() {
    for select in [json!({"rows": "ten"}), json!({"slides": "5-2"}), json!({"patterns": "("}), json!({"keys": "{a"})] {
        assert!(matches!(try_extract("a.csv", TABLE, "de", &selecting(select)), Err(Error::InvalidArgument(_))));
    }
}
