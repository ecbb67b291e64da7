//! A document without keys as a row of paragraphs, so that a new translation can take some over from an older one.
//!
//! Where paragraphs stand by themselves in the text, they and all between them move as they are spelled. Elsewhere,
//! as in a package, only a segment's words move.

use std::collections::HashMap;
use std::ops::Range;

use tolka_text::{Content, Language, Piece, Segment, errors};

use crate::encoding::{decode, encode_text};
use crate::pass::Pass;
use crate::splice::{Splice, with_line_feeds};
use crate::{Error, File, Options, Result, Translation, Translations, extract, find_format, merge};

const SPELLED_OUT: [&str; 5] = ["txt", "md", "mdx", "html", "xml"];
/// Characters for private use, which stand around a segment's number in a trial merge.
const OPEN: char = '\u{F0000}';
const CLOSE: char = '\u{F0001}';

/// A paragraph as a file spells it, with `\n` for line ends.
#[derive(Debug, Clone, Default)]
pub struct Spelling {
    /// All between the paragraph before and this one: marks, tags, code.
    pub frame: String,
    pub text: String,
}

pub struct Paragraph {
    pub spelling: Spelling,
    /// Several if it holds others, as a sentence holds a picture's description.
    pub segments: Vec<Segment>,
    pub line: Option<usize>,
    span: Range<usize>,
}

pub struct Document<'a> {
    /// The last has no text: its frame is the end of the file.
    pub paragraphs: Vec<Paragraph>,
    /// Whether [`Self::respell`] applies. If not, frames are empty and a text only identifies its segment.
    pub is_spelled_out: bool,
    file: File<'a>,
    language: &'a Language,
    options: &'a Options,
    text: String,
}

impl<'a> Document<'a> {
    pub fn read(file: File<'a>, language: &'a Language, options: &'a Options) -> Result<Self> {
        let extraction = extract(file, language, options)?;
        let is_spelled_out = SPELLED_OUT.contains(&extraction.format.name);
        let mut document =
            Self { paragraphs: Vec::new(), is_spelled_out, file, language, options, text: String::new() };
        if is_spelled_out {
            document.text = decode(file.bytes, extraction.format.declares_encoding())?.text.into_owned();
            document.paragraphs = document.locate(extraction.segments)?;
        } else {
            let paragraph = |segment: Option<Segment>| Paragraph {
                spelling: Spelling { frame: String::new(), text: segment.iter().map(|s| s.source.to_wire()).collect() },
                segments: segment.into_iter().collect(),
                line: None,
                span: 0..0,
            };
            document.paragraphs = extraction.segments.into_iter().map(Some).chain([None]).map(paragraph).collect();
        }
        Ok(document)
    }

    /// A trial merge, whose edits show where each segment is.
    fn locate(&self, segments: Vec<Segment>) -> Result<Vec<Paragraph>> {
        let edits =
            self.edits(&segments.iter().enumerate().map(|(number, segment)| marked(number, segment)).collect())?;
        let mut segments: Vec<_> = segments.into_iter().map(Some).collect();
        let mut take = |rest: &str| segments.get_mut(rest.split_once(CLOSE)?.0.parse::<usize>().ok()?)?.take();
        let found = edits
            .into_iter()
            .map(|(span, text)| (span, Vec::from_iter(text.split(OPEN).skip(1).filter_map(&mut take))));
        let found: Vec<_> = found.filter(|(_, segments)| !segments.is_empty()).collect();
        if let Some(lost) = segments.into_iter().flatten().next() {
            return Err(Error::Internal(format!(
                "{}: the text at {} cannot be placed.",
                self.file.name, lost.location
            )));
        }
        let (splice, mut at) = (Splice::new(&self.text, false), 0);
        let paragraph = |(span, segments): (Range<usize>, _)| {
            let frame = with_line_feeds(&self.text[std::mem::replace(&mut at, span.end)..span.start]);
            let spelling = Spelling { frame, text: with_line_feeds(&self.text[span.clone()]) };
            Paragraph { spelling, segments, line: Some(splice.line(span.start)), span }
        };
        Ok(found.into_iter().chain([(self.text.len()..self.text.len(), Vec::new())]).map(paragraph).collect())
    }

    fn edits(&self, translations: &Translations) -> Result<Vec<(Range<usize>, String)>> {
        let mut pass = Pass::new(self.language, self.options, Some(translations))?;
        pass.edits = Some(Vec::new());
        find_format(self.file.name)?.run(self.file, &mut pass)?;
        Ok(pass.edits.unwrap_or_default())
    }

    /// Each paragraph as a translation spells it. One that is not among `translations` has only its frame right.
    pub fn translate(&self, translations: &Translations) -> Result<Vec<Spelling>> {
        if !self.is_spelled_out {
            let text = |segment: &Segment| translations.get(&segment.id).map(|given| given.content.to_wire());
            let spell = |paragraph: &Paragraph| Spelling {
                frame: String::new(),
                text: paragraph.segments.iter().filter_map(text).collect(),
            };
            return Ok(self.paragraphs.iter().map(spell).collect());
        }
        // A frame may depend on its paragraph being translated, as when a heading keeps its anchor.
        let segments = self.paragraphs.iter().flat_map(|paragraph| &paragraph.segments);
        let mut all: Translations = segments.map(|segment| marked(0, segment)).collect();
        all.extend(translations.clone());
        let (mut edits, mut at) = (self.edits(&all)?.into_iter().peekable(), 0);
        let mut copy_to = |end: usize| {
            let mut out = String::new();
            while let Some((span, text)) = edits.next_if(|(span, _)| span.end <= end) {
                out.extend([&self.text[at.min(span.start)..span.start], &text]);
                at = span.end;
            }
            out.push_str(&self.text[std::mem::replace(&mut at, end)..end]);
            with_line_feeds(&out)
        };
        let spell =
            |Paragraph { span, .. }: &Paragraph| Spelling { frame: copy_to(span.start), text: copy_to(span.end) };
        Ok(self.paragraphs.iter().map(spell).collect())
    }

    /// A file of these paragraphs, with this one's encoding and line ends.
    pub fn respell(&self, paragraphs: &[Spelling]) -> Result<Vec<u8>> {
        let is_declared = find_format(self.file.name)?.declares_encoding();
        let text: String = paragraphs.iter().flat_map(|spelling| [&*spelling.frame, &spelling.text]).collect();
        let text = Splice::new(&self.text, false).with_line_ends(&text).into_owned();
        Ok(encode_text(&decode(self.file.bytes, is_declared)?, text, is_declared))
    }

    /// This file with its segments translated.
    pub fn merge(&self, translations: &Translations) -> Result<Vec<u8>> {
        Ok(merge(self.file, &[(self.language, translations)], self.options)?.bytes)
    }
}

fn marked(number: usize, segment: &Segment) -> (String, Translation) {
    let [before, after] = [format!("{OPEN}{number}{CLOSE}"), CLOSE.to_string()].map(Piece::Text);
    let content = [before].into_iter().chain(segment.source.pieces().iter().cloned()).chain([after]).collect();
    (segment.id.clone(), Translation { content, flagged: false })
}

/// The words of `held`, which was read from a translation, as a valid translation of `source`. Their codes are
/// matched by what they stand for, since each numbers them in its own order.
pub fn take_over(source: &Segment, held: &Segment) -> Option<Content> {
    let mut numbers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, code) in source.codes.iter().enumerate().rev() {
        numbers.entry(&code.label).or_default().push(index + 1);
    }
    let numbers: Vec<_> = held.codes.iter().map(|code| numbers.get_mut(&*code.label)?.pop()).collect::<Option<_>>()?;
    Some(held.source.renumbered(|number| numbers[number - 1])).filter(|content| errors(source, content).is_empty())
}
