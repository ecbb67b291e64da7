//! `tolka chat` with a scripted model, and Tolka as its server.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tolka_mock::{Provider, Reply, Request};

use crate::providers::configured;
use crate::{Finished, Sandbox};

const FILES: [(&str, &str); 1] = [("note.txt", "Good morning\n")];

fn call(tool: &str, arguments: Value) -> Reply {
    Reply::Call(tool.to_owned(), arguments)
}

/// Makes one call, and then repeats its result.
fn calling(tool: &'static str) -> Provider {
    Provider::start(
        move |request| if request.last() == "Go" { call(tool, json!({})) } else { Reply::Text(request.last().into()) },
    )
}

fn tool_names(request: &Request) -> Vec<&str> {
    request.body["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

fn typing(sandbox: &Sandbox, line: &str, input: &str) -> Finished {
    let mut child = sandbox.command(line).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

fn tolka_server() -> Value {
    json!({"command": env!("CARGO_BIN_EXE_tolka"), "args": ["mcp"], "type": "stdio"})
}

#[test]
fn a_model_of_each_kind_translates_a_file_through_a_task() {
    for kind in ["openai", "anthropic", "gemini"] {
        let batch = std::sync::OnceLock::new();
        let mock = Provider::start(move |request| {
            let id = || {
                batch.get_or_init(|| {
                    request.last().lines().find_map(|line| line.strip_prefix("id: ")).unwrap().to_owned()
                })
            };
            match request.number {
                0 => call(
                    "create_translation",
                    json!({"file_path": "note.txt", "target_languages": ["de"], "engine": "pseudo"}),
                ),
                1 => call("approve_translation", json!({"batch_id": id(), "expected_plan_revision": 1})),
                2 => call("get_batch_result_link", json!({"batch_id": id()})),
                _ => Reply::Text("Done.".into()),
            }
        });
        let sandbox = configured(&FILES, &mock.config(kind));
        let turn = sandbox.ok("chat --approve always --json -p Go").json();
        assert_eq!([&turn["answer"], &turn["tokens"]["output"]], [&json!("Done."), &json!(40)], "{turn}");
        assert_eq!(sandbox.read("note.de.txt"), "«Góód mórníng»\n");
        let requests = mock.requests();
        assert!(requests[2].last().contains("completed") && requests[0].system().contains("About the tools of tolka"));
        assert!(requests.iter().all(|request| request.body["tools"] == requests[0].body["tools"]));
    }
}

#[test]
fn a_call_is_made_only_if_it_is_allowed_and_approved() {
    let mock = calling("get_account");
    let sandbox = configured(&[], &mock.config("openai"));
    for (options, input, expected) in [
        ("", "y\n", "supported_formats"),
        ("", "\n", "did not approve"),
        ("", "", "did not approve"),
        ("--approve never ", "", "did not approve"),
        ("--approve always --allow list_*,tolka__get_acc* ", "", "supported_formats"),
        ("--approve always --allow get_batch,cancel_translation ", "", "not allowed"),
    ] {
        let finished = typing(&sandbox, &format!("chat {options}-p Go"), input).expect(0, "");
        assert!(finished.stdout.contains(expected), "{options}{input}: {finished:?}");
    }
    assert_eq!(tool_names(mock.requests().last().unwrap()), ["cancel_translation", "get_batch"]);
}

#[test]
fn clashing_names_get_their_servers_and_a_broken_server_is_left_out() {
    let mock = calling("second_one__get_account");
    let servers = json!({"mcpServers": {
        "second one": tolka_server(),
        "broken": {"command": "./no-such-program"},
        "off": {"command": "${NO_SUCH_VARIABLE}", "disabled": true},
        "first": tolka_server(),
    }});
    let sandbox = configured(&[("mcp.json", &format!("\u{FEFF}{servers:#}"))], &mock.config("openai"));
    let finished = sandbox.run("chat --servers mcp.json --allow get_account --approve always -p Go");
    assert!(finished.expect(0, "Going on without the server broken").stdout.contains("supported_formats"));
    assert_eq!(tool_names(&mock.requests()[0]), ["second_one__get_account", "first__get_account"]);
}

#[test]
fn a_conversation_is_kept_until_it_is_started_afresh() {
    let mock = Provider::start(|request| {
        Reply::Text(format!("{} messages", request.body["messages"].as_array().unwrap().len()))
    });
    let sandbox = configured(&[("mcp.json", r#"{"mcpServers": {}}"#)], &mock.config("openai"));
    let finished = typing(&sandbox, "chat --servers mcp.json", "One\n\nTwo\n/new\nThree\n/exit\nFour\n");
    assert_eq!(finished.expect(0, &mock.host).stdout, "2 messages\n4 messages\n2 messages\n");
}

#[test]
fn a_model_that_goes_in_circles_is_stopped() {
    let mock = Provider::start(|_| call("nothing", json!({})));
    let sandbox = configured(&[("mcp.json", r#"{"mcpServers": {}}"#)], &mock.config("openai"));
    sandbox.run("chat --servers mcp.json -p Go").expect(1, "after 50 steps");
}

#[test]
fn a_mistake_in_the_setup_is_named() {
    Sandbox::with(&[]).run("chat -p Go").expect(2, "needs a language model");
    let sandbox = configured(&[], &Provider::translating().config("openai"));
    sandbox.run("chat --engine pseudo -p Go").expect(2, "needs a language model");
    for (file, words) in [
        ("{\"mcpServers\": {\n,}}", "line 2"),
        ("{}", "mcpServers"),
        (r#"{"mcpServers": {"a": {}}}"#, "\"a\" needs either `command` or `url`"),
        (r#"{"servers": {"a": {"url": "${NO_SUCH_VARIABLE}"}}}"#, "NO_SUCH_VARIABLE, which is not set"),
    ] {
        sandbox.write("mcp.json", file);
        sandbox.run("chat --servers mcp.json -p Go").expect(2, words);
    }
}
