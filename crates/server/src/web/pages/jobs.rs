//! The jobs, the form for a new one, and one job from its plan to its review.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::Page;
use tolka_service::operations::account::GetCreditBalance;
use tolka_service::operations::projects::{
    AuthorizeJob, CancelJob, CreateJob, GetJob, GetProject, JobStatus, JobView, ListJobs, ProjectView, UpdateJob,
};
use tolka_service::operations::team::{ListUsers, UserView};
use tolka_service::{ErrorCode, Operation, Result, Status};

use super::plan::{self, PlanOptions};
use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "jobs.html")]
struct Jobs<'a> {
    visit: &'a Visit,
    jobs: Vec<JobView>,
    next_cursor: Option<String>,
}

#[derive(Template)]
#[template(path = "new_job.html")]
struct NewJob<'a> {
    visit: &'a Visit,
    project: ProjectView,
    users: Vec<UserView>,
    options: PlanOptions,
}

#[derive(Template)]
#[template(path = "job.html")]
struct Job<'a> {
    visit: &'a Visit,
    job: &'a JobView,
    project: ProjectView,
    users: Vec<UserView>,
    balance: Option<u64>,
}

pub async fn list(visit: Visit) -> Result<Response> {
    let query = &visit.query;
    let arguments = json!({
        "project_id": query.get("project_id"),
        "status": query.get("status"),
        "assignee": query.has("mine").then_some(&visit.browser.user.email),
        "overdue": query.has("overdue").then_some(true),
        "cursor": query.get("cursor"),
    });
    let Page { data: jobs, next_cursor, .. } = visit.call::<ListJobs>(arguments).await?;
    Ok(visit.page("Jobs", &Jobs { visit: &visit, jobs, next_cursor }))
}

pub async fn draft(visit: Visit) -> Result<Response> {
    CreateJob::SPEC.admit(&visit.session)?;
    let project = visit.call::<GetProject>(json!({ "project_id": visit.route.text("project_id") })).await?;
    let (users, options) = (visit.list_all::<ListUsers, _>().await?, PlanOptions::load(&visit).await?);
    Ok(visit.page("New job", &NewJob { visit: &visit, project, users, options }))
}

pub async fn create(visit: Visit) -> Outcome {
    let form = &visit.form;
    // The operation reads no language as every language.
    if !form.has("target_languages") {
        return Err(ErrorCode::InvalidArgument.error("Choose at least one language.").into());
    }
    let mut arguments = plan::arguments(form);
    arguments["project_id"] = visit.route.text("project_id").into();
    arguments["name"] = form.text("name").trim().into();
    arguments["string_ids"] = visit.query.list("string_ids").into();
    arguments["tags"] = form.list("tags").into();
    arguments["due_date"] = form.get("due_date").into();
    arguments["assignees"] = form.all("assignees").into();
    arguments["review"] = form.has("review").into();
    arguments["retranslate"] = form.has("retranslate").into();
    let job = visit.call::<CreateJob>(arguments).await?;
    Ok(visit.redirect(&format!("/jobs/{}", job.id)))
}

pub async fn show(visit: Visit) -> Result<Response> {
    let job = visit.call::<GetJob>(json!({ "job_id": visit.route.text("job_id") })).await?;
    let project = visit.call::<GetProject>(json!({ "project_id": job.project_id })).await?;
    let users = visit.list_all::<ListUsers, _>().await?;
    let balance = visit.call::<GetCreditBalance>(json!({})).await?.balance;
    Ok(visit.page(&job.name, &Job { visit: &visit, job: &job, project, users, balance }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (id, form) = (visit.route.text("job_id"), &visit.form);
    match visit.intent() {
        "approve" => {
            visit.call::<AuthorizeJob>(plan::approval(form, "job_id", id)).await?;
            Ok(visit.redirect(&visit.path))
        }
        "change" => {
            let arguments = json!({
                "job_id": id,
                "name": form.text("name").trim(),
                "due_date": form.text("due_date"),
                "assignees": form.all("assignees"),
            });
            visit.call::<UpdateJob>(arguments).await?;
            visit.done_here("Saved.")
        }
        "cancel" => {
            visit.confirm("Cancel this job for good? Finished work stays charged.", "Cancel the job")?;
            visit.call::<CancelJob>(json!({ "job_id": id })).await?;
            visit.done_here("The job is cancelled.")
        }
        _ => visit.unknown_intent(),
    }
}
