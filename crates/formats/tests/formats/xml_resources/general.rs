//! XML of any vocabulary.

use super::fixture_text;
use crate::support::*;

#[track_caller]
fn check(xml: &str, expected: &[&str]) {
    assert_eq!(sources("a.xml", xml, "de"), expected);
}

#[test]
fn mixed_content_is_one_segment() {
    check("<doc>Turn <thing>the <b>light</b></thing> off</doc>", &["Turn <g1>the <g2>light</g2></g1> off"]);
    check("<p><em>Turn</em> <b>off</b></p>", &["<g1>Turn</g1> <g2>off</g2>"]);
    check("<li>Before<ul><li>Inside</li></ul>after</li>", &["Before", "Inside", "after"]);
    check("<item><name>Kettle</name> <use>Boils water</use></item>", &["Kettle", "Boils water"]);
    let found = sources("a.xml", fixture("xml/manual.xml"), "de");
    assert_eq!(found[1], "Switch <g1>the kettle</g1> off, then run <x2/> and wait for <x3/> to finish.");
}

#[test]
fn a_footnote_moves_with_its_sentence() {
    let xml = "<para>Tea<footnote><para>Green</para></footnote> is served</para>";
    let german = translate("a.xml", xml, "de", &[("Green", "Grün"), ("Tea<x1/> is served", "Es gibt Tee<x1/>")]);
    assert_eq!(german, "<para>Es gibt Tee<footnote><para>Grün</para></footnote></para>");
}

#[test]
fn a_manual_has_code_where_other_files_have_text() {
    check("<doc><para>Type this:</para><screen>make tea</screen></doc>", &["Type this:"]);
    check(
        "<app><screen><option>Green tea</option><option>Black tea</option></screen></app>",
        &["Green tea", "Black tea"],
    );
    check("<film><synopsis><p>Tea is spilt.</p></synopsis></film>", &["Tea is spilt."]);
    check("<sayings><quote>Tea first.</quote> <quote>Then cake.</quote></sayings>", &["Tea first.", "Then cake."]);
}

#[test]
fn data_is_not_text() {
    check("<a><groupId>tea</groupId><on>true</on><at>2024-05-01T10:00Z</at><f>logo.png</f><n>Tea</n></a>", &["Tea"]);
    check("<component><categories><category>Office</category></categories><name>Tea</name></component>", &["Tea"]);
}

#[test]
fn only_the_source_language_markers_follow_the_target() {
    let german = shout("a.xml", &fixture_text("xml/manual.xml"), "de");
    assert!(german.contains("<manual xml:lang=\"de\">") && german.contains("<para xml:lang=\"fr\">"), "{german}");
    assert!(german.contains("<hint><![CDATA[RINSE IT TWICE]]></hint>"), "{german}");
}

#[test]
fn an_external_entity_stays_a_reference() {
    let xml = "<!DOCTYPE p [<!ENTITY more SYSTEM \"more.txt\">]><p>Read &more; now</p>";
    assert_eq!(shout("a.xml", xml, "de"), xml.replace("Read", "READ").replace("now", "NOW"));
}

#[test]
fn malformed_xml_is_refused_with_its_cause() {
    for (xml, cause) in [
        ("<a>Tea & cake</a>", "`;` not found"),
        ("<a>1 < 2</a>", "write it as &lt;"),
        ("<a>&nbsp;</a>", "&nbsp; is not defined"),
        ("<a>&#xZ;</a>", "invalid digit"),
        ("<a><b></a>", "expected `</b>`"),
        ("<a/></a>", "does not match any open tag"),
        ("<a><b>", "<b> is never closed"),
        ("<a b></a>", "followed by `=`"),
        ("<a><!-- b</a>", "-->"),
        ("<a><![CDATA[b</a>", "]]>"),
        ("<a/><b/>", "second root"),
        ("<a/>b", "outside the root"),
    ] {
        let message = try_extract("a.xml", xml, "de", &Default::default()).err().unwrap().to_string();
        assert!(message.contains(cause), "{xml}: {message}");
    }
}

#[test]
fn tags_may_be_spelled_in_any_way() {
    check("<a\n b = '>\"/>'\tc=\"\"><d/><e /><f:g >Tea &amp; c&#97;ke</f:g\n></a >", &["Tea &amp; cake"]);
}
