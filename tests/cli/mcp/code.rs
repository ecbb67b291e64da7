//! Code Mode, over stdio and over HTTP. Scripts run in a process of the real binary.

use super::*;
use crate::remote::Team;

const CREATE: &str = "await tolka.create_translation({ content: 'Hello', filename: 'a.txt', target_languages: ['de'], engine: 'pseudo' })";

fn execute(server: &mut Connection, code: &str) -> Value {
    let mut result = server.call("execute", json!({ "code": code }));
    assert_eq!(result["isError"] == true, result["structuredContent"].get("error").is_some(), "{code}: {result}");
    result["structuredContent"].take()
}

#[track_caller]
fn check_failure(outcome: &Value, code: &str, words: &str) {
    let error = &outcome["error"];
    assert!(error["code"] == code && error["message"].as_str().unwrap().contains(words), "expected {words}: {outcome}");
}

/// A client of `/mcp/code` that can ask its user.
struct Assistant<'a> {
    team: &'a Team,
    key: String,
}

impl<'a> Assistant<'a> {
    fn new(team: &'a Team, options: &str) -> Self {
        Self { team, key: team.server.ok(&format!("keys create --name script{options}")).stdout.trim().to_owned() }
    }

    async fn request(&self, method: &str, mut params: Value) -> Value {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": MODERN,
            "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } },
        });
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut request = client.post(format!("{}/mcp/code", self.team.url)).bearer_auth(&self.key);
        let headers = [
            ("mcp-protocol-version", MODERN),
            ("mcp-method", method),
            ("accept", "application/json, text/event-stream"),
        ];
        for (name, value) in headers.into_iter().chain(params["name"].as_str().map(|name| ("mcp-name", name))) {
            request = request.header(name, value);
        }
        let request = request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        request.send().await.unwrap().json::<Value>().await.unwrap()["result"].take()
    }

    async fn call(&self, code: &str) -> Value {
        self.request("tools/call", json!({ "name": "execute", "arguments": { "code": code } })).await
    }

    async fn execute(&self, code: &str) -> Value {
        self.call(code).await["structuredContent"].take()
    }

    async fn answer(&self, code: &str, question: &Value, action: &str) -> Value {
        let params = json!({
            "name": "execute", "arguments": { "code": code }, "requestState": question["requestState"],
            "inputResponses": { "confirm": { "action": action } },
        });
        self.request("tools/call", params).await["structuredContent"].take()
    }
}

#[test]
fn a_script_plans_five_files_and_sums_their_quotes_in_one_call() {
    let sandbox = Sandbox::with(&[]);
    (1..=5).for_each(|words| sandbox.write(&format!("{words}.txt"), vec!["word"; words].join(" ")));
    let mut server = Connection::open(sandbox.command("mcp --code"), MODERN);
    let script = "
        const files = (await tolka.list_files()).data;
        const plan = ({ path }) => tolka.create_translation({ file_path: path, source_language: 'en', target_languages: ['de', 'fr'] });
        const batches = await Promise.all(files.map(plan));
        console.log('planned', { files: batches.length });
        return batches.reduce((sum, batch) => sum + batch.plan.credits.standard, 0);";
    assert_eq!(execute(&mut server, script), json!({ "result": 30, "logs": ["planned {\"files\":5}"] }));
    server.close();
}

#[test]
fn search_gives_signatures_from_the_registry() {
    let sandbox = Sandbox::with(&[]);
    let mut server = Connection::open(sandbox.command("mcp --code"), "2025-06-18");
    let mut search = |query: &str| server.call("search", json!({ "query": query }))["structuredContent"].take();
    for (query, best) in [
        ("approve a plan", "approve_translation"),
        ("List the glossaries", "list_glossaries"),
        ("get_batch", "get_batch"),
    ] {
        assert_eq!(search(query)["operations"][0]["name"], best, "{query}");
    }
    let signature = search("approve_translation")["operations"][0]["signature"].as_str().unwrap().to_owned();
    for part in
        ["tolka.approve_translation(input: {", " batch_id: string;", " quality?: 'standard' | 'lite';", "): Promise<{"]
    {
        assert!(signature.contains(part), "{part}: {signature}");
    }
    let everything = search("");
    let names = everything["others"].as_array().unwrap();
    assert!(names.contains(&json!("list_files")) && !names.contains(&json!("create_key")));
    for name in names.iter().filter_map(Value::as_str) {
        assert_eq!(search(name)["operations"].as_array().unwrap().len(), 1, "{name}");
    }
    check_failure(&server.call("execute", json!({ "script": "1" }))["structuredContent"], "invalid_argument", "`code`");
    server.close();
}

#[test]
fn scripts_give_their_result_or_a_clear_error() {
    let sandbox = Sandbox::with(&[]);
    let mut server = Connection::open(sandbox.command("mcp --code --toolsets files"), MODERN);
    for (code, result) in [
        ("return 1 + 1 // two", json!(2)),
        ("const list = await tolka.list_batches(); list.data", json!([])),
        ("async () => { return (await tolka.list_batches({})).has_more; }", json!(false)),
        ("(async () => ({ error: 'ü' }))()", json!({ "error": "ü" })),
        ("globalThis.kept = 1; return", Value::Null),
        ("return [new Map([['a', new Set([1])]]), '😀'.slice(0, 1)]", json!([{ "a": [1] }, "\u{FFFD}"])),
        (
            "const seen = []; [1].forEach(async (n) => { await tolka.list_batches(); await 0; seen.push(n) }); return seen",
            json!([1]),
        ),
        (
            "return ['kept', 'fetch', 'require', 'process', 'std', 'os', 'setTimeout'].filter((name) => name in globalThis)",
            json!([]),
        ),
    ] {
        assert_eq!(execute(&mut server, code), json!({ "result": result }), "{code}");
    }
    for (code, error, words) in [
        ("return (", "invalid_argument", "SyntaxError"),
        ("\n\nmissing()", "invalid_argument", "missing is not defined (line 3)"),
        ("return { list: tolka.list_batches() }", "invalid_argument", "without `await`."),
        ("await tolka.listBatches()", "not_found", "no such operation"),
        ("throw 'no'", "invalid_argument", "failed: no"),
        ("await import('os')", "invalid_argument", "module"),
        ("await new Promise(() => {})", "invalid_argument", "nothing will settle"),
        ("const deeper = () => deeper() + 1; deeper()", "invalid_argument", "stack"),
        ("const loop = {}; loop.loop = loop; return loop", "invalid_argument", "circular"),
        ("return JSON.parse('['.repeat(200) + ']'.repeat(200))", "invalid_argument", "cannot be used"),
        ("await tolka.get_batch('x')", "invalid_argument", "one object"),
        ("await tolka.get_batch({ id: 'x' })", "invalid_argument", "no argument `id`"),
        ("await tolka.create_key({ name: 'x' })", "not_found", "no such operation"),
        ("await tolka.list_users()", "not_found", "no such operation"),
        ("await tolka.create_translation({ file_path: '../home/tolka.db' })", "path_not_allowed", "create_translation"),
        ("new Uint8Array(1e9)", "too_large", "memory"),
        ("'x'.repeat(5e8)", "too_large", "memory"),
        ("const kept = []; for (;;) kept.push(new Array(1e5).fill(1))", "too_large", "memory"),
        ("for (;;) try { await tolka.list_batches() } catch {}", "too_large", "100 calls"),
        ("return 'x'.repeat(50001)", "too_large", "output"),
        ("return 'x'.repeat(9e6)", "too_large", "8 MiB"),
        ("for (;;) console.log('x'.repeat(999))", "too_large", "output"),
    ] {
        check_failure(&execute(&mut server, code), error, words);
    }
    let unseen = execute(&mut server, "tolka.get_batch({ batch_id: 'x' }); return 1");
    assert_eq!(unseen, json!({ "result": 1, "refused_calls": [{ "operation": "get_batch", "code": "not_found" }] }));
    let failed = execute(&mut server, &format!("console.log('before'); {CREATE}; throw new Error('after')"));
    assert_eq!(
        (&failed["logs"], &failed["changes_made"][0]["operation"]),
        (&json!(["before"]), &json!("create_translation"))
    );
    server.close();
}

#[tokio::test]
async fn endless_scripts_are_stopped_while_the_server_keeps_answering() {
    let team = Team::start("", &[]);
    let assistant = Assistant::new(&team, "");
    let endless = async {
        tokio::join!(
            assistant.execute("for (;;) try { for (;;); } catch {}"),
            // One call of a built-in function, within which QuickJS looks for no interrupt.
            assistant.execute("'a'.repeat(2e7).indexOf('a'.repeat(1e7) + 'b')"),
        )
    };
    let meanwhile = async {
        check_failure(&assistant.execute("new ArrayBuffer(2e9)").await, "too_large", "memory");
        loop {
            assert_eq!(assistant.execute("return (await tolka.list_batches()).data").await["result"], json!([]));
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    };
    let (one, other) = tokio::select! { outcomes = endless => outcomes, () = meanwhile => unreachable!() };
    [one, other].iter().for_each(|outcome| check_failure(outcome, "too_large", "time limit"));
}

#[tokio::test]
#[ignore = "it waits for a minute"]
async fn eight_scripts_run_at_once_and_none_waits_for_ever() {
    let team = Team::start(" --no-worker", &[]);
    let assistant = Assistant::new(&team, "");
    let script = format!(
        "const {{ id }} = {CREATE};
        await tolka.approve_translation({{ batch_id: id, expected_plan_revision: 1 }});
        for (;;) await tolka.get_batch({{ batch_id: id, wait_seconds: 50 }});"
    );
    let one = || assistant.execute(&script);
    let three = async || <[Value; 3]>::from(tokio::join!(one(), one(), one()));
    let outcomes = <[_; 3]>::from(tokio::join!(three(), three(), three())).concat();
    let (refused, stopped): (Vec<_>, Vec<_>) =
        outcomes.iter().partition(|outcome| outcome["error"]["code"] == "rate_limited");
    assert_eq!((refused.len(), team.batches().len()), (1, 8));
    stopped.into_iter().for_each(|outcome| check_failure(outcome, "too_large", "time limit of 55 s"));
    assert_eq!(assistant.execute("1").await["result"], 1);
}

#[tokio::test]
async fn a_script_has_just_its_callers_permissions() {
    let team = Team::start("", &[]);
    let reader = Assistant::new(&team, " --scopes batches:read");
    let tools = reader.request("tools/list", json!({})).await["tools"].take();
    let hints = |tool: &Value| json!([tool["name"], tool["annotations"]["destructiveHint"]]);
    assert_eq!(
        tools.as_array().unwrap().iter().map(hints).collect::<Value>(),
        json!([["search", false], ["execute", true]])
    );
    let found = reader.request("tools/call", json!({ "name": "search", "arguments": {} })).await["structuredContent"]
        .to_string();
    assert!(found.contains("list_batches") && !found.contains("create_translation"));
    check_failure(&reader.execute(CREATE).await, "insufficient_scope", "batches:create");
    let admin = Assistant::new(&team, " --scopes admin,batches:create");
    check_failure(&admin.execute("await tolka.create_key({ name: 'x' })").await, "not_found", "no such operation");
    check_failure(&admin.execute("await tolka.list_files()").await, "not_found", "no such operation");
}

#[tokio::test]
async fn a_script_cannot_skip_a_confirmation() {
    let team = Team::start("", &[]);
    let assistant = Assistant::new(&team, "");
    let late =
        assistant.execute(&format!("const {{ id }} = {CREATE}; await tolka.delete_batch({{ batch_id: id }})")).await;
    check_failure(&late, "invalid_state", "must confirm");
    assistant.execute(CREATE).await;

    let delete_all = "
        const outcomes = [];
        for (const { id } of (await tolka.list_batches()).data) {
            outcomes.push(await tolka.delete_batch({ batch_id: id }).then(() => 'deleted', (error) => error.code));
        }
        return outcomes;";
    let question = assistant.call(delete_all).await;
    assert!(
        question["inputRequests"]["confirm"]["params"]["message"].as_str().unwrap().contains("a.txt"),
        "{question}"
    );
    check_failure(&assistant.answer(delete_all, &question, "decline").await, "declined", "did not confirm");
    let other = format!("await tolka.delete_batch({{ batch_id: {} }})", late["changes_made"][0]["id"]);
    check_failure(&assistant.answer(&other, &question, "accept").await, "invalid_argument", "requestState");
    assert_eq!(team.batches().len(), 2);
    assert_eq!(assistant.answer(delete_all, &question, "accept").await["result"], json!(["deleted", "invalid_state"]));
    assert_eq!(team.batches().len(), 1);
}
