//! The style guides.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::Result;
use tolka_service::operations::text::{DeleteStyleGuide, ListStyleGuides, SetStyleGuide, StyleGuide};

use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "style_guides.html")]
struct StyleGuides<'a> {
    visit: &'a Visit,
    guides: Vec<StyleGuide>,
}

impl StyleGuides<'_> {
    /// Whether a change to this guide was just refused, so that its form must come back as it was typed.
    fn was_refused(&self, guide: &StyleGuide) -> bool {
        self.visit.intent() == "change" && is_posted(self.visit, guide)
    }
}

/// Empty if the guide is for every language.
fn tag(guide: &StyleGuide) -> &str {
    guide.language.as_ref().map_or("", |language| language.tag())
}

fn is_posted(visit: &Visit, guide: &StyleGuide) -> bool {
    visit.form.text("name").trim() == guide.name && visit.form.text("language") == tag(guide)
}

pub async fn show(visit: Visit) -> Result<Response> {
    let guides = visit.list_all::<ListStyleGuides, _>().await?;
    Ok(visit.page("Style guides", &StyleGuides { visit: &visit, guides }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (name, language) = (visit.form.text("name").trim(), visit.form.get("language"));
    let mut arguments = json!({ "name": name, "language": language });
    match visit.intent() {
        intent @ ("add" | "change") => {
            let guides = visit.list_all::<ListStyleGuides, _>().await?;
            if intent == "add" && guides.iter().any(|guide| is_posted(&visit, guide)) {
                visit.confirm(format!("There already is a style guide “{name}”. Replace it?"), "Replace")?;
            }
            arguments["text"] = visit.form.text("text").into();
            arguments["formality"] = visit.form.get("formality").into();
            visit.call::<SetStyleGuide>(arguments).await?;
            visit.done_here("The style guide is saved.")
        }
        "delete" => {
            visit.confirm(format!("Delete the style guide “{name}”?"), "Delete")?;
            visit.call::<DeleteStyleGuide>(arguments).await?;
            visit.done_here("The style guide is deleted.")
        }
        _ => visit.unknown_intent(),
    }
}
