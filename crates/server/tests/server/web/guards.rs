//! What keeps strangers, other sites, lower roles and markup out.

use super::*;

const PAGES: &[&str] = &[
    "/",
    "/account",
    "/assistants",
    "/batches",
    "/events",
    "/glossaries",
    "/jobs",
    "/keys",
    "/members",
    "/projects",
    "/memory",
    "/style-guides",
    "/text",
    "/usage",
];

#[tokio::test]
async fn every_page_needs_a_session_and_has_a_strict_policy() {
    let site = Site::start().await;
    let (stranger, owner, batch) = (site.browser(), site.member("owner").await, site.completed().await);
    let of_batch = ["", "/review"].map(|rest| format!("/batches/{batch}{rest}"));
    for path in PAGES.iter().copied().chain(of_batch.iter().map(String::as_str)) {
        assert!(stranger.get(path).await.leads_to().starts_with("/sign-in"), "{path}");
        let page = owner.get(path).await;
        let policy = page.shows(200, "</html>").header("content-security-policy");
        for rule in ["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "form-action 'self'"] {
            assert!(policy.contains(rule) && !policy.contains("unsafe"), "{path}: {policy}");
        }
        assert_eq!(page.header("cache-control"), "no-store");
    }
    assert!(stranger.get(&format!("/batches/{batch}/download")).await.leads_to().starts_with("/sign-in"));
    // A session is no key.
    send(site.anonymous("GET /v1/batches").header("cookie", &owner.cookie)).await.refused(401, "unauthorized");
}

#[tokio::test]
async fn signing_in_leads_only_to_this_servers_pages() {
    let site = Site::start().await;
    site.member("owner").await;
    for (next, location) in [
        ("%2Fbatches%3Fsearch%3Da", "/batches?search=a"),
        ("https://other.example", "/"),
        ("//other.example", "/"),
        ("/%5Cother.example", "/"),
        ("/%09/other.example", "/"),
    ] {
        let form = [("email", "owner@example.com"), ("password", PASSWORD)];
        assert_eq!(site.browser().post(&format!("/sign-in?next={next}"), &form).await.leads_to(), location);
    }
    let refusal = site.browser().post("/sign-in", &[("email", "owner@example.com"), ("password", "guess")]).await;
    assert!(!refusal.shows(403, "role=\"alert\"").headers.contains_key("set-cookie"));
}

#[tokio::test]
async fn the_cookie_and_the_links_follow_the_public_url() {
    let site = Site::with(|settings| settings.public_url = Some("https://tolka.example/tools".to_owned())).await;
    let answer = site.sign_in("owner", "/sign-in").await;
    assert_eq!(answer.leads_to(), "/tools/");
    for attribute in ["HttpOnly", "SameSite=Lax", "Secure", "Path=/tools/"] {
        assert!(answer.header("set-cookie").contains(attribute), "{attribute}");
    }
    site.browser().get("/docs/mcp").await.shows(200, "<base href=\"/tools/\">").shows(200, "\"/tools/docs/server.md\"");
}

#[tokio::test]
async fn signing_out_ends_the_session_on_the_server() {
    let site = Site::start().await;
    let owner = site.member("owner").await;
    assert_eq!(owner.post("/account", &[("intent", "sign_out")]).await.leads_to(), "/sign-in");
    assert_eq!(owner.get("/").await.leads_to(), "/sign-in");
}

#[tokio::test]
async fn a_form_from_another_site_changes_nothing() {
    let site = Site::start().await;
    let (mut owner, other, batch) = (site.member("owner").await, site.member("manager").await, site.create().await);
    let path = format!("/batches/{batch}");
    for (token, header, value) in [
        ("", "accept", "text/html"),
        (other.token.as_str(), "accept", "text/html"),
        (&owner.token, "origin", "https://other.example"),
        (&owner.token, "sec-fetch-site", "cross-site"),
        (&owner.token, "sec-fetch-site", "same-site"),
    ] {
        let form = [("csrf_token", token), ("intent", "approve"), ("plan_revision", "1")];
        assert_eq!(send(owner.posting(&path).header(header, value).form(&form)).await.status, 403, "{header} {value}");
    }
    assert_eq!(site.status(&batch).await, "awaiting_approval");

    let form = [("email", "owner@example.com"), ("password", PASSWORD)];
    let signing_in = site.browser().posting("/sign-in").header("sec-fetch-site", "cross-site").form(&form);
    assert!(!send(signing_in).await.shows(403, "another site").headers.contains_key("set-cookie"));
    owner.token = other.token;
    owner.upload("/", "forged.txt", "Hello", &[]).await.shows(403, "another site");
    assert!(!owner.get("/batches").await.text.contains("forged.txt"));
}

#[tokio::test]
async fn a_role_is_offered_and_allowed_only_what_it_may_do() {
    let site = Site::start().await;
    for (role, refused_pages, may_approve, may_correct) in [
        ("owner", &[][..], true, true),
        ("manager", &["/keys"], true, true),
        ("requester", &["/keys", "/text"], false, false),
        ("translator", &["/", "/keys", "/text"], false, true),
        ("viewer", &["/", "/keys", "/text"], false, false),
    ] {
        let member = site.member(role).await;
        let menu = member.get("/batches").await.text;
        for path in PAGES.iter().copied().filter(|path| *path != "/account") {
            let is_allowed = !refused_pages.contains(&path);
            assert_eq!(member.get(path).await.status == 200, is_allowed, "{role} {path}");
            assert_eq!(menu.contains(&format!("<li><a href=\".{path}\"")), is_allowed, "{role} {path}");
        }
        let planned = format!("/batches/{}", site.create().await);
        assert_eq!(member.get(&planned).await.text.contains("Approve and translate"), may_approve, "{role}");
        let approval = member.post(&planned, &[("intent", "approve"), ("plan_revision", "1")]).await;
        assert_eq!(approval.status, if may_approve { 303 } else { 403 }, "{role}");
        let review = member.get(&format!("/batches/{}/review", site.completed().await)).await;
        assert_eq!(review.text.contains("<textarea"), may_correct, "{role}");
    }
}

#[tokio::test]
async fn markup_shows_as_text_and_a_download_is_an_attachment() {
    let site = Site::start().await;
    let owner = site.member("owner").await;
    let content = json!({ MARKUP: format!("Hello {MARKUP} there </textarea><img src=x> you") }).to_string();
    let path = owner.translate(&site, "<img src=x>.json", &content, "de").await;
    owner.post("/keys", &[("intent", "create"), ("name", MARKUP), ("scopes", "account:read")]).await;
    let review = format!("{path}/review");
    let question = owner.post(&path, &[("intent", "delete"), (MARKUP, MARKUP)]).await;
    let mut pages = vec![question];
    for path in ["/", "/batches", "/batches?search=%22%3E%3Cimg+src=x%3E", "/keys", &path, &review] {
        pages.push(owner.get(path).await);
    }
    for page in pages {
        assert!(!page.shows(200, "&#60;img src=x").text.contains("<img src=x"), "{}", page.text);
    }
    let download = owner.get(&format!("{path}/download")).await;
    assert!(download.header("content-disposition").starts_with("attachment;"));
    assert_eq!(download.header("content-type"), "application/octet-stream");
}

#[tokio::test]
async fn a_browser_gets_a_page_where_a_program_gets_json() {
    let site = Site::start().await;
    send(site.anonymous("GET /nowhere").header("accept", "text/html")).await.shows(404, "<h1>Nothing here");
    send(site.anonymous("GET /nowhere")).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_browser_that_has_signed_in_gets_past_the_guesses_of_others() {
    let site = Site::with_pseudo_tiers().await;
    let answer = site.sign_in("owner", "/sign-in").await;
    let mut cookies = answer.headers.get_all("set-cookie").into_iter().map(|line| line.to_str().unwrap());
    let mark = cookies.find(|line| line.starts_with("tolka_browser=")).unwrap().split(';').next().unwrap();
    let form = |password| [("email", "owner@example.com"), ("password", password)];
    for _ in 0..10 {
        site.browser().post("/sign-in", &form("guess")).await;
    }
    site.browser().post("/sign-in", &form(PASSWORD)).await.shows(429, "too many wrong passwords");
    let known = Browser { cookie: mark.to_owned(), ..site.browser() };
    assert_eq!(known.post("/sign-in", &form(PASSWORD)).await.leads_to(), "/");
}
