//! What setting a language depends on: its script's name, a few of its letters, and how tall its lines are.

use tolka_text::Language;

use crate::layout::{ASCENT, DESCENT};

/// The ISO 15924 code, the name, and letters that any font for the script has.
const SCRIPTS: [(&str, &str, &str); 35] = [
    ("Latn", "Latin", "a"),
    ("Grek", "Greek", "α"),
    ("Cyrl", "Cyrillic", "я"),
    ("Hans", "Chinese", "这们的"),
    ("Hant", "Chinese", "這們的"),
    ("Jpan", "Japanese", "あア語込"),
    ("Kore", "Korean", "한글"),
    ("Hebr", "Hebrew", "אש"),
    ("Armn", "Armenian", "աբ"),
    ("Geor", "Georgian", "აბ"),
    ("Ethi", "Ethiopic", "ሀለ"),
    ("Cher", "Cherokee", "Ꭰ"),
    ("Cans", "Canadian", "ᐃ"),
    ("Tfng", "Tifinagh", "ⴰ"),
    ("Arab", "Arabic", "بةء،"),
    ("Syrc", "Syriac", "ܐ"),
    ("Thaa", "Thaana", "ހ"),
    ("Nkoo", "NKo", "ߊ"),
    ("Deva", "Devanagari", "कि"),
    ("Beng", "Bengali", "কি"),
    ("Guru", "Gurmukhi", "ਕਿ"),
    ("Gujr", "Gujarati", "કિ"),
    ("Orya", "Oriya", "କି"),
    ("Taml", "Tamil", "கி"),
    ("Telu", "Telugu", "కి"),
    ("Knda", "Kannada", "ಕಿ"),
    ("Mlym", "Malayalam", "കി"),
    ("Sinh", "Sinhala", "කි"),
    ("Thai", "Thai", "กิ"),
    ("Laoo", "Lao", "ກິ"),
    ("Khmr", "Khmer", "កិ"),
    ("Mymr", "Myanmar", "ကိ"),
    ("Tibt", "Tibetan", "ཀི"),
    ("Olck", "Ol Chiki", "ᱚ"),
    ("Mtei", "Meetei", "ꯀ"),
];

#[derive(Clone, Copy)]
pub(super) struct Script {
    code: &'static str,
    pub(super) name: &'static str,
    pub(super) sample: &'static str,
}

/// In ems.
#[derive(Clone, Copy)]
pub(super) struct LineMetrics {
    pub(super) ascent: f64,
    pub(super) descent: f64,
    pub(super) least_pitch: f64,
}

impl Script {
    pub(super) fn of(language: &Language) -> Self {
        let likely = language.likely_script();
        let (code, name, sample) =
            SCRIPTS.into_iter().find(|(code, ..)| *code == likely).unwrap_or(("", "its own", ""));
        Self { code, name, sample }
    }

    pub(super) fn is_built_in(self) -> bool {
        matches!(self.code, "Latn" | "Grek" | "Cyrl")
    }

    fn is_east_asian(self) -> bool {
        matches!(self.code, "Hans" | "Hant" | "Jpan" | "Kore")
    }

    /// Debian's and Ubuntu's name for it.
    pub(super) fn package(self) -> &'static str {
        if self.is_east_asian() { "fonts-noto-cjk" } else { "fonts-noto-core" }
    }

    /// A word in the name of a family that is made for the language.
    pub(super) fn family_hint(self, language: &Language) -> &'static str {
        match (self.code, language.region()) {
            ("Hant", Some("HK" | "MO")) => "HK",
            ("Hant", _) => "TC",
            ("Hans", _) => "SC",
            ("Jpan", _) => "JP",
            ("Kore", _) => "KR",
            _ => self.name,
        }
    }

    pub(super) fn line_metrics(self) -> LineMetrics {
        let (ascent, descent, least_pitch) = match self.code {
            _ if self.is_east_asian() => (0.84, 0.14, 1.2),
            "Latn" | "Grek" | "Cyrl" | "Hebr" | "Armn" | "Geor" | "Ethi" | "Cher" | "Cans" | "Tfng" => {
                (ASCENT, DESCENT, 1.14)
            }
            // Marks stack above and below the letters.
            _ => (0.85, 0.38, 1.35),
        };
        LineMetrics { ascent, descent, least_pitch }
    }
}
