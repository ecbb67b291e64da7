//! Offers the texts of a tree under their key paths, and reports where its entries are.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use tolka_text::PluralCategory;
use tolka_text::message::{Marked, Syntax};

use super::convention::{self, Message};
use super::plural::{self, Plural};
use super::{Collection, Entry, Quote, Scalar, Value, setting};
use crate::pass::Pass;
use crate::resources::access_key::AccessKeys;
use crate::resources::{comment, forms};
use crate::splice::Splice;
use crate::unit::Unit;
use crate::{Error, Result};

const METADATA: &str = "descriptions and other metadata";

/// Every segment carries its whole key, so a long name over many entries would multiply the file's size.
const LONGEST_PREFIX: usize = 2048;

pub(in crate::resources) fn walk(splice: &mut Splice, pass: &mut Pass, roots: &[&Entry], quote: Quote) -> Result<()> {
    let (cited, access_keys) = (cited_keys(splice.text()), AccessKeys::of(splice.text()));
    let mut walker = Walker {
        splice,
        pass,
        quote,
        cited,
        access_keys,
        is_chrome: false,
        is_prose: false,
        path: Vec::new(),
        key: String::new(),
    };
    roots.iter().try_for_each(|root| walker.root(root))
}

/// The last names of the keys that i18next messages include with `$t(key)`.
fn cited_keys(file: &str) -> HashSet<&str> {
    let keys = memchr::memmem::find_iter(file.as_bytes(), "$t(").map(|at| &file[at + "$t(".len()..]);
    let keys = keys.filter_map(|rest| rest.split([')', ',', '$']).next());
    keys.filter_map(|key| key.rsplit(['.', ':']).next()).collect()
}

struct Walker<'w, 's, 'p, 't> {
    splice: &'w mut Splice<'s>,
    pass: &'w mut Pass<'p>,
    quote: Quote,
    cited: HashSet<&'s str>,
    access_keys: AccessKeys,
    is_chrome: bool,
    /// A list of nothing but strings has no keys that an app could ask for.
    is_prose: bool,
    path: Vec<Cow<'t, str>>,
    /// The path, joined with dots.
    key: String,
}

impl<'t> Walker<'_, '_, '_, 't> {
    fn root(&mut self, root: &'t Entry) -> Result<()> {
        self.is_chrome = convention::is_chrome(root);
        self.is_prose =
            matches!(&root.value, Value::List(list) if list.entries.iter().all(|item| item.text().is_some()));
        match &root.value {
            Value::Map(map) => self.map(root, map, true),
            Value::List(list) => {
                self.list_group(root, list);
                self.list(list, true)
            }
            _ => self.value(root, "", false),
        }
    }

    fn list_group(&mut self, owner: &Entry, collection: &Collection) {
        if let Some(body) = collection.body {
            self.pass.layout.group(&self.path, owner.outer.clone(), body, collection.separator);
        }
    }

    fn list_entry(&mut self, entry: &Entry) {
        match &entry.value {
            Value::Map(parts) | Value::List(parts) if parts.body.is_none() => {
                parts.entries.iter().for_each(|part| self.list_entry(part));
            }
            _ => self.pass.layout.entry(&self.path, entry.outer.clone()),
        }
    }

    /// `is_listed` says whether the layout is to hold it: the insides of a list or a message are not entries.
    fn value(&mut self, entry: &'t Entry, note: &str, is_listed: bool) -> Result<()> {
        let message = convention::message(entry, self.is_chrome && self.path.len() == 1);
        let message =
            message.filter(|message| !matches!(message, Message::Forms) || !self.takes_forms_singly(is_listed));
        let description = message.as_ref().and_then(|_| entry.text_of("description"));
        if description.is_some() {
            self.pass.report.skip(METADATA);
        }
        let note = description.unwrap_or(note);
        let is_forbidden = comment::forbids_translation(note);
        if is_listed
            && (is_forbidden || matches!(message, Some(Message::Member(_))) || !matches!(entry.value, Value::Map(_)))
        {
            self.list_entry(entry);
        }
        match (&entry.value, message) {
            (Value::Other, _) => {
                let raw = &self.splice.text()[entry.key_span.end..entry.span.end];
                let raw = raw.trim_start_matches([':', '=', ' ']).trim();
                self.pass.layout.hold(Marked { text: if matches!(raw, "null" | "~") { "" } else { raw }, marks: &[] });
            }
            _ if is_forbidden => self.pass.report.skip(comment::MARKED),
            (_, Some(Message::Member(member))) => self.value(member, note, false)?,
            (Value::Map(map), Some(Message::Forms)) => self.message(entry, map, note, is_listed)?,
            (Value::Map(map), None) => self.map(entry, map, is_listed)?,
            (Value::List(list), _) => self.list(list, false)?,
            (Value::Text(scalar), _) => self.text(scalar, note)?,
        }
        Ok(())
    }

    fn within(&mut self, name: impl Into<Cow<'t, str>>, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.key.len() > LONGEST_PREFIX {
            return Err(Error::TooLarge(format!(
                "The keys above an entry exceed {LONGEST_PREFIX} bytes. Shorten them."
            )));
        }
        let (name, length) = (name.into(), self.key.len());
        if !self.path.is_empty() {
            self.key.push('.');
        }
        self.key.push_str(&name);
        self.path.push(name);
        walk(self)?;
        self.path.pop();
        self.key.truncate(length);
        Ok(())
    }

    fn list(&mut self, list: &'t Collection, is_listed: bool) -> Result<()> {
        for (index, item) in list.entries.iter().enumerate() {
            let name = convention::listed_id(item).map_or_else(|| Cow::Owned(index.to_string()), Cow::Borrowed);
            self.within(name, |walker| {
                if is_listed {
                    walker.list_entry(item);
                }
                walker.value(item, &item.note(walker.splice.text()), false)
            })?;
        }
        Ok(())
    }

    fn map(&mut self, owner: &Entry, map: &'t Collection, is_listed: bool) -> Result<()> {
        if is_listed {
            self.list_group(owner, map);
        }
        let plurals = self.plurals(map, is_listed);
        let plural_at: HashMap<_, _> =
            plurals.iter().flat_map(|plural| plural.members.iter().map(move |member| (member.index, plural))).collect();
        // ARB describes `key` in `@key`.
        let described = |entry: &'t Entry| Some((entry.key.strip_prefix('@')?, entry.text_of("description")?));
        let descriptions: HashMap<_, _> = map.entries.iter().filter_map(described).collect();
        let depth = self.path.len();
        for (index, entry) in map.entries.iter().enumerate() {
            let plural = plural_at.get(&index);
            let name = plural.map_or(&*entry.key, |plural| if plural.name.is_empty() { "other" } else { plural.name });
            let note = descriptions
                .get(name)
                .map_or_else(|| entry.note(self.splice.text()).into(), |&note| Cow::Borrowed(note));
            let is_marker = self.path.is_empty() && setting::follow_target(entry, self.splice, self.pass, self.quote);
            self.within(name, |walker| {
                if plural.is_none() && !is_marker && !convention::is_metadata(name) {
                    return walker.value(entry, &note, is_listed);
                }
                match plural {
                    Some(plural) if plural.members[0].index == index => {
                        walker.plural(plural, map, &note, is_listed.then_some(depth))?
                    }
                    Some(_) => {}
                    None => walker.metadata(entry, is_marker, is_listed),
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn metadata(&mut self, entry: &Entry, is_marker: bool, is_listed: bool) {
        if is_listed {
            self.list_entry(entry);
            self.pass.layout.describe(|listed| listed.is_source_only = !is_marker && entry.key != "$schema");
        }
        if !is_marker {
            self.pass.report.skip(METADATA);
        }
    }

    /// In the entries of a translation, each form stands for itself, since people leave out those that look unneeded.
    fn takes_forms_singly(&self, is_listed: bool) -> bool {
        is_listed && self.pass.reads_entries()
    }

    fn plurals<'a>(&mut self, map: &'t Collection<'a>, is_listed: bool) -> Vec<Plural<'t, 'a>> {
        if self.takes_forms_singly(is_listed) {
            return Vec::new();
        }
        let mut plurals = plural::find(map, self.pass.rules());
        plurals.sort_by_key(|plural| plural.members[0].index);
        for fixed in plurals.extract_if(.., |plural| !plural.can_be_rewritten(map, self.splice)) {
            self.pass.report.warn(format!(
                "The plural in line {} has an anchor or an unusual layout, so it keeps the source's forms. \
                 Write its forms as plain lines to get those of each language.",
                self.splice.line(fixed.members[0].entry.span.start)
            ));
        }
        plurals
    }

    /// A map of plural forms and what describes them. Hugo keeps any text under `other`, with or without a number.
    fn message(&mut self, owner: &Entry, map: &'t Collection, note: &str, is_listed: bool) -> Result<()> {
        let is_form = |entry: &&Entry| PluralCategory::from_name(&entry.key).is_some();
        if is_listed {
            self.list_group(owner, map);
            for field in map.entries.iter().filter(|entry| !is_form(entry)) {
                self.list_member(field);
                self.pass.layout.describe(|listed| listed.is_source_only = !field.key.ends_with("elim"));
            }
        }
        if let Some(plural) = self.plurals(map, is_listed).first() {
            return self.plural(plural, map, note, is_listed.then_some(self.path.len()));
        }
        let is_alone = map.entries.iter().filter(is_form).count() == 1;
        for form in map.entries.iter().filter(is_form) {
            if is_listed {
                self.list_member(form);
            }
            match is_alone {
                true => self.value(form, note, false)?,
                false => self.within(&*form.key, |walker| walker.value(form, note, false))?,
            }
        }
        Ok(())
    }

    fn list_member(&mut self, member: &'t Entry) {
        self.path.push(Cow::Borrowed(&member.key));
        self.list_entry(member);
        self.path.pop();
    }

    /// If its forms are to be listed, `depth` is that of the map that holds them.
    fn plural(&mut self, plural: &Plural, map: &Collection, note: &str, depth: Option<usize>) -> Result<()> {
        if comment::forbids_translation(note) {
            self.pass.report.skip(comment::MARKED);
            return Ok(());
        }
        let parent = self.path.last().map_or("", |name| name);
        let forms = plural.forms(parent, self.pass.rules(), |key| self.cited.contains(key));
        let sources: Vec<_> = plural.members.iter().map(|member| (member.category, &*member.scalar.text)).collect();
        let unit = Unit { note: Some(note), ..Unit::keyed(&self.key) };
        if let Some(depth) = depth.filter(|_| self.pass.is_template() && !self.pass.is_merging()) {
            let under =
                |name: &str| self.path[..depth].iter().map(|name| name.to_string()).chain([name.into()]).collect();
            for (position, form) in forms.iter().enumerate() {
                let path: Vec<_> = under(&[plural.name, &plural.suffix(form.category, position, forms.len())].concat());
                self.pass.layout.begin(&path, plural.members[0].entry.span.start);
                self.pass.layout.describe(|listed| listed.family = Some(under(plural.name)));
                forms::offer(self.pass, &unit, std::slice::from_ref(form), &sources)?;
            }
        } else if let Some(translated) = forms::offer(self.pass, &unit, &forms, &sources)? {
            plural.replace(self.splice, &translated.value, map.separator, self.quote);
        }
        Ok(())
    }

    fn text(&mut self, scalar: &Scalar, note: &str) -> Result<()> {
        if let Some(kind) = setting::setting_kind(&self.key, &scalar.text).filter(|_| !self.is_prose) {
            self.pass.report.skip(kind);
            self.pass.layout.describe(|listed| listed.is_regional = kind == setting::PATTERNS);
            self.pass.layout.hold(Marked { text: &scalar.text, marks: &[] });
            return Ok(());
        }
        let message = Syntax { accelerator: self.access_keys.marker(&scalar.text), ..Syntax::MESSAGE };
        let unit = Unit {
            note: Some(note),
            syntax: if self.is_prose { Syntax::PROSE } else { message },
            ..Unit::keyed(&self.key)
        };
        if let Some(translated) = self.pass.text(&unit, &scalar.text)? {
            scalar.replace(self.splice, &translated.value, self.quote);
        }
        Ok(())
    }
}
