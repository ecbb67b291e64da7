//! Keys and files that move.

use super::*;

/// Synced, with a person's translation of `tea`.
fn edited() -> Sandbox {
    let files = [("en/a.json", r#"{"tea": "Tea", "salt": "Salt"}"#), ("en/b.json", r#"{"milk": "Milk"}"#)];
    let sandbox = repository("en/*.json", "{lang}/{name}.json", "de fr", &files);
    sandbox.ok(SYNC);
    sandbox.replace("de/a.json", "«Téá»", "Tee");
    sandbox
}

#[test]
fn a_key_that_moves_to_another_file_keeps_its_translation_and_needs_no_engine() {
    let salt = Some(r#"{"salt": "Salt"}"#);
    for (left, name, source) in [
        (salt, "b", r#"{"milk": "Milk", "drink": "Tea"}"#),
        (salt, "new", r#"{"drink": "Tea"}"#),
        (Some("{}"), "new", r#"{"drink": "Tea", "salt": "Salt"}"#),
        (None, "renamed", r#"{"drink": "Tea", "salt": "Salt"}"#),
    ] {
        let (sandbox, german) = (edited(), format!("de/{name}.json"));
        match left {
            Some(left) => sandbox.write("en/a.json", left),
            None => std::fs::remove_file(sandbox.path("en/a.json")).unwrap(),
        }
        sandbox.write(&format!("en/{name}.json"), source);
        assert!(sandbox.ok("sync --engine none --dry-run").stdout.contains(&german));
        sandbox.ok("sync --engine none");
        assert!(sandbox.read(&german).contains(r#""drink": "Tee""#));
        assert!(sandbox.read(&format!("fr/{name}.json")).contains(r#""drink": "«Téá»""#));
        assert_eq!(sandbox.origin(&german, "drink"), "person");
        sandbox.expect_idle();
    }
}

#[test]
fn a_moved_key_is_left_out_of_what_is_translated_with_it() {
    let sandbox = edited();
    sandbox.write("en/a.json", r#"{"salt": "Salt"}"#);
    sandbox.write("en/b.json", r#"{"milk": "Milk", "tea": "Tea", "rice": "Rice"}"#);
    assert_eq!(sandbox.ok(&format!("{SYNC} --json")).json()["batches"][0]["plan"]["totals"]["segments"], 2);
    assert_eq!(sandbox.read("de/b.json"), r#"{"milk": "«Mílk»", "tea": "Tee", "rice": "«Rícé»"}"#);
    assert_eq!(sandbox.read("de/a.json"), r#"{"salt": "«Sált»"}"#);
}

#[test]
fn the_translations_of_a_renamed_document_do_not_become_sources() {
    let sandbox = repository("*.md", "{name}.{lang}.md", "de fr", &[("a.md", "Tea\n")]);
    sandbox.ok(SYNC);
    sandbox.replace("a.de.md", "«Téá»", "Tee");
    let rename = |from, to| std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    rename("a.md", "b.md");
    assert_eq!(sandbox.ok(SYNC).expect(0, "a.de.md has no source in tolka.toml any more").stdout, "b.de.md\nb.fr.md\n");
    sandbox.ok("check");
    rename("a.de.md", "b.de.md");
    rename("a.fr.md", "b.fr.md");
    assert_eq!(sandbox.ok(SYNC).stderr, "Everything is up to date.\n");
    assert_eq!(sandbox.read("b.de.md"), "Tee\n");
}
