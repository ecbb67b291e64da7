//! `tolka projects`, `strings` and `jobs`, here and against a server.

use super::remote::Team;
use super::*;

const FILES: &[(&str, &str)] = &[("web/en.json", r#"{"open": "Open it", "quit": "Quit now"}"#)];

fn id(value: &Value) -> String {
    value["id"].as_str().unwrap().to_owned()
}

/// `operator` can add users.
fn check_flow(user: &Sandbox, operator: &Sandbox) {
    let project = id(&user.ok("projects create Shop --from en --to de,fr --json").json());
    assert!(
        user.ok(&format!("projects add {project} web/en.json")).stdout.starts_with("web/en.json, version 1, has 2")
    );
    assert!(user.ok("projects").stdout.contains("en to de,fr  2 strings  Shop"));
    let open = id(&user.ok(&format!("strings {project} --search open --json")).json()["data"][0]);
    user.ok(&format!("strings tag {project} {open} --add home"));

    let create = format!("jobs create {project} Spring --tag home --to de --engine pseudo --due 2020-01-01");
    user.run(&create).expect(0, "--revision 1");
    user.run(&create).expect(1, "another open job");
    let job = id(&user.ok("jobs --overdue --json").json()["data"][0]);
    user.run(&format!("jobs authorize {job} --revision 2")).expect(1, "plan_changed");
    assert!(user.ok(&format!("jobs authorize {job} --revision 1")).stdout.contains("completed"));
    assert!(user.ok(&format!("strings list {project} --state done")).stdout.contains("de (done): «Ópén ít»"));

    let download = format!("projects download {project} en.json --to de -o web/");
    user.run(&download).expect(3, "kept their source text: 1");
    assert_eq!(user.read("web/de.json"), r#"{"open": "«Ópén ít»", "quit": "Quit now"}"#);
    let review = id(&user.ok(&format!("jobs create {project} Rest --engine pseudo --review --json")).json());
    user.run(&format!("jobs authorize {review} --revision 1")).expect(4, "waits for a person");
    user.run(&download).expect(1, "de.json");
    user.ok(&format!("{download} --force"));
    assert!(user.ok(&format!("jobs cancel {review}")).stdout.contains("cancelled"));

    let mut add_user = operator.command("users add ada@example.com --role translator --password-stdin");
    operator.write("password", "correct horse");
    assert!(add_user.stdin(std::fs::File::open(operator.path("password")).unwrap()).status().unwrap().success());
    assert_eq!(user.ok(&format!("projects members {project} --add ada@example.com")).stdout, "ada@example.com\n");
    assert_eq!(user.ok(&format!("projects members {project} --remove Ada@example.com")).stdout, "");
    user.ok(&format!("projects delete {project}"));
    assert!(!operator.home_holds("Quit now"));
}

#[test]
fn a_project_is_translated_on_this_machine() {
    let sandbox = Sandbox::with(FILES);
    check_flow(&sandbox, &sandbox);
    sandbox.run("strings").expect(2, "PROJECT");
}

#[test]
fn a_project_is_translated_on_a_server() {
    let team = Team::start("", &[]);
    check_flow(&team.member("", FILES), &team.server);
}
