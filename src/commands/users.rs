//! `tolka users`.

use std::io::{BufRead, Read};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tolka_client::Client;
use tolka_service::operations::team::*;
use tolka_service::{ErrorCode, Result};

use super::Context;
use super::group::{Group, Subcommands};
use super::paging::{PagingArguments, show_page};
use super::serve::DEFAULT_ADDRESS;
use crate::console::{Console, Exit, say, table, time};

/// More than the longest password, so that the service refuses a longer one.
const LONGEST_LINE: u64 = 8 << 10;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the members (the default)
    List(PagingArguments),
    /// Print a link by which someone joins and chooses a password
    Invite {
        /// Their email address
        email: String,
        /// What they may do
        #[arg(long, value_parser = role())]
        role: UserRole,
    },
    /// List the open invitations
    Invitations(PagingArguments),
    /// Stop an invitation's link from working
    Uninvite {
        /// The invitation's id
        id: String,
    },
    /// Add a member with a password
    Add {
        /// Their email address
        email: String,
        /// What they may do
        #[arg(long, value_parser = role())]
        role: UserRole,
        /// The name that others see
        #[arg(long)]
        name: Option<String>,
        /// Read the password from the first line of standard input
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// Change a member's role or name
    Update {
        /// Their email address
        email: String,
        /// What they may do
        #[arg(long, value_parser = role(), required_unless_present = "name")]
        role: Option<UserRole>,
        /// The name that others see
        #[arg(long)]
        name: Option<String>,
    },
    /// Print a link by which a member chooses a new password
    ResetPassword {
        /// Their email address
        email: String,
    },
    /// Remove a member, with their sessions, apps and keys
    Remove {
        /// Their email address
        email: String,
    },
}

fn role() -> impl TypedValueParser<Value = UserRole> {
    PossibleValuesParser::new(UserRole::ALL.iter().map(|role| role.name())).try_map(|name| name.parse::<UserRole>())
}

/// A link needs an address, and the server's own is not known here.
pub async fn run(group: Group<Command>, mut context: Context) -> Result<Exit> {
    context.settings.public_url.get_or_insert_with(|| format!("http://{DEFAULT_ADDRESS}"));
    group.run(context).await
}

impl Subcommands for Command {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let show_user = |user: UserView| console.show(&user, || table([row(&user)]));
        match self {
            Self::List(paging) => {
                let page = client.call(ListUsers { paging: paging.into() }).await?;
                show_page(console, &page, |users| table(users.iter().map(row)))
            }
            Self::Invite { email, role } => show_link(console, &client.call(InviteUser { email, role }).await?),
            Self::Invitations(paging) => {
                let page = client.call(ListInvitations { paging: paging.into() }).await?;
                show_page(console, &page, |invitations| table(invitations.iter().map(invitation_row)))
            }
            Self::Uninvite { id } => {
                let invitation = client.call(RevokeInvitation { invitation_id: id }).await?;
                console.show(&invitation, || format!("The link for {} no longer works.", invitation.email))
            }
            Self::Add { email, role, name, .. } => {
                show_user(client.call(AddUser { email, role, name, password: read_password()? }).await?)
            }
            Self::Update { email, role, name } => {
                show_user(client.call(UpdateUser { user_id: email, role, name }).await?)
            }
            Self::ResetPassword { email } => show_link(console, &client.call(ResetPassword { user_id: email }).await?),
            Self::Remove { email } => {
                let user = client.call(RemoveUser { user_id: email }).await?;
                console.show(&user, || format!("Removed {}.", user.email))
            }
        }
    }
}

fn row(user: &UserView) -> [String; 3] {
    [user.email.clone(), user.role.name().to_owned(), user.name.clone()]
}

fn invitation_row(invitation: &InvitationView) -> [String; 4] {
    [&invitation.id, &invitation.email, invitation.role.name(), &time(&invitation.expires_at)].map(str::to_owned)
}

fn show_link(console: Console, link: &NewLink) -> Result<Exit> {
    say(format!("Pass this link on. It works once, until {}.", time(&link.expires_at)));
    if link.url.starts_with(&format!("http://{DEFAULT_ADDRESS}/")) {
        say("If the server has another address, put that in its place, or set TOLKA_PUBLIC_URL.");
    }
    console.show(link, || link.url.clone())
}

/// Editors and shells add a byte order mark and a line end, which nobody types into the sign-in form.
fn read_password() -> Result<String> {
    let mut line = String::new();
    std::io::stdin().lock().take(LONGEST_LINE).read_line(&mut line).map_err(|error| {
        ErrorCode::InvalidArgument.error(format!("Give the password on standard input, in UTF-8 ({error})."))
    })?;
    Ok(line.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']).to_owned())
}
