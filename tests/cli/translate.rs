//! `tolka translate`.

use serde_json::json;

use super::*;

const APP: &str = r#"{"greeting": "Hello {name}", "secret": "The merger is off"}"#;
const APP_DONE: &str = r#"{"greeting": "«Hélló {name}»", "secret": "«Thé mérgér ís óff»"}"#;

#[test]
fn several_files_go_into_several_languages() {
    let sandbox = Sandbox::with(&[("locales/en/app.json", APP), ("notes.txt", "Open it.\r\n")]);
    let finished = sandbox.ok("translate locales/en/app.json notes.txt --to de,French --engine pseudo");
    let written = ["locales/de/app.json", "locales/fr/app.json", "notes.de.txt", "notes.fr.txt"];
    assert_eq!(finished.stdout.replace('\\', "/").lines().collect::<Vec<_>>(), written);
    assert_eq!(written.map(|path| sandbox.read(path)), [APP_DONE, APP_DONE, "«Ópén ít.»\r\n", "«Ópén ít.»\r\n"]);
}

#[test]
fn an_output_is_replaced_only_with_force_and_that_is_known_before_translating() {
    let sandbox = Sandbox::with(&[("en.json", APP), ("fr.json", "mine")]);
    let refused = sandbox.run("translate en.json --to de,fr --engine pseudo --json").expect(1, "--force").json();
    assert_eq!([&refused["status"], &refused["error"]["code"]], ["awaiting_approval", "path_not_allowed"]);
    assert_eq!((sandbox.files().len(), sandbox.read("fr.json").as_str()), (2, "mine"));
    sandbox.ok("translate en.json --to de,fr --engine pseudo --force");
    assert_eq!(sandbox.read("fr.json"), APP_DONE);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::with(&[("en.json", APP), ("shared/de.json", "old")]);
    std::fs::set_permissions(sandbox.path("shared/de.json"), std::fs::Permissions::from_mode(0o640)).unwrap();
    symlink("shared/de.json", sandbox.path("de.json")).unwrap();
    sandbox.ok("translate en.json --to de,fr --engine pseudo --force");
    let mode = |path: PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((sandbox.read("shared/de.json").as_str(), mode(sandbox.path("shared/de.json"))), (APP_DONE, 0o640));
    assert_eq!(mode(sandbox.home().join("tolka.db")), 0o600);
    assert_eq!((mode(sandbox.path("fr.json")), mode(sandbox.home())), (mode(sandbox.path("en.json")), 0o700));
}

#[test]
fn documents_stay_in_the_home_only_when_saved() {
    let sandbox = Sandbox::with(&[("takeover.json", APP)]);
    for flags in ["--dry-run", "--force"] {
        sandbox.ok(&format!("translate takeover.json --to de --engine pseudo {flags}"));
        assert!(!["merger", "mérgér", "takeover"].iter().any(|text| sandbox.home_holds(text)), "{flags}");
    }
    let save = || sandbox.ok("translate takeover.json --to de --engine pseudo --force --save-batch --json").json();
    assert_ne!(save()["id"], save()["id"]);
    assert!(sandbox.home_holds("merger"));
}

#[test]
fn a_dry_run_prints_the_plan_and_writes_nothing() {
    let sandbox = Sandbox::with(&[("en.json", APP)]);
    let batch = sandbox.ok("translate en.json --to de --engine pseudo --dry-run --json").json();
    assert_eq!(batch["plan"]["languages"], json!([{ "source": "en", "target": "de", "segments": 2, "words": 5 }]));
    assert!(sandbox.ok("translate en.json --to de --engine pseudo --dry-run").stdout.contains("5 words in 2 segments"));
    assert_eq!(sandbox.files(), ["en.json"]);
}

#[test]
fn each_mistake_names_the_next_step_and_leaves_no_output() {
    let files =
        [("a.txt", "Hello"), ("b.txt", "Bye"), ("bad.json", "{\n  \"a\": oops}"), ("empty.txt", "\n"), ("x.doc", "")];
    let sandbox = Sandbox::with(&files);
    for (arguments, status, code, words) in [
        ("bad.json --to de", 1, "invalid_file", "line 2, column 8"),
        ("a.txt --to Elvish", 1, "unsupported_language", "such as de"),
        ("a.txt --to de --from xx", 1, "unsupported_language", "such as de"),
        ("x.doc --to de", 1, "unsupported_format", "save it as .docx"),
        ("missing.txt --to de", 1, "not_found", "Check the path"),
        ("empty.txt --to de", 1, "nothing_to_translate", "no text"),
        ("a.txt --to de -o b.txt/out.txt", 1, "path_not_allowed", "Check the path"),
        ("a.txt --to de --workspace sales", 1, "not_found", "--workspace"),
        (". --to de", 2, "invalid_argument", "Name a file"),
        ("a.txt --to de,fr -o out.txt", 2, "invalid_argument", "{lang}"),
        ("a.txt b.txt --to de -o out.txt", 2, "invalid_argument", "folder"),
        ("a.txt --instruction Make~it~nice", 2, "invalid_argument", "--to"),
        ("a.txt", 2, "invalid_argument", "--to"),
    ] {
        let finished = sandbox.run(&format!("translate {arguments} --engine pseudo --json")).expect(status, words);
        assert_eq!(finished.json()["error"]["code"], code, "{arguments}");
        assert_eq!(sandbox.files().len(), files.len(), "{arguments}");
    }
}

#[test]
fn a_bad_file_does_not_stop_the_others() {
    let sandbox = Sandbox::with(&[("bad.json", "{"), ("good.txt", "Hello")]);
    let finished =
        sandbox.run("translate bad.json good.txt --to de --engine pseudo -o out/ --json").expect(1, "bad.json");
    assert_eq!(finished.json()["data"][1]["status"], "completed");
    assert_eq!(sandbox.read("out/good.de.txt"), "«Hélló»");
}

#[test]
fn eight_processes_create_and_share_one_home() {
    let sandbox = Sandbox::with(&[("en.json", APP)]);
    let line = |number| format!("translate en.json --to de --engine pseudo -o {number}.json");
    let children: Vec<_> = (0..8).map(|number| sandbox.command(&line(number)).spawn().unwrap()).collect();
    for (number, child) in children.into_iter().enumerate() {
        Finished::from(child.wait_with_output().unwrap()).expect(0, "");
        assert_eq!(sandbox.read(&format!("{number}.json")), APP_DONE);
    }
    assert!(!sandbox.home_holds("merger"));
}

#[test]
fn an_instruction_can_name_the_languages_and_the_rest_is_owned_up_to() {
    let sandbox = Sandbox::with(&[("a.txt", "Hello Acme")]);
    let instruction = "Into German, keep Acme unchanged. Frobnicate it".replace(' ', "~");
    sandbox.run(&format!("translate a.txt --engine pseudo --instruction {instruction}")).expect(0, "not included");
    assert_eq!(sandbox.read("a.de.txt"), "«Hélló Acme»");
}

#[test]
fn a_bilingual_file_with_nothing_missing_comes_back_unchanged() {
    let done = "msgid \"\"\nmsgstr \"Language: de\\n\"\n\nmsgid \"Open\"\nmsgstr \"Öffnen\"\n";
    let sandbox = Sandbox::with(&[("de.po", done)]);
    sandbox.ok("translate de.po --to de --engine pseudo -o again.po");
    assert_eq!(sandbox.read("again.po"), done);
}

#[test]
fn a_format_that_holds_every_language_gives_one_file() {
    let catalogue = r#"{"sourceLanguage": "en", "strings": {"Open the door": {}}, "version": "1.0"}"#;
    let sandbox = Sandbox::with(&[("App.xcstrings", catalogue)]);
    assert_eq!(sandbox.ok("translate App.xcstrings --to de,fr --engine pseudo").stdout, "App.de+fr.xcstrings\n");
    // In place, and with one of the languages complete already.
    sandbox.ok("translate App.de+fr.xcstrings --to fr,da --engine pseudo -o App.de+fr.xcstrings --force");
    let written: Value = serde_json::from_str(&sandbox.read("App.de+fr.xcstrings")).unwrap();
    for language in ["da", "de", "fr"] {
        let unit = &written["strings"]["Open the door"]["localizations"][language]["stringUnit"];
        assert_eq!(unit["value"], "«Ópén thé dóór»", "{written}");
    }
}
