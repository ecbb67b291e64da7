//! Documents without keys.

use super::*;

const GUIDE: &str = "# Tea\n\nBoil it.\n\n```sh\n# wait\nbrew\n```\n\n- Pour\n- Stir\n\nServe.\n";

fn synced() -> Sandbox {
    let sandbox = repository("a.md", "a.{lang}.md", "de", &[("a.md", GUIDE)]);
    sandbox.ok(SYNC);
    sandbox
}

/// Makes the edits, each as old and new text. A sync must then make just the `expected` ones to the translation.
#[track_caller]
fn check(by_hand: &[(&str, &str)], in_source: &[(&str, &str)], expected: &[(&str, &str)], stale: usize) -> Sandbox {
    let sandboxes = [false, true].map(|syncs_between| {
        let sandbox = synced();
        by_hand.iter().for_each(|(old, new)| sandbox.replace("a.de.md", old, new));
        let edited = sandbox.read("a.de.md");
        if syncs_between && !in_source.iter().any(|(_, new)| new.contains("Both")) {
            sandbox.ok(SYNC);
        }
        in_source.iter().for_each(|(old, new)| sandbox.replace("a.md", old, new));
        sandbox.ok(SYNC);
        assert_eq!(
            sandbox.read("a.de.md"),
            expected.iter().fold(edited, |text, (old, new)| text.replacen(old, new, 1))
        );
        sandbox.expect_idle();
        sandbox.run("check").expect(stale.min(1) as i32, &format!("0 missing, {stale} stale"));
        sandbox
    });
    sandboxes.into_iter().next().unwrap()
}

#[test]
fn a_rebuild_keeps_every_kind_of_hand_edit() {
    let (new, translated) = ([("# Tea\n", "# Tea\n\nNew.\n")], [("»\n", "»\n\n«Néw.»\n")]);
    for edit in [
        ("«Bóíl ít.»", "Koche **es** mit [Wasser](de/wasser.md)."),
        ("«Bóíl ít.»", "Koche es.\n\nUnd warte."),
        ("«Póúr»\n- «Stír»", "Gießen und rühren"),
        ("# wait", "# warten"),
        ("«Sérvé.»\n", "«Sérvé.»\n\nAnmerkung der Übersetzerin.\n"),
    ] {
        check(&[edit], &new, &translated, 0);
    }
}

#[test]
fn a_rebuild_follows_the_source() {
    let by_hand = [("«Stír»", "Rühren")];
    check(&by_hand, &[("Boil it.", "Boil more.")], &[("«Bóíl ít.»", "«Bóíl móré.»")], 0);
    check(&by_hand, &[("brew", "steep")], &[("brew", "steep")], 0);
    check(&by_hand, &[("- Pour\n- Stir", "1. Stir\n2. Pour")], &[("- «Póúr»\n- Rühren", "1. Rühren\n2. «Póúr»")], 0);
    check(&by_hand, &[("- Stir\n", "")], &[("- Rühren\n", "")], 0);
    check(&[("«Sérvé.»", "Beides.\n\n«Sérvé.»")], &[("Serve.", "Both.\n\nServe.")], &[], 0);
    check(&[("# wait", "# warten")], &[("- Pour", "- Wait\n- Pour")], &[("- «Póúr»", "- «Wáít»\n- «Póúr»")], 0);
}

#[test]
fn what_a_rebuild_would_lose_is_stale_until_someone_decides() {
    let paragraph = ([("«Bóíl ít.»", "Koche es.")], [("Boil it.", "Boil more.")], "Koche", "«Bóíl móré.»");
    let code = ([("# wait", "# warten")], [("brew", "steep")], "warten", "steep");
    for (by_hand, in_source, kept, replaced) in [paragraph, code] {
        for (decision, expected) in [("--accept", kept), ("--retranslate", replaced)] {
            let sandbox = check(&by_hand, &in_source, &[], 1);
            sandbox.ok(&format!("{SYNC} {decision} a.de.md"));
            assert!(sandbox.read("a.de.md").contains(expected), "{}", sandbox.read("a.de.md"));
            sandbox.ok("check");
        }
    }
}

#[test]
fn an_existing_translation_is_adopted() {
    let parallel = "# Tee\n\nKoche es.\n\n```sh\n# warten\nbrew\n```\n\n* Gießen\n* Rühren\n\nServieren.\n";
    for german in [parallel, "# Tee\n\nGanz frei erzählt.\n"] {
        let sandbox = repository("a.md", "a.{lang}.md", "de", &[("a.md", GUIDE), ("a.de.md", german)]);
        sandbox.ok("sync --engine none");
        sandbox.expect_idle();
        sandbox.write("a.md", format!("{GUIDE}\nEnjoy.\n"));
        sandbox.ok(SYNC);
        assert_eq!(sandbox.read("a.de.md"), format!("{german}\n«Énjóy.»\n"));
        sandbox.ok("check");
        sandbox.replace("a.md", "Boil it.", "Boil more.");
        sandbox.ok(SYNC).expect(0, "1 stale");
        assert_eq!(sandbox.read("a.de.md"), format!("{german}\n«Énjóy.»\n"));
    }
}

#[test]
fn paragraphs_that_read_back_as_one_are_no_hand_edit() {
    let text = "The water is brought to the boil in the very old copper kettle.\nPour it.\n";
    let sandbox = repository("a.txt", "a.{lang}.txt", "de", &[("a.txt", text)]);
    sandbox.ok(SYNC);
    assert_eq!(sandbox.ok("extract a.de.txt --to fr").json()["segments"].as_array().unwrap().len(), 1);
    sandbox.replace("a.txt", "Pour", "Stir");
    sandbox.ok(SYNC);
    assert!(sandbox.read("a.de.txt").ends_with("kéttlé.»\n«Stír ít.»\n"));
}

#[test]
fn where_only_words_can_move_a_hand_edit_moves_with_its_codes() {
    let cues =
        "1\n00:00:01,000 --> 00:00:02,000\nSay <i>yes</i> or <b>no</b>.\n\n2\n00:00:05,000 --> 00:00:06,000\nAgreed.\n";
    let sandbox = repository("a.srt", "a.{lang}.srt", "de", &[("a.srt", cues)]);
    sandbox.ok(SYNC);
    let own = "Sag <b>nein</b> oder <i>ja</i>.";
    sandbox.replace("a.de.srt", "«Sáy <i>yés</i> ór <b>nó</b>.»", own);
    sandbox.replace("a.srt", "Agreed.", "Fine.");
    sandbox.ok(SYNC);
    let expected = cues.replace("Say <i>yes</i> or <b>no</b>.", own).replace("Agreed.", "«Fíné.»");
    assert_eq!(sandbox.read("a.de.srt"), expected);
    sandbox.replace("a.srt", "06,000", "07,000");
    sandbox.ok("sync --engine none");
    assert_eq!(sandbox.read("a.de.srt"), expected.replace("06,000", "07,000"));
    sandbox.expect_idle();
}
