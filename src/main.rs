//! The `tolka` command line.

mod commands;
mod console;
mod progress;
mod runtime;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tolka_server::mcp::{SCRIPT_COMMAND, run_script};
use tolka_service::{Error, ErrorCode, Result, Settings};

use crate::commands::group::Group;
use crate::commands::projects::{jobs, manage, strings};
use crate::commands::{
    Context, access, account, apps, backup, batches, chat, exchange, glossaries, lists, login, mcp, memory, models,
    serve, style_guides, sync, translate, users,
};
use crate::console::{Console, Exit};

/// A file is very many small strings, on which the system's allocator spends more time than the parsers.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Translates files and keeps their format.
#[derive(Parser)]
#[command(version, after_help = "Start with: tolka translate guide.md --to de")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result, or the error, as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// The workspace to act in
    #[arg(long, global = true, value_name = "NAME", display_order = 100)]
    workspace: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Translate files
    Translate(translate::Arguments),
    #[command(flatten)]
    Sync(sync::Command),
    /// Print a file's segments, to translate them elsewhere
    Extract(exchange::Extract),
    /// Write translated segments back into a file
    Merge(exchange::Merge),
    /// Serve an assistant over MCP, on standard input and output
    Mcp(mcp::Arguments),
    /// Serve a team over HTTP: the web app, MCP, REST and the manual
    Serve(serve::Arguments),
    /// Translate what a server has queued
    Worker,
    /// Chat with a language model that uses Tolka and other MCP servers
    Chat(chat::Arguments),
    /// List and manage the batches
    Batches(Group<batches::Command>),
    /// List, make and revoke API keys
    Keys(Group<access::KeyCommand>),
    #[command(flatten)]
    Account(account::Command),
    /// Manage the fixed translations of terms
    Glossaries(Group<glossaries::Command>),
    /// List and set the rules on tone and wording
    StyleGuides(Group<style_guides::Command>),
    /// Search, import and export the translation memory
    Memory(memory::Arguments),
    /// List, invite, add and remove the members, and set their roles
    Users(Group<users::Command>),
    /// List and disconnect the apps that members have allowed
    Apps(Group<apps::Command>),
    /// Sign in to a server with your browser, and use it from now on
    Login(login::Arguments),
    /// Sign out, and work on this machine again
    Logout,
    /// Manage projects, with their files and members
    Projects(Group<manage::Command>),
    /// List and tag a project's strings
    Strings(Group<strings::Command>),
    /// Plan, authorize and follow the translation of a project's strings
    Jobs(Group<jobs::Command>),
    /// List and make workspaces
    Workspaces(Group<access::WorkspaceCommand>),
    #[command(flatten)]
    Backup(backup::Command),
    /// List, download and remove the embedded engine's models
    Models(models::Arguments),
    /// List the file formats
    Formats,
    /// List the languages
    Languages,
    /// Print the completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// The process that Code Mode starts for each script
    #[command(name = SCRIPT_COMMAND, hide = true)]
    Script,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let error = ErrorCode::InvalidArgument.error(error.to_string().trim_start_matches("error: ").trim_end());
            return Console { json: true }.fail(&error).into();
        }
        Err(error) => error.exit(),
    };
    let console = Console { json: cli.json };
    let outcome = std::panic::catch_unwind(|| run(cli, console)).unwrap_or_else(|_| Err(Error::panicked()));
    outcome.unwrap_or_else(|error| console.fail(&error)).into()
}

fn run(cli: Cli, console: Console) -> Result<Exit> {
    let context =
        || Ok(Context { console, settings: Settings::from_env()?, workspace: cli.workspace.clone() }) as Result<_>;
    match cli.command {
        Command::Translate(arguments) => runtime::run(arguments.run(context()?)),
        Command::Extract(arguments) => arguments.run(&context()?),
        Command::Merge(arguments) => arguments.run(&context()?),
        Command::Mcp(arguments) => runtime::run(arguments.run(context()?)),
        Command::Serve(arguments) => runtime::run(arguments.run(context()?)),
        Command::Worker => runtime::run(serve::work(context()?)),
        Command::Batches(arguments) => runtime::run(arguments.run(context()?)),
        Command::Account(command) => runtime::run(command.run(context()?)),
        Command::Glossaries(arguments) => runtime::run(arguments.run(context()?)),
        Command::StyleGuides(arguments) => runtime::run(arguments.run(context()?)),
        Command::Keys(arguments) => runtime::run(arguments.run(context()?)),
        Command::Workspaces(arguments) => runtime::run(arguments.run(context()?)),
        Command::Memory(command) => runtime::run(command.run(context()?)),
        Command::Users(group) => runtime::run(users::run(group, context()?)),
        Command::Apps(group) => runtime::run(group.run(context()?)),
        Command::Login(arguments) => runtime::run(arguments.run(context()?)),
        Command::Logout => runtime::run(login::log_out(context()?)),
        Command::Projects(group) => runtime::run(group.run(context()?)),
        Command::Strings(group) => runtime::run(group.run(context()?)),
        Command::Jobs(group) => runtime::run(group.run(context()?)),
        Command::Sync(command) => runtime::run(command.run(context()?)),
        Command::Chat(command) => runtime::run(command.run(context()?)),
        Command::Backup(command) => runtime::run(command.run(context()?)),
        Command::Models(arguments) => arguments.run(&context()?),
        Command::Script => {
            run_script().map(|()| Exit::Done).map_err(|error| ErrorCode::Internal.error(error.to_string()))
        }
        Command::Formats => lists::formats(&context()?),
        Command::Languages => lists::languages(console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tolka", &mut script);
            let script = String::from_utf8_lossy(&script);
            console.show(&serde_json::json!({ "script": script }), || script.trim_end().to_owned())
        }
    }
}
