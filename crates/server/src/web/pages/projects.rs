//! The projects, and one project with its files, progress and members.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::Page;
use tolka_service::operations::projects::{
    AddProjectFile, CreateProject, DeleteProject, GetProject, GetProjectFile, JobView, ListJobs, ListProjects,
    ProjectView, RemoveProjectFile, SetProjectMembers, UpdateProject,
};
use tolka_service::operations::team::{ListUsers, UserView};
use tolka_service::{Result, Scope};

use super::strings::STATES;
use crate::http::files::attachment;
use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "projects.html")]
struct Projects<'a> {
    visit: &'a Visit,
    page: Page<ProjectView>,
}

#[derive(Template)]
#[template(path = "project.html")]
struct Project<'a> {
    visit: &'a Visit,
    project: &'a ProjectView,
    jobs: Vec<JobView>,
    users: Vec<UserView>,
}

impl Project<'_> {
    fn count(&self, language: &str, state: &str) -> u64 {
        self.project.progress.get(language).and_then(|counts| counts.get(state)).copied().unwrap_or_default()
    }

    /// A requester adds files and jobs, but does not change the project itself.
    fn may_manage(&self) -> bool {
        self.visit.may("update_project") && self.visit.session.caller.scopes.contains(&Scope::BatchesWrite)
    }
}

pub async fn list(visit: Visit) -> Result<Response> {
    let page = visit.call::<ListProjects>(json!({ "cursor": visit.query.get("cursor") })).await?;
    Ok(visit.page("Projects", &Projects { visit: &visit, page }))
}

pub async fn create(visit: Visit) -> Outcome {
    let form = &visit.form;
    let arguments = json!({
        "name": form.text("name").trim(),
        "source_language": form.text("source_language"),
        "target_languages": form.all("target_languages"),
    });
    let project = visit.call::<CreateProject>(arguments).await?;
    visit.done(&format!("/projects/{}", project.id), "The project is created. Add its first file.")
}

pub async fn show(visit: Visit) -> Result<Response> {
    let id = visit.route.text("project_id");
    let project = visit.call::<GetProject>(json!({ "project_id": id })).await?;
    let jobs = visit.call::<ListJobs>(json!({ "project_id": id, "limit": 5 })).await?.data;
    let users = visit.list_all::<ListUsers, _>().await?;
    Ok(visit.page(&project.name, &Project { visit: &visit, project: &project, jobs, users }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (id, form) = (visit.route.text("project_id"), &visit.form);
    match visit.intent() {
        "add_file" => {
            let arguments = json!({ "project_id": id, "upload_id": visit.upload_id()?, "name": form.get("filename") });
            let file = visit.call::<AddProjectFile>(arguments).await?;
            let [added, changed, removed] = [file.added, file.changed, file.removed].map(show::number);
            let notes = file.notes.join(" ");
            visit.done_here(&format!("Strings added: {added}. Changed: {changed}. Removed: {removed}. {notes}"))
        }
        "remove_file" => {
            let arguments = json!({ "project_id": id, "filename": form.text("filename") });
            visit.call_confirmed::<RemoveProjectFile>(arguments, "Remove").await?;
            visit.done_here("The file is removed.")
        }
        "members" => {
            visit.call::<SetProjectMembers>(json!({ "project_id": id, "members": form.all("members") })).await?;
            visit.done_here("The members are saved.")
        }
        "change" => {
            let (name, languages) = (form.text("name").trim(), form.all("target_languages"));
            visit
                .call::<UpdateProject>(json!({ "project_id": id, "name": name, "target_languages": languages }))
                .await?;
            visit.done_here("Saved.")
        }
        "delete" => {
            visit.call_confirmed::<DeleteProject>(json!({ "project_id": id }), "Delete").await?;
            visit.done("/projects", "The project is deleted.")
        }
        _ => visit.unknown_intent(),
    }
}

pub async fn download(visit: Visit) -> Result<Response> {
    let file: GetProjectFile = serde_json::from_value(json!({
        "project_id": visit.route.text("project_id"),
        "filename": visit.query.text("filename"),
        "language": visit.query.text("language"),
        "reviewed_only": visit.query.has("reviewed_only"),
    }))?;
    visit.node.service.open_project_file(&visit.session, file).await.map(attachment)
}
