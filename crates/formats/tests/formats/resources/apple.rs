//! Apple's strings files and string catalogues.

use serde_json::{Value, json};

use super::*;

fn catalogue() -> String {
    String::from_utf8(fixture("xcstrings/Localizable.xcstrings")).unwrap()
}

fn localization(text: &str, key: &str, tag: &str) -> Value {
    serde_json::from_str::<Value>(text).unwrap()["strings"][key]["localizations"][tag].clone()
}

fn unit(value: &str) -> Value {
    json!({"stringUnit": {"state": "translated", "value": value}})
}

#[test]
fn strings_files() {
    check(
        "a.strings",
        "de",
        &[("a = b;\n\"c\";\n'd' /* e */ = \"\\U00e9\\n%@\";", "a = \"B\";\n\"c\" = \"C\";\n'd' /* e */ = \"É\\n%@\";")],
    );
    assert_eq!(
        notes("a.strings", "/* a\n   verb */\na = b; // no\n/* No comment provided by engineer. */\nc = d;"),
        ["a verb", ""]
    );
    assert_eq!(fault("a.strings", "\"a\" = \"b\"\n\"c\" = \"d\";"), (1, 10));
}

#[test]
fn a_language_is_added_in_xcodes_layout_and_order() {
    for target in ["ar", "de", "es", "ru"] {
        let output = shout("a.xcstrings", &catalogue(), target);
        let mut value: Value = serde_json::from_str(&output).unwrap();
        value.sort_all_objects();
        assert_eq!(output.trim_end(), serde_json::to_string_pretty(&value).unwrap().replace("\": ", "\" : "));
    }
}

#[test]
fn variations_and_substitutions_are_translated() {
    let output = shout("a.xcstrings", &catalogue(), "ja");
    let devices = json!({"mac": unit("CLICK TO PAY AT THE CAFÉ"), "other": unit("TAP TO PAY")});
    assert_eq!(localization(&output, "pay", "ja"), json!({"variations": {"device": devices}}));
    assert_eq!(
        localization(&output, "ready", "ja")["substitutions"]["rolls"],
        json!({"argNum": 1, "formatSpecifier": "lld", "variations": {"plural": {"other": unit("%arg ROLLS")}}})
    );
    assert_eq!([localization(&output, "code", "ja"), localization(&output, "old", "ja")], [Value::Null, Value::Null]);
}

#[test]
fn finished_and_incomplete_strings_stay() {
    let output = translate("a.xcstrings", &catalogue(), "de-DE", &[("One loaf", "Ein Brot"), ("Closed today", "Zu")]);
    assert_eq!(localization(&output, "thanks", "de"), unit("KEEP danke"));
    assert_eq!(localization(&output, "Closed today", "de"), unit("Zu"));
    assert_eq!(localization(&output, "loaves", "de"), Value::Null);
    let flagged = shout_flagged("a.xcstrings", &catalogue(), "zh-TW");
    assert_eq!(localization(&flagged, "thanks", "zh-Hant")["stringUnit"]["state"], "needs_review");
}

#[test]
fn a_plural_that_only_the_target_has_is_completed() {
    let held = json!({"variations": {"plural": {"one": unit("Eins"), "other": {"stringUnit": {"state": "new"}}}}});
    let text = json!({"sourceLanguage": "en", "strings": {"%d cups": {"localizations": {"de": held}}}}).to_string();
    assert_eq!(
        localization(&shout("a.xcstrings", &text, "de"), "%d cups", "de"),
        json!({"variations": {"plural": {"one": unit("Eins"), "other": unit("%d CUPS")}}})
    );
}
