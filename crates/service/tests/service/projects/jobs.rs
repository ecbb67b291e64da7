//! Jobs, from their plan to their results.

use tolka_service::ErrorCode::*;

use super::*;

#[tokio::test]
async fn a_job_spends_nothing_until_authorized_and_then_fills_the_strings() {
    let site = Site::new().await;
    let job = site.ok("create_job", json!({ "name": "Spring" })).await;
    assert_eq!(fields(&job, "status strings plan_revision"), json!(["awaiting_authorization", 3, 1]));
    assert_eq!(job["plan"]["credits"]["standard"], 12);
    site.work(&job).await;
    assert!(site.app.log.sent.lock().unwrap().is_empty());
    let authorize =
        |revision, limit| json!({ "job_id": job["id"], "expected_plan_revision": revision, "max_credits": limit });
    site.app.refused("authorize_job", authorize(2, 99), PlanChanged, "get_job").await;
    site.app.refused("authorize_job", authorize(1, 11), OverBudget, "12 credits").await;

    let done = site.run(&job).await;
    assert_eq!(fields(&done, "status credits_charged authorized_by"), json!(["completed", 12, "local"]));
    assert_eq!(fields(&done["progress"], "percent segments translated"), json!([100, 6, 6]));
    assert_eq!(site.authorize(&job).await, done);
    assert_eq!(site.states("pl").await, json!(["done", "done", "done"]));
    assert_eq!(
        site.file("en.json", "pl").await,
        r#"{"open": "OPEN THE DOOR", "hello": "HELLO {name}", "quit": "QUIT NOW"}"#
    );
    site.refused("create_job", json!({ "name": "Again" }), NothingToTranslate, "retranslate").await;
    let usage = site.app.ok("get_usage", json!({ "group_by": "project" })).await;
    assert!(usage.to_string().contains(site.project.as_str().unwrap()), "{usage}");
}

#[tokio::test]
async fn a_string_is_in_one_open_job_for_each_language() {
    let site = Site::new().await;
    let (open, quit) = (site.id("open").await, site.id("quit").await);
    let first = site.create_job(json!({ "string_ids": [open, quit] })).await;
    let holder = first["id"].as_str().unwrap();
    site.refused("create_job", json!({ "name": "B", "string_ids": [open] }), InvalidState, holder).await;
    site.ok("create_job", json!({ "name": "B", "string_ids": [open], "instruction": "Into Polish" })).await;
    let rest = site.create_job(json!({})).await;
    assert!(rest["strings"] == 1 && rest["notes"][0].as_str().unwrap().contains("another open job"), "{rest}");
    let add = json!({ "job_id": rest["id"], "string_ids": [quit] });
    site.app.refused("add_strings_to_job", add.clone(), InvalidState, holder).await;

    let smaller = site.app.ok("update_job", json!({ "job_id": holder, "remove_string_ids": [quit] })).await;
    assert_eq!(fields(&smaller, "strings plan_revision batch_id"), json!([1, 2, first["batch_id"]]));
    assert_eq!(smaller["plan"]["totals"]["words"], 3);
    assert_eq!(site.app.ok("add_strings_to_job", add).await["plan"]["totals"]["segments"], 2);
    site.app.ok("cancel_translation", json!({ "batch_id": first["batch_id"] })).await;
    assert_eq!(site.create_job(json!({})).await["strings"], 1);
    assert_eq!(site.job(&first).await["status"], "cancelled");
}

#[tokio::test]
async fn racing_requests_neither_share_nor_lose_a_string() {
    let site = Site::new().await;
    let create = || site.app.call_as(&site.app.session, "create_job", site.within(json!({ "name": "Race" })));
    let outcomes = futures_util::future::join_all((0..4).map(|_| create())).await;
    let jobs: Vec<_> = outcomes.iter().flatten().collect();
    assert_eq!(jobs.len(), 1, "{outcomes:?}");
    assert_eq!(column(&site.app.ok("list_batches", json!({})).await, "id"), json!([jobs[0]["batch_id"]]));

    site.app.ok("cancel_job", json!({ "job_id": jobs[0]["id"] })).await;
    let job = site.create_job(json!({ "string_ids": [site.id("open").await] })).await;
    let add = |id| site.app.ok("add_strings_to_job", json!({ "job_id": job["id"], "string_ids": [id] }));
    let (hello, quit) = (site.id("hello").await, site.id("quit").await);
    tokio::join!(add(hello), add(quit));
    site.run(&site.job(&job).await).await;
    assert_eq!(site.states("de").await, json!(["done", "done", "done"]));
}

#[tokio::test]
async fn strings_added_to_an_authorized_job_wait_for_a_new_authorization() {
    let site = Site::new().await;
    let (open, quit) = (site.id("open").await, site.id("quit").await);
    let first = site.authorize(&site.create_job(json!({ "string_ids": [open], "engine": "pseudo" })).await).await;
    let remove = |id| json!({ "job_id": first["id"], "remove_string_ids": [id] });
    site.app.refused("update_job", remove(&open), InvalidState, "being translated").await;
    let add = json!({ "job_id": first["id"], "string_ids": [open, quit] });
    let second = site.app.ok("add_strings_to_job", add.clone()).await;
    assert_eq!(fields(&second, "status strings plan_revision"), json!(["awaiting_authorization", 2, 2]));
    assert_eq!(second["plan"]["totals"]["segments"], 1);
    site.work(&first).await;
    site.work(&second).await;
    assert_eq!(site.states("de").await, json!(["done", "pending", "pending"]));
    let repeated = json!({ "job_id": first["id"], "expected_plan_revision": 1 });
    site.app.refused("authorize_job", repeated, PlanChanged, "revision 2").await;

    assert_eq!(site.app.ok("update_job", remove(&quit)).await["status"], "completed");
    let third = site.app.ok("add_strings_to_job", add.clone()).await;
    assert_eq!(third["plan_revision"], 3);
    assert_eq!(site.run(&third).await["status"], "completed");
    assert_eq!(site.string("quit").await["translations"]["de"]["target"], "«Qúít nów»");
    assert_eq!(site.app.ok("add_strings_to_job", add).await["status"], "completed");
}

#[tokio::test]
async fn planning_and_approving_its_batch_directly_keeps_the_job_consistent() {
    let site = Site::new().await;
    let job = site.ok("create_job", json!({ "name": "Both" })).await;
    site.app.ok("plan_translation", json!({ "batch_id": job["batch_id"], "target_languages": ["pl"] })).await;
    assert_eq!(site.job(&job).await["plan_revision"], 2);
    site.app.approve(&job["batch_id"]).await;
    assert_eq!(site.job(&job).await["status"], "translating");
    assert_eq!(site.create_job(json!({})).await["strings"], 3);
    site.work(&job).await;

    // Nothing has looked at the project since the batch ended.
    site.app.ok("delete_batch", json!({ "batch_id": job["batch_id"] })).await;
    assert_eq!(fields(&site.job(&job).await, "status batches"), json!(["completed", []]));
    assert_eq!(site.states("pl").await, json!(["done", "done", "done"]));
}

#[tokio::test]
async fn a_source_that_changes_is_planned_anew_before_authorization_and_stale_after() {
    let site = Site::new().await;
    let job = site.create_job(json!({})).await;
    site.add("en.json", r#"{"open": "Open the gate", "hello": "Hello {name}"}"#).await;
    let job = site.job(&job).await;
    assert_eq!(fields(&job, "strings plan_revision"), json!([2, 2]));
    site.authorize(&job).await;
    site.add("en.json", r#"{"open": "Open the gate", "hello": "Goodbye {name}"}"#).await;
    site.work(&job).await;
    assert_eq!(site.states("de").await, json!(["done", "stale"]));
    assert_eq!(site.file("en.json", "de").await, r#"{"open": "OPEN THE GATE", "hello": "Goodbye {name}"}"#);

    let next = site.create_job(json!({})).await;
    site.ok("remove_project_file", json!({ "filename": "en.json" })).await;
    assert_eq!(fields(&site.job(&next).await, "status strings"), json!(["cancelled", 0]));
}

#[tokio::test]
async fn a_failed_job_keeps_its_finished_work_and_frees_the_rest() {
    let site = Site::empty().await;
    site.add("en.json", r#"{"a": "One two three four", "b": "OUTAGE two three four"}"#).await;
    let job = site.translate(json!({})).await;
    assert_eq!((&job["status"], &job["error"]["code"]), (&json!("failed"), &json!("engine_unavailable")));
    assert_eq!(site.states("de").await, json!(["done", "pending"]));
    let other = site.create_job(json!({ "engine": "pseudo" })).await;

    site.app.ok("plan_translation", json!({ "batch_id": job["batch_id"] })).await;
    assert_eq!(fields(&site.job(&job).await, "status strings"), json!(["awaiting_authorization", 1]));
    assert_eq!(site.string("b").await["translations"]["de"]["job_id"], other["id"]);
}

#[tokio::test]
async fn select_narrows_a_job() {
    let site = Site::new().await;
    let job = site.create_job(json!({ "select": { "exclude_keys": ["hello"] } })).await;
    assert_eq!(site.keys(json!({ "job_id": job["id"] })).await, json!(["open", "quit"]));
}

#[tokio::test]
async fn a_plan_changes_only_once_its_new_strings_are_stored() {
    let site = Site::new().await;
    let job = site.create_job(json!({ "string_ids": [site.id("open").await] })).await;
    let more = json!({ "job_id": job["id"], "string_ids": [site.id("quit").await] });
    let folder = site.app.service.settings().home.join("blobs").join(job["batch_id"].as_str().unwrap());
    std::fs::rename(&folder, folder.with_extension("aside")).unwrap();
    std::fs::write(&folder, "a file in the folder's way").unwrap();
    site.app.refused("add_strings_to_job", more.clone(), Internal, "Cannot use").await;
    assert_eq!(site.job(&job).await["plan"], job["plan"]);

    std::fs::remove_file(&folder).unwrap();
    std::fs::rename(folder.with_extension("aside"), &folder).unwrap();
    site.app.ok("add_strings_to_job", more).await;
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    for _ in 0..2 {
        let again = json!({ "batch_id": job["batch_id"], "instruction": "into German" });
        assert_eq!(site.app.ok("plan_translation", again).await["plan"]["totals"]["segments"], 2);
    }
}
