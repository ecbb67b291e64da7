//! The engines of `config.toml`.

use crate::app::App;

#[test]
fn no_engine_takes_a_built_in_name_or_the_settings_of_another_kind() {
    for (table, refusal) in [
        ("local]\nkind = 'local'\nmodel = 'a/b'", None),
        ("human]\nkind = 'local'", Some("built-in")),
        ("pseudo]\nkind = 'local'", Some("built-in")),
        ("small]\nkind = 'local'\ndaily_words = 5", Some("only `model`")),
    ] {
        let error = App::with_config(&format!("[engines.{table}")).service.settings().engines().err();
        assert_eq!(error.is_some(), refusal.is_some(), "{table}: {error:?}");
        assert!(error.zip(refusal).is_none_or(|(error, words)| error.message.contains(words)), "{table}");
    }
}
