//! Subtitles. Each format reads its file into cues, and all share what follows: cues are divided into passages,
//! passages that continue each other are translated as one, and the translation is shared out between them again.

mod ass;
mod cue;
mod passage;
mod sentence;
mod share;
mod subrip;
mod tags;
pub(crate) mod ttml;
mod vtt;
mod wording;

use crate::Format;
use crate::registry::Walk;
use crate::xml_resources::walk_root;

pub(crate) const FORMATS: &[Format] = &[
    Format { name: "srt", title: "SubRip subtitles", extensions: &["srt"], walk: Walk::Text(subrip::walk_srt) },
    Format { name: "vtt", title: "WebVTT subtitles", extensions: &["vtt"], walk: Walk::Text(vtt::walk) },
    Format { name: "sbv", title: "SubViewer subtitles", extensions: &["sbv"], walk: Walk::Text(subrip::walk_sbv) },
    Format {
        name: "ass",
        title: "SubStation Alpha subtitles",
        extensions: &["ass", "ssa"],
        walk: Walk::Text(ass::walk),
    },
    Format {
        name: "ttml",
        title: "Timed Text subtitles",
        extensions: &["ttml", "dfxp"],
        walk: Walk::DeclaredText(|splice, pass| walk_root("tt", ttml::walk, splice, pass)),
    },
];
