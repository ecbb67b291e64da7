//! Builds one language's localization of a string from the source's, through its variations and substitutions.

use tolka_text::PluralCategory;

use super::style::Json;
use crate::Result;
use crate::pass::Pass;
use crate::resources::forms;
use crate::resources::tree::{Entry, Value};
use crate::unit::Unit;

/// Whether it has a state, and all its states are final.
pub(super) fn is_finished(localization: &Entry) -> bool {
    fn states(entry: &Entry, (done, open): (usize, usize)) -> (usize, usize) {
        match entry.text().filter(|_| entry.key == "state") {
            Some("translated") => (done + 1, open),
            Some(_) => (done, open + 1),
            None => entry.members().iter().fold((done, open), |counts, member| states(member, counts)),
        }
    }
    matches!(states(localization, (0, 0)), (1.., 0))
}

/// Whether someone has worked on it, which Xcode's own placeholders in the state `new` do not show.
pub(super) fn is_begun(localization: &Entry) -> bool {
    localization.text_of("state").is_some_and(|state| state != "new") || localization.members().iter().any(is_begun)
}

pub(super) struct Builder<'b, 'p> {
    pub(super) pass: &'b mut Pass<'p>,
    pub(super) file: &'b str,
    pub(super) is_translated: bool,
}

impl Builder<'_, '_> {
    /// With an empty `source`, the key is the text. What `held` has finished is kept.
    pub(super) fn localization(&mut self, unit: &Unit, source: &Entry, held: Option<&Entry>) -> Result<Json> {
        // A sentence is of no use with substitutions other than those it names.
        let held = held.filter(|held| substitution_names(held).eq(substitution_names(source)));
        let held_at = |key: &str| held?.get(key);
        // A language may vary a string that the source does not.
        if let Some(variations) = held_at("variations").filter(|_| source.get("variations").is_none()) {
            return Ok(Json::map([("variations", self.variations(unit, variations, Some(source), Some(variations))?)]));
        }
        if source.members().is_empty() {
            let string = self.string(unit, unit.key.unwrap_or_default(), held_at("stringUnit"))?;
            return Ok(Json::map([("stringUnit", string)]));
        }
        let mut members = Vec::new();
        for member in source.members() {
            let held = held_at(&member.key);
            let value = match (&*member.key, member.get("values").map(|values| &values.value)) {
                ("stringUnit", _) => self.string(unit, member.text_of("value").unwrap_or_default(), held)?,
                ("stringSet", Some(Value::List(values))) => self.phrases(unit, &values.entries)?,
                ("variations", _) => self.variations(unit, member, None, held)?,
                ("substitutions", _) => Json::Map(self.cases(unit, member, None, held)?),
                _ => self.copy(member),
            };
            members.push((member.key.to_string(), value));
        }
        Ok(Json::Map(members))
    }

    fn copy(&self, member: &Entry) -> Json {
        Json::Raw(
            self.file[member.key_span.end..member.span.end].trim_start_matches([' ', '\t', '\r', '\n', ':']).into(),
        )
    }

    /// With `common`, every case of `shape` is translated from that one source.
    fn variations(&mut self, unit: &Unit, shape: &Entry, common: Common, held: Option<&Entry>) -> Result<Json> {
        let mut kinds = Vec::new();
        for kind in shape.members() {
            let held = held.and_then(|held| held.get(&kind.key));
            let cases = match &*kind.key {
                "plural" => self.plural(unit, kind, common, held)?,
                _ => self.cases(unit, kind, common, held)?,
            };
            kinds.push((kind.key.to_string(), Json::Map(cases)));
        }
        Ok(Json::Map(kinds))
    }

    /// The devices of a variation, or the names of the substitutions.
    fn cases(&mut self, unit: &Unit, shape: &Entry, common: Common, held: Option<&Entry>) -> Result<Members> {
        let case = |case: &Entry| {
            let location = format!("{} [{}]", unit.location, case.key);
            let unit = Unit { location: &location, disambiguation: Some(&case.key), ..*unit };
            let held = held.and_then(|held| held.get(&case.key));
            Ok((case.key.to_string(), self.localization(&unit, common.unwrap_or(case), held)?))
        };
        shape.members().iter().map(case).collect()
    }

    fn plural(&mut self, unit: &Unit, shape: &Entry, common: Common, held: Option<&Entry>) -> Result<Members> {
        let (available, sources): (Vec<_>, Vec<_>) =
            shape.members().iter().filter_map(|form| Some((PluralCategory::from_name(&form.key)?, form))).unzip();
        let has_count = self.file[shape.span.clone()].contains('%');
        let mut members = Vec::new();
        for form in self.pass.rules().cardinal.forms_for(&available) {
            self.pass.note_form(&form, &available);
            let Some(&source) = sources.get(forms::source(self.pass, &form, &available, has_count)) else { break };
            let (unit, name) = (Unit { form: Some(&form), ..*unit }, form.category.name());
            let held = held.and_then(|held| held.get(name));
            members.push((name.to_owned(), self.localization(&unit, common.unwrap_or(source), held)?));
        }
        Ok(members)
    }

    fn string(&mut self, unit: &Unit, source: &str, held: Option<&Entry>) -> Result<Json> {
        let (value, is_flagged) = match held.filter(|held| is_finished(held)).and_then(|held| held.text_of("value")) {
            Some(value) => (Json::text(value), false),
            None => self.text(unit, source)?,
        };
        Ok(Json::map([("state", state(is_flagged)), ("value", value)]))
    }

    /// The phrases that start an App Shortcut.
    fn phrases(&mut self, unit: &Unit, phrases: &[Entry]) -> Result<Json> {
        let texts = phrases.iter().filter_map(Entry::text).map(|phrase| self.text(unit, phrase));
        let (values, flags): (_, Vec<_>) = texts.collect::<Result<_>>()?;
        Ok(Json::map([("state", state(flags.contains(&true))), ("values", Json::List(values))]))
    }

    fn text(&mut self, unit: &Unit, source: &str) -> Result<(Json, bool)> {
        let translated = self.pass.text(unit, source)?;
        self.is_translated |= translated.is_some();
        Ok(translated.map_or_else(|| (Json::text(source), false), |text| (Json::text(&text.value), text.flagged)))
    }
}

type Members = Vec<(String, Json)>;
type Common<'t, 'a> = Option<&'t Entry<'a>>;

fn substitution_names<'t>(localization: &'t Entry) -> impl Iterator<Item = &'t str> {
    let substitutions = localization.get("substitutions");
    substitutions.into_iter().flat_map(|substitutions| substitutions.members()).map(|member| &*member.key)
}

fn state(is_flagged: bool) -> Json {
    Json::text(if is_flagged { "needs_review" } else { "translated" })
}
