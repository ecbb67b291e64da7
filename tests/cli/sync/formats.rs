//! What each kind of resource file gains and keeps.

use super::*;

/// With this source and translation, a sync must give `expected` and then have nothing to do.
#[track_caller]
fn check(extension: &str, language: &str, source: &str, held: &str, expected: &str) -> Sandbox {
    let (english, target) = (format!("en.{extension}"), format!("{language}.{extension}"));
    let sandbox =
        repository(&english, &format!("{{lang}}.{extension}"), language, &[(&english, source), (&target, held)]);
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read(&target), expected);
    sandbox.expect_idle();
    sandbox
}

#[test]
fn plurals_get_the_forms_that_their_language_lacks() {
    let cups = r#"{"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}"#;
    check("json", "ja", cups, "", r#"{"cup_other": "«{{count}} cúps»"}"#);
    check("json", "ja", cups, r#"{"cup_other": "カップ"}"#, r#"{"cup_other": "カップ"}"#);
    let held =
        r#"{"cup_zero": "brak", "cup_one": "kubek", "cup_few": "{{count}} kubki", "cup_many": "{{count}} kubków"}"#;
    check("json", "pl", cups, held, &held.replace("ków\"", "ków\", \"cup_other\": \"«{{count}} cúps»\""))
        .ok("sync --prune")
        .expect(0, "up to date");
    check(
        "yml",
        "ru",
        "en:\n  cups:\n    one: One cup\n    other: '%{count} cups'\n  plain: Tea\n",
        "ru:\n  # Чашки\n  cups:\n    one: чашка\n    other: чашки\n  plain:\n    one: чай\n    other: чаи\n",
        "ru:\n  # Чашки\n  cups:\n    one: чашка\n    few: '«%{count} cúps»'\n    many: '«%{count} cúps»'\n    other: чашки\n  plain:\n    one: чай\n    other: чаи\n",
    );
}

#[test]
fn only_a_new_file_gets_the_sources_date_patterns() {
    let source = "en:\n  day: '%m/%d/%Y'\n  site: https://a.example\n  a: Tea\n";
    check("yml", "de", source, "", &source.replace("en:", "de:").replace("Tea", "«Téá»"));
    check("yml", "de", source, "de:\n  a: Tee\n", "de:\n  site: https://a.example\n  a: Tee\n");
}

#[test]
fn a_string_that_becomes_a_plural_or_a_group_is_replaced() {
    let sandbox = check("yml", "de", "en:\n  a: Tea\n  cups: Cups\n", "", "de:\n  a: «Téá»\n  cups: «Cúps»\n");
    sandbox.replace("en.yml", " Cups", "\n    one: A cup\n    other: Cups");
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read("de.yml"), "de:\n  a: «Téá»\n  cups:\n    one: «Á cúp»\n    other: «Cúps»\n");
}

#[test]
fn android_leaves_out_what_is_not_translatable_and_tells_a_string_from_its_namesake() {
    let wrap = |inside: &str| format!("<resources>\n{inside}</resources>\n");
    let plural =
        |text: &str| format!("  <plurals name=\"cup\">\n    <item quantity=\"other\">{text}</item>\n  </plurals>\n");
    let source = wrap(&format!(
        "  <string name=\"id\" translatable=\"false\">Acme</string>\n  <string name=\"cup\">Cup</string>\n{}",
        plural("%d cups")
    ));
    let cup = "  <string name=\"cup\">«Cúp»</string>\n";
    check("xml", "ja", &source, "", &wrap(&format!("{cup}{}", plural("«%d cúps»"))));
    let sandbox =
        check("xml", "ru", &source, &wrap(&plural("%d чашки")), &wrap(&format!("{cup}{}", plural("%d чашки"))));
    assert!(sandbox.run("check").stdout.starts_with("ru.xml:3: broken cup (ru): it lacks the plural form"));
}

#[test]
fn a_properties_file_keeps_its_encoding_and_its_spelling() {
    check("properties", "de", "a=Tea\nb=Salt\n", "a=Grüner Tee\n", "a=Grüner Tee\nb=«Sált»\n");
    let sandbox = repository("en.properties", "{lang}.properties", "de", &[("en.properties", "a=Tea\nb=Salt\n")]);
    sandbox.write("de.properties", b"a=Gr\xfcner Tee f\xfcr M\xe4nner\n");
    sandbox.ok(SYNC);
    assert_eq!(
        std::fs::read(sandbox.path("de.properties")).unwrap(),
        b"a=Gr\xfcner Tee f\xfcr M\xe4nner\nb=\\u00abS\\u00e1lt\\u00bb\n"
    );
}

const HEADER: &str = "msgid \"\"\nmsgstr \"\"\n\"Content-Type: text/plain; charset=UTF-8\\n\"\n";

#[test]
fn a_catalogue_keeps_its_plural_rule_its_remarks_and_peoples_drafts() {
    let header = format!("{HEADER}\"Language: ru\\n\"\n\"Plural-Forms: nplurals=2; plural=(n != 1);\\n\"\n");
    let plural = |word: &str, one: &str, other: &str| {
        format!("\nmsgid \"%d {word}\"\nmsgid_plural \"%d {word}s\"\nmsgstr[0] \"{one}\"\nmsgstr[1] \"{other}\"\n")
    };
    let source = format!(
        "{HEADER}\n#: new.c:1\nmsgid \"Tea\"\nmsgstr \"\"\n\nmsgid \"Salt\"\nmsgstr \"\"\n{}{}\nmsgid \"Back\"\nmsgstr \"\"\n",
        plural("cup", "", ""),
        plural("pot", "", "")
    );
    let held = |tea: &str, added: &str, mark: &str| {
        format!(
            "{header}\n# Ask Olga\n#: old.c:9\nmsgid \"Tea\"\nmsgstr \"{tea}\"\n\n#, fuzzy\nmsgid \"Salt\"\nmsgstr \"Соль\"\n{}{added}\n{mark} msgid \"Back\"\n{mark} msgstr \"Назад\"\n",
            plural("cup", "%d чашка", "%d чашки")
        )
    };
    let added = plural("pot", "«%d pót»", "«%d póts»") + "\nmsgid \"Back\"\nmsgstr \"«Báck»\"\n";
    let sandbox = check("po", "ru", &source, &held("", "", "#~"), &held("«Téá»", &added, "# "));
    sandbox.run("check").expect(1, "0 missing, 1 stale, 0 broken");
    sandbox.replace("ru.po", "#, fuzzy\n", "");
    sandbox.ok("check");
}

#[test]
fn a_catalogue_that_is_its_own_source_is_filled_in_place() {
    let text = format!(
        "{HEADER}\"Language: de\\n\"\n\nmsgid \"menu.open\"\nmsgstr \"Öffnen\"\n\nmsgid \"Tea\"\nmsgstr \"\"\n"
    );
    let sandbox = repository("{lang}.po", "", "de", &[("de.po", &text)]);
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read("de.po"), text.replace("Tea\"\nmsgstr \"", "Tea\"\nmsgstr \"«Téá»"));
    // As msgmerge does when a text is reworded.
    sandbox.replace("de.po", "msgid \"Tea\"", "#, fuzzy\n#| msgid \"Tea\"\nmsgid \"Teas\"");
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read("de.po"), text.replace("Tea\"\nmsgstr \"", "Teas\"\nmsgstr \"«Téás»"));
    sandbox.expect_idle();
}

#[test]
fn qt_and_xliff_keep_what_surrounds_a_translation() {
    let qt = |language: &str, remark: &str, translation: &str| {
        format!(
            "<TS version=\"2.1\"{language}>\n<context>\n<name>Main</name>\n<message>\n<source>Tea</source>{remark}\n{translation}\n</message>\n</context>\n</TS>\n"
        )
    };
    let (open, remark) =
        ("<translation type=\"unfinished\"></translation>", "<translatorcomment>Heiß</translatorcomment>");
    let german = |translation| qt(" language=\"de\"", remark, translation);
    check("ts", "de", &qt("", "", open), &german(open), &german("<translation>«Téá»</translation>"));
    let xliff = |language: &str, unit: &str| {
        format!(
            "<xliff version=\"1.2\"><file source-language=\"en\"{language}><body>\n<trans-unit id=\"a\">{unit}</trans-unit>\n</body></file></xliff>"
        )
    };
    let german = |unit: &str| xliff(" target-language=\"de\"", &format!("{unit}<note from=\"Olga\">Heiß</note>"));
    let translated =
        |source, target| german(&format!("<source>{source}</source><target state=\"translated\">{target}</target>"));
    let untouched = german("<source>Tea</source><target state=\"new\">Tea</target>");
    let sandbox = check("xlf", "de", &xliff("", "<source>Tea</source>"), &untouched, &translated("Tea", "«Téá»"));
    sandbox.replace("en.xlf", "Tea", "Teas");
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read("de.xlf"), translated("Teas", "«Téás»"));
}

#[test]
fn a_string_catalogue_holds_every_language() {
    let unit = |state: &str, value: &str| serde_json::json!({ "stringUnit": { "state": state, "value": value } });
    let catalogue = serde_json::json!({ "sourceLanguage": "en", "strings": {
        "Acme": { "shouldTranslate": false },
        "Salt": {},
        "tea": { "localizations": { "de": unit("translated", "Tee"), "en": unit("translated", "Tea") } },
    } });
    let sandbox = repository("a.xcstrings", "", "de fr", &[("a.xcstrings", &format!("{catalogue:#}"))]);
    let value = |key: &str, tag: &str| {
        let catalogue: Value = serde_json::from_str(&sandbox.read("a.xcstrings")).unwrap();
        catalogue["strings"][key]["localizations"][tag]["stringUnit"]["value"].clone()
    };
    sandbox.ok(SYNC);
    sandbox.expect_idle();
    sandbox.replace("a.xcstrings", "\"Tea\"", "\"Teas\"");
    sandbox.ok(SYNC).expect(0, "stale tea (de)");
    assert_eq!(
        [value("Salt", "de"), value("Salt", "fr"), value("tea", "de"), value("tea", "fr")],
        ["«Sált»", "«Sált»", "Tee", "«Téás»"]
    );
    assert!(value("Acme", "de").is_null());
}

#[test]
fn a_table_with_a_column_for_each_language_has_its_empty_cells_filled() {
    let sandbox = repository("a.csv", "", "de fr", &[("a.csv", "key,en,de\ntea,Tea,Tee\nsalt,Salt,\n")]);
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read("a.csv"), "key,en,de,fr\ntea,Tea,Tee,«Téá»\nsalt,Salt,«Sált»,«Sált»\n");
    sandbox.expect_idle();
}
