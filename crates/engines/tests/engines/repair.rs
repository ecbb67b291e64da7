//! The check-and-repair loop against an engine that misbehaves, and the pseudo engine.

use std::sync::Mutex;

use async_trait::async_trait;
use tolka_engines::{Attempt, Description, Engine, Engines, Error, Item, Job, Pair, Pseudo, Reply, Report};
use tolka_text::{Content, IssueCode};

use crate::{job, pair, segment, silent, targets, translate};

/// Gives the scripted replies, one list for each attempt, and records what it was sent.
struct Scripted {
    description: Description,
    script: Vec<Vec<(usize, &'static str)>>,
    requests: Mutex<Vec<Vec<String>>>,
}

impl Scripted {
    fn new(script: &[&[(usize, &'static str)]]) -> Self {
        let description =
            Description { name: "mock".into(), attempts: 3, is_free: false, ..Pseudo::default().description().clone() };
        Self {
            description,
            script: script.iter().map(|replies| replies.to_vec()).collect(),
            requests: Mutex::default(),
        }
    }

    fn requests(&self) -> Vec<Vec<String>> {
        self.requests.lock().unwrap().clone()
    }
}

#[async_trait]
impl Engine for Scripted {
    fn description(&self) -> &Description {
        &self.description
    }

    async fn models(&self, _: &Pair) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    async fn attempt(&self, _: &Job, items: &[Item<'_>], _: &Report) -> Result<Attempt, Error> {
        let mut requests = self.requests.lock().unwrap();
        let replies = self.script.get(requests.len()).ok_or_else(|| Error::Unavailable("out of order".into()))?;
        let show = |item: &Item| {
            item.issues.iter().fold(item.segment.source.to_wire(), |shown, issue| format!("{shown} {:?}", issue.code))
        };
        requests.push(items.iter().map(show).collect());
        let replies = replies.iter().map(|&(id, wire)| Reply { id, target: Ok(Content::from_wire(wire)) });
        Ok(Attempt { replies: replies.collect(), models: vec!["model".into()], ..Attempt::default() })
    }
}

#[tokio::test]
async fn replies_are_matched_by_id_and_only_bad_ones_are_sent_again() {
    let first: &[_] = &[(9, "Neun"), (3, "Vier"), (3, "Vier"), (2, "Drei"), (2, "Zwei"), (0, "Eins")];
    let engine = Scripted::new(&[first, &[(2, "Drei"), (1, "Zwei"), (0, "Ungefragt")]]);
    let translated = translate(&engine, &job(&[]), &["One", "Two", "Three", "Four"]).await;
    assert_eq!(targets(&translated), ["Eins", "Zwei", "Drei", "Vier"]);
    assert_eq!(engine.requests()[1], ["Two NoTranslation", "Three NoTranslation"]);
    assert_eq!(translated.models, ["model"]);
}

#[tokio::test]
async fn an_error_is_retried_with_its_reason_and_then_fails_the_segment() {
    let refusal = "I'm sorry, I cannot translate that.";
    let engine = Scripted::new(&[&[(0, "Hallo"), (1, refusal)], &[(0, "Hallo <x1/>"), (1, "")], &[(1, refusal)]]);
    let translated = translate(&engine, &job(&[]), &["Hello <x1/>", "Kill the guard"]).await;
    assert_eq!(targets(&translated), ["Hallo <x1/>", "FAILED"]);
    assert_eq!(engine.requests()[1], ["Hello <x1/> CodeLost", "Kill the guard Refusal"]);
    assert_eq!(engine.requests()[2], ["Kill the guard Empty"]);
    assert_eq!(translated.outcomes[1].issues[0].code, IssueCode::Refusal);
}

#[tokio::test]
async fn a_warning_is_retried_once_and_the_better_attempt_is_kept() {
    let (echo, price) = ("The shop opens at noon.", "It costs 250.");
    let first: &[_] = &[(0, echo), (1, echo), (2, "Es kostet 205."), (3, "USB")];
    let engine = Scripted::new(&[first, &[(0, "Der Laden öffnet mittags."), (1, echo), (2, "")]]);
    let translated = translate(&engine, &job(&[]), &[echo, echo, price, "USB"]).await;
    assert_eq!(targets(&translated), ["Der Laden öffnet mittags.", echo, "Es kostet 205.", "USB"]);
    let flags = translated.outcomes.iter().map(|outcome| outcome.issues.first().map(|issue| issue.code));
    assert_eq!(Vec::from_iter(flags), [None, Some(IssueCode::SameAsSource), Some(IssueCode::NumberChanged), None]);
    assert_eq!(engine.requests().iter().map(Vec::len).collect::<Vec<_>>(), [4, 3]);
}

#[tokio::test]
async fn a_deterministic_engine_is_asked_once() {
    let mut engine = Scripted::new(&[&[(0, "Hallo")]]);
    engine.description.attempts = 1;
    assert_eq!(targets(&translate(&engine, &job(&[]), &["Hello <x1/>"]).await), ["FAILED"]);
}

#[tokio::test]
async fn a_fault_of_the_engine_stops_the_chunk() {
    let result = tolka_engines::translate(&Scripted::new(&[]), &job(&[]), &[segment("Hello", &[])], &silent()).await;
    assert_eq!(result.unwrap_err().code(), "engine_unavailable");
}

#[tokio::test]
async fn kept_terms_never_reach_the_engine() {
    let engine = Scripted::new(&[&[(0, "<x2/> für <x1/>")]]);
    let translated = translate(&engine, &job(&["red kettle"]), &["RED Kettle for <x1/>", "red kettle"]).await;
    assert_eq!(engine.requests(), [["<x2/> for <x1/>"]]);
    assert_eq!(targets(&translated), ["RED Kettle für <x1/>", "red kettle"]);
    assert!(translated.outcomes.iter().all(|outcome| outcome.issues.is_empty()));
}

#[tokio::test]
async fn pseudo_accents_all_but_codes_and_kept_terms() {
    for (source, keep, expected) in [
        ("Save AEIOU", &[][..], "«Sávé ÁÉÍÓÚ»"),
        ("<x1/> on <g2>one</g2>", &[], "«<x1/> ón <g2>óné</g2>»"),
        ("A KETTLE, a kettle, two kettles", &["Kettle"], "«Á KETTLE, á kettle, twó kéttlés»"),
        ("Use Acme Cloud or acme", &["acme", "Acme Cloud", " "], "«Úsé Acme Cloud ór acme»"),
        ("Die STRASSE zur Große Straße", &["straße"], "«Díé STRASSE zúr Gróßé Straße»"),
        ("Use C++ at Joe’s", &["c++", "Joe's"], "«Úsé C++ át Joe’s»"),
        ("使用Tolka的 app", &["tolka"], "«使用Tolka的 ápp»"),
    ] {
        assert_eq!(targets(&translate(&Pseudo::default(), &job(keep), &[source]).await), [expected]);
    }
}

#[tokio::test]
async fn an_unknown_engine_is_refused_with_the_known_ones() {
    let mut engines = Engines::default();
    engines.add(Pseudo::default());
    let error = engines.models("deepl", &pair("en", "de")).await.unwrap_err();
    assert_eq!(error.to_string(), "There is no engine named \"deepl\". Choose one of: pseudo.");
}
