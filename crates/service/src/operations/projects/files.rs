//! Adding a file or its next version to a project, and removing one.

use std::path::{Component, Path};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::projects::{Project, ProjectFile, SlotFilter, StringFilter};
use tolka_store::{Scope, new_id, now};

use super::versions::{Contents, Difference};
use super::{ProjectView, TOOLSET};
use crate::documents::source_key;
use crate::operations::access::{FileInput, WITHOUT_MCP, check_file_name};
use crate::plan::Source;
use crate::service::blocking;
use crate::{Call, Confirmation, Effect, ErrorCode, Operation, Result, Spec, Surface, telling_part};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AddProjectFile {
    pub project_id: String,
    #[serde(flatten)]
    pub file: FileInput,
    /// Its name in the project, if not its own.
    pub name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AddedFile {
    pub project_id: String,
    pub filename: String,
    pub version: u64,
    pub strings: u64,
    pub added: u64,
    /// Their translations are now stale.
    pub changed: u64,
    pub unchanged: u64,
    pub removed: u64,
    /// The translations that the file itself holds.
    pub imported: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Operation for AddProjectFile {
    type Output = AddedFile;

    const SPEC: Spec = Spec {
        name: "add_project_file",
        title: "Add a file to a project",
        description: "Add a source file, given as in create_translation. A known name makes a new version: unchanged \
            strings keep their translations, and those of changed ones become stale.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<AddedFile> {
        call.project(&self.project_id).await?;
        let (name, upload_id) = (self.given_name(), self.file.upload_id.clone());
        name.as_deref().map_or(Ok(()), check_file_name)?;
        let file = self.file.read(&call, "text.txt").await?;
        let name =
            name.unwrap_or_else(|| if file.is_on_disk { telling_part(Path::new(&file.name)) } else { file.name });
        let source = Source { name, bytes: Arc::new(file.bytes) };

        let blob_id = new_id("ver");
        call.store().await?.mark_loose(&blob_id).await?;
        call.service.blobs().put(&source_key(&blob_id), source.clone()).await?;
        let stored = async {
            loop {
                let project = call.settled_project(&self.project_id).await?;
                if let Some(stored) = call.store_version(&project, &source, &blob_id).await? {
                    return Ok(stored);
                }
            }
        };
        let (mut added, batch_ids, before) = match stored.await {
            Ok(stored) => stored,
            Err(error) => return call.erase_blob(&blob_id).await.and(Err(error)),
        };
        if let Some(upload_id) = upload_id {
            call.service.erase_upload(&upload_id).await?;
        }
        if let Some(before) = before {
            call.erase_blob(&before.blob_id).await?;
            added.notes.extend(call.refresh_rounds(&self.project_id, batch_ids).await);
        }
        Ok(added)
    }
}

impl AddProjectFile {
    /// A relative path is the name too, so that `web/en.json` is not taken for a new version of `app/en.json`.
    pub fn given_name(&self) -> Option<String> {
        let from_path = |path: &String| {
            let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
            let names = parts.map(|part| matches!(part, Component::Normal(_)).then(|| part.as_os_str().to_str())?);
            Some(names.collect::<Option<Vec<_>>>()?.join("/"))
        };
        self.name.clone().or_else(|| self.file.file_path.as_ref().and_then(from_path))
    }
}

impl Call<'_> {
    /// Gives the outcome, the batches of the rounds that it concerns and the version before.
    /// `None` if the project has changed since it was read.
    async fn store_version(
        &self,
        project: &Project,
        source: &Source,
        blob_id: &str,
    ) -> Result<Option<(AddedFile, Vec<String>, Option<ProjectFile>)>> {
        let store = self.store().await?;
        let before = store.project_files(project).await?.into_iter().find(|file| file.name == source.name);
        let id = before.as_ref().map_or_else(|| new_id("fil"), |file| file.id.clone());
        let (difference, mut notes) = self.difference(project, &id, source.clone()).await?;
        let Difference { total, added, changed, imported, replaced, .. } = difference;
        if total == 0 {
            let message = format!("{} has no text to translate. Check that it is the right file.", source.name);
            return Err(ErrorCode::NothingToTranslate.error(message));
        }
        let removed = difference.removed.len() as u64;
        let concerns_jobs = changed + removed > 0 || !difference.translations.is_empty();
        let rounds = if concerns_jobs { store.rounds_with_file(project, &id).await? } else { Vec::new() };
        let version = before.as_ref().map_or(1, |file| file.version + 1);
        let (name, blob_id) = (source.name.clone(), blob_id.to_owned());
        let file = ProjectFile { id, name, version, blob_id, string_count: total, updated_at: now() };

        let Some(mut change) = self.change(project).await? else { return Ok(None) };
        change.put_file(&file).await?;
        difference.write(&mut change).await?;
        change.unsee_batches(&rounds).await?;
        change.commit().await?;
        if replaced > 0 {
            notes.push(format!("The file's own translations replace {replaced} that people wrote or accepted."));
        }
        let outcome = AddedFile {
            project_id: project.id.clone(),
            filename: file.name,
            version,
            strings: total,
            added,
            changed,
            unchanged: total - added - changed,
            removed,
            imported,
            notes,
        };
        Ok(Some((outcome, rounds.into_iter().map(|round| round.batch_id).collect(), before)))
    }

    /// How the file differs from what the project has of it, with the format's warnings.
    pub(super) async fn difference(
        &self,
        project: &Project,
        file_id: &str,
        source: Source,
    ) -> Result<(Difference, Vec<String>)> {
        let (store, targets) = (self.store().await?, project.target_languages.clone());
        let (id, options) = (file_id.to_owned(), self.service.project_options(project)?);
        let of_file = StringFilter { file_id: Some(id.clone()), ..StringFilter::default() };
        let old = store.strings(project, of_file, u64::MAX).await?;
        let mut contents = blocking(move || Contents::read(&source, &targets, &options)).await?;
        let of_file =
            SlotFilter { file_id: Some(file_id), only_in_file: !contents.is_bilingual, ..SlotFilter::default() };
        let slots = store.slots(project, &project.target_languages, of_file).await?;
        let warnings = std::mem::take(&mut contents.warnings);
        Ok((blocking(move || contents.compare(&id, &old, slots)).await?, warnings))
    }

    /// By its name, or by the end of its path if only one file ends so.
    pub(super) async fn project_file(&self, project: &Project, name: &str) -> Result<ProjectFile> {
        let files = self.store().await?.project_files(project).await?;
        let ending: Vec<_> = files.iter().filter(|file| Path::new(&file.name).ends_with(name)).collect();
        let found =
            files.iter().find(|file| file.name == name).or(ending.first().copied().filter(|_| ending.len() == 1));
        found.cloned().ok_or_else(|| {
            let names: Vec<_> = files.iter().take(20).map(|file| file.name.as_str()).collect();
            let advice =
                if names.is_empty() { "Add it first".to_owned() } else { format!("It has: {}", names.join(", ")) };
            ErrorCode::NotFound.error(format!("This project has no file \"{name}\". {advice}."))
        })
    }

    pub(super) async fn erase_blob(&self, blob_id: &str) -> Result<()> {
        self.service.blobs().delete_under(blob_id).await?;
        Ok(self.store().await?.unmark_loose(blob_id).await?)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RemoveProjectFile {
    pub project_id: String,
    pub filename: String,
}

impl Operation for RemoveProjectFile {
    type Output = ProjectView;

    const SPEC: Spec = Spec {
        name: "remove_project_file",
        title: "Remove a project's file",
        description: "Erase a project's file with its strings and their translations. It also needs batches:write.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        let file = call.project_file(&call.managed_project(&self.project_id).await?, &self.filename).await?;
        let message = format!("Erase {} with its {} strings and their translations?", file.name, file.string_count);
        Ok(Some(Confirmation { message, binding: file.blob_id }))
    }

    async fn run(self, call: Call<'_>) -> Result<ProjectView> {
        loop {
            let project = call.managed_project(&self.project_id).await?;
            let file = call.project_file(&project, &self.filename).await?;
            let rounds = call.store().await?.rounds_with_file(&project, &file.id).await?;
            let Some(mut change) = call.change(&project).await? else { continue };
            change.remove_file(&file).await?;
            change.unsee_batches(&rounds).await?;
            change.commit().await?;
            call.erase_blob(&file.blob_id).await?;
            let notes =
                call.refresh_rounds(&project.id, rounds.into_iter().map(|round| round.batch_id).collect()).await;
            return Ok(ProjectView { notes, ..call.project_view(project).await? });
        }
    }
}
