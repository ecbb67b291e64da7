//! The memory's entries and the buckets of its index.

use tolka_store::memory::*;

use super::*;

fn entry(source_key: i64, slot: i64, document: &str) -> NewEntry {
    NewEntry {
        source_language: "en".to_owned(),
        target_language: "pt-BR".to_owned(),
        origin: "import",
        shelf: -7,
        source_key,
        slot,
        is_sentence: false,
        document: document.to_owned(),
    }
}

fn documents(entries: Result<Entries>) -> Vec<String> {
    let mut documents = Vec::from_iter(entries.unwrap().iter().map(|entry| entry.document.to_owned()));
    documents.sort();
    documents
}

#[tokio::test]
async fn an_entry_replaces_the_one_in_its_slot_and_is_found_in_every_way() {
    on_each_store(async |store| {
        let odd = r#"{"a": "é \u0000 \n ? 'b'"}"#;
        store.import_entries(&caller(), Vec::new()).await.unwrap();
        store.import_entries(&caller(), vec![entry(i64::MIN, 1, "old"), entry(i64::MAX, 2, odd)]).await.unwrap();
        store.import_entries(&caller(), vec![entry(i64::MIN, 1, "newer"), entry(i64::MIN, 1, "newest")]).await.unwrap();
        let filter = |tag: &str| EntryFilter { target_language: Some(tag.to_owned()), ..EntryFilter::default() };
        for (caller, expected) in [(caller(), vec!["newest", odd]), (Caller::local("other"), Vec::new())] {
            assert_eq!(documents(store.entries_by_key(&caller, vec![i64::MAX, 5, i64::MIN]).await), expected);
            assert_eq!(documents(store.entries_by_id(&caller, &[0, 1]).await), expected);
            assert_eq!(documents(store.entries_on_shelf(&caller, -7, 0..9).await), expected);
            assert_eq!(documents(store.entries(&caller, &filter("pt"), Order::OldestFirst(0), 9).await), expected);
        }
        assert!(documents(store.entries_by_id(&caller(), &[]).await).is_empty());
        assert_eq!(documents(store.entries(&caller(), &filter("pt-BR"), Order::NewestFirst(9), 1).await), [odd]);
        assert_eq!(store.entry_counts(&caller()).await.unwrap(), [("en".to_owned(), "pt-BR".to_owned(), 2)]);
        let by_id = EntryFilter { ids: Some(vec![1]), ..EntryFilter::default() };
        for (filter, deleted, is_left) in [(filter("pt-PT"), 0, true), (by_id, 1, true), (filter("pt"), 1, false)] {
            assert_eq!(store.delete_entries(&caller(), &filter).await.unwrap(), deleted);
            assert_eq!(store.has_entries(-7).await.unwrap(), is_left);
        }
    })
    .await;
}

#[tokio::test]
async fn a_batchs_entries_come_with_its_chunk_stay_in_its_project_and_go_with_it() {
    on_each_store(async |store| {
        let batch = start(&store, NewBatch { project: Some("secret".to_owned()), ..new_batch("a.txt") }, 2).await;
        let sentence = NewEntry { is_sentence: true, ..entry(2, 1, "sentence") };
        for entries in [vec![entry(1, 1, "first"), sentence], vec![entry(1, 1, "corrected")]] {
            let (lease, _) = lease(&store).await.unwrap();
            assert!(store.store_chunk(&lease, ChunkOutcome { entries, ..outcome() }).await.unwrap());
        }
        let seen_by = async |project: &str| {
            let caller = Caller { projects: Some(vec![project.to_owned()]), ..caller() };
            documents(store.entries_by_key(&caller, vec![1, 2]).await)
        };
        assert_eq!((seen_by("secret").await, seen_by("other").await), (vec!["corrected".to_owned()], Vec::new()));
        store.delete_batch(&caller(), &batch.id).await.unwrap();
        assert!(seen_by("secret").await.is_empty());
    })
    .await;
}

#[tokio::test]
async fn the_index_takes_each_entry_once_and_keeps_nothing_of_an_erased_one() {
    on_each_store(async |store| {
        let add = async |key| {
            store.import_entries(&caller(), vec![entry(key, key, "text")]).await.unwrap();
            store.index_state().await.unwrap()
        };
        let extend = async |state: &IndexState, postings: &str| {
            store.extend_index(state, state.pending[0].clone(), &[(3, postings.to_owned())]).await.unwrap();
            store.buckets(&[3, 4]).await.unwrap()
        };
        let first = add(1).await;
        assert_eq!([extend(&first, "a\\").await, extend(&first, "again").await], ["3 a\\"; 2]);
        assert_eq!(extend(&add(2).await, "b").await, "3 a\\b");
        assert!(store.index_state().await.unwrap().pending.is_empty());

        let stale = add(3).await;
        store.delete_entries(&caller(), &EntryFilter { ids: Some(vec![0]), ..EntryFilter::default() }).await.unwrap();
        assert_eq!(extend(&stale, "c").await, "");
        let ids = store.index_state().await.unwrap().pending.remove(0);
        assert_eq!((ids.clone(), documents(store.entries_to_index(ids).await).len()), (0..3, 2));
    })
    .await;
}
