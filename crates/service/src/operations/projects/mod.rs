//! Projects, their strings and their jobs.
//!
//! A string is one message or paragraph of a project's file. A job translates chosen strings as ordinary batches, one
//! for each authorization, and whatever reads a project first copies in what those batches have produced.

mod choice;
mod delivery;
mod documents;
mod files;
mod job_view;
mod jobs;
mod manage;
mod messages;
mod rounds;
mod settle;
mod strings;
mod versions;

pub(crate) use delivery::FileGrant;
pub use delivery::{GetProjectFile, ProjectDelivery};
pub use files::{AddProjectFile, AddedFile, RemoveProjectFile};
pub use job_view::{GetJob, JobBatch, JobProgress, JobView, ListJobs};
pub use jobs::{AddStringsToJob, AuthorizeJob, CancelJob, CreateJob, UpdateJob};
pub use manage::{
    CreateProject, DeleteProject, FileView, GetProject, ListProjects, ProjectView, SetProjectMembers, UpdateProject,
};
pub use strings::{ListStrings, StringView, TagStrings, Tagged, TranslationView};
pub use tolka_store::projects::{JobStatus, StringState};

use tolka_store::projects::{Project, ProjectChange};
use tolka_text::Language;

use crate::{Call, Descriptor, ErrorCode, Result};

const TOOLSET: &str = "projects";

pub(super) static OPERATIONS: [Descriptor; 18] = [
    Descriptor::of::<ListProjects>(),
    Descriptor::of::<CreateProject>(),
    Descriptor::of::<GetProject>(),
    Descriptor::of::<UpdateProject>(),
    Descriptor::of::<SetProjectMembers>(),
    Descriptor::of::<DeleteProject>(),
    Descriptor::of::<AddProjectFile>(),
    Descriptor::of::<RemoveProjectFile>(),
    Descriptor::of::<ListStrings>(),
    Descriptor::of::<TagStrings>(),
    Descriptor::of::<CreateJob>(),
    Descriptor::of::<UpdateJob>(),
    Descriptor::of::<AddStringsToJob>(),
    Descriptor::of::<ListJobs>(),
    Descriptor::of::<GetJob>(),
    Descriptor::of::<AuthorizeJob>(),
    Descriptor::of::<CancelJob>(),
    Descriptor::of::<GetProjectFile>(),
];

impl Call<'_> {
    pub(crate) async fn project(&self, id: &str) -> Result<Project> {
        self.store().await?.project(&self.session.caller, id).await?.ok_or_else(|| {
            ErrorCode::NotFound.error(format!("There is no project \"{id}\". List the projects to find its id."))
        })
    }

    /// `None` if the project has changed since it was read.
    async fn change(&self, project: &Project) -> Result<Option<ProjectChange>> {
        Ok(self.store().await?.change_project(&self.session.caller, project).await?)
    }

    /// For a change that depends on nothing that was read before.
    async fn change_now(&self, project_id: &str) -> Result<ProjectChange> {
        loop {
            if let Some(change) = self.change(&self.project(project_id).await?).await? {
                return Ok(change);
            }
        }
    }

    /// For a step of this operation that another one takes, under this one's permission.
    fn step(&self) -> Call<'_> {
        Call { service: self.service, session: self.session }
    }

    async fn user_ids(&self, emails: &[String]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for email in emails {
            ids.push(self.user(email).await?.id);
        }
        Ok(ids)
    }

    async fn check_string_ids(&self, project: &Project, ids: &[String]) -> Result<()> {
        match self.store().await?.unknown_string(project, ids).await? {
            None => Ok(()),
            Some(id) => Err(ErrorCode::NotFound
                .error(format!("This project has no string \"{id}\". List its strings to find their ids."))),
        }
    }
}

/// The tag of one of the project's target languages.
fn target_of(project: &Project, language: &str) -> Result<String> {
    let tag = String::from(Language::parse(language)?);
    if project.target_languages.contains(&tag) {
        return Ok(tag);
    }
    let targets = project.target_languages.join(", ");
    Err(ErrorCode::InvalidArgument.error(format!("This project is not translated into {tag}. Choose from: {targets}.")))
}
