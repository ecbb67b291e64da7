//! The plural forms that a language needs, from the Unicode CLDR rules.

use std::fmt;
use std::sync::OnceLock;

use icu_plurals::{PluralRuleType, PluralRules, PluralRulesPreferences};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PluralCategory {
    Zero,
    One,
    Two,
    Few,
    Many,
    Other,
}

impl PluralCategory {
    pub const ALL: [Self; 6] = [Self::Zero, Self::One, Self::Two, Self::Few, Self::Many, Self::Other];

    #[inline]
    pub fn name(self) -> &'static str {
        ["zero", "one", "two", "few", "many", "other"][self as usize]
    }

    #[inline]
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|category| category.name() == name)
    }
}

impl fmt::Display for PluralCategory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl From<icu_plurals::PluralCategory> for PluralCategory {
    fn from(category: icu_plurals::PluralCategory) -> Self {
        use icu_plurals::PluralCategory as Icu;
        match category {
            Icu::Zero => Self::Zero,
            Icu::One => Self::One,
            Icu::Two => Self::Two,
            Icu::Few => Self::Few,
            Icu::Many => Self::Many,
            Icu::Other => Self::Other,
        }
    }
}

/// One form of a plural message in the target language.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PluralForm {
    pub category: PluralCategory,
    /// A number that takes this form, such as `21` or `1.5`.
    pub example: String,
    /// The form covers one number only, so its translation may leave the count out.
    pub single: bool,
}

impl PluralForm {
    /// The form that covers these whole numbers, given in rising order. With none, it is the form for fractions.
    pub fn covering(category: PluralCategory, numbers: &[u64]) -> Self {
        // Above one, the example also reads well in a sentence that was written for `other`.
        let example = numbers.iter().find(|&&number| number > 1).or(numbers.last());
        let example = example.map_or_else(|| "1.5".to_owned(), u64::to_string);
        Self { category, example, single: numbers.len() == 1 }
    }

    /// Which of the source's forms this one is translated from, as an index into `available`.
    ///
    /// Russian `one` also covers 21, so "One file" would be wrong for it: it comes from `other`.
    pub fn source_among(&self, available: &[PluralCategory]) -> usize {
        let position = |category| available.iter().position(|&candidate| candidate == category);
        let fits = self.single || self.category > PluralCategory::One;
        let same = position(self.category).filter(|_| fits);
        same.or_else(|| position(PluralCategory::Other)).unwrap_or(available.len().saturating_sub(1))
    }
}

/// A language's plural rules. Most files have no plurals, so the rules are loaded when first needed.
pub struct Plurals {
    language: PluralRulesPreferences,
    kind: PluralRuleType,
    rules: OnceLock<Option<PluralRules>>,
    forms: OnceLock<Vec<PluralForm>>,
}

/// Every rule repeats within these numbers, except those for millions.
const SMALL_NUMBERS: std::ops::RangeInclusive<u64> = 0..=202;
const MILLIONS: [u64; 2] = [1_000_000, 2_000_000];

impl Plurals {
    /// The rules for counting: 1 file, 2 files.
    pub fn cardinal(language: &Language) -> Self {
        Self::new(language, PluralRuleType::Cardinal)
    }

    /// The rules for ranking: 1st, 2nd.
    pub fn ordinal(language: &Language) -> Self {
        Self::new(language, PluralRuleType::Ordinal)
    }

    fn new(language: &Language, kind: PluralRuleType) -> Self {
        Self { language: language.id().into(), kind, rules: OnceLock::new(), forms: OnceLock::new() }
    }

    fn rules(&self) -> Option<&PluralRules> {
        self.rules.get_or_init(|| PluralRules::try_new(self.language, self.kind.into()).ok()).as_ref()
    }

    pub fn category(&self, number: u64) -> PluralCategory {
        self.rules().map_or(PluralCategory::Other, |rules| rules.category_for(number).into())
    }

    /// All forms, in the CLDR's order.
    pub fn forms(&self) -> &[PluralForm] {
        self.forms.get_or_init(|| {
            let mut covered: [Vec<u64>; 6] = Default::default();
            for number in SMALL_NUMBERS.chain(MILLIONS) {
                covered[self.category(number) as usize].push(number);
            }
            let mut categories: Vec<PluralCategory> = match self.rules() {
                Some(rules) => rules.categories().map(Into::into).collect(),
                None => vec![PluralCategory::Other],
            };
            categories.sort();
            categories.into_iter().map(|category| PluralForm::covering(category, &covered[category as usize])).collect()
        })
    }

    /// The forms without those for fractions and millions, which gettext and Qt do not have.
    pub fn integer_forms(&self) -> impl Iterator<Item = &PluralForm> {
        self.forms().iter().filter(|form| form.example.parse().is_ok_and(|number| SMALL_NUMBERS.contains(&number)))
    }

    /// The forms to write for a message whose source has the `available` ones.
    ///
    /// Many frameworks use `zero` for 0 in every language, so a source's `zero` is always carried over.
    pub fn forms_for(&self, available: &[PluralCategory]) -> Vec<PluralForm> {
        let mut forms = self.forms().to_vec();
        if available.contains(&PluralCategory::Zero) && forms[0].category != PluralCategory::Zero {
            forms.insert(0, PluralForm::covering(PluralCategory::Zero, &[0]));
        }
        forms
    }
}
