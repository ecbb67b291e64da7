//! Paging, which is the same for every list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Paging {
    /// 25 by default, at most 100.
    pub limit: Option<u64>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Page<T> {
    pub data: Vec<T>,
    pub has_more: bool,
    pub next_cursor: Option<String>,
}

impl Paging {
    /// One more than a page holds, to learn whether another follows.
    pub(super) fn wanted(&self) -> usize {
        self.limit.unwrap_or(25).clamp(1, 100) as usize + 1
    }

    /// Each item comes with the cursor that continues after it.
    pub(super) fn page<T>(&self, mut items: Vec<(T, String)>) -> Page<T> {
        let has_more = items.len() >= self.wanted();
        items.truncate(self.wanted() - 1);
        let next_cursor = items.last().filter(|_| has_more).map(|(_, cursor)| cursor.clone());
        Page { data: items.into_iter().map(|(item, _)| item).collect(), has_more, next_cursor }
    }
}

pub(super) fn invalid_cursor() -> Error {
    ErrorCode::InvalidArgument.error("That cursor is not from this list. Pass the last `next_cursor`, or leave it out.")
}
