//! Language tags and names, plural forms and word counts.

use tolka_text::{Language, Plurals, count_words, is_letter, is_letter_or_digit};

use crate::language;

#[test]
fn every_spelling_gives_the_canonical_tag() {
    for (spellings, tag) in [
        (&["de", "DE", "deu", "German", "deutsch", "tysk", "allemand", "alemán"][..], "de"),
        (&["pt_BR", "PT-br", "pt-rBR", "pt_BR.UTF-8", "Brazilian Portuguese", "Portuguese (Brazil)"], "pt-BR"),
        (&["zh-hans", "Simplified Chinese", "Chinese (Simplified)"], "zh-Hans"),
        (&["b+sr+Latn", "sr@latin"], "sr-Latn"),
        (&["iw", "Hebrew", "עברית"], "he"),
        (&["日本語", "Japanese"], "ja"),
        (&["Farsi", "Persian"], "fa"),
    ] {
        spellings.iter().for_each(|spelling| assert_eq!(language(spelling).tag(), tag, "{spelling}"));
    }
    for unknown in ["", "xx", "xyz", "Klingonish", "und", "de-facto", "no-name", "de DE"] {
        assert!(Language::parse(unknown).is_err(), "{unknown}");
    }
}

#[test]
fn languages_know_their_names_and_scripts() {
    assert_eq!((language("de").name(), language("de").native_name()), ("German".to_owned(), "Deutsch".to_owned()));
    assert!(
        ["ar", "he", "fa", "ur"].iter().all(|tag| language(tag).is_right_to_left())
            && !language("de").is_right_to_left()
    );
    assert!(language("de").matches(&language("de-DE")) && !language("pt-PT").matches(&language("pt-BR")));
    assert_eq!((language("nb").likely_script(), language("nb").with_likely_region()), ("Latn".into(), "nb-NO".into()));
    assert!(Language::all().len() > 100);
}

#[test]
fn plural_forms_have_an_example_and_know_if_they_cover_one_number() {
    for (tag, expected) in [
        ("de", "one=1! other=2"),
        ("ru", "one=21 few=2 many=5 other=1.5"),
        ("pl", "one=1! few=2 many=5 other=1.5"),
        ("ar", "zero=0! one=1! two=2! few=3 many=11 other=100"),
        ("fr", "one=1 many=1000000 other=2"),
        ("ja", "other=2"),
    ] {
        let plurals = Plurals::cardinal(&language(tag));
        let forms =
            plurals.forms().iter().map(|f| format!("{}={}{}", f.category, f.example, if f.single { "!" } else { "" }));
        assert_eq!(forms.collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn words_are_counted_in_every_script() {
    for (text, words) in
        [("Don't stop - 24 hours", 4), ("日本語です。", 5), ("USB接続", 3), ("", 0), ("… !", 0), ("สวัสดีครับ", 2)]
    {
        assert_eq!(count_words(text), words, "{text}");
    }
}

#[test]
fn an_accented_name_does_not_change_the_detected_language() {
    let english = "Settings. Open the menu. Save changes. Delete account. Notifications. Cancel. About Zoé and the café. \
        Share a message with your contacts.";
    assert!(Language::detect(english).is_none_or(|language| language.tag() == "en"));
    let french = "Notre boutique ouvre le matin et ferme le soir, du lundi au samedi, sauf pendant les jours fériés.";
    assert_eq!(Language::detect(french), Some(language("fr")));
}

#[test]
fn letters_are_those_of_unicode() {
    for character in '\0'..='\u{FFFF}' {
        let expected = (character.is_alphabetic(), character.is_alphanumeric());
        assert_eq!((is_letter(character), is_letter_or_digit(character)), expected, "{character:?}");
    }
}
