//! Finding each ecosystem's files.

use super::*;

const JSON: &str = r#"{"a": "Tea"}"#;
const ANDROID: &str = r#"<resources><string name="a">Tea</string></resources>"#;
const RESX: &str = r#"<root><data name="a"><value>Tea</value></data></root>"#;
const PO: &str = "msgid \"Tea\"\nmsgstr \"\"\n";
const QT: &str = "<TS><context><name>A</name><message><source>Tea</source><translation type=\"unfinished\"/></message></context></TS>";
const CATALOGUE: &str = r#"{"sourceLanguage": "en", "strings": {"Tea": {"localizations": {"de": {}}}}}"#;

/// Files that look like resources and are none.
const NOISE: [(&str, &str); 8] = [
    ("package.json", JSON),
    ("node_modules/x/locales/en.json", JSON),
    ("ignored/locales/en.json", JSON),
    (".gitignore", "ignored/"),
    ("src/locales/en.ts", "export default {}"),
    ("application.properties", "name=Tea shop"),
    ("res/values/colors.xml", r#"<resources><color name="a">#fff</color></resources>"#),
    ("README.md", "Tea"),
];

#[test]
fn init_finds_each_ecosystem_and_sync_fills_it() {
    let cases: &[(&[(&str, &str)], &str)] = &[
        (
            &[
                ("public/locales/en/a.json", JSON),
                ("public/locales/en/b.json", JSON),
                ("public/locales/pt-BR/a.json", JSON),
            ],
            "public/locales/pt-BR/b.json",
        ),
        (&[("src/i18n/en-US.json", JSON), ("src/i18n/de-DE.json", "{}")], "src/i18n/de-DE.json"),
        (
            &[
                ("config/locales/en.yml", "en:\n  a: Tea\n"),
                ("config/locales/de.yml", "de:\n"),
                ("config/locales/devise.en.yml", "en:\n  b: Salt\n"),
            ],
            "config/locales/de.yml config/locales/devise.de.yml",
        ),
        (&[("po/shop.pot", PO), ("po/pt_BR.po", PO)], "po/pt_BR.po"),
        (&[("locale/shop.pot", PO), ("locale/de/LC_MESSAGES/shop.po", PO)], "locale/de/LC_MESSAGES/shop.po"),
        (&[("locale/de/LC_MESSAGES/django.po", PO)], "locale/de/LC_MESSAGES/django.po"),
        (
            &[
                ("res/values/strings.xml", ANDROID),
                ("res/values-night/strings.xml", ANDROID),
                ("res/values-pt-rBR/strings.xml", "<resources/>"),
                ("res/values-iw/strings.xml", ""),
            ],
            "res/values-iw/strings.xml res/values-pt-rBR/strings.xml",
        ),
        (&[("App/en.lproj/A.strings", "a = Tea;"), ("App/zh-Hans.lproj/A.strings", "")], "App/zh-Hans.lproj/A.strings"),
        (&[("App/A.xcstrings", CATALOGUE)], "App/A.xcstrings"),
        (&[("lib/l10n/app_en.arb", JSON), ("lib/l10n/app_pt_BR.arb", "{}")], "lib/l10n/app_pt_BR.arb"),
        (&[("i18n/shop_en.ts", QT), ("i18n/shop_de.ts", QT)], "i18n/shop_de.ts"),
        (&[("i18n/shop_de.ts", QT)], "i18n/shop_de.ts"),
        (&[("Shop/A.resx", RESX), ("Shop/A.de-DE.resx", RESX), ("Shop/B.resx", RESX)], "Shop/B.de-DE.resx"),
        (
            &[("src/messages.properties", "a=Tea"), ("src/messages_pt_BR.properties", "")],
            "src/messages_pt_BR.properties",
        ),
        (&[("docs/en/a.md", "Tea"), ("docs/en/x/b.md", "Salt"), ("docs/de/a.md", "Tee")], "docs/de/x/b.md"),
        (&[("docs/a.md", "Tea"), ("docs/x/b.md", "Salt"), ("docs/de/a.md", "Tee")], "docs/de/x/b.md"),
        (&[("docs/a.md", "Tea"), ("docs/x/b.md", "Salt"), ("docs/a.de.md", "Tee")], "docs/x/b.de.md"),
    ];
    for (files, expected) in cases {
        let sandbox = Sandbox::with(&[files, &NOISE[..]].concat());
        sandbox.ok("init");
        let written = sandbox.ok(SYNC).stdout.replace('\n', " ");
        assert_eq!(written.trim(), *expected, "{}", sandbox.read("tolka.toml"));
        sandbox.ok("check");
    }
}

#[test]
fn init_takes_languages_and_replaces_nothing_unasked() {
    let sandbox = Sandbox::with(&[("locales/fr.json", JSON)]);
    sandbox.run("init").expect(1, "--from");
    sandbox.ok("init --from fr").expect(0, "Name your languages");
    sandbox.run(SYNC).expect(1, "has no target language");
    sandbox.run("init --from fr --to German").expect(1, "--force");
    sandbox.ok("init --from fr --to German --force");
    assert_eq!(sandbox.ok(SYNC).stdout, "locales/de.json\n");
}
