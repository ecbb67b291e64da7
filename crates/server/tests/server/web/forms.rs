//! Every form does what it says, and one that is refused loses nothing.

use super::*;

#[tokio::test]
async fn a_batch_is_planned_renamed_archived_and_deleted() {
    let site = Site::start().await;
    let owner = site.member("owner").await;
    let refusal = owner.upload("/", "a.unknown", "Hello", &[("instruction", "Into Danish, please")]).await;
    refusal.shows(422, "role=\"alert\"").shows(422, "Into Danish, please");

    let created = owner.upload("/", "a.txt", "Hello", &[("engine", "pseudo")]).await;
    let path = created.leads_to();
    owner.get(path).await.shows(200, "What should be done");
    owner.post(path, &[("intent", "plan"), ("target_languages", "de")]).await.leads_to();
    let revision = owner.get(path).await.shows(200, "English into German").field("plan_revision").to_owned();
    owner.post(path, &[("intent", "plan"), ("refinement", "also into Danish")]).await.leads_to();
    let stale = owner.post(path, &[("intent", "approve"), ("plan_revision", &revision)]).await;
    stale.shows(409, "The plan has changed").shows(409, "into Danish</li>");
    owner.post(path, &[("intent", "approve"), ("plan_revision", stale.field("plan_revision"))]).await.leads_to();
    owner.get(path).await.shows(200, "http-equiv=\"refresh\"");
    owner.confirm(path, &[("intent", "cancel")]).await.leads_to();

    owner.post(path, &[("intent", "rename"), ("name", "Greeting")]).await.leads_to();
    owner.get("/batches?search=greet&status=cancelled").await.shows(200, "Greeting");
    owner.post(path, &[("intent", "archive")]).await.leads_to();
    owner.get("/batches?search=greet").await.shows(200, "Nothing matches");
    owner.post(path, &[("intent", "delete")]).await.shows(200, "cannot be undone");
    owner.get("/batches?archived=yes").await.shows(200, "Greeting");
    assert_eq!(owner.confirm(path, &[("intent", "delete")]).await.leads_to(), "/batches");
    owner.get(path).await.shows(404, "Nothing here");
}

#[tokio::test]
async fn a_correction_is_checked_and_never_overwrites_anothers_unawares() {
    let site = Site::start().await;
    let (owner, translator) = (site.member("owner").await, site.member("translator").await);
    let path = owner.translate(&site, "a.md", "Read **this** & that.\n", "de").await;
    let review = format!("{path}/review");
    let page = owner.get(&review).await;
    page.shows(200, "&#60;g1&#62;…&#60;/g1&#62;</code> is <bdi>bold</bdi>").shows(200, "&#38; thát");
    let correct = async |browser: &Browser, version: &str, text: &str| {
        let segment = [("intent", "correct"), ("id", page.field("id")), ("language", "de")];
        browser.post(&review, &[&segment[..], &[("version", version), ("text", text)]].concat()).await
    };
    let version = page.field("version");
    correct(&owner, version, "Ohne Fettdruck.").await.shows(400, "Not saved").shows(400, "Ohne Fettdruck.</textarea>");
    correct(&translator, version, "Lies <g1>dies</g1> & jenes.").await.leads_to();
    let conflict = correct(&owner, version, "Lies <g1>das</g1> & mehr.").await;
    conflict.shows(400, "Someone else changed").shows(400, "jenes").shows(400, "mehr.</textarea>");
    assert_eq!(owner.get(&format!("{path}/download")).await.text, "Lies **dies** & jenes.\n");

    correct(&owner, conflict.field("version"), "Lies <g1>das</g1> & mehr.").await.leads_to();
    assert_eq!(owner.get(&format!("{path}/download")).await.text, "Lies **das** & mehr.\n");
    let shown = owner.get(&review).await;
    owner.post(&review, &[("intent", "accept_page"), ("shown", shown.field("shown"))]).await.leads_to();
    owner.get(&format!("{review}?state=reviewed")).await.shows(200, "mehr");
}

#[tokio::test]
async fn codes_read_forwards_in_an_arabic_editor_and_its_marks_stay_out_of_the_file() {
    let site = Site::start().await;
    let owner = site.member("owner").await;
    let path = owner.translate(&site, "a.md", "Read **this** now.\n", "ar").await;
    let review = format!("{path}/review");
    let page = owner.get(&review).await;
    page.shows(200, "<textarea name=\"text\" lang=\"ar\" dir=\"rtl\"").shows(200, "\u{2066}&#60;/g1&#62;\u{2069}");
    let text = "اقرأ \u{2066}<g1>\u{2069}هذا\u{2066}</g1>\u{2069} الآن.";
    let form = [("intent", "correct"), ("id", page.field("id")), ("language", "ar"), ("version", "1"), ("text", text)];
    owner.post(&review, &form).await.leads_to();
    assert_eq!(owner.get(&format!("{path}/download")).await.text, "اقرأ **هذا** الآن.\n");
}

#[tokio::test]
async fn glossaries_style_guides_and_instant_text() {
    let site = Site::with_pseudo_tiers().await;
    let owner = site.member("owner").await;
    let pair = [("source_language", "en"), ("target_language", "pt-BR"), ("name", "Shop & more")];
    let created = owner.upload("/glossaries", "terms.csv", "en,pt-BR\ncart,carrinho\n", &pair).await;
    let path = created.leads_to();
    owner.post(path, &[("intent", "add"), ("term", "shop"), ("translation", "loja")]).await.leads_to();
    owner.get(path).await.shows(200, "carrinho").shows(200, "loja");
    owner.confirm(path, &[("intent", "remove"), ("term", "cart")]).await.leads_to();
    owner.get(path).await.shows(200, "1 term<");
    owner.confirm(path, &[("intent", "delete")]).await.leads_to();
    owner.get("/glossaries").await.shows(200, "no glossary yet");

    let guide = |intent, text| [("intent", intent), ("name", "House"), ("language", "de"), ("text", text)];
    owner.post("/style-guides", &guide("add", "Be brief.")).await.leads_to();
    owner.confirm("/style-guides", &guide("add", "Be kind.")).await.leads_to();
    owner.get("/style-guides").await.shows(200, "Be kind.");
    owner.confirm("/style-guides", &guide("delete", "")).await.leads_to();
    owner.get("/style-guides").await.shows(200, "no style guide yet");

    let translated = owner.post("/text", &[("text", "Good day"), ("target_language", "ar")]).await;
    translated.shows(200, "<output lang=\"ar\" dir=\"rtl\">«Góód dáy»</output>");
}

#[tokio::test]
async fn members_are_invited_changed_and_removed() {
    let site = Site::start().await;
    let (owner, email) = (site.member("owner").await, ("email", "new@example.com"));
    let link = |page: Answer| format!("/join/{}", page.between("/join/", "<"));
    let invitation = link(owner.post("/members", &[("intent", "invite"), email, ("role", "viewer")]).await);
    let short = site.browser().post(&invitation, &[("name", "Newcomer"), ("password", "short")]).await;
    short.shows(400, "value=\"Newcomer\"");
    let joined = site.browser().post(&invitation, &[("password", PASSWORD)]).await;
    let member = site.browser().signed_in_by(&joined).await;
    site.browser().get(&invitation).await.shows(404, "role=\"alert\"");

    owner.post("/members", &[("intent", "role"), email, ("role", "requester")]).await.leads_to();
    member.get("/").await.shows(200, "Translate a file");
    let changed =
        member.post("/account", &[("intent", "password"), ("current", PASSWORD), ("password", "another one")]);
    let member = site.browser().signed_in_by(&changed.await).await;
    let reset = link(owner.post("/members", &[("intent", "reset"), email]).await);
    site.browser().get(&reset).await.shows(200, "Choose a new password");
    owner.confirm("/members", &[("intent", "remove"), email]).await.leads_to();
    assert_eq!(member.get("/").await.leads_to(), "/sign-in");

    let invitation = link(owner.post("/members", &[("intent", "invite"), email, ("role", "viewer")]).await);
    let members = owner.get("/members").await;
    owner.confirm("/members", &[("intent", "withdraw"), ("id", members.field("id"))]).await.leads_to();
    assert_eq!(site.browser().get(&invitation).await.status, 404);
}

#[tokio::test]
async fn keys_credits_usage_and_events() {
    let site = Site::start().await;
    let owner = site.member("owner").await;
    let created = owner.post("/keys", &[("intent", "create"), ("name", "Build"), ("scopes", "batches:read")]).await;
    let listing = || send(site.anonymous("GET /v1/batches").bearer_auth(created.between("<code>", "<")));
    listing().await.ok();
    let keys = owner.get("/keys").await;
    owner.confirm("/keys", &[("intent", "revoke"), ("id", keys.field("id"))]).await.leads_to();
    listing().await.refused(401, "unauthorized");

    owner.confirm("/usage", &[("intent", "grant"), ("amount", "1234567")]).await.leads_to();
    owner.post("/usage", &[("intent", "threshold"), ("credits", "77")]).await.leads_to();
    owner.translate(&site, "a.txt", "One two three", "de").await;
    let usage = owner.get("/usage?days=90").await;
    usage.shows(200, "1,234,567").shows(200, "value=\"77\"").shows(200, "German").shows(200, ": 3 words, ");
    owner.get("/events?user=owner%40example.com").await.shows(200, "Credits granted");
}

#[tokio::test]
async fn a_correction_enters_the_memory_which_is_searched_exported_and_imported() {
    let site = Site::start().await;
    let owner = site.member("owner").await;
    let plan = [("target_languages", "de"), ("source_language", "en"), ("engine", "human")];
    let created = owner.upload("/", "a.txt", "Your order is on its way.", &plan).await;
    owner.post(created.leads_to(), &[("intent", "approve"), ("plan_revision", "1")]).await.leads_to();
    let review = format!("{}/review", created.leads_to());
    let page = owner.get(&review).await;
    let form =
        [("intent", "correct"), ("id", page.field("id")), ("language", "de"), ("text", "Die Ware ist unterwegs.")];
    owner.post(&review, &form).await.leads_to();
    site.work(created.leads_to().strip_prefix("/batches/").unwrap()).await;

    let found = owner.get("/memory?search=Your+order+is+on+its+way.").await;
    found.shows(200, "100% alike").shows(200, "Die Ware ist unterwegs.");
    let export = owner.get("/memory/download").await;
    owner.confirm("/memory", &[("intent", "erase"), ("id", found.field("id"))]).await.leads_to();
    owner.get("/memory").await.shows(200, "The memory is empty");
    owner.upload("/memory", "memory.tmx", &export.text, &[("intent", "import")]).await.leads_to();
    owner.get("/memory").await.shows(200, "English to German (1)").shows(200, "Die Ware ist unterwegs.");
}
