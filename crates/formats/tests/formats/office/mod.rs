//! Documents and presentations: which segments a paragraph gives, and what is written back.

mod docx;
mod odf;
mod pptx;

use tolka_formats::{Error, File, Options, Translation, Translations, merge};
use tolka_text::{Content, Segment};

use crate::support::*;

/// A package whose parts a test can change.
struct Sample {
    name: &'static str,
    parts: Vec<(String, Vec<u8>)>,
}

/// A translated package.
struct Output {
    sample: Sample,
    warnings: Vec<String>,
}

impl Sample {
    fn new(name: &'static str) -> Self {
        Self { name, parts: unpack(&fixture(name)) }
    }

    fn bytes(&self, name: &str) -> &[u8] {
        &self.parts.iter().find(|(part, _)| part == name).unwrap_or_else(|| panic!("no part {name}")).1
    }

    fn part(&self, name: &str) -> &str {
        str::from_utf8(self.bytes(name)).unwrap()
    }

    fn with(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.parts.retain(|(part, _)| part != name);
        self.parts.push((name.to_owned(), bytes.into()));
        self
    }

    fn replacing(self, name: &str, old: &str, new: &str) -> Self {
        assert!(self.part(name).contains(old), "{name} has no {old}");
        let edited = self.part(name).replace(old, new);
        self.with(name, edited)
    }

    /// Gives the first element with this name other content.
    fn filling(self, name: &str, element: &str, content: &str) -> Self {
        let (before, rest) = self.part(name).split_once(&format!("<{element}>")).unwrap();
        let (_, after) = rest.split_once(&format!("</{element}>")).unwrap();
        let edited = format!("{before}<{element}>{content}</{element}>{after}");
        self.with(name, edited)
    }

    fn segments(&self) -> Vec<Segment> {
        extract(self.name, pack(&self.parts), "de").segments
    }

    /// The sources, on the wire, of the segments that the plan counts under `part`.
    fn sources(&self, part: &str) -> Vec<String> {
        let segments = self.segments().into_iter().filter(|segment| segment.context.part.as_deref() == Some(part));
        segments.map(|segment| segment.source.to_wire()).collect()
    }

    fn skipped(&self, what: &str) -> usize {
        let skipped = extract(self.name, pack(&self.parts), "de").report.skipped;
        skipped.iter().find(|skipped| skipped.what == what).map_or(0, |skipped| skipped.count)
    }

    fn refusal(&self, name: &str) -> String {
        match try_extract(name, pack(&self.parts), "de", &Options::default()).map(|extraction| extraction.segments) {
            Err(error @ Error::InvalidFile { .. }) => error.to_string(),
            other => panic!("{name} gave {other:?}"),
        }
    }

    /// Each pair of wire texts must be used; other segments keep their source.
    fn translate(&self, target: &str, pairs: &[(&str, &str)]) -> Output {
        let (segments, mut translations) = (self.segments(), Translations::default());
        for (source, translation) in pairs {
            let found: Vec<_> = segments.iter().filter(|segment| segment.source.to_wire() == *source).collect();
            assert!(!found.is_empty(), "no {source:?} in {:#?}", sources(self.name, pack(&self.parts), "de"));
            let translation = Translation { content: Content::from_wire(translation), flagged: false };
            translations.extend(found.iter().map(|segment| (segment.id.clone(), translation.clone())));
        }
        let file = File { name: self.name, bytes: &pack(&self.parts) };
        let merged = merge(file, &[(&language(target), &translations)], &Options::default()).unwrap();
        assert!(merged.kept.iter().all(|kept| kept.issues.is_empty()), "{:?}", merged.kept);
        Output { sample: Self { name: self.name, parts: unpack(&merged.bytes) }, warnings: merged.warnings }
    }
}

impl Output {
    /// The part holds each of these, in this order.
    #[track_caller]
    fn has(&self, part: &str, pieces: &[&str]) -> &Self {
        let mut rest = self.sample.part(part);
        for piece in pieces {
            let Some((_, after)) = rest.split_once(piece) else { panic!("no {piece} in\n{rest}") };
            rest = after;
        }
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str, piece: &str) -> &Self {
        assert!(!self.sample.part(part).contains(piece), "{piece} in\n{}", self.sample.part(part));
        self
    }
}
