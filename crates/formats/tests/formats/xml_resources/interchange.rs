//! Segments to a translator's tool as XLIFF, and back.

use tolka_formats::interchange::{from_xliff, to_xliff};
use tolka_formats::{Error, File, Limits, Options, Translations, merge};

use super::fixture_text;
use crate::support::*;

fn read(xliff: &str, target: &str) -> Result<Translations, Error> {
    from_xliff(File { name: "back.xlf", bytes: xliff.as_bytes() }, &language(target), &Limits::default())
}

fn export(name: &str, text: &str, target: &str) -> String {
    to_xliff(&extract(name, text, target), name, &language(target))
}

#[test]
fn a_file_goes_out_and_comes_back() {
    for path in ["xml/strings.xml", "xml/manual.xml", "ts/kettle.ts", "vtt/picnic.vtt", "txt/letter.txt"] {
        let text = fixture_text(path);
        let translations = read(&shout("out.xlf", &export(path, &text, "ru"), "ru"), "ru").unwrap();
        let file = File { name: path, bytes: text.as_bytes() };
        let merged = merge(file, &[(&language("ru"), &translations)], &Options::default()).unwrap();
        assert_eq!(String::from_utf8(merged.bytes).unwrap(), shout(path, &text, "ru"));
    }
}

#[test]
fn the_translator_sees_labels_notes_and_plural_examples() {
    let xliff = export("app/res/strings.xml", &fixture_text("xml/strings.xml"), "ru");
    for expected in [
        r#"original="strings.xml" source-language="en" target-language="ru""#,
        r#"resname="start" maxwidth="30" size-unit="char""#,
        r#"<note from="developer">KEEP: the main button."#,
        r#"Pour <x id="1" equiv-text="%1$s"/> into <g id="2" equiv-text="b">the big</g>"#,
        r#"Plural form "one", as for 21"#,
    ] {
        assert!(xliff.contains(expected), "{expected}\n{xliff}");
    }
}

#[test]
fn characters_that_xml_cannot_hold_travel_as_codes() {
    let xliff = export("strings.xml", r#"<resources><string name="a">Ring\u0007 it</string></resources>"#, "de");
    assert!(!xliff.contains('\u{7}'));
    let translations = read(&xliff.replace("source>", "target>"), "de").unwrap();
    assert_eq!(translations.values().next().unwrap().content.plain(), "Ring\u{7} it");
}

#[test]
fn what_tools_write_is_read() {
    let first = |target: &str| {
        format!(
            "<xliff><file target-language='de-AT'><trans-unit id='a'><source>Tea</source>{target}</trans-unit></file></xliff>"
        )
    };
    let second =
        |unit: &str| format!("<xliff version='2.0' trgLang='de'><file><unit id='a'>{unit}</unit></file></xliff>");
    let segment = |mid: &str, text: &str| format!("<mrk mtype='seg' mid='{mid}'>{text}</mrk>");
    let cases = [
        (first(""), None),
        (first("<target> </target><alt-trans><target>Tee</target></alt-trans>"), None),
        (first("<target state='new'>Tea</target>"), None),
        (first("<target state='new'>Tee</target>"), Some(("Tee", false))),
        (first("<target state='needs-review-translation'>Tee</target>"), Some(("Tee", true))),
        (
            first("<target><bpt id='1'>b</bpt>A<ept id='1'>/b</ept><ph id='2'>%s</ph></target>"),
            Some(("<g1>A</g1><x2/>", false)),
        ),
        (first(&format!("<target>{} {}</target>", segment("1", "A."), segment("2", "B."))), Some(("A. B.", false))),
        (first(&format!("<target>{} {}</target>", segment("1", "A."), segment("2", ""))), None),
        (
            second(
                "<segment><source/><target order='3'><pc id='1'>A</pc>.</target></segment><ignorable><source> </source>\
                 </ignorable><segment><source/><target order='1'><ph id='2'/>.</target></segment>",
            ),
            Some(("<x2/>. <g1>A</g1>.", false)),
        ),
        (second("<segment><source/><target>A.</target></segment><segment><source>B.</source></segment>"), None),
    ];
    for (xliff, expected) in cases {
        let found = read(&xliff, "de").unwrap().remove("a").map(|found| (found.content.to_wire(), found.flagged));
        assert_eq!(found, expected.map(|(wire, flagged)| (wire.to_owned(), flagged)), "{xliff}");
    }
}

#[test]
fn another_language_or_format_is_refused() {
    for (named, asked) in [("fr", "de"), ("pt-PT", "pt-BR"), ("zh-TW", "zh")] {
        let refusal = read(&format!("<xliff trgLang='{named}'/>"), asked).err();
        assert!(matches!(refusal, Some(Error::InvalidArgument(message)) if message.contains(named)));
    }
    assert!(matches!(read("<tmx/>", "de"), Err(Error::InvalidFile { .. })));
}
