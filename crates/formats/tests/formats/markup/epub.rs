use super::*;

/// The fixture, with one text replaced in every part.
fn book(old: &str, new: &str) -> Vec<(String, String)> {
    let parts = unpack(&fixture("epub/garden.epub")).into_iter();
    parts.map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap().replace(old, new))).collect()
}

fn shouted(book: &[(String, String)], target: &str) -> String {
    let merged = translate_with("a.epub", pack(book), target, &Default::default(), upper);
    assert_eq!(&merged[30..58], b"mimetypeapplication/epub+zip");
    unpack(&merged).into_iter().map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn an_arabic_book_says_its_language_and_turns_from_the_right() {
    let parts = shouted(&book("", ""), "ar");
    for expected in [
        "<dc:title>THE SMALL GARDEN</dc:title>",
        "<dc:language>ar</dc:language>",
        "<spine toc=\"ncx\" page-progression-direction=\"rtl\">",
        "lang=\"ar\" xml:lang=\"ar\" dir=\"rtl\">",
        "<navLabel><text>EARLY SPRING</text>",
        "<a href=\"text/early-spring.xhtml\">EARLY SPRING</a>",
        "<p>SOW PEAS &amp; BEANS<a epub:type=\"noteref\" href=\"#frost\"><sup>1</sup></a> WHEN",
    ] {
        assert!(parts.contains(expected), "{expected} is not in {parts}");
    }
    assert!(!parts.contains("\"en\""));
}

#[test]
fn page_progression_follows_what_the_version_allows() {
    assert!(!shouted(&book("version=\"3.0\"", "version=\"2.0\""), "ar").contains("progression"));
    let from_right = book("<spine", "<spine page-progression-direction='rtl'");
    assert!(shouted(&from_right, "de").contains("page-progression-direction='ltr'"));
}

#[test]
fn locations_name_the_chapter_in_reading_order() {
    let segments = extract("a.epub", fixture("epub/garden.epub"), "de").segments;
    let locations: Vec<_> = segments.iter().take(2).map(|segment| &segment.location).collect();
    assert_eq!(locations, ["OPS/book.opf: title", "OPS/text/early-spring.xhtml: line 5"]);
}

#[test]
fn protected_books_and_other_archives_are_refused() {
    let mut protected = book("", "");
    let encryption = "<encryption><CipherReference URI='OPS/text/early-spring.xhtml'/></encryption>";
    protected.push(("META-INF/encryption.xml".to_owned(), encryption.to_owned()));
    for (bytes, cause) in [(pack(&protected), "DRM"), (pack(&[("a.txt", "Text")]), "not an EPUB")] {
        let error = try_extract("a.epub", bytes, "de", &Default::default()).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
