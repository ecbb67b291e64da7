//! Review and corrections, within a job and across jobs.

use super::*;

fn text(id: &Value, text: &str) -> Value {
    json!({ "translations": { id.as_str().unwrap(): text } })
}

#[tokio::test]
async fn a_job_stays_in_review_until_every_segment_is_accepted() {
    let site = Site::empty().await;
    site.add("en.json", r#"{"a": "Open it", "b": "LOSE it"}"#).await;
    let (a, b) = (site.id("a").await, site.id("b").await);
    let job = site.translate(json!({ "review": true })).await;
    assert_eq!(job["status"], "in_review");
    let reviewed = json!({ "filename": "en.json", "language": "de", "format": "content", "reviewed_only": true });
    assert_eq!(site.ok("get_project_file", reviewed.clone()).await["untranslated"], 2);

    site.submit(&job, json!({ "accept": [a] })).await;
    site.submit(&job, text(&b, "Verlier es")).await;
    assert_eq!(site.states("de").await, json!(["reviewed", "done"]));
    assert_eq!(site.ok("get_project_file", reviewed).await["content"], r#"{"a": "OPEN IT", "b": "LOSE it"}"#);
    assert_eq!(site.job(&job).await["status"], "in_review");
    site.refused("create_job", json!({ "name": "B", "string_ids": [b] }), ErrorCode::InvalidState, "open job").await;
    site.submit(&job, json!({ "accept": [b] })).await;
    assert_eq!(site.job(&job).await["status"], "completed");
}

#[tokio::test]
async fn results_and_corrections_enter_the_memory_and_leave_it_with_the_project() {
    let site = Site::new().await;
    let job = site.translate(json!({})).await;
    site.submit(&job, text(&site.id("quit").await, "Jetzt beenden")).await;
    let remembered = async |text: &str| {
        let search = json!({ "text": text, "source_language": "en", "target_language": "de" });
        column(&site.app.ok("search_memory", search).await, "target")
    };
    assert_eq!(remembered("Open the door").await[0], "OPEN THE DOOR");
    assert_eq!(remembered("Quit now").await[0], "Jetzt beenden");
    site.ok("delete_project", json!({})).await;
    assert_eq!(remembered("Quit now").await, json!([]));
}

#[tokio::test]
async fn a_review_can_be_cancelled_and_keeps_what_is_translated() {
    let site = Site::new().await;
    let job = site.translate(json!({ "review": true })).await;
    assert_eq!(site.app.ok("cancel_job", json!({ "job_id": job["id"] })).await["status"], "cancelled");
    site.submit(&job, json!({ "accept": [site.id("open").await] })).await;
    assert_eq!(site.job(&job).await["status"], "cancelled");
    assert_eq!(site.states("de").await, json!(["reviewed", "done", "done"]));
}

#[tokio::test]
async fn what_people_type_reaches_the_strings_while_the_job_waits_for_more() {
    let site = Site::new().await;
    let job = site.authorize(&site.create_job(json!({ "engine": "human" })).await).await;
    site.submit(&job, text(&site.id("quit").await, "Jetzt beenden")).await;
    let german = site.string("quit").await["translations"]["de"].take();
    assert_eq!(fields(&german, "target origin job_id"), json!(["Jetzt beenden", "person", job["id"]]));
    assert_eq!(site.job(&job).await["status"], "translating");
}

#[tokio::test]
async fn no_job_replaces_a_correction_unseen() {
    let site = Site::new().await;
    let (open, quit) = (site.id("open").await, site.id("quit").await);
    let first = site.translate(json!({})).await;
    site.submit(&first, text(&open, "Mach die Tür auf")).await;
    let second = site.create_job(json!({ "string_ids": [open, quit], "engine": "pseudo" })).await;
    assert_eq!(site.keys(json!({ "job_id": second["id"] })).await, json!(["quit"]));

    let refused = async |id: &Value, words: &str| {
        let rejected = site.submit(&first, text(id, "Zu spät")).await["rejected"][0].take();
        assert!(
            rejected["code"] == "version_conflict" && rejected["message"].as_str().unwrap().contains(words),
            "{rejected}"
        );
    };
    refused(&quit, second["id"].as_str().unwrap()).await;
    site.work(&site.authorize(&second).await).await;
    site.submit(&second, text(&quit, "Jetzt beenden")).await;
    refused(&quit, second["batch_id"].as_str().unwrap()).await;
    site.add("en.json", &APP.replace("door", "gate")).await;
    refused(&open, "source has changed").await;
    assert_eq!(site.submit(&first, text(&json!("str_1"), "Was")).await["rejected"][0]["code"], "unknown_id");

    site.submit(&first, text(&site.id("hello").await, "Hallo <x1/>")).await;
    assert_eq!(
        site.file("en.json", "de").await,
        r#"{"open": "Open the gate", "hello": "Hallo {name}", "quit": "Jetzt beenden"}"#
    );
    site.translate(json!({ "string_ids": [quit], "retranslate": true })).await;
    assert_eq!(site.string("quit").await["translations"]["de"]["target"], "QUIT NOW");
}
