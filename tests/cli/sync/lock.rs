//! The lock under version control.

use super::*;

const ENGLISH: &str = "{\n\"a\": \"Tea\",\n\"h\": \"Honey\",\n\"m\": \"Milk\",\n\"z\": \"Salt\"\n}\n";

#[test]
fn one_new_key_changes_one_line_for_each_language() {
    let sandbox = strings("fr de", &[("en.json", ENGLISH)]);
    sandbox.ok(SYNC);
    let before = sandbox.read("tolka.lock");
    sandbox.replace("en.json", "\"a\"", "\"k\": \"Lemon\",\n\"a\"");
    sandbox.ok(SYNC);
    let after = sandbox.read("tolka.lock");
    let (new, others): (Vec<_>, Vec<_>) = after.lines().partition(|line| line.starts_with("k = "));
    assert_eq!((new.len(), others), (2, before.lines().collect()));
    let names = after.lines().skip_while(|line| line.starts_with('#')).filter_map(|line| line.split(' ').next());
    assert_eq!(Vec::from_iter(names).join(" "), r#"version  ["de.json".de] a h k m z  ["fr.json".fr] a h k m z"#);
}

#[test]
fn conflict_markers_are_resolved_by_what_the_files_hold() {
    let locks = ["Green tea", "Black tea"].map(|tea| {
        let sandbox = strings("de", &[("en.json", &ENGLISH.replace("Tea", tea))]);
        sandbox.ok(SYNC);
        (sandbox.read("tolka.lock"), sandbox)
    });
    let line = |side: usize| locks[side].0.lines().find(|line| line.starts_with("a = ")).unwrap();
    let conflict =
        format!("<<<<<<< HEAD\n{}\n||||||| base\na = \"1 - 2 person\"\n=======\n{}\n>>>>>>> other", line(0), line(1));
    for (side, (lock, sandbox)) in locks.iter().enumerate() {
        sandbox.replace("tolka.lock", line(side), &conflict);
        assert!(sandbox.run("check").expect(1, "0 stale, 1 broken").stdout.starts_with("tolka.lock:6: broken"));
        sandbox.ok("sync --engine none");
        assert_eq!(sandbox.read("tolka.lock"), *lock);
    }
    locks[0].1.replace("de.json", "\"h\"", "<<<<<<< HEAD\n=======\n>>>>>>> other\n\"h\"");
    locks[0].1.run(SYNC).expect(1, "de.json, line 3: it has a merge conflict");
}

#[test]
fn a_lock_that_cannot_be_understood_is_refused_and_kept() {
    let sandbox = strings("de", &[("en.json", ENGLISH)]);
    sandbox.ok(SYNC);
    let lock = sandbox.read("tolka.lock");
    sandbox.write("tolka.lock", format!("\u{FEFF}{}", lock.replace('\n', "\r\n")));
    sandbox.expect_idle();
    sandbox.replace("en.json", "Tea", "Teas");
    for (old, new, words) in
        [("version = 1", "version = 2", "newer Tolka"), ("version", "", "damaged"), ("engine", "", "damaged line")]
    {
        sandbox.write("tolka.lock", lock.replacen(old, new, 1));
        let before = sandbox.snapshot();
        sandbox.run(SYNC).expect(1, words);
        assert!(sandbox.snapshot() == before);
    }
}

#[test]
fn a_language_that_is_set_aside_keeps_its_lines_while_it_has_its_file() {
    let sandbox = strings("de fr", &[("en.json", ENGLISH)]);
    sandbox.ok(SYNC);
    sandbox.replace("tolka.toml", ", \"fr\"", "");
    sandbox.expect_idle();
    std::fs::remove_file(sandbox.path("fr.json")).unwrap();
    sandbox.ok("sync");
    assert!(!sandbox.read("tolka.lock").contains("fr.json"));
}
