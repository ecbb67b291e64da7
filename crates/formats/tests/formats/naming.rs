//! Languages in paths.

use std::path::Path;

use tolka_formats::{Basis, output_path};

use crate::support::*;

#[test]
fn the_output_follows_the_ecosystem() {
    for (source, target, expected) in [
        ("examples/guide.md", "de", "examples/guide.de.md"),
        ("guide.en.md", "pt-BR", "guide.pt-BR.md"),
        ("locales/en.json", "de", "locales/de.json"),
        ("locales/en-US/app.json", "de", "locales/de/app.json"),
        ("_locales/en/messages.json", "pt-BR", "_locales/pt_BR/messages.json"),
        ("l10n/app_en.arb", "pt-BR", "l10n/app_pt_BR.arb"),
        ("messages.properties", "de", "messages_de.properties"),
        ("res/values/strings.xml", "pt-BR", "res/values-pt-rBR/strings.xml"),
        ("res/values/strings.xml", "zh-Hant", "res/values-b+zh+Hant/strings.xml"),
        ("App/Base.lproj/Main.strings", "de", "App/de.lproj/Main.strings"),
        ("po/shop.pot", "pl", "po/pl.po"),
        ("po/fr.po", "de", "po/de.po"),
        ("po/de.po", "de", "po/de.de.po"),
        ("locale/en/LC_MESSAGES/shop.po", "de", "locale/de/LC_MESSAGES/shop.po"),
        ("Resources.resx", "de", "Resources.de.resx"),
        ("it/how-to.txt", "de", "it/how-to.de.txt"),
        ("Report.DOCX", "de", "Report.de.DOCX"),
    ] {
        assert_eq!(output_path(Path::new(source), &language("en"), &language(target)), Path::new(expected));
    }
}

#[test]
fn the_source_language_comes_from_the_path_then_from_the_text() {
    let french =
        "Notre boutique ouvre à neuf heures et ferme à dix-huit heures, du lundi au samedi, sauf les jours fériés.";
    for (name, text, expected) in [
        ("notes.da.txt", "Hej", ("da", Basis::Path)),
        ("notes.txt", french, ("fr", Basis::Detected)),
        ("report-hr.txt", "Save", ("en", Basis::Assumed)),
    ] {
        let extraction = extract(name, text, "de");
        assert_eq!((extraction.source_language.tag(), extraction.basis), expected, "{name}");
    }
}
