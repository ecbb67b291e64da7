//! The contract of every format, checked on each file in `tests/fixtures/<format>/`. Registering a format enrols it.
//!
//! Fixtures are English, in UTF-8 with `\n`, and hold the word KEEP wherever text must not be translated.
//! `FORMAT=po,json` runs only those formats.

use std::fs;

use fastrand::Rng;
use tolka_formats::{Error, File, Format, Limits, Options, Side, Translation, Translations, formats, merge};
use tolka_text::{CodeKind, Content, Piece, Segment, errors};

use crate::support::*;

/// Text that is syntax in one format or another.
const AWKWARD: [&str; 30] = [
    "l'été",
    "\"zwölf\"",
    "R&D",
    "a < b",
    "c > d",
    "x: y",
    "#tag",
    "a * b",
    "_low_",
    "back\\slash",
    "[box]",
    "(round)",
    "1.",
    "- ",
    "a;b",
    "c,d",
    "e=f",
    "@ home",
    "?",
    "100 % sicher",
    "]]>",
    "-->",
    "naïve",
    "日本語",
    "עברית",
    "~x~",
    "// no",
    "/* no */",
    "yes",
    "!",
];

pub struct Fixture {
    format: &'static Format,
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn fixtures() -> Vec<Fixture> {
    let only = std::env::var("FORMAT").ok();
    let mut all = Vec::new();
    for format in formats().filter(|format| only.as_ref().is_none_or(|only| only.split(',').any(|f| f == format.name)))
    {
        let folder = fs::read_dir(fixtures_folder().join(format.name));
        let mut paths: Vec<_> = folder.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
        assert!(!paths.is_empty(), "{} has no fixture", format.name);
        paths.sort();
        let name = |path: &std::path::Path| path.file_name().unwrap().to_str().unwrap().to_owned();
        all.extend(paths.iter().map(|path| Fixture { format, name: name(path), bytes: fixture(path) }));
    }
    all
}

/// A PDF promises its layout and not its bytes, so it has tests of its own for what is kept and what reads back.
fn spliced_fixtures() -> impl Iterator<Item = Fixture> {
    fixtures().into_iter().filter(|fixture| fixture.format.name != "pdf")
}

impl Fixture {
    fn is_package(&self) -> bool {
        self.bytes.starts_with(b"PK")
    }

    fn parts(&self, bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
        if self.is_package() { unpack(bytes) } else { vec![(self.name.clone(), bytes.to_vec())] }
    }

    pub fn segments(&self, bytes: &[u8], side: Side) -> Vec<Segment> {
        let extraction = try_extract(&self.name, bytes, "de", &Options { side, ..Options::default() });
        extraction.unwrap_or_else(|error| panic!("{error}\n{}", self.show(bytes))).segments
    }

    fn show(&self, bytes: &[u8]) -> String {
        self.parts(bytes).iter().map(|(_, part)| String::from_utf8_lossy(part)).collect::<Vec<_>>().join("\n")
    }
}

/// A text with each code as its label, since a reordered translation numbers them afresh. A printf argument
/// may gain a number, and the count of a plural is the same whatever its spelling.
fn spelled(segment: &Segment, content: &Content) -> String {
    let label = |number: usize| {
        let label = &segment.codes[number - 1].label;
        label.split_once('$').filter(|_| label.starts_with('%')).map_or(label.clone(), |(_, rest)| format!("%{rest}"))
    };
    let spell = |piece: &Piece| match *piece {
        Piece::Text(ref text) => text.clone(),
        Piece::Open(_) => "⟦".to_owned(),
        Piece::Close(_) => "⟧".to_owned(),
        Piece::Code(number) => format!("⟨{}⟩", label(number)),
    };
    content.pieces().iter().map(spell).collect()
}

/// Replaces the words with awkward ones, and swaps two placeholders where that is allowed.
fn random_translation(segment: &Segment, rng: &mut Rng) -> Content {
    let mut pieces = segment.source.pieces().to_vec();
    for piece in &mut pieces {
        if let Piece::Text(text) = piece
            && text.contains(char::is_alphabetic)
        {
            let lead = &text[..text.find(char::is_alphanumeric).unwrap()];
            let trail = &text[text.trim_end_matches(|character: char| !character.is_alphanumeric()).len()..];
            let middle = |rng: &mut Rng| format!("{} wört{}", rng.choice(AWKWARD).unwrap().trim(), rng.u8(..));
            let words: Vec<_> = (0..=text.len() / 20).map(|_| middle(rng)).collect();
            *text = format!("{lead}Neu {} ende{trail}", words.join(" "));
        }
    }
    let is_free = |piece: &Piece| matches!(*piece, Piece::Code(n) if segment.codes[n - 1].kind == CodeKind::Word && !segment.codes[n - 1].ordered);
    if let [first, second, ..] = (0..pieces.len()).filter(|&at| is_free(&pieces[at])).collect::<Vec<_>>()[..]
        && rng.bool()
    {
        pieces.swap(first, second);
    }
    let content = pieces.into_iter().collect();
    if errors(segment, &content).is_empty() { content } else { upper(segment).unwrap() }
}

#[test]
fn any_valid_translation_reads_back() {
    for fixture in spliced_fixtures() {
        for seed in 0..12 {
            let (mut rng, mut expected) = (Rng::with_seed(seed), Vec::new());
            let merged = translate_with(&fixture.name, &fixture.bytes, "de", &Options::default(), |segment| {
                let content = random_translation(segment, &mut rng);
                expected.push(spelled(segment, &content));
                Some(content)
            });
            assert!(!expected.is_empty(), "{} has no segments", fixture.name);
            let read = fixture.segments(&merged, Side::Target);
            let mut read: Vec<_> = read.iter().map(|segment| spelled(segment, &segment.source)).collect();
            for text in expected {
                let Some(at) = read.iter().position(|candidate| *candidate == text) else {
                    panic!("{}, seed {seed}: {text:?} is not among {read:#?}\n{}", fixture.name, fixture.show(&merged));
                };
                read.remove(at);
            }
        }
    }
}

#[test]
fn nothing_outside_the_translated_text_changes() {
    for fixture in spliced_fixtures() {
        let extraction = extract(&fixture.name, &fixture.bytes, "de");
        let texts: Vec<_> = extraction.segments.iter().map(|segment| segment.source.plain()).collect();
        assert!(!texts.iter().any(|text| text.contains("KEEP")), "{}: {texts:#?}", fixture.name);
        let words: Vec<_> =
            texts.iter().flat_map(|text| text.split(|c: char| !c.is_alphabetic())).filter(|w| !w.is_empty()).collect();
        // With no translations, only the language markers change.
        let marked = translate_with(&fixture.name, &fixture.bytes, "de", &Options::default(), |_| None);
        let mut rng = Rng::with_seed(1);
        let merged = translate_with(&fixture.name, &fixture.bytes, "de", &Options::default(), |segment| {
            Some(random_translation(segment, &mut rng))
        });
        let (original, marked, merged) =
            (fixture.parts(&fixture.bytes), fixture.parts(&marked), fixture.parts(&merged));
        assert!(original.iter().map(|part| &part.0).eq(merged.iter().map(|part| &part.0)), "{}", fixture.name);
        for (((name, original), (_, marked)), (_, merged)) in original.iter().zip(&marked).zip(&merged) {
            let [original, marked, merged] = [original, marked, merged].map(|bytes| String::from_utf8_lossy(bytes));
            assert!(original.matches("KEEP").count() <= merged.matches("KEEP").count(), "{name}\n{merged}");
            // A bilingual file's translation goes into slots, which are lines without the source's words.
            let is_slot = |line: &str| extraction.report.is_bilingual && !line.contains("KEEP");
            let has_text = |line: &str| line.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
            let mut lines = merged.split_inclusive('\n');
            for line in marked.split_inclusive('\n').filter(|line| !is_slot(line) && !has_text(line)) {
                assert!(lines.any(|candidate| candidate == line), "{name} lost the line {line:?}\n{merged}");
            }
        }
    }
}

#[test]
fn saving_it_another_way_changes_no_segment() {
    for fixture in fixtures().iter().filter(|fixture| fixture.format.is_text()) {
        let text = str::from_utf8(&fixture.bytes).unwrap();
        let utf16 =
            |order: fn(u16) -> [u8; 2]| format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>();
        let (windows_1252, _, is_lossy) = encoding_rs::WINDOWS_1252.encode(text);
        let variants = [
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("a byte-order mark", format!("\u{FEFF}{text}").into_bytes()),
            ("UTF-16LE", utf16(u16::to_le_bytes)),
            ("UTF-16BE", utf16(u16::to_be_bytes)),
            ("no final newline", text.trim_end().into()),
            ("Windows-1252", if is_lossy { text.into() } else { windows_1252.into_owned() }),
        ];
        let clean = fixture.segments(&fixture.bytes, Side::Source);
        let clean_output =
            String::from_utf8(translate_with(&fixture.name, text, "de", &Options::default(), upper)).unwrap();
        for (way, bytes) in variants {
            assert_eq!(fixture.segments(&bytes, Side::Source), clean, "{} with {way}", fixture.name);
            let output = translate_with(&fixture.name.to_uppercase(), &bytes, "de", &Options::default(), upper);
            let (decoded, encoding, is_malformed) = encoding_rs::UTF_8.decode(&output);
            assert!(!is_malformed, "{} with {way}", fixture.name);
            match way {
                "CRLF" => assert_eq!(decoded, clean_output.replace('\n', "\r\n"), "{}", fixture.name),
                "no final newline" => assert_eq!(decoded, clean_output.trim_end(), "{}", fixture.name),
                "Windows-1252" => assert_eq!(encoding, encoding_rs::UTF_8),
                _ => {
                    assert_eq!((&output[..2], &*decoded), (&bytes[..2], &*clean_output), "{} with {way}", fixture.name)
                }
            }
        }
    }
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=bytes.len());
    let end = (at + rng.usize(..24)).min(bytes.len());
    match rng.u8(..5) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => {
            let (copy, to) = (bytes[at..end].to_vec(), rng.usize(..=bytes.len()));
            bytes.splice(to..to, copy);
        }
        3 => bytes.insert(at, rng.choice(*b"<>{}[]\"'\\&%#*_`:,=|-\n\r\t 09").unwrap()),
        _ => drop(bytes.splice(at..at, rng.choice(["é", "日", "🎉", "\u{A0}"]).unwrap().bytes())),
    }
}

#[test]
fn damaged_files_give_a_result_or_an_error() {
    let rounds = std::env::var("ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    for fixture in fixtures() {
        for seed in 0..rounds {
            let mut rng = Rng::with_seed(seed);
            let mut parts = fixture.parts(&fixture.bytes);
            let victim = rng.usize(..parts.len());
            (0..rng.u8(1..4)).for_each(|_| mutate(&mut parts[victim].1, &mut rng));
            let mut bytes = if fixture.is_package() { pack(&parts) } else { parts[0].1.clone() };
            if fixture.is_package() && seed % 10 == 0 {
                mutate(&mut bytes, &mut rng);
            }
            let target = ["de", "ru", "ar", "ja"][seed as usize % 4];
            let outcome = std::panic::catch_unwind(|| {
                let segments = try_extract(&fixture.name, &bytes, target, &Options::default())?.segments;
                let translate =
                    |segment: &Segment| Translation { content: upper(segment).unwrap(), flagged: seed % 3 == 0 };
                let translations: Translations =
                    segments.iter().map(|segment| (segment.id.clone(), translate(segment))).collect();
                let file = File { name: &fixture.name, bytes: &bytes };
                merge(file, &[(&language(target), &translations)], &Options::default()).map(drop)
            });
            let is_sound = !matches!(outcome, Err(_) | Ok(Err(Error::Internal(_) | Error::InvalidArgument(_))));
            assert!(
                is_sound,
                "{}, seed {seed}: {outcome:?}\n{}",
                fixture.name,
                String::from_utf8_lossy(&parts[victim].1)
            );
        }
    }
}

#[test]
fn unknown_ids_and_oversized_input_are_refused() {
    for fixture in fixtures() {
        let stale = Translation { content: Content::from_text("Alt"), flagged: false };
        let translations = Translations::from_iter([("0123456789abcdef".to_owned(), stale)]);
        let file = File { name: &fixture.name, bytes: &fixture.bytes };
        let refusal = merge(file, &[(&language("de"), &translations)], &Options::default()).err();
        assert!(matches!(refusal, Some(Error::InvalidArgument(_))), "{}", fixture.name);
        let small = Limits { text_bytes: 8, package_bytes: 8, ..Limits::default() };
        for limits in [small, Limits { segments: 0, ..Limits::default() }] {
            let refusal =
                try_extract(&fixture.name, &fixture.bytes, "de", &Options { limits, ..Options::default() }).err();
            assert!(matches!(refusal, Some(Error::TooLarge(_))), "{}", fixture.name);
        }
    }
}
