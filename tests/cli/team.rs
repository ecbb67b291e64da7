//! `tolka users`, the owner's link of `tolka serve`, and `tolka login` through the server's own forms.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;

use serde_json::json;

use super::mcp::{Connection, MODERN};
use super::remote::Team;
use super::*;

const EMAIL: &str = "ada@example.com";
const PASSWORD: &str = " côrrect horse ";

fn add_user(sandbox: &Sandbox, arguments: &str, input: &[u8]) -> Finished {
    let mut child =
        sandbox.command(&format!("users add {arguments} --password-stdin")).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().into()
}

fn team_with(role: &str) -> Team {
    let team = Team::start("", &[]);
    add_user(&team.server, &format!("{EMAIL} --role {role}"), format!("\u{FEFF}{PASSWORD}\r\n").as_bytes())
        .expect(0, "");
    team
}

/// Starts `tolka login`, and gives the user's answer. Gives the process, and the address that leads back to it.
fn answer_login(team: &Team, laptop: &Sandbox, decision: &str) -> (Child, String) {
    let mut child =
        laptop.command(&format!("login {}/mcp --no-browser", team.url)).stdin(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let page = line.rsplit(' ').next().unwrap();
    let address = in_browser(async |browser| {
        let sign_in = browser.post(format!("{}/sign-in", team.url)).form(&[("email", EMAIL), ("password", PASSWORD)]);
        let signed_in = sign_in.send().await.unwrap();
        let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
        let consent = browser.get(page).header("cookie", cookie).send().await.unwrap().text().await.unwrap();
        let csrf_token = consent.split("name=\"csrf_token\" value=\"").nth(1).unwrap().split('"').next().unwrap();
        let decide =
            browser.post(page).header("cookie", cookie).form(&[("csrf_token", csrf_token), ("decision", decision)]);
        decide.send().await.unwrap().headers()["location"].to_str().unwrap().to_owned()
    });
    (child, address)
}

fn in_browser<T>(visit: impl AsyncFnOnce(reqwest::Client) -> T) -> T {
    let browser = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(visit(browser))
}

fn log_in(team: &Team, laptop: &Sandbox, decision: &str) -> Finished {
    let (child, address) = answer_login(team, laptop, decision);
    in_browser(async |browser| {
        let stray = browser.get(address.replace("state=", "state=x")).send().await.unwrap();
        assert_eq!([stray.status(), browser.get(&address).send().await.unwrap().status()], [404, 200]);
    });
    child.wait_with_output().unwrap().into()
}

fn stored_login(laptop: &Sandbox) -> Value {
    serde_json::from_slice(&std::fs::read(laptop.home().join("login.json")).unwrap()).unwrap()
}

/// Makes the access token look old.
fn age_login(laptop: &Sandbox) {
    let mut login = stored_login(laptop);
    login["received_at"]["secs_since_epoch"] = 0.into();
    login["tokens"]["access_token"] = "expired".into();
    std::fs::write(laptop.home().join("login.json"), login.to_string()).unwrap();
}

#[test]
fn the_server_prints_an_owners_link_until_it_has_one() {
    let sandbox = Sandbox::with(&[]);
    let setup_url = || {
        let mut server = sandbox.command("serve --listen 127.0.0.1:0 --json").spawn().unwrap();
        let mut values = serde_json::Deserializer::from_reader(server.stdout.take().unwrap()).into_iter::<Value>();
        let printed = values.next();
        server.kill().unwrap();
        server.wait().unwrap();
        printed.unwrap().unwrap()["setup_url"].take()
    };
    assert!(setup_url().as_str().unwrap().contains("/join/"));
    add_user(&sandbox, "ada@example.com --role owner", b"correct horse").expect(0, "");
    assert_eq!(setup_url(), Value::Null);
}

#[test]
fn members_are_managed_on_the_command_line() {
    let sandbox = Sandbox::with(&[]);
    add_user(&sandbox, "Ada@Example.com --role viewer --name Ada~L", b"correct horse\n").expect(0, "");
    add_user(&sandbox, "ada@example.com --role viewer", b"correct horse\n").expect(1, "already has an account");
    add_user(&sandbox, "bo@example.com --role viewer", b"").expect(2, "8 to 1000 characters");
    add_user(&sandbox, "bo@example.com --role viewer", b"\xFF\xFEc\0o\0").expect(2, "UTF-8");
    sandbox.run("users invite bo@example.com --role boss").expect(2, "requester");
    sandbox.ok("users update ada@example.com --role manager");
    assert_eq!(sandbox.ok("users").stdout, "ada@example.com  manager  Ada L\n");
    assert!(sandbox.ok("users reset-password ada@example.com").stdout.starts_with("http://127.0.0.1:8790/join/"));
    let invitation = sandbox.ok("users invite bo@example.com --role translator --json").json();
    assert!(sandbox.ok("users invitations").stdout.contains("bo@example.com  translator"));
    sandbox.ok(&format!("users uninvite {}", invitation["id"].as_str().unwrap()));
    sandbox.ok("users remove ada@example.com");
    assert!(sandbox.ok("users").stdout.is_empty() && sandbox.ok("users invitations").stdout.is_empty());
    assert!(!sandbox.home_holds("correct horse"));
}

#[test]
fn after_a_login_commands_and_mcp_act_on_the_server_until_the_logout() {
    let (team, laptop) = (team_with("owner"), Sandbox::with(&[("a.txt", "Hello")]));
    log_in(&team, &laptop, "deny").expect(2, "not signed in");
    log_in(&team, &laptop, "allow").expect(0, "");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(std::fs::metadata(laptop.home().join("login.json")).unwrap().permissions().mode() & 0o777, 0o600);
    }
    laptop.ok("translate a.txt --to de --engine pseudo");
    assert_eq!(
        (laptop.read("a.de.txt"), team.batches()[0]["created_by"].clone()),
        ("«Hélló»".to_owned(), json!(EMAIL))
    );
    assert!(laptop.ok("users").stdout.contains(EMAIL));

    let mut relay = Connection::open(laptop.command("mcp"), MODERN);
    // It would be a backup of the laptop, and not of the server.
    laptop.run("backup all.zip").expect(2, "whole server");
    let before = stored_login(&laptop)["tokens"]["refresh_token"].take();
    age_login(&laptop);
    assert_eq!(relay.call("get_account", json!({}))["structuredContent"]["credential"]["id"], EMAIL);
    assert_ne!(stored_login(&laptop)["tokens"]["refresh_token"], before);
    relay.close();

    assert!(team.server.ok("apps").stdout.contains("Tolka command line"));
    laptop.ok("logout");
    assert!(team.server.ok("apps").stdout.is_empty() && !laptop.home_holds("tolka_refresh_"));
    assert_eq!(laptop.ok("account --json").json()["credential"]["id"], "local");
}

#[test]
fn a_login_serves_only_its_own_server_and_says_when_it_has_ended() {
    let (team, other, mut laptop) = (team_with("viewer"), Team::start("", &[]), Sandbox::with(&[]));
    let (mut child, address) = answer_login(&team, &laptop, "allow");
    writeln!(child.stdin.as_mut().unwrap(), "{address}").unwrap();
    Finished::from(child.wait_with_output().unwrap()).expect(0, "");
    laptop.run("keys").expect(1, "insufficient_scope");

    laptop.environment = vec![("TOLKA_URL", other.url.as_str().into())];
    laptop.run("account").expect(1, "tolka login");
    laptop.environment = vec![("TOLKA_URL", "".into())];
    assert_eq!(laptop.ok("account --json").json()["credential"]["id"], "local");
    laptop.environment = vec![("TOLKA_URL", team.url.as_str().into())];
    assert_eq!(laptop.ok("account --json").json()["credential"]["id"], EMAIL);

    team.server.ok(&format!("users remove {EMAIL}"));
    laptop.run("account").expect(1, "Sign in again");
    age_login(&laptop);
    laptop.run("account").expect(1, "tolka login");
    drop(team);
    laptop.run("logout").expect(0, "was not told");
}
