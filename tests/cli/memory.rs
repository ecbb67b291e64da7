//! `tolka memory`, here and on a server, and what a run leaves in the memory.

use tolka_mock::Provider;

use super::providers::configured;
use super::remote::Team;
use super::*;

const TMX: &str = "<tmx version='1.4'><header srclang='en-US'/><body><tu>\
    <tuv xml:lang='en-US'><seg>Your order has shipped</seg></tuv>\
    <tuv xml:lang='de-DE'><seg>Ihre Bestellung ist unterwegs</seg></tuv></tu></body></tmx>";
const FILES: [(&str, &str); 3] =
    [("old.tmx", TMX), ("en.json", r#"{"hi": "Hello {name}"}"#), ("de.json", r#"{"hi": "Hallo {name}"}"#)];

fn check_commands(user: &Sandbox) {
    assert_eq!(
        user.ok("memory import old.tmx").stdout,
        "Imported 1 translations and skipped 0.\n  en-US to de-DE  1\n"
    );
    user.run("memory import de.json").expect(2, "--source");
    user.ok("memory import de.json --source en.json");
    let found = user.ok("memory search Your~order~was~shipped --from en --to de").stdout;
    assert!(
        found.starts_with("95%  import  mem_") && found.ends_with("de-DE: Ihre Bestellung ist unterwegs\n"),
        "{found}"
    );
    let exported = user.ok("memory export --from en --to de").stdout;
    assert!(
        exported.contains("<seg>Hallo <ph x=\"1\">{name}</ph></seg>") && exported.ends_with("</tmx>\n"),
        "{exported}"
    );
    assert_eq!(user.ok("memory export --json").json()["tmx"], exported);

    user.write("order.txt", "Your order has shipped\n");
    user.ok("translate order.txt --to de --engine agent");
    assert_eq!(user.read("order.de.txt"), "Ihre Bestellung ist unterwegs\n");

    user.run("memory delete").expect(2, "which entries");
    let id = user.ok("memory list --to de-DE --json").json()["data"][0]["id"].take();
    assert_eq!(user.ok(&format!("memory delete {}", id.as_str().unwrap())).stdout, "Erased 1 entries.\n");
    assert_eq!(user.ok("memory --json").json()["entries"], 1);
}

#[test]
fn the_memory_is_filled_searched_used_exported_and_erased() {
    let user = Sandbox::with(&FILES);
    check_commands(&user);
    assert!(!user.home_holds("unterwegs"));
}

#[test]
fn the_commands_work_against_a_server() {
    let team = Team::start("", &[]);
    check_commands(&team.member("", &FILES));
    assert!(team.server.home_holds("Hallo"));
}

#[test]
fn a_run_leaves_its_translations_for_the_next_though_its_batch_is_erased() {
    let paragraph = |number| format!("The dock keeper opens gate {number} at dawn and greets the crew.\n\n");
    let (mock, guide) = (Provider::translating(), String::from_iter((100..400).map(paragraph)));
    let user = configured(&[("guide.txt", &guide)], &mock.config("openai"));
    let translate =
        |options| user.ok(&format!("translate guide.txt --from en --to de --yes --force --json{options}")).json();
    translate(" --no-remember");
    assert!(!user.home_holds("dock keeper"));
    assert_eq!(translate("")["credits_charged"], 3600);
    let (first, sent) = (user.read("guide.de.txt"), mock.texts().len());
    assert_eq!(user.ok("batches --json").json()["data"], serde_json::json!([]));

    assert_eq!(translate("")["credits_charged"], 0);
    assert_eq!((user.read("guide.de.txt"), mock.texts().len()), (first, sent));
    user.write("guide.txt", guide.replace("250 at dawn", "250 at noon"));
    assert_eq!(translate("")["credits_charged"], 12);
    assert_eq!(mock.texts()[sent..], [["The dock keeper opens gate 250 at noon and greets the crew."]]);
    assert_eq!(translate(" --no-reuse")["credits_charged"], 3600);
}
