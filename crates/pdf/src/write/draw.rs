//! Draws a translation that has been set: its glyphs, what it kept of the source, and its underlines.

use kurbo::{Affine, Point, Rect};
use parley::{Cluster, Glyph};

use super::embed::{Code, Subset, utf16};
use super::operators::{Operators, push_code, push_number};
use crate::layout::{ASCENT, Alignment, DESCENT, Kept, Style};
use crate::read::{Face, Paint};
use crate::set::{Piece, is_invisible};

/// In ems. A line whose spaces would have to grow by more is left ragged.
const WIDEST_JUSTIFICATION: f64 = 1.1;
const FAKE_BOLD_STROKE: f64 = 0.03;

pub(super) struct Painter<'a, 'f> {
    pub(super) operators: Operators<'f>,
    pub(super) subsets: &'a mut Vec<Subset>,
    pub(super) faces: &'a [Face],
    pub(super) is_right_to_left: bool,
    /// Each link's page and group, with a place that its words have come to, in the page's space.
    pub(super) links: Vec<((usize, usize), Rect)>,
    /// From the frame of the sheet being drawn to the page.
    pub(super) to_page: Affine,
}

/// A cluster of glyphs at its place in a line.
struct Placed<'a> {
    cluster: Cluster<'a, usize>,
    /// With that of the clusters that share its glyphs.
    text: &'a str,
    style: usize,
    kept: Option<&'a Kept>,
    x: f64,
    width: f64,
}

impl Painter<'_, '_> {
    /// Gives the area of each line.
    pub(super) fn piece(&mut self, piece: &Piece) -> Vec<Rect> {
        let Piece { block, room, fit, .. } = piece;
        let (size, mut lines) = (block.size * fit.scale, lines(piece));
        let width = |line: &[Placed]| line.iter().map(|placed| placed.width).sum::<f64>();
        let indent = |index: usize| if index == 0 { block.indents.0 } else { block.indents.1 };
        let needed = lines.iter().enumerate().map(|(index, line)| indent(index) + width(line)).fold(0.0, f64::max);
        let (left, right) = match room.alignment {
            Alignment::Centre if block.marker.is_some() => {
                (room.rect.center().x - needed / 2.0, room.rect.center().x + needed / 2.0)
            }
            Alignment::Centre => (room.rect.x0, room.rect.x1),
            Alignment::Right => (room.sides.0.min(room.sides.1 - needed), room.sides.1),
            _ => (room.sides.0, room.sides.1.max(room.sides.0 + needed)),
        };
        // How much of a line's spare width comes before its start.
        let before = match room.alignment {
            Alignment::Centre if block.marker.is_none() => 0.5,
            Alignment::Right if !block.is_right_to_left && !self.is_right_to_left => 1.0,
            _ => 0.0,
        };
        let is_right_to_left = self.is_right_to_left;
        let left_edge =
            |from_start: f64, width: f64| if is_right_to_left { right - from_start - width } else { left + from_start };
        if let Some(marker) = &block.marker {
            let start = marker.x0 - block.rect.x0;
            let turned = (is_right_to_left && !block.is_right_to_left).then(|| marker.with_leading_stop()).flatten();
            let marker = turned.as_ref().unwrap_or(marker);
            self.kept(
                marker,
                Point::new(left_edge(start, marker.width * fit.scale), fit.baseline),
                fit.scale,
                fit.scale,
            );
        }
        let (count, mut areas) = (lines.len(), Vec::new());
        for (index, line) in lines.iter_mut().enumerate() {
            let spare = right - left - indent(index) - width(line);
            let extra = spare / line.iter().filter(|placed| placed.text == " ").count() as f64;
            if room.alignment == Alignment::Justified
                && index + 1 < count
                && (0.0..WIDEST_JUSTIFICATION * size).contains(&extra)
            {
                line.iter_mut().filter(|placed| placed.text == " ").for_each(|space| space.width += extra);
            }
            let (x0, y) =
                (left_edge(indent(index) + before * spare, width(line)), fit.baseline + index as f64 * fit.pitch);
            let x1 = line.iter_mut().fold(x0, |x, placed| {
                placed.x = x;
                x + placed.width
            });
            line.chunk_by(|one, next| one.style == next.style).for_each(|span| self.span(span, piece, y));
            areas.push(Rect::new(x0, y - ASCENT * size, x1, y + DESCENT * size));
        }
        areas
    }

    fn span(&mut self, span: &[Placed], piece: &Piece, y: f64) {
        let (style, fit, last) = (&piece.paragraph.styles[span[0].style], piece.fit, &span[span.len() - 1]);
        let size = piece.block.size * fit.scale * style.size;
        let stripe =
            |(top, bottom): (f64, f64)| Rect::new(span[0].x, y + top * size, last.x + last.width, y + bottom * size);
        style.bands.iter().rev().flatten().for_each(|band| self.fill(stripe(band.reach), &band.paint));
        self.links.extend(style.link.map(|link| (link, self.to_page.transform_rect_bbox(stripe((-0.9, 0.25))))));
        let is_one_run = |one: &Placed, next: &Placed| {
            one.kept.is_none() && next.kept.is_none() && one.cluster.run().index() == next.cluster.run().index()
        };
        for run in span.chunk_by(is_one_run) {
            match run[0].kept {
                Some(kept) => self.kept(kept, Point::new(run[0].x, y), fit.stretch, fit.scale),
                None => self.run(run, style, y, fit.stretch, fit.scale),
            }
        }
    }

    fn fill(&mut self, rect: Rect, paint: &Paint) {
        self.operators.painted(paint, |operators| {
            operators.push(&self.to_page.as_coeffs(), "cm");
            operators.push(&[rect.x0, rect.y0, rect.width(), rect.height().max(0.3)], "re f");
        });
    }

    fn kept(&mut self, kept: &Kept, start: Point, stretch: f64, scale: f64) {
        let placement = Affine::translate(start.to_vec2()) * Affine::scale_non_uniform(stretch, scale);
        for glyph in &kept.glyphs {
            let matrix = self.to_page * placement * glyph.matrix;
            let size = matrix.determinant().abs().sqrt().max(0.01);
            self.operators.painted(&glyph.paint, |operators| {
                operators.begin_text(self.faces[glyph.face].id, size, matrix.pre_scale(size.recip()));
                operators.content.push('<');
                push_code(&mut operators.content, glyph.code.value, glyph.code.len);
                operators.push(&[], "> Tj ET");
            });
        }
        kept.rules.iter().for_each(|(rect, paint)| self.fill(placement.transform_rect_bbox(*rect), paint));
    }

    fn run(&mut self, clusters: &[Placed], style: &Style, y: f64, stretch: f64, scale: f64) {
        let run = clusters[0].cluster.run();
        let known = self.subsets.iter().position(|subset| subset.serves(&run)).unwrap_or_else(|| {
            self.subsets.push(Subset::new(self.operators.file.new_object_id(), &run));
            self.subsets.len() - 1
        });
        let (subset, em) = (&mut self.subsets[known], f64::from(run.font_size()));
        let matrix =
            self.to_page * Affine::translate((clusters[0].x, y)) * Affine::scale_non_uniform(stretch / scale, -1.0);
        self.operators.painted(&style.paint, |operators| {
            operators.begin_text(subset.id, em * scale, matrix);
            if run.synthesis().embolden() {
                operators.push(&[FAKE_BOLD_STROKE * em * scale], "w 2 Tr");
            }
            let mut shown = Shown { content: &mut operators.content, pen: 0.0, rise: 0.0, is_open: false };
            for placed in clusters.iter().filter(|placed| !placed.text.is_empty()) {
                let (glyphs, is_spelled_out) = coded(placed, subset);
                if is_spelled_out {
                    shown.interrupt(&format!("/Span <</ActualText <FEFF{}>>> BDC\n", utf16(placed.text)));
                }
                let mut x = (placed.x - clusters[0].x) / stretch;
                for (glyph, code) in glyphs {
                    shown.glyph(code.value, (x + f64::from(glyph.x)) / em, -f64::from(glyph.y) * scale, code.width);
                    x += f64::from(glyph.advance);
                }
                if is_spelled_out {
                    shown.interrupt("EMC\n");
                }
            }
            shown.interrupt("ET\n");
        });
    }
}

/// The glyphs of a cluster with their codes, and whether its text must be given besides, since the codes do not tell it.
fn coded(placed: &Placed, subset: &mut Subset) -> (Vec<(Glyph, Code)>, bool) {
    let mut glyphs: Vec<_> = placed.cluster.glyphs().collect();
    let letters = placed.text.chars().count();
    let is_divided = placed.cluster.is_rtl() && letters > 1 && letters >= glyphs.len();
    let coded: Vec<_> = match is_divided.then(|| subset.blank()).flatten() {
        // Readers turn right-to-left text around letter by letter, so each letter of a ligature needs a glyph.
        Some(id) => {
            glyphs.splice(..0, vec![Glyph { id, x: 0.0, y: 0.0, advance: 0.0 }; letters - glyphs.len()]);
            let letters = placed.text.chars().rev();
            glyphs
                .into_iter()
                .zip(letters)
                .map(|(glyph, letter)| (glyph, subset.code(glyph.id, letter.encode_utf8(&mut [0; 4]))))
                .collect()
        }
        // The widest glyph stands for the text.
        None => {
            let main = (0..glyphs.len()).max_by(|one, other| glyphs[*one].advance.total_cmp(&glyphs[*other].advance));
            let text = |at| if Some(at) == main { placed.text } else { "" };
            glyphs.into_iter().enumerate().map(|(at, glyph)| (glyph, subset.code(glyph.id, text(at)))).collect()
        }
    };
    let is_spelled_out = (coded.len() > 1 && !is_divided) || coded.iter().any(|(_, code)| !code.is_faithful);
    (coded, is_spelled_out)
}

/// Glyphs on their way into `TJ` operators.
struct Shown<'a> {
    content: &'a mut String,
    /// In ems from the start.
    pen: f64,
    rise: f64,
    is_open: bool,
}

impl Shown<'_> {
    fn interrupt(&mut self, operator: &str) {
        self.content.extend([if std::mem::take(&mut self.is_open) { ">] TJ\n" } else { "" }, operator]);
    }

    fn glyph(&mut self, code: u16, x: f64, rise: f64, width: f64) {
        if rise != self.rise {
            self.interrupt("");
            push_number(self.content, rise);
            self.content.push_str("Ts\n");
            self.rise = rise;
        }
        let (kerning, was_open) = ((1000.0 * (self.pen - x)).round(), std::mem::replace(&mut self.is_open, true));
        if kerning != 0.0 {
            self.content.push(if was_open { '>' } else { '[' });
            push_number(self.content, kerning);
            self.content.push('<');
        } else if !was_open {
            self.content.push_str("[<");
        }
        push_code(self.content, code.into(), 2);
        self.pen += width - kerning / 1000.0;
    }
}

/// The clusters of each line from left to right, without the spaces at its ends.
fn lines<'a>(piece: &'a Piece) -> Vec<Vec<Placed<'a>>> {
    let shaped = &piece.shaped;
    let place = |cluster: Cluster<'a, usize>| {
        let mut range = cluster.text_range();
        if cluster.is_ligature_start() {
            let rest = std::iter::successors(cluster.next_logical(), Cluster::next_logical)
                .take_while(Cluster::is_ligature_continuation);
            range.end = rest.last().map_or(range.end, |last| last.text_range().end);
        }
        let kept = shaped.kept_at(range.start).map(|kept| &piece.paragraph.kept[kept]);
        let text = Some(&shaped.text[range])
            .filter(|text| !cluster.is_ligature_continuation() && !text.chars().all(is_invisible));
        let width = match text {
            _ if cluster.is_ligature_continuation() => 0.0,
            Some(_) if cluster.is_ligature_start() => cluster.glyphs().map(|glyph| glyph.advance).sum(),
            _ => cluster.advance(),
        };
        Placed {
            cluster,
            text: text.unwrap_or_default(),
            style: cluster.style().brush,
            kept,
            x: 0.0,
            width: f64::from(width) * piece.fit.stretch,
        }
    };
    let line = |line: parley::Line<'a, usize>| {
        let mut placed: Vec<_> = line.runs().flat_map(|run| run.visual_clusters()).map(place).collect();
        placed.truncate(placed.iter().rposition(|placed| placed.text != " ").map_or(0, |last| last + 1));
        placed.drain(..placed.iter().take_while(|placed| placed.text == " ").count());
        placed
    };
    shaped.layout.lines().map(line).collect()
}
