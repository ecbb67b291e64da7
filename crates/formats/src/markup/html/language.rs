//! Makes a page say its new language, direction and encoding.

use tolka_text::Language;

use super::tag::{Delimiter, Tag};
use crate::markup::flow::Flow;
use crate::pass::Pass;

const LANGUAGE_ATTRIBUTES: [&str; 2] = ["lang", "xml:lang"];

pub(crate) struct Languages {
    source: Option<Language>,
    old_direction: &'static str,
    has_root: bool,
    /// Where a `meta` element could name the encoding.
    charset_place: Option<usize>,
    has_charset: bool,
}

impl Languages {
    pub(crate) fn new(pass: &Pass) -> Self {
        let source = pass.options().source.clone().or(pass.declared_source.clone());
        let old_direction = source.as_ref().map_or("ltr", Language::direction);
        Self { source, old_direction, has_root: false, charset_place: None, has_charset: false }
    }

    pub(super) fn charset_goes_after(&mut self, at: usize) {
        self.charset_place = Some(at);
    }
}

impl Flow<'_, '_, '_> {
    pub(crate) fn mark_language(&mut self, tag: &Tag, is_locked: bool) {
        let target = self.pass.target();
        match &*tag.name {
            "html" | "body" if !self.languages.has_root => return self.mark_root(tag),
            "head" => self.languages.charset_goes_after(tag.span.end),
            "meta" if tag.has("http-equiv", &["content-language"]) => self.set(tag, "content", target.tag()),
            "meta" if tag.has("property", &["og:locale"]) => {
                self.set(tag, "content", &target.with_likely_region().replace('-', "_"));
            }
            "meta" => {
                let content_type = tag.value("content").filter(|_| tag.has("http-equiv", &["content-type"]));
                self.languages.has_charset |=
                    tag.value("charset").is_some() || content_type.is_some_and(|value| value.contains('='));
            }
            // Code reads from the left on any page.
            "pre" if self.languages.has_root && target.is_right_to_left() && tag.value("dir").is_none() => {
                self.set(tag, "dir", "ltr");
            }
            _ => {}
        }
        let own = LANGUAGE_ATTRIBUTES.iter().find_map(|name| tag.value(name));
        let is_foreign = own.is_some_and(|own| match (Language::from_tag(own), &self.languages.source) {
            (Some(own), Some(source)) => own.base() != source.base() && tag.name != "body",
            (own, _) => own.is_none(),
        });
        if is_locked || is_foreign {
            return;
        }
        self.set_languages(tag);
        if tag.has("dir", &[self.languages.old_direction]) && !tag.name.starts_with("bd") {
            self.set(tag, "dir", target.direction());
        }
    }

    fn mark_root(&mut self, tag: &Tag) {
        let (target, own) = (self.pass.target(), LANGUAGE_ATTRIBUTES.iter().find_map(|name| tag.value(name)));
        let is_xhtml = tag.value("xmlns").is_some();
        match own {
            Some(own) => self.pass.declare_source(own),
            None => {
                let is_xml = is_xhtml && self.splice.text().starts_with("<?xml");
                self.set(tag, if is_xml { "xml:lang" } else { "lang" }, target.tag());
            }
        }
        let charset_place = if tag.name == "html" { Some(tag.span.end) } else { self.languages.charset_place };
        let has_charset = self.languages.has_charset || self.splice.text().starts_with("<?xml");
        self.languages = Languages { has_root: true, charset_place, has_charset, ..Languages::new(self.pass) };
        if tag.has("dir", &["rtl"]) {
            self.languages.old_direction = "rtl";
        }
        self.set_languages(tag);
        if target.is_right_to_left() || tag.has("dir", &["rtl"]) {
            self.set(tag, "dir", target.direction());
        }
    }

    fn set_languages(&mut self, tag: &Tag) {
        for name in LANGUAGE_ATTRIBUTES.into_iter().filter(|name| tag.value(name).is_some()) {
            self.set(tag, name, self.pass.target().tag());
        }
    }

    /// A value that a template fills in stays.
    fn set(&mut self, tag: &Tag, name: &str, value: &str) {
        match tag.attribute(name) {
            Some(old) if old.value.contains(['{', '<']) => {}
            Some(old) if old.delimiter == Delimiter::Absent => {
                self.splice.insert(old.span.start, format!("=\"{value}\""))
            }
            Some(old) => self.splice.replace(old.span.clone(), value),
            None => self.splice.insert(tag.attributes_end, format!(" {name}=\"{value}\"")),
        }
    }

    /// A browser reads a page that names no encoding as Windows-1252, which would garble most translations.
    pub(super) fn declare_encoding(&mut self, body: usize) {
        let place = self.languages.charset_place.or(self.splice.was_legacy().then_some(body));
        if let Some(at) = place.filter(|_| !self.languages.has_charset) {
            let rest = &self.splice.text()[at..];
            let layout = &rest[..rest.len() - rest.trim_ascii_start().len()];
            self.splice.insert(at, format!("{layout}<meta charset=\"utf-8\"/>"));
        }
    }
}
