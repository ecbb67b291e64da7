//! `tolka login` and `tolka logout`.

use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tolka_client::{Login, SignIn};
use tolka_service::{ErrorCode, Result, Scope};

use super::Context;
use super::options::scope;
use crate::console::{Exit, say};

const TIME_TO_ANSWER: Duration = Duration::from_mins(10);

#[derive(clap::Args)]
pub struct Arguments {
    /// The server's address, such as https://tolka.example.com
    #[arg(env = "TOLKA_URL")]
    url: String,
    /// What the command line may do [default: all that your role allows]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = scope)]
    scopes: Option<Vec<Scope>>,
    /// Only print the address of the sign-in page
    #[arg(long)]
    no_browser: bool,
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let home = &context.settings.home;
        let sign_in = SignIn::begin(&self.url, self.scopes.as_deref().unwrap_or(Scope::ALL)).await?;
        say(format!("Sign in at {}", sign_in.page));
        say("If your browser is on another machine, it ends at a page that does not load. Paste that address here.");
        if !self.no_browser && open::that_detached(sign_in.page.as_str()).is_err() {
            say("No browser could be opened, so open the address yourself.");
        }
        let address = tokio::select! {
            address = sign_in.browser_returned() => address?,
            Some(address) = pasted_address() => address,
            () = tokio::time::sleep(TIME_TO_ANSWER) => {
                return Err(ErrorCode::Declined.error("Nobody signed in within ten minutes. Run `tolka login` again."));
            }
        };
        let earlier = Login::read(home).unwrap_or_default();
        let Login { url, .. } = sign_in.finish(&address, home).await?;
        if let Some(earlier) = earlier {
            revoke(&earlier).await;
        }
        let text = || format!("Signed in to {url}. Commands now send their files there, until `tolka logout`.");
        context.console.show(&json!({ "url": url }), text)
    }
}

async fn pasted_address() -> Option<String> {
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    loop {
        let line = lines.next_line().await.ok()??;
        if line.contains("://") {
            return Some(line);
        }
    }
}

pub async fn log_out(context: Context) -> Result<Exit> {
    let Some(login) = Login::read(&context.settings.home)? else {
        return context.console.show(&json!({ "url": null }), || "You were not signed in.".to_owned());
    };
    Login::forget(&context.settings.home)?;
    revoke(&login).await;
    context.console.show(&json!({ "url": login.url }), || format!("Signed out of {}.", login.url))
}

/// A server that is gone must not keep anyone signed in.
async fn revoke(login: &Login) {
    if let Err(error) = login.revoke().await {
        say(format!(
            "The old tokens are deleted here, but {} was not told, so disconnect the app there. {error}",
            login.url
        ));
    }
}
