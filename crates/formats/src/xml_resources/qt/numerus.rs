//! Qt's plural forms. A message lists them by position, and Qt's rules for that are not the CLDR's:
//! Turkish has one form, Hebrew two, and Latvian puts the one for zero last.

use tolka_text::PluralCategory::{self, Few, Many, One, Other, Two, Zero};
use tolka_text::{Language, PluralForm};

type Rule = fn(u64) -> PluralCategory;

/// The forms in Qt's order, and the rule that picks one.
fn rules(language: &Language) -> (&'static [PluralCategory], Rule) {
    match language.base() {
        "bi" | "bo" | "dz" | "fa" | "fj" | "gn" | "hu" | "id" | "ja" | "jv" | "ko" | "ms" | "my" | "na" | "om"
        | "su" | "th" | "tr" | "tt" | "vi" | "yo" | "za" | "zh" => (&[Other], |_| Other),
        // Qt reads a bare `pt` as the Portuguese of Brazil.
        "pt" if language.region().is_some_and(|region| region != "BR") => (&[One, Other], one_alone),
        "br" | "fil" | "fr" | "hy" | "pt" | "ti" | "wa" => (&[One, Other], |n| if n <= 1 { One } else { Other }),
        "is" => (&[One, Other], |n| if ends_in_one(n) { One } else { Other }),
        "lv" => (&[One, Other, Zero], |n| first(&[(ends_in_one(n), One), (n == 0, Zero)])),
        "dv" | "ga" | "gv" | "ik" | "iu" | "mi" | "sa" | "se" | "sm" => {
            (&[One, Two, Other], |n| first(&[(n == 1, One), (n == 2, Two)]))
        }
        "gd" => (&[One, Two, Few, Other], |n| {
            first(&[(n == 1 || n == 11, One), (n == 2 || n == 12, Two), ((3..=19).contains(&n), Few)])
        }),
        "cs" | "sk" => (&[One, Few, Other], |n| first(&[(n == 1, One), ((2..=4).contains(&n), Few)])),
        "mk" => (&[One, Two, Other], |n| first(&[(n % 10 == 1, One), (n % 10 == 2, Two)])),
        "lt" => (&[One, Few, Other], |n| first(&[(ends_in_one(n), One), (n % 10 != 0 && !is_teen(n), Few)])),
        "bs" | "hr" | "sr" => (&[One, Few, Other], |n| first(&[(ends_in_one(n), One), (ends_in_few(n), Few)])),
        "be" | "ru" | "uk" => {
            (&[One, Few, Many], |n| first(&[(ends_in_one(n), One), (ends_in_few(n), Few), (true, Many)]))
        }
        "pl" => (&[One, Few, Many], |n| first(&[(n == 1, One), (ends_in_few(n), Few), (true, Many)])),
        "ro" => (&[One, Few, Other], |n| first(&[(n == 1, One), (n == 0 || (1..=19).contains(&(n % 100)), Few)])),
        "sl" => (&[One, Two, Few, Other], |n| {
            first(&[(n % 100 == 1, One), (n % 100 == 2, Two), ((3..=4).contains(&(n % 100)), Few)])
        }),
        "mt" => (&[One, Few, Many, Other], |n| {
            first(&[(n == 1, One), (n == 0 || (1..=10).contains(&(n % 100)), Few), (is_teen(n), Many)])
        }),
        "cy" => (&[Zero, One, Few, Many, Other], |n| {
            first(&[(n == 0, Zero), (n == 1, One), ((2..=5).contains(&n), Few), (n == 6, Many)])
        }),
        "ar" => (&PluralCategory::ALL, |n| {
            let is_few = (3..=10).contains(&(n % 100));
            first(&[(n == 0, Zero), (n == 1, One), (n == 2, Two), (is_few, Few), (n % 100 >= 11, Many)])
        }),
        _ => (&[One, Other], one_alone),
    }
}

fn one_alone(number: u64) -> PluralCategory {
    if number == 1 { One } else { Other }
}

fn first(cases: &[(bool, PluralCategory)]) -> PluralCategory {
    cases.iter().find(|(applies, _)| *applies).map_or(Other, |(_, category)| *category)
}

fn is_teen(number: u64) -> bool {
    (10..=19).contains(&(number % 100))
}

fn ends_in_one(number: u64) -> bool {
    number % 10 == 1 && !is_teen(number)
}

fn ends_in_few(number: u64) -> bool {
    (2..=4).contains(&(number % 10)) && !is_teen(number)
}

pub(super) fn forms(language: &Language) -> Vec<PluralForm> {
    let (categories, rule) = rules(language);
    // Every rule repeats within two hundred.
    let numbers = |category| (0..200).filter(|&number| rule(number) == category).collect::<Vec<_>>();
    categories.iter().map(|&category| PluralForm::covering(category, &numbers(category))).collect()
}
