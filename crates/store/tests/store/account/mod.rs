//! Grants and the ledger, under races and under random histories.

use fastrand::Rng;
use tokio::task::JoinSet;
use tolka_store::account::{EventFilter, Grouping};

use crate::*;

/// How many of these concurrent approvals went through.
async fn approve_together(store: &Store, batches: &[Batch]) -> usize {
    let mut approvals = JoinSet::new();
    for batch in batches.iter().cloned() {
        let store = store.clone();
        approvals.spawn(async move { store.approve(&caller(), &batch.id, approval(&batch)).await });
    }
    let outcomes = approvals.join_all().await;
    assert!(
        outcomes.iter().all(|outcome| matches!(outcome, Ok(_) | Err(Error::InsufficientCredits { .. }))),
        "{outcomes:?}"
    );
    outcomes.iter().filter(|outcome| matches!(outcome, Ok(Some(_)))).count()
}

async fn balance(store: &Store) -> u64 {
    store.grants(&caller()).await.unwrap().0.iter().map(|grant| grant.remaining(now())).sum()
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_concurrent_approvals_of_one_batch_reserve_once() {
    on_each_store(async |store| {
        store.grant(&caller(), 1000, None).await.unwrap();
        let batch = create(&store, new_batch("a.txt"), 3).await;
        assert_eq!(approve_together(&store, &vec![batch.clone(); 50]).await, 1);
        assert_eq!((balance(&store).await, totals(&store, &batch).await), (990, vec![10, 0, 0, 0]));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_approvals_of_many_batches_never_overdraw() {
    on_each_store(async |store| {
        store.grant(&caller(), 45, None).await.unwrap();
        store.grant(&caller(), 30, Some(now() + 3_600_000)).await.unwrap();
        let mut batches = Vec::new();
        for _ in 0..30 {
            batches.push(create(&store, new_batch("a.txt"), 3).await);
        }
        assert_eq!((approve_together(&store, &batches).await, balance(&store).await), (7, 5));
    })
    .await;
}

#[tokio::test]
async fn the_grant_that_expires_first_is_used_first() {
    on_each_store(async |store| {
        for (amount, expiry) in [(100, None), (3, Some(now() + 3_600_000)), (50, Some(now() - 1))] {
            store.grant(&caller(), amount, expiry).await.unwrap();
        }
        start(&store, new_batch("a.txt"), 1).await;
        store.store_chunk(&lease(&store).await.unwrap().0, outcome()).await.unwrap();
        let (grants, _) = store.grants(&caller()).await.unwrap();
        assert_eq!(
            grants.iter().map(|grant| (grant.amount, grant.used)).collect::<Vec<_>>(),
            [(50, 0), (3, 3), (100, 1)]
        );
    })
    .await;
}

async fn random_step(store: &Store, database: &mut AnyConnection, batches: &mut Vec<Batch>, rng: &mut Rng) {
    match rng.u8(..10) {
        0 => store.grant(&caller(), rng.u64(1..40), rng.bool().then(|| now() + 3_600_000)).await.unwrap(),
        1 => drop(database.execute("UPDATE grants SET expires_at = 1 WHERE amount % 3 = 0").await.unwrap()),
        2 | 3 => {
            let batch = create(store, new_batch("a.txt"), rng.usize(1..4)).await;
            let before = balance(store).await;
            let outcome = store.approve(&caller(), &batch.id, approval(&batch)).await;
            assert_eq!(outcome.is_ok(), before >= approval(&batch).credits);
            batches.push(batch);
        }
        4 if !batches.is_empty() => {
            drop(store.cancel(&caller(), &rng.choice(batches.iter()).unwrap().id).await.unwrap())
        }
        5 if !batches.is_empty() => {
            let batch = store.batch(&caller(), &rng.choice(batches.iter()).unwrap().id).await.unwrap().unwrap();
            if batch.status == Status::Failed && batch.error.as_deref() == Some("stopped") {
                let batch = store.reopen_batch(&caller(), &batch, "{}".to_owned()).await.unwrap().unwrap();
                let (before, credits) = (balance(store).await, approval(&batch).credits - batch.credits_charged);
                let outcome = store.approve(&caller(), &batch.id, Approval { credits, ..approval(&batch) }).await;
                assert_eq!(outcome.is_ok(), before >= credits);
            }
        }
        _ => {
            let Some((lease, task)) = lease(store).await else { return };
            let ending = match (task, rng.u8(..8)) {
                (_, 0) => Ending::Stopped { error: "stopped".to_owned() },
                (_, 1) => Ending::Refunded { error: String::new() },
                (Task::Merge, _) => Ending::Completed { results: String::new(), kept: 0 },
                _ => {
                    return assert!(
                        store.store_chunk(&lease, ChunkOutcome { words: rng.u64(..=10), ..outcome() }).await.unwrap()
                    );
                }
            };
            assert!(store.end_batch(&lease, ending).await.unwrap());
        }
    }
}

#[tokio::test]
async fn any_history_keeps_the_ledger_balanced() {
    on_each_location(async |location| {
        let (store, mut database) = (Store::open(&location, 2).await.unwrap(), connect(&location).await);
        let (mut rng, mut batches) = (Rng::with_seed(5), Vec::new());
        store.grant(&caller(), 20, None).await.unwrap();
        for _ in 0..40 {
            for _ in 0..8 {
                random_step(&store, &mut database, &mut batches, &mut rng).await;
            }
            let (mut spent, mut open) = (0, 0);
            for batch in &batches {
                let [reserved, charged, released, refunded] = totals(&store, batch).await[..] else { panic!() };
                let stored = store.batch(&caller(), &batch.id).await.unwrap().unwrap();
                assert_eq!(
                    (stored.credits_charged, stored.credits_reserved),
                    (charged - refunded, reserved - charged - released)
                );
                (spent, open) = (spent + stored.credits_charged, open + stored.credits_reserved);
            }
            let (grants, reserved) = store.grants(&caller()).await.unwrap();
            let on_grants =
                grants.iter().fold((0, 0), |(used, reserved), grant| (used + grant.used, reserved + grant.reserved));
            assert_eq!((on_grants, reserved), ((spent, open), open));
            for grouping in Grouping::ALL.iter().copied().map(Some).chain([None]) {
                let usage = store.usage(&caller(), 0..i64::MAX, grouping).await.unwrap();
                assert_eq!(usage.iter().map(|day| day.credits).sum::<i64>(), spent as i64);
            }
        }
        let events = store.events(&caller(), EventFilter::default(), 10_000).await.unwrap();
        for action in ["batch.completed", "batch.failed", "batch.cancelled"] {
            assert!(events.iter().any(|event| event.action.name() == action), "the history has no {action}");
        }
        store.close().await;
    })
    .await;
}
