//! Projects, their strings and their jobs.

use tolka_store::projects::*;
use tolka_store::team::{NewUser, UserRole};

use super::*;

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

fn string(position: u64, source_hash: i64) -> ProjectString {
    ProjectString {
        id: format!("s{position}"),
        file_id: "file".to_owned(),
        position,
        anchor: position.to_string(),
        name: position.is_multiple_of(2).then(|| "key".to_owned()),
        source_hash,
        search_text: format!("text {position}%"),
        document: "{}".to_owned(),
    }
}

fn translation(string_id: &str, state: StringState) -> Translation {
    let [string_id, language, search_text, document] = [string_id, "de", "größe", "{}"].map(str::to_owned);
    Translation {
        string_id,
        language,
        source_hash: i64::MIN,
        state,
        in_file: false,
        batch_id: None,
        search_text,
        document,
    }
}

fn file(version: u64) -> ProjectFile {
    let [id, name] = ["file", "en.json"].map(str::to_owned);
    ProjectFile { id, name, version, blob_id: format!("blob{version}"), string_count: 120, updated_at: 0 }
}

/// With the member `ada` and 120 strings.
async fn furnished(store: &Store) -> Project {
    let ada = NewUser { id: "ada", name: "Ada", role: UserRole::Viewer, password_hash: "hash" };
    store.add_user(&caller(), ada).await.unwrap();
    let [id, name, source_language, created_by] = ["project", "Shop", "en", "ada"].map(str::to_owned);
    let target_languages = texts(&["de", "pl"]);
    let project = Project { id, name, source_language, target_languages, revision: 0, created_by, created_at: 0 };
    store.create_project(&caller(), &project, &texts(&["ada", "ada"])).await.unwrap();
    let mut change = change(store).await;
    change.put_file(&file(1)).await.unwrap();
    change.put_strings(&(0..120).map(|position| string(position, i64::MIN)).collect::<Vec<_>>()).await.unwrap();
    change.commit().await.unwrap();
    project
}

async fn change(store: &Store) -> ProjectChange {
    let project = store.project(&caller(), "project").await.unwrap().unwrap();
    store.change_project(&caller(), &project).await.unwrap().unwrap()
}

#[tokio::test]
async fn a_project_changes_only_from_its_latest_revision_and_only_its_members_see_it() {
    on_each_store(async |store| {
        let project = furnished(&store).await;
        assert!(store.change_project(&caller(), &project).await.unwrap().is_none());
        assert_eq!(store.project_members(&project).await.unwrap(), ["ada"]);
        for (projects, count) in [(None, 1), (Some(texts(&["project"])), 1), (Some(Vec::new()), 0)] {
            assert_eq!(store.projects(&Caller { projects, ..caller() }, None, 9).await.unwrap().len(), count);
        }
        let mut edit = change(&store).await;
        edit.describe("Store", &texts(&["fr"])).await.unwrap();
        edit.put_file(&file(2)).await.unwrap();
        edit.commit().await.unwrap();
        assert_eq!(store.project(&caller(), "project").await.unwrap().unwrap().target_languages, ["fr"]);
        assert_eq!(store.project_files(&project).await.unwrap()[0].version, 2);
        assert_eq!(store.loose_batches(i64::MAX).await.unwrap(), [("blob1".to_owned(), false)]);

        let mut edit = change(&store).await;
        edit.remove_file(&file(2)).await.unwrap();
        edit.delete().await.unwrap();
        assert_eq!(store.unknown_string(&project, &texts(&["s1"])).await.unwrap().unwrap(), "s1");
    })
    .await;
}

#[tokio::test]
async fn strings_are_found_by_text_tag_and_state() {
    on_each_store(async |store| {
        let (project, mut edit) = (furnished(&store).await, change(&store).await);
        let rows = [translation("s1", StringState::Done), translation("s2", StringState::Reviewed)];
        edit.put_translations(&rows).await.unwrap();
        edit.put_strings(&[string(1, 7)]).await.unwrap();
        edit.remove_strings(&texts(&["s0"])).await.unwrap();
        assert_eq!(edit.add_tag("menu", &texts(&["s2", "s3", "s110"])).await.unwrap(), 3);
        assert_eq!(edit.remove_tag("menu", &texts(&["s3", "s4"])).await.unwrap(), 1);
        edit.commit().await.unwrap();

        let german = || StringFilter { languages: texts(&["de"]), ..StringFilter::default() };
        for (filter, expected) in [
            (StringFilter { search: Some("T 11%".to_owned()), ..german() }, &["s11"][..]),
            (StringFilter { search: Some("GRÖ".to_owned()), ..german() }, &["s1", "s2"]),
            (StringFilter { tags: Some(texts(&["menu"])), ..german() }, &["s2", "s110"]),
            (StringFilter { state: Some(StringState::Stale), ..german() }, &["s1"]),
            (StringFilter { state: Some(StringState::Reviewed), ..german() }, &["s2"]),
            (StringFilter { state: Some(StringState::Pending), ..german() }, &["s3", "s4"]),
            (StringFilter { after: Some(("file".to_owned(), 118)), ..german() }, &["s119"]),
        ] {
            let found = store.strings(&project, filter, 2).await.unwrap();
            assert_eq!(found.iter().map(|string| &string.id).collect::<Vec<_>>(), expected);
        }
        assert_eq!(store.string_tags(&texts(&["s2", "s3"])).await.unwrap(), [("s2".to_owned(), "menu".to_owned())]);
        let counts = store.translation_counts(&project).await.unwrap();
        assert!(counts.len() == 2 && counts.contains(&("de".to_owned(), StringState::Stale, 1)), "{counts:?}");
        let (ids, languages) = (texts(&["s2"]), texts(&["de", "pl"]));
        let slots = store.slots(&project, &languages, SlotFilter { ids: Some(&ids), ..SlotFilter::default() }).await;
        let found: Vec<_> = slots.unwrap().into_iter().map(|slot| slot.translation).collect();
        assert_eq!(found, [Some(rows[1].clone()), None]);
    })
    .await;
}

#[tokio::test]
async fn a_round_is_outdated_until_it_has_seen_its_batch_and_holds_its_strings_while_open() {
    on_each_store(async |store| {
        let (project, caller, german) = (furnished(&store).await, caller(), texts(&["de"]));
        let batch = create(&store, NewBatch { project: Some(project.id.clone()), ..new_batch("job") }, 1).await;
        let job = Job {
            id: "job".to_owned(),
            project_id: project.id.clone(),
            name: "Spring".to_owned(),
            target_languages: german.clone(),
            review: true,
            due_date: Some("2020-01-01".to_owned()),
            status: JobStatus::Completed,
            string_count: 0,
            created_by: "ada".to_owned(),
            created_at: 0,
        };
        let claim = |id: &str| Claim {
            string_id: id.into(),
            language: "de".into(),
            source_hash: 1,
            forms: texts(&["one", "other"]),
        };
        let mut edit = change(&store).await;
        edit.create_job(&job, &texts(&["ada"])).await.unwrap();
        edit.add_round(&job, &batch).await.unwrap();
        edit.set_claims(&batch.id, &[claim("s1"), claim("s2")]).await.unwrap();
        edit.sum_up_job("job").await.unwrap();
        edit.commit().await.unwrap();

        let overdue = || JobFilter {
            overdue: Some((true, "2020-01-02".into())),
            assignee: Some("ada".into()),
            ..JobFilter::default()
        };
        let found = store.jobs(&caller, overdue(), 9).await.unwrap().remove(0);
        assert_eq!((found.status, found.string_count), (JobStatus::AwaitingAuthorization, 2));
        let of_round = SlotFilter { batch_id: Some(&batch.id), ..SlotFilter::default() };
        assert!(store.slots(&project, &german, of_round).await.unwrap().iter().all(|slot| slot.open_job.is_some()));
        assert!(store.outdated_rounds(&caller, None).await.unwrap().is_empty());

        let cancelled = store.cancel(&caller, &batch.id).await.unwrap();
        let round = store.outdated_rounds(&caller, Some("project")).await.unwrap().remove(0);
        let mut edit = change(&store).await;
        edit.drop_claims(&round, "de", &texts(&["s2"])).await.unwrap();
        edit.see_batch(&round, JobStatus::InReview, cancelled.as_ref()).await.unwrap();
        edit.end_reviews(&job).await.unwrap();
        edit.edit_job(&job, &JobEdit { due_date: Some(None), ..JobEdit::default() }).await.unwrap();
        edit.sum_up_job("job").await.unwrap();
        edit.commit().await.unwrap();
        assert!(store.outdated_rounds(&caller, None).await.unwrap().is_empty());
        assert!(store.jobs(&caller, overdue(), 9).await.unwrap().is_empty());
        let slots = store.slots(&project, &german, of_round).await.unwrap();
        assert_eq!(
            slots.into_iter().map(|slot| (slot.claim, slot.open_job)).collect::<Vec<_>>(),
            [(Some(claim("s1")), None)]
        );
        let of_job = StringFilter { job_id: Some("job".to_owned()), ..StringFilter::default() };
        assert_eq!(store.strings(&project, of_job, 9).await.unwrap(), [string(1, i64::MIN)]);

        let rounds = store.rounds_with_file(&project, "file").await.unwrap();
        let mut edit = change(&store).await;
        edit.unsee_batches(&rounds).await.unwrap();
        edit.commit().await.unwrap();
        assert!(store.outdated_rounds(&caller, None).await.unwrap()[0].has_strings);
    })
    .await;
}
