//! The credits that a workspace has been given. Until it has a grant, it is unmetered.

use sqlx::{AnyConnection, Row};

use super::{Action, Event};
use crate::sql::{Sql, get_count};
use crate::{Caller, Result, Store, new_id};

const NEVER: i64 = i64::MAX;

#[derive(Debug, Clone)]
pub struct Grant {
    pub id: String,
    pub amount: u64,
    pub used: u64,
    /// Set aside for running batches, which can still spend it after the grant expires.
    pub reserved: u64,
    pub expires_at: Option<i64>,
}

impl Grant {
    /// What a new approval can take at `time`.
    pub fn remaining(&self, time: i64) -> u64 {
        if self.expires_at.is_some_and(|expiry| expiry <= time) { 0 } else { self.amount - self.used - self.reserved }
    }

    /// A workspace's grants in the order that they are spent, which is also the order that they are locked in.
    pub(super) async fn all(connection: &mut AnyConnection, workspace: &str, lock: Sql) -> Result<Vec<Self>> {
        let select = sql!("SELECT * FROM grants WHERE workspace_id = ? ORDER BY expires_at, id", workspace);
        let rows = select.then(lock).rows(connection).await?;
        let grants = rows.iter().map(|row| {
            Ok(Self {
                id: row.try_get("id")?,
                amount: get_count(row, "amount")?,
                used: get_count(row, "used")?,
                reserved: get_count(row, "reserved")?,
                expires_at: Some(row.try_get("expires_at")?).filter(|&expiry| expiry != NEVER),
            })
        });
        grants.collect()
    }
}

impl Store {
    pub async fn grant(&self, caller: &Caller, amount: u64, expires_at: Option<i64>) -> Result<()> {
        let id = new_id("grt");
        let insert = sql!(
            "INSERT INTO grants (id, workspace_id, amount, expires_at) VALUES (?, ?, ?, ?)",
            &id,
            &caller.workspace,
            amount,
            expires_at.unwrap_or(NEVER),
        );
        let mut transaction = self.begin().await?;
        insert.execute(&mut transaction).await?;
        Event { credits: amount, ..Event::by(caller, Action::CreditsGranted, &id) }.append(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The grants, the first to expire first, and the credits that running batches have reserved.
    pub async fn grants(&self, caller: &Caller) -> Result<(Vec<Grant>, u64)> {
        let mut connection = self.connection().await?;
        let reserved = sql!(
            "SELECT CAST(COALESCE(SUM(credits_reserved), 0) AS BIGINT) AS reserved FROM batches
             WHERE workspace_id = ? AND status = 'translating'",
            &caller.workspace
        );
        let reserved = get_count(&reserved.row(&mut connection).await?.ok_or(sqlx::Error::RowNotFound)?, "reserved")?;
        Ok((Grant::all(&mut connection, &caller.workspace, sql!("")).await?, reserved))
    }
}
