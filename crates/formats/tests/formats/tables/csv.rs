//! Delimited text, and with it the logic that all tables share.

use serde_json::{Value, json};
use tolka_formats::Options;

use super::{extract_with, shout_into, texts};
use crate::support::*;

#[track_caller]
fn check(targets: &[&str], select: Value, input: &str, expected: &str) {
    assert_eq!(String::from_utf8(shout_into("a.csv", input, targets, select)).unwrap(), expected);
}

#[test]
fn only_text_columns_are_taken_and_the_plan_names_them() {
    let table = "id,handle,name,size,added,link,stock,active,notes\n\
                 A-17,blue-kettle,Blue kettle,XL,5 March 2026,https://example.com/a,12,TRUE,Sold out until May\n\
                 x9Fq2,towel,Towel,S,Jan 7 2026,www.example.com,3,false,photo_1.jpg\n";
    let extraction = extract("a.csv", table, "de");
    assert_eq!(texts(&extraction), ["Blue kettle", "Sold out until May", "Towel"]);
    assert_eq!(extraction.segments[2].location, "row 3, column name");
    assert_eq!(extraction.segments[2].context.part.as_deref(), Some("name"));
    assert_eq!(
        extraction.report.notes,
        ["Columns translated: name, notes. Columns left as they are: id, handle, size, added, link, stock, active. \
          Row 1 is taken as the header."]
    );
    assert_eq!(extraction.report.outline.text_columns, ["name", "notes"]);
    assert_eq!(sources("a.csv", "编号,说明\nA1,这个水壶2分钟烧开水\n", "de"), ["这个水壶2分钟烧开水"]);
}

#[test]
fn a_table_as_people_save_it_gives_the_same_texts() {
    for table in [
        "sku,title,price\nK1,\"Kettle, blue\",1.5\nK2,Café mug,2\n",
        "sku;title;price\nK1;Kettle, blue;1,5\nK2;Café mug;2,0\n",
        "sep=;\r\nsku;title;price\r\nK1;Kettle, blue;1,5\r\nK2;Café mug;2\r\n",
        "sku\ttitle\tprice\rK1\tKettle, blue\t1,5\rK2\tCafé mug\t2",
        "\"sku\";\"title\";\"price\"\n\"K1\";\"Kettle, blue\";\"1,5\"\n\"K2\";\"Café mug\";\"2\"\n",
        "Price list for the spring\n\nsku,title,price\n\nK1,\"Kettle, blue\",1.5\n,,\nK2,Café mug,2\n\n",
        "Price list,,\nExported,2026-01-05,\n,,\nsku,title,price\nK1,\"Kettle, blue\",1.5\nK2,Café mug,2\n",
        "Price list\nExported,2026-01-05\nsku,title,price\nK1,\"Kettle, blue\",1.5\nK2,Café mug,2\n",
        "sku, title, price\nK1, \"Kettle, blue\", 1.5\nK2, Café mug, 2\n",
        ",sku,title,\n,K1,\"Kettle, blue\",\n,K2,Café mug,\n",
        "K1,\"Kettle, blue\",1.5\nK2,Café mug,2\n",
        "title\n\"Kettle, blue\"\nCafé mug\n",
    ] {
        assert_eq!(sources("a.csv", table, "de"), ["Kettle, blue", "Café mug"], "{table:?}");
    }
}

#[test]
fn a_first_row_of_data_is_translated() {
    for (table, count) in [
        ("welcome_text,Welcome\nsave_button,Save\n", 2),
        ("Add item,Add item\nRemove,Remove\n", 4),
        ("We open at nine.,We close at six.\nCome in.,Sit down.\n", 4),
        ("Good morning\nGood night\n", 2),
    ] {
        assert_eq!(sources("a.csv", table, "de").len(), count, "{table:?}");
    }
    check(&["de"], json!({"headings": true}), "fruit,colour\npear,green\n", "FRUIT,COLOUR\nPEAR,GREEN\n");
}

#[test]
fn quoting_follows_the_file_and_the_need() {
    let table = "id;text\n1;One\n2;\"Two\"\n3;Three\n4;Four\n";
    let pairs = [("One", "Eins, ja"), ("Two", "Zwei"), ("Three", "Drei; \"so\""), ("Four", "Vier")];
    assert_eq!(
        translate("a.csv", table, "de", &pairs),
        "id;text\n1;Eins, ja\n2;\"Zwei\"\n3;\"Drei; \"\"so\"\"\"\n4;Vier\n"
    );
    assert_eq!(
        translate("a.tsv", "id\ttext\n1\tOne\n", "de", &[("One", "Ein \"a\", b")]),
        "id\ttext\n1\tEin \"a\", b\n"
    );
    assert_eq!(fault("a.csv", "id,text\n1,\"One\n2,Two\n"), (2, 3));
    assert_eq!(fault("a.csv", "id,text\n1,\"One\n2,\"Two\"\n"), (2, 3));
}

#[test]
fn a_translation_never_becomes_a_formula() {
    for start in ["=", "+", "-", "@"] {
        let translation = format!("{start}SUMME(eins)");
        let merged = translate("a.csv", "id,text\n1,Sum of one\n", "de", &[("Sum of one", &translation)]);
        assert_eq!(merged, format!("id,text\n1,'{translation}\n"));
    }
    assert_eq!(sources("a.csv", "id,text\n1,=SUM(A1:A2)\n2,Total\n", "de"), ["Total"]);
}

#[test]
fn an_older_encoding_becomes_utf_8_with_a_mark() {
    let merged = translate_with("a.csv", b"id,text\n1,The caf\xE9 opens at nine\n", "de", &Options::default(), upper);
    assert_eq!(String::from_utf8(merged).unwrap(), "\u{FEFF}id,text\n1,THE CAFÉ OPENS AT NINE\n");
}

#[test]
fn a_header_that_names_languages_gets_destination_columns() {
    let table = "key,en,de,comment\nsave,Save,Sichern,A button\nopen,Open,,A verb\n";
    let extraction = extract("a.csv", table, "de");
    assert!(extraction.report.holds_all_languages && extraction.report.finished == 1);
    let context = &extraction.segments[0].context;
    assert_eq!((context.key.as_deref(), context.note.as_deref()), (Some("open"), Some("A verb")));
    let filled = "key,en,de,comment,fr\nsave,Save,Sichern,A button,SAVE\nopen,Open,OPEN,A verb,OPEN\n";
    check(&["de", "fr"], json!({}), table, filled);
    check(&["de", "fr"], json!({}), filled, filled);
    check(
        &["de"],
        json!({"only_empty": false}),
        table,
        "key,en,de,comment\nsave,Save,SAVE,A button\nopen,Open,OPEN,A verb\n",
    );
    check(&["de"], json!({"in_place": true, "columns": "en"}), "key,en\nsave,Save\n", "key,en\nsave,SAVE\n");
}

#[test]
fn new_headings_follow_the_style_of_the_others() {
    for (header, added) in [
        ("id,English", "Brazilian Portuguese,Indonesian"),
        ("id,EN", "PT-BR,Indonesian"),
        ("id,en_US", "pt_BR,Indonesian"),
        ("id,title_en", "title_pt-BR,title_Indonesian"),
        ("id,Title (English)", "Title (Brazilian Portuguese),Title (Indonesian)"),
    ] {
        check(
            &["pt-BR", "id"],
            json!({}),
            &format!("{header}\n1,Mug\n"),
            &format!("{header},{added}\n1,Mug,MUG,MUG\n"),
        );
    }
    check(&["de"], json!({}), "title,title_de,tag\nMug,,Kitchen\n", "title,title_de,tag\nMug,MUG,Kitchen\n");
    check(&["de"], json!({}), "Source,German\nMug,\n", "Source,German\nMug,MUG\n");
    check(&["no"], json!({}), "key,en,no\na,Mug,\n", "key,en,no\na,Mug,MUG\n");
}

#[test]
fn headings_that_only_look_like_languages_change_nothing() {
    for (header, row) in
        [("name,HR", "Mug,Kim Lee"), ("title,weight_lb,length_km", "Mug,1,2"), ("title,English level", "Mug,High")]
    {
        assert!(!extract("a.csv", format!("{header}\n{row}\n"), "de").report.holds_all_languages, "{header}");
    }
}

#[test]
fn destination_columns_can_be_asked_for() {
    let table = "sku,title,description\nK1,Mug,\"Holds tea\"\n\nK2,Towel\n";
    let into = |select: Value, expected: &str| check(&["fr", "de"], select, table, expected);
    into(
        json!({"columns": "description", "destination_columns": {"fr": "fr", "de": "de"}}),
        "sku,title,description,fr,de\nK1,Mug,\"Holds tea\",\"HOLDS TEA\",\"HOLDS TEA\"\n\nK2,Towel,,,\n",
    );
    into(
        json!({"in_place": false}),
        "sku,title,description,title_fr,description_fr,title_de,description_de\n\
         K1,Mug,\"Holds tea\",MUG,\"HOLDS TEA\",MUG,\"HOLDS TEA\"\n\nK2,Towel,,TOWEL,,TOWEL,\n",
    );
    into(
        json!({"columns": "B", "destination_columns": {"fr": "E", "de": "Titel"}}),
        "sku,title,description,,fr,Titel\nK1,Mug,\"Holds tea\",,MUG,MUG\n\nK2,Towel,,,TOWEL,TOWEL\n",
    );
    check(
        &["fr", "de"],
        json!({"in_place": false}),
        "K1,Blue mug\nK2,Towel\n",
        "K1,Blue mug,BLUE MUG,BLUE MUG\nK2,Towel,TOWEL,TOWEL\n",
    );
}

#[test]
fn a_column_that_is_named_is_translated_whatever_it_holds() {
    assert_eq!(texts(&extract_with("a.csv", "code,n\nred,1\nblue,2\n", json!({"columns": "Code"}))), ["red", "blue"]);
}

#[test]
fn every_language_finds_the_same_sources_in_any_table() {
    let headings =
        ["id", "key", "title", "title_de", "title_en", "en", "de", "French", "notes", "text", "", "no", "price"];
    let cells = ["", "Mug", "Holds a lot of tea", "K-1", "12", "XL"];
    let selections = [
        json!({}),
        json!({"in_place": false}),
        json!({"in_place": false, "columns": "title"}),
        json!({"destination_columns": {"de": "Ziel", "fr": "fr"}}),
    ];
    for seed in 0..400 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut header = headings.to_vec();
        rng.shuffle(&mut header);
        header.truncate(rng.usize(1..5));
        header.insert(0, "sku");
        let row = |_| header.iter().map(|_| *rng.choice(&cells).unwrap()).collect::<Vec<_>>().join(",") + "\n";
        let table = header.join(",") + "\n" + &(0..3).map(row).collect::<String>();
        let select = &selections[seed as usize % selections.len()];
        if extract_with("a.csv", &table, select.clone()).report.holds_all_languages {
            println!("{select}\n{table}");
            let merged = String::from_utf8(shout_into("a.csv", &table, &["de", "fr", "no"], select.clone())).unwrap();
            for (before, after) in table.lines().zip(merged.lines()) {
                assert!(
                    before.split(',').zip(after.split(',')).all(|(old, new)| old.is_empty() || old == new),
                    "{merged}"
                );
            }
        }
    }
}
