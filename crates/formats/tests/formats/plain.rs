//! Plain text.

use crate::support::*;

#[test]
fn wrapped_lines_join_and_short_lines_do_not() {
    let found = sources("letter.txt", fixture("txt/letter.txt"), "de");
    assert_eq!(found.len(), 10, "{found:#?}");
    assert!(
        found[1].starts_with("Our café on Harbour Street opens again on Monday, after three weeks of building work.")
    );
    assert!(found[3].ends_with("it now comes with a second cup of tea."));
    assert_eq!(found[8..], ["Kind regards,", "The kitchen"]);
}

#[test]
fn one_sentence_on_each_line_stays_that_way() {
    let text = "The shop on the corner opens at nine in the morning on weekdays.\nThe baker next door closes at six in the evening every day.\n";
    assert_eq!(sources("a.txt", text, "de").len(), 2);
}

#[test]
fn a_translation_is_wrapped_like_its_source() {
    let text = "  - Breakfast is served until noon, every day of the week, and it now comes\n    with tea.\n";
    let source = "Breakfast is served until noon, every day of the week, and it now comes with tea.";
    let german = "Das Frühstück wird an jedem Tag der Woche bis zum Mittag serviert, und es kommt jetzt mit Tee.";
    assert_eq!(
        translate("a.txt", text, "de", &[(source, german)]),
        "  - Das Frühstück wird an jedem Tag der Woche bis zum Mittag serviert, und\n    es kommt jetzt mit Tee.\n"
    );
}

#[test]
fn binary_data_is_not_text() {
    assert_eq!(fault("a.txt", "one\ntw\0o"), (2, 3));
}

#[test]
fn the_limit_on_segments_is_exact_although_a_large_file_is_only_counted() {
    let limits = tolka_formats::Limits { segments: 16, ..Default::default() };
    let options = tolka_formats::Options { limits, ..Default::default() };
    let count = |paragraphs: usize| {
        let text =
            "Hello {name}\n\n{name}\n\nGoodbye\n\n42\n\n".repeat(paragraphs / 2) + &"Last".repeat(paragraphs % 2);
        let file = tolka_formats::File { name: "a.txt", bytes: text.as_bytes() };
        let extraction = tolka_formats::extract(file, &tolka_text::Language::english(), &options);
        extraction.map(|extraction| extraction.segments.len()).map_err(|error| error.code())
    };
    assert_eq!([count(16), count(17)], [Ok(16), Err("too_large")]);
}
