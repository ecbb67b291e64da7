//! A project's file with the translations that it has now. It is made when asked for, and never stored.

use std::collections::HashMap;
use std::path::Path;

use futures_util::stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_formats::{Options, Translation, Translations, merge};
use tolka_store::projects::{Slot, SlotFilter, StringState};
use tolka_store::{Caller, Scope};
use tolka_text::Language;

use super::documents::TranslationDocument;
use super::messages::{self, labels};
use super::{TOOLSET, target_of};
use crate::operations::access::{Granted, deadline};
use crate::operations::result::{as_text, check_content_size};
use crate::operations::{DeliveredFile, Delivery, GetBatchResultLink, ResultFormat};
use crate::plan::Source;
use crate::service::blocking;
use crate::view::show_time;
use crate::{
    Call, Download, Effect, FileAccess, FileLink, Operation, Output, Placement, Result, Service, Session, Spec, Surface,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetProjectFile {
    pub project_id: String,
    pub filename: String,
    pub language: String,
    /// Leave out what no person has accepted.
    pub reviewed_only: Option<bool>,
    pub format: Option<ResultFormat>,
    pub output_path: Option<String>,
    pub overwrite: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProjectDelivery {
    pub project_id: String,
    /// The source's name in the project.
    pub filename: String,
    pub source_language: Language,
    /// The strings that keep their source text.
    pub untranslated: u64,
    #[serde(flatten)]
    pub delivery: Delivery,
}

/// What a link to a project's file grants.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileGrant {
    project_id: String,
    filename: String,
    language: String,
    reviewed_only: bool,
}

struct Made {
    filename: String,
    source_language: Language,
    output: Output,
    bytes: Vec<u8>,
    untranslated: u64,
}

impl Operation for GetProjectFile {
    type Output = ProjectDelivery;

    const SPEC: Spec = Spec {
        name: "get_project_file",
        title: "Get a project's file",
        description: "Get a project's file in one language, delivered as by get_batch_result_link. Pending and stale \
            strings keep their source text, and `untranslated` counts them.",
        toolset: TOOLSET,
        scope: Scope::ProjectsRead,
        effect: Effect::WritesLocalFile,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<ProjectDelivery> {
        let (options, access) = (self.options(), call.session.files.clone());
        options.check(&access)?;
        let Made { filename, source_language, output, bytes, untranslated } = call.make_file(&self.grant()).await?;
        let file = DeliveredFile::new(output.clone(), bytes.len() as u64);
        let delivery = if self.format == Some(ResultFormat::Content) {
            check_content_size(file.size_bytes)?;
            Delivery::new(String::new(), vec![DeliveredFile { content: Some(as_text(&filename, bytes)?), ..file }])
        } else if matches!(access, FileAccess::None) {
            let expires_at = deadline(call.service.settings().lifetimes.download_link);
            let granted = Granted::ProjectFile(FileGrant { filename: filename.clone(), ..self.grant() });
            let download_url =
                Some(call.service.signed_link(&call.session.caller.workspace, granted, expires_at).await?);
            Delivery {
                download_url,
                expires_at: Some(show_time(expires_at)),
                ..Delivery::new(String::new(), vec![file])
            }
        } else {
            let (name, language) = (filename.clone(), source_language.clone());
            blocking(move || options.write(&access, None, &name, &language, vec![(output, bytes)])).await?
        };
        Ok(ProjectDelivery { project_id: self.project_id, filename, source_language, untranslated, delivery })
    }

    /// Content that came in the result has no address.
    fn links(ProjectDelivery { delivery, .. }: &ProjectDelivery) -> Vec<FileLink> {
        if delivery.content.is_some() { Vec::new() } else { GetBatchResultLink::links(delivery) }
    }
}

impl GetProjectFile {
    /// How the file is to be handed over.
    pub fn options(&self) -> GetBatchResultLink {
        let Self { format, output_path, overwrite, .. } = self.clone();
        GetBatchResultLink { format, output_path, overwrite, ..GetBatchResultLink::default() }
    }

    fn grant(&self) -> FileGrant {
        let Self { project_id, filename, language, reviewed_only, .. } = self.clone();
        FileGrant { project_id, filename, language, reviewed_only: reviewed_only.unwrap_or(false) }
    }
}

impl Service {
    /// The same as following the link that `get_project_file` gives.
    pub async fn open_project_file(&self, session: &Session, request: GetProjectFile) -> Result<Download> {
        GetProjectFile::SPEC.admit(session)?;
        request.grant().open(self, session.caller.clone()).await
    }
}

impl FileGrant {
    pub(crate) async fn open(&self, service: &Service, caller: Caller) -> Result<Download> {
        let session = &Session { caller, surface: Surface::Rest, files: FileAccess::None };
        let Made { output, bytes, .. } = Call { service, session }.make_file(self).await?;
        let (file_name, size_bytes) = (output.file_name, bytes.len() as u64);
        Ok(Download { file_name, size_bytes, body: Box::pin(stream::iter([Ok(bytes)])) })
    }
}

impl Call<'_> {
    async fn make_file(&self, grant: &FileGrant) -> Result<Made> {
        let project = self.settled_project(&grant.project_id).await?;
        let (file, tag) = (self.project_file(&project, &grant.filename).await?, target_of(&project, &grant.language)?);
        let (language, source_language) = (Language::parse(&tag)?, Language::parse(&project.source_language)?);
        let of_file = SlotFilter { file_id: Some(&file.id), ..SlotFilter::default() };
        let mut slots = self.store().await?.slots(&project, &[tag], of_file).await?;
        slots.retain(|slot| match slot.state() {
            StringState::Pending | StringState::Stale => false,
            StringState::Flagged | StringState::Done => !grant.reviewed_only,
            StringState::Reviewed => true,
        });
        let (source, options) = (self.service.project_source(&file).await?, self.service.project_options(&project)?);
        blocking(move || {
            let (bytes, untranslated) = translate(&source, &language, &options, &slots)?;
            let placement =
                Placement { source: Path::new(&file.name), source_language: &source_language, requested: None };
            let output = placement.output(vec![language]);
            Ok(Made { filename: file.name, source_language, output, bytes, untranslated })
        })
        .await
    }
}

/// Gives the file, and the number of strings that it leaves untranslated.
fn translate(source: &Source, language: &Language, options: &Options, slots: &[Slot]) -> Result<(Vec<u8>, u64)> {
    let by_anchor: HashMap<_, _> =
        slots.iter().filter_map(|slot| Some((&slot.anchor, slot.translation.as_ref()?))).collect();
    let (messages, mut translations) = (messages::read(source, language, options)?.0, Translations::default());
    for message in &messages {
        let Some(translation) = by_anchor.get(&message.anchor) else { continue };
        let (forms, flagged) = (TranslationDocument::of(translation)?.forms, translation.state == StringState::Flagged);
        translations.extend(message.forms.iter().filter_map(|(name, segment)| {
            let content = forms.iter().find(|form| form.name == *name)?.numbered_for(&labels(segment))?;
            Some((segment.id.clone(), Translation { content, flagged }))
        }));
    }
    let merged = merge(source.file(), &[(language, &translations)], options)?;
    for kept in &merged.kept {
        translations.remove(&kept.id);
    }
    let is_translated = |(_, segment): &(String, tolka_text::Segment)| translations.contains_key(&segment.id);
    Ok((merged.bytes, messages.iter().filter(|message| !message.forms.iter().all(is_translated)).count() as u64))
}
