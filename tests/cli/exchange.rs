//! `tolka extract` and `tolka merge`.

use serde_json::json;

use super::*;

const APP: &str = r#"{"a": "Hello {name} & co", "b": "Bye"}"#;

fn extracted() -> (Sandbox, Value) {
    let sandbox = Sandbox::with(&[("en.json", APP)]);
    let extracted = sandbox.ok("extract en.json --to de").json();
    (sandbox, extracted)
}

fn id(extracted: &Value, index: usize) -> &str {
    extracted["segments"][index]["id"].as_str().unwrap()
}

#[test]
fn extract_prints_the_segments_and_creates_no_home() {
    let (sandbox, extracted) = extracted();
    let first = json!({
        "id": id(&extracted, 0), "location": "a", "text": "Hello <x1/> &amp; co", "codes": { "1": "{name}" },
        "note": null, "words": 2,
    });
    assert_eq!(
        [&extracted["format"], &extracted["source_language"], &extracted["segments"][0]],
        [&json!("json"), &json!("en"), &first]
    );
    assert!(!sandbox.home().exists());
}

#[test]
fn merge_reads_translations_as_editors_and_shells_save_them() {
    let (sandbox, mut extracted) = extracted();
    let by_id = json!({ id(&extracted, 0): "<x1/> &amp; Co, hallo", id(&extracted, 1): "Tschüss" }).to_string();
    extracted["segments"][0]["text"] = json!("<x1/> & Co, hallo");
    extracted["segments"][1]["text"] = json!("Tschüss");
    let marked = format!("\u{FEFF}{by_id}\r\n");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (number, bytes) in
        [by_id.into_bytes(), marked.into_bytes(), utf16, extracted.to_string().into_bytes()].iter().enumerate()
    {
        sandbox.write("done.json", bytes);
        sandbox.ok(&format!("merge en.json done.json --to de -o {number}/{{lang}}.json"));
        assert_eq!(sandbox.read(&format!("{number}/de.json")), r#"{"a": "{name} & Co, hallo", "b": "Tschüss"}"#);
    }
    sandbox.run("merge en.json done.json --to de -o en.json").expect(1, "--force");
    assert!(!sandbox.home().exists());
}

#[test]
fn a_broken_translation_keeps_its_source_and_is_listed() {
    let (sandbox, extracted) = extracted();
    sandbox.write("done.json", json!({ id(&extracted, 0): "Hallo", id(&extracted, 1): "Tschüss" }).to_string());
    let merged = sandbox.run("merge en.json done.json --to de -o de.json --json").expect(3, "a (de)").json();
    assert_eq!(merged["failed_segments"][0]["issues"][0]["code"], "code_lost");
    assert_eq!(sandbox.read("de.json"), r#"{"a": "Hello {name} & co", "b": "Tschüss"}"#);
}

#[test]
fn translations_that_do_not_fit_are_refused() {
    let (sandbox, _) = extracted();
    for (bytes, status, words) in [
        (&br#"{"0123456789abcdef": "Hallo"}"#[..], 2, "extract it again"),
        (b"{\n\"a\": }", 1, "line 2"),
        (b"[1]", 1, "for each segment id"),
        (b"{\"a\": \"Tsch\xFCss\"}", 1, "Save it as UTF-8"),
    ] {
        sandbox.write("done.json", bytes);
        sandbox.run("merge en.json done.json --to de -o de.json").expect(status, words);
        assert_eq!(sandbox.files(), ["done.json", "en.json"]);
    }
}

#[test]
fn a_file_goes_to_a_translator_as_xliff_and_back() {
    let (sandbox, _) = extracted();
    let xliff = sandbox.ok("extract en.json --to de --as xliff").stdout;
    sandbox.write("done.xlf", xliff.replace("Bye</source>", "Bye</source><target>Tschüss</target>"));
    sandbox.run("merge en.json done.xlf --to de -o de.json").expect(3, "No translation was given");
    assert_eq!(sandbox.read("de.json"), APP.replace("Bye", "Tschüss"));
}
