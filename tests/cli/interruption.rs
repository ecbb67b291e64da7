//! Runs that are killed or interrupted in mid-batch.

use std::process::Child;

use super::*;

const MANY_CHUNKS: &str =
    "translate long.txt --from en --to de,fr,es,it,nl,da,sv,pl,cs,fi,hu,ro --engine pseudo --json";

fn long_text(paragraphs: usize) -> Sandbox {
    let paragraph =
        |number| format!("The ferry leaves the harbour with {number} passengers and a cargo of timber.\n\n");
    Sandbox::with(&[("long.txt", &(0..paragraphs).map(paragraph).collect::<String>())])
}

/// Starts the command, and gives its batch once a chunk of it is stored.
fn under_way(sandbox: &Sandbox, line: &str) -> (Child, Value) {
    let mut child = sandbox.command(line).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let batch = sandbox.ok("batches --json").json()["data"][0].clone();
        if batch["report"]["translated"].as_u64() > Some(0) {
            return (child, batch);
        }
    }
    panic!("it ended too soon: {:#?}", Finished::from(child.wait_with_output().unwrap()));
}

fn killed(sandbox: &Sandbox, line: &str) -> Value {
    let (mut child, batch) = under_way(sandbox, line);
    child.kill().unwrap();
    child.wait().unwrap();
    batch
}

fn check_resumes(sandbox: &Sandbox, line: &str) -> Value {
    let id = killed(sandbox, line)["id"].take();
    assert_eq!(sandbox.files(), ["long.txt"]);
    let left = sandbox.ok("batches --json").json()["data"][0].clone();
    assert_eq!(left["status"], "translating");
    let resumed = sandbox.run(line).expect(0, &format!("Resuming long.txt at {}%", left["progress"]["percent"])).json();
    assert_eq!(resumed["id"], id);
    // A chunk that was stored twice would be counted twice.
    assert_eq!(resumed["report"]["translated"], resumed["plan"]["totals"]["segments"]);
    assert!(!sandbox.home_holds("harbour"));
    resumed
}

#[test]
fn the_same_command_resumes_a_killed_run() {
    let sandbox = long_text(1500);
    check_resumes(&sandbox, MANY_CHUNKS);
    assert_eq!(sandbox.read("long.ro.txt").matches("hárbóúr").count(), 1500);
}

#[test]
fn a_killed_run_starts_afresh_if_its_file_has_changed() {
    let sandbox = long_text(1500);
    killed(&sandbox, MANY_CHUNKS);
    sandbox.write("long.txt", "Short now");
    sandbox.ok(MANY_CHUNKS);
    assert_eq!(sandbox.read("long.de.txt"), "«Shórt nów»");
    assert!(!sandbox.home_holds("harbour"));
}

#[test]
fn ctrl_c_cancels_and_leaves_nothing() {
    let sandbox = long_text(1500);
    let (child, _) = under_way(&sandbox, MANY_CHUNKS);
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    let finished = Finished::from(child.wait_with_output().unwrap()).expect(130, "cancelled");
    assert_eq!(finished.json()["status"], "cancelled");
    assert_eq!(sandbox.files(), ["long.txt"]);
    assert!(!sandbox.home_holds("harbour"));
}

#[test]
#[ignore = "downloads a model"]
fn the_local_engine_resumes_and_charges_each_word_once() {
    // One thread makes the chunks small, so that this text has several.
    let mut sandbox = long_text(1000).with_small_model();
    sandbox.environment.push(("TOLKA_THREADS", "1".into()));
    let batch = check_resumes(
        &sandbox,
        "translate long.txt --from en --to de --engine small --no-remember --json --quality lite",
    );
    assert_eq!(batch["credits_charged"], batch["plan"]["totals"]["words"].as_u64().unwrap().div_ceil(3));
    assert_eq!(sandbox.read("long.de.txt").matches("Hafen").count(), 1000);
}
