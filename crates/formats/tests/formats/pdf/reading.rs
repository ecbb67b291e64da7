//! Which segments a page gives.

use tolka_formats::Select;

use super::*;

const PIXEL: &str = "BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI";

#[track_caller]
fn check(content: &str, expected: &[&str]) {
    assert_eq!(sources(NAME, page(content), "de"), expected);
}

#[test]
fn a_leaflet_gives_its_paragraphs_cells_and_bookmarks() {
    let extraction = extract(NAME, fixture("pdf/leaflet.pdf"), "de");
    let segments = extraction.segments.iter();
    let found: Vec<_> = segments.map(|segment| format!("{}: {}", segment.location, segment.source.to_wire())).collect();
    let expected = [
        "page 1, paragraph 1: Making tea",
        "page 1, paragraph 2: Pour the water over the leaves and wait for three minutes before you take them \
         <g1>out of the pot</g1>. Then serve at once.",
        "page 1, paragraph 3: Read <g1>our guide</g1>",
        "page 1, paragraph 4: Green tea",
        "page 1, paragraph 5: Two minutes",
        "page 1, paragraph 6: Printed on recycled paper",
        "bookmark 1: How to begin",
    ];
    assert_eq!(found, expected);
    assert_eq!([1, 2].map(|at| extraction.segments[at].codes[0].label.as_str()), ["bold", "link"]);
    assert_eq!(extraction.report.skipped[0].what, "code blocks");
}

#[test]
fn lines_join_only_where_they_wrap() {
    let text =
        ["The kettle stands on the table next to the window, and", "the cups are above it.", "Nobody is at home."];
    check(&lines(40, 300, &text), &[&text[..2].join(" "), text[2]]);
    let address = ["Harbour Tea Company", "Quay Street", "Old Town"];
    check(&lines(40, 300, &address), &address);
    check(
        &lines(40, 300, &["1. Boil the water", "2. Warm the pot", "\\225 wait", "\\225 pour"]),
        &["Boil the water", "Warm the pot", "wait", "pour"],
    );
    check(&lines(40, 300, &["Safety . . . . . . . . . . 2", "Cleaning . . . . . . . . . 5"]), &["Safety", "Cleaning"]);
}

#[test]
fn a_hyphen_goes_unless_it_belongs_to_the_word() {
    let text = [
        "We sell a well-known kettle with a remov-",
        "able filter, and a pot that is just as well-",
        "known in the town.",
    ];
    check(
        &lines(40, 300, &text),
        &["We sell a well-known kettle with a removable filter, and a pot that is just as well-known in the town."],
    );
}

#[test]
fn the_cells_of_a_table_without_rules_are_apart() {
    let row = |y, cells: [&str; 2]| lines(40, y, &cells[..1]) + &lines(120, y, &cells[1..]);
    let table = row(300, ["Green tea", "two minutes"]) + &row(288, ["Black tea", "four minutes"]);
    check(&table, &["Green tea", "two minutes", "Black tea", "four minutes"]);
}

#[test]
fn a_paragraph_runs_on_across_columns_and_pages() {
    let parts = [
        ["Tea came to the town by ship, and the", "first shop opened near the harbour in a"],
        ["house that had once been a store for the", "nets of the fishermen, who still came by"],
        ["every evening to warm their hands and", "to talk."],
    ];
    let pages = [lines(20, 60, &parts[0]) + &lines(210, 360, &parts[1]), lines(20, 360, &parts[2])];
    let bytes = Sample { pages: &[&pages[0], &pages[1]], ..Sample::default() }.bytes();
    assert_eq!(sources(NAME, &bytes, "de"), [parts.concat().join(" ")]);
    let options = Options { select: Select { pages: vec!["2".to_owned()], ..Select::default() }, ..Options::default() };
    let selected = try_extract(NAME, &bytes, "de", &options).unwrap().segments;
    assert_eq!(selected.iter().map(|segment| segment.source.to_wire()).collect::<Vec<_>>(), [parts[2].join(" ")]);
}

#[test]
fn code_formulas_and_marks_are_codes() {
    check(
        "BT 40 300 Td (Call ) Tj /C 10 Tf (brew) Tj /R 10 Tf ( while ) Tj /M 10 Tf (a > b) Tj /R 10 Tf ( is ) Tj \
         /I 10 Tf (true) Tj /R 6 Tf 4 Ts (1) Tj ET",
        &["Call <x1/> while <x2/> is <g3>true</g3>"],
    );
    check(
        &(lines(40, 330, &["The area of the base is:"]) + "BT /M 10 Tf 150 300 Td (p r = a + b) Tj ET"),
        &["The area of the base is:"],
    );
    // In a document that is all typewriter, that font is no sign of code.
    check("BT /C 10 Tf 40 300 Td (Dear friend) Tj ET", &["Dear friend"]);
}

#[test]
fn the_way_of_drawing_makes_no_difference() {
    for content in [
        "BT 40 300 Td [(Gr) 10 (een) -300 (tea)] TJ ET",
        "BT 70.6 300 Td (tea) Tj -30.6 0 Td (Green) Tj ET",
        "BT 40 300 Td 2 Tc (Green tea) Tj ET",
        "BT 40 300 Td 1 0 (Green tea) \" ET",
        "BT 0 1 -1 0 300 40 Tm (Green tea) Tj ET",
        "1 0 0 -1 0 400 cm BT /R 1 Tf 10 0 0 -10 40 100 Tm (Green tea) Tj ET",
        "BT 40 300 Td (Green tea) Tj 0.3 0 Td (Green tea) Tj ET",
        "BT 40 300 Td (Gr) Tj /Span << /ActualText (ee) >> BDC (w) Tj EMC (n tea) Tj ET",
        "Q Q q q BT 40 300 Td (Green tea) Tj",
    ] {
        check(content, &["Green tea"]);
    }
}

#[test]
fn text_that_nobody_sees_is_not_brought_to_light() {
    let secret = lines(40, 300, &["Hidden words"]);
    for hidden in [format!("3 Tr {secret}"), format!("{secret} 30 290 200 30 re f"), format!("0 0 9 9 re W n {secret}")]
    {
        check(&format!("q {hidden} Q {}", lines(40, 200, &["Shown"])), &["Shown"]);
    }
}

#[test]
fn glyph_numbers_are_not_taken_for_text() {
    let numbers: String = ('!'..='Z').filter(|character| !"()".contains(*character)).collect();
    let extraction = extract(NAME, page(&lines(10, 300, &[&numbers])), "de");
    assert!(extraction.segments.is_empty() && extraction.report.warnings[0].contains("page 1 cannot be read"));
}

#[test]
fn scanned_and_unreadable_pages_are_named() {
    let (scan, text) = (format!("q 400 0 0 400 0 0 cm {PIXEL} Q "), lines(40, 300, &["Green tea"]));
    let pages: [&str; 5] =
        [&text, &scan, &format!("{scan} 3 Tr {text}"), &format!("/Missing 9 Tf {text}"), &format!("{scan}{text}")];
    let extraction = extract(NAME, Sample { pages: &pages, ..Sample::default() }.bytes(), "de");
    assert_eq!(extraction.segments.len(), 2);
    let [scanned, unreadable] = &extraction.report.warnings[..] else { panic!("{:?}", extraction.report) };
    assert!(scanned.contains("pages 2-3 is scanned") && unreadable.contains("page 4 cannot be read"));
}
