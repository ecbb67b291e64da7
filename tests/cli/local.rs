//! The embedded engine and `tolka models`. The ignored tests need the model hub.

use std::net::TcpListener;

use super::*;

const SMALL_MODEL: &str = "google-t5/t5-small";

impl Sandbox {
    /// Adds the engine `small`, whose model stays the same whatever the catalogue prefers.
    pub fn with_small_model(self) -> Self {
        self.write("../home/config.toml", format!("[engines.small]\nkind = 'local'\nmodel = '{SMALL_MODEL}'"));
        self
    }

    fn with_empty_cache(mut self) -> Self {
        self.environment.push(("HF_HUB_CACHE", self.folder.path().join("cache").into()));
        self
    }
}

#[test]
fn an_unreachable_hub_and_a_pair_without_a_model_name_the_next_step() {
    let mut sandbox = Sandbox::with(&[("a.txt", "The merger is off")]).with_empty_cache();
    // A hub that hangs up on everyone.
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hub.local_addr().unwrap());
    std::thread::spawn(move || hub.incoming().for_each(drop));
    sandbox.environment.extend([
        ("HF_ENDPOINT", endpoint.into()),
        ("NO_PROXY", "*".into()),
        ("HF_HUB_OFFLINE", "0".into()),
    ]);
    for (line, code, words) in [
        ("translate a.txt --to de", "engine_unavailable", "HF_ENDPOINT"),
        ("models download --to de", "engine_unavailable", "HF_ENDPOINT"),
        ("translate a.txt --to chr", "unsupported_language", "pseudo"),
        ("models remove google-t5/t5-small", "not_found", "tolka models"),
    ] {
        assert_eq!(sandbox.run(&format!("{line} --json")).expect(1, words).json()["error"]["code"], code);
    }
    assert_eq!(sandbox.files(), ["a.txt"]);
    assert!(!sandbox.home_holds("merger"));
}

#[test]
#[ignore = "downloads a model"]
fn a_model_is_downloaded_on_first_use_and_can_be_removed() {
    let files = [("guide.md", "# The house\n\nThe door is **open**.\n"), ("more.txt", "The door is open.")];
    let sandbox = Sandbox::with(&files).with_small_model().with_empty_cache();
    let is_cached = || {
        let models = sandbox.ok("models --json").json();
        models["data"].as_array().unwrap().iter().any(|model| model["name"] == SMALL_MODEL && model["cached"] == true)
    };
    let translate = "translate guide.md more.txt --to de --engine small";
    sandbox.run(&format!("{translate} --max-credits 9")).expect(1, "The quote is 10 credits");
    assert!(!is_cached());
    sandbox.run(translate).expect(0, "Downloading the model");
    let guide = sandbox.read("guide.de.md");
    assert!(guide.starts_with("# Das Haus\n\nDie Tür ist **"), "{guide}");
    assert!(is_cached());
    sandbox.ok(&format!("models remove {SMALL_MODEL}"));
    assert!(!is_cached());
}
