//! Members, assignees, and who sees what.

use tolka_service::ErrorCode::*;

use super::*;
use crate::team::PASSWORD;

impl Site {
    async fn join(&self, email: &str, role: &str) {
        self.app.ok("add_user", json!({ "email": email, "role": role, "password": PASSWORD })).await;
    }

    /// Signs in anew for the call, as a request reads the user's projects anew.
    async fn call_by(&self, email: &str, name: &str, arguments: Value) -> tolka_service::Result<Value> {
        let service = &self.app.service;
        let caller = service.browser_session(&service.sign_in(email, PASSWORD, None).await?.secret).await?.caller;
        self.app.call_as(&Session { caller, ..self.app.session.clone() }, name, arguments).await
    }
}

#[tokio::test]
async fn a_requester_is_a_member_of_what_they_create_and_cannot_authorize() {
    let (site, ria, max) = (Site::empty().await, "ria@example.com", "max@example.com");
    site.join(ria, "requester").await;
    site.join(max, "manager").await;
    let create =
        json!({ "name": "Own", "source_language": "en", "target_languages": ["de"], "members": ["Max@example.com"] });
    let project = site.call_by(ria, "create_project", create).await.unwrap();
    assert_eq!(project["members"], json!([max, ria]));
    let file = json!({ "project_id": project["id"], "filename": "en.json", "content": APP });
    site.call_by(ria, "add_project_file", file).await.unwrap();
    let job = site.call_by(ria, "create_job", json!({ "project_id": project["id"], "name": "Please" })).await.unwrap();

    let authorize = json!({ "job_id": job["id"], "expected_plan_revision": 1 });
    let approve = json!({ "batch_id": job["batch_id"], "expected_plan_revision": 1 });
    for (name, arguments) in [("authorize_job", &authorize), ("approve_translation", &approve)] {
        assert_eq!(site.call_by(ria, name, arguments.clone()).await.unwrap_err().code, InsufficientScope);
    }
    let job = site.call_by(max, "authorize_job", authorize).await.unwrap();
    assert_eq!(fields(&job, "created_by authorized_by"), json!([ria, max]));
}

#[tokio::test]
async fn only_members_see_a_project_its_jobs_and_their_batches() {
    let (site, max) = (Site::new().await, "max@example.com");
    site.join(max, "manager").await;
    let job = site.translate(json!({})).await;
    let (of_job, of_batch) = (json!({ "job_id": job["id"] }), json!({ "batch_id": job["batch_id"] }));
    let calls = [
        ("list_strings", site.within(json!({}))),
        ("get_project_file", site.within(json!({ "filename": "en.json", "language": "de", "format": "content" }))),
        ("translate_text", site.within(json!({ "texts": ["Hello there"], "target_language": "de" }))),
        ("set_project_members", site.within(json!({ "members": [max] }))),
        ("get_job", of_job.clone()),
        ("update_job", of_job),
        ("get_batch", of_batch.clone()),
        ("list_segments", of_batch),
    ];
    for is_member in [false, true] {
        site.ok("set_project_members", json!({ "members": is_member.then_some(max).as_slice() })).await;
        for (name, arguments) in &calls {
            let refusal = site.call_by(max, name, arguments.clone()).await.err().map(|error| error.code);
            assert_eq!(refusal, (!is_member).then_some(NotFound), "{name}");
        }
        for list in ["list_projects", "list_jobs", "list_batches", "list_events"] {
            let page = site.call_by(max, list, json!({})).await.unwrap().to_string();
            let shows = |id: &Value| page.contains(id.as_str().unwrap());
            assert_eq!(shows(&site.project) || shows(&job["batch_id"]), is_member, "{list}: {page}");
        }
    }
}

#[tokio::test]
async fn jobs_are_found_by_assignee_status_and_date() {
    let (site, tom) = (Site::new().await, "tom@example.com");
    site.join(tom, "translator").await;
    let late = site.create_job(json!({ "due_date": "2020-01-31T23:30:00-02:00", "assignees": [tom] })).await;
    assert_eq!(fields(&late, "due_date overdue assignees"), json!(["2020-02-01", true, [tom]]));
    assert!(late["notes"][0].as_str().unwrap().contains("not a member"));
    let done = site.translate(json!({ "target_languages": ["pl"], "due_date": "2020-01-01" })).await;
    for (filter, job) in [
        (json!({ "assignee": "Tom@example.com" }), &late),
        (json!({ "overdue": true }), &late),
        (json!({ "overdue": false }), &done),
        (site.within(json!({ "status": "completed" })), &done),
    ] {
        assert_eq!(column(&site.app.ok("list_jobs", filter.clone()).await, "id"), json!([job["id"]]), "{filter}");
    }
    let changed = site.app.ok("update_job", json!({ "job_id": late["id"], "name": "Later", "due_date": "" })).await;
    assert_eq!(fields(&changed, "name due_date overdue assignees"), json!(["Later", null, false, [tom]]));
    site.app.ok("remove_user", json!({ "user_id": tom })).await;
    assert_eq!(site.job(&late).await["assignees"], json!([]));
}
