//! The smaller commands, and the settings.

use super::*;

#[test]
fn lists_come_as_text_and_as_json() {
    let sandbox = Sandbox::with(&[]);
    for (command, entry) in [("formats", "json"), ("languages", "Deutsch"), ("completions bash", "--save-batch")] {
        assert!(sandbox.ok(command).stdout.contains(entry), "{command}");
        assert!(sandbox.ok(&format!("{command} --json")).json().to_string().contains(entry), "{command}");
    }
    assert!(!sandbox.home().exists());
}

#[test]
fn a_saved_batch_can_be_read_renamed_written_again_and_deleted() {
    let sandbox = Sandbox::with(&[("a.txt", "The merger is off")]);
    let batch = sandbox.ok("translate a.txt --to de --engine pseudo --save-batch --json").json();
    let batches =
        |command: &str| sandbox.ok(&format!("batches {}", command.replace("ID", batch["id"].as_str().unwrap())));
    assert!(batches("show ID").stdout.contains("4 words in 1 segment"));
    assert!(batches("segments ID --state done").stdout.contains("«Thé mérgér ís óff»"));
    batches("rename ID Big~news");
    batches("archive ID");
    assert_eq!(batches("list").stdout, "");
    assert!(batches("--archived --status completed").stdout.contains("Big news"));
    batches("result ID -o again.txt");
    assert_eq!(sandbox.read("again.txt"), sandbox.read("a.de.txt"));
    batches("delete ID");
    assert!(!sandbox.home_holds("merger"));
}

#[test]
fn the_configuration_is_followed_or_its_fault_is_named() {
    let sandbox = Sandbox::with(&[("a.txt", "Hello")]);
    for (config, status, words) in [
        ("[teirs]", 2, "config.toml"),
        ("[tiers]\nlite = 5", 2, "line 2"),
        ("[tiers]\nlite = 'house'", 2, "[tiers]"),
        ("[engines.house]\nkind = 'magic'", 2, "line 2"),
        ("[limits]\ntext_bytes = 4", 1, "too_large"),
        ("\u{FEFF}[tiers]\r\nstandard = 'pseudo'\r\nlite = 'pseudo'", 0, "1 translated"),
    ] {
        sandbox.write("../home/config.toml", config);
        sandbox.run("translate a.txt --to de").expect(status, words);
    }
    for (variable, value) in
        [("TOLKA_THREADS", "0"), ("TOLKA_DATABASE_URL", "mysql://db"), ("TOLKA_STORAGE_URL", "s3://b")]
    {
        Finished::from(sandbox.command("batches").env(variable, value).output().unwrap()).expect(2, variable);
    }
}

#[test]
fn a_backup_is_not_restored_over_a_home_that_is_in_use() {
    let sandbox = Sandbox::with(&[]);
    sandbox.ok("credits grant 500");
    sandbox.ok("backup all.zip");
    sandbox.run("restore all.zip").expect(1, "(invalid_state): The database is in use");
    assert!(sandbox.ok("account").stdout.lines().any(|line| line.split_whitespace().eq(["Credits", "500"])));
}
