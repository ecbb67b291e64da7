//! Moves a batch's credits between the grants' free, reserved and used amounts.
//!
//! Each step runs in a transaction that has locked the batch, and touches grants in one order, so none can deadlock.

use sqlx::{AnyConnection, Row};

use super::Grant;
use crate::sql::{Sql, get_count};
use crate::{Batch, Error, Result, now};

struct Hold {
    grant: String,
    reserved: u64,
    charged: u64,
}

/// Takes the batch's quote from the grants that expire first.
pub(crate) async fn reserve(connection: &mut AnyConnection, batch: &Batch, lock: Sql) -> Result<()> {
    let (mut needed, time) = (batch.credits_reserved, now());
    if needed == 0 {
        return Ok(());
    }
    let grants = Grant::all(connection, &batch.workspace, lock).await?;
    let balance = grants.iter().map(|grant| grant.remaining(time)).sum();
    if !grants.is_empty() && balance < needed {
        return Err(Error::InsufficientCredits { needed, balance });
    }
    for grant in grants {
        let taken @ 1.. = grant.remaining(time).min(needed) else { continue };
        needed -= taken;
        sql!("UPDATE grants SET reserved = reserved + ? WHERE id = ?", taken, &grant.id).execute(connection).await?;
        let insert = sql!(
            "INSERT INTO holds (batch_id, grant_id, reserved) VALUES (?, ?, ?)
             ON CONFLICT (batch_id, grant_id) DO UPDATE SET reserved = excluded.reserved",
            &batch.id,
            grant.id,
            taken
        );
        insert.execute(connection).await?;
    }
    Ok(())
}

/// Turns reserved credits into used ones.
pub(crate) async fn settle(connection: &mut AnyConnection, batch: &Batch, mut credits: u64) -> Result<()> {
    if credits == 0 {
        return Ok(());
    }
    for hold in holds(connection, batch).await? {
        let taken @ 1.. = hold.reserved.min(credits) else { continue };
        credits -= taken;
        let grant =
            sql!("UPDATE grants SET reserved = reserved - ?, used = used + ? WHERE id = ?", taken, taken, &hold.grant);
        grant.execute(connection).await?;
        let update = sql!("UPDATE holds SET reserved = reserved - ?, charged = charged + ?", taken, taken);
        update.then(sql!("WHERE batch_id = ? AND grant_id = ?", &batch.id, hold.grant)).execute(connection).await?;
    }
    Ok(())
}

/// Frees what is still reserved and, for a refund, what was used. The record of what was used stays with the batch,
/// because one that stopped can go on, and be refunded after all.
pub(crate) async fn release(connection: &mut AnyConnection, batch: &Batch, is_refund: bool) -> Result<()> {
    for Hold { grant, reserved, charged } in holds(connection, batch).await? {
        let refund = if is_refund { charged } else { 0 };
        let update =
            sql!("UPDATE grants SET reserved = reserved - ?, used = used - ? WHERE id = ?", reserved, refund, &grant);
        update.execute(connection).await?;
        let update = sql!("UPDATE holds SET reserved = 0, charged = charged - ?", refund);
        update.then(sql!("WHERE batch_id = ? AND grant_id = ?", &batch.id, grant)).execute(connection).await?;
    }
    Ok(())
}

async fn holds(connection: &mut AnyConnection, batch: &Batch) -> Result<Vec<Hold>> {
    let select = sql!(
        "SELECT holds.* FROM holds JOIN grants ON grants.id = grant_id WHERE batch_id = ? ORDER BY expires_at, grant_id",
        &batch.id
    );
    let rows = select.rows(connection).await?;
    let holds = rows.iter().map(|row| {
        Ok(Hold {
            grant: row.try_get("grant_id")?,
            reserved: get_count(row, "reserved")?,
            charged: get_count(row, "charged")?,
        })
    });
    holds.collect()
}
