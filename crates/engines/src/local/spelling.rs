//! Restores the letters that a model has no token for. `t5-small` writes `?ffnen` for `Öffnen`.
//!
//! Few words have these letters, so the rest of the word tells which one is meant.

use tolka_text::Language;

use super::flat::{Atom, folded};
use super::mask::Written;

/// What the runtime writes for the unknown token.
pub(super) const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// The beginnings of words, or whole words where they end in a full stop.
const GERMAN: &str = "Ächt Ägäis Ägid Ägypt Ähn Ähre Älte Ämter Änder Ängst Äpfel Äquat Äquival Ära. Ärger Ärm Ärzt Ästhet \
    Äste. Ästen. Äther Äthiop Ätna Ätz Äuß Äuss Äxte Öde Öfen Öffentl Öffn Öfter Öko Ökum Öl Örtlich Öse Österreich Östlich \
    Östrogen";
const FRENCH: &str = "À. Âge Âgé Âme Ça. Ère Êtes Être Île Ôte Œil Œuf Œuvr bœuf chœur cœur écœur fœt mœurs manœuvr nœud \
    œil œuf œuvr sœur vœu ambiguë aiguë canoë Noël Israël aïe archaïq coïncid égoïs haï Haïti héroï laï maïs \
    mosaïq naïf naïv Taïwan Thaïland Jamaïq cocaïn paranoïa";
const ROMANIAN: &str = "În Îm Îi. Îl. Îți Își Ăsta Ăștia";

/// Replaces each unknown character whose word leaves no doubt, and says whether none is left.
pub(super) fn restore(written: &mut [Written], language: &Language) -> bool {
    let known = match language.base() {
        "de" => GERMAN,
        "fr" => FRENCH,
        "ro" => ROMANIAN,
        _ => "",
    };
    let is_unknown = |written: &Written| written.atom == Atom::Char(UNKNOWN);
    let mut start = 0;
    for word in written.split_mut(|written| !written.atom.is_letter() && !is_unknown(written)) {
        let is_first = start == 0;
        start += word.len() + 1;
        let Some(at) = word.iter().position(is_unknown) else { continue };
        let atoms: Vec<Atom> = word.iter().map(|written| written.atom).collect();
        let (before, after) = (folded(&atoms[..at]), folded(&atoms[at + 1..]) + ".");
        let letters = known.split(' ').filter_map(|known| {
            let (split, letter) = known.char_indices().nth(at).filter(|(_, letter)| !letter.is_ascii())?;
            let fits =
                known[..split].to_lowercase() == before && after.starts_with(&known[split + letter.len_utf8()..]);
            // Alone, the character is `À` only at the start of a sentence.
            let is_alone = word.len() == 1;
            (fits && (is_first || !is_alone)).then_some((letter, known.len()))
        });
        let letter = letters.max_by_key(|&(letter, length)| (length, letter.is_uppercase() == is_first));
        match letter {
            Some((letter, _)) if !word[at + 1..].iter().any(is_unknown) => word[at] = word[at].with(letter),
            _ => return false,
        }
    }
    true
}
