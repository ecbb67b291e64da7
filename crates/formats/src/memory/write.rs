//! Writes TMX 1.4b one unit at a time.

use tolka_text::{CodeKind, Content, Piece, Segment};

use super::{CONTEXT, KEY, NOTE, PLURAL};
use crate::xml::escape_attribute;

pub const TMX_END: &str = "</body>\n</tmx>\n";

/// Each unit names its own source language.
pub fn tmx_start() -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<tmx version=\"1.4\">\n\
         <header creationtool=\"Tolka\" creationtoolversion=\"{}\" segtype=\"paragraph\" o-tmf=\"Tolka\" \
         adminlang=\"en\" srclang=\"*all*\" datatype=\"unknown\"/>\n<body>\n",
        env!("CARGO_PKG_VERSION"),
    )
}

pub struct TmxUnit<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub segment: &'a Segment,
    pub target: &'a Content,
    pub origin: &'a str,
    /// As in `20260531T140000Z`.
    pub changed: &'a str,
}

impl TmxUnit<'_> {
    pub fn write(&self, out: &mut String) {
        let [from, to, changed] = [self.from, self.to, self.changed].map(escape_attribute);
        out.extend(["<tu srclang=\"", &from, "\" changedate=\"", &changed, "\">\n"]);
        let Segment { context, plural, source, .. } = self.segment;
        let properties = [
            ("x-tolka-origin", Some(self.origin)),
            (KEY, context.key.as_deref()),
            (NOTE, context.note.as_deref()),
            (CONTEXT, context.disambiguation.as_deref()),
            (PLURAL, plural.as_ref().map(|form| form.category.name())),
        ];
        for (name, value) in properties.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            out.extend(["<prop type=\"", name, "\">", &escape(value), "</prop>\n"]);
        }
        for (language, content) in [(from, source), (to, self.target)] {
            out.extend(["<tuv xml:lang=\"", &language, "\"><seg>"]);
            out.extend(content.pieces().iter().map(|piece| self.markup(piece)));
            out.push_str("</seg></tuv>\n");
        }
        out.push_str("</tu>\n");
    }

    fn markup(&self, piece: &Piece) -> String {
        let label = |number| self.segment.code(number).map(|code| escape(&code.label)).unwrap_or_default();
        match *piece {
            Piece::Text(ref text) => escape(text),
            Piece::Open(number) => format!("<bpt i=\"{number}\" x=\"{number}\">{}</bpt>", label(number)),
            Piece::Close(number) => format!("<ept i=\"{number}\"/>"),
            Piece::Code(number) => {
                let kind = match self.segment.code(number).map(|code| code.kind) {
                    Some(CodeKind::Break) => " type=\"lb\"",
                    Some(CodeKind::Anchor) => " type=\"x-anchor\"",
                    _ => "",
                };
                format!("<ph x=\"{number}\"{kind}>{}</ph>", label(number))
            }
        }
    }
}

fn escape(text: &str) -> String {
    quick_xml::escape::partial_escape(text.replace(crate::xml::is_forbidden, " ")).into_owned()
}
