//! Reading translations out of TMX, bilingual files and pairs of resource files, and writing TMX.

use tolka_formats::memory::{Aligned, TMX_END, TmxReader, TmxUnit, read_pair, tmx_start};
use tolka_formats::{Error, File, Limits, Result};
use tolka_text::{Code, CodeKind, Content, Language, Piece, Segment, errors};

fn language(tag: &str) -> Option<Language> {
    Language::from_tag(tag)
}

fn read(bytes: &[u8], from: &str, to: &str) -> Result<Vec<Aligned>> {
    let mut reader = TmxReader::new("a.tmx", bytes, (language(from), language(to)), &Limits::default())?;
    let mut all = Vec::new();
    while let Some(unit) = reader.next_unit()? {
        all.extend(unit);
    }
    Ok(all)
}

fn tmx(units: &str) -> String {
    format!("<tmx version=\"1.4\"><header srclang=\"EN-US\"><note>x</note></header>\n<body>{units}</body></tmx>")
}

fn unit(source: &str, target: &str) -> String {
    format!("<tu><tuv xml:lang='en-US'><seg>{source}</seg></tuv><tuv xml:lang='de'><seg>{target}</seg></tuv></tu>")
}

fn shown(aligned: &[Aligned]) -> Vec<String> {
    aligned.iter().map(|aligned| format!("{} = {}", aligned.segment.source, aligned.target)).collect()
}

#[test]
fn inline_markup_becomes_the_codes_of_a_segment() {
    for (source, target, expected) in [
        ("Salt &amp; <![CDATA[oil]]>", " Salz &#38; Öl\n", Some("Salt &amp; oil = Salz &amp; Öl")),
        (
            "<bpt i='1' x='1'>&lt;a></bpt>Tea<ept i='1'>&lt;/a></ept> or <bpt i='2' x='2'>&lt;a></bpt>milk<ept i='2'/>",
            "<bpt i='7' x='2'>&lt;a></bpt>Milch<ept i='7'/> oder <bpt i='8' x='1'>&lt;a></bpt>Tee<ept i='8'/>",
            Some("<g1>Tea</g1> or <g2>milk</g2> = <g2>Milch</g2> oder <g1>Tee</g1>"),
        ),
        ("A <hi>red</hi> door", "Eine <hi>rote</hi> Tür", Some("A <g1>red</g1> door = Eine <g1>rote</g1> Tür")),
        ("<ph>{0}</ph> of <ph>{1}</ph>", "<ph>{1}</ph> mit <ph>{0}</ph>", Some("<x1/> of <x2/> = <x2/> mit <x1/>")),
        ("Move {a} to {b}", "Nach {b}: {a}", Some("Move <x1/> to <x2/> = Nach <x2/>: <x1/>")),
        ("<it pos='end'>}</it>Stop<ph type='lb'/>", "Halt", Some("Stop = Halt")),
        (
            "See <ph>[<sub>a note</sub>]</ph> now",
            "Siehe <ph>[<sub>eine Notiz</sub>]</ph>",
            Some("See <x1/> now = Siehe <x1/>"),
        ),
        (
            "a <bpt i='1'>b</bpt>b <bpt i='2'>i</bpt>c<ept i='1'>/b</ept> d<ept i='2'>/i</ept> e",
            "f <bpt i='1'>b</bpt>g <bpt i='2'>i</bpt>h<ept i='1'>/b</ept> i<ept i='2'>/i</ept> j",
            Some("a <x1/>b <g2>c<x3/> d</g2> e = f <x1/>g <g2>h<x3/> i</g2> j"),
        ),
        ("Hello {name}", "Hallo", None),
        ("Hello", "", None),
    ] {
        let aligned = read(tmx(&unit(source, target)).as_bytes(), "", "").unwrap();
        assert_eq!(shown(&aligned), Vec::from_iter(expected), "{source}");
    }
}

#[test]
fn languages_come_from_the_file_or_the_caller() {
    let variant = |tag| format!("<tuv lang='{tag}'><seg>Word</seg></tuv>");
    let file = tmx(&format!("<tu>{}</tu>", ["fr_FR", "EN", "pt-BR", "pt-PT", "x-none"].map(variant).concat()));
    for (from, to, expected) in [
        ("", "", "en fr-FR, en pt-BR, en pt-PT"),
        ("fr", "pt", "fr-FR pt-BR, fr-FR pt-PT"),
        ("en-GB", "pt-PT", "en pt-PT"),
        ("ja", "", ""),
    ] {
        let pairs =
            read(file.as_bytes(), from, to).unwrap().into_iter().map(|unit| format!("{} {}", unit.from, unit.to));
        assert_eq!(Vec::from_iter(pairs).join(", "), expected);
    }
}

#[test]
fn every_encoding_gives_the_same() {
    let file = |name| format!("<?xml version='1.0' encoding='{name}'?>\r\n{}", tmx(&unit("Door", "Tür")));
    let wide = |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [
        format!("\u{FEFF}{}", file("UTF-8")).into_bytes(),
        file("UTF-16").into_bytes(),
        wide(format!("\u{FEFF}{}", file("UTF-16")), u16::to_le_bytes),
        wide(format!("\u{FEFF}{}", file("UTF-8")), u16::to_be_bytes),
        wide(file("UTF-16"), u16::to_le_bytes),
        file("ISO-8859-1").chars().map(|character| character as u8).collect(),
    ] {
        assert_eq!(shown(&read(&bytes, "", "").unwrap()), ["Door = Tür"]);
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let whole = tmx(&unit("Door", "Tür"));
    for (bytes, words) in [
        (whole.replace("</body></tmx>", "").into_bytes(), "line 2, column 98: the file ends before </tmx>"),
        (whole.replace("Door", "&nbsp;").into_bytes(), "&nbsp; is not defined"),
        (
            whole.chars().map(|character| character as u8).collect(),
            "line 2, column 79: these bytes are not valid UTF-8",
        ),
        (whole.replacen("</seg>", "", 1).into_bytes(), "</seg>"),
        (b"<xliff/>".into(), "not <xliff>"),
        (Vec::new(), "no <tmx>"),
        (tmx(&"<a>".repeat(300)).into_bytes(), "nested"),
        (tmx(&unit(&"a".repeat(17 << 20), "b")).into_bytes(), "over 16 MiB"),
    ] {
        let error = read(&bytes, "", "").unwrap_err().to_string();
        assert!(error.contains(words), "{words}: {error}");
    }
}

fn random_unit(random: &mut fastrand::Rng) -> (Segment, Content) {
    let word = |random: &mut fastrand::Rng, number| {
        let sign = random.choice(["", " & ", " < ", "]]> ", "\"", "é", "日本", "\n", "\t"]).unwrap();
        Piece::Text(format!("word{number} {sign}end{number}"))
    };
    let (mut segment, mut stretches) = (Segment::default(), Vec::new());
    for number in 1..=random.usize(..5) {
        let kind = random.choice([CodeKind::Pair, CodeKind::Word, CodeKind::Anchor, CodeKind::Break]).unwrap();
        segment.codes.push(Code::new(kind, random.choice(["<b>", "{name}", "&"]).unwrap()));
        let after = word(random, number);
        stretches.push(match kind {
            CodeKind::Pair => vec![Piece::Open(number), word(random, 10 * number), Piece::Close(number), after],
            _ => vec![Piece::Code(number), after],
        });
    }
    segment.source = [word(random, 0)].into_iter().chain(stretches.concat()).collect();
    segment.context.note = random.bool().then(|| "a <note> & more".to_owned());
    segment.context.disambiguation = random.bool().then(|| "menu".to_owned());
    random.shuffle(&mut stretches);
    (segment, [word(random, 9)].into_iter().chain(stretches.concat()).collect())
}

#[test]
fn what_is_written_is_read_back_and_damage_never_gives_a_bad_translation() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let units: Vec<_> = (0..3).map(|_| random_unit(&mut random)).collect();
        let mut file = tmx_start();
        for (segment, target) in &units {
            TmxUnit { from: "en", to: "de", segment, target, origin: "person", changed: "20260101T000000Z" }
                .write(&mut file);
        }
        let mut bytes = (file + TMX_END).into_bytes();
        let again = read(&bytes, "", "").unwrap().into_iter().map(|aligned| (aligned.segment, aligned.target));
        assert_eq!(Vec::from_iter(again), units);
        for _ in 0..5 {
            let at = random.usize(..bytes.len() - 20);
            match random.u8(..3) {
                0 => drop(bytes.drain(at..at + random.usize(..20))),
                1 => bytes[at] = random.u8(..),
                _ => drop(
                    bytes.splice(at..at, random.choice(["<ept i='1'/>", "<hi>", "<ph/>", "<tu>"]).unwrap().bytes()),
                ),
            }
            match read(&bytes, "", "") {
                Ok(all) => assert!(all.iter().all(|aligned| errors(&aligned.segment, &aligned.target).is_empty())),
                Err(error) => assert!(matches!(error, Error::InvalidFile { .. }), "{error}"),
            }
        }
    }
}

fn pair(name: &str, translated: &str, original: Option<&str>, to: &str) -> Result<(Vec<String>, u64)> {
    let file = |text| File { name, bytes: str::as_bytes(text) };
    let paired = read_pair(file(translated), original.map(file), (language("en"), language(to)), &Limits::default())?;
    Ok((shown(&paired.translations), paired.skipped))
}

#[test]
fn resource_files_are_paired_by_key() {
    let english =
        r#"{"a": "%s of %s", "b": "Hi {name}", "c": "It is all done", "d": "{n, plural, one {# cup} other {# cups}}"}"#;
    let russian = r#"{"d": "{n, plural, one {# чашка} few {# чашки} many {# чашек} other {# чашки}}",
        "c": "It is all done", "b": "Привет", "a": "%1$s из %2$s", "old": "Старое"}"#;
    let (translations, skipped) = pair("app.json", russian, Some(english), "ru").unwrap();
    assert_eq!(
        translations[..3],
        ["<x1/> of <x2/> = <x1/> из <x2/>", "<x1/> cups = <x1/> чашка", "<x1/> cups = <x1/> чашки"]
    );
    assert_eq!((translations.len(), skipped), (5, 3));
    assert!(pair("app.json", russian, None, "ru").unwrap_err().to_string().contains("--source"));
    assert!(pair("a.txt", "Tür", Some("Door"), "de").unwrap_err().to_string().contains("no keyed texts"));
}

#[test]
fn plural_forms_are_paired_without_the_form_for_fractions() {
    let english = r#"{"tea": {"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}}"#;
    let polish =
        r#"{"tea": {"cup_one": "{{count}} kubek", "cup_few": "{{count}} kubki", "cup_many": "{{count}} kubków"}}"#;
    let (translations, skipped) = pair("app.json", polish, Some(english), "pl").unwrap();
    assert_eq!(translations, ["<x1/> cup = <x1/> kubek", "<x1/> cups = <x1/> kubki", "<x1/> cups = <x1/> kubków"]);
    assert_eq!(skipped, 0);
}

#[test]
fn a_bilingual_file_gives_its_finished_translations() {
    for (name, text) in [
        (
            "a.po",
            "msgid \"Door\"\nmsgstr \"Tür\"\n\n#, fuzzy\nmsgid \"Roof\"\nmsgstr \"Dach\"\n\nmsgid \"Wall\"\nmsgstr \"\"\n",
        ),
        (
            "a.xlf",
            "<xliff version='1.2'><file source-language='en' target-language='de'><body>\
             <trans-unit id='1'><source>Door</source><target>Tür</target></trans-unit>\
             <trans-unit id='2'><source>Roof</source><target state='new'>Dach</target></trans-unit></body></file></xliff>",
        ),
        (
            "a.ts",
            "<TS language='de'><context><name>A</name>\
             <message><source>Door</source><translation>Tür</translation></message></context></TS>",
        ),
        (
            "a.xcstrings",
            r#"{"sourceLanguage": "en", "strings": {"Wall": {},
                "Door": {"localizations": {"de": {"stringUnit": {"state": "translated", "value": "Tür"}}}}}}"#,
        ),
        ("a.csv", "en,de\nDoor,Tür\nWall,\n"),
    ] {
        assert_eq!(pair(name, text, None, "de").unwrap(), (vec!["Door = Tür".to_owned()], 0), "{name}");
    }
}
