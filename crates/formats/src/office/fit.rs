//! Estimates whether translated text still fits its box on a slide. The fonts are not at hand, so widths are averages.

use tolka_text::is_unspaced;

pub(super) const DEFAULT_POINTS: f64 = 18.0;
/// Smaller than this, text is hard to read from the back of a room.
pub(super) const SMALLEST_SCALE: f64 = 0.6;
const SCALE_STEP: f64 = 0.05;
/// In ems. The width allows for the room that is lost at the ends of wrapped lines.
const LETTER_WIDTH: f64 = 0.52;
const LINE_HEIGHT: f64 = 1.2;
const PARAGRAPH_GAP: f64 = 0.25;

/// A paragraph as it is seen before and after translation.
pub(super) struct Growth {
    pub(super) before: String,
    pub(super) after: String,
    pub(super) points: f64,
}

/// The room for text, in points.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) wraps: bool,
}

impl Room {
    /// The largest scale, from `current` down, at which the translation fits, or takes no more room than its source.
    pub(super) fn scale_to_fit(self, paragraphs: &[Growth], current: f64) -> Option<f64> {
        let (width, height) = self.extent(paragraphs, |paragraph| &paragraph.before, current);
        let fits = |scale: &f64| {
            let (new_width, new_height) = self.extent(paragraphs, |paragraph| &paragraph.after, *scale);
            new_width <= width.max(self.width) && new_height <= height.max(self.height)
        };
        let smaller = |scale: &f64| Some(scale - SCALE_STEP).filter(|scale| *scale > SMALLEST_SCALE - 0.001);
        std::iter::successors(Some(current), smaller).find(fits)
    }

    /// The width and the height that one side of the paragraphs takes.
    pub(super) fn extent(self, paragraphs: &[Growth], side: fn(&Growth) -> &String, scale: f64) -> (f64, f64) {
        let (mut widest, mut height) = (0.0, 0.0);
        for (index, paragraph) in paragraphs.iter().enumerate() {
            let points = paragraph.points * scale;
            for line in side(paragraph).split('\n') {
                let width = ems(line.trim_end()) * points;
                let lines = if self.wraps { (width / self.width.max(points)).ceil().max(1.0) } else { 1.0 };
                widest = f64::max(widest, if self.wraps { 0.0 } else { width });
                height += lines * LINE_HEIGHT * points;
            }
            height += if index > 0 { PARAGRAPH_GAP * points } else { 0.0 };
        }
        (widest, height)
    }
}

fn ems(line: &str) -> f64 {
    let is_wide = |letter: char| is_unspaced(letter) || ('\u{AC00}'..='\u{D7A3}').contains(&letter);
    line.chars().map(|letter| if is_wide(letter) { 1.0 } else { LETTER_WIDTH }).sum()
}

/// `location` names the slide and the shape.
pub(super) fn overflow_warning(location: &str) -> String {
    format!("The translation may not fit in {location}. Shorten it, or make room.")
}
