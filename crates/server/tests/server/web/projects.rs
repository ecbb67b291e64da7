//! The pages of projects and jobs.

use super::*;

#[tokio::test]
async fn a_project_goes_from_its_first_file_to_a_reviewed_job() {
    let site = Site::with_pseudo_tiers().await;
    let (owner, requester) = (site.member("owner").await, site.member("requester").await);
    let german = ("target_languages", "de");
    let created = owner.post("/projects", &[("name", "Shop"), ("source_language", "en"), german]).await;
    let project = created.leads_to();
    let file = r#"{"buy": "Buy now", "cart": "Your cart", "pay": "Pay here"}"#;
    owner.upload(project, "en.json", file, &[("intent", "add_file")]).await.leads_to();
    requester.get(project).await.shows(404, "Nothing here");
    owner.post(project, &[("intent", "members"), ("members", "requester@example.com")]).await.leads_to();
    assert!(!requester.get(project).await.shows(200, "en.json").text.contains("Delete the project"));

    let strings = format!("{project}/strings");
    let (buy, cart) =
        (owner.get(&format!("{strings}?search=buy")).await, owner.get(&format!("{strings}?search=cart")).await);
    let [buy, cart] = [&buy, &cart].map(|page| ("string_ids", page.field("string_ids")));
    requester.post(&strings, &[("intent", "add"), buy, ("tags", "spring")]).await.leads_to();
    assert!(!owner.get(&format!("{strings}?tags=spring")).await.shows(200, "Buy now").text.contains("Your cart"));

    let draft = requester.post(&strings, &[("intent", "add_to_job"), buy]).await;
    requester.get(draft.leads_to()).await.shows(200, "the 1 string that you ticked");
    let created = requester.post(draft.leads_to(), &[("name", "Spring"), german, ("review", "on")]).await;
    let (job, id) = (created.leads_to(), created.leads_to().strip_prefix("/jobs/").unwrap());
    requester.post(&strings, &[("intent", "add_to_job"), ("job_id", id), cart]).await.leads_to();
    requester.get(job).await.shows(200, "2 strings").shows(200, "has to approve");
    requester.confirm(&format!("{strings}?job_id={id}"), &[("intent", "remove_from_job"), cart]).await.leads_to();
    let change =
        [("intent", "change"), ("name", "Spring"), ("due_date", "2001-02-03"), ("assignees", "owner@example.com")];
    owner.post(job, &change).await.leads_to();
    owner.get("/jobs?mine=yes&overdue=yes").await.shows(200, "3 Feb 2001");

    let plan = owner.get(job).await;
    let approval = [("intent", "approve"), ("plan_revision", plan.field("plan_revision"))];
    requester.post(job, &approval).await.shows(403, "Your role");
    owner.post(job, &approval).await.leads_to();
    let batch = owner.get(job).await.between("href=\"batches/", "/").to_owned();
    site.work(&batch).await;
    owner.get(job).await.shows(200, "In review");
    let review = format!("/batches/{batch}/review");
    let page = owner.get(&review).await;
    page.shows(200, &format!("class=\"back\" href=\"jobs/{id}\""));
    owner.post(&review, &[("intent", "accept_page"), ("shown", page.field("shown"))]).await.leads_to();
    owner.get(job).await.shows(200, "Completed");
    let download = owner.get(&format!("{project}/download?filename=en.json&language=de&reviewed_only=yes")).await;
    assert!(download.shows(200, "«Búy nów»").header("content-disposition").starts_with("attachment;"));

    let rest = owner.post(&format!("{project}/new-job"), &[("name", "Rest"), german]).await;
    owner.confirm(rest.leads_to(), &[("intent", "cancel")]).await.leads_to();
    owner.post(project, &[("intent", "change"), ("name", "Store"), german]).await.leads_to();
    owner.confirm(project, &[("intent", "remove_file"), ("filename", "en.json")]).await.leads_to();
    owner.get("/projects").await.shows(200, "Store");
    assert_eq!(owner.confirm(project, &[("intent", "delete")]).await.leads_to(), "/projects");
}
