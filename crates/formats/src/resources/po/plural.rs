//! Chooses a catalogue's `Plural-Forms`, and finds the plural category of each `msgstr[n]`.

use tolka_text::{PluralCategory, PluralForm, Plurals};

use super::formula::Formula;

/// A language gets the one that divides the numbers as its CLDR rules do. As is usual with gettext, none has a form
/// for fractions or for millions.
const HEADERS: [&str; 25] = [
    "nplurals=2; plural=(n != 1);",
    "nplurals=1; plural=0;",
    "nplurals=2; plural=(n > 1);",
    "nplurals=2; plural=(n%10!=1 || n%100==11);",
    "nplurals=2; plural=(n%10==4 || n%10==6 || n%10==9);",
    "nplurals=2; plural=(n>=2 && (n<11 || n>99));",
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);",
    "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);",
    "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);",
    "nplurals=3; plural=(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2);",
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2);",
    "nplurals=3; plural=(n%10==0 || (n%100>=11 && n%100<=19) ? 0 : n%10==1 ? 1 : 2);",
    "nplurals=3; plural=(n==1 ? 0 : n==2 ? 1 : 2);",
    "nplurals=3; plural=(n==0 ? 0 : n==1 ? 1 : 2);",
    "nplurals=3; plural=(n<=1 ? 0 : n<=10 ? 1 : 2);",
    "nplurals=4; plural=(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3);",
    "nplurals=4; plural=(n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3);",
    "nplurals=4; plural=(n%10==1 ? 0 : n%10==2 ? 1 : n%20==0 ? 2 : 3);",
    "nplurals=4; plural=(n%10==1 && n%100!=11 ? 0 : n==2 ? 1 : n%10>=2 && (n%100<10 || n%100>=20) ? 2 : 3);",
    "nplurals=4; plural=(n%100/10==1 || n%100/10==7 || n%100/10==9 ? 3 : n%10==1 ? 0 : n%10==2 ? 1 : \
     n%10==3 || n%10==4 || n%10==9 ? 2 : 3);",
    "nplurals=5; plural=(n==1 ? 0 : n==2 ? 1 : n>=3 && n<=6 ? 2 : n>=7 && n<=10 ? 3 : 4);",
    "nplurals=5; plural=(n==1 ? 0 : n==2 ? 1 : n==0 || (n%100>=3 && n%100<=10) ? 2 : n%100>=11 && n%100<=19 ? 3 : 4);",
    "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5);",
    "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5);",
    "nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n%20==2 || (n%1000==0 && (n%100000<=20000 || n%20000==0) && n%100000!=0) \
     || n%1000000==100000 ? 2 : n%20==3 ? 3 : n%20==1 ? 4 : 5);",
];

/// Every rule repeats within these.
const NUMBERS: std::ops::RangeInclusive<u64> = 0..=202;

pub(super) struct PluralForms {
    /// The header to write, if the file's own does not serve.
    pub(super) new_header: Option<&'static str>,
    /// By index.
    pub(super) forms: Vec<PluralForm>,
}

impl PluralForms {
    /// `is_in_use` keeps any valid header, because people have written the target's plurals against it.
    pub(super) fn choose(header: Option<&str>, is_in_use: bool, plurals: &Plurals) -> Self {
        let categories: Vec<_> = NUMBERS.map(|number| plurals.category(number)).collect();
        let own = header.and_then(Formula::parse).filter(|formula| is_in_use || fits(formula, &categories));
        if let Some(forms) = own.and_then(|formula| forms(&formula, plurals)) {
            return Self { new_header: None, forms };
        }
        let fitting = HEADERS.iter().find(|header| Formula::parse(header).is_some_and(|ours| fits(&ours, &categories)));
        let header = *fitting.unwrap_or(&HEADERS[0]);
        let forms = Formula::parse(header).and_then(|formula| forms(&formula, plurals)).unwrap_or_default();
        Self { new_header: Some(header), forms }
    }
}

/// Whether two numbers share a form exactly when they share a category.
fn fits(formula: &Formula, categories: &[PluralCategory]) -> bool {
    let mut pairs = Vec::new();
    NUMBERS.zip(categories).all(|(number, &category)| {
        let Some(index) = formula.index(number) else { return false };
        if !pairs.contains(&(index, category)) {
            pairs.push((index, category));
        }
        pairs.iter().all(|&(known_index, known)| (known_index == index) == (known == category))
    })
}

fn forms(formula: &Formula, plurals: &Plurals) -> Option<Vec<PluralForm>> {
    let mut covered = vec![Vec::new(); formula.forms];
    for number in NUMBERS.chain([1_000_000, 2_000_000]) {
        covered[formula.index(number)?].push(number);
    }
    let form = |numbers: &Vec<u64>| {
        let mut shares = [0; PluralCategory::ALL.len()];
        numbers.iter().for_each(|&number| shares[plurals.category(number) as usize] += 1);
        let category =
            PluralCategory::ALL.into_iter().max_by_key(|&it| shares[it as usize]).unwrap_or(PluralCategory::Other);
        PluralForm::covering(category, numbers)
    };
    Some(covered.iter().map(form).collect())
}

#[cfg(test)]
mod tests {
    use tolka_text::Language;

    use super::*;

    #[test]
    fn every_language_has_a_formula_that_agrees_with_the_cldr() {
        let rare = ["br", "gv", "kw", "shi", "tzm", "ksh", "lag", "sgs", "dsb", "iu"].map(Language::from_tag);
        for language in Language::all().iter().chain(rare.iter().flatten()) {
            let plurals = Plurals::cardinal(language);
            let chosen = PluralForms::choose(None, false, &plurals);
            let formula = Formula::parse(chosen.new_header.unwrap()).unwrap();
            assert_eq!(formula.forms, plurals.integer_forms().count(), "{language}");
            for number in (0..1200).chain((2..200).map(|thousands| thousands * 1000)) {
                let form = &chosen.forms[formula.index(number).unwrap()];
                assert_eq!(form.category, plurals.category(number), "{language}, {number}");
            }
        }
    }
}
