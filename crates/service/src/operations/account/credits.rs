//! The balance, and the grants that make it up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Scope, now};

use super::read_end;
use crate::operations::access::WITHOUT_MCP;
use crate::view::show_time;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

/// Far above any real need, and far enough below the database's integers that no sum of grants overflows.
const LARGEST_GRANT: u64 = 1_000_000_000_000;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetCreditBalance {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Balance {
    /// What a new approval can spend. `null` in an unmetered workspace.
    pub balance: Option<u64>,
    /// Set aside for running batches.
    pub reserved: u64,
    /// The quote above which a person is asked to confirm.
    pub confirmation_threshold: u64,
    pub grants: Vec<GrantView>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GrantView {
    pub amount: u64,
    pub used: u64,
    pub remaining: u64,
    pub expires_at: Option<String>,
}

impl Call<'_> {
    pub(super) async fn balance(&self) -> Result<Balance> {
        let (store, caller, time) = (self.store().await?, &self.session.caller, now());
        let (grants, reserved) = store.grants(caller).await?;
        let views = grants.iter().map(|grant| GrantView {
            amount: grant.amount,
            used: grant.used,
            remaining: grant.remaining(time),
            expires_at: grant.expires_at.map(show_time),
        });
        Ok(Balance {
            balance: views.clone().map(|grant| grant.remaining).reduce(|sum, remaining| sum + remaining),
            reserved,
            confirmation_threshold: store.confirmation_threshold(caller).await?,
            grants: views.collect(),
        })
    }
}

impl Operation for GetCreditBalance {
    type Output = Balance;

    const SPEC: Spec = Spec {
        name: "get_credit_balance",
        title: "Get the credit balance",
        description: "The credits that can be spent, and their grants. A null balance means no limit.",
        toolset: "files",
        scope: Scope::AccountRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Balance> {
        call.balance().await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GrantCredits {
    pub amount: u64,
    /// A time, or the last day on which the credits can be used. Without it, they never expire.
    pub expires: Option<String>,
}

impl Operation for GrantCredits {
    type Output = Balance;

    const SPEC: Spec = Spec {
        name: "grant_credits",
        title: "Grant credits",
        description: "Add credits to the workspace. From its first grant on, it can spend only what it is granted.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Balance> {
        if !(1..=LARGEST_GRANT).contains(&self.amount) {
            return Err(ErrorCode::InvalidArgument.error(format!("Give an amount from 1 to {LARGEST_GRANT}.")));
        }
        let expires_at = self.expires.as_deref().map(read_end).transpose()?;
        if expires_at.is_some_and(|expiry| expiry <= now()) {
            return Err(ErrorCode::InvalidArgument.error("That expiry has passed. Give a later one, or none."));
        }
        call.store().await?.grant(&call.session.caller, self.amount, expires_at).await?;
        call.balance().await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetConfirmationThreshold {
    pub credits: u64,
}

impl Operation for SetConfirmationThreshold {
    type Output = Balance;

    const SPEC: Spec = Spec {
        name: "set_confirmation_threshold",
        title: "Set the confirmation threshold",
        description: "Set the quote above which an assistant's user is asked to confirm an approval.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Balance> {
        call.store().await?.set_confirmation_threshold(&call.session.caller, self.credits).await?;
        call.balance().await
    }
}
