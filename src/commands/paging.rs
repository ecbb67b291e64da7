//! The options and the output that every list shares.

use tolka_service::Result;
use tolka_service::operations::{Page, Paging};

use crate::console::{Console, Exit, say};

#[derive(clap::Args)]
pub struct PagingArguments {
    /// At most 100 [default: 25]
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Continue where the page before ended
    #[arg(long)]
    cursor: Option<String>,
}

impl From<PagingArguments> for Paging {
    fn from(PagingArguments { limit, cursor }: PagingArguments) -> Self {
        Self { limit, cursor }
    }
}

pub fn show_page<T: serde::Serialize>(console: Console, page: &Page<T>, text: impl Fn(&[T]) -> String) -> Result<Exit> {
    let exit = console.show(page, || if page.data.is_empty() { String::new() } else { text(&page.data) });
    match &page.next_cursor {
        Some(cursor) if !console.json => say(format!("There are more: add --cursor {cursor}")),
        None if !console.json && page.data.is_empty() => say("There are none."),
        _ => {}
    }
    exit
}
