//! The command line and `tolka mcp` with `TOLKA_URL`, against a real `tolka serve`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Child;

use serde_json::json;
use tolka_service::Scope;

use super::mcp::{Connection, MODERN};
use super::*;

const APP: &str = r#"{"greeting": "Hello {name}"}"#;
const TRANSLATE: &str = "translate en.json --to de --engine pseudo";

pub(super) struct Team {
    pub(super) server: Sandbox,
    process: Child,
    pub(super) url: String,
}

impl Team {
    pub(super) fn start(options: &str, environment: &[(&'static str, &str)]) -> Self {
        let mut server = Sandbox::with(&[]);
        server.environment.extend(environment.iter().map(|&(name, value)| (name, value.into())));
        let mut command = server.command(&format!("serve --listen 127.0.0.1:0{options}"));
        let mut process = command.stderr(std::fs::File::create(server.path("log")).unwrap()).spawn().unwrap();
        let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { server, process, url: line.rsplit(' ').next().unwrap().to_owned() }
    }

    /// Someone on another machine, with a key made with these options.
    pub(super) fn member(&self, options: &str, files: &[(&str, &str)]) -> Sandbox {
        let key = self.server.ok(&format!("keys create --name member{options}")).stdout;
        user_of(&self.url, &key, files)
    }

    pub(super) fn batches(&self) -> Vec<Value> {
        self.server.ok("batches --json").json()["data"].as_array().unwrap().clone()
    }

    /// Starts the command, and waits until the server has its approval.
    fn approved(&self, member: &Sandbox, line: &str) -> Child {
        let mut child = member.command(line).spawn().unwrap();
        while self.batches().first().is_none_or(|batch| batch["status"] != "translating") {
            assert!(child.try_wait().unwrap().is_none());
        }
        child
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn user_of(url: &str, key: &str, files: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::with(files);
    sandbox.environment = vec![("TOLKA_URL", url.into()), ("TOLKA_API_KEY", key.into())];
    sandbox
}

#[test]
fn a_run_gives_the_same_files_output_and_status_as_a_local_one() {
    let files = [
        ("locales/fr/app.json", APP),
        ("res/values/strings.xml", r#"<resources><string name="a">Open it</string></resources>"#),
        ("docs/café notes.txt", "Open it.\r\n"),
        ("bad.json", "{"),
        ("tool.exe", ""),
    ];
    // A low limit makes the client wait.
    let team = Team::start("", &[("TOLKA_RATE_LIMIT", "20")]);
    let (remote, local) = (team.member("", &files), Sandbox::with(&files));
    for arguments in [
        "locales/fr/app.json res/values/strings.xml docs/café~notes.txt --to de,pt-BR",
        "locales/fr/app.json --to de",
        "locales/fr/app.json --to de,da -o out/{lang}.json",
        "docs/café~notes.txt bad.json --to sv -o out/",
        "docs/café~notes.txt --to sv --dry-run",
        "missing.txt --to de",
        "tool.exe --to de",
        "docs --to de",
    ] {
        let [there, here] = [&remote, &local].map(|user| user.run(&format!("translate {arguments} --engine pseudo")));
        assert_eq!((there.status, &there.stdout), (here.status, &here.stdout), "{there:#?}");
    }
    assert_eq!(remote.files(), local.files());
    remote.files().iter().for_each(|path| assert_eq!(remote.read(path), local.read(path)));
    assert_eq!(remote.files().len(), files.len() + 9);
    assert!(files_under(&remote.home()).is_empty());
    // Only what was approved stays, and the server has learnt no more of a path than tells its language.
    assert_eq!(team.batches().len(), 5);
    assert!(team.server.home_holds("locales/fr/app.json") && !team.server.home_holds("docs/"));
}

#[test]
fn a_metered_workspace_needs_a_confirmation() {
    let team = Team::start("", &[]);
    team.server.ok("credits grant 100");
    for (number, options) in ["", " --scopes batches:create,batches:read,batches:approve"].into_iter().enumerate() {
        let member = team.member(options, &[("en.json", APP)]);
        member.run(TRANSLATE).expect(2, "--yes");
        assert_eq!(team.batches().iter().filter(|batch| batch["status"] == "completed").count(), number);
        member.ok(&format!("{TRANSLATE} --yes"));
        assert_eq!(member.read("de.json"), r#"{"greeting": "«Hélló {name}»"}"#);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_batch_on_the_server() {
    let team = Team::start(" --no-worker", &[]);
    let member = team.member("", &[("en.json", APP)]);
    let child = team.approved(&member, TRANSLATE);
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    Finished::from(child.wait_with_output().unwrap()).expect(130, "cancelled");
    assert_eq!(team.batches()[0]["status"], "cancelled");
    assert_eq!(member.files(), ["en.json"]);
}

#[test]
fn the_same_command_resumes_a_killed_run_but_not_a_finished_one() {
    let team = Team::start(" --no-worker", &[]);
    let member = team.member("", &[("en.json", APP)]);
    let mut killed = team.approved(&member, TRANSLATE);
    killed.kill().unwrap();
    killed.wait().unwrap();
    let mut worker = team.server.command("worker").stderr(Stdio::null()).spawn().unwrap();
    let (resumed, after_one) = (member.run(TRANSLATE), team.batches().len());
    let again = member.run(&format!("{TRANSLATE} --force"));
    worker.kill().unwrap();
    worker.wait().unwrap();
    resumed.expect(0, "Resuming en.json");
    assert_eq!((after_one, again.status, team.batches().len()), (1, 0, 2));
}

#[test]
fn commands_act_on_the_server_within_what_the_key_allows() {
    let team = Team::start("", &[]);
    let admin = team.member(" --scopes admin", &[]);
    let owner = team.member(&format!(" --scopes {}", Scope::join(Scope::ALL).replace(' ', ",")), &[]);
    let legal = user_of(&team.url, &owner.ok("workspaces create legal").stdout, &[("en.json", APP)]);
    assert_eq!(team.server.ok("workspaces").stdout, "default\nlegal\n");
    assert_eq!(legal.ok("workspaces --workspace legal").stdout, "legal\n");
    legal.run("batches --workspace default").expect(1, "not a key of");
    admin.run("batches").expect(1, "batches:read");

    let id = legal.ok(&format!("{TRANSLATE} --json")).json()["id"].as_str().unwrap().to_owned();
    assert!(team.batches().is_empty() && legal.ok(&format!("batches segments {id}")).stdout.contains("Hélló"));
    legal.ok(&format!("batches result {id} -o again.json"));
    assert_eq!(legal.read("again.json"), legal.read("de.json"));
    legal.write("terms.csv", "en,de\nferry,Fähre\n");
    legal.ok("glossaries import en-de terms.csv");
    assert!(team.server.ok("glossaries export en-de --workspace legal").stdout.contains("Fähre"));

    let created = legal.ok("keys create --name intern --json").json();
    let key = created["key"].as_str().unwrap();
    let intern = user_of(&team.url, key, &[]);
    intern.ok("batches");
    team.server.ok(&format!("keys revoke {} --workspace legal", created["id"].as_str().unwrap()));
    assert!(!intern.run("batches").expect(1, "unauthorized").stderr.contains(key));
    assert!(!team.server.read("log").contains(key) && !team.server.home_holds(key));
    assert!(legal.ok("keys").stdout.contains("revoked"));
}

#[test]
fn nothing_goes_to_another_origin() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let other = format!("http://{}", elsewhere.local_addr().unwrap());
    let team = Team::start("", &[("TOLKA_PUBLIC_URL", &other), ("ALL_PROXY", &other), ("NO_PROXY", "")]);
    let mut member = team.member("", &[("en.json", APP)]);
    member.environment.extend([("ALL_PROXY", other.as_str().into()), ("NO_PROXY", "".into())]);
    member.ok(TRANSLATE);

    let redirector = TcpListener::bind("127.0.0.1:0").unwrap();
    let misled = user_of(&format!("http://{}", redirector.local_addr().unwrap()), "tolka_key_1", &[]);
    let child = misled.command("batches").spawn().unwrap();
    let (mut socket, _) = redirector.accept().unwrap();
    BufReader::new(&socket).read_until(b'}', &mut Vec::new()).unwrap();
    write!(socket, "HTTP/1.1 307 Moved\r\nLocation: {other}/\r\nContent-Length: 0\r\n\r\n").unwrap();
    Finished::from(child.wait_with_output().unwrap()).expect(1, "redirects");
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err());
}

#[test]
fn wrong_settings_are_named_and_nothing_runs_locally_instead() {
    let team = Team::start("", &[]);
    for (url, key, status, words) in [
        (team.url.as_str(), "", 1, "Set TOLKA_API_KEY"),
        (&team.url, "wrong", 1, "unknown or revoked"),
        (team.url.trim_start_matches("http://"), "wrong", 2, "Set TOLKA_URL"),
    ] {
        let user = user_of(url, key, &[("en.json", APP)]);
        user.run(TRANSLATE).expect(status, words);
        assert_eq!(user.files(), ["en.json"]);
    }
}

#[test]
fn mcp_works_on_the_server_with_the_files_here() {
    let team = Team::start("", &[]);
    let member = team.member("", &[("docs/a.txt", "Hello"), (".private.txt", "Mine")]);
    let mut mcp = Connection::open(member.command("mcp"), MODERN);
    let mut call = |name, arguments| mcp.call(name, arguments)["structuredContent"].take();
    assert_eq!(call("list_files", json!({}))["data"][0]["path"], "docs/a.txt");
    assert_eq!(call("create_translation", json!({ "file_path": ".private.txt" }))["error"]["code"], "path_not_allowed");

    let create =
        json!({ "file_path": "docs/a.txt", "target_languages": ["de"], "engine": "pseudo", "idempotency_key": "k" });
    let id = call("create_translation", create.clone())["id"].take();
    assert_eq!([&call("create_translation", create)["id"], &team.batches()[0]["id"]], [&id, &id]);
    call("approve_translation", json!({ "batch_id": id, "expected_plan_revision": 1 }));
    call("get_batch", json!({ "batch_id": id, "wait_seconds": 50 }));
    let outside = call("get_batch_result_link", json!({ "batch_id": id, "output_path": "../a.txt" }));
    assert_eq!(outside["error"]["code"], "path_not_allowed");
    assert_eq!(call("get_batch_result_link", json!({ "batch_id": id }))["file_name"], "a.de.txt");
    assert_eq!(member.read("docs/a.de.txt"), "«Hélló»");
    mcp.close();
    assert!(!member.home().exists());
}
