//! Chatting with a model that uses MCP servers.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};
use tokio::sync::Mutex;
use tolka_host::{Approval, Host, Options, ServerConfig, User, async_trait, read_servers};
use tolka_service::{Error, ErrorCode, Result};

use super::Context;
use crate::console::{Console, Exit, complain, printable, say};
use crate::runtime::on_interrupt;

#[derive(clap::Args)]
pub struct Arguments {
    /// A JSON file with `mcpServers` [default: Tolka alone]
    #[arg(long, value_name = "FILE")]
    servers: Option<PathBuf>,
    /// The language model, by its name in config.toml
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// Offer only these tools: names or globs, such as get_* or tolka__*
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    allow: Vec<String>,
    /// Whether a call is made
    #[arg(long, value_enum, default_value = "ask")]
    approve: Approve,
    /// Answer this and exit
    #[arg(short, long)]
    prompt: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Approve {
    Ask,
    Always,
    Never,
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let engines = context.settings.engines()?;
        let engine = match &self.engine {
            Some(name) => Some(engines.get(name)?),
            None => context.settings.config.default_llm(&engines),
        };
        let model = engine.and_then(|engine| engine.chat_model()).ok_or_else(|| {
            let message = "A chat needs a language model. Add an engine of the kind openai, anthropic or gemini to \
                           config.toml, or choose one with --engine.";
            ErrorCode::InvalidArgument.error(message)
        })?;
        let options = Options {
            servers: servers(self.servers.as_deref(), &context)?,
            allow: self.allow,
            approval: match self.approve {
                Approve::Ask => Approval::Ask,
                Approve::Always => Approval::Always,
                Approve::Never => Approval::Never,
            },
            accounts: context.settings.home.join("chat"),
        };
        let terminal = Arc::new(Terminal(Mutex::new(BufReader::new(tokio::io::stdin()).lines())));
        let mut host = Host::new(model, terminal.clone(), options).map_err(failure)?;
        let chat = async {
            let tools = host.connect().await;
            say(format!("Model: {} at {}. Tools: {tools}.", model.settings().model, model.provider().host()));
            match &self.prompt {
                Some(prompt) => answer(&mut host, prompt, context.console).await,
                None => converse(&mut host, &terminal, context.console).await,
            }
        };
        let exit = on_interrupt().run_until_cancelled(Box::pin(chat)).await;
        host.close().await;
        exit.unwrap_or(Ok(Exit::Interrupted))
    }
}

/// The exit status is that of the last prompt.
async fn converse(host: &mut Host<'_>, terminal: &Terminal, console: Console) -> Result<Exit> {
    say("/new starts afresh, and /exit or Ctrl-D ends the chat.");
    let mut exit = Exit::Done;
    while let Some(line) = terminal.ask(">").await {
        match line.trim() {
            "" => {}
            "/exit" => break,
            "/new" => host.restart(),
            prompt => exit = answer(host, prompt, console).await.inspect_err(complain).unwrap_or(Exit::Failed),
        }
    }
    Ok(exit)
}

async fn answer(host: &mut Host<'_>, prompt: &str, console: Console) -> Result<Exit> {
    let turn = host.answer(prompt).await.map_err(failure)?;
    console.show(&turn, || turn.answer.clone().unwrap_or_default())?;
    Ok(if turn.answer.is_some() { Exit::Done } else { Exit::Failed })
}

fn servers(file: Option<&Path>, context: &Context) -> Result<Vec<ServerConfig>> {
    let program = std::env::current_exe();
    let program = program.map_err(|error| ErrorCode::Internal.error(format!("Tolka cannot find itself: {error}.")))?;
    let Some(file) = file else {
        let workspace = context.workspace.iter().map(|name| format!("--workspace={name}"));
        return Ok(vec![ServerConfig::for_command(
            "tolka",
            program,
            ["mcp".to_owned()].into_iter().chain(workspace).collect(),
        )]);
    };
    let wrong = |reason: String| ErrorCode::InvalidArgument.error(format!("Correct {}. {reason}", file.display()));
    let bytes = std::fs::read(file).map_err(|error| wrong(format!("It cannot be read: {error}.")))?;
    let mut servers = read_servers(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| wrong(error.to_string()))?;
    // Only Tolka has a use for Tolka's secrets.
    let secrets = context.settings.config.key_variables().chain(["TOLKA_API_KEY", "TOLKA_DATABASE_URL"]);
    let secrets: Vec<String> = secrets.map(str::to_owned).collect();
    for server in &mut servers {
        if server.command.as_deref().and_then(Path::file_stem) != program.file_stem() {
            server.withheld.clone_from(&secrets);
        }
    }
    Ok(servers)
}

fn failure(error: tolka_host::Error) -> Error {
    match error {
        tolka_host::Error::Invalid(message) => ErrorCode::InvalidArgument.error(message),
        error => ErrorCode::EngineUnavailable.error(error.to_string()),
    }
}

struct Terminal(Mutex<Lines<BufReader<Stdin>>>);

#[async_trait]
impl User for Terminal {
    fn note(&self, message: &str) {
        say(message);
    }

    async fn ask(&self, question: &str) -> Option<String> {
        let mut lines = self.0.lock().await;
        let _ = write!(std::io::stderr(), "{} ", printable(question));
        let line = lines.next_line().await.ok().flatten();
        if line.is_none() || !std::io::stdin().is_terminal() {
            say("");
        }
        line
    }

    fn browse(&self, url: &str) {
        say(format!("Open {url}"));
        // A server chooses the address, and any other scheme could start a program.
        if std::io::stderr().is_terminal() && (url.starts_with("https://") || url.starts_with("http://")) {
            let _ = open::that_detached(url);
        }
    }
}
