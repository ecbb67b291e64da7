//! What is refused, and that no file brings anything down.

use fastrand::Rng;
use tolka_formats::{Error, FontFolders, Limits};

use super::*;

#[track_caller]
fn refusal(bytes: &[u8], target: &str, options: &Options) -> Error {
    try_extract(NAME, bytes, target, options).err().expect("the file was accepted")
}

#[test]
fn a_missing_font_is_known_before_anything_is_translated() {
    let options = Options { fonts: FontFolders { folders: Vec::new(), system: false }, ..Options::default() };
    for (target, advice) in [("fa", "(Arabic)"), ("hi", "fonts-noto-core"), ("ja", "fonts-noto-cjk")] {
        let error = refusal(&page(&lines(40, 300, &["Open 24 hours"])), target, &options);
        assert!(matches!(&error, Error::UnsupportedFormat(message) if message.contains(advice)), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    let leaflet = fixture("pdf/leaflet.pdf");
    for length in (0..leaflet.len() - 2).step_by(7) {
        assert!(
            matches!(refusal(&leaflet[..length], "de", &Options::default()), Error::InvalidFile { .. }),
            "{length}"
        );
    }
}

#[test]
fn forms_that_multiply_run_into_the_limit() {
    let forms: Vec<_> = (1..20).map(|next| format!("/X{next} Do ").repeat(10)).collect();
    let forms: Vec<_> = forms.iter().map(String::as_str).collect();
    let options = Options { limits: Limits { unpacked_bytes: 1 << 20, ..Limits::default() }, ..Options::default() };
    let bytes = Sample { pages: &["/X0 Do"], forms: &forms, ..Sample::default() }.bytes();
    assert!(matches!(refusal(&bytes, "de", &options), Error::TooLarge(_)));
    let circle = Sample { pages: &["/X0 Do"], forms: &["/X0 Do"], ..Sample::default() }.bytes();
    assert!(matches!(refusal(&circle, "de", &Options::default()), Error::InvalidFile { .. }));
}

/// The file around the content is sound, so an error here would be a panic that was caught.
#[test]
fn any_sequence_of_operators_can_be_translated() {
    let operators = [
        "q",
        "Q",
        "BT",
        "ET",
        "T*",
        "EMC",
        "f",
        "S",
        "h",
        "W n",
        "b",
        "/P << /MCID 1 >> BDC",
        "/S << /ActualText (fi) >> BDC",
        "/X0 Do",
        "# # Td",
        "# # m",
        "# # l",
        "# # # # re",
        "# Tc",
        "# Tz",
        "# Ts",
        "# TL",
        "# g",
        "/B # Tf",
        "/C 9 Tf",
        "/M 9 Tf",
        "/R 10 Tf",
        "# 0 0 # # # Tm",
        "1 0 0 1 # # Tm",
        "# # # # # # cm",
        "(Green tea and cake-) Tj",
        "(\\225 milk) '",
        "[(1.) # (so) # ( . . . . . . )] TJ",
        "(and more of it, with a spoon of sugar or two) '",
        "(A) Tj",
        "(\\255) Tj",
    ];
    let numbers = ["0", "1", "-1", "0.5", "6", "12", "-12", "40", "150", "300", "-900", "99999999999"];
    for seed in 0..std::env::var("ROUNDS").map_or(150, |rounds| rounds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let mut content = || {
            let template: Vec<_> = (0..rng.usize(..40)).map(|_| rng.choice(operators).unwrap()).collect();
            let filled = template
                .join(" ")
                .split('#')
                .fold("BT 40 300 Td".to_owned(), |all, part| format!("{all} {} {part}", rng.choice(numbers).unwrap()));
            filled + " "
        };
        let (first, second, form) = (content(), content(), content().replace("/X0 Do", ""));
        let bytes = Sample { pages: &[&first, &second], forms: &[&form], ..Sample::default() }.bytes();
        let outcome = std::panic::catch_unwind(|| {
            extract(NAME, translate_with(NAME, &bytes, "de", &Options::default(), upper), "en")
        });
        assert!(outcome.is_ok(), "seed {seed}: {}", String::from_utf8_lossy(&bytes));
    }
}
