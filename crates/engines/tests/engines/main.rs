//! The engines through their public interface. The ignored tests fetch real models from the hub.

mod deepl;
mod hub;
mod llm;
mod mock_hub;
mod providers;
mod real_model;
mod repair;

use std::sync::Arc;

use tolka_engines::{Engine, Guidance, Job, Pair, Quality, Report, Translated};
use tolka_text::{Code, CodeKind, Content, Piece, Segment};

fn pair(from: &str, to: &str) -> Pair {
    Pair { from: from.parse().unwrap(), to: to.parse().unwrap() }
}

fn job(keep: &[&str]) -> Job {
    let guidance = Guidance { keep: keep.iter().map(|&term| term.to_owned()).collect(), ..Guidance::default() };
    Job { pair: pair("en", "de"), quality: Quality::Standard, guidance }
}

fn silent() -> Report {
    Arc::new(drop)
}

/// A segment in its wire form. Its standalone codes are of the given kinds, and words after those.
fn segment(wire: &str, kinds: &[CodeKind]) -> Segment {
    let source = Content::from_wire(wire);
    let mut kinds = kinds.iter().copied();
    let codes = source.pieces().iter().filter_map(|piece| match piece {
        Piece::Open(_) => Some(Code::new(CodeKind::Pair, "bold")),
        Piece::Code(_) => Some(Code::new(kinds.next().unwrap_or(CodeKind::Word), "{name}")),
        Piece::Text(_) | Piece::Close(_) => None,
    });
    Segment { codes: codes.collect(), source, ..Segment::default() }
}

async fn translate(engine: &dyn Engine, job: &Job, wires: &[&str]) -> Translated {
    let segments: Vec<Segment> = wires.iter().map(|wire| segment(wire, &[])).collect();
    tolka_engines::translate(engine, job, &segments, &silent()).await.unwrap()
}

/// The wire form of each target, or `FAILED`.
fn targets(translated: &Translated) -> Vec<String> {
    let targets = translated.outcomes.iter().map(|outcome| outcome.target.as_ref());
    targets.map(|target| target.map_or_else(|| "FAILED".to_owned(), Content::to_wire)).collect()
}
