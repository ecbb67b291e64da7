//! What the pages of batches and jobs share: the options of a plan, as a form and as arguments.

use serde_json::{Value, json};
use tolka_service::Result;
use tolka_service::operations::account::GetAccount;
use tolka_service::operations::glossaries::ListGlossaries;
use tolka_service::operations::text::ListStyleGuides;

use crate::web::fields::Fields;
use crate::web::visit::Visit;

/// What `plan_options.html` offers.
pub(super) struct PlanOptions {
    /// Each name with its description.
    pub engines: Vec<(String, String)>,
    /// Those that apply only when they are named.
    pub glossaries: Vec<String>,
    pub style_guides: Vec<String>,
}

impl PlanOptions {
    pub async fn load(visit: &Visit) -> Result<Self> {
        let engines = visit.call::<GetAccount>(json!({})).await?.engines.into_iter().map(|engine| {
            let description = match (engine.name.as_str(), &engine.host) {
                ("local", _) => "The built-in model".to_owned(),
                ("human", _) => "A person, on the review page".to_owned(),
                ("agent", _) => "A connected assistant".to_owned(),
                ("pseudo", _) => "A free test that only accents the vowels".to_owned(),
                (name, Some(host)) => format!("{name}, at {host}"),
                (name, None) => name.to_owned(),
            };
            (engine.name, description)
        });
        let glossaries = visit.list_all::<ListGlossaries, _>().await?.into_iter().map(|glossary| glossary.name);
        let style_guides = visit.list_all::<ListStyleGuides, _>().await?.into_iter().map(|guide| guide.name);
        Ok(Self { engines: engines.collect(), glossaries: named(glossaries), style_guides: named(style_guides) })
    }
}

fn named(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names: Vec<String> = names.filter(|name| name != "default").collect();
    names.sort();
    names.dedup();
    names
}

pub(super) fn arguments(form: &Fields) -> Value {
    json!({
        "instruction": form.get("instruction"),
        "source_language": form.get("source_language"),
        "target_languages": form.list("target_languages"),
        "engine": form.get("engine"),
        "keep": form.list("keep"),
        "glossaries": Some(form.all("glossaries")).filter(|names| !names.is_empty()),
        "style_guide": form.get("style_guide"),
        "remember": form.has("forget").then_some(false),
    })
}

/// The arguments that approve the plan which the form showed.
pub(super) fn approval(form: &Fields, id_name: &str, id: &str) -> Value {
    json!({ id_name: id, "expected_plan_revision": form.number("plan_revision"), "quality": form.get("quality") })
}
