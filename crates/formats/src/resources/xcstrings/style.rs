//! Writes new JSON as the rest of a catalogue is laid out: sorted by key, and with Xcode's ` : `.

use crate::resources::tree::{Entry, double_quoted};
use crate::splice::Splice;

pub(super) enum Json {
    /// Already spelled as JSON.
    Raw(String),
    Map(Vec<(String, Json)>),
    List(Vec<Json>),
}

impl Json {
    pub(super) fn text(text: &str) -> Self {
        Self::Raw(double_quoted(text))
    }

    pub(super) fn map<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Map(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }
}

pub(super) struct Style<'a> {
    /// Empty, like the indent, in a file of one line.
    newline: &'a str,
    indent: &'a str,
    colon: &'a str,
}

impl<'a> Style<'a> {
    /// Follows a member of the outermost object.
    pub(super) fn of(model: &Entry, splice: &Splice<'a>) -> Self {
        let (indent, after_key) = (splice.indent_before(model.span.start), &splice.text()[model.key_span.end..]);
        let colon = [" : ", ": "].into_iter().find(|colon| after_key.starts_with(colon)).unwrap_or(":");
        Self { newline: indent.map_or("", |_| splice.newline()), indent: indent.unwrap_or_default(), colon }
    }

    /// Replaces or adds a member of the object `owner`, whose members are `depth` levels deep.
    pub(super) fn set(&self, splice: &mut Splice, owner: &Entry, depth: usize, key: &str, value: Json) {
        let mut member = String::new();
        self.member(key, value, depth, &mut member);
        let (members, gap) = (owner.members(), self.gap(depth));
        match (owner.get(key), members.iter().find(|member| *member.key > *key), members.last()) {
            (Some(old), ..) => splice.replace(old.span.clone(), member),
            (_, Some(next), _) => splice.insert(next.outer.start, [&member, ",", &gap].concat()),
            (.., Some(last)) => splice.insert(last.span.end, [",", &gap, &member].concat()),
            _ => {
                let inside = splice.text()[..owner.span.end - 1].trim_end().len()..owner.span.end - 1;
                splice.replace(inside, [gap, member, self.gap(depth - 1)].concat());
            }
        }
    }

    fn gap(&self, depth: usize) -> String {
        [self.newline, &self.indent.repeat(depth)].concat()
    }

    fn member(&self, key: &str, value: Json, depth: usize, out: &mut String) {
        out.extend([&double_quoted(key), self.colon]);
        self.value(value, depth, out);
    }

    fn value(&self, value: Json, depth: usize, out: &mut String) {
        let (open, close, items): (_, _, Vec<_>) = match value {
            Json::Raw(raw) => return out.push_str(&raw),
            Json::List(items) => ("[", "]", items.into_iter().map(|item| (None, item)).collect()),
            Json::Map(mut members) => {
                members.sort_by(|(first, _), (second, _)| first.cmp(second));
                ("{", "}", members.into_iter().map(|(key, value)| (Some(key), value)).collect())
            }
        };
        out.push_str(open);
        for (index, (key, item)) in items.into_iter().enumerate() {
            out.extend([if index > 0 { "," } else { "" }, &self.gap(depth + 1)]);
            match key {
                Some(key) => self.member(&key, item, depth + 1, out),
                None => self.value(item, depth + 1, out),
            }
        }
        out.extend([&self.gap(depth), close]);
    }
}
