//! The text form of a result. It is made from the structured form, so the two always hold the same facts.

use serde_json::Value;

/// Indented `name: value` lines, without what is null or empty.
pub fn readable(value: &Value) -> String {
    let mut text = String::with_capacity(4096);
    write_value(&mut text, value, 0, false);
    text.split_off(usize::from(text.starts_with(['\n', ' '])))
}

fn write_value(text: &mut String, value: &Value, depth: usize, is_item: bool) {
    let start_line = |text: &mut String, label: &str| {
        text.extend(["\n"].into_iter().chain(std::iter::repeat_n("  ", depth)).chain([label]))
    };
    match value {
        Value::Object(fields) => {
            // An empty page still has to say that it is empty.
            let shown = fields.iter().filter(|(name, field)| !is_blank(field) || *name == "data");
            for (index, (name, field)) in shown.enumerate() {
                if index == 0 && is_item {
                    text.push(' ');
                } else {
                    start_line(text, "");
                }
                write_line(text, name);
                text.push(':');
                write_value(text, field, depth + 1, false);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                start_line(text, "-");
                write_value(text, item, depth + 1, true);
            }
        }
        // A file's content stays as it is, so that it can be copied.
        Value::String(content) if depth == 1 && content.contains('\n') => text.extend(["\n", content]),
        Value::String(line) => {
            text.push(' ');
            write_line(text, line);
        }
        other => text.extend([" ", &other.to_string()]),
    }
}

/// Text from a file is quoted if it could pass for further lines.
fn write_line(text: &mut String, line: &str) {
    if line.contains(char::is_control) {
        text.push_str(&Value::from(line).to_string());
    } else {
        text.push_str(line);
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
}
