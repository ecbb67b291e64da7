//! The instruction grammar, on the phrasings that people use.

use tolka_formats::Outline;
use tolka_service::instruction::{Compiled, compile, refine, suggest};

fn names(names: &str) -> Vec<String> {
    names.split(',').map(str::to_owned).collect()
}

fn workbook() -> Outline {
    Outline {
        sheets: names("Products,Archive,Q1 Sales,Sheet 4"),
        columns: names("id,sku,title,description,Product name,notes,price"),
        text_columns: names("title,description"),
        header_row: 1,
        ..Outline::default()
    }
}

fn resources() -> Outline {
    Outline { keys: names("checkout.*,errors.*,menu_*,title"), ..Outline::default() }
}

fn bilingual_table() -> Outline {
    Outline { columns: names("key,en,de,notes"), text_columns: names("en"), header_row: 1, ..Outline::default() }
}

fn deck() -> Outline {
    Outline { slides: 12, ..Outline::default() }
}

fn archive() -> Outline {
    Outline { files: names("docs/guide.md,docs/faq.md,app/en.json"), ..Outline::default() }
}

/// A plan on one line. `?` leads each remark's quotation, and `~` each piece of guidance.
fn spelled(plan: &Compiled) -> String {
    let mut parts: Vec<_> = plan.source.iter().map(|source| format!("from {source}")).collect();
    parts.extend(plan.targets.iter().map(ToString::to_string));
    for (field, value) in serde_json::to_value(&plan.select).unwrap().as_object().unwrap() {
        parts.push(format!("{field}={}", value.to_string().replace(['"', '[', ']', '{', '}'], "")));
    }
    parts.extend(plan.keep.iter().map(|term| format!("keep={term}")));
    parts.extend(plan.formality.map(|formality| format!("{formality:?}")));
    parts.extend(plan.guidance.iter().map(|words| format!("~{words}")));
    parts.extend(plan.not_included.iter().map(|remark| format!("?{}", remark.split('"').nth(1).unwrap_or("remark"))));
    parts.join(" ")
}

/// Each line is an instruction, then any refinements after `>>`, then `=>` and the plan.
fn check(outline: &Outline, cases: &str) {
    let mut failures = Vec::new();
    for case in cases.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (steps, expected) = case.rsplit_once("=>").unwrap();
        let follow = |plan, step: &str| refine(plan, &step.replace("\\n", "\n"), outline);
        let plan = spelled(&steps.split(">>").fold(Compiled::default(), follow));
        if plan != expected.trim() {
            failures.push(format!("{case}\n    gave {plan}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn languages() {
    check(
        &Outline::default(),
        "
        Translate into German and Brazilian Portuguese => de pt-BR
        translate this file to german please => de
        Hi, could you please translate it into French, Spanish, and Italian? Thanks! => fr es it
        TRANSLATE INTO GERMAN => de
        German => de
        de, fr and it => de fr it
        to de/fr/pt_BR => de fr pt-BR
        into no => no
        I need this in Polish => pl
        I'd like a German version => de
        We want the document translated to Japanese => ja
        Localize the app for Dutch & Swedish => nl sv
        Translate the product catalogue into German => de
        Translate guide.md into German => de
        Translate from English to German => from en de
        English to German => from en de
        en -> de, fr => from en de fr
        Translate this French document into English => from fr en
        The file is in Danish. Translate it into English. => from da en
        Source language: French, target languages: German, Italian => from fr de it
        into Simplified Chinese and Chinese (Traditional) => zh-Hans zh-Hant
        into Portuguese (Brazil), Canadian French and British English => pt-BR fr-CA en-GB
        into Portuguese (pt-BR) => pt-BR
        into Latin American Spanish and Spanish for Mexico => es-419 es-MX
        Translate into:\\n- German\\n- French => de fr
        not only into German but also into French => de fr
        into German as well as French => de fr
        into German, Elvish and French => de fr ?Elvish
        into German and Elvish => de ?Elvish
        Translate into Elvish => ?Translate into Elvish
        ",
    );
}

#[test]
fn languages_named_in_other_languages() {
    check(
        &Outline::default(),
        "
        ins Französische => fr
        Bitte ins Deutsche und ins Spanische übersetzen => de es
        Übersetze die Datei vom Englischen ins Dänische => from en da
        auf Italienisch => it
        ins brasilianische Portugiesisch => pt-BR
        ins Franzoesische => fr
        til dansk => da
        Oversæt fra engelsk til tysk og fransk => from en de fr
        Traduis en allemand et en espagnol => de es
        Traduire de l'anglais vers le français => from en fr
        en portugais brésilien => pt-BR
        en francais => fr
        Traduce al alemán y al francés => de fr
        del inglés al español => from en es
        al aleman e italiano => de it
        into Deutsch, français and 日本語 => de fr ja
        ",
    );
}

#[test]
fn tables() {
    check(
        &workbook(),
        r#"
        only the description column, into new columns fr and de => fr de columns=description destination_columns=de:de,fr:fr in_place=false
        Translate the title and description columns into German => de columns=title,description
        into German, description column only => de columns=description
        into German, title and description columns only => de columns=title,description
        Just the descriptions, in French => fr columns=description
        Translate only columns title, notes and Product name to de => de columns=title,notes,Product name
        only the "product_name" column => columns=Product name
        only column B => columns=B
        columns A to C => columns=A,B,C
        the second column => columns=B
        only the colour column => columns=colour
        only the text in column D => columns=D
        nur die Spalte description ins Deutsche => de columns=description
        the description column of the Products sheet into German => de sheets=Products columns=description
        into German, including the notes column => de columns=title,description,notes
        skip the Archive sheet => exclude_sheets=Archive
        Translate into German but skip the archive tab => de exclude_sheets=Archive
        Ignore Archive and Q1 Sales => exclude_sheets=Archive,Q1 Sales
        skip sheet 4 => exclude_sheets=Sheet 4
        skip the last sheet => exclude_sheets=Sheet 4
        only the first sheet => sheets=Products
        skip the Drafts sheet => exclude_sheets=Drafts
        leave the Archive sheet out => exclude_sheets=Archive
        all sheets except Archive => exclude_sheets=Archive
        everything but the notes column => exclude_columns=notes
        Translate everything except the notes column into German => de exclude_columns=notes
        Translate all columns except id and sku into German => de exclude_columns=id,sku
        skip the Archive sheet and the notes column => exclude_sheets=Archive exclude_columns=notes
        into German without the Archive sheet => de exclude_sheets=Archive
        rows 2-10 only => rows=2-10
        only rows 2 to 10, 15 and 20 onwards => rows=2-10,15,20-
        the first 10 rows => rows=2-11
        skip the first two rows => exclude_rows=1-2
        from row 50 => rows=50-
        only cells containing "a.b" => patterns=a\\.b
        skip cells that start with TBD => exclude_patterns=^TBD
        into French in a new column => fr in_place=false
        into German, in separate columns => de in_place=false
        Add columns for French and German => fr de in_place=false
        Translate column C into German and put the result in column H => de columns=C destination_columns=de:H in_place=false
        into German, into a new column called Beschreibung => de destination_columns=de:Beschreibung in_place=false
        into German and French, into column H => de fr in_place=false ?H
        into German in place => de in_place=true
        into German, and translate the headers too => de headings=true
        don't translate the header row => headings=false
        the title column into German and the notes column into French => de fr columns=title,notes ?remark
        only rows where the price is over 10 => ?only rows where the price is over 10
        "#,
    );
    check(
        &bilingual_table(),
        "
        Translate the English column into the German column => de columns=en destination_columns=de:de in_place=false
        from column en into columns de and fr => de fr columns=en destination_columns=de:de,fr:fr in_place=false
        into de, only empty cells => de only_empty=true
        Fill in the missing translations => only_empty=true
        into German, only what is empty => de only_empty=true
        into German and overwrite existing translations => de only_empty=false
        into German, don't overwrite anything => de only_empty=true
        keep the existing translations => only_empty=true
        also French => fr
        ",
    );
}

#[test]
fn keys_slides_and_files() {
    check(
        &resources(),
        "
        only keys under checkout => keys=checkout.*
        Translate only the keys under checkout and errors into German => de keys=checkout.*,errors.*
        only the checkout section => keys=checkout.*
        only checkout.* => keys=checkout.*
        everything under Checkout => keys=checkout.*
        only keys under menu => keys=menu_*
        only keys under payments => keys=payments
        skip the key checkout.title => exclude_keys=checkout.title
        don't translate errors => exclude_keys=errors.*
        ignore keys starting with debug => exclude_keys=debug*
        skip keys ending in _url => exclude_keys=*_url
        only keys under checkout, except checkout.legal => keys=checkout.* exclude_keys=checkout.legal
        ",
    );
    check(
        &deck(),
        "
        only slides 2-5 into German => de slides=2-5
        slides 1, 3 and 7 => slides=1,3,7
        skip the last slide => exclude_slides=12
        the first three slides => slides=1-3
        all slides except slide 4 => exclude_slides=4
        only pages 1 through 3 => pages=1-3
        only slides 5 to 2 => ?only slides 5 to 2
        ",
    );
    check(
        &archive(),
        "
        only the docs folder => files=docs
        only the json files into German => de files=*.json
        skip faq.md => exclude_files=faq.md
        Translate these files into German => de
        ",
    );
}

#[test]
fn terms_to_keep() {
    check(
        &workbook(),
        r#"
        keep Acme and Blue Kettle unchanged => keep=Acme keep=Blue Kettle
        Translate into German, keep Acme, Blue Kettle and iPhone 15 as they are => de keep=Acme keep=Blue Kettle keep=iPhone 15
        Translate into German keeping Acme in English => de keep=Acme
        Leave “Salt and Pepper” untranslated => keep=Salt and Pepper
        Don't translate Acme or Blue Kettle => keep=Acme keep=Blue Kettle
        do not translate the word kettle => keep=kettle
        keep the brand name Acme => keep=Acme
        keep kubectl as is => keep=kubectl
        Acme and Bank of America should not be translated => keep=Acme keep=Bank of America
        Acme Inc. stays unchanged => keep=Acme Inc.
        keep Acme unchanged and translate into French => fr keep=Acme
        keep Acme, formal tone => keep=Acme Formal ~formal tone
        keep the sku column unchanged => exclude_columns=sku
        keep Acme and the notes column as they are => exclude_columns=notes keep=Acme
        The notes column must not be translated => exclude_columns=notes
        into German and keep the formatting => de
        keep brand names unchanged => ?keep brand names unchanged
        keep the Archive sheet => ?keep the Archive sheet
        "#,
    );
}

#[test]
fn tone_and_other_guidance() {
    check(
        &workbook(),
        "
        formal tone => Formal ~formal tone
        Translate into German in a formal tone => de Formal ~in a formal tone
        into formal German => de Formal ~formal
        into German, keep it informal => de Informal ~keep it informal
        into German (use Sie) => de Formal ~use Sie
        into German, not too formal => de ~not too formal
        into German, don't use a formal tone => de ~don't use a formal tone
        avoid slang and formal tone => ~avoid slang and formal tone
        into German for teenagers => de ~for teenagers
        Use a friendly, playful tone and skip the Archive sheet => exclude_sheets=Archive ~Use a friendly, playful tone
        formal for German, informal for French => ~formal for German, informal for French
        ",
    );
}

#[test]
fn what_is_not_understood_is_quoted() {
    check(
        &workbook(),
        "
        Translate into German and make it rhyme => de ?make it rhyme
        Convert the prices to euros, and translate into French => fr ?Convert the prices to euros
        Translate the introduction into German => de ?the introduction
        into German. Email it to Bo, Ann and Kim. Skip the Archive sheet => de exclude_sheets=Archive ?Email it to Bo, Ann and Kim
        into German by Friday => de ?by Friday
        skip that sheet too => ?skip that sheet too
        ",
    );
}

#[test]
fn a_negation_is_never_its_opposite() {
    check(
        &workbook(),
        "
        into German but not French => de
        into German, not into French or Spanish => de
        not German but French => fr
        French instead of German => fr
        Don't translate into French =>
        do not translate\\ninto French =>
        Do not translate into:\\n- German\\n- French =>
        nicht ins Französische =>
        Oversæt ikke til dansk =>
        ne traduis pas en allemand =>
        no traduzcas al alemán =>
        Don't translate the description column => exclude_columns=description
        never touch the sku or price columns => exclude_columns=sku,price
        don't skip the Archive sheet =>
        don't translate anything except the title column => columns=title
        skip all sheets but Products => sheets=Products
        nothing but the title column => columns=title
        don't keep Acme unchanged =>
        ins Französische nicht => ?ins Französische nicht
        German is not needed => ?German is not needed
        French: no => ?French: no
        anything but German => ?but German
        slides 1-5 but slide 3 => slides=1-5 ?but slide 3
        translate everything into German but the notes column => de exclude_columns=notes
        everything except Acme into German => de keep=Acme
        Refrain from translating into French and into German => ?Refrain from translating into French and into German
        Do not, under any circumstances, translate into German => ?Do not, under any circumstances, translate into German
        Ditch German, French and Spanish => ?Ditch German, French and Spanish
        ditch Archive sheet => ?ditch Archive sheet
        not German, French => ?not German, French
        don't translate the notes column into French => ?don't translate the notes column into French
        skip the notes column in the Archive sheet => ?skip the notes column in the Archive sheet
        skip the Archive sheet, not the Products sheet => exclude_sheets=Archive ?not the Products sheet
        Skip the Archive sheet. The Products sheet too. => exclude_sheets=Archive ?The Products sheet too
        skip rows 2-9 except row 5 => exclude_rows=2-9 ?except row 5
        don't translate only the title column => ?don't translate only the title column
        ",
    );
}

#[test]
fn refinements() {
    check(
        &workbook(),
        "
        into German >> also French => de fr
        into German >> add Spanish and Italian => de es it
        into German >> French too => de fr
        into German and French >> not German => fr
        into German and French >> remove French => de
        into German and French >> not German, also Polish => fr pl
        into German and French >> only French => fr
        into German >> French instead => fr
        into German and Polish >> French instead of German => pl fr
        into German and Polish >> replace German with French => pl fr
        into German and Portuguese >> Brazilian Portuguese instead => de pt-BR
        into German and pt-BR >> no Portuguese => de
        skip the Archive sheet >> skip the Q1 Sales sheet too => exclude_sheets=Archive,Q1 Sales
        skip the Archive sheet >> include the Archive sheet =>
        skip the Archive sheet >> translate the Archive sheet after all =>
        only the title column >> also the notes column => columns=title,notes
        only the title column >> only the notes column => columns=notes
        only title and notes >> not the notes column => columns=title
        only the title column >> not the title column => columns=title exclude_columns=title
        only the title column into German >> translate everything => de
        into German >> also the Drafts sheet => de ?Drafts
        into new columns fr and de >> not French => de destination_columns=de:de in_place=false
        into new columns fr and de >> in place => fr de in_place=true
        keep Acme and Bo unchanged >> don't keep Acme unchanged => keep=Bo
        formal tone >> informal instead => Informal ~informal
        formal tone >> less formal => ~less formal
        ",
    );
}

#[test]
fn suggestions_name_the_file_s_own_parts_and_compile() {
    let awkward = Outline { sheets: names("and,Don't skip; into French"), ..workbook() };
    for (outline, mention) in [
        (workbook(), "description column"),
        (awkward, "\"Don't skip; into French\" sheet"),
        (resources(), "keys under checkout"),
        (bilingual_table(), "into German"),
        (deck(), "slides 1 to 11"),
        (archive(), "docs/guide.md"),
        (Outline::default(), "into German"),
    ] {
        let suggestions = suggest(&outline, "pptx");
        assert!(suggestions.iter().any(|text| text.contains(mention)), "{suggestions:#?}");
        for plan in suggestions.iter().map(|text| compile(text, &outline)) {
            assert!(plan.not_included.is_empty() && !plan.targets.is_empty(), "{plan:?}");
        }
    }
}

#[test]
fn no_run_of_words_panics_or_vanishes() {
    let words = "not only skip keep the into German de it no column sheet Archive title rows 2-5 0 99999999999999999999 \
                 first last and or but except , . ( ) \" ' « - \n unchanged formal Acme ¿ l' / + é 日本 under keys";
    let words: Vec<_> = words.split(' ').collect();
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text: String = (0..rng.usize(1..9)).flat_map(|_| [*rng.choice(&words).unwrap(), " "]).collect();
        text.push_str("zorblat");
        assert!(spelled(&compile(&text, &workbook())).contains("zorblat") || text.contains('"'), "{text:?}");
    }
}

#[test]
fn no_splice_of_sound_instructions_panics() {
    let outlines = [workbook(), resources(), bilingual_table(), deck(), archive()];
    let mut pieces: Vec<String> = outlines.iter().flat_map(|outline| suggest(outline, "pptx")).collect();
    pieces.extend(
        ["İẞ “ ” ‘ ’ 「」 ((( ))) -> → 0-0 9-1 ZZZZZZZZZZZZZZ:A 18446744073709551615th \u{301}\r\t\0"]
            .map(String::from),
    );
    let pieces: Vec<Vec<char>> = pieces.iter().map(|piece| piece.chars().collect()).collect();
    for seed in 0..400 {
        let (mut rng, mut text) = (fastrand::Rng::with_seed(seed), String::new());
        for _ in 0..rng.u8(1..7) {
            let piece = if rng.u8(..4) == 0 { pieces.last() } else { rng.choice(&pieces) }.unwrap();
            text.extend(piece.iter().skip(rng.usize(..piece.len())).take(rng.usize(1..40)));
        }
        let outline = rng.choice(&outlines).unwrap();
        let outcome = std::panic::catch_unwind(|| refine(compile(&text, outline), &text, outline));
        assert!(outcome.is_ok(), "{text:?}");
    }
}

#[test]
fn an_overlong_instruction_is_refused_as_a_whole() {
    let plan = compile(&"German, ".repeat(1000), &workbook());
    assert!(plan.targets.is_empty() && plan.not_included[0].contains("longer than 4000"), "{plan:?}");
}
