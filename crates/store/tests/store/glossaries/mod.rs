//! Glossaries.

use tolka_store::glossaries::{GlossaryEdit, GlossaryKey, StoredTerm};

use crate::*;

fn edit(terms: impl IntoIterator<Item = String>, remove: &[&str]) -> GlossaryEdit {
    let term = |text: String| StoredTerm {
        folded_source: text.clone(),
        folded_target: "100%".to_owned(),
        source: text,
        target: "100%".to_owned(),
    };
    let remove = remove.iter().map(|&term| term.to_owned()).collect();
    GlossaryEdit { replace_all: false, remove, put: terms.into_iter().map(term).collect(), most_terms: 500 }
}

#[tokio::test]
async fn an_edit_is_all_or_nothing() {
    on_each_store(async |store| {
        let key = GlossaryKey {
            source_language: "en".to_owned(),
            target_language: "de".to_owned(),
            name: "default".to_owned(),
        };
        let terms = |numbers: std::ops::Range<u32>| numbers.map(|number| format!("t{number:03}"));
        store.edit_glossary(&caller(), &key, edit(terms(0..450), &[])).await.unwrap().unwrap();
        assert!(store.edit_glossary(&caller(), &key, edit(terms(400..600), &["t000"])).await.unwrap().is_none());
        let (glossary, removed) =
            store.edit_glossary(&caller(), &key, edit(terms(440..460), &["t000", "none"])).await.unwrap().unwrap();
        assert_eq!((glossary.term_count, removed), (459, 1));
        for (search, after, count) in
            [(None, Some("t449"), 10), (Some("t45"), None, 10), (Some("0%"), None, 459), (Some("t_"), None, 0)]
        {
            assert_eq!(store.terms(&glossary, search, after, u64::MAX).await.unwrap().len(), count, "{search:?}");
        }
        store.delete_glossary(&caller(), &key).await.unwrap();
        assert!(store.glossaries(&caller()).await.unwrap().is_empty());
    })
    .await;
}
