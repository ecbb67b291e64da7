//! Plural messages whose forms are entries of one map: `one` and `other`, or i18next's `cup_one` and `cup_other`.

use foldhash::{HashMap, HashSet};
use tolka_text::message::Rules;
use tolka_text::{PluralCategory, PluralForm};

use super::convention::has_only_forms;
use super::{Collection, Entry, Place, Quote, Scalar};
use crate::pass::{Form, replace_forms};
use crate::resources::forms::has_placeholder;
use crate::splice::Splice;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Naming {
    /// By category: `cup_one`, or `one` alone.
    Category,
    /// `cup` and `cup_plural`, which is `cup_0`, `cup_1` and so on in a language without exactly two forms.
    Legacy,
}

pub(super) struct Plural<'t, 'a> {
    /// The key without the form's suffix. Empty if the forms have a map to themselves.
    pub(super) name: &'t str,
    naming: Naming,
    pub(super) members: Vec<Member<'t, 'a>>,
}

pub(super) struct Member<'t, 'a> {
    pub(super) category: PluralCategory,
    pub(super) index: usize,
    pub(super) entry: &'t Entry<'a>,
    pub(super) scalar: &'t Scalar<'a>,
    /// The length of the part of the key that names the form.
    suffix: usize,
}

/// The plural messages among the entries of a map.
pub(super) fn find<'t, 'a>(map: &'t Collection<'a>, rules: &Rules) -> Vec<Plural<'t, 'a>> {
    let mut groups: HashMap<(&str, Naming), Vec<Member>> = HashMap::default();
    let texts = || map.entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry, entry.scalar()?)));
    for (index, entry, scalar) in texts() {
        let split = memchr::memrchr(b'_', entry.key.as_bytes()).map(|at| (&entry.key[..at], &entry.key[at + 1..]));
        let (name, last) = split.unwrap_or(("", &entry.key));
        let form = match PluralCategory::from_name(last) {
            Some(category) if !name.is_empty() || last == entry.key => Some((Naming::Category, category)),
            _ if name.is_empty() => None,
            _ if last == "plural" => Some((Naming::Legacy, PluralCategory::Other)),
            _ => {
                let form = last.parse().ok().and_then(|number| rules.cardinal.integer_forms().nth(number));
                form.map(|form| (Naming::Legacy, form.category))
            }
        };
        if let Some((naming, category)) = form {
            let suffix = entry.key.len() - name.len();
            groups.entry((name, naming)).or_default().push(Member { category, index, entry, scalar, suffix });
        }
    }
    if groups.keys().any(|&(_, naming)| naming == Naming::Legacy) {
        let taken: HashSet<_> = groups.values().flatten().map(|member| member.index).collect();
        for (index, entry, scalar) in texts().filter(|(index, ..)| !taken.contains(index)) {
            let members = groups.get_mut(&(&*entry.key, Naming::Legacy));
            if let Some(members) =
                members.filter(|members| members.len() == 1 && members[0].entry.key.ends_with("_plural"))
            {
                members.push(Member { category: PluralCategory::One, index, entry, scalar, suffix: 0 });
                members.sort_by_key(|member| member.index);
            }
        }
    }
    let plurals = groups.into_iter().map(|((name, naming), members)| Plural { name, naming, members });
    plurals.filter(|plural| plural.is_meant(map, rules)).collect()
}

impl Plural<'_, '_> {
    fn text(&self, category: PluralCategory) -> Option<&str> {
        self.members.iter().find(|member| member.category == category).map(|member| &*member.scalar.text)
    }

    /// Tells a plural from keys that only look like one, such as `step_one` and `step_two`, or `gender_other`.
    fn is_meant(&self, map: &Collection, rules: &Rules) -> bool {
        let categories = PluralCategory::ALL.into_iter().filter(|&category| self.text(category).is_some()).count();
        let names_count = || self.members.iter().any(|member| names_count(&member.scalar.text));
        if categories < self.members.len() {
            return false;
        }
        if self.naming == Naming::Legacy {
            let is_pair = categories == 2 && self.members.iter().any(|member| member.suffix == 0);
            let is_numbered = self.members.iter().all(|member| member.suffix == 2);
            let forms = rules.cardinal.integer_forms().count();
            // `label_user_plural` in a Rails app is a label of its own, which the app asks for by that key.
            return (is_pair || (is_numbered && categories == forms && forms != 2)) && names_count();
        }
        let Some(other) = self.text(PluralCategory::Other) else { return false };
        if categories == 1 {
            return names_count();
        }
        let is_enumeration = self.text(PluralCategory::Two).is_some()
            && self.text(PluralCategory::Few).is_none()
            && !self.members.iter().any(|member| has_placeholder(&member.scalar.text));
        let has_company = self.name.is_empty() && !has_only_forms(&map.entries);
        !is_enumeration && (!has_company || has_placeholder(other))
    }

    /// An anchor can be neither copied nor dropped, and new lines need an indent to follow.
    pub(super) fn can_be_rewritten(&self, map: &Collection, splice: &Splice) -> bool {
        let is_plain = |member: &Member| {
            let key = splice.text()[member.entry.key_span.clone()].trim_matches(['"', '\'']);
            let between = &splice.text()[member.entry.key_span.end..member.scalar.span.start];
            key == member.entry.key && !between.contains('&') && between.trim_start_matches(' ').starts_with([':', '='])
        };
        let last = &self.members[self.members.len() - 1];
        self.members.iter().all(is_plain)
            && (!map.separator.is_empty() || splice.indent_before(last.entry.span.start).is_some())
    }

    /// The target's forms. `is_cited` says whether another message includes the form with a given key.
    pub(super) fn forms(&self, parent: &str, rules: &Rules, is_cited: impl Fn(&str) -> bool) -> Vec<PluralForm> {
        if self.naming == Naming::Legacy {
            return rules.cardinal.integer_forms().cloned().collect();
        }
        let is_ordinal = self.name.ends_with("_ordinal") || (self.name.is_empty() && parent.contains("ordinal"));
        let available: Vec<_> = self.members.iter().map(|member| member.category).collect();
        let mut forms = if is_ordinal { &rules.ordinal } else { &rules.cardinal }.forms_for(&available);
        for member in self.members.iter().filter(|member| is_cited(&member.entry.key)) {
            if let Err(at) = forms.binary_search_by_key(&member.category, |form| form.category) {
                forms.insert(at, PluralForm::covering(member.category, &[member.category as u64]));
            }
        }
        forms
    }

    /// What follows the name in the key of the form at `position` among `count`.
    pub(super) fn suffix(&self, category: PluralCategory, position: usize, count: usize) -> String {
        match (self.naming, count, position) {
            (Naming::Category, ..) if self.name.is_empty() => category.name().to_owned(),
            (Naming::Category, ..) => format!("_{category}"),
            (Naming::Legacy, 2, 0) => String::new(),
            (Naming::Legacy, 2, _) => "_plural".to_owned(),
            (Naming::Legacy, ..) => format!("_{position}"),
        }
    }

    /// Writes the translated forms in place of the source's.
    pub(super) fn replace(&self, splice: &mut Splice, forms: &[Form<String>], separator: &str, quote: Quote) {
        let file = splice.text();
        let write = |(position, form): (usize, &Form<String>)| {
            let Member { entry, scalar, suffix, .. } = &self.members[form.source];
            let new_suffix = self.suffix(form.category, position, forms.len());
            let key_end = entry.key_span.end - usize::from(file[..entry.key_span.end].ends_with(['"', '\'']));
            let own = self.members.iter().find(|member| member.category == form.category);
            let own = own.filter(|_| !matches!(scalar.place, Place::Block { .. }));
            let comment = own.map_or("", |own| &file[own.entry.span.end..own.entry.outer.end]);
            let (before, between) = (&file[entry.span.start..key_end - suffix], &file[key_end..scalar.span.start]);
            [before, &new_suffix, between, &quote(splice, scalar, &form.value), comment].concat()
        };
        let entries = forms.iter().enumerate().map(write).collect();
        let spans: Vec<_> = self.members.iter().map(|member| member.entry.span.start..member.entry.outer.end).collect();
        replace_forms(splice, &spans, entries, separator);
    }
}

/// Whether a text has a variable such as `{{count}}`, `%{count}` or `{{ .PluralCount }}`.
fn names_count(text: &str) -> bool {
    let variables = text.split('{').skip(1).filter_map(|rest| rest.split(['}', ',']).next());
    variables.map(str::trim).any(|name| matches!(name, "count" | ".Count" | ".PluralCount"))
}
