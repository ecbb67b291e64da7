//! What a translated PDF holds when it is read again.

use tolka_formats::{FontFolders, Select};

use super::*;

fn without_other_fonts() -> Options {
    Options { fonts: FontFolders { folders: Vec::new(), system: false }, ..Options::default() }
}

#[test]
fn translations_read_back_with_their_styles() {
    let leaflet = fixture("pdf/leaflet.pdf");
    let targets = [
        "Чай заваривают так",
        "<g1>Nehmen Sie die Blätter (alle) heraus</g1>, wenn sie drei Minuten lang im heißen Wasser gelegen haben, und \
         servieren Sie sofort.",
        "<g1>Unsere Anleitung</g1> lesen",
        "Πράσινο τσάι",
        "Hai phút \\ nữa",
        "Auf Altpapier gedruckt",
        "Der Anfang für Ältere",
    ];
    let found = sources(NAME, &leaflet, "de");
    let pairs: Vec<_> = found.iter().map(String::as_str).zip(targets).collect();
    let result = merged(&leaflet, "de", &without_other_fonts(), &pairs);
    assert!(result.warnings.is_empty(), "{:?}", result.warnings);
    let again = extract(NAME, &result.bytes, "en");
    assert_eq!(again.segments.iter().map(|segment| segment.source.to_wire()).collect::<Vec<_>>(), targets);
    assert_eq!([1, 2].map(|at| again.segments[at].codes[0].label.as_str()), ["bold", "link"]);
    assert!(!String::from_utf8_lossy(&result.bytes).contains("recycled"));
}

#[test]
fn nothing_to_change_changes_no_byte() {
    let bytes = page(&lines(40, 300, &["Harbour"]));
    assert_eq!(merged(&bytes, "de", &Options::default(), &[("Harbour", "Harbour")]).bytes, bytes);
}

#[test]
fn text_that_shares_an_operator_with_a_translation_stays() {
    let bytes = page("BT 40 300 Td [(Green tea) -9000 (Black tea)] TJ 0 -50 Td (Milk) ' ET");
    let result = merged(&bytes, "de", &Options::default(), &[("Green tea", "Grüner Tee")]);
    assert_eq!(sources(NAME, result.bytes, "en"), ["Black tea", "Milk", "Grüner Tee"]);
}

#[test]
fn a_form_is_translated_only_on_the_selected_page() {
    let forms = ["/X1 Do", &lines(40, 20, &["Printed at home"])];
    let bytes = Sample { pages: &["/X0 Do"; 2], forms: &forms, ..Sample::default() }.bytes();
    let options = Options { select: Select { pages: vec!["2".to_owned()], ..Select::default() }, ..Options::default() };
    let result = merged(&bytes, "de", &options, &[("Printed at home", "Daheim gedruckt")]);
    assert_eq!(sources(NAME, result.bytes, "en"), ["Printed at home", "Daheim gedruckt"]);
}

#[test]
fn a_link_follows_its_words() {
    let page_entries = "/Annots [<< /Subtype /Link /Rect [40 297 66 310] /Dest [3 0 R /Fit] >>]";
    let bytes = Sample { pages: &[&lines(40, 300, &["Order your tea"])], page_entries, ..Sample::default() }.bytes();
    let target = "Hier können Sie Tee <g1>bestellen</g1>";
    let result = merged(&bytes, "de", &Options::default(), &[("<g1>Order</g1> your tea", target)]);
    assert_eq!(sources(NAME, result.bytes, "en"), [target]);
}

#[test]
fn a_word_in_a_tight_box_shrinks_and_then_overflows() {
    let button = format!("100 296 40 14 re S {}", lines(109, 300, &["Save"]));
    let bytes = Sample { pages: &["", &button], ..Sample::default() }.bytes();
    let fitting = merged(&bytes, "ru", &without_other_fonts(), &[("Save", "Сохранить")]);
    assert_eq!((sources(NAME, &fitting.bytes, "en"), fitting.warnings), (vec!["Сохранить".to_owned()], vec![]));
    let long = merged(&bytes, "ru", &without_other_fonts(), &[("Save", "Сохранить все изменения")]);
    assert!(long.warnings[0].starts_with("Text on page 2 does not fit"), "{:?}", long.warnings);
}

#[test]
fn a_character_that_no_font_has_is_named() {
    let result =
        merged(&page(&lines(40, 300, &["Green tea"])), "de", &without_other_fonts(), &[("Green tea", "Grüner 茶")]);
    assert!(result.warnings[0].starts_with("No font has 茶 on page 1."), "{:?}", result.warnings);
}
