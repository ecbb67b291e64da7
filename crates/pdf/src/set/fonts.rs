//! The fonts that translations are set in: Noto from the binary, and for other scripts whatever the machine has.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use parley::FontContext;
use parley::fontique::{Blob, FontInfoOverride};
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, MetadataProvider};
use tolka_text::Language;

use super::script::Script;
use crate::read::{Face, Look};
use crate::{Error, Result};

/// Sans, then serif; regular, bold, italic and both.
static BUILT_IN: [&[u8]; 8] = [
    include_bytes!("../../fonts/NotoSans-Regular.ttf"),
    include_bytes!("../../fonts/NotoSans-Bold.ttf"),
    include_bytes!("../../fonts/NotoSans-Italic.ttf"),
    include_bytes!("../../fonts/NotoSans-BoldItalic.ttf"),
    include_bytes!("../../fonts/NotoSerif-Regular.ttf"),
    include_bytes!("../../fonts/NotoSerif-Bold.ttf"),
    include_bytes!("../../fonts/NotoSerif-Italic.ttf"),
    include_bytes!("../../fonts/NotoSerif-BoldItalic.ttf"),
];
/// Names that no installed font has.
const BUILT_IN_FAMILIES: [&str; 2] = ["Built-in sans", "Built-in serif"];

const SYSTEM_FOLDERS: [&str; 5] =
    ["/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts", "C:\\Windows\\Fonts"];
const HOME_FOLDERS: [&str; 4] =
    [".local/share/fonts", ".fonts", "Library/Fonts", "AppData/Local/Microsoft/Windows/Fonts"];
/// Families that cover a script, but are not meant for running text.
const SPECIAL_PURPOSE: [&str; 7] = ["UI", "Mono", "Math", "Display", "Kufi", "Rashi", "Last"];
/// The bits of `fsType` that say on what terms a font may be embedded, and their value if it may not.
const EMBEDDING_TERMS: u16 = 0xF;
const NO_EMBEDDING: u16 = 2;

pub struct Fonts {
    pub(super) context: FontContext,
    pub(super) language: Language,
    pub(super) script: Script,
    /// For sans and for serif text, in the order in which they are tried.
    pub(super) families: [Vec<String>; 2],
    /// The folders that have not been looked at yet, since most languages need none.
    folders: Vec<PathBuf>,
    /// The installed families, each with the rank of its folder.
    installed: Vec<(usize, String)>,
    covered: HashSet<char>,
    missing: HashSet<char>,
}

impl Fonts {
    /// Fails if no font has the script of the language. Fonts in earlier folders are preferred.
    pub fn new(language: &Language, folders: Vec<PathBuf>) -> Result<Self> {
        let mut context = FontContext::new();
        for (at, data) in BUILT_IN.into_iter().enumerate() {
            let name = FontInfoOverride { family_name: Some(BUILT_IN_FAMILIES[at / 4]), ..FontInfoOverride::default() };
            context.collection.register_fonts(Blob::new(Arc::new(data)), Some(name));
        }
        let (script, families) = (Script::of(language), BUILT_IN_FAMILIES.map(|family| vec![family.to_owned()]));
        let (installed, covered, missing) = Default::default();
        let mut fonts =
            Self { context, language: language.clone(), script, families, folders, installed, covered, missing };
        let mut sample: Vec<_> = script.sample.chars().collect();
        if !script.is_built_in() {
            sample.extend(language.native_name().chars().filter(|letter| letter.is_alphabetic() && !letter.is_ascii()));
        }
        if !fonts.cover(&sample) {
            return Err(Error::MissingFont {
                language: language.name(),
                script: script.name,
                package: script.package(),
            });
        }
        Ok(fonts)
    }

    /// Where this machine and its user keep their fonts.
    pub fn system_folders() -> Vec<PathBuf> {
        let in_home = std::env::home_dir().into_iter().flat_map(|home| HOME_FOLDERS.map(|folder| home.join(folder)));
        SYSTEM_FOLDERS.into_iter().map(PathBuf::from).chain(in_home).collect()
    }

    pub(crate) fn language(&self) -> &Language {
        &self.language
    }

    /// Whether some font has a character, which is then among the families.
    pub(super) fn has(&mut self, character: char) -> bool {
        if character.is_ascii() || self.covered.contains(&character) {
            return true;
        }
        let is_covered = !self.missing.contains(&character) && self.cover(&[character]);
        if is_covered { &mut self.covered } else { &mut self.missing }.insert(character);
        is_covered
    }

    fn cover(&mut self, characters: &[char]) -> bool {
        [false, true].into_iter().all(|is_serif| {
            if self.families[usize::from(is_serif)].clone().iter().any(|family| self.covers(family, characters)) {
                return true;
            }
            let found = self.candidates(is_serif).into_iter().find(|family| self.covers(family, characters));
            found.map(|family| self.families[usize::from(is_serif)].push(family)).is_some()
        })
    }

    fn covers(&mut self, family: &str, characters: &[char]) -> bool {
        let FontContext { collection, source_cache } = &mut self.context;
        let Some(info) = collection.family_by_name(family).and_then(|family| family.default_font().cloned()) else {
            return false;
        };
        let Some(data) = info.load(Some(source_cache)) else { return false };
        FontRef::from_index(data.as_ref(), info.index()).is_ok_and(|font| {
            let (map, is_restricted) =
                (font.charmap(), font.os2().is_ok_and(|table| table.fs_type() & EMBEDDING_TERMS == NO_EMBEDDING));
            let has_outlines = font.outline_glyphs().format().is_some() && font.colr().is_err() && font.sbix().is_err();
            has_outlines
                && !is_restricted
                && characters.iter().all(|character| map.map(*character).is_some_and(|glyph| glyph.to_u32() != 0))
        })
    }

    /// The installed families, the most fitting first.
    fn candidates(&mut self, is_serif: bool) -> Vec<String> {
        let mut known: HashSet<_> = self.context.collection.family_names().map(str::to_owned).collect();
        for (rank, folder) in std::mem::take(&mut self.folders).into_iter().enumerate() {
            self.context.collection.load_fonts_from_paths([folder]);
            let new = self.context.collection.family_names().filter(|name| known.insert((*name).to_owned()));
            self.installed.extend(new.map(|name| (rank, name.to_owned())));
        }
        let hint = self.script.family_hint(&self.language);
        self.installed.sort_by_cached_key(|(rank, name)| {
            let has = |words: &[&str]| name.split(' ').any(|word| words.contains(&word));
            (
                *rank,
                has(&SPECIAL_PURPOSE),
                !has(&[hint]),
                has(&["Serif", "Naskh"]) != is_serif,
                !has(&["Noto"]),
                name.len(),
                name.clone(),
            )
        });
        self.installed.iter().map(|(_, name)| name.clone()).collect()
    }
}

/// How wide a document's font is beside the built-in one that takes its place. Noto's letters are large for their
/// size, so it must be set smaller to look alike.
pub(super) fn relative_width(face: &Face) -> f64 {
    let Look { is_serif, is_bold, is_italic } = face.look;
    let data = BUILT_IN[4 * usize::from(is_serif) + 2 * usize::from(is_italic) + usize::from(is_bold)];
    let font = FontRef::new(data).expect("the built-in fonts are sound");
    let (map, metrics) = (font.charmap(), font.glyph_metrics(Size::new(1.0), LocationRef::default()));
    let built_in = |letter: char| map.map(letter).and_then(|glyph| metrics.advance_width(glyph)).map_or(0.0, f64::from);
    let is_mostly_lower = face.letters.iter().filter(|(letter, _)| letter.is_lowercase()).count() > 8;
    let letters = face.letters.iter().filter(|(letter, _)| letter.is_lowercase() || !is_mostly_lower);
    let (own, theirs) =
        letters.fold((0.0, 0.0), |(own, theirs), (letter, width)| (own + width, theirs + built_in(*letter)));
    if theirs > 0.0 { own / theirs } else { 1.0 }
}
