//! A project's strings, to be searched, tagged and put into jobs.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::Page;
use tolka_service::operations::projects::{
    AddStringsToJob, GetProject, JobStatus, JobView, ListJobs, ListStrings, ProjectView, StringView, TagStrings,
    UpdateJob,
};
use tolka_service::{ErrorCode, Result};

use crate::web::fields::link;
use crate::web::visit::{Outcome, Visit};
use crate::web::{show, wording};

pub(super) const STATES: [&str; 5] = ["pending", "stale", "flagged", "done", "reviewed"];

#[derive(Template)]
#[template(path = "strings.html")]
struct Strings<'a> {
    visit: &'a Visit,
    project: ProjectView,
    page: Page<StringView>,
    /// Those that strings can be added to.
    jobs: Vec<JobView>,
}

fn review_link(batch_id: &str, language: &str, string: &StringView) -> String {
    link(&format!("batches/{batch_id}/review"), [("language", language), ("search", &string.key)])
}

pub async fn show(visit: Visit) -> Result<Response> {
    let (id, query) = (visit.route.text("project_id"), &visit.query);
    let arguments = json!({
        "project_id": id,
        "search": query.get("search"),
        "tags": query.list("tags"),
        "job_id": query.get("job_id"),
        "language": query.get("language"),
        "state": query.get("state"),
        "cursor": query.get("cursor"),
        "limit": 50,
    });
    let page = visit.call::<ListStrings>(arguments).await?;
    let project = visit.call::<GetProject>(json!({ "project_id": id })).await?;
    let mut jobs = visit.call::<ListJobs>(json!({ "project_id": id })).await?.data;
    jobs.retain(|job| !matches!(job.status, JobStatus::Completed | JobStatus::Failed | JobStatus::Cancelled));
    Ok(visit.page("Strings", &Strings { visit: &visit, project, page, jobs }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (id, form, strings) = (visit.route.text("project_id"), &visit.form, visit.form.all("string_ids"));
    if strings.is_empty() {
        return Err(ErrorCode::InvalidArgument.error("Tick some strings first.").into());
    }
    let counted = show::count(strings.len(), "string");
    match (visit.intent(), form.get("job_id")) {
        (change @ ("add" | "remove"), _) => {
            visit
                .call::<TagStrings>(json!({ "project_id": id, "string_ids": strings, change: form.list("tags") }))
                .await?;
            visit.done_here(&format!("The tags of {counted} are saved."))
        }
        ("add_to_job", None) => {
            let query = strings.into_iter().map(|string| ("string_ids", string));
            Ok(visit.redirect(&link(&format!("/projects/{id}/new-job"), query)))
        }
        ("add_to_job", Some(job_id)) => {
            let job = visit.call::<AddStringsToJob>(json!({ "job_id": job_id, "string_ids": strings })).await?;
            Ok(visit.redirect(&format!("/jobs/{}", job.id)))
        }
        ("remove_from_job", _) => {
            visit.confirm(format!("Take {counted} out of the job?"), "Take out")?;
            visit
                .call::<UpdateJob>(json!({ "job_id": visit.query.text("job_id"), "remove_string_ids": strings }))
                .await?;
            visit.done_here("The job is changed.")
        }
        _ => visit.unknown_intent(),
    }
}
