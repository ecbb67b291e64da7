//! How long uploads, links, sessions and tokens last.

use std::time::Duration;

#[derive(Debug, Clone)]
pub struct Lifetimes {
    /// From `create_upload_url` to the start of the PUT.
    pub upload_url: Duration,
    /// From the end of the PUT to the file's use.
    pub upload: Duration,
    pub download_link: Duration,
    /// Until what a crash left behind, and the record of an expired upload, are removed.
    pub remains: Duration,
    pub invitation: Duration,
    /// The first owner's link, and one that resets a password.
    pub account_link: Duration,
    pub browser_session: Duration,
    /// From the first wrong password until the count starts again.
    pub sign_in_attempts: Duration,
    pub authorization_code: Duration,
    pub access_token: Duration,
    /// Each use gives a new one, so this is how long an app may lie idle.
    pub refresh_token: Duration,
    /// After its first use, a refresh token works this much longer, since hosts do send one twice.
    pub refresh_grace: Duration,
}

impl Default for Lifetimes {
    fn default() -> Self {
        Self {
            upload_url: Duration::from_mins(10),
            upload: Duration::from_hours(1),
            download_link: Duration::from_mins(30),
            remains: Duration::from_hours(24),
            invitation: Duration::from_hours(7 * 24),
            account_link: Duration::from_hours(24),
            browser_session: Duration::from_hours(30 * 24),
            sign_in_attempts: Duration::from_mins(15),
            authorization_code: Duration::from_mins(5),
            access_token: Duration::from_hours(1),
            refresh_token: Duration::from_hours(90 * 24),
            refresh_grace: Duration::from_mins(15),
        }
    }
}

pub(crate) fn deadline(lifetime: Duration) -> i64 {
    tolka_store::now() + lifetime.as_millis() as i64
}
