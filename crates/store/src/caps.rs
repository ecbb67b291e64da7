//! The words that an engine with a daily cap has been sent.

use crate::account::DAY_MILLISECONDS;
use crate::sql::get_count;
use crate::{Result, Store, now};

/// Words that may be sent to an engine today.
pub struct Allowance {
    pub words: u64,
    engine: String,
    day: i64,
}

impl Store {
    /// Takes as many of the `wanted` words as are left of today's `cap`.
    pub async fn take_allowance(&self, engine: &str, wanted: u64, cap: u64) -> Result<Allowance> {
        let day = now() / DAY_MILLISECONDS;
        let upsert = sql!(
            "INSERT INTO engine_days (engine, day, words) VALUES (?, ?, ?)
             ON CONFLICT (engine, day) DO UPDATE SET words = engine_days.words + excluded.words RETURNING words",
            engine,
            day,
            wanted
        );
        let row = upsert.row(&mut *self.connection().await?).await?.ok_or(sqlx::Error::RowNotFound)?;
        let excess = get_count(&row, "words")?.saturating_sub(cap).min(wanted);
        let allowance = Allowance { words: wanted - excess, engine: engine.to_owned(), day };
        self.return_allowance(&allowance, excess).await?;
        Ok(allowance)
    }

    /// Gives back the words that were not sent after all.
    pub async fn return_allowance(&self, Allowance { engine, day, .. }: &Allowance, words: u64) -> Result<()> {
        if words > 0 {
            let update =
                sql!("UPDATE engine_days SET words = words - ? WHERE engine = ? AND day = ?", words, engine, *day);
            update.execute(&mut *self.connection().await?).await?;
        }
        Ok(())
    }
}
