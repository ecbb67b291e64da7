//! A batch's segments side by side, to be corrected and accepted.

use std::collections::BTreeMap;

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Map, Value, json};
use tolka_service::operations::{
    GetBatch, LanguageGuidance, ListSegments, SegmentState, SegmentView, SubmitTranslations,
};
use tolka_service::{BatchView, ErrorCode, Result, Status};

use crate::web::layout::for_people;
use crate::web::visit::{Outcome, Visit};
use crate::web::wording::Editor;
use crate::web::{show, wording};

const SEGMENTS_PER_PAGE: usize = 50;
const STATES: [&str; 5] = ["flagged", "failed", "pending", "done", "reviewed"];

#[derive(Template)]
#[template(path = "review.html")]
struct Review<'a> {
    visit: &'a Visit,
    batch: &'a BatchView,
    job_id: Option<String>,
    guidance: BTreeMap<String, LanguageGuidance>,
    rows: Vec<Row<'a>>,
    next_cursor: Option<String>,
}

#[derive(Template)]
#[template(path = "segment.html")]
struct Row<'a> {
    visit: &'a Visit,
    batch: &'a BatchView,
    segment: SegmentView,
    /// Why this segment's form was just refused.
    problem: Option<&'a str>,
}

impl askama::filters::HtmlSafe for Row<'_> {}

impl Row<'_> {
    fn source_language(&self) -> &str {
        self.batch.plan.as_ref().map_or("", |plan| plan.source_language.tag())
    }

    fn is_editable(&self) -> bool {
        let is_open = self.batch.status == Status::Completed || self.batch.waiting_for.is_some();
        is_open && self.visit.may("submit_translations")
    }

    fn can_be_accepted(&self) -> bool {
        matches!(self.segment.state, SegmentState::Done | SegmentState::Flagged)
    }

    fn editor(&self) -> Editor {
        editor(&self.segment)
    }

    /// A correction that was refused stays in its box.
    fn draft(&self) -> String {
        match self.problem {
            Some(_) if self.visit.intent() == "correct" => self.visit.form.text("text").to_owned(),
            _ => self.editor().text(self.segment.target.as_deref().unwrap_or_default()),
        }
    }
}

impl Review<'_> {
    fn has_acceptable_rows(&self) -> bool {
        self.rows.iter().any(|row| row.is_editable() && row.can_be_accepted())
    }
}

fn editor(segment: &SegmentView) -> Editor {
    Editor::new(show::direction(&segment.language) == "rtl", &segment.source, segment.target.as_deref())
}

pub async fn show(visit: Visit) -> Result<Response> {
    let (id, query) = (visit.route.text("batch_id"), &visit.query);
    let batch = visit.call::<GetBatch>(json!({ "batch_id": id })).await?;
    let row = |segment, problem| Row { visit: &visit, batch: &batch, segment, problem };
    // A refused segment comes first, since a filter may no longer let it through.
    let refused = match &visit.problem {
        Some(problem) if visit.form.has("id") => Some(row(posted_segment(&visit).await?, Some(for_people(problem)))),
        _ => None,
    };
    if let Some(row) = refused.as_ref().filter(|_| visit.wants_part) {
        return Ok(Html(row.to_string()).into_response());
    }
    let arguments = json!({
        "batch_id": id,
        "language": query.get("language"),
        "state": query.get("state"),
        "search": query.get("search"),
        "cursor": query.get("cursor"),
        "limit": SEGMENTS_PER_PAGE,
    });
    let mut page = visit.call::<ListSegments>(arguments).await?;
    if let Some(Row { segment: shown, .. }) = &refused {
        page.data.retain(|segment| segment.id != shown.id || segment.language != shown.language);
    }
    let rows = refused.into_iter().chain(page.data.into_iter().map(|segment| row(segment, None))).collect();
    let job_id = visit.node.service.job_of_batch(&visit.session, id).await?;
    let review =
        Review { visit: &visit, batch: &batch, job_id, guidance: page.guidance, rows, next_cursor: page.next_cursor };
    Ok(visit.page(&format!("Review {}", batch.name), &review))
}

async fn posted_segment(visit: &Visit) -> Result<SegmentView> {
    let (id, language) = (visit.form.text("id"), visit.form.text("language"));
    let arguments = json!({ "batch_id": visit.route.text("batch_id"), "language": language, "segment_id": id });
    let found = visit.call::<ListSegments>(arguments).await?.data.into_iter().find(|segment| segment.id == id);
    found.ok_or_else(|| ErrorCode::NotFound.error("That segment is no longer in this batch. Reload the page."))
}

pub async fn act(visit: Visit) -> Outcome {
    let (batch_id, form) = (visit.route.text("batch_id"), &visit.form);
    let (id, language) = (form.text("id"), form.text("language"));
    // Without a version, a correction would overwrite whatever is there.
    let versions = json!({ id: form.number("version").unwrap_or(0.into()) });
    let mut arguments = json!({ "batch_id": batch_id, "language": language, "expected_versions": versions });
    match visit.intent() {
        "correct" => {
            let text = editor(&posted_segment(&visit).await?).wire(form.text("text"));
            arguments["translations"] = json!({ id: text });
        }
        "accept" => arguments["accept"] = json!([id]),
        "accept_page" => return accept_page(&visit).await,
        _ => return visit.unknown_intent(),
    }
    if let Some(rejected) = visit.call::<SubmitTranslations>(arguments).await?.rejected.pop() {
        let message = match rejected.code.as_str() {
            "version_conflict" => "Someone else changed this segment meanwhile, and you now see their translation. \
                Save again to replace it with yours."
                .to_owned(),
            _ => format!("Not saved. {}", rejected.message),
        };
        return Err(ErrorCode::InvalidArgument.error(message).into());
    }
    if !visit.wants_part {
        return visit.done(&format!("{}#{}", visit.address(), anchor(language, id)), "Saved.");
    }
    let batch = visit.call::<GetBatch>(json!({ "batch_id": batch_id })).await?;
    let row = Row { visit: &visit, batch: &batch, segment: posted_segment(&visit).await?, problem: None };
    Ok(Html(row.to_string()).into_response())
}

/// The id of a segment's row.
fn anchor(language: &str, id: &str) -> String {
    format!("{language}-{id}").replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

/// Each `shown` field names a segment as the page showed it: its language, its version and its id.
async fn accept_page(visit: &Visit) -> Outcome {
    let mut versions_by_language = BTreeMap::<&str, Map<String, Value>>::new();
    for shown in visit.form.all("shown") {
        if let [language, version, id] = shown.splitn(3, ' ').collect::<Vec<_>>()[..] {
            let version = version.parse::<u64>().unwrap_or_default();
            versions_by_language.entry(language).or_default().insert(id.to_owned(), version.into());
        }
    }
    let (mut accepted, mut rejected) = (0, 0);
    for (language, versions) in versions_by_language {
        let arguments = json!({
            "batch_id": visit.route.text("batch_id"),
            "language": language,
            "accept": versions.keys().collect::<Vec<_>>(),
            "expected_versions": versions,
        });
        let submitted = visit.call::<SubmitTranslations>(arguments).await?;
        accepted += submitted.accepted.len();
        rejected += submitted.rejected.len();
    }
    let left =
        if rejected > 0 { format!(" {rejected} had changed meanwhile, and stayed as they were.") } else { "".into() };
    visit.done_here(&format!("Accepted {}.{left}", show::count(accepted, "segment")))
}
