//! Creating, sharing and refusing a database, and erasing from it.

use tokio::task::JoinSet;

use super::*;

#[tokio::test]
async fn many_can_create_the_same_database_at_once() {
    on_each_location(async |location| {
        let mut openers = JoinSet::new();
        for _ in 0..8 {
            let location = location.clone();
            openers.spawn(async move {
                let store = Store::open(&location, 1).await.unwrap();
                let batch = start(&store, new_batch("gone.txt"), 3).await;
                assert!(store.delete_batch(&caller(), &batch.id).await.unwrap());
                store.scrub().await.unwrap();
                start(&store, new_batch("kept.txt"), 3).await;
                store.close().await;
            });
        }
        openers.join_all().await;
        let store = Store::open(&location, 1).await.unwrap();
        assert_eq!(store.batches(&caller(), BatchFilter::default(), 100).await.unwrap().len(), 8);
    })
    .await;
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    on_each_location(async |location| {
        Store::open(&location, 1).await.unwrap().close().await;
        connect(&location).await.execute("UPDATE _sqlx_migrations SET version = version + 1000").await.unwrap();
        assert!(matches!(Store::open(&location, 1).await, Err(Error::NewerDatabase)));
    })
    .await;
}

#[tokio::test]
async fn a_file_that_is_no_database_is_named_as_such_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tolka.db");
    std::fs::write(&path, "These are somebody's notes.").unwrap();
    let error = Store::open(&Location::Sqlite(path.clone()), 1).await.err().unwrap();
    assert!(error.to_string().contains("not a database"), "{error}");
    assert_eq!(std::fs::read(&path).unwrap(), b"These are somebody's notes.");
}

#[tokio::test]
async fn deleted_text_is_in_no_file_while_the_database_is_still_open_elsewhere() {
    let folder = tempfile::Builder::new().prefix("100%25 #1?").tempdir().unwrap();
    let location = Location::Sqlite(folder.path().join("tolka.db"));
    let (store, _other) = (Store::open(&location, 2).await.unwrap(), Store::open(&location, 2).await.unwrap());
    let is_on_disk = || {
        let mut files = std::fs::read_dir(folder.path()).unwrap().map(|entry| std::fs::read(entry.unwrap().path()));
        files.any(|bytes| bytes.unwrap().windows(6).any(|window| window == b"merger"))
    };
    let mut plan = planned(40);
    plan.chunks.iter_mut().flatten().for_each(|chunk| chunk.segments = "the merger is off ".repeat(8000));
    let batch = store.create_batch(&caller(), new_batch("merger.txt"), plan).await.unwrap().unwrap();
    assert!(is_on_disk());
    store.delete_batch(&caller(), &batch.id).await.unwrap();
    store.scrub().await.unwrap();
    assert!(!is_on_disk());
}

#[tokio::test]
async fn blobs_are_deleted_by_prefix_and_damage_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let blobs = Blobs::in_folder(folder.path().join("blobs"));
    for key in ["one/source", "one/results/0", "one2/source"] {
        blobs.put(key, key).await.unwrap();
    }
    blobs.delete_under("one").await.unwrap();
    blobs.delete_under("one").await.unwrap();
    assert!(blobs.get("one/results/0").await.is_err());
    assert_eq!(blobs.get("one2/source").await.unwrap(), b"one2/source");
    for damaged in ["", "one2/source"] {
        std::fs::write(folder.path().join("blobs/one2/source"), damaged).unwrap();
        assert!(matches!(blobs.get("one2/source").await, Err(Error::DamagedBlob(_))));
    }
}

#[tokio::test]
async fn a_deletion_waits_for_every_backup_that_is_still_alive() {
    let folder = tempfile::tempdir().unwrap();
    let blobs = Blobs::in_folder(folder.path().to_owned());
    blobs.put("batch/source", "text").await.unwrap();
    for (holder, duration) in [("one", crate::MINUTE), ("other", crate::MINUTE), ("killed", std::time::Duration::ZERO)]
    {
        blobs.pause_deleting(holder, duration).await.unwrap();
    }
    blobs.delete_under("batch").await.unwrap();
    for holder in ["one", "other"] {
        assert_eq!(blobs.get("batch/source").await.unwrap(), b"text");
        blobs.resume_deleting(holder).await.unwrap();
    }
    assert!(blobs.keys("").await.unwrap().iter().all(|key| key.starts_with("pauses/killed/")));
}
