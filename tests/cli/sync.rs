//! `tolka init`, `tolka sync` and `tolka check`.

mod documents;
mod engines;
mod formats;
mod init;
mod lock;
mod moves;
mod paths;

use super::*;

const SYNC: &str = "sync --engine pseudo";

/// A repository whose `source` goes to `target` in these languages.
fn repository(source: &str, target: &str, languages: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    let target = if target.is_empty() { String::new() } else { format!("target = '{target}'\n") };
    let languages: Vec<_> = languages.split(' ').collect();
    sandbox.write(
        "tolka.toml",
        format!("source = 'en'\ntargets = {languages:?}\n[[files]]\nsource = '{source}'\n{target}"),
    );
    sandbox
}

fn strings(languages: &str, files: &[(&str, &str)]) -> Sandbox {
    repository("en.json", "{lang}.json", languages, files)
}

impl Sandbox {
    #[track_caller]
    fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    fn snapshot(&self) -> Vec<(String, Vec<u8>)> {
        self.files().into_iter().map(|path| (path.clone(), std::fs::read(self.path(&path)).unwrap())).collect()
    }

    /// Syncs as a fresh clone would, and finds that it changes nothing and needs no engine.
    #[track_caller]
    fn expect_idle(&self) -> Finished {
        let (before, home) = (self.snapshot(), self.folder.path().join("unused"));
        let finished = Finished::from(self.command("sync --engine none").env("TOLKA_HOME", &home).output().unwrap());
        assert!(self.snapshot() == before && !home.exists(), "{finished:#?}");
        finished.expect(0, "")
    }

    /// What the lock says of a key in a file, after its hashes and without its seal.
    #[track_caller]
    fn origin(&self, file: &str, key: &str) -> String {
        let lock = self.read("tolka.lock");
        let section = lock.split("\n[").find(|section| section.starts_with(&format!("\"{file}\""))).unwrap();
        let line = section.lines().find_map(|line| line.strip_prefix(&format!("{key} = "))).unwrap();
        Vec::from_iter(line.trim_matches('"').split(' ').skip(3).filter(|word| !word.contains(':'))).join(" ")
    }
}

#[test]
fn a_sync_with_nothing_new_changes_no_byte_and_needs_no_engine() {
    let sandbox = strings("de fr", &[("en.json", r#"{"open": "Open", "size": 3}"#)]);
    assert_eq!(sandbox.ok(SYNC).stdout, "de.json\nfr.json\n");
    assert_eq!(sandbox.read("de.json"), r#"{"open": "«Ópén»", "size": 3}"#);
    assert!(!sandbox.home_holds("Ópén"));
    sandbox.expect_idle().expect(0, "Everything is up to date.");
    // Nor does a formatter give it anything to do, or make the translations a person's.
    sandbox.write("de.json", "{\r\n\t\"size\": 3,\r\n\t\"open\": \"«\\u00d3pén»\"\r\n}\r\n");
    sandbox.expect_idle();
    sandbox.ok("check");
}

#[test]
fn a_key_that_was_also_added_by_hand_in_french_is_only_translated_into_german() {
    let sandbox = strings("de fr", &[("en.json", r#"{"a": "Tea", "z": "Salt"}"#)]);
    sandbox.ok(SYNC);
    sandbox.replace("en.json", r#""z""#, r#""m": "Milk", "z""#);
    sandbox.replace("fr.json", "{", r#"{"m": "Lait", "#);
    let (french, report) = (sandbox.read("fr.json"), sandbox.ok("sync --engine pseudo --json").json());
    assert_eq!(report["batches"][0]["plan"]["totals"]["segments"], 1);
    assert_eq!(sandbox.read("de.json"), r#"{"a": "«Téá»", "m": "«Mílk»", "z": "«Sált»"}"#);
    assert_eq!(sandbox.read("fr.json"), french);
    assert_eq!([sandbox.origin("fr.json", "m"), sandbox.origin("de.json", "m")], ["person", "engine"]);
}

#[test]
fn a_hand_edit_whose_source_changes_is_stale_until_someone_decides() {
    for (decision, expected) in [("--accept", "Tee"), ("--retranslate", "«Gréén téá»")] {
        let sandbox = strings("de fr it", &[("en.json", "{\n  \"a\": \"Tea\"\n}\n")]);
        sandbox.ok(SYNC);
        sandbox.replace("de.json", "«Téá»", "Tee");
        sandbox.replace("en.json", "Tea", "Green tea");
        sandbox.ok(SYNC).expect(0, "de.json:2: stale a (de)");
        assert!(sandbox.read("de.json").contains("Tee") && sandbox.read("fr.json").contains("«Gréén téá»"));
        sandbox.expect_idle().expect(0, "1 stale");
        assert!(sandbox.run("check").expect(1, "1 stale").stdout.starts_with("de.json:2: stale a (de)"));
        sandbox.ok("check --allow stale");
        sandbox.run(&format!("{SYNC} {decision} b")).expect(2, "No key or file is named b");
        // The key also names this translation, which is not stale.
        sandbox.replace("it.json", "«Gréén téá»", "Tè verde");
        sandbox.ok(&format!("{SYNC} {decision} a"));
        assert!(sandbox.read("de.json").contains(expected) && sandbox.read("it.json").contains("Tè verde"));
        sandbox.ok("check");
        sandbox.expect_idle();
    }
}

#[test]
fn a_changed_note_has_the_string_translated_again() {
    let sandbox = repository(
        "en.arb",
        "{lang}.arb",
        "de",
        &[("en.arb", r#"{"seal": "Seal", "@seal": {"description": "animal"}}"#)],
    );
    sandbox.ok(SYNC);
    sandbox.replace("en.arb", "animal", "close tightly");
    sandbox.run("check").expect(1, "1 stale");
    assert_eq!(sandbox.ok("sync --engine pseudo --json").json()["translated"], 1);
    sandbox.ok("check");
}

#[test]
fn deleted_keys_go_renamed_ones_keep_their_translation_and_extra_ones_need_prune() {
    let german = r#"{"a": "Tee", "b": "{who} mag {what}", "own": "Eigenes", "c": "Salz"}"#;
    let sandbox =
        strings("de", &[("en.json", r#"{"a": "Tea", "b": "{what} pleases {who}", "c": "Salt"}"#), ("de.json", german)]);
    sandbox.ok("sync").expect(0, "3 adopted");
    assert_eq!((sandbox.read("de.json"), sandbox.origin("de.json", "a")), (german.to_owned(), "import".to_owned()));
    sandbox.write("en.json", r#"{"likes": "{what} pleases {who}", "c": "Salt"}"#);
    sandbox.ok("sync --engine none");
    assert_eq!(
        sandbox.read("de.json"),
        r#"{"own": "Eigenes", "c": "Salz"}"#.replace('{', r#"{"likes": "{who} mag {what}", "#)
    );
    assert_eq!(sandbox.origin("de.json", "likes"), "import");
    sandbox.ok("sync --prune");
    assert_eq!(sandbox.read("de.json"), r#"{"likes": "{who} mag {what}", "c": "Salz"}"#);
    for emptied in ["", "{}"] {
        sandbox.write("en.json", emptied);
        sandbox.expect_idle();
    }
}

#[test]
fn a_blank_is_filled_unless_it_is_accepted() {
    let sandbox = strings(
        "de",
        &[("en.json", r#"{"a": "Tea", "b": "Mr", "c": "Salt"}"#), ("de.json", r#"{"a": "", "b": "", "c": null}"#)],
    );
    sandbox.ok("sync --engine pseudo --accept de:b");
    assert_eq!(sandbox.read("de.json"), r#"{"a": "«Téá»", "b": "", "c": "«Sált»"}"#);
    sandbox.ok("check");
}

#[test]
fn check_names_the_file_and_line_of_what_is_missing_or_broken() {
    let english = "{\n\"a\": \"Hi {name}\",\n\"b\": \"%s of %d\",\n\"c\": \"Salt\",\n\"d\": \"{n, plural, other {# cups}}\",\n\"e\": \"%s, see https://a.example/en\"}";
    let german = "{\n\n\"a\": \"Hallo {Name}\",\n\"b\": \"von %2$d: %1$s\",\n\"d\": \"{n, plural, other {# Tassen}\",\n\"e\": \"Siehe https://a.example/de\"}";
    let sandbox = strings("de fr", &[("en.json", english), ("de.json", german), ("fr.json", "{\n\"a\" 1}")]);
    let (before, finished) = (sandbox.snapshot(), sandbox.run("check").expect(1, "1 missing, 0 stale, 4 broken"));
    let expected = [
        "fr.json:2: broken: ",
        "de.json:3: broken a (de): it has {Name} in place of {name}",
        "de.json:5: broken d (de): it is not a valid ICU message",
        "de.json:6: broken e (de): it lacks %s",
        "en.json:4: missing c (de): de.json has no translation",
    ];
    assert!(finished.stdout.lines().zip(expected).all(|(line, start)| line.starts_with(start)), "{}", finished.stdout);
    assert_eq!(sandbox.run("check --json").json()["findings"][4]["line"], 4);
    assert!(sandbox.snapshot() == before && !sandbox.home().exists());
    // A file that cannot be read does not stop the others, and a check never replaces what a file held.
    sandbox.run(SYNC).expect(1, "fr.json, line 2");
    assert_eq!(sandbox.read("de.json"), german.replace("%1$s\",", "%1$s\",\n\"c\": \"«Sált»\","));
}

#[test]
fn a_dry_run_shows_one_quote_and_writes_nothing() {
    let sandbox = repository(
        "en/*.json",
        "{lang}/{name}.json",
        "ru ja",
        &[
            ("en/a.json", r#"{"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}"#),
            ("en/b.json", r#"{"b": "Green tea"}"#),
        ],
    );
    let (before, report) = (sandbox.snapshot(), sandbox.ok("sync --engine pseudo --dry-run --json").json());
    assert_eq!(report["files"].as_array().unwrap().len(), 4);
    let [batch] = &report["batches"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(batch["plan"]["totals"]["segments"], 4 + 1 + 2);
    assert!(sandbox.snapshot() == before && !sandbox.home_holds("Green"));
}
