//! What `tolka.toml` may say.

use super::*;

#[test]
fn a_language_is_spelled_the_platforms_way_or_as_the_repository_has_it() {
    let android = "<resources><string name=\"a\">Tea</string></resources>";
    for (source, target, files, expected) in [
        ("values/a.xml", "values-{lang}/a.xml", &[("values/a.xml", android)][..], "values-pt-rBR/a.xml"),
        ("app_en.arb", "app_{lang}.arb", &[("app_en.arb", r#"{"a": "Tea"}"#)], "app_pt_BR.arb"),
        (
            ".\\en\\*.yml",
            "{lang}\\{name}.yml",
            &[("en/a.yml", "a: Tea"), ("en/b.yml", "b: 1"), ("pt_BR/b.yml", "b: 1")],
            "pt_BR/a.yml",
        ),
        ("*.en.yml", "{name}.{lang}.{ext}", &[("a.en.yml", "a: Tea")], "a.pt-BR.yml"),
        ("d/**/*.md", "d/{lang}/{dir}/{name}.md", &[("d/x/a.md", "Tea"), ("d/fr/x/a.md", "Thé")], "d/pt-BR/x/a.md"),
        ("d/**/*.md", "{dir}/{name}.{lang}.md", &[("d/x/a.md", "Tea"), ("d/x/a.fr.md", "Thé")], "d/x/a.pt-BR.md"),
        ("[id]/en/*.md", "[id]/{lang}/{name}.md", &[("[id]/en/a.md", "Tea")], "[id]/pt-BR/a.md"),
    ] {
        let sandbox = repository(source, target, "pt_br", files);
        assert_eq!(sandbox.ok(SYNC).stdout.trim(), expected);
        sandbox.expect_idle();
    }
}

#[test]
fn each_file_may_have_settings_of_its_own() {
    let sandbox = strings("de", &[("en.json", r#"{"a": "Tea"}"#), ("docs/a.md", "Tea"), ("docs/draft/b.md", "Salt")]);
    let own = "[[files]]\nsource = 'docs/**/*.md'\ntarget = '{lang}/{name}.md'\nexclude = ['docs/draft']\ntargets = ['French']\nengine = 'agent'";
    sandbox.write("tolka.toml", format!("engine = 'pseudo'\n{}{own}", sandbox.read("tolka.toml")));
    let finished = Finished::from(sandbox.command("sync --json").current_dir(sandbox.path("docs")).output().unwrap());
    let report = finished.expect(4, "").json();
    assert_eq!((&report["files"][0], &report["batches"][1]["report"]["pending"]), (&"de.json".into(), &1.into()));
}

#[test]
fn a_mistake_is_named() {
    for (source, target, words) in [
        ("en.jsn", "{lang}.json", "no file that Tolka translates matches en.jsn"),
        ("en.json", "out.json", "would both go to out.json"),
        ("*.json", "out/{lang}.json", "would both go to out/de.json"),
        ("en.json", "{locale}.json", "may only hold"),
        ("en.json", "{lang}.yml", "is not in the format of"),
        ("en.json", "", "holds one language"),
        ("{lang}.po", "", "de.po does not exist. Make it with"),
        ("en.json'\nengin = 'x", "{lang}.json", "line 5, column 1: unknown field `engin`"),
    ] {
        let sandbox = repository(source, target, "de fr", &[("en.json", r#"{"a": "Tea"}"#), ("more.json", "{}")]);
        sandbox.run(SYNC).expect(1, words);
        assert_eq!(sandbox.files(), ["en.json", "more.json", "tolka.toml"]);
    }
    strings("Klingonese", &[]).run("check").expect(1, "line 2");
    Sandbox::with(&[]).run("sync").expect(1, "tolka init");
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read_or_written() {
    for (source, target, language) in [
        ("en.json", "../outside/{lang}.json", "de"),
        ("en.json", "OUTSIDE/{lang}.json", "de"),
        ("en.json", ".git/{lang}.json", "de"),
        ("en.json", "link/new/{lang}.json", "de"),
        ("en.json", "dangling/{lang}.json", "de"),
        ("en.json", "{lang}.json", "fr"),
        ("../outside/fr.json", "{lang}.json", "de"),
        ("link/fr.json", "{lang}.json", "de"),
    ] {
        let sandbox = repository(
            source,
            target,
            language,
            &[("en.json", r#"{"a": "Tea"}"#), ("../outside/fr.json", r#"{"b": "Sel"}"#)],
        );
        let outside = sandbox.folder.path().join("outside");
        sandbox.write("tolka.toml", sandbox.read("tolka.toml").replace("OUTSIDE", &outside.to_string_lossy()));
        for (link, to) in [("link", ""), ("dangling", "gone"), ("fr.json", "fr.json")] {
            std::os::unix::fs::symlink(outside.join(to), sandbox.path(link)).unwrap();
        }
        sandbox.run(SYNC).expect(1, "path_not_allowed");
        assert_eq!(
            (files_under(&outside).len(), sandbox.read("../outside/fr.json")),
            (1, r#"{"b": "Sel"}"#.to_owned())
        );
        assert!(!sandbox.path("de.json").exists() && !sandbox.path(".git").exists());
    }
}
