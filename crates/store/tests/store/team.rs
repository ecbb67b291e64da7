//! Users, links, sessions, clients and tokens.

use tolka_store::team::*;

use super::*;

const LATER: i64 = i64::MAX;

fn user(id: &str, role: UserRole) -> NewUser<'_> {
    NewUser { id, name: "Ada", role, password_hash: "hash" }
}

fn token(secret_hash: &str) -> NewToken<'static> {
    NewToken { secret_hash: secret_hash.to_owned(), scopes: Scope::ALL, audience: "here", expires_at: LATER }
}

async fn add_app(store: &Store, client_id: &str) -> App {
    store.add_user(&caller(), user("ada", UserRole::Viewer)).await.unwrap();
    let [id, user_id, client_id, client_name] = ["app", "ada", client_id, "App"].map(str::to_owned);
    let (audience, redirect_uri, code_challenge, scopes, created_at, last_used_at) = Default::default();
    let app = App {
        id,
        user_id,
        client_id,
        client_name,
        scopes,
        audience,
        redirect_uri,
        code_challenge,
        created_at,
        last_used_at,
    };
    store.add_app(&app, token("code")).await.unwrap();
    app
}

#[tokio::test]
async fn of_two_owners_who_go_at_once_one_stays() {
    on_each_store(async |store| {
        let caller = caller();
        for id in ["ada", "bo"] {
            store.add_user(&caller, user(id, UserRole::Owner)).await.unwrap().unwrap();
        }
        assert!(store.add_user(&caller, user("ada", UserRole::Viewer)).await.unwrap().is_none());
        let (one, other) = tokio::join!(
            store.remove_user(&caller, "ada"),
            store.update_user(&caller, "bo", None, Some(UserRole::Viewer))
        );
        let refusals =
            [one.unwrap(), other.unwrap()].into_iter().filter(|change| matches!(change, UserChange::LastOwner));
        assert!(refusals.count() == 1 && store.has_owner(&caller.workspace).await.unwrap());
        assert!(!store.users(&caller, Some("a"), 10).await.unwrap().is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_link_is_used_once_and_a_removed_user_leaves_no_way_in() {
    on_each_store(async |store| {
        let link = Link {
            id: new_id("lnk"),
            workspace: caller().workspace,
            purpose: LinkPurpose::Invitation,
            email: Some("ada".to_owned()),
            role: UserRole::Viewer,
            created_by: "local".to_owned(),
            expires_at: LATER,
        };
        store.add_link(&caller(), &link, "link").await.unwrap();
        assert_eq!(store.invitations(&caller(), None, 10).await.unwrap().len(), 1);
        let accept = || store.use_link(&link, user("ada", link.role));
        let (one, other) = tokio::join!(accept(), accept());
        assert!(one.unwrap().is_some() != other.unwrap().is_some());

        store.add_session("ada", "an older hash", "stale", LATER).await.unwrap();
        store.add_session("ada", "hash", "cookie", LATER).await.unwrap();
        let ada = Caller { actor: "ada".to_owned(), ..caller() };
        let key = store.create_key(&ada, "key", Scope::ALL, "key").await.unwrap();
        assert_eq!(store.user_behind(&Caller { actor: key.id, ..caller() }).await.unwrap().unwrap(), "ada");
        assert!(store.session_user("stale").await.unwrap().is_none());
        assert!(store.session_user("cookie").await.unwrap().is_some());
        store.remove_user(&caller(), "ada").await.unwrap();
        assert!(
            store.session_user("cookie").await.unwrap().is_none() && store.live_key("key").await.unwrap().is_none()
        );
    })
    .await;
}

#[tokio::test]
async fn attempts_add_up_until_they_expire() {
    on_each_store(async |store| {
        for (expires_at, expected) in [(1, (1, 1)), (LATER, (1, LATER)), (1, (2, LATER))] {
            assert_eq!(store.count_attempt("ada", expires_at).await.unwrap(), expected);
        }
        store.forget_expired_sign_ins().await.unwrap();
        assert_eq!(store.count_attempt("ada", 1).await.unwrap().0, 3);
    })
    .await;
}

#[tokio::test]
async fn a_code_that_is_sent_twice_at_once_is_spent_once() {
    on_each_store(async |store| {
        let (app, caller) = (add_app(&store, "client").await, caller());
        let exchange = |grace| store.exchange_token(&caller, &app, "code", grace, [token("access"), token("refresh")]);
        let (one, other) = tokio::join!(exchange(None), exchange(None));
        assert!(one.unwrap() != other.unwrap() && exchange(Some(0)).await.unwrap());
        assert_eq!(store.apps(&caller, Some("ada"), None, 10).await.unwrap().len(), 1);
        assert_eq!(store.app_token("access").await.unwrap().unwrap().scopes, Scope::ALL);
        store.delete_app(&caller, None, &app.id).await.unwrap().unwrap();
        assert!(store.app_token("access").await.unwrap().is_none() && !exchange(Some(0)).await.unwrap());
    })
    .await;
}

#[tokio::test]
async fn only_the_newest_clients_stay_and_those_that_a_user_allowed() {
    on_each_store(async |store| {
        let ids = ["1", "2", "3", "4"];
        for id in ids {
            let client =
                Client { id: id.to_owned(), name: String::new(), redirect_uris: Vec::new(), secret_hash: None };
            store.add_client(&client, 2).await.unwrap();
            if id == "1" {
                add_app(&store, id).await;
            }
        }
        for id in ids {
            assert_eq!(store.client(id).await.unwrap().is_some(), id != "2");
        }
    })
    .await;
}
