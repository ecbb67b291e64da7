//! Credits, usage, events and feedback.

mod events;
mod feedback;
mod grants;
pub(crate) mod holds;
mod usage;

pub use events::{Action, Event, EventFilter};
pub use feedback::Feedback;
pub use grants::Grant;
pub use usage::{DAY_MILLISECONDS, DailyUsage, Grouping};

use crate::sql::get_count;
use crate::{Caller, Result, Store};

impl Store {
    /// The quote above which a person is asked to confirm an approval.
    pub async fn confirmation_threshold(&self, caller: &Caller) -> Result<u64> {
        let select = sql!("SELECT confirm_above FROM workspaces WHERE id = ?", &caller.workspace);
        get_count(&select.row(&mut *self.connection().await?).await?.ok_or(sqlx::Error::RowNotFound)?, "confirm_above")
    }

    pub async fn set_confirmation_threshold(&self, caller: &Caller, credits: u64) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sql!("UPDATE workspaces SET confirm_above = ? WHERE id = ?", credits, &caller.workspace);
        update.execute(&mut transaction).await?;
        Event { credits, ..Event::by(caller, Action::ThresholdSet, "") }.append(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}
