//! What office programs need to know about a language: its tag, its direction and its class of script.

use tolka_text::Language;

use crate::pass::Pass;

const EAST_ASIAN_SCRIPTS: [&str; 4] = ["Hans", "Hant", "Jpan", "Kore"];
const COMPLEX_SCRIPTS: [&str; 15] = [
    "Beng", "Deva", "Gujr", "Guru", "Khmr", "Knda", "Laoo", "Mlym", "Mymr", "Orya", "Sinh", "Taml", "Telu", "Thai",
    "Tibt",
];
/// Languages that office programs tell apart by script as well as region.
const TAGGED_WITH_SCRIPT: [&str; 4] = ["az", "bs", "sr", "uz"];
const DETECTION_SAMPLE_SEGMENTS: usize = 60;
const DETECTION_SAMPLE_CHARACTERS: usize = 4000;

/// A document has a language, a font, a size and a weight for each of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptClass {
    Western,
    EastAsian,
    Complex,
}

pub(crate) struct Locale {
    /// With a region, without which no spelling checker is chosen: `de-DE`.
    pub(super) tag: String,
    pub(super) class: ScriptClass,
    pub(super) is_right_to_left: bool,
}

impl Locale {
    pub(crate) fn new(language: &Language) -> Self {
        let (script, is_right_to_left) = (language.likely_script(), language.is_right_to_left());
        let class = if is_right_to_left || COMPLEX_SCRIPTS.contains(&script.as_str()) {
            ScriptClass::Complex
        } else if EAST_ASIAN_SCRIPTS.contains(&script.as_str()) {
            ScriptClass::EastAsian
        } else {
            ScriptClass::Western
        };
        let mut tag = language.with_likely_region();
        if TAGGED_WITH_SCRIPT.contains(&language.base()) {
            tag = tag.replacen('-', &format!("-{script}-"), 1);
        }
        Self { tag, class, is_right_to_left }
    }
}

/// A document's default proofing language is often just its template's, so it counts unless the text disagrees.
pub(super) fn declare_proofing_language(tag: Option<String>, pass: &mut Pass) {
    let Some(declared) = tag.filter(|_| !pass.is_merging()).and_then(|tag| Language::from_tag(&tag)) else { return };
    let segments = pass.segments.iter().step_by(pass.segments.len() / DETECTION_SAMPLE_SEGMENTS + 1);
    let letters = segments.flat_map(|segment| segment.source.texts()).flat_map(|text| text.chars().chain([' ']));
    let sample: String = letters.take(DETECTION_SAMPLE_CHARACTERS).collect();
    if Language::detect(&sample).is_none_or(|detected| detected.base() == declared.base()) {
        pass.declare_source(declared.tag());
    }
}
