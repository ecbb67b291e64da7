//! Spells a paragraph out: its words and their styles.

use tolka_text::is_unspaced;

use super::direction::in_reading_order;
use super::grouping::Group;
use super::hyphens::{Vocabulary, is_hyphen};
use super::kept::{Kept, KeptKind, kept_length};
use super::letter::{Kind, Letter};
use super::{Band, Paragraph, Sheet};
use crate::geometry::ratio;
use crate::read::{Face, Look, Page, Paint};

const MOST_STYLES: usize = 200;

/// Some of a paragraph's text, or of its translation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    /// 0 is the paragraph's own style.
    pub style: usize,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// Glyphs that are drawn again as they were.
    Kept(usize),
}

#[derive(Clone)]
pub(crate) struct Style {
    pub(crate) face: usize,
    pub(crate) look: Look,
    /// Relative to the size of the paragraph.
    pub(crate) size: f64,
    pub(crate) paint: Paint,
    /// A page, and a group of its links.
    pub(crate) link: Option<(usize, usize)>,
    pub(crate) bands: [Option<Band>; 2],
    has_words: bool,
}

impl Style {
    fn looks_like(&self, other: &Self) -> bool {
        let is_alike = |(one, other): (&Option<Band>, &Option<Band>)| match (one, other) {
            (Some(one), Some(other)) => one.looks_like(other),
            _ => one.is_none() && other.is_none(),
        };
        (self.look.is_bold, self.look.is_italic, self.link) == (other.look.is_bold, other.look.is_italic, other.link)
            && ratio(self.size, other.size) < 1.15
            && self.paint.color.looks_like(&other.paint.color)
            && self.bands.iter().zip(&other.bands).all(is_alike)
    }
}

impl Paragraph {
    /// What sets a style apart, such as "bold" or "link".
    pub fn style_name(&self, style: usize) -> &'static str {
        let (own, other) = (&self.styles[0], &self.styles[style]);
        let differences = [
            (other.link.is_some() && other.link != own.link, "link"),
            (other.look.is_bold && !own.look.is_bold, "bold"),
            (other.look.is_italic && !own.look.is_italic, "italic"),
            (other.bands[0].is_some() && own.bands[0].is_none(), "underline"),
            (other.bands[1].is_some() && own.bands[1].is_none(), "highlight"),
            (!other.paint.color.looks_like(&own.paint.color), "colour"),
            (ratio(other.size, own.size) >= 1.15, "size"),
        ];
        differences.into_iter().find(|(differs, _)| *differs).map_or("plain", |(_, name)| name)
    }

    /// What [`Content::Kept`] stands for, and its text as far as the file tells.
    pub fn kept(&self, index: usize) -> (KeptKind, &str) {
        (self.kept[index].kind, &self.kept[index].text)
    }

    fn push_text(&mut self, style: usize, text: &str) {
        match self.spans.last_mut() {
            Some(Span { style: last, content: Content::Text(so_far) }) if *last == style => so_far.push_str(text),
            _ if text.is_empty() => {}
            _ => self.spans.push(Span { style, content: Content::Text(text.to_owned()) }),
        }
    }

    fn last_word(&self) -> &str {
        match self.spans.last().map(|span| &span.content) {
            Some(Content::Text(text)) => text.rsplit(' ').next().unwrap_or_default(),
            Some(Content::Kept(kept)) => &self.kept[*kept].text,
            None => "",
        }
    }

    /// Mends the word that a line's end has cut, or else says that a space belongs here.
    fn ends_word(&mut self, next: &[(&Letter, bool)], vocabulary: &Vocabulary) -> bool {
        let length = next.iter().skip(1).take_while(|(_, is_spaced)| !is_spaced).count() + 1;
        let (head, tail): (_, String) =
            (self.last_word(), next[..length].iter().map(|(letter, _)| &*letter.text).collect());
        let is_address = head.contains("://") || head.contains("www.");
        let is_wide = |character: char| {
            is_unspaced(character) || matches!(character, '\u{3000}'..='\u{303F}' | '\u{FF00}'..='\u{FF65}')
        };
        match head.strip_suffix(is_hyphen).filter(|stem| !stem.is_empty()) {
            Some(stem) => {
                let is_broken = head.ends_with('\u{AD}') || (!is_address && vocabulary.is_one_word(stem, &tail));
                if let Some(Content::Text(text)) =
                    self.spans.last_mut().map(|span| &mut span.content).filter(|_| is_broken)
                {
                    text.pop();
                }
                false
            }
            None if is_address => {
                !(head.ends_with(['/', '.', '_', '=']) && tail.trim_end_matches('.').contains(['/', '.', '_', '=']))
            }
            None => {
                !(head.is_empty()
                    || head.ends_with(is_wide)
                    || tail.starts_with(is_wide)
                    || (head.len() > 3 && head.ends_with(['/', '—'])))
            }
        }
    }

    fn style_index(&mut self, own: Style, faces: &[Face]) -> usize {
        match self.styles.iter().position(|style| style.looks_like(&own)) {
            Some(known) => {
                // Code or a symbol may have brought the style in, and its font says nothing about the words.
                let style = &mut self.styles[known];
                if own.has_words
                    && (!style.has_words || faces[own.face].letters.len() > faces[style.face].letters.len())
                {
                    *style = own;
                }
                known
            }
            None if self.styles.len() >= MOST_STYLES => 0,
            None => {
                self.styles.push(own);
                self.styles.len() - 1
            }
        }
    }

    /// Puts the style of the plain text first, and gives it the spaces that lie between two styles.
    fn rank_styles(&mut self) {
        let mut weights = vec![0; self.styles.len()];
        for span in &self.spans {
            let Style { look, link, .. } = self.styles[span.style];
            let weight = if look.is_bold || look.is_italic || link.is_some() { 1 } else { 4 };
            if let Content::Text(text) = &span.content {
                weights[span.style] += weight * text.matches(char::is_alphabetic).count();
            }
        }
        let main = (0..weights.len()).rev().max_by_key(|style| weights[*style]).unwrap_or(0);
        self.styles.swap(0, main);
        let spans = std::mem::take(&mut self.spans);
        for (at, span) in spans.iter().enumerate() {
            let is_alone = |other: usize| spans.get(other).is_none_or(|other| other.style != span.style);
            let (is_first, is_last) = (is_alone(at.wrapping_sub(1)), is_alone(at + 1));
            let ranked = [(main, 0), (0, main)]
                .into_iter()
                .find(|(old, _)| *old == span.style)
                .map_or(span.style, |(_, new)| new);
            // The font of code or of a comma is nothing that a translation need carry over.
            let is_worded = matches!(&span.content, Content::Text(text) if text.contains(char::is_alphanumeric));
            let Style { link, bands, .. } = &self.styles[ranked];
            let is_needed = is_worded || !(is_first && is_last) || link.is_some() || bands.iter().any(Option::is_some);
            let style = if is_needed { ranked } else { 0 };
            match &span.content {
                Content::Text(text) => {
                    let words = if is_last { text.trim_end_matches(' ') } else { text };
                    self.push_text(style, words);
                    self.push_text(0, &text[words.len()..]);
                }
                kept => self.spans.push(Span { style, content: kept.clone() }),
            }
        }
    }
}

pub(super) fn paragraph(
    parts: &[Group],
    sheets: &[Sheet],
    pages: &[Page],
    faces: &[Face],
    vocabulary: &Vocabulary,
) -> Paragraph {
    let page = sheets[parts[0].sheet].page + 1;
    let mut paragraph = Paragraph { page, spans: Vec::new(), styles: Vec::new(), kept: Vec::new(), blocks: Vec::new() };
    let lines = parts.iter().flat_map(|part| part.lines(sheets).map(|line| (&sheets[part.sheet], line)));
    for (index, (sheet, line)) in lines.enumerate() {
        let page = &pages[sheet.page];
        let mut letters =
            in_reading_order(if index == 0 { line.split_marker().1 } else { &line.letters }, line.is_right_to_left);
        letters[0].1 = paragraph.ends_word(&letters, vocabulary);
        let (mut at, mut size) = (0, line.size);
        while let Some(&(letter, is_spaced)) = letters.get(at) {
            if at == 0 || is_spaced {
                // Small capitals are smaller letters within a word, so the word's first letter counts.
                size = if letter.is_alphabetic() || (letter.kind == Kind::Text && letter.size > line.size) {
                    letter.size
                } else {
                    line.size
                };
            }
            let show = &page.shows[page.glyphs[letter.glyph].show as usize];
            let band = |band: Option<u16>| band.map(|band| line.bands[usize::from(band)].clone());
            let is_small_capital = size < line.size && letter.first().is_uppercase();
            let own = Style {
                face: show.face,
                look: Look { is_italic: letter.look.is_italic && !faces[show.face].is_math, ..letter.look },
                size: if is_small_capital || ratio(size, line.size) < 1.15 { 1.0 } else { (size / line.size).min(1.3) },
                paint: show.paint.clone(),
                link: letter.link.map(|link| (sheet.page, link as usize)),
                bands: letter.bands.map(band),
                has_words: letter.is_alphabetic(),
            };
            let style = paragraph.style_index(own, faces);
            if let Some(before) = paragraph.spans.last().filter(|_| is_spaced) {
                paragraph.push_text(before.style, " ");
            }
            let length = if letter.kind == Kind::Text { 0 } else { kept_length(&letters[at..], line.size) };
            if length == 0 {
                paragraph.push_text(
                    style,
                    letter.text.strip_prefix('\u{AD}').filter(|_| at + 1 < letters.len()).unwrap_or(&letter.text),
                );
            } else {
                let kept: Vec<_> = letters[at..at + length].iter().map(|(letter, _)| *letter).collect();
                paragraph.spans.push(Span { style, content: Content::Kept(paragraph.kept.len()) });
                paragraph.kept.push(Kept::new(&kept, line, sheet, page));
            }
            at += length.max(1);
        }
    }
    paragraph.rank_styles();
    paragraph
}
