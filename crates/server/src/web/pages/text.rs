//! A few lines of text, translated at once.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::text::{TranslateText, TranslatedTexts};
use tolka_service::{Operation, Result};

use super::plan::PlanOptions;
use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "text.html")]
struct TextPage<'a> {
    visit: &'a Visit,
    options: PlanOptions,
    translated: Option<TranslatedTexts>,
}

pub async fn show(visit: Visit) -> Result<Response> {
    TranslateText::SPEC.admit(&visit.session)?;
    page(&visit, None).await
}

async fn page(visit: &Visit, translated: Option<TranslatedTexts>) -> Result<Response> {
    Ok(visit.page("Instant text", &TextPage { visit, options: PlanOptions::load(visit).await?, translated }))
}

pub async fn act(visit: Visit) -> Outcome {
    let form = &visit.form;
    let arguments = json!({
        "texts": [form.text("text")],
        "source_language": form.get("source_language"),
        "target_language": form.text("target_language"),
        "quality": form.get("quality"),
        "style_guide": form.get("style_guide"),
    });
    let translated = visit.call::<TranslateText>(arguments).await?;
    Ok(page(&visit, Some(translated)).await?)
}
