//! Leases, fencing and the credits that go with them.

use tokio::task::JoinSet;

use super::*;

#[tokio::test]
async fn concurrent_approvals_reserve_once() {
    on_each_store(async |store| {
        let batch = create(&store, new_batch("a.txt"), 3).await;
        let mut approvers = JoinSet::new();
        for _ in 0..50 {
            let (store, batch) = (store.clone(), batch.clone());
            approvers.spawn(async move { store.approve(&caller(), &batch.id, approval(&batch)).await.unwrap() });
        }
        assert_eq!(approvers.join_all().await.into_iter().flatten().count(), 1);
        assert_eq!(totals(&store, &batch).await, [10, 0, 0, 0]);
    })
    .await;
}

#[tokio::test]
async fn workers_take_each_chunk_once_and_the_charges_add_up_to_the_quote() {
    on_each_store(async |store| {
        let batch = start(&store, new_batch("a.txt"), 40).await;
        let mut workers = JoinSet::new();
        for _ in 0..8 {
            let store = store.clone();
            workers.spawn(async move {
                let mut steps = 0;
                while let Some((lease, task)) = lease(&store).await {
                    steps += 1;
                    if let Task::Translate { .. } = task {
                        assert!(store.store_chunk(&lease, outcome()).await.unwrap());
                    } else {
                        assert_eq!(store.batch_targets(&lease.batch).await.unwrap().len(), 40);
                        assert!(
                            store.end_batch(&lease, Ending::Completed { results: "[]".into(), kept: 0 }).await.unwrap()
                        );
                    }
                }
                steps
            });
        }
        assert_eq!(workers.join_all().await.into_iter().sum::<u32>(), 41);
        let batch = store.batch(&caller(), &batch.id).await.unwrap().unwrap();
        assert_eq!((batch.status, batch.credits_charged, batch.counts.translated), (Status::Completed, 134, 80));
        assert_eq!(totals(&store, &batch).await, [134, 134, 0, 0]);
    })
    .await;
}

#[tokio::test]
async fn a_worker_that_outstays_its_lease_is_fenced_out() {
    on_each_store(async |store| {
        let batch = start(&store, new_batch("a.txt"), 1).await;
        let (stalled, _) = store.lease(&any_local_task(), Duration::ZERO).await.unwrap().unwrap();
        let (fresh, _) = store.lease(&any_local_task(), Duration::ZERO).await.unwrap().unwrap();
        assert!(store.heartbeat(&fresh, MINUTE).await.unwrap());
        assert!(lease(&store).await.is_none());
        assert_eq!(fresh.attempt, 2);
        assert!(!store.heartbeat(&stalled, MINUTE).await.unwrap());
        assert!(!store.store_chunk(&stalled, outcome()).await.unwrap());
        assert!(!store.end_batch(&stalled, Ending::Stopped { error: "{}".into() }).await.unwrap());
        assert!(store.store_chunk(&fresh, outcome()).await.unwrap());
        assert!(!store.store_chunk(&fresh, outcome()).await.unwrap());
        assert_eq!(totals(&store, &batch).await, [4, 4, 0, 0]);
    })
    .await;
}

#[tokio::test]
async fn a_worker_gets_only_its_engines_and_no_attached_batch_but_its_own() {
    on_each_store(async |store| {
        let batch = start(&store, NewBatch { attached: true, ..new_batch("a.txt") }, 1).await;
        let own = Wanted { batch: Some(batch.id.clone()), ..any_local_task() };
        assert!(lease(&store).await.is_none());
        for engines in [vec![], vec!["pseudo".to_owned()]] {
            assert!(store.lease(&Wanted { engines, ..own.clone() }, MINUTE).await.unwrap().is_none());
        }
        let (first, _) = store.lease(&own, MINUTE).await.unwrap().unwrap();
        store.release(&first).await.unwrap();
        let (second, _) = store.lease(&own, MINUTE).await.unwrap().unwrap();
        assert_eq!(second.attempt, 1);
        store.revoke_leases(&caller(), &batch.id).await.unwrap();
        assert!(!store.store_chunk(&second, outcome()).await.unwrap());
        assert!(store.lease(&own, MINUTE).await.unwrap().is_some());
    })
    .await;
}

#[tokio::test]
async fn a_short_batch_does_not_wait_for_a_long_one() {
    on_each_store(async |store| {
        start(&store, new_batch("long.txt"), 5).await;
        lease(&store).await.unwrap();
        start(&store, new_batch("short.txt"), 1).await;
        assert_eq!(lease(&store).await.unwrap().0.batch.name, "short.txt");
    })
    .await;
}

#[tokio::test]
async fn cancelling_charges_finished_work_and_the_ledger_outlives_the_batch() {
    on_each_store(async |store| {
        let batch = start(&store, new_batch("a.txt"), 3).await;
        store.store_chunk(&lease(&store).await.unwrap().0, outcome()).await.unwrap();
        let pending = ChunkFilter { only_pending: true, ..ChunkFilter::default() };
        assert_eq!(store.next_chunk(&caller(), &batch.id, 0, &pending).await.unwrap().unwrap().position, 1);
        let (in_flight, _) = lease(&store).await.unwrap();
        for _ in 0..2 {
            assert_eq!(store.cancel(&caller(), &batch.id).await.unwrap().unwrap().status, Status::Cancelled);
        }
        assert!(!store.store_chunk(&in_flight, outcome()).await.unwrap());
        assert!(lease(&store).await.is_none());
        assert!(store.delete_batch(&caller(), &batch.id).await.unwrap());
        assert_eq!(totals(&store, &batch).await, [10, 4, 6, 0]);
    })
    .await;
}

#[tokio::test]
async fn a_failed_merge_refunds_the_batch() {
    on_each_store(async |store| {
        let batch = start(&store, new_batch("a.txt"), 1).await;
        store.store_chunk(&lease(&store).await.unwrap().0, outcome()).await.unwrap();
        let (merge, _) = lease(&store).await.unwrap();
        assert!(store.end_batch(&merge, Ending::Refunded { error: "{}".into() }).await.unwrap());
        let batch = store.batch(&caller(), &batch.id).await.unwrap().unwrap();
        assert_eq!((batch.status, batch.credits_charged), (Status::Failed, 0));
        assert_eq!(totals(&store, &batch).await, [4, 4, 0, 4]);
    })
    .await;
}

#[tokio::test]
async fn a_batch_without_chunks_goes_straight_to_its_merge() {
    on_each_store(async |store| {
        start(&store, new_batch("complete.po"), 0).await;
        assert!(matches!(lease(&store).await, Some((_, Task::Merge))));
    })
    .await;
}
