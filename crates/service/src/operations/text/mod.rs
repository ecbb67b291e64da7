//! Instant text, and the style guides that say how any text should read.

mod instant;
mod style_guides;

pub use instant::{TextTranslation, TranslateText, TranslatedTexts};
pub use style_guides::{DeleteStyleGuide, ListStyleGuides, SetStyleGuide, StyleGuide};

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 4] = [
    Descriptor::of::<TranslateText>(),
    Descriptor::of::<ListStyleGuides>(),
    Descriptor::of::<SetStyleGuide>(),
    Descriptor::of::<DeleteStyleGuide>(),
];
