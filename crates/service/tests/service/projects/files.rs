//! Files, their versions, and the strings that come from them.

use tolka_service::ErrorCode::*;

use super::*;

const COUNTS: &str = "version added changed unchanged removed";

#[tokio::test]
async fn a_new_version_keeps_unchanged_strings_and_makes_changed_ones_stale() {
    let site = Site::new().await;
    site.translate(json!({})).await;
    let ids = [site.id("open").await, site.id("hello").await];
    site.ok("tag_strings", json!({ "string_ids": ids, "add": ["home"] })).await;

    let next = r#"{"new": "Brand new", "hello": "Hello {name}", "open": "Open the gate"}"#;
    assert_eq!(fields(&site.add("en.json", next).await, COUNTS), json!([2, 1, 1, 1, 1]));
    assert_eq!([site.id("open").await, site.id("hello").await], ids);
    assert_eq!(site.keys(json!({ "tags": ["home"] })).await, json!(["hello", "open"]));
    assert_eq!(site.states("de").await, json!(["pending", "done", "stale"]));
    assert_eq!(site.string("open").await["translations"]["de"]["target"], "OPEN THE DOOR");
    assert_eq!(site.file("en.json", "de").await, next.replace("Hello", "HELLO"));
    let progress = site.ok("get_project", json!({})).await["progress"].take();
    assert_eq!(fields(&progress["de"], "pending stale done reviewed"), json!([1, 1, 1, 0]));

    assert_eq!(site.translate(json!({})).await["strings"], 2);
    assert_eq!(
        site.file("en.json", "de").await,
        r#"{"new": "BRAND NEW", "hello": "HELLO {name}", "open": "OPEN THE GATE"}"#
    );
}

#[tokio::test]
async fn paragraphs_are_followed_when_they_move_or_change() {
    let site = Site::empty().await;
    site.add("guide.md", "First one.\n\nSecond one.\n\nThird one.\n").await;
    site.translate(json!({})).await;
    let added = site.add("guide.md", "A preface.\n\nFirst one.\n\nSecond, reworded.\n\nThird one.\n").await;
    assert_eq!(fields(&added, COUNTS), json!([2, 1, 1, 2, 0]));
    assert_eq!(site.states("de").await, json!(["pending", "done", "stale", "done"]));
    assert_eq!(site.file("guide.md", "de").await, "A preface.\n\nFIRST ONE.\n\nSecond, reworded.\n\nTHIRD ONE.\n");
}

#[tokio::test]
async fn a_plural_message_is_one_string_with_the_forms_of_each_language() {
    for (name, content) in [
        ("en.json", r#"{"files_one": "{{count}} file", "files_other": "{{count}} files"}"#),
        ("app_en.arb", r#"{"files": "{count, plural, one {# file} other {# files}}"}"#),
        ("app.pot", "msgid \"%d file\"\nmsgid_plural \"%d files\"\nmsgstr[0] \"\"\nmsgstr[1] \"\"\n"),
    ] {
        let site = Site::empty().await;
        assert_eq!(site.add(name, content).await["strings"], 1, "{name}");
        let job = site.translate(json!({ "target_languages": ["de", "pl", "de"] })).await;
        let string = site.ok("list_strings", json!({})).await["data"][0].take();
        let forms = |language: &str| string["translations"][language]["forms"].as_object().unwrap().len();
        assert!(forms("de") == 2 && forms("pl") >= 3, "{string}");
        assert_eq!(job["progress"]["segments"], forms("de") + forms("pl"), "{name}");
        assert_eq!(site.file(name, "pl").await.matches(" FILE").count(), forms("pl"), "{name}");
    }
}

fn catalogue(language: &str, swap: &str) -> String {
    format!(
        "msgid \"\"\nmsgstr \"Language: {language}\\n\"\n\nmsgid \"Move {{a}} to {{b}}\"\nmsgstr \"{swap}\"\n\n\
         msgid \"Close it\"\nmsgstr \"\"\n"
    )
}

#[tokio::test]
async fn translations_that_a_file_holds_are_kept_even_when_its_next_version_lacks_them() {
    let (site, held) = (Site::empty().await, "Nach {b} kommt {a}");
    assert_eq!(fields(&site.add("app.po", &catalogue("de", held)).await, "strings imported"), json!([2, 1]));
    let german = site.string("Move {a} to {b}").await["translations"]["de"].take();
    assert_eq!(fields(&german, "state origin target"), json!(["done", "import", "Nach <x2/> kommt <x1/>"]));

    let job = site.translate(json!({ "target_languages": ["de", "pl"], "retranslate": true })).await;
    assert_eq!(job["progress"]["segments"], 3);
    let delivered = site.file("app.po", "de").await;
    assert!(delivered.contains(held) && delivered.contains("CLOSE IT"), "{delivered}");
    assert!(site.file("app.po", "pl").await.contains("MOVE {a} TO {b}"));

    assert_eq!(fields(&site.add("app.po", &catalogue("de", "")).await, COUNTS), json!([2, 0, 0, 2, 0]));
    assert_eq!(site.file("app.po", "de").await, delivered);
    assert_eq!(fields(&site.add("app.po", &delivered).await, "imported changed"), json!([2, 0]));
    assert_eq!(site.string("Close it").await["translations"]["de"]["origin"], "engine");
}

#[tokio::test]
async fn held_translations_are_found_in_tables_in_unnamed_catalogues_and_for_a_new_language() {
    let site = Site::empty().await;
    site.add("app.csv", "key,en,de,fr\nopen,Open it,Mach auf,Ouvre\nquit,Quit now,,\n").await;
    site.add("app.po", &catalogue("", "Von {a} nach {b}")).await;
    assert_eq!(site.states("de").await, json!(["done", "pending", "done", "pending"]));
    site.ok("update_project", json!({ "target_languages": ["de", "fr"] })).await;
    assert_eq!(site.string("open").await["translations"]["fr"]["target"], "Ouvre");
    site.translate(json!({})).await;
    assert_eq!(
        site.file("app.csv", "de").await,
        "key,en,de,fr\nopen,Open it,Mach auf,Ouvre\nquit,Quit now,QUIT NOW,\n"
    );
}

#[tokio::test]
async fn strings_are_filtered_and_paged() {
    let site = Site::new().await;
    site.add("more/en.json", r#"{"sale": "Größe: 100% off_peak"}"#).await;
    let (open, quit) = (site.id("open").await, site.id("quit").await);
    let tagged = site.ok("tag_strings", json!({ "string_ids": [open, quit, quit], "add": ["menu", " v2 "] })).await;
    assert_eq!(tagged["added"], 4);
    assert_eq!(site.ok("tag_strings", json!({ "string_ids": [open], "remove": ["v2"] })).await["removed"], 1);
    let job = site.translate(json!({ "tags": ["v2"] })).await;
    site.submit(&job, json!({ "translations": { quit.as_str().unwrap(): "Jetzt beenden" } })).await;
    for (filter, keys) in [
        (json!({ "search": "GRÖ" }), json!(["sale"])),
        (json!({ "search": "%" }), json!(["sale"])),
        (json!({ "search": "o_e" }), json!([])),
        (json!({ "search": "sale" }), json!(["sale"])),
        (json!({ "search": "beenden" }), json!(["quit"])),
        (json!({ "search": "beenden", "language": "pl" }), json!([])),
        (json!({ "tags": ["v2", "menu"] }), json!(["open", "quit"])),
        (json!({ "tags": ["menu"], "search": "door" }), json!(["open"])),
        (json!({ "job_id": job["id"] }), json!(["quit"])),
        (json!({ "state": "done" }), json!(["quit"])),
        (json!({ "state": "pending", "language": "German" }), json!(["open", "hello", "sale"])),
        (json!({ "state": "pending" }), json!(["open", "hello", "quit", "sale"])),
    ] {
        assert_eq!(site.keys(filter.clone()).await, keys, "{filter}");
    }
    let first = site.ok("list_strings", json!({ "limit": 2 })).await;
    assert_eq!(site.keys(json!({ "limit": 2, "cursor": first["next_cursor"] })).await, json!(["quit", "sale"]));
}

#[tokio::test]
async fn files_on_disk_keep_their_relative_paths_and_nothing_is_overwritten_unasked() {
    let site = Site::empty().await;
    for folder in ["web", "app"] {
        site.app.write(&format!("{folder}/en.json"), APP);
        let added = site.ok("add_project_file", json!({ "file_path": format!("./{folder}/en.json") })).await;
        assert_eq!(fields(&added, "filename version"), json!([format!("{folder}/en.json"), 1]));
    }
    site.translate(json!({})).await;
    site.app.write("web/de.json", "mine");
    let mut get = json!({ "filename": "web/en.json", "language": "de", "output_path": "web/" });
    assert!(site.app.call_as(&site.app.session, "get_project_file", site.within(get.clone())).await.is_err());
    get["overwrite"] = true.into();
    assert_eq!(site.ok("get_project_file", get).await["untranslated"], 0);
    assert!(site.app.read("web/de.json").contains("QUIT NOW"));
    site.refused("get_project_file", json!({ "filename": "en.json", "language": "de" }), NotFound, "app/en.json").await;
}

#[tokio::test]
async fn bad_input_is_refused_and_changes_nothing() {
    let site = Site::new().await;
    let before = (site.ok("get_project", json!({})).await, site.app.ok("list_batches", json!({})).await);
    let file = |content: &str| json!({ "filename": "en.json", "content": content });
    for (name, arguments, code, words) in [
        ("add_project_file", file("{"), InvalidFile, "en.json"),
        ("add_project_file", file("{}"), NothingToTranslate, "no text"),
        ("add_project_file", json!({ "content": "Hi", "name": "../a.txt" }), InvalidArgument, "`..`"),
        ("add_project_file", json!({ "content": "Hi", "name": "a.exe" }), UnsupportedFormat, "a.exe"),
        ("get_project_file", json!({ "filename": "en.json", "language": "fr" }), InvalidArgument, "de, pl"),
        ("list_strings", json!({ "cursor": "7" }), InvalidArgument, "cursor"),
        ("list_strings", json!({ "job_id": "job_1" }), NotFound, "no job"),
        ("tag_strings", json!({ "string_ids": ["str_1"], "add": ["a"] }), NotFound, "str_1"),
        ("tag_strings", json!({ "string_ids": [] }), InvalidArgument, "`add`"),
        ("tag_strings", json!({ "string_ids": [], "add": [" "] }), InvalidArgument, "one line"),
        ("update_project", json!({ "target_languages": ["en"] }), InvalidArgument, "source language"),
        ("set_project_members", json!({ "members": ["nobody@example.com"] }), NotFound, "nobody@example.com"),
        ("create_job", json!({ "name": "J", "due_date": "Friday" }), InvalidArgument, "not a date"),
        ("create_job", json!({ "name": "J", "instruction": "Into French" }), InvalidArgument, "de, pl"),
        ("create_job", json!({ "name": "J", "source_language": "fr" }), InvalidArgument, "written in en"),
        ("create_job", json!({ "name": "J", "tags": ["none"] }), NothingToTranslate, "tags"),
        ("create_job", json!({ "name": "J", "string_ids": [] }), NothingToTranslate, "No string"),
        ("create_job", json!({ "name": "J", "engine": "magic" }), InvalidArgument, "pseudo"),
    ] {
        site.refused(name, arguments, code, words).await;
    }
    assert_eq!((site.ok("get_project", json!({})).await, site.app.ok("list_batches", json!({})).await), before);
}

#[tokio::test]
async fn deleting_a_project_erases_its_text_and_releases_its_credits() {
    let site = Site::new().await;
    site.app.ok("grant_credits", json!({ "amount": 100 })).await;
    site.add("en.json", &APP.replace("now", "today")).await;
    site.translate(json!({})).await;
    site.authorize(&site.create_job(json!({ "target_languages": ["pl"] })).await).await;
    site.ok("delete_project", json!({})).await;

    site.refused("get_project", json!({}), NotFound, "no project").await;
    for list in ["list_projects", "list_jobs", "list_batches"] {
        assert_eq!(site.app.ok(list, json!({})).await["data"], json!([]), "{list}");
    }
    assert_eq!(site.app.ok("get_credit_balance", json!({})).await["reserved"], 0);
    for entry in walkdir::WalkDir::new(site.app.folder.path()).into_iter().map(Result::unwrap) {
        let text = String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap_or_default()).to_lowercase();
        assert!(!text.contains("the door"), "{entry:?}");
    }
}
