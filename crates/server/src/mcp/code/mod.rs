//! Code Mode: two tools in place of all the others. `search` finds operations, and `execute` runs a script that calls them.

mod execute;
mod process;
mod sandbox;
mod search;
mod typescript;

use std::sync::LazyLock;

use rmcp::ErrorData;
use rmcp::model::*;
pub use sandbox::{SCRIPT_COMMAND, run_script};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tolka_service::{ErrorCode, Reply, Result};

use super::{Context, Server};

pub(super) const INSTRUCTIONS: &str = "\n\nHere the operations named below are not tools but functions. `search` gives \
their types, and `execute` runs JavaScript that calls them, as in `return await tolka.list_batches({ limit: 5 })`.";

const SEARCH: &str = "Find Tolka's operations by keywords or by name. Gives the best matches with their TypeScript \
signatures, and the names of all the others.";

const EXECUTE: &str = "Run JavaScript that calls Tolka's operations, as `await tolka.NAME({...})`, and `return` only \
what you need. Use `search` first. A refused call throws an Error with a `code`. `console.log` works. There is no \
network, file system, import or timer, and nothing is kept between scripts. Limits: 100 calls, 5 s of computing, 55 s \
in all, 64 MiB of memory, 50 KB of output. Calls are not undone when a script fails. Approve only a plan and price that \
the user accepted. A call that the user must confirm has to be the first change that its script makes.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    query: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Execute {
    code: String,
}

pub(super) fn tools() -> Vec<Tool> {
    static TOOLS: LazyLock<[Tool; 2]> = LazyLock::new(|| {
        let query = json!({ "type": "string", "description": "Such as \"plan a file\" or \"get_batch\"." });
        let code = json!({ "type": "string", "description": "The body of an async function." });
        let search = object(json!({ "type": "object", "properties": { "query": query } }));
        let execute = object(json!({ "type": "object", "properties": { "code": code }, "required": ["code"] }));
        let tool = |name, title: &str, description, schema, changes: bool| {
            let hints = ToolAnnotations::with_title(title).read_only(!changes).idempotent(!changes);
            let hints = hints.destructive(changes).open_world(changes);
            Tool::new(name, description, schema).with_title(title).with_annotations(hints)
        };
        [
            tool("search", "Search the operations", SEARCH, search, false),
            tool("execute", "Run a script", EXECUTE, execute, true),
        ]
    });
    TOOLS.to_vec()
}

impl Server {
    pub(super) async fn call_in_code_mode(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let value = match &*request.name {
            "search" => {
                read(&request).map(|Search { query }| search::search(&self.tools(), &query.unwrap_or_default()))
            }
            "execute" => match read(&request) {
                Ok(Execute { code }) => return Ok(self.execute(&code, &request, context).await),
                Err(error) => Err(error),
            },
            name => {
                let message = format!("There is no tool named {name}. Code Mode has search and execute.");
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        Ok(self.answer(value.unwrap_or_else(|error| error.to_json()), context))
    }

    fn answer(&self, value: Value, context: &Context) -> CallToolResponse {
        let is_error = value.get("error").is_some();
        self.result(Reply { value, links: Vec::new() }, is_error, context).into()
    }
}

fn read<T: DeserializeOwned>(request: &CallToolRequestParams) -> Result<T> {
    T::deserialize(request.arguments.clone().unwrap_or_default()).map_err(|error| {
        ErrorCode::InvalidArgument
            .error(format!("The arguments are not valid: {error}. See the schema of {}.", request.name))
    })
}
