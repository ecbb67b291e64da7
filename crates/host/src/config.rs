//! The `mcpServers` file that MCP hosts share. Keys that only other hosts know are passed over.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Error;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ServerConfig {
    #[serde(skip)]
    pub name: String,
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) cwd: Option<PathBuf>,
    /// Variables of the host's own that the command does not inherit.
    #[serde(skip)]
    pub withheld: Vec<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    pub(crate) url: Option<String>,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) oauth: OAuthConfig,
}

/// Without any of this, the host registers itself with the authorization server.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OAuthConfig {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_metadata_url: Option<String>,
    /// 0 is any free port.
    pub callback_port: u16,
    /// Whether a server's name, or its metadata, may lead the sign-in to an address in a private network.
    pub allow_private_addresses: bool,
}

impl ServerConfig {
    pub fn for_command(name: &str, command: PathBuf, args: Vec<String>) -> Self {
        Self { name: name.to_owned(), command: Some(command), args, ..Self::default() }
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: Map<String, Value>,
}

/// The servers that are not disabled, in the file's order.
pub fn read_servers(text: &str) -> Result<Vec<ServerConfig>, Error> {
    let file: File =
        serde_json::from_str(text).map_err(|error| Error::Invalid(format!("It cannot be read: {error}.")))?;
    let enabled = file.servers.into_iter().filter(|(_, entry)| entry["disabled"] != true);
    let read = |(name, entry): (String, Value)| match server(entry) {
        Ok(server) => Ok(ServerConfig { name, ..server }),
        Err(reason) => Err(Error::Invalid(format!("The server \"{name}\" {reason}."))),
    };
    enabled.map(read).collect()
}

fn server(mut entry: Value) -> Result<ServerConfig, String> {
    expand(&mut entry)?;
    let server: ServerConfig = serde_json::from_value(entry).map_err(|error| format!("has a wrong value: {error}"))?;
    if server.command.is_some() == server.url.is_some() {
        return Err("needs either `command` or `url`".to_owned());
    }
    Ok(server)
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}` from the environment.
fn expand(value: &mut Value) -> Result<(), String> {
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(expand),
        Value::Object(fields) => fields.values_mut().try_for_each(expand),
        Value::String(text) => {
            let (mut expanded, mut rest) = (String::new(), text.as_str());
            while let Some((before, (inner, after))) =
                rest.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
            {
                let inner = inner.strip_prefix("env:").unwrap_or(inner);
                let (name, default) =
                    inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
                let value = std::env::var(name).ok().or(default.map(str::to_owned));
                expanded.extend([before, &value.ok_or_else(|| format!("uses the variable {name}, which is not set"))?]);
                rest = after;
            }
            *text = expanded + rest;
            Ok(())
        }
        _ => Ok(()),
    }
}
