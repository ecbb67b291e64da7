use super::Sample;

const TEXT: &str = "odt/handbook.odt";
const SLIDES: &str = "odp/talk.odp";
const CONTENT: &str = "content.xml";

fn document(paragraph: &str) -> Sample {
    Sample::new(TEXT).filling(CONTENT, "office:text", &format!("<text:p>{paragraph}</text:p>"))
}

fn span(style: &str, text: &str) -> String {
    format!("<text:span text:style-name=\"{style}\">{text}</text:span>")
}

#[track_caller]
fn check(paragraph: &str, expected: &[&str]) {
    assert_eq!(document(paragraph).sources("body"), expected);
}

#[test]
fn a_paragraph_is_one_segment_with_few_codes() {
    check(
        &format!("The re{}{}{} is shut", span("T1", "d "), span("T2", "do"), span("T3", "or")),
        &["The red <g1>door</g1> is shut"],
    );
    check(&span("T2", &format!("All {} bold", span("T1", "in"))), &["All in bold"]);
    check("\n  Two\n  lines,<text:s text:c=\"2\"/>one <text:soft-page-break/>page", &["Two lines,  one page"]);
    check("Dear <loext:content-control>guest</loext:content-control>, hello", &["Dear <g1>guest</g1>, hello"]);
    check("<draw:line text:anchor-type=\"paragraph\"/>Ruled off", &["Ruled off"]);
    check("Prices<text:tab/>14", &["Prices"]);
    check("Wide<text:s text:c=\"4000000000\"/>gap", &["Wide<x1/>gap"]);
    check("See <text:bookmark-ref text:ref-name=\"a\">the prices</text:bookmark-ref>", &["See <x1/>", "the prices"]);
}

#[test]
fn formatting_follows_its_words_and_white_space_is_spelled_out() {
    document(&format!("The red {} is shut", span("T2", "door")))
        .translate("fr", &[("The red <g1>door</g1> is shut", "La <g1>porte</g1> rouge  est\tbien\nfermée")])
        .has(
            CONTENT,
            &[&format!(
                "<text:p>La {} rouge <text:s/>est<text:tab/>bien<text:line-break/>fermée<",
                span("T2", "porte")
            )],
        );
}

#[test]
fn notes_frames_and_footers_are_translated() {
    let pairs = [
        (
            "The red <g1>door</g1> is shut at night, and so is the gate<x2/> behind it.",
            "Das Tor<x2/> und die <g1>Tür</g1> sind nachts zu.",
        ),
        ("The warden has a key.", "Der Wart hat einen Schlüssel."),
        ("Is this still true?", "Stimmt das noch?"),
        ("Painted harbour sign", "Gemaltes Schild"),
        ("Mind the wet steps", "Nasse Stufen"),
        ("Page <x1/>", "Seite <x1/>"),
    ];
    assert_eq!(Sample::new(TEXT).skipped("pictures"), 1);
    Sample::new(TEXT)
        .translate("de", &pairs)
        .has(CONTENT, &["Das Tor<text:note", "Der Wart", "</text:note> und die ", "Stimmt", "Gemaltes", "Nasse Stufen"])
        .has("styles.xml", &["fo:language=\"de\" fo:country=\"DE\"", "Seite <text:page-number>"]);
}

#[test]
fn a_field_and_the_property_that_it_shows_agree() {
    document("Part of <text:title>The handbook</text:title>")
        .with(
            "meta.xml",
            "<document><meta><dc:title>The handbook</dc:title><dc:language>en</dc:language></meta></document>",
        )
        .translate("de", &[("Part of <x1/>", "Teil von <x1/>"), ("The handbook", "Das Handbuch")])
        .has(CONTENT, &["Teil von <text:title>Das Handbuch</text:title>"])
        .has("meta.xml", &["<dc:title>Das Handbuch<", "<dc:language>de-DE<"]);
}

#[test]
fn styles_get_the_direction_and_lose_it_again() {
    let arabic = Sample::new(TEXT).translate("ar", &[("Mooring prices", "الأسعار")]);
    arabic
        .has("styles.xml", &["style:writing-mode=\"rl-tb\" fo:text-align=\"right\"", "style:language-complex=\"ar\""])
        .has("styles.xml", &["<style:page-layout-properties fo:margin=\"2cm\" style:writing-mode=\"rl-tb\"/>"])
        .has(CONTENT, &["style:font-weight-complex=\"bold\""]);
    arabic
        .sample
        .translate("en", &[("الأسعار", "Prices")])
        .lacks("styles.xml", "rl-tb")
        .lacks("styles.xml", "\"right\"");
}

#[test]
fn slides_are_numbered_and_overflow_is_flagged() {
    let segments = Sample::new(SLIDES).segments();
    let location = |text| &segments.iter().find(|segment| segment.source.to_wire() == text).unwrap().location;
    assert_eq!(location("Greet the new members"), "slide 1, notes, paragraph 1");
    assert_eq!(location("Visiting boats"), "slide 2, chart, paragraph 1");

    let warnings = |source, target| Sample::new(SLIDES).translate("de", &[(source, target)]).warnings;
    assert_eq!(warnings("Welcome aboard", "Willkommen an Bord"), [""; 0]);
    assert!(warnings("Welcome aboard", "Herzlich willkommen an Bord der Fähre")[0].contains("slide 1, the title"));
    let long = "Die rote <g1>Tür</g1> am Ende des langen Stegs bleibt während der ganzen Nacht fest verschlossen";
    assert_eq!(warnings("The red <g1>door</g1> is shut at night", long), [""; 0], "that shape shrinks its own text");
}

#[test]
fn embedded_documents_are_translated_and_other_objects_counted() {
    let embedding = |body| Sample::new(SLIDES).replacing("Visits/content.xml", "office:chart", body);
    assert_eq!(embedding("office:text").sources("embedded objects"), ["Visiting boats", "Summer"]);
    assert_eq!(embedding("office:spreadsheet").skipped("embedded objects"), 1);
}

#[test]
fn a_password_and_another_kind_of_package_are_named() {
    let locked = Sample::new(TEXT)
        .with("META-INF/manifest.xml", "<manifest><file-entry><encryption-data/></file-entry></manifest>")
        .with(CONTENT, [0x9C, 0x01]);
    assert!(locked.refusal("handbook.odt").contains("password"));
    assert!(Sample::new("docx/handbook.docx").refusal("handbook.odt").contains("no OpenDocument file"));
}
