use super::Sample;
use crate::support::*;

const NAME: &str = "docx/handbook.docx";
const BODY: &str = "word/document.xml";

/// A document with one paragraph. `[text]` is short for a plain run, and `[properties|text]` for a formatted one.
fn document(paragraph: &str) -> Sample {
    let mut xml = String::new();
    for (index, piece) in paragraph.split(['[', ']']).enumerate() {
        let (properties, text) = piece.split_once('|').unwrap_or(("", piece));
        let run = format!("<w:r><w:rPr>{properties}</w:rPr><w:t xml:space=\"preserve\">{text}</w:t></w:r>");
        xml.push_str(if index % 2 == 0 { piece } else { &run });
    }
    Sample::new(NAME).filling(BODY, "w:body", &format!("<w:p>{xml}</w:p>"))
}

fn field(instruction: &str, result: &str) -> String {
    let mark = |kind| format!("<w:r><w:fldChar w:fldCharType=\"{kind}\"/></w:r>");
    let instruction = format!("<w:r><w:instrText>{instruction}</w:instrText></w:r>");
    [mark("begin"), instruction, mark("separate"), result.to_owned(), mark("end")].concat()
}

#[track_caller]
fn check(paragraph: &str, expected: &[&str]) {
    assert_eq!(document(paragraph).sources("body"), expected);
}

#[test]
fn runs_that_look_the_same_join() {
    let unseen = [
        "<w:lang w:val=\"fr-FR\"/>",
        "<w:noProof/>",
        "<w:rFonts w:hint=\"eastAsia\"/>",
        "<w:bCs/><w:szCs w:val=\"30\"/>",
        "<w:b w:val=\"0\"/><w:color w:val=\"000000\"/><w:sz w:val=\"22\"/>",
        "<w:spacing w:val=\"-2\"/>",
        "<w:rPrChange w:id=\"9\" w:author=\"A\"><w:rPr><w:b/></w:rPr></w:rPrChange>",
    ];
    for properties in unseen {
        check(&format!("[The re][{properties}|d do][or]"), &["The red door"]);
    }
    check(
        "[Sp]<w:proofErr w:type=\"spellStart\"/><w:r><w:lastRenderedPageBreak/><w:softHyphen/></w:r>[lit]",
        &["Split"],
    );
    check("[In ]<w:smartTag w:element=\"place\">[Oslo]</w:smartTag>[ now]", &["In Oslo now"]);
    check("[Sp]<w:bookmarkStart w:id=\"0\" w:name=\"_GoBack\"/><w:bookmarkEnd w:id=\"0\"/>[lit up]", &["Split up"]);
    check("[Sp]<w:bookmarkStart w:id=\"0\" w:name=\"a\"/><w:bookmarkEnd w:id=\"0\"/>[lit up]", &["Split<x1/> up"]);
}

#[test]
fn only_real_formatting_is_a_code() {
    check("[<w:b/>|All of it ][<w:b w:val=\"1\"/>|is bold]", &["All of it is bold"]);
    check(
        "[<w:b/>|A long bold heading with ][<w:b/><w:i/>|one][<w:b/>| word]",
        &["A long bold heading with <g1>one</g1> word"],
    );
    check("[Press ][<w:b/>|Save][ ][<w:b/>|all ][now]", &["Press <g1>Save all</g1> now"]);
    check("[Two][<w:i/>| ][words]", &["Two words"]);
    check(
        "[So ][<w:i/>|turn the ][<w:b/><w:i/>|light][<w:i/>| off][ now]",
        &["So <g1>turn the <g2>light</g2> off</g1> now"],
    );
    check("[Sign ][<w:u w:val=\"single\"/>|    ][ here]", &["Sign <g1>    </g1> here"]);
    check("[Thanks ][<w:rFonts w:ascii=\"Wingdings\"/>|J]", &["Thanks"]);
    check(
        "[Read ]<w:hyperlink w:anchor=\"a\">[<w:u w:val=\"single\"/>|this]</w:hyperlink>[ first]",
        &["Read <g1>this</g1> first"],
    );
    check(
        "<w:pPr><w:pStyle w:val=\"Heading1\"/></w:pPr>[Bold ][<w:b/>|anyway ][<w:b w:val=\"0\"/>|not]",
        &["Bold anyway <g1>not</g1>"],
    );
    let insertion = |id, text| format!("<w:ins w:id=\"{id}\" w:author=\"A\">[{text}]</w:ins>");
    check(&(insertion(1, "Typed in ") + &insertion(2, "two goes")), &["Typed in two goes"]);
}

#[test]
fn formatting_follows_its_words() {
    document("[The re][d ][<w:b/>|door][ is shut]")
        .translate("fr", &[("The red <g1>door</g1> is shut", "La <g1>porte</g1> rouge\test\nfermée")])
        .has(BODY, &["<w:rPr><w:lang w:val=\"fr-FR\"/></w:rPr><w:t xml:space=\"preserve\">La </w:t>"])
        .has(BODY, &["<w:b/><w:bCs/><w:lang w:val=\"fr-FR\"/></w:rPr><w:t xml:space=\"preserve\">porte</w:t></w:r>"])
        .has(BODY, &[" rouge</w:t><w:tab/>", ">est</w:t><w:br/>", ">fermée<"]);
}

#[test]
fn a_field_moves_whole_and_stays_live() {
    let nested = field("IF ", &field("PAGE", "[2]"));
    document(&format!("[See page ]{}[ for prices]", field("PAGEREF a", "[4]")))
        .translate("de", &[("See page <x1/> for prices", "Preise stehen auf Seite <x1/>")])
        .has(
            BODY,
            &["Preise stehen auf Seite ", "\"begin\"", "PAGEREF a", "\"separate\"", ">4<", "\"end\"/></w:r></w:p>"],
        );
    check(&format!("[Page ]{nested}[ only]"), &["Page <x1/> only"]);
    check(&format!("[Read ]{}[ now]", field("HYPERLINK \"a\"", "[the guide]")), &["Read <g1>the guide</g1> now"]);
    check(&format!("[Locks]{}[ open]", field("XE \"lock\"", "")), &["Locks<x1/> open"]);
    document(&format!("[See ]{}", field("REF a", "[Fig][ure 3]")))
        .translate("de", &[("See <x1/>", "Siehe <x1/>"), ("Figure 3", "Abbildung 3")])
        .has(BODY, &["Siehe ", "REF a", ">Abbildung 3<", "\"end\""])
        .lacks(BODY, "ure 3");
}

#[test]
fn a_contents_entry_is_the_segment_of_its_heading() {
    let tab = "<w:r><w:tab/></w:r>";
    document(&format!(
        "<w:hyperlink w:anchor=\"a\">[1.2]{tab}[Prices]{tab}{}</w:hyperlink>",
        field("PAGEREF a", "[14]")
    ))
    .translate("de", &[("Prices", "Preise")])
    .has(BODY, &["<w:hyperlink", ">1.2<", "<w:tab/>", ">Preise<", "<w:tab/>", "PAGEREF a", ">14<", "</w:hyperlink>"]);
}

#[test]
fn every_story_is_translated_and_pictures_are_counted() {
    let handbook = Sample::new(NAME);
    assert_eq!((handbook.skipped("pictures"), handbook.skipped("tracked deletions")), (1, 1));
    let pairs = [
        ("Page <x1/>", "Seite <x1/>"),
        ("The warden has a key.", "Der Wart hat einen Schlüssel."),
        ("Is this still true?", "Stimmt das noch?"),
        ("Mind the wet steps", "Nasse Stufen"),
        ("Painted harbour sign", "Gemaltes \"Schild\""),
        ("Our sign <x1/> hangs beside this notice", "Neben diesem Hinweis hängt <x1/> unser Schild"),
        ("Chapter <x1/>", "<x1/>. Kapitel"),
        ("Harbour handbook", "Hafenhandbuch"),
    ];
    handbook
        .translate("de", &pairs)
        .has("word/bottom.xml", &["Seite ", " PAGE "])
        .has("word/footnotes.xml", &["<w:footnoteRef/>", " Der Wart"])
        .has("word/comments.xml", &["Stimmt das noch?"])
        .has("word/numbering.xml", &["w:val=\"%1. Kapitel\""])
        .has("word/styles.xml", &["<w:lang w:val=\"de-DE\"/>"])
        .has("docProps/core.xml", &["<dc:title>Hafenhandbuch<"])
        .has(BODY, &["Neben", "Gemaltes &quot;Schild", "<mc:Choice", "Nasse Stufen", "<mc:Fallback", "Nasse Stufen"]);
}

#[test]
fn comments_and_tracked_changes_keep_their_places() {
    let source = "Boats pay <x1/>every week<x2/> at the <x3/><g4>new</g4> office.";
    Sample::new(NAME)
        .translate("fr", &[(source, "On paie <x1/>chaque semaine<x2/> au bureau <x3/><g4>neuf</g4>.")])
        .has(
            BODY,
            &[
                "commentRangeStart",
                "chaque semaine",
                "commentRangeEnd",
                "commentReference",
                "bureau",
                "<w:del ",
                "<w:ins ",
                ">neuf<",
                "</w:ins>",
            ],
        );
}

#[test]
fn direction_is_set_in_schema_order_and_taken_away_again() {
    let arabic = Sample::new(NAME).translate("ar", &[("Harbour handbook", "دليل Port 7 الميناء")]);
    let language = "<w:lang w:val=\"ar-EG\" w:bidi=\"ar-EG\"/></w:rPr><w:t xml:space=\"preserve\">";
    arabic
        .has(BODY, &["<w:pPr><w:bidi/><w:spacing", &format!("<w:szCs w:val=\"48\"/><w:rtl/>{language}دليل <")])
        .has(BODY, &[&format!("<w:szCs w:val=\"48\"/>{language}Port 7<")])
        .has(BODY, &["<w:tblPr><w:bidiVisual/><w:tblW", "<w:bidi/><w:docGrid"])
        .has("word/styles.xml", &["<w:b/><w:bCs/><w:sz w:val=\"32\"/><w:szCs w:val=\"32\"/>"]);
    let english = arabic.sample.translate("en", &[("دليل Port 7 الميناء", "Harbour handbook")]);
    english.lacks(BODY, "<w:bidi").lacks(BODY, "<w:rtl");
    document("[Door]").translate("ja", &[("Door", "扉")]).has(BODY, &["w:eastAsia=\"ja-JP\""]);
}

#[test]
fn strict_files_and_other_prefixes_give_the_same_segments() {
    let transitional = Sample::new(NAME);
    let respell = |(name, bytes): &(String, Vec<u8>)| {
        let text = String::from_utf8_lossy(bytes)
            .replace("schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml")
            .replace("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument")
            .replace("w:", "ns9:")
            .replace("xmlns:w=", "xmlns:ns9=")
            .replace("document.xml", "Main%20Text.xml");
        (name.replace("document.xml", "main text.xml"), text.into_bytes())
    };
    let strict = Sample { name: NAME, parts: transitional.parts.iter().map(respell).collect() };
    assert_eq!(strict.segments(), transitional.segments());
}

#[test]
fn the_proofing_language_is_the_source_unless_the_text_disagrees() {
    let source = |sample: Sample| extract(NAME, pack(&sample.parts), "de").source_language.to_string();
    assert_eq!(source(Sample::new(NAME)), "en-GB");
    let french = "Les bateaux paient chaque semaine au bureau du port, et la porte rouge est fermée pendant la nuit. ";
    assert_eq!(source(document(&format!("[{}]", french.repeat(8)))), "fr");
}

#[test]
fn deep_nesting_within_the_limit_is_translated() {
    let boxes = (0..60).fold("[Deep]".to_owned(), |inner, _| {
        format!("[Box]<w:r><w:pict><w:txbxContent><w:p>{inner}</w:p></w:txbxContent></w:pict></w:r>")
    });
    let links = (0..500).fold("[Far]".to_owned(), |inner, _| field("HYPERLINK a", &format!("[Link]{inner}")));
    document(&boxes).translate("de", &[("Box", "Kasten"), ("Deep", "Tief")]).has(BODY, &["Kasten", "Tief"]);
    assert_eq!(document(&links).sources("body").len(), 1);
}

#[test]
fn another_kind_of_package_is_named() {
    assert!(Sample::new("pptx/talk.pptx").refusal("talk.docx").contains("not a Word document"));
    assert!(Sample::new("odt/handbook.odt").refusal("handbook.docx").contains("no Office document"));
    assert!(Sample::new(NAME).refusal("handbook.pptx").contains("not a PowerPoint presentation"));
}

#[test]
fn alternative_runs_are_translated_each_by_itself() {
    let paragraph = "[Press ]<mc:AlternateContent><mc:Choice Requires=\"w14\">[the new key]</mc:Choice>\
        <mc:Fallback>[the old key]</mc:Fallback></mc:AlternateContent>[ now]";
    check(paragraph, &["Press <x1/> now", "the new key", "the old key"]);
    let pairs = [("Press <x1/> now", "Jetzt <x1/> drücken"), ("the new key", "Neu"), ("the old key", "Alt")];
    document(paragraph).translate("de", &pairs).has(
        BODY,
        &["Jetzt ", "<mc:Choice Requires=\"w14\"><w:r>", ">Neu<", "<mc:Fallback><w:r>", ">Alt<", " drücken"],
    );
}

#[test]
fn formatting_that_would_be_repeated_without_end_is_refused() {
    let properties = format!("<w:rPr><w:rStyle w:val=\"{}\"/></w:rPr>", "a".repeat(20_000));
    let within_run = format!("<w:r>{properties}{}</w:r>", "<w:t>Tea</w:t><w:br/>".repeat(2000));
    let between_runs = format!("<w:r>{properties}<w:t>Tea</w:t></w:r>{}", "<w:r><w:br/></w:r>".repeat(2000));
    for paragraph in [within_run, between_runs] {
        let result = try_extract(NAME, pack(&document(&paragraph).parts), "de", &Default::default());
        assert_eq!(result.err().unwrap().code(), "too_large");
    }
}
