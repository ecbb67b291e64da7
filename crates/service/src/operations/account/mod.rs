//! The account, with its credits, usage, events and feedback.

mod credits;
mod events;
mod feedback;
mod overview;
mod usage;

pub use credits::{Balance, GetCreditBalance, GrantCredits, GrantView, SetConfirmationThreshold};
pub use events::{EventView, ListEvents, events_as_csv};
pub use feedback::{FeedbackView, ListFeedback, SendFeedback};
pub use overview::{Account, GetAccount};
pub use tolka_store::account::Grouping;
pub use usage::{GetUsage, Granularity, Usage};

use tolka_store::account::DAY_MILLISECONDS;

use super::batches::read_time;
use crate::{Descriptor, Result};

pub(super) static OPERATIONS: [Descriptor; 8] = [
    Descriptor::of::<GetAccount>(),
    Descriptor::of::<GetCreditBalance>(),
    Descriptor::of::<GetUsage>(),
    Descriptor::of::<ListEvents>(),
    Descriptor::of::<SendFeedback>(),
    Descriptor::of::<ListFeedback>(),
    Descriptor::of::<GrantCredits>(),
    Descriptor::of::<SetConfirmationThreshold>(),
];

/// The first moment after a period's end. A date without a time includes the whole day.
fn read_end(text: &str) -> Result<i64> {
    Ok(read_time(text)? + if text.contains(':') { 0 } else { DAY_MILLISECONDS })
}
