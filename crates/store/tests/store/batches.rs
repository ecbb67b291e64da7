//! Creating, planning, finding and hiding batches.

use super::*;

#[tokio::test]
async fn an_idempotency_key_makes_one_batch_until_it_is_detached() {
    on_each_store(async |store| {
        let keyed = || NewBatch { idempotency_key: Some("key".to_owned()), ..new_batch("a.txt") };
        let first = create(&store, keyed(), 1).await;
        assert!(store.create_batch(&caller(), keyed(), planned(1)).await.unwrap().is_none());
        assert_eq!(store.batch_by_key(&caller(), "key").await.unwrap().unwrap().id, first.id);
        let colleague = Caller { actor: "colleague".to_owned(), ..caller() };
        assert!(store.batch_by_key(&colleague, "key").await.unwrap().is_none());
        store.detach_batch(&caller(), &first.id).await.unwrap();
        assert_ne!(create(&store, keyed(), 1).await.id, first.id);
    })
    .await;
}

#[tokio::test]
async fn only_the_latest_plan_can_be_replaced_or_approved() {
    on_each_store(async |store| {
        let first = create(&store, new_batch("a.txt"), 3).await;
        let second = store.replan_batch(&caller(), &first, planned(1)).await.unwrap().unwrap();
        assert_eq!((second.plan_revision, second.words_total), (2, 10));
        assert!(store.next_chunk(&caller(), &first.id, 1, &ChunkFilter::default()).await.unwrap().is_none());
        assert!(store.replan_batch(&caller(), &first, planned(1)).await.unwrap().is_none());
        assert!(store.approve(&caller(), &first.id, approval(&first)).await.unwrap().is_none());
        assert!(store.approve(&caller(), &first.id, approval(&second)).await.unwrap().is_some());
        assert!(store.replan_batch(&caller(), &second, planned(1)).await.unwrap().is_none());
    })
    .await;
}

#[tokio::test]
async fn a_batch_is_hidden_from_other_workspaces_and_projects() {
    on_each_store(async |store| {
        let batch = start(&store, NewBatch { project: Some("shop".to_owned()), ..new_batch("a.txt") }, 1).await;
        let member_of = |projects: &[&str]| Caller {
            projects: Some(projects.iter().map(ToString::to_string).collect()),
            ..caller()
        };
        let elsewhere = Caller::local(store.create_workspace("other").await.unwrap().unwrap());
        assert_eq!(store.workspace_id("other").await.unwrap().as_ref(), Some(&elsewhere.workspace));
        for stranger in [elsewhere, member_of(&[]), member_of(&["blog"])] {
            assert!(store.batch(&stranger, &batch.id).await.unwrap().is_none());
            assert!(store.batches(&stranger, BatchFilter::default(), 10).await.unwrap().is_empty());
            assert!(store.next_chunk(&stranger, &batch.id, 0, &ChunkFilter::default()).await.unwrap().is_none());
            assert!(store.ledger(&stranger, &batch.id).await.unwrap().is_empty());
            assert!(store.update_batch(&stranger, &batch, Some("mine"), None).await.unwrap().is_none());
            assert!(store.cancel(&stranger, &batch.id).await.unwrap().is_none());
            assert!(!store.delete_batch(&stranger, &batch.id).await.unwrap());
        }
        let seen = store.batch(&member_of(&["blog", "shop"]), &batch.id).await.unwrap().unwrap();
        assert_eq!((seen.status, seen.name.as_str()), (Status::Translating, "a.txt"));
    })
    .await;
}

#[tokio::test]
async fn batches_are_filtered_and_listed_newest_first() {
    on_each_store(async |store| {
        let oldest = create(&store, new_batch("Über 100%.txt"), 1).await;
        let running = start(&store, new_batch("a_b.txt"), 1).await;
        create(&store, new_batch("acb 100.txt"), 1).await;
        store.update_batch(&caller(), &oldest, Some("Prices"), Some(true)).await.unwrap();
        let search = |text: &str| BatchFilter { search: Some(text.to_owned()), ..BatchFilter::default() };
        for (filter, expected) in [
            (BatchFilter::default(), &["acb 100.txt", "a_b.txt", "Prices"][..]),
            (search("üBER"), &["Prices"]),
            (search("price"), &["Prices"]),
            (search("100%"), &["Prices"]),
            (search("a_b"), &["a_b.txt"]),
            (search("\0"), &[]),
            (BatchFilter { archived: Some(true), ..BatchFilter::default() }, &["Prices"]),
            (BatchFilter { status: Some(Status::Translating), ..BatchFilter::default() }, &["a_b.txt"]),
            (BatchFilter { quality: Some("lite".to_owned()), ..BatchFilter::default() }, &["a_b.txt"]),
            (BatchFilter { older_than: Some(running.id), ..BatchFilter::default() }, &["Prices"]),
            (BatchFilter { created_before: Some(oldest.created_at), ..BatchFilter::default() }, &[]),
            (BatchFilter { created_after: Some(now() + 1), ..BatchFilter::default() }, &[]),
        ] {
            let found = store.batches(&caller(), filter, 10).await.unwrap();
            assert_eq!(found.iter().map(|batch| batch.name.as_str()).collect::<Vec<_>>(), expected);
        }
    })
    .await;
}
