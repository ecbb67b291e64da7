//! The translations of a bilingual file, or of a resource file whose original is given too.

use std::collections::HashMap;

use tolka_text::{IssueCode, Language, Segment, check};

use super::Aligned;
use super::align::align;
use crate::{Error, Extraction, File, Limits, Options, Result, Side, extract, naming};

pub struct Paired {
    pub translations: Vec<Aligned>,
    /// Translations with no source, with other codes than their source, or that only repeat it.
    pub skipped: u64,
}

/// A language that is not given is taken from the files.
pub fn read_pair(
    translated: File,
    original: Option<File>,
    (from, to): (Option<Language>, Option<Language>),
    limits: &Limits,
) -> Result<Paired> {
    let to = to.or_else(|| naming::language_in_path(translated.name)).ok_or_else(|| {
        Error::InvalidArgument(format!("Name the language of the translations in {}, as in --to de.", translated.name))
    })?;
    let options = |side| Options { source: from.clone(), side, limits: limits.clone(), ..Options::default() };
    let targets = extract(translated, &to, &options(Side::Target))?;
    let is_bilingual = targets.report.is_bilingual;
    let original = original.or(is_bilingual.then_some(translated)).ok_or_else(|| {
        let name = translated.name;
        Error::InvalidArgument(format!(
            "{name} holds one language. Give its original too, with --source or `source_file`."
        ))
    })?;
    let Extraction { segments: sources, source_language: from, .. } =
        extract(original, &to, &options(Side::AllSources))?;
    if from == to {
        let message = format!("Both sides are in {}. Name the two languages, as in --from en --to de.", to.name());
        return Err(Error::InvalidArgument(message));
    }
    // The paragraphs of two documents need not correspond.
    if !is_bilingual && targets.segments.iter().all(|segment| segment.context.key.is_none()) {
        let name = translated.name;
        return Err(Error::InvalidArgument(format!("{name} has no keyed texts. Import TMX, XLIFF or resource files.")));
    }
    let (total, mut targets) = (targets.segments.len(), by_place(targets.segments));
    let mut places: Vec<_> = by_place(sources).into_iter().collect();
    places.sort_by_key(|(_, (rank, _))| *rank);
    let mut translations = Vec::new();
    for (place, (_, sources)) in places {
        let held = targets.remove(&place).or_else(|| targets.remove(&as_own_key(&place)?));
        let Some((_, held)) = held.filter(|(_, held)| held.len() == sources.len()) else { continue };
        for (segment, held) in sources.into_iter().zip(held) {
            let Some(target) = align(&segment, &held) else { continue };
            // Many tools fill a missing translation with the source text.
            if !check(&segment, &target, &from, &to).iter().any(|issue| issue.code == IssueCode::SameAsSource) {
                translations.push(Aligned { from: from.clone(), to: to.clone(), segment, target });
            }
        }
    }
    Ok(Paired { skipped: (total - translations.len()) as u64, translations })
}

/// A segment's location and disambiguation.
type Place = (String, Option<String>);

/// `cup_few` for `cup [few]`. Forms are read as plain keys where `cup_other` is missing, as it often is in
/// languages that need it only for fractions.
fn as_own_key((location, disambiguation): &Place) -> Option<Place> {
    let (key, form) = location.strip_suffix(']')?.rsplit_once(" [")?;
    Some((format!("{key}_{form}"), disambiguation.clone()))
}

/// The segments at each place, with the place's rank in the file.
fn by_place(segments: Vec<Segment>) -> HashMap<Place, (usize, Vec<Segment>)> {
    let mut places = HashMap::new();
    for (rank, segment) in segments.into_iter().enumerate() {
        let place = (segment.location.clone(), segment.context.disambiguation.clone());
        places.entry(place).or_insert((rank, Vec::new())).1.push(segment);
    }
    places
}
