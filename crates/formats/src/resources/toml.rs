//! TOML, as Hugo and go-i18n use it.

use std::ops::Range;

use toml_edit::{Decor, Document, Item, Key, Table, TableLike};

use super::comment;
use super::tree::{self, Collection, Entry, Scalar, Value, double_quoted, is_printable};
use crate::pass::Pass;
use crate::splice::Splice;
use crate::{Error, Limits, Result};

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let root = parse(splice.text(), 0, pass.limits())?;
    tree::walk(splice, pass, &[&root], quote)
}

/// The document from `offset` to the end of `text`.
pub(super) fn parse(text: &str, offset: usize, limits: &Limits) -> Result<Entry<'static>> {
    let document = Document::parse(&text[offset..]).map_err(|error| {
        Error::invalid_at(text, offset + error.span().map_or(0, |span| span.start), error.message().trim())
    })?;
    let entries = Reader { text, offset, limits }.members(document.as_table(), false, 1)?;
    Ok(Entry::unnamed(offset..text.len(), Value::Map(Collection { entries, body: Some(offset), separator: "" })))
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    limits: &'a Limits,
}

impl Reader<'_> {
    fn span(&self, span: Option<Range<usize>>) -> Range<usize> {
        let span = span.unwrap_or_default();
        self.offset + span.start..self.offset + span.end
    }

    fn comment_start(&self, decor: &Decor, start: usize) -> usize {
        let floor = decor.prefix().and_then(|prefix| prefix.span()).map_or(start, |span| self.offset + span.start);
        comment::start_above(self.text, floor, start, &["#"])
    }

    fn members(&self, table: &dyn TableLike, is_inline: bool, depth: usize) -> Result<Vec<Entry<'static>>> {
        self.limits.check_nesting(depth)?;
        let pairs = table.iter().filter_map(|(name, _)| table.get_key_value(name));
        pairs.map(|(key, item)| self.member(key, item, is_inline, depth + 1)).collect()
    }

    fn member(&self, key: &Key, item: &Item, is_inline: bool, depth: usize) -> Result<Entry<'static>> {
        let key_span = self.span(key.span());
        let entry = match item {
            Item::Table(table) if !table.is_dotted() && !table.is_implicit() => self.table(table, depth)?,
            Item::Table(table) => scattered(Value::Map, self.members(table, false, depth)?, ""),
            Item::Value(toml_edit::Value::InlineTable(table)) if table.is_dotted() => {
                scattered(Value::Map, self.members(table, true, depth)?, ",")
            }
            Item::ArrayOfTables(tables) => {
                let items = tables.iter().map(|table| self.table(table, depth + 1));
                scattered(Value::List, items.collect::<Result<_>>()?, "")
            }
            Item::Value(value) => {
                let value = self.value(value, depth)?;
                let span = dotted_start(self.text, key_span.start)..value.span.end;
                let end = if is_inline { span.end } else { comment::end_beside(self.text, span.end) };
                Entry { outer: self.comment_start(key.leaf_decor(), span.start)..end, span, ..value }
            }
            Item::None => Entry::unnamed(key_span.clone(), Value::Other),
        };
        Ok(Entry { key: key.get().to_owned().into(), key_span, ..entry })
    }

    /// A table under a header spans its own keys, and those of the tables within it that follow without a gap.
    fn table(&self, table: &Table, depth: usize) -> Result<Entry<'static>> {
        let header = self.span(table.span());
        let body = comment::end_beside(self.text, header.end);
        let entries = self.members(table, false, depth)?;
        let own = entries.iter().filter(|entry| !self.text[entry.span.start..].starts_with('['));
        let end = own.map(|entry| entry.outer.end).fold(body, usize::max);
        let adjoins = |end: usize, entry: &Entry| {
            let gap = self.text.get(end..entry.outer.start);
            gap.is_some_and(|gap| gap.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')))
        };
        let end = entries.iter().fold(end, |end, entry| if adjoins(end, entry) { entry.outer.end } else { end });
        let value = Value::Map(Collection { entries, body: Some(body), separator: "" });
        let outer = self.comment_start(table.decor(), header.start)..end;
        Ok(Entry { outer, ..Entry::unnamed(header.start..end, value) })
    }

    fn value(&self, value: &toml_edit::Value, depth: usize) -> Result<Entry<'static>> {
        let span = self.span(value.span());
        let enclosed = |entries| Collection { entries, body: Some(span.start + 1), separator: "," };
        let value = match value {
            toml_edit::Value::String(string) => {
                let has_line_ends = self.text[span.clone()].contains("\r\n");
                let text = if has_line_ends { string.value().replace("\r\n", "\n") } else { string.value().clone() };
                Value::Text(Scalar::new(text.into(), span.clone()))
            }
            toml_edit::Value::InlineTable(table) => Value::Map(enclosed(self.members(table, true, depth)?)),
            toml_edit::Value::Array(items) => {
                self.limits.check_nesting(depth)?;
                Value::List(enclosed(items.iter().map(|item| self.value(item, depth + 1)).collect::<Result<_>>()?))
            }
            _ => Value::Other,
        };
        Ok(Entry::unnamed(span, value))
    }
}

/// What only its entries' dotted keys or headers create.
fn scattered<'a>(kind: fn(Collection<'a>) -> Value<'a>, entries: Vec<Entry<'a>>, separator: &'static str) -> Entry<'a> {
    let start = entries.first().map_or(0, |first| first.span.start);
    let end = entries.iter().map(|entry| entry.outer.end).fold(start, usize::max);
    Entry::unnamed(start..end, kind(Collection { entries, body: None, separator }))
}

/// The start of a dotted key, given the start of its last name.
fn dotted_start(text: &str, mut start: usize) -> usize {
    while let Some(before) = text[..start].trim_end_matches([' ', '\t']).strip_suffix('.') {
        let before = before.trim_end_matches([' ', '\t']);
        start = match before.chars().next_back() {
            Some(quote @ ('"' | '\'')) => {
                let mut quotes = before[..before.len() - 1].rmatch_indices(quote).map(|(at, _)| at);
                quotes.find(|&at| !before[..at].ends_with('\\')).unwrap_or(0)
            }
            _ => before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')).len(),
        };
    }
    start
}

/// Keeps the source's kind of quotes where they can hold the text.
pub(super) fn quote(splice: &Splice, scalar: &Scalar, text: &str) -> String {
    let raw = &splice.text()[scalar.span.clone()];
    let Some(inside) = raw.strip_prefix("\"\"\"").or_else(|| raw.strip_prefix("'''")) else {
        let is_literal = raw.starts_with('\'') && !text.contains('\'') && text.chars().all(is_printable);
        return if is_literal { format!("'{text}'") } else { double_quoted(text) };
    };
    // Readers drop a line break right after the opening quotes.
    let lead = if inside.starts_with(['\n', '\r']) || text.starts_with('\n') { "\n" } else { "" };
    let is_literal = raw.starts_with('\'')
        && !text.contains("'''")
        && !text.ends_with('\'')
        && text.chars().all(|character| is_printable(character) || matches!(character, '\n' | '\t'));
    if is_literal {
        return splice.with_line_ends(&format!("'''{lead}{text}'''")).into_owned();
    }
    let escape = |line: &str| {
        let quoted = double_quoted(line);
        let escaped = &quoted[1..quoted.len() - 1];
        // A quote needs its backslash only in a row of them.
        if line.contains("\"\"") || line.ends_with('"') { escaped.to_owned() } else { escaped.replace("\\\"", "\"") }
    };
    let body = text.split('\n').map(escape).collect::<Vec<_>>().join("\n");
    splice.with_line_ends(&format!("\"\"\"{lead}{body}\"\"\"")).into_owned()
}
