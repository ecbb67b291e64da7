//! Shapes a translation once, and breaks it into lines as often as fitting needs.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use parley::{
    BaseDirection, BreakReason, FontFamily, FontFamilyName, FontStyle, FontWeight, IndentOptions, InlineBox,
    InlineBoxKind, Language, Layout, LayoutContext, OverflowWrap, StyleProperty, VerticalAlign, WordBreak,
};
use tolka_text::is_unspaced;

use super::Fonts;
use crate::layout::{Block, Content, Paragraph, Span};

/// Stands in the text for glyphs that are kept.
const OBJECT: char = '\u{FFFC}';
/// Keeps a footnote mark with its word.
const WORD_JOINER: char = '\u{2060}';

/// A translation as one string.
#[derive(Default)]
pub(super) struct Wording {
    pub(super) text: String,
    styles: Vec<(Range<usize>, usize)>,
    /// The offset of each object, and what it stands for.
    kept: Vec<(usize, usize)>,
}

impl Wording {
    /// Characters that no font has are replaced, and added to `missing`.
    pub(super) fn new(spans: &[Span], fonts: &mut Fonts, missing: &mut BTreeSet<char>) -> Self {
        let mut wording = Self::default();
        for span in spans {
            let (start, text) = (wording.text.len(), &mut wording.text);
            match &span.content {
                Content::Kept(kept) => {
                    text.extend(text.ends_with(|last| last != ' ' && last != OBJECT).then_some(WORD_JOINER));
                    wording.kept.push((text.len(), *kept));
                    text.push(OBJECT);
                }
                Content::Text(words) => {
                    for character in words.chars().filter(|character| !is_ignored(*character)) {
                        if character.is_whitespace() && !matches!(character, '\u{A0}' | '\u{202F}' | '\u{3000}') {
                            text.extend((!text.is_empty() && !text.ends_with(' ')).then_some(' '));
                            continue;
                        }
                        text.extend((text.ends_with(OBJECT) && !is_unspaced(character)).then_some(WORD_JOINER));
                        let is_set = is_invisible(character) || fonts.has(character);
                        missing.extend((!is_set).then_some(character));
                        text.push(if is_set { character } else { char::REPLACEMENT_CHARACTER });
                    }
                }
            }
            wording.styles.push((start..text.len(), span.style));
        }
        wording
    }

    /// Shares the text out among the blocks of a paragraph as the source was.
    pub(super) fn shares(&self, blocks: &[Block]) -> Vec<Range<usize>> {
        let (total, length) = (blocks.iter().map(|block| block.letters).sum::<usize>(), self.text.chars().count());
        let (mut shares, mut start, mut letters) = (Vec::new(), 0, 0);
        for block in blocks {
            letters += block.letters;
            let ideal =
                self.text.char_indices().nth(length * letters / total).map_or(self.text.len(), |(at, _)| at).max(start);
            let is_break = |character: char| character == ' ' || is_unspaced(character);
            let after = self.text[ideal..].find(is_break).map_or(self.text.len(), |at| ideal + at);
            let before =
                self.text[start..ideal].rfind(is_break).map(|at| start + at).filter(|at| ideal - at < after - ideal);
            let end = before.unwrap_or(after);
            let share = &self.text[start..end];
            shares.push(end - share.trim_start_matches(' ').len()..end);
            start = end;
        }
        shares
    }
}

fn is_ignored(character: char) -> bool {
    (character.is_control() && !character.is_whitespace())
        || matches!(character, '\u{AD}' | '\u{FE0F}' | '\u{FEFF}' | OBJECT)
}

/// Marks that steer joining, breaking and direction.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{61C}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}')
}

/// The text of one block at the block's size. The brush of a glyph is its style.
pub(crate) struct Shaped {
    pub(crate) text: String,
    pub(crate) layout: Layout<usize>,
    kept: Vec<(usize, usize)>,
}

impl Shaped {
    pub(super) fn new(
        wording: &Wording,
        share: Range<usize>,
        paragraph: &Paragraph,
        size: f64,
        fonts: &mut Fonts,
        context: &mut LayoutContext<usize>,
    ) -> Self {
        let text = wording.text[share.clone()].to_owned();
        let mut builder = context.ranged_builder(&mut fonts.context, &text, 1.0, false);
        builder.set_base_direction(if fonts.language.is_right_to_left() {
            BaseDirection::Rtl
        } else {
            BaseDirection::Ltr
        });
        builder.push_default(StyleProperty::Locale(Language::parse(fonts.language.tag()).ok()));
        builder.push_default(StyleProperty::OverflowWrap(OverflowWrap::Anywhere));
        if fonts.language.base() == "ko" {
            builder.push_default(StyleProperty::WordBreak(WordBreak::KeepAll));
        }
        let properties = |index: usize| {
            let style = &paragraph.styles[index];
            let families =
                fonts.families[usize::from(style.look.is_serif)].iter().map(|name| FontFamilyName::named(name));
            [
                StyleProperty::Brush(index),
                StyleProperty::FontFamily(FontFamily::List(Cow::Owned(families.collect()))),
                StyleProperty::FontSize((size * style.size) as f32),
                StyleProperty::FontWeight(if style.look.is_bold { FontWeight::BOLD } else { FontWeight::NORMAL }),
                StyleProperty::FontStyle(if style.look.is_italic { FontStyle::Italic } else { FontStyle::Normal }),
            ]
        };
        properties(0).into_iter().for_each(|property| builder.push_default(property));
        for (range, style) in wording.styles.iter().filter(|(_, style)| *style != 0) {
            let (start, end) = (range.start.max(share.start), range.end.min(share.end));
            if start < end {
                properties(*style)
                    .into_iter()
                    .for_each(|property| builder.push(property, start - share.start..end - share.start));
            }
        }
        let kept: Vec<_> = wording
            .kept
            .iter()
            .filter(|(at, _)| share.contains(at))
            .map(|(at, kept)| (at - share.start, *kept))
            .collect();
        for &(index, kept) in &kept {
            builder.push_inline_box(InlineBox {
                id: kept as u64,
                kind: InlineBoxKind::InFlow,
                index,
                width: paragraph.kept[kept].width as f32,
                height: 0.0,
                baseline: None,
                vertical_align: VerticalAlign::BASELINE,
            });
        }
        Self { layout: builder.build(&text), text, kept }
    }

    /// The kept glyphs that the character at an offset stands for.
    pub(crate) fn kept_at(&self, offset: usize) -> Option<usize> {
        self.kept.binary_search_by_key(&offset, |(at, _)| *at).ok().map(|found| self.kept[found].1)
    }

    /// Gives the number of lines, and whether they fit the width.
    pub(super) fn break_lines(&mut self, width: f64, indent: f64, may_cut_words: bool) -> (usize, bool) {
        self.layout.set_text_indent(indent as f32, IndentOptions::default());
        self.layout.break_all_lines(Some(width as f32));
        let fits = self.layout.lines().enumerate().all(|(index, line)| {
            let length = line.runs().map(|run| run.advance()).sum::<f32>() - line.metrics().hanging_advance;
            let is_cut = line.break_reason() == BreakReason::Emergency;
            (may_cut_words || !is_cut) && f64::from(length) + if index == 0 { indent } else { 0.0 } < width + 0.5
        });
        (self.layout.len().max(1), fits)
    }
}
