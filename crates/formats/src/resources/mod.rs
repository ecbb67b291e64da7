//! The files that apps keep their strings in.

mod access_key;
mod comment;
mod fluent;
mod forms;
mod front_matter;
mod json;
mod po;
mod properties;
mod quoted;
mod strings;
mod toml;
mod tree;
mod xcstrings;
mod yaml;

use crate::Format;
use crate::registry::Walk;
pub(crate) use front_matter::FrontMatter;
pub(crate) use po::admit_messages;

pub(crate) const FORMATS: &[Format] = &[
    Format { name: "json", title: "JSON", extensions: &["json", "jsonc"], walk: Walk::Text(json::walk) },
    Format { name: "arb", title: "Flutter resource bundle", extensions: &["arb"], walk: Walk::Text(json::walk) },
    Format { name: "yaml", title: "YAML", extensions: &["yaml", "yml"], walk: Walk::Text(yaml::walk) },
    Format { name: "toml", title: "TOML", extensions: &["toml"], walk: Walk::Text(toml::walk) },
    Format { name: "po", title: "gettext catalogue", extensions: &["po", "pot"], walk: Walk::DeclaredText(po::walk) },
    Format {
        name: "xcstrings",
        title: "Xcode string catalogue",
        extensions: &["xcstrings"],
        walk: Walk::Text(xcstrings::walk),
    },
    Format { name: "strings", title: "Apple strings", extensions: &["strings"], walk: Walk::Text(strings::walk) },
    Format {
        name: "properties",
        title: "Java properties",
        extensions: &["properties"],
        walk: Walk::Text(properties::walk),
    },
    Format { name: "ftl", title: "Fluent", extensions: &["ftl"], walk: Walk::Text(fluent::walk) },
];
