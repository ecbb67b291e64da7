//! Instant text, style guides, and a run that an assistant translates.

use serde_json::json;

use super::mcp::{Connection, MODERN};
use super::*;

#[test]
fn texts_are_printed_in_order_and_leave_nothing_in_the_home() {
    let sandbox = Sandbox::with(&[]);
    let line = "translate --engine pseudo --text Hello~{name} --text Confidential --to";
    assert_eq!(sandbox.ok(&format!("{line} de")).stdout, "«Hélló {name}»\n«Cónfídéntíál»\n");
    assert!(!sandbox.home_holds("Confidential"));
    sandbox.run(&format!("{line} de,fr")).expect(2, "one target language");
}

#[test]
fn a_style_guide_reads_the_same_however_its_file_was_saved() {
    let sandbox = Sandbox::with(&[]);
    let text = "Be brief.\r\nSay “du”.\r\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for bytes in [text.into(), format!("\u{FEFF}{text}").into_bytes(), utf16, windows] {
        sandbox.write("guide.txt", bytes);
        sandbox.ok("style-guides set house --language German --file guide.txt --formality informal");
        assert_eq!(sandbox.ok("style-guides").stdout, "house (German, informal)\n  Be brief.\n  Say “du”.\n");
    }
    sandbox.run("style-guides delete house").expect(1, "no style guide");
    sandbox.ok("style-guides delete house --language de");
}

#[test]
fn a_run_waits_for_the_assistant_and_then_writes_its_translation() {
    let sandbox = Sandbox::with(&[("en.json", r#"{"greeting": "Hello {name}"}"#)]);
    let line = "translate en.json --to ja --engine agent";
    let id = sandbox.run(line).expect(4, "Ask your assistant").stdout.trim().to_owned();
    assert_eq!(sandbox.run(line).expect(4, "waits for 1").stdout.trim(), id);

    let mut server = Connection::open(sandbox.command("mcp"), MODERN);
    let pending = server.call("list_segments", json!({ "batch_id": id, "state": "pending" }));
    let segment = pending["structuredContent"]["data"][0]["id"].as_str().unwrap();
    let translations = json!({ segment: "<x1/>さん、こんにちは" });
    server.call("submit_translations", json!({ "batch_id": id, "language": "ja", "translations": translations }));
    let batch = server.call("get_batch", json!({ "batch_id": id, "wait_seconds": 50 }));
    assert_eq!(batch["structuredContent"]["status"], "completed");
    server.close();

    sandbox.ok(line);
    assert_eq!(sandbox.read("ja.json"), r#"{"greeting": "{name}さん、こんにちは"}"#);
    assert_eq!(sandbox.ok("batches --json").json()["data"], json!([]));
}
