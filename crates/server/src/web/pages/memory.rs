//! The translation memory: what it holds, a search, and TMX in and out.

use std::collections::BTreeMap;

use askama::Template;
use axum::body::Body;
use axum::response::Response;
use serde_json::{Value, json};
use tolka_service::Result;
use tolka_service::operations::memory::{
    DeleteMemory, GetMemory, ImportMemory, ListMemory, MemoryEntry, MemorySummary, PairCount, SearchMemory,
};

use crate::http::files::named_file;
use crate::web::visit::{Outcome, Visit};
use crate::web::{show, wording};

#[derive(Template)]
#[template(path = "memory.html")]
struct Memory<'a> {
    visit: &'a Visit,
    summary: &'a MemorySummary,
    /// The languages that are shown. `None` while the memory is empty.
    shown: Option<&'a PairCount>,
    /// After a search, each with its score.
    entries: Vec<(MemoryEntry, Option<f64>)>,
    next_cursor: Option<String>,
}

/// The value of the field `pair`.
fn pair_name(pair: &PairCount) -> String {
    format!("{}:{}", pair.source_language, pair.target_language)
}

fn pair_title(pair: &PairCount) -> String {
    format!("{} to {}", show::language(&pair.source_language), show::language(&pair.target_language))
}

fn filter(pair_name: &str) -> Value {
    let (source, target) = pair_name.split_once(':').unzip();
    json!({ "source_language": source, "target_language": target })
}

fn codes(entry: &MemoryEntry) -> BTreeMap<usize, String> {
    entry.codes.iter().filter_map(|(number, label)| Some((number.parse().ok()?, label.clone()))).collect()
}

pub async fn show(visit: Visit) -> Result<Response> {
    let (summary, query) = (visit.call::<GetMemory>(json!({})).await?, &visit.query);
    let shown = summary.pairs.iter().find(|pair| pair_name(pair) == query.text("pair")).or(summary.pairs.first());
    let mut page = Memory { visit: &visit, summary: &summary, shown, entries: Vec::new(), next_cursor: None };
    if let Some(pair) = shown {
        let mut arguments = filter(&pair_name(pair));
        if let Some(text) = query.get("search") {
            arguments["text"] = text.into();
            let matches = visit.call::<SearchMemory>(arguments).await?.data.into_iter();
            page.entries = matches.map(|found| (found.entry, Some(found.score))).collect();
        } else {
            arguments["cursor"] = query.get("cursor").into();
            let listed = visit.call::<ListMemory>(arguments).await?;
            page.entries = listed.data.into_iter().map(|entry| (entry, None)).collect();
            page.next_cursor = listed.next_cursor;
        }
    }
    Ok(visit.page("Memory", &page))
}

pub async fn act(visit: Visit) -> Outcome {
    match visit.intent() {
        "import" => {
            let result = visit.call::<ImportMemory>(json!({ "upload_id": visit.upload_id()? })).await?;
            let (imported, skipped) = (show::count(result.imported, "translation"), show::number(result.skipped));
            visit.done_here(&format!("Imported {imported}. Left out as incomplete or faulty: {skipped}."))
        }
        "erase" => {
            visit.confirm("Erase this translation from the memory? Files that have it keep it.", "Erase")?;
            visit.call::<DeleteMemory>(json!({ "ids": [visit.form.text("id")] })).await?;
            visit.done_here("Erased.")
        }
        _ => visit.unknown_intent(),
    }
}

pub async fn download(visit: Visit) -> Result<Response> {
    let filter = serde_json::from_value(filter(visit.query.text("pair")))?;
    let pieces = visit.node.service.export_memory(visit.session.clone(), filter).await?;
    Ok(named_file("memory.tmx", "application/octet-stream", Body::from_stream(pieces)))
}
