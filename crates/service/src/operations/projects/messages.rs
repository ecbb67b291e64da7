//! Gathers a file's segments into messages, which are the same for every target language although their forms are not.

use std::collections::HashMap;
use std::sync::Arc;

use tolka_formats::{Options, Report, extract};
use tolka_store::projects::{Project, ProjectFile};
use tolka_text::{Language, Segment};
use xxhash_rust::xxh3::Xxh3;

use super::documents::StringDocument;
use crate::documents::source_key;
use crate::plan::Source;
use crate::{Result, Service};

pub(super) struct Message {
    /// The same for any target language, and unique in the file.
    pub anchor: String,
    /// The key or else the location, with whatever tells equal ones apart.
    pub name: String,
    /// Each segment under its plural form or branch. A plain message has one, without a name.
    pub forms: Vec<(String, Segment)>,
}

pub(super) fn read(source: &Source, language: &Language, options: &Options) -> Result<(Vec<Message>, Report)> {
    let extraction = extract(source.file(), language, options)?;
    let (mut messages, mut ranks) = (Vec::<Message>::new(), HashMap::<String, usize>::new());
    for segment in extraction.segments {
        let (name, form) = name_and_form(&segment);
        let continues = |last: &&mut Message| {
            let (place, earlier_form) = split_location(last.main());
            last.name == name && place == split_location(&segment).0 && !earlier_form.is_empty()
        };
        if form.is_empty() {
            messages.push(Message { anchor: segment.id.clone(), name, forms: vec![(form, segment)] });
        } else if let Some(last) = messages.last_mut().filter(continues) {
            let is_taken = last.forms.iter().any(|(other, _)| *other == form);
            last.forms.push((if is_taken { format!("{form} {}", last.forms.len()) } else { form }, segment));
        } else {
            let rank = ranks.entry(name.clone()).and_modify(|rank| *rank += 1).or_default();
            messages.push(Message { anchor: format!("{name} {rank}"), name, forms: vec![(form, segment)] });
        }
    }
    Ok((messages, extraction.report))
}

/// A location ends in its form, as `files [few]` does.
fn split_location(segment: &Segment) -> (&str, &str) {
    let is_branch = |form: &str| segment.context.disambiguation.as_ref().is_some_and(|text| text.ends_with(form));
    let parts = segment.location.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
    parts.filter(|(_, form)| segment.plural.is_some() || is_branch(form)).unwrap_or((&segment.location, ""))
}

fn name_and_form(segment: &Segment) -> (String, String) {
    let ((place, form), context) = (split_location(segment), &segment.context);
    let sense = context.disambiguation.as_deref().unwrap_or_default();
    let sense = sense.strip_suffix(form).unwrap_or(sense).trim_end_matches(", ");
    // A part may also be a column, which is another one for the translation.
    let member =
        context.part.as_deref().filter(|part| place.strip_prefix(part).is_some_and(|rest| rest.starts_with(": ")));
    let parts = [member.unwrap_or_default(), context.key.as_deref().unwrap_or(place), sense];
    // Hashed, because a gettext key is a whole source text and may hold anything.
    (format!("{:016x}", hash(parts.into_iter())), form.replace(char::is_control, " "))
}

fn hash<T: AsRef<str>>(texts: impl Iterator<Item = T>) -> u64 {
    let mut hash = Xxh3::new();
    for text in texts {
        hash.update(text.as_ref().as_bytes());
        hash.update(&[0xFF]);
    }
    hash.digest()
}

pub(super) fn labels(segment: &Segment) -> Vec<String> {
    segment.codes.iter().map(|code| code.label.clone()).collect()
}

impl Message {
    /// The most general form comes last.
    pub fn main(&self) -> &Segment {
        &self.forms[self.forms.len() - 1].1
    }

    pub fn source_hash(&self) -> i64 {
        let texts =
            self.forms.iter().flat_map(|(_, segment)| labels(segment).into_iter().chain([segment.source.to_wire()]));
        hash(texts) as i64
    }

    pub fn document(&self) -> StringDocument {
        let (main, forms) = (self.main(), self.forms.iter().filter(|_| self.forms.len() > 1));
        StringDocument {
            key: main.context.key.as_deref().unwrap_or(split_location(main).0).to_owned(),
            source: main.source.clone(),
            forms: forms.map(|(name, segment)| (name.clone(), segment.source.clone())).collect(),
            labels: labels(main),
            note: main.context.note.clone(),
        }
    }
}

impl Service {
    pub(super) async fn project_source(&self, file: &ProjectFile) -> Result<Source> {
        let bytes = Arc::new(self.blobs().get(&source_key(&file.blob_id)).await?);
        self.make_room(bytes.len() as u64).await?;
        Ok(Source { name: file.name.clone(), bytes })
    }

    /// Every reading and merging of a project's files uses these.
    pub(super) fn project_options(&self, project: &Project) -> Result<Options> {
        let source = Some(Language::parse(&project.source_language)?);
        Ok(Options { source, ..self.settings().config.format_options() })
    }
}
