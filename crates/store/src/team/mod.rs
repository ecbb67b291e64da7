//! Users, their roles and sign-ins, and the apps that they connect. Of every secret, only a hash is kept.

mod apps;
mod clients;
mod links;
mod sessions;
mod users;

pub use apps::{App, AppToken, NewToken};
pub use clients::Client;
pub use links::{Link, LinkPurpose};
pub use users::{NewUser, User, UserChange, UserRole};

use crate::{Result, Store, now};

impl Store {
    /// Forgets the links, sessions, attempts and tokens whose time is up.
    pub async fn forget_expired_sign_ins(&self) -> Result<()> {
        let mut connection = self.connection().await?;
        for table in ["user_links", "browser_sessions", "sign_in_attempts", "app_tokens", "apps"] {
            let delete = sql!("DELETE FROM").then(sql!(table)).then(sql!("WHERE expires_at <= ?", now()));
            delete.execute(&mut connection).await?;
        }
        Ok(())
    }
}
