//! The glossaries, and the terms of one.

use askama::Template;
use axum::response::Response;
use serde_json::{Value, json};
use tolka_service::operations::Page;
use tolka_service::operations::glossaries::{
    DeleteGlossary, EditGlossaryTerms, EditedGlossary, GetGlossary, GlossaryName, GlossaryView, ListGlossaries,
};
use tolka_service::{ErrorCode, Result};

use crate::web::fields::link;
use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "glossaries.html")]
struct Glossaries<'a> {
    visit: &'a Visit,
    page: Page<GlossaryView>,
}

#[derive(Template)]
#[template(path = "glossary.html")]
struct Glossary<'a> {
    visit: &'a Visit,
    glossary: &'a GlossaryView,
}

/// The tags of the source and the target.
fn tags(glossary: &GlossaryView) -> (String, String) {
    let name = GlossaryName { language_pair: glossary.language_pair.clone(), name: None };
    name.languages().map(|(from, to)| (from.into(), to.into())).unwrap_or_default()
}

fn title(glossary: &GlossaryView) -> String {
    let (from, to) = tags(glossary);
    format!("{} to {}", show::language(&from), show::language(&to))
}

/// From the base, without a slash at its start.
fn path(glossary: &GlossaryView) -> String {
    link(&format!("glossaries/{}", glossary.language_pair), [("name", glossary.name.as_str())])
}

pub async fn list(visit: Visit) -> Result<Response> {
    let page = visit.call::<ListGlossaries>(json!({ "cursor": visit.query.get("cursor") })).await?;
    Ok(visit.page("Glossaries", &Glossaries { visit: &visit, page }))
}

pub async fn create(visit: Visit) -> Outcome {
    let form = &visit.form;
    let pair = format!("{}:{}", form.text("source_language"), form.text("target_language"));
    let edited = add_terms(&visit, json!({ "language_pair": pair, "name": form.get("name") })).await?;
    visit.done(&format!("/{}", path(&edited.glossary)), &summary(&edited))
}

fn named(visit: &Visit) -> Value {
    json!({ "language_pair": visit.route.text("language_pair"), "name": visit.query.get("name") })
}

pub async fn show(visit: Visit) -> Result<Response> {
    let mut arguments = named(&visit);
    arguments["search"] = visit.query.get("search").into();
    arguments["cursor"] = visit.query.get("cursor").into();
    let glossary = visit.call::<GetGlossary>(arguments).await?;
    Ok(visit.page(&title(&glossary), &Glossary { visit: &visit, glossary: &glossary }))
}

pub async fn act(visit: Visit) -> Outcome {
    let mut arguments = named(&visit);
    match visit.intent() {
        "add" | "import" => visit.done_here(&summary(&add_terms(&visit, arguments).await?)),
        "remove" => {
            let term = visit.form.text("term");
            visit.confirm(format!("Remove “{term}” from this glossary?"), "Remove")?;
            arguments["remove"] = json!([term]);
            visit.call::<EditGlossaryTerms>(arguments).await?;
            visit.done_here("The term is removed.")
        }
        "delete" => {
            visit.call_confirmed::<DeleteGlossary>(arguments, "Delete").await?;
            visit.done("/glossaries", "The glossary is deleted.")
        }
        _ => visit.unknown_intent(),
    }
}

/// The term that was typed or those in the form's file.
async fn add_terms(visit: &Visit, mut arguments: Value) -> Result<EditedGlossary> {
    match (visit.form.get("term"), visit.has_file()) {
        (Some(term), false) => arguments["terms"] = json!({ term: visit.form.text("translation") }),
        (None, true) => arguments["upload_id"] = visit.upload_id()?.into(),
        _ => return Err(ErrorCode::InvalidArgument.error("Either type a term or choose a file.")),
    }
    visit.call::<EditGlossaryTerms>(arguments).await
}

fn summary(edited: &EditedGlossary) -> String {
    let saved = show::count(edited.saved, "term");
    match edited.skipped {
        0 => format!("Saved {saved}."),
        skipped => format!("Saved {saved}. Left out as incomplete or repeated: {}.", show::count(skipped, "row")),
    }
}
