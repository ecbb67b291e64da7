//! `tolka formats` and `tolka languages`.

use serde_json::json;
use tolka_service::{Result, catalogue};

use super::Context;
use crate::console::{Console, Exit, table};

pub fn formats(context: &Context) -> Result<Exit> {
    let formats = catalogue::formats(&context.settings.config.limits);
    let rows = formats
        .iter()
        .map(|format| [format.name.to_owned(), format.title.to_owned(), format!(".{}", format.extensions.join(" ."))]);
    context.console.show(&json!({ "data": formats }), || table(rows))
}

pub fn languages(console: Console) -> Result<Exit> {
    let languages = catalogue::languages();
    let rows =
        languages.iter().map(|language| [language.tag.to_owned(), language.name.clone(), language.native_name.clone()]);
    console.show(&json!({ "data": languages }), || table(rows))
}
