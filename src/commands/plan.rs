//! A plan as text.

use serde_json::json;
use tolka_service::Plan;

pub(super) fn describe(plan: &Plan) -> String {
    let engines = plan.engines.iter().map(|tier| {
        let models = if tier.models.is_empty() { String::new() } else { format!(" ({})", tier.models.join(", ")) };
        let name = json!(tier.tier);
        let memory = (tier.memory_words > 0).then(|| format!(", {} words from the memory", tier.memory_words));
        format!(
            "{}: {} credits, {}{models} on {}{}",
            name.as_str().unwrap_or_default(),
            tier.credits,
            tier.engine,
            tier.host,
            memory.unwrap_or_default()
        )
    });
    let parts = plan.totals.words_by_part.iter().map(|(part, words)| format!("{part}: {words}"));
    let preview = plan.preview.iter().map(|item| format!("{}: {}", item.location, item.source_text.replace('\n', " ")));
    let sections = [
        ("Will translate", plan.will_translate.clone()),
        ("Words by part", parts.collect()),
        ("Will not touch", plan.will_not_touch.clone()),
        ("Rules", plan.special_rules.clone()),
        ("Terms that recur", plan.suggested_terms.iter().map(|suggested| suggested.term.clone()).collect()),
        ("Assumptions", plan.assumptions.clone()),
        ("Warnings", plan.warnings.clone()),
        ("Not included", plan.not_included.clone()),
        ("Price", engines.collect()),
        ("Preview", preview.collect()),
    ];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    sections.fold(plan.summary.clone(), |text, (title, lines)| format!("{text}\n{title}:\n  {}", lines.join("\n  ")))
}
