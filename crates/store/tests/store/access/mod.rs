//! Keys, uploads and streamed blobs.

use tolka_store::access::*;

use super::*;

#[tokio::test]
async fn a_key_is_found_until_its_own_workspace_revokes_it() {
    on_each_store(async |store| {
        let stranger = Caller::local(store.create_workspace("other").await.unwrap().unwrap());
        assert_eq!(store.workspaces(None, Some("default"), 9).await.unwrap()[0].name, "other");
        let key = store.create_key(&caller(), "ci", Scope::ALL, "hash").await.unwrap();
        assert!(store.revoke_key(&stranger, &key.id).await.unwrap().is_none());
        assert!(store.keys(&stranger, None, 9).await.unwrap().is_empty());
        assert_eq!(store.live_key("hash").await.unwrap().unwrap().scopes, Scope::ALL);
        assert!(store.revoke_key(&caller(), &key.id).await.unwrap().unwrap().revoked_at.is_some());
        assert!(store.live_key("hash").await.unwrap().is_none());
        for proposal in ["first", "second"] {
            assert_eq!(store.shared_secret("signing", proposal).await.unwrap(), "first");
        }
    })
    .await;
}

#[tokio::test]
async fn an_upload_advances_once_and_only_in_time() {
    on_each_store(async |store| {
        let (id, file_name) = (new_id("upl"), "a.txt".to_owned());
        let awaited = Upload { id, file_name, size_bytes: 1, state: UploadState::Awaited, expires_at: i64::MAX };
        store.create_upload(&caller(), &awaited, None).await.unwrap();
        let overdue = Upload { state: UploadState::Arriving, expires_at: now(), ..awaited.clone() };
        assert!(store.advance_upload(UploadState::Awaited, &overdue).await.unwrap());
        for from in [UploadState::Awaited, UploadState::Arriving] {
            assert!(!store.advance_upload(from, &awaited).await.unwrap());
        }
        assert_eq!(store.expired_uploads().await.unwrap(), [awaited.id.as_str()]);
        store.mark_upload_erased(&awaited.id).await.unwrap();
        store.forget_uploads(now()).await.unwrap();
        assert!(store.upload(&caller(), &awaited.id).await.unwrap().is_none());
    })
    .await;
}

#[tokio::test]
async fn an_upload_has_one_batch_and_a_loose_batch_is_known_to_exist_or_not() {
    on_each_store(async |store| {
        let from_upload = || NewBatch { upload_id: Some("upl_1".to_owned()), ..new_batch("a.txt") };
        let id = create(&store, from_upload(), 1).await.id;
        assert!(store.create_batch(&caller(), from_upload(), planned(1)).await.unwrap().is_none());
        assert_eq!(store.batch_by_upload(&caller(), "upl_1").await.unwrap().unwrap().id, id);
        for (id, exists) in [(id.as_str(), true), ("bat_gone", false)] {
            store.mark_loose(id).await.unwrap();
            store.mark_loose(id).await.unwrap();
            assert_eq!(store.loose_batches(now()).await.unwrap(), [(id.to_owned(), exists)]);
            store.unmark_loose(id).await.unwrap();
        }
    })
    .await;
}

#[tokio::test]
async fn a_streamed_blob_is_checked_like_a_whole_one() {
    let folder = tempfile::tempdir().unwrap();
    let blobs = Blobs::in_folder(folder.path().to_owned());
    let mut writer = blobs.create("a/b").await.unwrap();
    for piece in [b"one ", b"two."] {
        writer.write(piece).await.unwrap();
    }
    writer.finish().await.unwrap();
    assert_eq!(blobs.get("a/b").await.unwrap(), b"one two.");
    assert_eq!(blobs.open("a/b").await.unwrap().read().await.unwrap().unwrap(), b"one two.");

    let path = folder.path().join("a/b");
    std::fs::write(&path, &std::fs::read(&path).unwrap()[1..]).unwrap();
    assert!(matches!(blobs.open("a/b").await.unwrap().read().await, Err(Error::DamagedBlob(_))));
}
