//! A batch at a glance, for a host that can show it as a card.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use tolka_text::Language;

use super::{ListSegments, Paging, SegmentView};
use crate::{BatchView, Call, Effect, Operation, Result, Spec, Surface};

const PREVIEW_SEGMENTS: usize = 8;
const PREVIEW_LANGUAGES: usize = 4;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShowTranslation {
    pub batch_id: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShownTranslation {
    #[serde(flatten)]
    pub batch: BatchView,
    /// The first segments of the first languages.
    pub segments: Vec<SegmentView>,
    /// Those of the plan's languages that are written from right to left.
    pub right_to_left: BTreeSet<String>,
    /// The batch's page in the web app, if it is on a server.
    pub page_url: Option<String>,
}

impl Operation for ShowTranslation {
    type Output = ShownTranslation;

    const SPEC: Spec = Spec {
        name: "show_translation",
        title: "Show a translation",
        description: "Show the user a batch's plan, price and a side-by-side preview, as a card where the host can.",
        toolset: "files",
        scope: Scope::BatchesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<ShownTranslation> {
        let mut batch = BatchView::new(call.batch(&self.batch_id).await?)?;
        // The segments say the same, with their codes explained.
        batch.plan.iter_mut().for_each(|plan| plan.preview.clear());
        let pairs = batch.plan.as_ref().map_or(&[][..], |plan| &plan.languages);
        let shown = &pairs[..pairs.len().min(PREVIEW_LANGUAGES)];
        let mut segments = Vec::new();
        for pair in shown {
            let list = ListSegments {
                batch_id: batch.id.clone(),
                language: Some(pair.target.to_string()),
                paging: Paging { limit: Some((PREVIEW_SEGMENTS / shown.len()) as u64), cursor: None },
                ..ListSegments::default()
            };
            segments.extend(call.service.call(call.session, list).await?.data);
        }
        let languages = pairs.iter().flat_map(|pair| [&pair.source, &pair.target]);
        let right_to_left = languages.filter(|language| language.is_right_to_left()).map(Language::to_string).collect();
        let is_served = matches!(call.session.surface, Surface::McpHttp | Surface::Rest);
        let page_url = is_served.then(|| call.service.settings().link(&format!("batches/{}", batch.id)));
        Ok(ShownTranslation { batch, segments, right_to_left, page_url })
    }
}
