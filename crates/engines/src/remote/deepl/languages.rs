//! DeepL's codes for languages. The list is here so that a plan needs no request.

use tolka_text::Language;

const LANGUAGES: &str = "ace af an ar as ay az ba be bg bho bn br bs ca ceb ckb cs cy da de el en eo es et eu fa fi fr \
ga gl gn gom gu ha he hi hr ht hu hy id ig is it ja jv ka kk kmr ko ky la lb lmo ln lt lv mai mg mi mk ml mn mr ms mt \
my nb ne nl oc om pa pag pam pl prs ps pt qu ro ru sa scn sk sl sq sr st su sv sw ta te tg th tk tl tn tr ts tt uk ur \
uz vi wo xh yi yue zh zu";

/// A source has no variants.
pub(super) fn source(language: &Language) -> Option<String> {
    let code = match (language.base(), language.region()) {
        ("no", _) => "nb",
        ("fil", _) => "tl",
        ("ku", _) => "kmr",
        ("kok", _) => "gom",
        ("fa", Some("AF")) => "prs",
        (base, _) => base,
    };
    LANGUAGES.split(' ').any(|known| known == code).then(|| code.to_uppercase())
}

pub(super) fn target(language: &Language) -> Option<String> {
    let variant = match (language.base(), language.region()) {
        ("zh", _) if language.likely_script() == "Hant" => "ZH-HANT",
        ("zh", _) => "ZH-HANS",
        ("en", None | Some("US" | "PH")) => "EN-US",
        ("en", _) => "EN-GB",
        ("pt", None | Some("BR")) => "PT-BR",
        ("pt", _) => "PT-PT",
        ("es", Some(region)) if !["ES", "GQ"].contains(&region) => "ES-419",
        ("fr", Some("CA")) => "FR-CA",
        ("de", Some("CH" | "LI")) => "DE-CH",
        // DeepL writes any other language in its usual script only.
        (base, _) => {
            let is_usual = Language::from_tag(base)?.likely_script() == language.likely_script();
            return source(language).filter(|_| is_usual);
        }
    };
    Some(variant.to_owned())
}
