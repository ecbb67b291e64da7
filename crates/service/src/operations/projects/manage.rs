//! Creating, listing, changing and deleting projects.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::projects::{Project, StringState};
use tolka_store::{Scope, new_id, now};
use tolka_text::Language;

use super::TOOLSET;
use crate::operations::access::WITHOUT_MCP;
use crate::operations::page::invalid_cursor;
use crate::operations::{DeleteBatch, Deleted, Page, Paging, check_label};
use crate::view::show_time;
use crate::{Call, Confirmation, Effect, ErrorCode, Operation, Result, Spec, Surface};

const MOST_TARGETS: usize = 200;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProjectView {
    pub id: String,
    pub name: String,
    pub source_language: String,
    pub target_languages: Vec<String>,
    pub members: Vec<String>,
    pub files: Vec<FileView>,
    /// For each language, how many strings are in each state. Only get_project counts them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub progress: BTreeMap<String, BTreeMap<String, u64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub created_by: String,
    pub created_at: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileView {
    pub filename: String,
    pub version: u64,
    pub strings: u64,
    pub updated_at: String,
}

impl Call<'_> {
    pub(super) async fn project_view(&self, project: Project) -> Result<ProjectView> {
        let store = self.store().await?;
        let files = store.project_files(&project).await?.into_iter().map(|file| FileView {
            filename: file.name,
            version: file.version,
            strings: file.string_count,
            updated_at: show_time(file.updated_at),
        });
        Ok(ProjectView {
            files: files.collect(),
            members: store.project_members(&project).await?,
            id: project.id,
            name: project.name,
            source_language: project.source_language,
            target_languages: project.target_languages,
            progress: BTreeMap::new(),
            notes: Vec::new(),
            created_by: project.created_by,
            created_at: show_time(project.created_at),
        })
    }

    /// A requester adds to a project, but does not run it.
    pub(super) async fn managed_project(&self, id: &str) -> Result<Project> {
        self.require(Scope::BatchesWrite)?;
        self.settled_project(id).await
    }
}

fn read_targets(source: &str, names: &[String]) -> Result<Vec<String>> {
    if !(1..=MOST_TARGETS).contains(&names.len()) {
        return Err(ErrorCode::InvalidArgument.error(format!("Give 1 to {MOST_TARGETS} `target_languages`.")));
    }
    let mut tags = Vec::new();
    for name in names {
        let tag = String::from(Language::parse(name)?);
        if tag == source {
            let message = format!("{tag} is the source language. Leave it out of `target_languages`.");
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    Ok(tags)
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListProjects {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListProjects {
    type Output = Page<ProjectView>;

    const SPEC: Spec = Spec {
        name: "list_projects",
        title: "List projects",
        description: "List the projects, with their languages, members and files.",
        toolset: TOOLSET,
        scope: Scope::ProjectsRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<ProjectView>> {
        let (cursor, mut items) = (self.paging.cursor.as_deref(), Vec::new());
        if cursor.is_some_and(|cursor| !cursor.starts_with("prj_")) {
            return Err(invalid_cursor());
        }
        for project in call.store().await?.projects(&call.session.caller, cursor, self.paging.wanted() as u64).await? {
            let id = project.id.clone();
            items.push((call.project_view(project).await?, id));
        }
        Ok(self.paging.page(items))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CreateProject {
    pub name: String,
    pub source_language: String,
    pub target_languages: Vec<String>,
    /// Emails from list_users.
    pub members: Option<Vec<String>>,
}

impl Operation for CreateProject {
    type Output = ProjectView;

    const SPEC: Spec = Spec {
        name: "create_project",
        title: "Create a project",
        description: "Create a project, for files that change and are translated in jobs. You become a member.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<ProjectView> {
        check_label("name", &self.name)?;
        let (store, caller) = (call.store().await?, &call.session.caller);
        let source_language = String::from(Language::parse(&self.source_language)?);
        let project = Project {
            id: new_id("prj"),
            name: self.name,
            target_languages: read_targets(&source_language, &self.target_languages)?,
            source_language,
            revision: 0,
            created_by: caller.actor.clone(),
            created_at: now(),
        };
        let mut members = call.user_ids(&self.members.unwrap_or_default()).await?;
        members.extend(store.user_behind(caller).await?);
        store.create_project(caller, &project, &members).await?;
        call.project_view(project).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetProject {
    pub project_id: String,
}

impl Operation for GetProject {
    type Output = ProjectView;

    const SPEC: Spec = Spec {
        name: "get_project",
        title: "Get a project",
        description: "Show a project, with the progress of each language.",
        toolset: TOOLSET,
        scope: Scope::ProjectsRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<ProjectView> {
        let project = call.settled_project(&self.project_id).await?;
        let counts = call.store().await?.translation_counts(&project).await?;
        let mut view = call.project_view(project).await?;
        let total: u64 = view.files.iter().map(|file| file.strings).sum();
        for language in &view.target_languages {
            let own = || counts.iter().filter(|(tag, ..)| tag == language);
            let count = |state| match state {
                StringState::Pending => total.saturating_sub(own().map(|(.., count)| count).sum()),
                state => own().find(|(_, other, _)| *other == state).map_or(0, |(.., count)| *count),
            };
            let states = StringState::ALL.iter().map(|&state| (state.name().to_owned(), count(state)));
            view.progress.insert(language.clone(), states.collect());
        }
        Ok(view)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct UpdateProject {
    pub project_id: String,
    pub name: Option<String>,
    /// All of them. The translations into one that is left out return with it.
    pub target_languages: Option<Vec<String>>,
}

impl Operation for UpdateProject {
    type Output = ProjectView;

    const SPEC: Spec = Spec {
        name: "update_project",
        title: "Change a project",
        description: "Rename a project or change its target languages. It also needs batches:write.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<ProjectView> {
        self.name.iter().try_for_each(|name| check_label("name", name))?;
        loop {
            let mut project = call.managed_project(&self.project_id).await?;
            let mut differences = Vec::new();
            project.name = self.name.clone().unwrap_or(project.name);
            if let Some(names) = &self.target_languages {
                project.target_languages = read_targets(&project.source_language, names)?;
                // The files may hold translations into a language that is new to the project.
                for file in call.store().await?.project_files(&project).await? {
                    let source = call.service.project_source(&file).await?;
                    differences.push(call.difference(&project, &file.id, source).await?.0);
                }
            }
            let Some(mut change) = call.change(&project).await? else { continue };
            change.describe(&project.name, &project.target_languages).await?;
            for difference in differences {
                difference.write(&mut change).await?;
            }
            change.commit().await?;
            return call.project_view(project).await;
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetProjectMembers {
    pub project_id: String,
    /// The emails of all its members.
    pub members: Vec<String>,
}

impl Operation for SetProjectMembers {
    type Output = ProjectView;

    const SPEC: Spec = Spec {
        name: "set_project_members",
        title: "Set a project's members",
        description: "Say who can see a project, besides the owners. It also needs batches:write.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<ProjectView> {
        let project = call.managed_project(&self.project_id).await?;
        let members = call.user_ids(&self.members).await?;
        let mut change = call.change_now(&project.id).await?;
        change.set_members(&members).await?;
        change.commit().await?;
        call.project_view(project).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeleteProject {
    pub project_id: String,
}

impl Operation for DeleteProject {
    type Output = Deleted;

    const SPEC: Spec = Spec {
        name: "delete_project",
        title: "Delete a project",
        description: "Erase a project with its files, strings, jobs and batches. It also needs batches:write.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        let Project { id, name, .. } = call.managed_project(&self.project_id).await?;
        let message = format!("Erase the project \"{name}\" with its files and translations? This cannot be undone.");
        Ok(Some(Confirmation { message, binding: id }))
    }

    async fn run(self, call: Call<'_>) -> Result<Deleted> {
        let store = call.store().await?;
        loop {
            let project = call.managed_project(&self.project_id).await?;
            let (batch_ids, files) = (store.project_batches(&project).await?, store.project_files(&project).await?);
            for batch_id in batch_ids {
                DeleteBatch { batch_id, keep_memory: None }.run(call.step()).await?;
            }
            let Some(mut change) = call.change(&project).await? else { continue };
            for file in &files {
                change.remove_file(file).await?;
            }
            change.delete().await?;
            for file in files {
                call.erase_blob(&file.blob_id).await?;
            }
            store.scrub().await?;
            return Ok(Deleted { id: self.project_id, deleted: true });
        }
    }
}
