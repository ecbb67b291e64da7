//! `tolka mcp`, spoken to line by line. `tests/python` drives it with an official client.

mod code;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::json;

use super::*;

pub const MODERN: &str = "2026-07-28";

pub struct Connection {
    child: Child,
    replies: BufReader<ChildStdout>,
    version: &'static str,
    /// The result of `initialize` or `server/discover`.
    greeting: Value,
}

impl Connection {
    pub fn open(mut command: Command, version: &'static str) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut connection = Self { child, replies, version, greeting: Value::Null };
        let hello =
            json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        let (method, params) = if version == MODERN { ("server/discover", json!({})) } else { ("initialize", hello) };
        connection.greeting = connection.request(method, params)["result"].take();
        connection
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.version == MODERN {
            params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {} });
        }
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        writeln!(self.child.stdin.as_mut().unwrap(), "{request}").unwrap();
        serde_json::from_str(&(&mut self.replies).lines().next().unwrap().unwrap()).unwrap()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": name, "arguments": arguments }))["result"].take()
    }

    pub fn close(self) {
        Finished::from(self.child.wait_with_output().unwrap()).expect(0, "");
    }
}

#[test]
fn every_protocol_version_completes_the_flow() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", MODERN] {
        let sandbox = Sandbox::with(&[("a b.txt", "Hello")]);
        let mut server = Connection::open(sandbox.command("mcp"), version);
        assert!(version == MODERN || server.greeting["protocolVersion"] == version);
        let create = json!({ "file_path": "a b.txt", "target_languages": ["de"], "engine": "pseudo" });
        let id = server.call("create_translation", create)["structuredContent"]["id"].take();
        server.call("approve_translation", json!({ "batch_id": id, "expected_plan_revision": 1 }));
        let batch = server.call("get_batch", json!({ "batch_id": id, "wait_seconds": 50 }));
        assert!(batch["content"][0]["text"].as_str().unwrap().contains("status: completed"));
        let link = server.call("get_batch_result_link", json!({ "batch_id": id }))["content"][1]["uri"].clone();
        assert_eq!(link.as_str().is_some_and(|uri| uri.ends_with("/a%20b.de.txt")), version >= "2025-06-18");
        assert_eq!(sandbox.read("a b.de.txt"), "«Hélló»");
        server.close();
    }
}

#[test]
fn schemas_hold_nothing_that_hosts_reject() {
    fn check(schema: &Value) {
        assert!(schema["type"].is_string() || schema["anyOf"].is_array(), "{schema}");
        assert!(["$ref", "format", "oneOf"].iter().all(|keyword| schema.get(keyword).is_none()), "{schema}");
        let properties = schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
        properties.chain(schema.get("items")).chain(schema["anyOf"].as_array().into_iter().flatten()).for_each(check);
    }
    let sandbox = Sandbox::with(&[]);
    let mut server = Connection::open(sandbox.command("mcp --toolsets files,text,projects"), MODERN);
    let list = server.request("tools/list", json!({}))["result"].take();
    assert_eq!(list["tools"][0]["name"], "get_account");
    assert!(list["tools"].as_array().unwrap().len() <= 40);
    assert!(list.to_string().len() < 30_000, "hosts load the whole list into the model's context");
    for tool in list["tools"].as_array().unwrap() {
        assert!(tool["title"].is_string() && tool.get("outputSchema").is_none());
        check(&tool["inputSchema"]);
    }
    server.close();
    sandbox.run("mcp --toolsets everything").expect(2, "files");
}

#[test]
fn a_business_error_is_a_result_whose_code_is_in_the_docs() {
    let sandbox = Sandbox::with(&[]);
    let mut server = Connection::open(sandbox.command("mcp"), MODERN);
    let result = server.call("create_translation", json!({ "content": "word ".repeat(2 << 20) }));
    let error = &result["structuredContent"]["error"];
    assert_eq!((&result["isError"], &error["code"]), (&json!(true), &json!("too_large")));
    let page = server.request("resources/read", json!({ "uri": error["docs_url"] }));
    assert!(page["result"]["contents"][0]["text"].as_str().unwrap().contains("`too_large`"));
    for (method, params) in
        [("tools/call", json!({ "name": "magic" })), ("resources/read", json!({ "uri": "tolka://x" }))]
    {
        assert_eq!(server.request(method, params)["error"]["code"], -32602);
    }
    server.close();
}

#[cfg(unix)]
#[test]
fn started_in_the_home_folder_it_shares_only_a_folder_of_its_own() {
    let sandbox = Sandbox::with(&[("diary.txt", "Private")]);
    let mut command = sandbox.command("mcp");
    command.env("HOME", sandbox.path("")).env_remove("XDG_CONFIG_HOME");
    let mut server = Connection::open(command, MODERN);
    assert!(server.greeting["instructions"].as_str().unwrap().ends_with("work/Documents/Tolka"));
    let refused = server.call("create_translation", json!({ "file_path": sandbox.path("diary.txt") }));
    assert_eq!(refused["structuredContent"]["error"]["code"], "path_not_allowed");
    server.close();
}
