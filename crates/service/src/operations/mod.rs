//! The registry of operations. Tools, routes and commands are derived from this list or call into it.

pub mod access;
pub mod account;
mod approve;
mod batches;
mod create;
mod files;
pub mod glossaries;
pub mod memory;
mod page;
pub mod projects;
mod result;
mod segments;
mod sets;
mod show;
mod submit;
pub mod team;
pub mod text;

pub use approve::{ApproveTranslation, CancelTranslation, within_budget};
pub use batches::{DeleteBatch, Deleted, GetBatch, ListBatches, UpdateBatch};
pub use create::{CreateTranslation, PlanTranslation};
pub use files::{FileEntry, ListFiles};
pub use page::{Page, Paging};
pub use result::{DeliveredFile, Delivery, GetBatchResultLink, ResultFormat};
pub use segments::{LanguageGuidance, ListSegments, SegmentPage, SegmentState, SegmentView};
pub use show::{ShowTranslation, ShownTranslation};
pub use submit::{Flagged, Rejected, SubmitTranslations, Submitted};

use std::sync::LazyLock;

use tolka_store::{Batch, Store};

use crate::operation::Call;
use crate::{Descriptor, Error, ErrorCode, Result};

/// Every operation, in the order that surfaces list them.
pub fn all() -> &'static [&'static Descriptor] {
    static BATCHES: [Descriptor; 13] = [
        Descriptor::of::<ListFiles>(),
        Descriptor::of::<CreateTranslation>(),
        Descriptor::of::<PlanTranslation>(),
        Descriptor::of::<ApproveTranslation>(),
        Descriptor::of::<CancelTranslation>(),
        Descriptor::of::<GetBatch>(),
        Descriptor::of::<ListBatches>(),
        Descriptor::of::<GetBatchResultLink>(),
        Descriptor::of::<UpdateBatch>(),
        Descriptor::of::<DeleteBatch>(),
        Descriptor::of::<ListSegments>(),
        Descriptor::of::<SubmitTranslations>(),
        Descriptor::of::<ShowTranslation>(),
    ];
    static ALL: LazyLock<Vec<&Descriptor>> = LazyLock::new(|| {
        [
            &account::OPERATIONS[..],
            &access::OPERATIONS,
            &BATCHES,
            &glossaries::OPERATIONS,
            &text::OPERATIONS,
            &memory::OPERATIONS,
            &projects::OPERATIONS,
            &team::OPERATIONS,
        ]
        .into_iter()
        .flatten()
        .collect()
    });
    &ALL
}

impl Call<'_> {
    async fn store(&self) -> Result<&Store> {
        self.service.store().await
    }

    async fn batch(&self, id: &str) -> Result<Batch> {
        self.store().await?.batch(&self.session.caller, id).await?.ok_or_else(|| no_such_batch(id))
    }
}

pub(crate) fn no_such_batch(id: &str) -> Error {
    ErrorCode::NotFound.error(format!("There is no batch \"{id}\". List the batches to find its id."))
}

/// Checks a name or key that is stored and shown.
fn check_label(argument: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() || text.chars().count() > 255 || text.contains(char::is_control) {
        return Err(ErrorCode::InvalidArgument.error(format!("Give `{argument}` as one line of 1 to 255 characters.")));
    }
    Ok(())
}
