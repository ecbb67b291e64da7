//! Apple's string dictionaries.

use super::PLURAL_FORMS;
use crate::support::*;

fn file(forms: &[&str], text: &str) -> String {
    let forms: String = forms.iter().map(|form| format!("\n\t<key>{form}</key>\n\t<string>{text}</string>")).collect();
    format!(
        "<plist><dict><key>cups</key><dict><key>NSStringLocalizedFormatKey</key><string>%#@n@</string><key>n</key>\n\
         <dict>\n\t<key>NSStringFormatSpecTypeKey</key>\n\t<string>NSStringPluralRuleType</string>{forms}\n</dict>\n\
         </dict></dict></plist>"
    )
}

#[test]
fn plurals_get_the_forms_of_the_target() {
    for (target, forms) in PLURAL_FORMS {
        assert_eq!(shout("a.stringsdict", &file(&["one", "other"], "%d cups"), target), file(forms, "%d CUPS"));
    }
}

#[test]
fn a_variable_is_translated_with_its_sentence_in_view() {
    let segments = extract("a.stringsdict", fixture("stringsdict/Localizable.stringsdict"), "de").segments;
    assert_eq!(segments.len(), 8);
    assert_eq!(segments[1].location, "KEEP.cups, served [zero]");
    assert!(segments[1].context.note.as_ref().unwrap().ends_with("\"The café served %#@served@ today\"."));
}

#[test]
fn a_key_without_a_value_is_reported() {
    assert_eq!(fault("a.stringsdict", "<plist><dict>\n<key>a</key><key>b</key></dict></plist>"), (2, 1));
}
