use tolka_formats::{Options, Select};

use super::{Output, Sample};
use crate::support::*;

const NAME: &str = "pptx/talk.pptx";
const OPENING: &str = "ppt/slides/opening.xml";
const FIGURES: &str = "ppt/slides/figures.xml";
const DOOR: &str = "The red <g1>door</g1> is shut at night";

#[test]
fn slides_come_in_their_order_with_all_that_they_hold() {
    let segments = Sample::new(NAME).segments();
    let found: Vec<_> = segments.iter().map(|segment| format!("{}: {}", segment.location, segment.source)).collect();
    let expected = [
        "slide 1, paragraph 1: Welcome aboard",
        "slide 1, paragraph 2: The red <g1>door</g1> is shut at night",
        "slide 1, paragraph 3: Before you sail, read <g1>the rules</g1><x2/>printed on slide <x3/>",
        "slide 1, notes, paragraph 1: Greet the new members",
        "slide 2, paragraph 1: Small boats",
        "slide 2, alt text: Visits rise in summer",
        "slide 2, chart, paragraph 1: Visiting boats",
        "slide 2, chart, label: Winter",
        "slide 2, chart, label: Summer",
        "slide 2, SmartArt, paragraph 1: Tie up first",
        "slide master 1, paragraph 1: Safe water for all",
    ];
    assert_eq!(found, expected);
}

#[test]
fn settings_that_change_nothing_are_no_code() {
    let pasted = " sz=\"2400\" b=\"0\" i=\"0\" u=\"none\" strike=\"noStrike\" kern=\"1200\" baseline=\"0\"";
    assert_eq!(Sample::new(NAME).replacing(OPENING, " err=\"1\"", pasted).sources("slides")[1], DOOR);
}

#[test]
fn a_slide_that_is_left_out_stays_as_it_is() {
    let options =
        Options { select: Select { slides: vec!["1".to_owned()], ..Select::default() }, ..Options::default() };
    let parts = unpack(&translate_with(NAME, fixture(NAME), "ar", &options, upper));
    let (before, after) = (Sample::new(NAME), Sample { name: NAME, parts });
    assert_eq!(after.part(FIGURES), before.part(FIGURES));
    assert!(after.part("ppt/notesSlides/notesSlide1.xml").contains("GREET THE NEW MEMBERS"));
}

#[test]
fn runs_get_the_language_and_paragraphs_the_direction() {
    let pairs = [("Welcome aboard", "أهلا"), (DOOR, "<g1>الباب</g1> الأحمر\nمغلق"), ("Small boats", "قوارب")];
    Sample::new(NAME)
        .translate("ar", &pairs)
        .has(OPENING, &["<a:p><a:pPr rtl=\"1\"/><a:r><a:rPr lang=\"ar-EG\"/><a:t>أهلا<"])
        .has(
            OPENING,
            &["<a:pPr algn=\"r\" rtl=\"1\"/><a:r><a:rPr lang=\"ar-EG\" b=\"1\"/><a:t>الباب<", "<a:br>", "مغلق"],
        )
        .has(OPENING, &["<a:endParaRPr lang=\"ar-EG\"/>"])
        .has(FIGURES, &["<a:tblPr rtl=\"1\"/>", "قوارب", "<a:pPr algn=\"r\" rtl=\"1\"/>", "12.50"]);
}

#[test]
fn text_that_grows_shrinks_to_fit_or_is_flagged() {
    let title = |translation| Sample::new(NAME).translate("de", &[("Welcome aboard", translation)]);
    title("Herzlich willkommen an Bord").lacks(OPENING, "normAutofit");
    let longer = title("Herzlich willkommen an Bord der Fähre");
    longer.has(OPENING, &["<a:bodyPr><a:normAutofit fontScale=\"80000\"/></a:bodyPr>"]);
    assert_eq!(longer.warnings, [""; 0]);

    let source = "Welcome aboard the ferry to the islands";
    let target = "Wir heißen Sie alle ganz herzlich an Bord unserer Fähre zu den Inseln vor der Küste willkommen";
    let crowded = Sample::new(NAME)
        .replacing(OPENING, "Welcome aboard", source)
        .replacing(OPENING, "<a:bodyPr/>", "<a:bodyPr wrap=\"none\"><a:noAutofit/></a:bodyPr>")
        .translate("de", &[(source, target), ("Small boats", "Kleine Boote und Kähne ohne Motor")]);
    crowded.has(OPENING, &["<a:bodyPr wrap=\"none\"><a:normAutofit fontScale=\"60000\"/></a:bodyPr>"]);
    assert!(crowded.warnings[0].contains("slide 1, \"Title\"") && crowded.warnings[1].contains("slide 2, \"Fees\""));
}

/// Translates the chart's labels, with a workbook behind it that has a table headed by them.
fn chart_with_workbook(formula: &str, summer: &str) -> Output {
    let types = ["sheet.main", "sharedStrings", "worksheet", "table"]
        .map(|kind| format!("<Override PartName=\"/{kind}.xml\" ContentType=\"application/x.{kind}+xml\"/>"));
    let workbook = pack(&[
        ("[Content_Types].xml", format!("<Types>{}</Types>", types.concat())),
        ("sheet.main.xml", "<workbook/>".to_owned()),
        ("sharedStrings.xml", "<sst><si><t>Summer</t></si><si><t>Other</t></si></sst>".to_owned()),
        ("worksheet.xml", format!("<worksheet><f>{formula}</f></worksheet>")),
        ("table.xml", "<table><tableColumn name=\"Summer\"/><tableColumn name=\"Winter\"/></table>".to_owned()),
    ]);
    let link = "<Relationships><Relationship Id=\"a\" Type=\"x/package\" Target=\"../data.xlsx\"/></Relationships>";
    let sample = Sample::new(NAME).with("ppt/data.xlsx", workbook).with("ppt/charts/_rels/chart1.xml.rels", link);
    let Output { sample, warnings } = sample.translate("fr", &[("Summer", summer), ("Winter", "Hiver")]);
    assert!(sample.part("ppt/charts/chart1.xml").contains("<c:v>Hiver</c:v>"));
    Output { sample: Sample { name: NAME, parts: unpack(sample.bytes("ppt/data.xlsx")) }, warnings }
}

#[test]
fn a_chart_s_workbook_gets_its_labels_where_that_is_safe() {
    chart_with_workbook("SUM(A1:A2)", "Été")
        .has("sharedStrings.xml", &[">Été<", ">Other<"])
        .has("table.xml", &["name=\"Été\"", "name=\"Hiver\""]);
    for unsafe_change in [chart_with_workbook("SUM(Visits[Summer])", "Été"), chart_with_workbook("1", "Hiver")] {
        assert!(unsafe_change.has("sharedStrings.xml", &[">Summer<"]).warnings[0].contains("slide 2, chart"));
    }
}
